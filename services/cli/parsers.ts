import { readFileSync } from 'node:fs';
import {
  type At,
  formatTime,
  HOSTNAME_LABEL,
  isoOf,
  labelValue,
  messageOf,
  parseDuration,
  parseMoment,
  parseQuantity,
  parseSelector,
  timeOfDayIn,
  ZONE_LABEL,
} from '../kube/index.js';
import type { Parser } from './option.js';

export function text(given: string): string {
  if (given === '') throw new Error('It cannot be empty.');
  return given;
}

export function number(least: number, most: number = Number.MAX_SAFE_INTEGER): (given: string) => number {
  return (given) => {
    const value = /^-?(\d+\.?\d*|\.\d+)$/.test(given) ? Number(given) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new Error(`Expected a number ${range}, not "${given}".`);
  };
}

export function integer(least: number, most?: number): (given: string) => number {
  return (given) => {
    const value = number(least, most)(given);
    if (!Number.isInteger(value)) throw new Error(`Expected a whole number, not "${given}".`);
    return value;
  };
}

/** `0.8` or `80%`. */
export function share(given: string): number {
  const value = given.endsWith('%') ? Number(given.slice(0, -1)) / 100 : Number(given);
  if (value > 0 && value <= 1) return value;
  throw new Error(`Expected a share such as 0.8 or 80%, not "${given}".`);
}

/** In any case, and with `-` for `_`: `node-lost` gives NODE_LOST. */
export function choice<const Choice extends string>(choices: readonly Choice[]): (given: string) => Choice {
  const plain = (word: string): string => word.toLowerCase().replaceAll('_', '-');
  return (given) => {
    const chosen = choices.find((each) => plain(each) === plain(given));
    if (chosen === undefined) throw new Error(`Expected one of ${choices.map(plain).join(', ')}; not "${given}".`);
    return chosen;
  };
}

/** `a,b,c`. */
export function commaSeparated<Value>(parse: Parser<Value>): Parser<Value[]> {
  return (given) => Promise.all(given.split(',').map((item) => parse(item.trim())));
}

export const duration: (given: string) => number = parseDuration;

/** `10GB`, `10G`, `512Mi` or `512MiB`. */
export function bytes(given: string): number {
  const amount = /^\d[\d.]* ?([kKMGTP]i?)?B?$/.test(given)
    ? parseQuantity(given.replace(/[ B]/g, '').replace(/K$/, 'k'))
    : undefined;
  if (amount === undefined) throw new Error(`Expected a size such as 10GB or 512Mi, not "${given}".`);
  return amount;
}

/** The message never repeats the address, which may hold a secret. */
export function httpUrl(given: string): string {
  if (!/^https?:\/\//i.test(given) || !URL.canParse(given))
    throw new Error('Expected an address that starts with http:// or https://.');
  return given;
}

export function selector(given: string): string {
  parseSelector(given);
  return given;
}

/** `zone`, `node`, or a node label. */
export function topologyKey(given: string): string {
  return labelValue({ zone: ZONE_LABEL, node: HOSTNAME_LABEL, host: HOSTNAME_LABEL }, given) ?? text(given);
}

export type Moment = At;

/** The last time that this machine's clock showed it. The reader may be in another zone, so it says which it took. */
function lastTimeOfDay(given: string, [hours, minutes, seconds]: readonly number[]): string {
  const now = new Date();
  const on = (day: number): number =>
    new Date(now.getFullYear(), now.getMonth(), day, hours, minutes, seconds).getTime();
  const timeMs = on(now.getDate()) <= now.getTime() ? on(now.getDate()) : on(now.getDate() - 1);
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  process.stderr.write(`Taking ${given} in ${timeZone}: ${formatTime(timeMs)}.\n`);
  return isoOf(timeMs);
}

/** An RFC 3339 time, a time of day, a sequence, or a duration before now. */
export function moment(given: string): Moment {
  const timeOfDay = timeOfDayIn(given);
  return timeOfDay ? { time: lastTimeOfDay(given, timeOfDay) } : parseMoment(given);
}

/** The text of the named file. */
export async function fileText(path: string): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  try {
    return decodeBuffer(readFileSync(path === '-' ? 0 : path), { defaultEncoding: 'utf-8', maxBytes: 3 });
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${messageOf(error).replace(/, \w+ '.*/s, '')}.`);
  }
}
