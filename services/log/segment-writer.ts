import { type Block, BlockDraft, type Line } from './block.js';
import { type Packed, pack } from './packing.js';
import type { LogRecord } from './record.js';
import type { Tables } from './tables.js';

const MOST_BLOCKS_PACKING = 4;

/** Works on the records of an open transaction as they are sealed. The transaction waits for it, and fails with it. */
export interface BlockFollower {
  take(packed: Packed): Promise<void>;
  /** Resolves once it is through with all that it has taken. */
  catchUp(): Promise<void>;
}

/** Seals lines without a stay in the tail, inside an open transaction. Compression overlaps the caller's next batch. */
export class SegmentWriter {
  private readonly packing: { block: Block; packed: Promise<Packed> }[] = [];
  private readonly draft = new BlockDraft();

  constructor(
    private readonly tables: Tables,
    private readonly follower?: BlockFollower,
  ) {}

  async add(lines: readonly Line[]): Promise<void> {
    for (const line of lines) {
      this.draft.add(line);
      if (this.draft.isFull) this.cut();
    }
    await this.storeDownTo(MOST_BLOCKS_PACKING);
  }

  async finish(): Promise<void> {
    if (!this.draft.isEmpty) this.cut();
    await this.storeDownTo(0);
    await this.follower?.catchUp();
  }

  /** From what has not reached the tables yet. */
  read(afterSequence: number, limit: number): LogRecord[] {
    const waiting = this.packing.find(({ block }) => block.lastSequence > afterSequence);
    return (waiting?.block ?? this.draft).read(afterSequence, limit);
  }

  /** After some failures SQLite ends the transaction by itself, and a later write would then be kept. */
  checkTransaction(): void {
    if (!this.tables.database.inTransaction) throw new Error('The write was rolled back after an earlier failure.');
  }

  private cut(): void {
    const block = this.draft.take();
    this.packing.push({ block, packed: pack(block.bytes) });
  }

  private async storeDownTo(count: number): Promise<void> {
    for (let [oldest] = this.packing; oldest && this.packing.length > count; [oldest] = this.packing) {
      const { block } = oldest;
      const packed = await oldest.packed;
      if (this.packing[0] !== oldest) continue;
      this.checkTransaction();
      this.tables.together(() => this.tables.insertSegment(block, packed));
      this.packing.shift();
      await this.follower?.take(packed);
    }
  }
}
