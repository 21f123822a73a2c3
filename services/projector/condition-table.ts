import type { ConditionUpdate, OpenConditions } from '../analysis/index.js';
import {
  type Condition,
  type ConditionSpan,
  compareText,
  keyOf,
  type Position,
  type Ref,
  RefMap,
} from '../kube/index.js';
import type { Tables } from './tables.js';

const STILL_HOLDS = Number.MAX_SAFE_INTEGER;
const COLUMNS = 'from_sequence, from_ms, until_sequence, until_ms, json';
const NONE: readonly Condition[] = Object.freeze([]);

type SpanRow = [fromSequence: number, fromMs: number, untilSequence: number, untilMs: number, json: string];

function spanOf([sequence, timeMs, untilSequence, untilMs, json]: SpanRow, upTo: number): ConditionSpan {
  const span = { condition: JSON.parse(json), from: { sequence, timeMs } };
  return untilSequence <= upTo ? { ...span, until: { sequence: untilSequence, timeMs: untilMs } } : span;
}

function bySpanOrder(a: ConditionSpan, b: ConditionSpan): number {
  return a.from.sequence - b.from.sequence || compareText(a.condition.id, b.condition.id);
}

function byId(a: Condition, b: Condition): number {
  return compareText(a.id, b.id);
}

function lookupKeysOf({ kind, tags = [] }: Condition): string[] {
  return [kind, ...tags.map((tag) => `${kind} ${tag}`)];
}

function dueMsOf({ stages }: Condition): number {
  return Math.min(STILL_HOLDS, ...stages.map(({ dueMs }) => dueMs));
}

/** What `History.conditions` promises. */
export function shownSpans(
  tables: Tables,
  position: Position,
  since: Position,
  filter: { subject?: Ref; id?: string },
): ConditionSpan[] {
  const subject = filter.subject && keyOf(filter.subject);
  const index = filter.id === undefined ? `conditions_by_${subject ? 'subject' : 'end'}` : 'conditions_by_id';
  const sql = `
    SELECT ${COLUMNS} FROM conditions INDEXED BY ${index}
    WHERE until_sequence > @since AND from_sequence <= @at AND iif(until_sequence <= @at, came_due, due_ms <= @nowMs)
    ${subject ? 'AND subject = @subject' : ''} ${filter.id === undefined ? '' : 'AND id = @id'}`;
  return tables
    .rows<SpanRow>(sql, {
      since: since.sequence,
      at: position.sequence,
      nowMs: position.timeMs,
      subject,
      id: filter.id,
    })
    .map((row) => spanOf(row, position.sequence))
    .sort(bySpanOrder);
}

/** The fold's open rows at a sequence, due or not. */
export function spansHoldingAt(tables: Tables, sequence: number): ConditionSpan[] {
  const sql = `SELECT ${COLUMNS} FROM conditions WHERE until_sequence > ? AND from_sequence <= ?`;
  return tables
    .rows<SpanRow>(sql, sequence, sequence)
    .map((row) => spanOf(row, sequence))
    .sort(bySpanOrder);
}

/** A version of a condition that has not come due. */
interface Unwritten {
  readonly condition: Condition;
  readonly json: string;
  readonly from: Position;
  until?: Position;
}

/** The conditions that hold at the head of the fold: in memory for the detectors, and in history from each flush on. */
export class ConditionTable implements OpenConditions {
  private readonly open = new Map<string, Condition>();
  private readonly bySubject = new RefMap<readonly Condition[]>();
  private readonly byKind = new Map<string, Set<Condition>>();
  /** All versions of the newest conditions. Most are blips, such as a pod's short wait, and end before a flush. */
  private readonly unwritten = new Map<string, Unwritten[]>();
  private nextLapseMs = Infinity;

  constructor(
    private readonly tables: Tables,
    headSequence: number,
  ) {
    for (const { condition } of spansHoldingAt(tables, headSequence)) this.remember(condition);
  }

  about(subject: Ref): readonly Condition[] {
    return this.bySubject.get(subject.kind, subject.namespace, subject.name) ?? NONE;
  }

  ofKind(kind: string, tag?: string): readonly Condition[] {
    const conditions = this.byKind.get(tag === undefined ? kind : `${kind} ${tag}`);
    return conditions?.size ? [...conditions].sort(byId) : NONE;
  }

