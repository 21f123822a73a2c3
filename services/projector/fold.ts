import { isDeepStrictEqual } from 'node:util';
import { COVERAGE_TOPIC, deedOf, deedOfRequest, marksOf, reexamine, type Thresholds } from '../analysis/index.js';
import {
  type Change,
  type ConditionSpan,
  type FieldChange,
  fieldChangesBetween,
  type History,
  isController,
  keyOf,
  type Mark,
  modelOf,
  type NodeSilence,
  type Position,
  refOfManifest,
  uidOf,
} from '../kube/index.js';
import { type Baseline, isObjectChange, type LogRecord, type ObjectChange, type RequestNote } from '../log/index.js';
import { ConditionTable } from './condition-table.js';
import { coveredKindsAt, partly, storeCoveredKinds, storeGap } from './coverage-table.js';
import { storeEdit, storeRequest } from './edit-table.js';
import type { HistoryStore } from './history-store.js';
import { LiveObjects, type Sighting } from './live-objects.js';
import { Origin, StoredHistory } from './stored-history.js';
import { type Progress, RECORD_TYPES } from './tables.js';

/** Raise it whenever models, scopes, marks or conditions change: stored histories are then rebuilt on opening. */
export const FOLD_VERSION = 4;

/** What a baseline carries besides the objects. It is stored in the log, so old forms must stay readable. */
export interface Carried {
  readonly foldVersion: number;
  readonly thresholds: Thresholds;
  readonly coveredKinds: readonly string[];
  readonly conditions: readonly ConditionSpan[];
}

/** Told of an object that reasoning failed on. The fold goes on without it. */
export type FaultHandler = (error: unknown, record: Position) => void;

export interface FoldOptions {
  readonly thresholds: Thresholds;
  readonly baseline: Baseline | undefined;
  readonly onFault: FaultHandler;
}

/** Its records list no fields, but their objects show all that is not hidden. */
function fieldsOfEarlierRelease(
  { type, object }: ObjectChange,
  { model, before }: Change,
  history: History,
): FieldChange[] {
  if (type !== 'MODIFIED' || !before || !('labels' in model) || object.metadata.ownerReferences) return [];
  if (isController(model) && isController(before) && model.generation && model.generation === before.generation)
    return [];
  const earlier = history.manifestOf(before);
  return earlier ? fieldChangesBetween(earlier, object) : [];
}

/** Turns records into history rows. What it writes depends on the records alone, never on batches or restarts. */
export class Fold {
  private readonly objects: LiveObjects;
  private readonly conditions: ConditionTable;
  private coveredKinds: Set<string>;
  /** The net change of each object in the current run of listed records. */
  private readonly unexamined = new Map<string, Change>();
  private examinedThrough: number;
  private head: Position | undefined;
  private origin: Origin | undefined;

  constructor(
    private readonly store: HistoryStore,
    private readonly options: FoldOptions,
  ) {
    const progress = store.tables.progress();
    const sequence = progress?.head.sequence ?? 0;
    this.head = progress?.head;
    this.examinedThrough = progress?.examinedThrough ?? 0;
    this.objects = new LiveObjects(store, sequence, progress?.kinds ?? []);
    this.conditions = new ConditionTable(store.tables, sequence);
    this.coveredKinds = new Set(coveredKindsAt(store.tables, sequence));
    this.objects.state.coveredKinds = this.coveredKinds;
    const waiting = store.tables.column<number>(
      'SELECT sequence FROM records WHERE sequence > ?',
      this.examinedThrough,
    );
    for (const change of store.versions.changes(waiting)) this.defer(change);
  }

