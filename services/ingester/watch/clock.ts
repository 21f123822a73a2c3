const CATCHING_UP_RATE = 0.9;

/**
 * The time for records. When the wall clock steps back, this one runs a little slow until the two meet. Were it to
 * stand still instead, no finding would come due meanwhile.
 */
export class LogClock {
  private lastElapsedMs: number = performance.now();

  constructor(
    private lastMs: number,
    private readonly wallClock: () => number,
  ) {}

  now(): number {
    const elapsedMs = performance.now();
    this.lastMs = Math.max(this.wallClock(), this.lastMs + (elapsedMs - this.lastElapsedMs) * CATCHING_UP_RATE);
    this.lastElapsedMs = elapsedMs;
    return Math.floor(this.lastMs);
  }
}
