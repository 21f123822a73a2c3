import { InputError } from './errors.js';
import { isoOf } from './format.js';

const RFC_3339 = /^(\d{4}-\d\d-\d\d)[Tt ](\d\d:\d\d:\d\d)(\.\d{1,12})?([Zz]|[+-]\d\d:\d\d)?$/;

/** Strict, because `Date.parse` guesses a zone and rolls 30 February over into March. */
export function parseTime(text: string): number {
  const [, day, clock, fraction = '', offset] = RFC_3339.exec(text) ?? [];
  const shown = JSON.stringify(text.slice(0, 60));
  if (day && !offset) throw new InputError(`The time ${shown} has no offset. End it with Z, or one such as +01:00.`);
  const timeMs = Date.parse(`${day}T${clock}${fraction}${offset?.toUpperCase()}`);
  if (Number.isNaN(timeMs) || !new Date(`${day}T${clock}Z`).toISOString().startsWith(`${day}T${clock}`))
    throw new InputError(`${shown} is not an RFC 3339 time, such as 2026-03-01T14:05:00Z.`);
  return timeMs;
}

const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, h: 3.6e6, d: 8.64e7, w: 6.048e8 };
const DURATION = /^(\d{1,9}(\.\d{1,9})?(ms|[smhdw])){1,6}$/;

/** `30s`, `1h30m`, `7d` or `0`, in milliseconds. */
export function parseDuration(given: string): number {
  if (given !== '0' && !DURATION.test(given))
    throw new InputError(`Expected a duration such as 90s, 2h or 7d, not "${given}".`);
  const parts = [...given.matchAll(/([\d.]+)([a-z]+)/g)];
  return Math.round(parts.reduce((sum, [, count, unit]) => sum + Number(count) * (UNIT_MS[unit as string] ?? 0), 0));
}

/** GraphQL's `At`, as a client writes it. */
export type At = { readonly time: string } | { readonly sequence: number };

const TIME_OF_DAY = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;

/** `14:05` or `14:05:30`. Which day and which zone are meant is the caller's to decide. */
export function timeOfDayIn(given: string): [hours: number, minutes: number, seconds: number] | undefined {
  const [, hours, minutes, seconds = 0] = TIME_OF_DAY.exec(given) ?? [];
  return hours === undefined ? undefined : [Number(hours), Number(minutes), Number(seconds)];
}

/** An RFC 3339 time, a sequence, or a duration before now. */
export function parseMoment(given: string, nowMs: number = Date.now()): At {
  if (/^\d{1,15}$/.test(given)) return { sequence: Number(given) };
  const ago = given.replace(/^-| ago$/, '');
  if (DURATION.test(ago)) return { time: isoOf(Math.max(nowMs - parseDuration(ago), 0)) };
  if (/^\d{4}-/.test(given)) return { time: isoOf(parseTime(given)) };
  throw new InputError(
    `Expected a time (2026-03-01T14:05:00Z), a sequence (1042) or a while ago (10m), not "${given}".`,
  );
}
