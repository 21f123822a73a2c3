import QuickLRU from 'quick-lru';
import type { Thresholds } from '../analysis/index.js';
import {
  type Change,
  type ClusterState,
  type ConditionSpan,
  type Coverage,
  compareRefs,
  type Edit,
  type Gap,
  type Manifest,
  type Mark,
  type Model,
  type ModelOf,
  type Position,
  type Range,
  type Recording,
  type Ref,
  type Scope,
  scopes,
  uidOf,
} from '../kube/index.js';
import { isObjectChange } from '../log/index.js';
import { recordAfter, recordAtOrBefore } from './clock.js';
import { shownSpans } from './condition-table.js';
import { coverageNoteAt, gapsAt, recordedKindsAt } from './coverage-table.js';
import { countEdits, editsAt } from './edit-table.js';
import { countMatching, entriesAt, eventsAt, netEntries, sequencesMatching, timelineOf } from './entries.js';
import type { HistoryStore } from './history-store.js';
import type { Entry, EntryFilter, RecordedHistory } from './recorded-history.js';
import { StoredState } from './stored-state.js';
import { SQL_LIMIT } from './tables.js';
import type { Window } from './versions.js';

/** A state grows as it is read, up to the whole cluster, so few are kept. */
const CACHED_STATES = 2;

/** What all positions of one history share. */
export class Origin {
  private readonly states = new QuickLRU<number, StoredState>({ maxSize: CACHED_STATES });

  constructor(
    readonly store: HistoryStore,
    readonly start: Position,
    readonly thresholds: Thresholds,
  ) {}

  stateAt(position: Position): StoredState {
    let state = this.states.get(position.sequence);
    if (!state) {
      state = new StoredState(this.store, position);
      this.states.set(position.sequence, state);
    }
    return state;
  }
}

/** Every read is bounded by `position`: that is how no answer sees the future. */
export class StoredHistory implements RecordedHistory {
  private knownCoverage: Coverage | undefined;
  private knownRecording: Recording | undefined;

  constructor(
    readonly origin: Origin,
    readonly position: Position,
    private knownState?: ClusterState,
  ) {}

  get cluster(): string {
    return this.store.cluster;
  }

  get start(): Position {
    return this.origin.start;
  }

  get thresholds(): Thresholds {
    return this.origin.thresholds;
  }

  get state(): ClusterState {
    this.knownState ??= this.origin.stateAt(this.position);
    return this.knownState;
  }

  at(sequence: number): RecordedHistory {
    return sequence >= this.position.sequence ? this : new StoredHistory(this.origin, this.positionOf(sequence));
  }

  withGap(gap: Gap): RecordedHistory {
    const history = new StoredHistory(this.origin, this.position, this.knownState);
    const coverage = this.coverage();
    history.knownCoverage = { ...coverage, gaps: [...coverage.gaps, gap] };
    return history;
  }

  positionAt(timeMs: number): Position | undefined {
    return this.store.clock.lastRecordWhere(this.start, this.position, (recordMs) => recordMs <= timeMs);
  }

  positionFrom(timeMs: number): Position | undefined {
    if (this.position.timeMs < timeMs) return undefined;
    const before = this.store.clock.lastRecordWhere(this.start, this.position, (recordMs) => recordMs < timeMs);
    return before ? recordAfter(this.store.tables, before.sequence) : this.start;
  }

  coverage(): Coverage {
    const { tables } = this.store;
    this.knownCoverage ??= {
      fromMs: this.start.timeMs,
      toMs: this.position.timeMs,
      kinds: recordedKindsAt(tables, this.position.sequence),
      gaps: gapsAt(tables, this.position.sequence)
        .filter((gap) => gap.toMs === undefined || gap.lastSequence >= this.start.sequence)
        .map(({ lastSequence: _, ...gap }) => gap),
    };
    return this.knownCoverage;
  }

  recording(): Recording {
    if (this.knownRecording) return this.knownRecording;
    const sequence = coverageNoteAt(this.store.tables, this.position.sequence);
    const note = sequence === undefined ? undefined : this.store.log?.get(sequence);
    this.knownRecording = note?.type === 'COVERAGE' ? note : {};
    return this.knownRecording;
  }

  manifestOf({ sequence, uid }: Model): Manifest | undefined {
    const record = sequence <= this.position.sequence ? this.store.log?.get(sequence) : undefined;
    // What a simulation invents bears the position of some other record.
    return record && isObjectChange(record) && uidOf(record.object) === uid ? record.object : undefined;
  }

  change(sequence: number): Change | undefined {
    return sequence <= this.position.sequence ? this.store.versions.changes([sequence])[0] : undefined;
  }

  changesTo<Kind extends string>(ref: Ref<Kind>, range?: Range): Change<ModelOf<Kind>>[] {
    const { versions } = this.store;
    const window = this.windowOf(range);
    return versions.changes(versions.sequencesOf(versions.bearers(ref, window), window));
  }

