import QuickLRU from 'quick-lru';
import type { Scope, ScopeMove } from '../kube/index.js';
import { wideKey } from './keys.js';
import { idsAfterSteps, packNumbers, stepsBetween, unpackNumbers } from './packed-numbers.js';
import type { Tables } from './tables.js';

/** Routine Events too, which no state holds. */
export const EVERY_EVENT: Scope = 'events';

/** Below this many closed intervals an open set saves less than it costs. */
const FEWEST_CLOSED_FOR_A_SET = 64;
const TRACKED_SCOPES = 50_000;
/** A row then stays short enough for SQLite to keep it within one page. */
const MOVES_PER_ROW = 100;
const MOST_UNWRITTEN_MOVES = 200_000;

/** The rows with the moves after a sequence, and up to `@at`. */
const rowsAfter = (sequence: string): string => `
  SELECT first_sequence, moves FROM memberships WHERE scope_key = @key AND first_sequence <= @at AND first_sequence >= coalesce(
    (SELECT max(first_sequence) FROM memberships WHERE scope_key = @key AND first_sequence <= ${sequence}), 0)`;
const MOVES = `${rowsAfter('@after')} ORDER BY 1`;
// One statement, so that retention cannot come between the set and the rows after it.
const MEMBERS = `
  WITH nearest AS (SELECT sequence, object_ids FROM open_sets WHERE scope_key = @key AND sequence <= @at ORDER BY sequence DESC LIMIT 1)
  SELECT -sequence, object_ids FROM nearest UNION ALL ${rowsAfter('(SELECT sequence FROM nearest)')} ORDER BY 1`;

type Row = [firstSequence: number, moves: Buffer];
/** An object that left is negative. */
type Move = readonly [sequence: number, objectId: number];

/** As `~`, past 32 bits. */
function inverted(number: number): number {
  return -number - 1;
}

/**
 * Where `step` counts from the move before, and `age` from the object's first record, a move is one of:
 * - `step`: a new object came, which is the commonest
 * - `inverted(step), age`: an older one came
 * - `inverted(step), inverted(age)`: it left
 */
function rowOf(moves: readonly Move[]): Row {
  const first = (moves[0] as Move)[0];
  const numbers: number[] = [];
  let last = first;
  for (const [sequence, objectId] of moves) {
    if (objectId === sequence) numbers.push(sequence - last);
    else numbers.push(inverted(sequence - last), objectId > 0 ? sequence - objectId : inverted(sequence + objectId));
    last = sequence;
  }
  return [first, packNumbers(numbers)];
}

function movesIn(rows: readonly Row[], after: number = 0, upTo: number = Infinity): Move[] {
  const moves: Move[] = [];
  for (let [sequence, packed] of rows) {
    const numbers = unpackNumbers(packed);
    for (let at = 0; at < numbers.length; ) {
      const step = numbers[at++] as number;
      const age = step >= 0 ? 0 : (numbers[at++] as number);
      sequence += step >= 0 ? step : inverted(step);
      if (sequence > after && sequence <= upTo)
        moves.push([sequence, age >= 0 ? sequence - age : inverted(age) - sequence]);
    }
  }
  return moves;
}

interface Tracked {
  closed: number;
  nextCheckAtClosed: number;
}

/** Which objects were in a scope when. Reading costs the scope's size then, however long its past. */
export class ScopeIndex {
  private readonly tracked = new QuickLRU<Scope, Tracked>({ maxSize: TRACKED_SCOPES });
  private readonly unwritten = new Map<Scope, Move[]>();
  private unwrittenCount = 0;

  constructor(private readonly tables: Tables) {}

  membersAt(scope: Scope, sequence: number): Set<number> {
    return this.membersByKey(this.flushed(scope), sequence);
  }

  /** The objects that came in after `after` and up to `upTo`, each with the sequence at which it first did. */
  arrivals(scope: Scope, after: number, upTo: number): Map<number, number> {
    const rows = this.tables.rows<Row>(MOVES, { key: this.flushed(scope), after, at: upTo });
    const arrivals = new Map<number, number>();
    for (const [sequence, objectId] of movesIn(rows, after, upTo))
      if (objectId > 0 && !arrivals.has(objectId)) arrivals.set(objectId, sequence);
    return arrivals;
  }

  everIn(scope: Scope, since: number, upTo: number): Set<number> {
    const members = this.membersAt(scope, since);
    for (const objectId of this.arrivals(scope, since, upTo).keys()) members.add(objectId);
    return members;
  }

