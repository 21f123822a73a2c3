import { formatDuration, formatTime } from '../../kube/index.js';

const CATCHING_UP_RATE = 0.9;
/** A step of the wall clock up to this size is taken as it comes. */
export const LARGEST_UNNOTICED_STEP_MS: number = 15_000;
/** How far ahead of the API server a machine's clock may be when the twin starts. */
const LARGEST_SKEW_MS = 300_000;

/**
 * The time for records. Times in a log never fall, so a wrong leap ahead would misdate it for ten times as long as the
 * leap: one is followed only as far as the API server's clock vouches for it. When the wall clock is behind the log,
 * this one runs a little slow until the two meet. Were it to stand still instead, no finding would come due meanwhile.
 */
export class LogClock {
  /** The wall clock has leapt, and the API server has not been asked since. */
  needsCheck: boolean = false;
  private lastElapsedMs: number = performance.now();
  /** The API server's time when `performance.now()` was 0. */
  private serverOriginMs = -Infinity;
  /** How far the wall clock was ahead of the API server's when it was last trusted. */
  private skewMs?: number;
  private isDoubting = false;
  private aheadNotice?: string;

  constructor(
    private lastMs: number,
    private readonly wallClock: () => number,
  ) {}

  now(): number {
    const elapsedMs = performance.now();
    const passedMs = elapsedMs - this.lastElapsedMs;
    const steadyMs = this.lastMs + passedMs;
    const wallMs = this.wallClock();
    const vouchedMs = this.serverOriginMs + elapsedMs + (this.skewMs ?? 0);
    const leewayMs = this.skewMs === undefined ? LARGEST_SKEW_MS : LARGEST_UNNOTICED_STEP_MS;
    const isDoubtful = wallMs > Math.max(steadyMs + LARGEST_UNNOTICED_STEP_MS, vouchedMs + leewayMs);
    this.needsCheck = isDoubtful && (this.needsCheck || !this.isDoubting);
    this.isDoubting = isDoubtful;
    this.lastMs = isDoubtful
      ? Math.max(steadyMs, vouchedMs)
      : Math.max(wallMs, this.lastMs + passedMs * CATCHING_UP_RATE);
    this.lastElapsedMs = elapsedMs;
    return Math.floor(this.lastMs);
  }

  /** The `Date` of an answer. Where a proxy has dropped it, the wall clock is all there is. */
  hear(serverMs: number = this.wallClock()): void {
    this.serverOriginMs = serverMs - performance.now();
    this.now();
    this.needsCheck = false;
    if (!this.isDoubting) this.skewMs = Math.max(this.wallClock() - serverMs, 0);
  }

  /** What is wrong with the clocks, in words that stay the same while it lasts. */
  notice(): string | undefined {
    const nowMs = this.now();
    const aheadMs = nowMs - this.wallClock();
    if (aheadMs <= LARGEST_UNNOTICED_STEP_MS) this.aheadNotice = undefined;
    else {
      const meetingMs = nowMs + (aheadMs * CATCHING_UP_RATE) / (1 - CATCHING_UP_RATE);
      this.aheadNotice ??=
        `The log's clock was ${formatDuration(aheadMs)} ahead of the twin's machine at ${formatTime(nowMs - aheadMs)}. ` +
        `Times are too late and durations 10% too short until the two meet, at about ${formatTime(meetingMs)}.`;
    }
    if (!this.isDoubting || this.needsCheck) return this.aheadNotice;
    return "The clock of the twin's machine is ahead of the API server's, so records are dated by the API server's.";
  }
}