  /** Call it inside a transaction. If that fails, this fold is ahead of the tables and must be dropped. */
  applyAll(records: Iterable<LogRecord>): void {
    const stored = this.store.tables.progress();
    const { thresholds, baseline } = this.options;
    let start = stored?.start ?? baseline?.position;
    let imported = stored?.imported;
    for (const record of records) {
      start ??= { sequence: record.sequence, timeMs: record.timeMs };
      if (this.origin?.start.sequence !== start.sequence) this.origin = new Origin(this.store, start, thresholds);
      if (record.type === 'IMPORTED') imported = true;
      this.apply(record, this.origin);
    }
    if (!start || !this.head) return;
    const progress: Progress = {
      ...stored,
      foldVersion: FOLD_VERSION,
      thresholds,
      start,
      head: this.head,
      kinds: [...this.objects.kinds],
      examinedThrough: this.examinedThrough,
      imported,
    };
    this.store.tables.saveProgress(progress);
  }

  /** Writes what it has held back. Call it before the transaction ends. */
  flush(): void {
    this.conditions.flush();
    this.store.flush();
  }

  private apply(record: LogRecord, origin: Origin): void {
    const position = { sequence: record.sequence, timeMs: record.timeMs };
    const previousMs = this.head?.timeMs ?? record.timeMs;
    const baselineSequence = this.options.baseline?.position.sequence ?? 0;
    const survivor = record.sequence <= baselineSequence;
    this.head = position;
    this.objects.state.position = position;

    const sighting = this.sightingOf(record, survivor);
    const change = sighting ? this.objects.apply(sighting) : this.applyNote(record);
    const history = new StoredHistory(origin, position, this.objects.state);
    if (change && !survivor) this.storeMarks(change);
    if (change && !survivor && isObjectChange(record)) this.storeIfEdit(record, change, history);
    if (record.type === 'REQUEST' && !survivor) this.storeRequest(record, history);
    if (record.sequence === baselineSequence && this.adoptCarried(position)) return;
    this.conditions.endLapsed(position, previousMs);

    const waits = survivor ? record.sequence < baselineSequence : sighting?.listed;
    if (change && (waits || this.unexamined.size > 0)) this.defer(change);
    if (waits) return;
    if (record.type === 'COVERAGE' || this.examinedThrough === 0) this.markCoverage(record);
    const changes = this.unexamined.size > 0 ? [...this.unexamined.values()] : change && [change];
    this.markExamined(position);
    if (!changes) return;
    const updates = this.guarded(position, () => reexamine(changes, history, this.conditions, origin.thresholds));
    for (const update of updates ?? []) this.conditions.apply(update, position, previousMs);
  }

  private sightingOf(record: LogRecord, survivor: boolean): Sighting | undefined {
    const { sequence, timeMs } = record;
    if (isObjectChange(record)) {
      const { object } = record;
      const actor = record.user ?? record.actor;
      const model = this.guarded(record, () => modelOf(object, record));
      const identity = model ?? { ...refOfManifest(object), uid: uidOf(object) };
      const listed = survivor || record.listed === true || record.inferred === true;
      this.cover(identity.kind, sequence);
      return { sequence, timeMs, identity, model, deleted: record.type === 'DELETED', listed, actor };
    }
    if (record.type !== 'NODE_SILENT' && record.type !== 'NODE_HEARD') return undefined;
    const deleted = record.type === 'NODE_HEARD';
    const lastHeardMs = deleted
      ? this.objects.state.get('NodeSilence', undefined, record.node)?.lastHeardMs
      : record.lastHeardMs;
    if (lastHeardMs === undefined) return undefined;
    const model: NodeSilence = {
      kind: 'NodeSilence',
      namespace: undefined,
      name: record.node,
      uid: '',
      sequence,
      timeMs,
      lastHeardMs,
    };
    this.cover('Lease', sequence);
    return { sequence, timeMs, identity: model, model, deleted, listed: survivor };
  }

