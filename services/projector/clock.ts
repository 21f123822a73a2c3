import type { Position } from '../kube/index.js';
import type { Tables } from './tables.js';

function positionOf(row: [number, number] | undefined): Position | undefined {
  return row && { sequence: row[0], timeMs: row[1] };
}

export function recordAtOrBefore(tables: Tables, sequence: number): Position | undefined {
  return positionOf(
    tables.row('SELECT sequence, time_ms FROM records WHERE sequence <= ? ORDER BY sequence DESC LIMIT 1', sequence),
  );
}

export function recordAfter(tables: Tables, sequence: number): Position | undefined {
  return positionOf(
    tables.row('SELECT sequence, time_ms FROM records WHERE sequence > ? ORDER BY sequence LIMIT 1', sequence),
  );
}

/** The last record from `first` to `last` whose time passes the test. Times never decrease, so bisection needs no index. */
export function lastRecordWhere(
  tables: Tables,
  first: Position,
  last: Position,
  isEarly: (timeMs: number) => boolean,
): Position | undefined {
  if (isEarly(last.timeMs)) return last;
  if (!isEarly(first.timeMs)) return undefined;
  let found = first;
  for (let low = first.sequence, high = last.sequence; high - low > 1; ) {
    const middle = Math.floor((low + high) / 2);
    const record = recordAtOrBefore(tables, middle) ?? first;
    if (isEarly(record.timeMs)) [found, low] = [record, middle];
    else high = middle;
  }
  return found;
}
