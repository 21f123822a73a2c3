import { deflateRawSync, inflateRawSync } from 'node:zlib';

const BLOCK_CHARACTERS = 2 ** 19;

/** Holds many values in a small part of their size. Reading is cheap in the order of writing. */
export class Spool<Value> {
  count: number = 0;
  private readonly blocks: { readonly first: number; readonly packed: Buffer }[] = [];
  private open: string[] = [];
  private openCharacters: number = 0;
  private unpacked?: { readonly first: number; readonly texts: readonly string[] };

  /** Returns the value's index. */
  add(value: Value): number {
    const text = JSON.stringify(value);
    this.open.push(text);
    this.openCharacters += text.length;
    this.count++;
    if (this.openCharacters >= BLOCK_CHARACTERS) {
      // The copy lets go of zlib's larger buffer.
      const packed = Buffer.from(deflateRawSync(this.open.join('\n'), { level: 1 }));
      this.blocks.push({ first: this.count - this.open.length, packed });
      this.open = [];
      this.openCharacters = 0;
    }
    return this.count - 1;
  }

  /** A fresh copy. */
  at(index: number): Value {
    const text = this.open[index - (this.count - this.open.length)] ?? this.sealed(index);
    if (text === undefined) throw new RangeError(`There is no value ${index} in a spool of ${this.count}.`);
    return JSON.parse(text);
  }

  private sealed(index: number): string | undefined {
    const cached = this.unpacked?.texts[index - this.unpacked.first];
    const block = cached === undefined && this.blocks.findLast(({ first }) => first <= index);
    if (!block) return cached;
    this.unpacked = { first: block.first, texts: inflateRawSync(block.packed).toString().split('\n') };
    return this.unpacked.texts[index - block.first];
  }
}