  hasAny(kind: string): boolean {
    return this.byKind.has(kind);
  }

  /** `previousMs` is the clock at the record before, the last at which the old version held. */
  apply({ id, condition }: ConditionUpdate, position: Position, previousMs: number): void {
    const next =
      condition && (condition.lapsesAtMs ?? Infinity) > position.timeMs ? JSON.stringify(condition) : undefined;
    const before = this.open.get(id);
    if (before && next && next === JSON.stringify(before)) return;
    if (before) this.end(before, position, previousMs, next === undefined);
    else if (next && !this.unwritten.has(id)) this.unwritten.set(id, []);
    // Parsed again, so that detectors get the same values before and after a restart.
    if (next) this.insert(JSON.parse(next), position, next);
  }

  endLapsed(position: Position, previousMs: number): void {
    if (position.timeMs < this.nextLapseMs) return;
    this.nextLapseMs = Infinity;
    for (const condition of this.open.values()) {
      const { lapsesAtMs = Infinity } = condition;
      if (lapsesAtMs <= position.timeMs) this.end(condition, position, previousMs, true);
      else this.nextLapseMs = Math.min(this.nextLapseMs, lapsesAtMs);
    }
  }

  insert(condition: Condition, from: Position, json: string = JSON.stringify(condition)): void {
    const version = { condition, json, from };
    if (!this.unwritten.get(condition.id)?.push(version)) this.write(version);
    this.remember(condition);
  }

  flush(): void {
    for (const id of this.unwritten.keys()) this.writeVersionsOf(id);
  }

  private writeVersionsOf(id: string): void {
    for (const version of this.unwritten.get(id) ?? []) this.write(version);
    this.unwritten.delete(id);
  }

  private write({ condition, json, from, until }: Unwritten): void {
    this.tables.run(
      'INSERT INTO conditions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)',
      ...[condition.id, keyOf(condition.subject), from.sequence, from.timeMs],
      ...[until?.sequence ?? STILL_HOLDS, until?.timeMs ?? null, dueMsOf(condition), until ? 0 : null, json],
    );
  }

  private end(condition: Condition, position: Position, previousMs: number, forGood: boolean): void {
    const { id } = condition;
    this.drop(condition);
    const isEarly = dueMsOf(condition) > previousMs;
    // No position ever showed a blip, so it can go without a trace. One with no stages is a detector's memory, and stays.
    const isBlip = forGood && condition.stages.length > 0 && isEarly;
    const unwritten = isEarly ? this.unwritten.get(id)?.at(-1) : undefined;
    if (unwritten) {
      unwritten.until = position;
      if (isBlip) this.unwritten.delete(id);
      else if (forGood) this.writeVersionsOf(id);
      return;
    }
    this.writeVersionsOf(id);
    const blip =
      'DELETE FROM conditions WHERE id = @id AND NOT EXISTS (SELECT 1 FROM conditions WHERE id = @id AND came_due)';
    if (isBlip && this.tables.run(blip, { id }).changes > 0) return;
    const sql = `
      UPDATE conditions INDEXED BY conditions_by_id
      SET until_sequence = @sequence, until_ms = @timeMs, came_due = (due_ms <= @previousMs AND from_sequence < @sequence)
      WHERE id = @id AND until_sequence = ${STILL_HOLDS}`;
    this.tables.run(sql, { id, ...position, previousMs });
  }

  private remember(condition: Condition): void {
    this.open.set(condition.id, condition);
    this.bySubject.set(condition.subject, [...this.about(condition.subject), condition].sort(byId));
    for (const key of lookupKeysOf(condition))
      this.byKind.set(key, (this.byKind.get(key) ?? new Set<Condition>()).add(condition));
    this.nextLapseMs = Math.min(this.nextLapseMs, condition.lapsesAtMs ?? Infinity);
  }

  private drop(condition: Condition): void {
    this.open.delete(condition.id);
    for (const key of lookupKeysOf(condition)) {
      const conditions = this.byKind.get(key);
      if (conditions?.delete(condition) && conditions.size === 0) this.byKind.delete(key);
    }
    const others = this.about(condition.subject).filter((other) => other !== condition);
    if (others.length > 0) this.bySubject.set(condition.subject, others);
    else this.bySubject.delete(condition.subject);
  }
}
