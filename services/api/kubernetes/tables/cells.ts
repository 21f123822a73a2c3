import {
  compareText,
  conditionOf,
  type Fields,
  fieldsOf,
  formatSelector,
  numberOf,
  type Selector,
  selectorOf,
  selectorOfLabels,
  timeMsOf,
} from '../../../kube/index.js';
import { jsonPath } from './json-path.js';

export type Cell = string | number | boolean | null;

/** Tells the age of a time. */
export type Since = (timeMs: number) => string;

export type Reader<Value extends Cell = Cell> = (object: Fields, since: Since) => Value;

/** By heading. One that begins with `+` is shown only by `-o wide`. */
export type Columns = Readonly<Record<string, Reader>>;

export const NONE = '<none>';
export const UNSET = '<unset>';
export const UNKNOWN = '<unknown>';

export function value(path: string): (object: Fields) => unknown {
  const find = jsonPath(path);
  return (object) => find(object)[0];
}

export function texts(path: string): (object: Fields) => string[] {
  const find = jsonPath(path);
  return (object) => find(object).map(String);
}

/** All that the path finds, with commas between. */
export function text(path: string, otherwise: string = '', separator: string = ','): (object: Fields) => string {
  const find = texts(path);
  return (object) => find(object).join(separator) || otherwise;
}

export function number(path: string): (object: Fields) => number {
  const find = value(path);
  return (object) => numberOf(find(object)) ?? 0;
}

export function flag(path: string, otherwise: boolean = false): (object: Fields) => boolean {
  const find = value(path);
  return (object) => Boolean(find(object) ?? otherwise);
}

/** How many values the paths find. */
export function count(...paths: string[]): (object: Fields) => number {
  const finders = paths.map(jsonPath);
  return (object) => finders.reduce((sum, find) => sum + find(object).length, 0);
}

/** The parts that are not empty: `joined('/', text('.kind'), text('.name'))`. */
export function joined(separator: string, ...parts: Reader[]): Reader<string> {
  return (object, since) =>
    parts
      .map((part) => part(object, since))
      .filter((cell) => cell !== '')
      .join(separator);
}

/** The first that is not empty. */
export function either(...choices: (Reader | string)[]): Reader {
  return (object, since) => {
    for (const choice of choices) {
      const cell = typeof choice === 'string' ? choice : choice(object, since);
      if (cell) return cell;
    }
    return '';
  };
}

/** Empty unless the path finds something other than false. */
export function when(path: string, shown: Reader | string): Reader {
  const holds = flag(path);
  const read = either(shown);
  return (object, since) => (holds(object) ? read(object, since) : '');
}

export function lowerCase(read: Reader): Reader {
  return (object, since) => String(read(object, since)).toLowerCase();
}

/** `a,b,c + 2 more...` */
export function firstOf(items: readonly string[], most: number = 3, separator: string = ','): string {
  const shown = items.slice(0, most).join(separator);
  return items.length > most ? `${shown} + ${items.length - most} more...` : shown;
}

export function sortedSet(items: readonly string[]): string[] {
  return [...new Set(items)].sort(compareText);
}

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, y: 365 * 86_400 } as const;
type Unit = keyof typeof UNIT_SECONDS;

/** Below so many of a unit, a duration is told in these units. */
const PRECISIONS: readonly (readonly [below: number, of: Unit, major: Unit, minor?: Unit])[] = [
  [2, 'm', 's'],
  [10, 'm', 'm', 's'],
  [3, 'h', 'm'],
  [8, 'h', 'h', 'm'],
  [2, 'd', 'h'],
  [8, 'd', 'd', 'h'],
  [2, 'y', 'd'],
  [8, 'y', 'y', 'd'],
];

/** As kubectl rounds it: `95s`, `4m10s`, `26h`. */
export function shortDuration(durationMs: number): string {
  if (durationMs <= -2000) return '<invalid>';
  const seconds = Math.max(Math.floor(durationMs / 1000), 0);
  const [, , major = 'y', minor] = PRECISIONS.find(([below, of]) => seconds < below * UNIT_SECONDS[of]) ?? [];
  const rest = minor && Math.floor((seconds % UNIT_SECONDS[major]) / UNIT_SECONDS[minor]);
  return `${Math.floor(seconds / UNIT_SECONDS[major])}${major}${rest ? `${rest}${minor}` : ''}`;
}

export function age(path: string, otherwise: string = UNKNOWN): Reader<string> {
  const find = value(path);
  return (object, since) => {
    const timeMs = timeMsOf(find(object));
    return timeMs === undefined ? otherwise : since(timeMs);
  };
}

function selectorText(requirements: Selector): string {
  const sorted = requirements.toSorted((a, b) => compareText(a.key, b.key));
  return formatSelector(sorted.map((each) => ({ ...each, values: sortedSet(each.values) }))) || NONE;
}

export function labels(path: string): Reader {
  const find = value(path);
  return (object) => selectorText(selectorOfLabels(find(object)));
}

export function selector(path: string): Reader {
  const find = value(path);
  return (object) => selectorText(selectorOf(find(object)) ?? []);
}

export const Name: Reader<string> = text('.metadata.name');
export const Age: Reader<string> = age('.metadata.creationTimestamp');
export const terminating: Reader = when('.metadata.deletionTimestamp', 'Terminating');

/** The type of a condition, while it is true. */
export function condition(type: string): Reader {
  return (object) => (conditionOf(fieldsOf(object.status), type)?.status === 'True' ? type : '');
}
