import { BLOCK_BYTES, Block, type Line } from './block.js';
import { type Packed, pack } from './packing.js';
import type { LogRecord } from './record.js';
import type { Tables } from './tables.js';

const MOST_BLOCKS_PACKING = 4;

/** Seals lines without a stay in the tail, inside an open transaction. Compression overlaps the caller's next batch. */
export class SegmentWriter {
  private readonly packing: { block: Block; packed: Promise<Packed> }[] = [];
  private lines: Line[] = [];
  private length = 0;

  constructor(private readonly tables: Tables) {}

  async add(lines: readonly Line[]): Promise<void> {
    for (const line of lines) {
      this.lines.push(line);
      this.length += line.text.length;
      if (this.length >= BLOCK_BYTES) this.cut();
    }
    await this.storeDownTo(MOST_BLOCKS_PACKING);
  }

  async finish(): Promise<void> {
    if (this.lines.length > 0) this.cut();
    await this.storeDownTo(0);
  }

  /** From what has not reached the tables yet. */
  read(afterSequence: number, limit: number): LogRecord[] {
    const waiting = this.packing.find(({ block }) => block.lastSequence > afterSequence);
    if (waiting) return waiting.block.read(afterSequence, limit);
    const start = this.lines.findLastIndex((line) => line.sequence <= afterSequence) + 1;
    return this.lines.slice(start, start + limit).map((line) => JSON.parse(line.text));
  }

  /** After some failures SQLite ends the transaction by itself, and a later write would then be kept. */
  checkTransaction(): void {
    if (!this.tables.database.inTransaction) throw new Error('The write was rolled back after an earlier failure.');
  }

  private cut(): void {
    const block = Block.of(this.lines);
    this.packing.push({ block, packed: pack(block.bytes) });
    this.lines = [];
    this.length = 0;
  }

  private async storeDownTo(count: number): Promise<void> {
    for (let [oldest] = this.packing; oldest && this.packing.length > count; [oldest] = this.packing) {
      const { block } = oldest;
      const packed = await oldest.packed;
      if (this.packing[0] !== oldest) continue;
      this.checkTransaction();
      this.tables.together(() => this.tables.insertSegment(block, packed));
      this.packing.shift();
    }
  }
}
