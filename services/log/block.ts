import { MIB, type Position, partitionPoint } from '../kube/index.js';
import type { LogRecord } from './record.js';

/** A record as JSON, without its line end. */
export interface Line extends Position {
  readonly text: string;
}

/**
 * How much text is sealed together. The compressor's window spans it, so a version costs little beside the last.
 * A quarter of this makes the log a third larger, and saves half a millisecond in reading a record.
 */
export const BLOCK_BYTES: number = MIB;

const NEWLINE = 0x0a;
const MOST_BYTES_PER_CODE_UNIT = 3;

function indexAfter(sequences: readonly number[], sequence: number): number {
  return partitionPoint(sequences, (each) => each <= sequence);
}

export function lineOf(record: LogRecord): Line {
  return { sequence: record.sequence, timeMs: record.timeMs, text: JSON.stringify(record) };
}

/** Cuts lines into blocks of about `BLOCK_BYTES`. */
export function* blocksOf(records: Iterable<LogRecord>): Generator<Block> {
  const draft = new BlockDraft();
  for (const record of records) {
    draft.add(lineOf(record));
    if (draft.isFull) yield draft.take();
  }
  if (!draft.isEmpty) yield draft.take();
}

/** A block that is being filled. It holds bytes, which the garbage collector need not move as it would text. */
export class BlockDraft {
  private sequences: number[] = [];
  private bytes = Buffer.alloc(0);
  private starts: number[] = [];
  private length = 0;

  get isEmpty(): boolean {
    return this.sequences.length === 0;
  }

  get isFull(): boolean {
    return this.length >= BLOCK_BYTES;
  }

  add({ sequence, text }: Pick<Line, 'sequence' | 'text'>): void {
    const mostBytes = this.length + MOST_BYTES_PER_CODE_UNIT * text.length + 1;
    if (mostBytes > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * mostBytes);
    this.starts.push(this.length);
    this.length += this.bytes.write(text, this.length);
    this.bytes[this.length++] = NEWLINE;
    this.sequences.push(sequence);
  }

  read(afterSequence: number, limit: number): LogRecord[] {
    const first = indexAfter(this.sequences, afterSequence);
    return this.starts
      .slice(first, first + limit)
      .map((start) => JSON.parse(this.bytes.toString('utf8', start, this.bytes.indexOf(NEWLINE, start))));
  }

  /** Leaves the draft empty. */
  take(): Block {
    const head = Buffer.from(`${JSON.stringify(this.sequences)}\n`);
    const block = new Block(Buffer.concat([head, this.bytes.subarray(0, this.length)]));
    this.starts = [];
    this.sequences = [];
    this.length = 0;
    return block;
  }
}

/** Consecutive records as JSON lines, after a first line that lists their sequences. Only what is asked for is parsed. */
export class Block {
  readonly sequences: readonly number[];
  /** Where each line ends, beginning with the list of sequences. */
  private readonly ends: number[] = [];

  constructor(readonly bytes: Buffer) {
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, end + 1)) this.ends.push(end);
    this.sequences = JSON.parse(bytes.toString('utf8', 0, this.ends[0]));
  }

  static of(lines: readonly Pick<Line, 'sequence' | 'text'>[]): Block {
    const draft = new BlockDraft();
    for (const line of lines) draft.add(line);
    return draft.take();
  }

  get firstSequence(): number {
    return this.sequences[0] ?? 0;
  }

  get lastSequence(): number {
    return this.sequences.at(-1) ?? 0;
  }

  read(afterSequence: number, limit: number): LogRecord[] {
    const start = indexAfter(this.sequences, afterSequence);
    const count = Math.min(limit, this.sequences.length - start);
    return Array.from({ length: count }, (_, offset) => JSON.parse(this.textAt(start + offset)));
  }

  *records(): Generator<LogRecord> {
    for (const index of this.sequences.keys()) yield JSON.parse(this.textAt(index));
  }

  linesWhere(isKept: (sequence: number) => boolean): Pick<Line, 'sequence' | 'text'>[] {
    return this.sequences.flatMap((sequence, index) =>
      isKept(sequence) ? { sequence, text: this.textAt(index) } : [],
    );
  }

  private textAt(index: number): string {
    return this.bytes.toString('utf8', (this.ends[index] ?? 0) + 1, this.ends[index + 1]);
  }
}
