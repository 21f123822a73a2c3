/** The extremes of counts that keep changing. Counts that add up to n have about √n distinct values, so reading is cheap. */
export class Histogram {
  private readonly frequencies = new Map<number, number>();

  /** Zero when empty. */
  get most(): number {
    return Math.max(0, ...this.frequencies.keys());
  }

  /** Infinity when empty. */
  get fewest(): number {
    return Math.min(...this.frequencies.keys());
  }

  /** The sum of what each count has over the limit. */
  excessOver(limit: number): number {
    return [...this.frequencies].reduce((sum, [count, times]) => sum + Math.max(count - limit, 0) * times, 0);
  }

  add(count: number, times: 1 | -1): void {
    const frequency = (this.frequencies.get(count) ?? 0) + times;
    if (frequency > 0) this.frequencies.set(count, frequency);
    else this.frequencies.delete(count);
  }
}
