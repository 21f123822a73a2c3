import type { Examination } from './examination.js';
import { after } from './stages.js';

/** A loop of thousands then writes a new version of its condition twice a minute, not for every pod. */
const STEP_MS = 30_000;

/** When something that last happened at this time has stopped. */
export function quietAtMs(lastMs: number, previousMs: number | undefined, { thresholds }: Examination): number {
  return Math.max(Math.ceil(after(lastMs, thresholds.quietSeconds) / STEP_MS) * STEP_MS, previousMs ?? 0);
}
