import { BLOCK_BYTES, Block } from './block.js';
import { type Packed, pack, packNow } from './packing.js';
import type { Tables } from './tables.js';

/** Moves the oldest lines of the tail into segments. Its callers take turns. */
export class Tail {
  bytes: number = 0;

  constructor(private readonly tables: Tables) {}

  measure(): void {
    this.bytes = this.tables.tailBytes();
  }

  /** Leaves less than a block. Lines may be appended meanwhile. */
  async sealWholeBlocks(): Promise<void> {
    const { database } = this.tables;
    while (database.open && this.bytes >= BLOCK_BYTES) {
      const block = this.oldestBlock();
      if (!block) return;
      const packed = await pack(block.bytes);
      if (database.open) this.seal(block, packed);
    }
  }

  sealAll(): void {
    for (let block = this.oldestBlock(); block; block = this.oldestBlock()) this.seal(block, packNow(block.bytes));
  }

  private oldestBlock(): Block | undefined {
    const lines = this.tables.tailAfter(0);
    return lines.length > 0 ? Block.of(lines) : undefined;
  }

  private seal(block: Block, packed: Packed): void {
    const { tables } = this;
    tables.together(() => {
      tables.insertSegment(block, packed);
      tables.run('DELETE FROM tail WHERE sequence <= ?', block.lastSequence);
    });
    this.measure();
  }
}
