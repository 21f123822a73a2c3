import { DAY_MS, formatTime, HOUR_MS, isFields, MINUTE_MS } from '../../../kube/index.js';

/** Stands in an object for a time that kubectl printed as an age, until the time of the dump is known. */
export interface Ago {
  readonly agoMs: number;
}

export const AGE: string = String.raw`(?:(?:\d{1,4}[ydhms]){1,2}|<invalid>|<unknown>)`;
const UNIT_MS: Readonly<Record<string, number>> = { y: 365 * DAY_MS, d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: 1000 };

/** `3m20s`. kubectl prints `<invalid>` for a time that is still ahead. */
export function ago(age: string): Ago {
  let agoMs = 0;
  for (const [, count, unit = ''] of age.matchAll(/(\d+)([ydhms])/g)) agoMs += Number(count) * (UNIT_MS[unit] ?? 0);
  return { agoMs };
}

/** Turns the ages in an object into times, in place. */
export function resolveAges(object: object, nowMs: number): void {
  for (const [key, value] of Object.entries(object)) {
    if (isFields(value) && typeof value.agoMs === 'number') {
      Object.assign(object, { [key]: formatTime(Math.max(nowMs - value.agoMs, 0)) });
    } else if (typeof value === 'object' && value) resolveAges(value, nowMs);
  }
}
