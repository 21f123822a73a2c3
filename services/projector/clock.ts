import QuickLRU from 'quick-lru';
import type { Position } from '../kube/index.js';
import type { Tables } from './tables.js';

const CACHED_PROBES = 5000;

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

/** The history's times. They never decrease, so bisection needs no index. */
export class Clock {
  /** Every search looks at the same round sequences first. */
  private readonly probed = new QuickLRU<number, Position>({ maxSize: CACHED_PROBES });

  constructor(private readonly tables: Tables) {}

  /** The last record from `first` to `last` whose time passes the test. */
  lastRecordWhere(first: Position, last: Position, isEarly: (timeMs: number) => boolean): Position | undefined {
    if (isEarly(last.timeMs)) return last;
    if (!isEarly(first.timeMs)) return undefined;
    let found = first;
    for (let low = 0, step = 2 ** Math.floor(Math.log2(last.sequence)); step >= 1; step /= 2) {
      if (low + step >= last.sequence) continue;
      const record = low + step <= first.sequence ? first : (this.probe(low + step) ?? first);
      if (isEarly(record.timeMs)) [found, low] = [record, low + step];
    }
    return found;
  }

  private probe(sequence: number): Position | undefined {
    const record = this.probed.get(sequence) ?? recordAtOrBefore(this.tables, sequence);
    if (record) this.probed.set(sequence, record);
    return record;
  }
}