  changesIn<Member extends Model>(wanted: readonly Scope<Member>[], range?: Range): Change<Member>[] {
    const { store } = this;
    const window = this.windowOf(range);
    const whole = wanted.length === 1 ? scopes.asKind(wanted[0] as Scope) : undefined;
    // Pods are most of any log, so the next few changes to any pod are nearer than a list of all pods.
    if (whole?.kind === 'Pod' && whole.namespace === undefined) {
      return store.versions.changes(sequencesMatching(store, { kinds: ['Pod'] }, window, this.start.sequence));
    }
    const since = Math.max(window.after, this.start.sequence);
    const objectIds = new Set(wanted.flatMap((scope) => [...store.scopes.everIn(scope, since, window.upTo)]));
    return store.versions.changes(store.versions.sequencesOf(objectIds, window));
  }

  lastSeenIn<Member extends Model>(scope: Scope<Member>, since: number = 0): Change<Member>[] {
    const { versions } = this.store;
    const { sequence } = this.position;
    const objectIds = this.store.scopes.everIn(scope, this.positionOf(since).sequence, sequence);
    return versions
      .changes<Member>(versions.lastSequences(objectIds, sequence))
      .sort((a, b) => compareRefs(a.model, b.model) || a.sequence - b.sequence);
  }

  lastSeen<Kind extends string>(ref: Ref<Kind>, uid?: string): Change<ModelOf<Kind>> | undefined {
    const life = this.store.versions.life(ref, this.position.sequence, uid);
    return life && this.store.versions.changes<ModelOf<Kind>>([life.sequence])[0];
  }

  editsOf(subject: Ref, range?: Range): Edit[] {
    return editsAt(this.store.tables, { subject }, this.windowOf(range), this.position);
  }

  editsIn(namespace: string | undefined, range?: Range): Edit[] {
    return this.edits({ namespace }, range);
  }

  edits(filter: EntryFilter, range?: Range): Edit[] {
    return editsAt(this.store.tables, filter, this.windowOf(range), this.position);
  }

  countEdits(filter: EntryFilter, range?: Range): number {
    return countEdits(this.store.tables, filter, this.windowOf(range));
  }

  marks<Data>(topic: string, key: string | undefined, range?: Range): Mark<Data>[] {
    const { after, upTo, limit, newestFirst } = this.windowOf(range);
    const order = newestFirst ? 'DESC' : '';
    const sql = `
      SELECT key, sequence, time_ms, json FROM marks INDEXED BY marks_by_${key === undefined ? 'topic' : 'key'}
      WHERE topic = @topic ${key === undefined ? '' : 'AND key = @key'} AND sequence > @after AND sequence <= @upTo
      ORDER BY sequence ${order}, rowid ${order} ${SQL_LIMIT}`;
    return this.store.tables
      .rows<[string, number, number, string]>(sql, { topic, key, after, upTo, limit: limit === Infinity ? -1 : limit })
      .map(([markKey, sequence, timeMs, json]) => ({ topic, key: markKey, sequence, timeMs, data: JSON.parse(json) }));
  }

  conditions(filter: { since?: number; subject?: Ref; id?: string } = {}): ConditionSpan[] {
    return shownSpans(this.store.tables, this.position, this.positionOf(filter.since ?? Infinity), filter);
  }

  entries(filter: EntryFilter, range?: Range): Entry[] {
    return entriesAt(this.store, sequencesMatching(this.store, filter, this.windowOf(range), this.start.sequence));
  }

  countEntries(filter: EntryFilter, range?: Range): number {
    return countMatching(this.store, filter, this.windowOf(range), this.start.sequence);
  }

  netEntries(filter: EntryFilter, since: number): Entry[] {
    return netEntries(this.store, filter, this.windowOf({ after: since }), this.start.sequence);
  }

  timeline(ref: Ref, uid: string): Entry[] {
    return timelineOf(this.store, ref, uid, this.windowOf());
  }

  events(namespace?: string, about?: readonly Ref[]): Entry[] {
    return eventsAt(this.store, this.position.sequence, namespace, about);
  }

  currentEntry(ref: Ref): Entry | undefined {
    const life = this.store.versions.life(ref, this.position.sequence);
    return life && !life.deleted ? entriesAt(this.store, [life.sequence])[0] : undefined;
  }

  private get store(): HistoryStore {
    return this.origin.store;
  }

  private positionOf(sequence: number): Position {
    if (sequence >= this.position.sequence) return this.position;
    return (sequence > this.start.sequence && recordAtOrBefore(this.store.tables, sequence)) || this.start;
  }

  private windowOf({ after = 0, upTo = Infinity, limit = Infinity, newestFirst = false }: Range = {}): Window {
    const end = Math.min(upTo, this.position.sequence);
    return { after: Math.max(0, Math.min(after, end)), upTo: end, limit, newestFirst };
  }
}
