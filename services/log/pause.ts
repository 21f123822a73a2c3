import { setTimeout as sleep } from 'node:timers/promises';

/** Ends early, without an error, on the signal. */
export function pause(delayMs: number, signal: AbortSignal): Promise<void> {
  return sleep(delayMs, undefined, { signal }).catch(() => undefined);
}