  /** Records one record's effect on an object's scopes. */
  move(objectId: number, sequence: number, { left, joined }: ScopeMove): void {
    for (const scope of joined) this.note(scope, [sequence, objectId]);
    for (const scope of left) {
      this.note(scope, [sequence, -objectId]);
      // The set is of the record before, since this one may yet add a member.
      this.storeSetIfWorthIt(scope, sequence - 1);
    }
    if (this.unwrittenCount > MOST_UNWRITTEN_MOVES) this.flush();
  }

  flush(): void {
    for (const scope of this.unwritten.keys()) this.flushed(scope);
  }

  /** Replaces what the next `count` scopes after `afterKey` hold up to `sequence` by one set each. */
  trim(sequence: number, afterKey: bigint | undefined, count: number): bigint | undefined {
    const { tables } = this;
    const lowestKey = afterKey === undefined ? -(2n ** 63n) : afterKey + 1n;
    const keys = tables.wideColumn(
      'SELECT DISTINCT scope_key FROM memberships WHERE scope_key >= ? ORDER BY 1 LIMIT ?',
      lowestKey,
      count,
    );
    for (const key of keys) {
      const rows = tables.rows<Row>(MOVES, { key, after: sequence, at: sequence });
      if (rows.length === 0) continue;
      const members = this.membersByKey(key, sequence);
      // The row that reaches past the cut stays whole. Readers start from the set, and so pass over its older moves.
      const keptFrom = movesIn(rows, sequence).length > 0 ? (rows[0] as Row)[0] : sequence + 1;
      tables.run('DELETE FROM memberships WHERE scope_key = ? AND first_sequence < ?', key, keptFrom);
      tables.run('DELETE FROM open_sets WHERE scope_key = ? AND sequence <= ?', key, sequence);
      if (members.size > 0 || keptFrom <= sequence) this.storeSet(key, sequence, members);
    }
    return keys.at(-1);
  }

  private note(scope: Scope, move: Move): void {
    if (!this.unwritten.get(scope)?.push(move)) this.unwritten.set(scope, [move]);
    this.unwrittenCount++;
  }

  /** Writes a scope's newest moves, filling up its last row first, and gives its key. */
  private flushed(scope: Scope): bigint {
    const key = wideKey(scope);
    const fresh = this.unwritten.get(scope);
    if (!fresh) return key;
    const sql = 'SELECT first_sequence, moves FROM memberships WHERE scope_key = ? ORDER BY 1 DESC LIMIT 1';
    const moves = movesIn(this.tables.rows<Row>(sql, key)).concat(fresh);
    for (let at = 0; at < moves.length; at += MOVES_PER_ROW)
      this.tables.run('REPLACE INTO memberships VALUES (?, ?, ?)', key, ...rowOf(moves.slice(at, at + MOVES_PER_ROW)));
    this.unwritten.delete(scope);
    this.unwrittenCount -= fresh.length;
    return key;
  }

  private membersByKey(key: bigint, at: number): Set<number> {
    const rows = this.tables.rows<Row>(MEMBERS, { key, at });
    const [negatedSequence = 0, set] = ((rows[0]?.[0] ?? 0) < 0 && rows.shift()) || [];
    const members = new Set(set && idsAfterSteps(unpackNumbers(set)));
    for (const [, objectId] of movesIn(rows, -negatedSequence, at)) {
      if (objectId > 0) members.add(objectId);
      else members.delete(-objectId);
    }
    return members;
  }

  private storeSetIfWorthIt(scope: Scope, sequence: number): void {
    let tracked = this.tracked.get(scope);
    if (!tracked) {
      tracked = { closed: 0, nextCheckAtClosed: FEWEST_CLOSED_FOR_A_SET };
      this.tracked.set(scope, tracked);
    }
    if (++tracked.closed < tracked.nextCheckAtClosed) return;
    const key = this.flushed(scope);
    const members = this.membersByKey(key, sequence);
    if (tracked.closed >= members.size) {
      this.storeSet(key, sequence, members);
      tracked.closed = 0;
    }
    tracked.nextCheckAtClosed = Math.max(FEWEST_CLOSED_FOR_A_SET, members.size, 2 * tracked.closed);
  }

  private storeSet(key: bigint, sequence: number, members: ReadonlySet<number>): void {
    this.tables.run('REPLACE INTO open_sets VALUES (?, ?, ?)', key, sequence, packNumbers(stepsBetween(members)));
  }
}
