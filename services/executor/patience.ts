import { setTimeout as sleep } from 'node:timers/promises';
import { formatDuration, InputError } from '../kube/index.js';

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;

export class Patience {
  constructor(
    readonly timeoutMs: number,
    readonly signal: AbortSignal,
  ) {}

  /** Asks until the answer is not undefined or false. `what` completes "waiting for", and is read only at the end. */
  async until<Result>(what: () => string, ask: () => Promise<Result | undefined | false>): Promise<Result> {
    const result = await this.within(this.timeoutMs, ask);
    if (result !== undefined) return result;
    throw new InputError(`Gave up after ${formatDuration(this.timeoutMs)} of waiting for ${what()}.`);
  }

  /** Undefined when the time is up. */
  async within<Result>(limitMs: number, ask: () => Promise<Result | undefined | false>): Promise<Result | undefined> {
    const dueMs = Date.now() + limitMs;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 1.3, LONGEST_PAUSE_MS)) {
      this.signal.throwIfAborted();
      const result = await ask();
      if (result !== undefined && result !== false) return result;
      if (Date.now() >= dueMs) return undefined;
      await sleep(pauseMs, undefined, { signal: this.signal });
    }
  }
}
