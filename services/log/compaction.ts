import { BLOCK_BYTES, Block, type Line } from './block.js';
import { releaseFreePages } from './database.js';
import { DamagedLogError } from './errors.js';
import { pack } from './packing.js';
import type { SegmentInfo, Tables } from './tables.js';

const MOST_SEGMENTS_A_STEP = 32;

/** Takes the records that a trim dropped off the disk, oldest first, in steps that are each one transaction. */
export class Compaction {
  private doneSequence = 0;
  /** The survivors that no step has reached, the next one last. */
  private readonly awaited: number[];
  private readonly survivors: ReadonlySet<number>;

  private constructor(
    private readonly tables: Tables,
    private readonly upToSequence: number,
  ) {
    this.survivors = new Set(tables.document<number[]>('survivors'));
    this.awaited = [...this.survivors].sort((a, b) => b - a);
  }

  /** Undefined unless a trim is unfinished. */
  static pending(tables: Tables): Compaction | undefined {
    const position = tables.positionOf('survivors');
    return position && new Compaction(tables, position.sequence);
  }

  /** False when nothing is left to do. */
  async step(): Promise<boolean> {
    const { tables } = this;
    const { segments, kept, dropsRecords } = this.nextSegments();
    const lastSequence = segments.at(-1)?.lastSequence;
    if (lastSequence === undefined) {
      tables.together(() => tables.dropDocument('survivors'));
      releaseFreePages(tables.database);
      tables.database.pragma('wal_checkpoint(PASSIVE)');
      return false;
    }
    if (dropsRecords || segments.length > 1) {
      const block = Block.of(kept);
      const packed = await pack(block.bytes);
      if (!tables.database.open) return false;
      tables.together(() => {
        tables.run('DELETE FROM segments WHERE last_sequence BETWEEN ? AND ?', this.doneSequence + 1, lastSequence);
        if (kept.length > 0) tables.insertSegment(block, packed);
        releaseFreePages(tables.database);
      });
    }
    this.doneSequence = lastSequence;
    return true;
  }

  /** As many segments as leave about one block of survivors. */
  private nextSegments(): { segments: SegmentInfo[]; kept: Omit<Line, 'timeMs'>[]; dropsRecords: boolean } {
    const segments: SegmentInfo[] = [];
    const kept: Omit<Line, 'timeMs'>[] = [];
    let length = 0;
    let dropsRecords = false;
    while (segments.length < MOST_SEGMENTS_A_STEP && length < BLOCK_BYTES / 2) {
      const segment = this.tables.segmentAfter(segments.at(-1)?.lastSequence ?? this.doneSequence);
      if (!segment || segment.firstSequence > this.upToSequence) break;
      if (!this.holdsSurvivors(segment)) dropsRecords = true;
      else {
        const block = this.readable(segment);
        if (!block) {
          // It stays as it is, to be reported, until its survivors have been replaced.
          if (segments.length > 0) break;
          this.doneSequence = segment.lastSequence;
          continue;
        }
        const lines = block.linesWhere((sequence) => sequence > this.upToSequence || this.survivors.has(sequence));
        dropsRecords ||= lines.length < block.sequences.length;
        for (const line of lines) {
          kept.push(line);
          length += line.text.length;
        }
      }
      segments.push(segment);
    }
    return { segments, kept, dropsRecords };
  }

  private holdsSurvivors({ firstSequence, lastSequence }: SegmentInfo): boolean {
    while ((this.awaited.at(-1) ?? firstSequence) < firstSequence) this.awaited.pop();
    return (this.awaited.at(-1) ?? this.upToSequence) <= lastSequence;
  }

  private readable(segment: SegmentInfo): Block | undefined {
    try {
      return this.tables.blockOf(segment);
    } catch (error) {
      if (error instanceof DamagedLogError) return undefined;
      throw error;
    }
  }
}
