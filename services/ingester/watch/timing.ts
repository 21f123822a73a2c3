import { ApiError } from './client/api-error.js';

export interface Timing {
  /** Watches are asked to end after this long, or up to half as long again: one that does not is known to be stalled. */
  readonly watchMs: number;
  readonly stallMarginMs: number;
  /** How long a watch may take to be accepted, and a small request to be answered. */
  readonly answerMs: number;
  /** A resumed watch that is quiet for this long has delivered its backlog. */
  readonly backlogQuietMs: number;
  /** A break that is mended this fast, with nothing lost, is no gap. */
  readonly blipMs: number;
  /** The API server is checked when no watch has spoken for `quietMs`, and in any case every `checkMs`. */
  readonly quietMs: number;
  readonly checkMs: number;
  readonly stuckAppendMs: number;
  readonly firstRetryMs: number;
  readonly longestRetryMs: number;
  readonly refusedRetryMs: number;
  readonly metricsMs: number;
  readonly discoveryMs: number;
  /** How long minor kinds may hold up readiness, and the end of a gap. */
  readonly minorGraceMs: number;
  /** A minor kind is asked for at most this often. */
  readonly minorPeriodMs: number;
  /** Where there are many minor kinds or groups, each adds this much to the time between requests. */
  readonly restPerRequestMs: number;
  readonly tickMs: number;
}

export const DEFAULT_TIMING: Timing = {
  watchMs: 20_000,
  stallMarginMs: 5000,
  answerMs: 10_000,
  backlogQuietMs: 300,
  blipMs: 2000,
  quietMs: 4000,
  checkMs: 30_000,
  stuckAppendMs: 15_000,
  firstRetryMs: 200,
  longestRetryMs: 15_000,
  refusedRetryMs: 60_000,
  metricsMs: 15_000,
  discoveryMs: 30_000,
  minorGraceMs: 5000,
  minorPeriodMs: 60_000,
  restPerRequestMs: 1000,
  tickMs: 250,
};

const LONGEST_MINOR_PERIOD_MS = 600_000;
const LONGEST_RETRY_AFTER_MS = 300_000;

/** How long a minor kind's watch runs, or its refusal stands. Together they make about a request a second at most. */
export function minorPeriodMs({ minorPeriodMs: leastMs, restPerRequestMs }: Timing, feedCount: number): number {
  return Math.min(Math.max(leastMs, feedCount * restPerRequestMs), LONGEST_MINOR_PERIOD_MS);
}

/** Up to half as long again, so that what began together does not stay together. */
export function jittered(durationMs: number): number {
  return durationMs * (1 + Math.random() / 2);
}

/** Doubling waits with jitter, and never shorter than the server asked for. */
export class Backoff {
  private failures = 0;

  constructor(private readonly timing: Timing) {}

  reset(): void {
    this.failures = 0;
  }

  nextMs(error: unknown): number {
    const ceilingMs = Math.min(this.timing.firstRetryMs * 2 ** this.failures++, this.timing.longestRetryMs);
    const askedMs = error instanceof ApiError ? (error.retryAfterMs ?? 0) : 0;
    return Math.min(Math.max(askedMs, 0), LONGEST_RETRY_AFTER_MS) + (ceilingMs * (1 + Math.random())) / 2;
  }
}
