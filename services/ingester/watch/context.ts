import type { Recorder } from '../record/recorder.js';
import type { Appender } from './appender.js';
import type { ApiClient } from './client/api-client.js';
import type { LogClock } from './clock.js';
import type { Feeds } from './feeds.js';
import type { Timing } from './timing.js';

export interface WatchCounts {
  records: number;
  gaps: number;
  relists: number;
  /** Events and items that were passed over. */
  malformed: number;
}

/** What the parts of one cluster's watcher share. */
export interface Context {
  readonly client: ApiClient;
  readonly recorder: Recorder;
  readonly appender: Appender;
  readonly feeds: Feeds;
  readonly timing: Timing;
  readonly counts: WatchCounts;
  /** When the API server last gave something useful. */
  contactMs?: number;
  readonly clock: LogClock;
  now(): number;
  /** Writes the gaps and the coverage that the feeds' states call for. */
  noteCoverage(): void;
  warn(message: string): void;
}

/** One stretch of contact. Its signal fires when contact is lost, when appends fail, and at shutdown. */
export interface Connection {
  readonly context: Context;
  readonly signal: AbortSignal;
  /** Ends the connection unless the API server answers and is still the same cluster. */
  check(): Promise<void>;
  /** Tells that the cluster's kinds may have changed. */
  rediscover(): void;
}
