import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Recorder } from '../record/recorder.js';

const MOST_QUEUED_RECORDS = 1000;

/** Group commit: what arrives in one turn of the event loop, or during an append, goes into one append. */
export class Appender {
  /** Why the last append failed. Its records stay queued for the next. */
  failure?: { readonly error: unknown };
  private draining?: Promise<void>;
  private waitingSinceMs?: number;

  constructor(
    private readonly recorder: Recorder,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  /** How long the oldest record that is not durable has waited. */
  get lagMs(): number {
    return this.waitingSinceMs === undefined ? 0 : performance.now() - this.waitingSinceMs;
  }

  /** Has the queue appended soon. It holds the caller up only when the queue is long, which slows the API server. */
  async submit(): Promise<void> {
    if (this.recorder.pendingCount === 0 || this.failure) return;
    const draining = this.drain();
    if (this.recorder.pendingCount >= MOST_QUEUED_RECORDS) await draining;
  }

  /** Resolves when the records queued so far, and the resume versions, are durable, or `failure` says why not. */
  drain(): Promise<void> {
    this.waitingSinceMs ??= performance.now();
    this.draining ??= this.append();
    return this.draining;
  }

  private async append(): Promise<void> {
    await nextTurn();
    try {
      await this.recorder.flush();
      this.failure = undefined;
      this.waitingSinceMs = undefined;
    } catch (error) {
      this.failure = { error };
      this.onFailure(error);
    }
    this.draining = undefined;
    void this.submit();
  }
}
