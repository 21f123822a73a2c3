import QuickLRU from 'quick-lru';
import type { Scope } from '../kube/index.js';
import { wideKey } from './keys.js';
import type { Tables } from './tables.js';

/** Routine Events too, which no state holds. */
export const EVERY_EVENT: Scope = 'events';

/** Below this many closed intervals an open set saves less than it costs. */
const FEWEST_CLOSED_FOR_A_SET = 16;
const TRACKED_SCOPES = 50_000;

// One statement, so that retention cannot come between the set and the rows after it.
const MEMBERS = `
  WITH nearest AS (SELECT sequence, object_ids FROM open_sets WHERE scope_key = @key AND sequence <= @at ORDER BY sequence DESC LIMIT 1)
  SELECT (SELECT object_ids FROM nearest), (
    SELECT json_group_array(step) FROM (
      SELECT iif(joined, object_id, -object_id) AS step FROM memberships
      WHERE scope_key = @key AND sequence > coalesce((SELECT sequence FROM nearest), 0) AND sequence <= @at ORDER BY sequence))`;

interface Tracked {
  readonly key: bigint;
  closed: number;
  nextCheckAtClosed: number;
}

/** Which objects were in a scope when. Reading costs the scope's size then, however long its past. */
export class ScopeIndex {
  private readonly tracked = new QuickLRU<Scope, Tracked>({ maxSize: TRACKED_SCOPES });

  constructor(private readonly tables: Tables) {}

  membersAt(scope: Scope, sequence: number): Set<number> {
    return this.membersByKey(wideKey(scope), sequence);
  }

  /** The objects that came in after `after` and up to `upTo`, each with the sequence at which it first did. */
  arrivals(scope: Scope, after: number, upTo: number): [objectId: number, sequence: number][] {
    const sql =
      'SELECT object_id, min(sequence) FROM memberships WHERE scope_key = ? AND sequence > ? AND sequence <= ? AND joined GROUP BY 1';
    return this.tables.rows(sql, wideKey(scope), after, upTo);
  }

  everIn(scope: Scope, since: number, upTo: number): Set<number> {
    const members = this.membersAt(scope, since);
    for (const [objectId] of this.arrivals(scope, since, upTo)) members.add(objectId);
    return members;
  }

  /** Records one record's effect on an object's scopes. */
  move(objectId: number, sequence: number, before: readonly Scope[], after: readonly Scope[]): void {
    const sql = 'INSERT INTO memberships VALUES (?, ?, ?, ?)';
    for (const scope of after)
      if (!before.includes(scope)) this.tables.run(sql, this.track(scope).key, sequence, objectId, 1);
    for (const scope of before) {
      if (after.includes(scope)) continue;
      const tracked = this.track(scope);
      this.tables.run(sql, tracked.key, sequence, objectId, 0);
      // The set is of the record before, since this one may yet add a member.
      if (++tracked.closed >= tracked.nextCheckAtClosed) this.storeSetIfWorthIt(tracked, sequence - 1);
    }
  }

  /** Replaces all that the next `count` scopes after `afterKey` hold up to `sequence` by one set each. */
  trim(sequence: number, afterKey: bigint | undefined, count: number): bigint | undefined {
    const lowestKey = afterKey === undefined ? -(2n ** 63n) : afterKey + 1n;
    const keys = this.tables.wideColumn(
      'SELECT DISTINCT scope_key FROM memberships WHERE scope_key >= ? ORDER BY 1 LIMIT ?',
      lowestKey,
      count,
    );
    for (const key of keys) {
      if (!this.tables.row('SELECT 1 FROM memberships WHERE scope_key = ? AND sequence <= ?', key, sequence)) continue;
      const members = this.membersByKey(key, sequence);
      this.tables.run('DELETE FROM memberships WHERE scope_key = ? AND sequence <= ?', key, sequence);
      this.tables.run('DELETE FROM open_sets WHERE scope_key = ? AND sequence <= ?', key, sequence);
      if (members.size > 0) this.storeSet(key, sequence, members);
    }
    return keys.at(-1);
  }

  private membersByKey(key: bigint, at: number): Set<number> {
    const [set, steps] = this.tables.row<[string | null, string]>(MEMBERS, { key, at }) ?? [];
    const members = new Set<number>(JSON.parse(set ?? '[]'));
    for (const step of JSON.parse(steps ?? '[]') as number[]) {
      if (step > 0) members.add(step);
      else members.delete(-step);
    }
    return members;
  }

  private track(scope: Scope): Tracked {
    let tracked = this.tracked.get(scope);
    if (!tracked) {
      tracked = { key: wideKey(scope), closed: 0, nextCheckAtClosed: FEWEST_CLOSED_FOR_A_SET };
      this.tracked.set(scope, tracked);
    }
    return tracked;
  }

  private storeSetIfWorthIt(tracked: Tracked, sequence: number): void {
    const members = this.membersByKey(tracked.key, sequence);
    if (tracked.closed >= members.size) {
      this.storeSet(tracked.key, sequence, members);
      tracked.closed = 0;
    }
    tracked.nextCheckAtClosed = Math.max(FEWEST_CLOSED_FOR_A_SET, members.size, 2 * tracked.closed);
  }

  private storeSet(key: bigint, sequence: number, members: ReadonlySet<number>): void {
    this.tables.run('INSERT OR REPLACE INTO open_sets VALUES (?, ?, ?)', key, sequence, JSON.stringify([...members]));
  }
}