  private applyNote(record: LogRecord): undefined {
    const { tables } = this.store;
    const type = record.type === 'COVERAGE' ? RECORD_TYPES.COVERAGE : RECORD_TYPES.NOTE;
    tables.run('INSERT INTO records VALUES (?, ?, NULL, ?, 0, NULL)', record.sequence, record.timeMs, type);
    if (record.type === 'GAP') storeGap(tables, record.sequence, record);
    if (record.type === 'COVERAGE') {
      const kinds = record.kinds.map((kind) => (record.partial?.includes(kind) ? partly(kind) : kind));
      this.setCoveredKinds(kinds, record.sequence);
    }
  }

  private cover(kind: string, sequence: number): void {
    if (!this.coveredKinds.has(kind) && !this.coveredKinds.has(partly(kind)))
      this.setCoveredKinds([...this.coveredKinds, kind], sequence);
  }

  private setCoveredKinds(kinds: readonly string[], sequence: number): void {
    this.coveredKinds = new Set(kinds);
    this.objects.state.coveredKinds = this.coveredKinds;
    storeCoveredKinds(this.store.tables, sequence, this.coveredKinds);
  }

  private markCoverage(record: LogRecord): void {
    const data = record.type === 'COVERAGE' ? record.lacks : undefined;
    this.storeMark({ topic: COVERAGE_TOPIC, key: '', data: data ?? [] }, record);
  }

  private storeIfEdit(record: ObjectChange, change: Change, history: History): void {
    const { object, user, rollback } = record;
    const deed = this.guarded(change, () => {
      const fields = record.fields ?? fieldsOfEarlierRelease(record, change, history);
      // Earlier releases named the newest manager, whatever it had written.
      const actor = record.fields || !change.before ? record.actor : undefined;
      return deedOf({ change, object, fields, actor, user, rollback }, history);
    });
    if (deed) storeEdit(this.store.tables, deed, object.metadata.resourceVersion);
  }

  private storeRequest(request: RequestNote & Position, history: History): void {
    storeRequest(this.store.tables, request);
    const deed = deedOfRequest(request, history);
    if (deed) storeEdit(this.store.tables, deed, undefined);
  }

  private storeMarks(change: Change): void {
    for (const mark of this.guarded(change, () => marksOf(change, this.objects.state)) ?? [])
      this.storeMark(mark, change);
  }

  private storeMark({ topic, key, data }: Omit<Mark, keyof Position>, { sequence, timeMs }: Position): void {
    const json = JSON.stringify(data ?? null);
    this.store.tables.run('INSERT INTO marks VALUES (?, ?, ?, ?, ?)', topic, key, sequence, timeMs, json);
  }

  /** True when the baseline's conditions can stand as they are. Otherwise all that it holds is examined afresh. */
  private adoptCarried(position: Position): boolean {
    const carried = this.options.baseline?.carried as Carried | undefined;
    if (!carried) return false;
    this.setCoveredKinds(carried.coveredKinds, position.sequence);
    for (const { condition, from } of carried.conditions) this.conditions.insert(condition, from);
    if (carried.foldVersion !== FOLD_VERSION || !isDeepStrictEqual(carried.thresholds, this.options.thresholds))
      return false;
    this.markExamined(position);
    return true;
  }

  private markExamined({ sequence }: Position): void {
    if (this.unexamined.size > 0) this.unexamined.clear();
    this.examinedThrough = sequence;
  }

  private defer(change: Change): void {
    const key = `${keyOf(change.model)} ${change.model.uid}`;
    const earlier = this.unexamined.get(key);
    if (!earlier) this.unexamined.set(key, change);
    else {
      const type = change.type === 'DELETED' ? 'DELETED' : earlier.before ? 'MODIFIED' : 'ADDED';
      this.unexamined.set(key, { ...change, type, before: earlier.before, listed: true });
    }
  }

  /** One odd object must not stop the fold. A failure of the disk must. */
  private guarded<Result>(position: Position, work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (error instanceof Error && error.name === 'SqliteError') throw error;
      this.options.onFault(error, position);
      return undefined;
    }
  }
}
