import { MIB, type Position } from '../kube/index.js';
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

export function lineOf(record: LogRecord): Line {
  return { sequence: record.sequence, timeMs: record.timeMs, text: JSON.stringify(record) };
}

/** Cuts lines into blocks of about `BLOCK_BYTES`. */
export function* blocksOf(records: Iterable<LogRecord>): Generator<Block> {
  let lines: Line[] = [];
  let length = 0;
  for (const record of records) {
    const line = lineOf(record);
    lines.push(line);
    length += line.text.length;
    if (length < BLOCK_BYTES) continue;
    yield Block.of(lines);
    lines = [];
    length = 0;
  }
  if (lines.length > 0) yield Block.of(lines);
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
    const texts = [JSON.stringify(lines.map((line) => line.sequence)), ...lines.map((line) => line.text)];
    const bytes = Buffer.allocUnsafe(texts.reduce((sum, text) => sum + Buffer.byteLength(text) + 1, 0));
    let length = 0;
    for (const text of texts) {
      length += bytes.write(text, length);
      bytes[length++] = NEWLINE;
    }
    return new Block(bytes);
  }

  get firstSequence(): number {
    return this.sequences[0] ?? 0;
  }

  get lastSequence(): number {
    return this.sequences.at(-1) ?? 0;
  }

  read(afterSequence: number, limit: number): LogRecord[] {
    const start = this.indexAfter(afterSequence);
    const count = Math.min(limit, this.sequences.length - start);
    return Array.from({ length: count }, (_, offset) => JSON.parse(this.textAt(start + offset)));
  }

  linesWhere(isKept: (sequence: number) => boolean): Pick<Line, 'sequence' | 'text'>[] {
    return this.sequences.flatMap((sequence, index) =>
      isKept(sequence) ? { sequence, text: this.textAt(index) } : [],
    );
  }

  private textAt(index: number): string {
    return this.bytes.toString('utf8', (this.ends[index] ?? 0) + 1, this.ends[index + 1]);
  }

  private indexAfter(sequence: number): number {
    let low = 0;
    let high = this.sequences.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.sequences[middle] ?? 0) > sequence) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}
