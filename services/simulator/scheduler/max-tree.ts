export const ABSENT = -1;

/** Numbers from 0 up, by position. A write costs the logarithm of their count, and the largest is always at hand. */
export class MaxTree {
  /** How many positions hold a number. */
  size: number = 0;
  /** Entry `n` is the larger of entries `2n` and `2n + 1`. The second half holds the numbers themselves. */
  private readonly entries: Int32Array;
  private readonly firstLeaf: number;

  constructor(length: number) {
    this.firstLeaf = 2 ** Math.ceil(Math.log2(length));
    this.entries = new Int32Array(2 * this.firstLeaf).fill(ABSENT);
  }

  /** Returns what the position held. */
  set(position: number, value: number): number {
    const { entries } = this;
    let at = this.firstLeaf + position;
    const before = entries[at] as number;
    this.size += Number(value !== ABSENT) - Number(before !== ABSENT);
    for (let larger = value; at >= 1 && entries[at] !== larger; at >>= 1) {
      entries[at] = larger;
      larger = Math.max(larger, entries[at ^ 1] as number);
    }
    return before;
  }

  /** The first position of the largest number. The tree must not be empty. */
  firstLeader(): number {
    return this.leaderUnder(1);
  }

  /** The next position that holds the largest number. */
  leaderAfter(position: number): number | undefined {
    const { entries } = this;
    for (let at = this.firstLeaf + position; at > 1; at >>= 1) {
      const isLeft = at % 2 === 0;
      if (isLeft && entries[at + 1] === entries[1]) return this.leaderUnder(at + 1);
    }
    return undefined;
  }

  private leaderUnder(top: number): number {
    const { entries, firstLeaf } = this;
    let at = top;
    while (at < firstLeaf) at = entries[2 * at] === entries[1] ? 2 * at : 2 * at + 1;
    return at - firstLeaf;
  }
}
