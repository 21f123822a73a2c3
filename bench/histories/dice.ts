/** Seeded choices (mulberry32), so that a history is the same on every machine. */
export class Dice {
  private state: number;

  constructor(seed = 1) {
    this.state = seed * 2654435761;
  }

  below(limit: number): number {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), 1 | this.state);
    bits = (bits + Math.imul(bits ^ (bits >>> 7), 61 | bits)) ^ bits;
    return Math.floor((((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32) * limit);
  }

  pick<Item>(items: ArrayLike<Item>): Item {
    return items[this.below(items.length)]!;
  }

  word(length: number, alphabet = 'bcdfghjklmnpqrstvwxz2456789'): string {
    return Array.from({ length }, () => this.pick(alphabet)).join('');
  }

  hex(length: number): string {
    return this.word(length, '0123456789abcdef');
  }

  uuid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.hex(length)).join('-');
  }
}
