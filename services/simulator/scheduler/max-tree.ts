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

  /** The first position of the largest number after this one, or `ABSENT`. */
  leaderAfter(position: number = ABSENT): number {
    const { entries, firstLeaf } = this;
    const largest = entries[1];
    if (largest === ABSENT) return ABSENT;
    let at = 1;
    if (position !== ABSENT) {
      // Up, until the largest lies under the entry to the right.
      for (at = firstLeaf + position; at % 2 === 1 || entries[at + 1] !== largest; at >>= 1)
        if (at === 1) return ABSENT;
      at++;
    }
    while (at < firstLeaf) at = entries[2 * at] === largest ? 2 * at : 2 * at + 1;
    return at - firstLeaf;
  }
}
