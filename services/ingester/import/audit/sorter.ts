import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { formatBytes, InputError } from '../../../kube/index.js';
import { MOST_SORTED_BYTES } from '../limits.js';

const BYTES_PER_ITEM = 200;

/** Holds values, each compressed, to give them back oldest first. */
export class Sorter<Value> {
  private readonly items: { readonly timeMs: number; readonly packed: string }[] = [];
  private bytes: number = 0;

  get isEmpty(): boolean {
    return this.items.length === 0;
  }

  add(timeMs: number, value: Value): void {
    const packed = deflateRawSync(JSON.stringify(value), { level: 1 }).toString('latin1');
    this.items.push({ timeMs, packed });
    this.bytes += packed.length + BYTES_PER_ITEM;
    if (this.bytes <= MOST_SORTED_BYTES) return;
    const limit = formatBytes(MOST_SORTED_BYTES);
    throw new InputError(`sorting this export takes more than the limit of ${limit}; import it in parts, oldest first`);
  }

  /** Called once, after the last `add`. Values of one moment keep the order in which they happened. */
  sort(): void {
    const { items } = this;
    if ((items[0]?.timeMs ?? 0) <= (items.at(-1)?.timeMs ?? 0)) items.reverse();
    items.sort((a, b) => b.timeMs - a.timeMs);
  }

  takeOldest(): Value | undefined {
    const item = this.items.pop();
    return item && JSON.parse(inflateRawSync(Buffer.from(item.packed, 'latin1')).toString());
  }
}
