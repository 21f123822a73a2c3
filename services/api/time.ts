import { InputError } from '../kube/index.js';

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
