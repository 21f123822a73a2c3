import { type ChangeType, compareRefs, keyOf, nodeRef, type Ref, scopes } from '../kube/index.js';
import type { HistoryStore } from './history-store.js';
import { nameKey, narrowKey, wideKey } from './keys.js';
import type { Entry, EntryFilter } from './recorded-history.js';
import { EVERY_EVENT } from './scope-index.js';
import { CHANGE_TYPES, lastRecordOf, SQL_LIMIT } from './tables.js';
import { limited, type Window } from './versions.js';

/** SQLite cannot be interrupted, so a long scan is many short ones, and a deadline can fall between them. */
const RECORDS_PER_SCAN = 50_000;
export const IS_WITHIN: string = `(
  iif(kind = 'Namespace', name, namespace) IN (SELECT value FROM json_each(@namespaces))
  OR (namespace = '' AND kind IN (SELECT value FROM json_each(@clusterKinds))))`;
const MATCHES = `
  (@kinds IS NULL OR kind IN (SELECT value FROM json_each(@kinds)))
  AND (@namespace IS NULL OR namespace = @namespace) AND (@name IS NULL OR name = @name)
  AND (@namespaces IS NULL OR ${IS_WITHIN})`;
const SCAN = `FROM records CROSS JOIN objects AS o ON o.id = object_id CROSS JOIN collections USING (collection)
  WHERE sequence > @after AND sequence <= @upTo AND kind != 'NodeSilence' AND ${MATCHES}`;

type EntryRow = [
  sequence: number,
  timeMs: number,
  type: number,
  kind: string,
  namespace: string,
  name: string,
  previous: number | null,
];

export function parametersOf({ kinds, namespace, name, within }: EntryFilter): Record<string, string | null> {
  const json = (list: readonly string[] | undefined): string | null => (list ? JSON.stringify(list) : null);
  return {
    kinds: json(kinds),
    namespace: namespace ?? null,
    name: name ?? null,
    namespaces: json(within?.namespaces),
    clusterKinds: json(within?.clusterKinds),
  };
}

function* stretchesOf({ after, upTo, newestFirst }: Window): Generator<{ after: number; upTo: number }> {
  for (let done = 0; done < upTo - after; done += RECORDS_PER_SCAN) {
    yield newestFirst
      ? { after: Math.max(after, upTo - done - RECORDS_PER_SCAN), upTo: upTo - done }
      : { after: after + done, upTo: Math.min(upTo, after + done + RECORDS_PER_SCAN) };
  }
}

function eventsAbout(
  { tables }: HistoryStore,
  subject: Ref,
  upTo: number,
): [objectId: number, aboutUidKey: number | null][] {
  return tables.rows(
    'SELECT id, about_uid_key FROM objects WHERE about_key = ? AND id <= ?',
    wideKey(keyOf(subject)),
    upTo,
  );
}

function matching({ tables }: HistoryStore, objectIds: Iterable<number>, filter: EntryFilter): number[] {
  const sql = `SELECT o.id FROM json_each(@ids) AS wanted CROSS JOIN objects AS o ON o.id = wanted.value
    CROSS JOIN collections USING (collection) WHERE kind != 'NodeSilence' AND ${MATCHES}`;
  return tables.column(sql, { ...parametersOf(filter), ids: JSON.stringify([...objectIds]) });
}

function sequencesOnNode(
  store: HistoryStore,
  filter: EntryFilter,
  node: string,
  window: Window,
  oldest: number,
): number[] {
  const { versions } = store;
  const whole = { ...window, limit: Infinity, newestFirst: false };
  const scope = scopes.podsOn(node);
  const since = Math.max(window.after, oldest);
  const throughout = [
    ...versions.bearers(nodeRef(node), window),
    ...versions.bearers({ kind: 'NodeMetrics', name: node }, window),
    ...eventsAbout(store, nodeRef(node), window.upTo).map(([objectId]) => objectId),
    ...store.scopes.membersAt(scope, since),
  ];
  const boundAt = store.scopes.arrivals(scope, since, window.upTo);
  const later = matching(store, boundAt.keys(), filter).flatMap((objectId) =>
    versions.sequencesOf([objectId], { ...whole, after: (boundAt.get(objectId) ?? 0) - 1 }),
  );
  return limited(
    [...versions.sequencesOf(matching(store, throughout, filter), whole), ...later].sort((a, b) => a - b),
    window,
  );
}

/** The records that pass the filter, found by index where it names a node or an object. */
export function sequencesMatching(store: HistoryStore, filter: EntryFilter, window: Window, oldest: number): number[] {
  if (filter.node !== undefined) return sequencesOnNode(store, filter, filter.node, window, oldest);
  if (filter.name !== undefined) {
    const named = store.tables.column<number>('SELECT id FROM objects WHERE name_key = ?', nameKey(filter.name));
    return store.versions.sequencesOf(matching(store, named, filter), window);
  }
  const found: number[] = [];
  const sql = `SELECT sequence ${SCAN} ORDER BY sequence ${window.newestFirst ? 'DESC' : ''} ${SQL_LIMIT}`;
  for (const stretch of stretchesOf(window)) {
    const limit = Math.min(window.limit - found.length, RECORDS_PER_SCAN);
    if (limit <= 0) break;
    for (const sequence of store.tables.column<number>(sql, { ...parametersOf(filter), ...stretch, limit }))
      found.push(sequence);
  }
  return found;
}

export function countMatching(store: HistoryStore, filter: EntryFilter, window: Window, oldest: number): number {
  if (filter.node !== undefined || filter.name !== undefined)
    return sequencesMatching(store, filter, window, oldest).length;
  let count = 0;
  for (const stretch of stretchesOf(window))
    count += store.tables.row<[number]>(`SELECT count(*) ${SCAN}`, { ...parametersOf(filter), ...stretch })?.[0] ?? 0;
  return Math.min(count, window.limit);
}

/** `previousSequence` is the object's last record before the entry, and at or before `previousUpTo`. */
export function entriesAt(
  { tables }: HistoryStore,
  sequences: readonly number[],
  previousUpTo: number = Number.MAX_SAFE_INTEGER,
): Entry[] {
  const sql = `
    SELECT r.sequence, time_ms, r.type, kind, namespace, name,
      ${lastRecordOf('o.id', 'min(r.sequence - 1, @previousUpTo)')}
    FROM json_each(@sequences) AS wanted CROSS JOIN records AS r ON r.sequence = wanted.value
    CROSS JOIN objects AS o ON o.id = r.object_id CROSS JOIN collections USING (collection)`;
  return tables
    .rows<EntryRow>(sql, { previousUpTo, sequences: JSON.stringify(sequences) })
    .map(([sequence, timeMs, type, kind, namespace, name, previous]) => ({
      sequence,
      timeMs,
      type: CHANGE_TYPES[type] as ChangeType,
      subject: namespace === '' ? { kind, name } : { kind, namespace, name },
      previousSequence: previous ?? undefined,
    }));
}

export function netEntries(store: HistoryStore, filter: EntryFilter, window: Window, oldest: number): Entry[] {
  const changed = new Set<number>();
  const sql = 'SELECT DISTINCT object_id FROM json_each(?) CROSS JOIN records ON sequence = value';
  for (const stretch of filter.node === undefined && filter.name === undefined ? stretchesOf(window) : [window]) {
    const sequences = sequencesMatching(store, filter, { ...window, ...stretch }, oldest);
    for (const objectId of store.tables.column<number>(sql, JSON.stringify(sequences))) changed.add(objectId);
  }
  return entriesAt(store, store.versions.lastSequences(changed, window.upTo), window.after)
    .filter(({ type, previousSequence }) => type !== 'DELETED' || previousSequence !== undefined)
    .map((entry): Entry => (entry.previousSequence === undefined ? { ...entry, type: 'ADDED' } : entry))
    .sort((a, b) => a.sequence - b.sequence || compareRefs(a.subject, b.subject));
}

export function eventsAt(store: HistoryStore, upTo: number, namespace?: string, about?: readonly Ref[]): Entry[] {
  const objectIds =
    about?.flatMap((subject) => eventsAbout(store, subject, upTo).map(([objectId]) => objectId)) ??
    store.scopes.membersAt(EVERY_EVENT, upTo);
  const sequences = store.versions.lastSequences(matching(store, objectIds, { namespace }), upTo);
  return entriesAt(store, sequences).filter(({ type }) => type !== 'DELETED');
}

export function timelineOf(store: HistoryStore, ref: Ref, uid: string, window: Window): Entry[] {
  const life = store.versions.life(ref, window.upTo, uid);
  if (!life) return [];
  const bearers = store.versions.bearers(ref, window);
  // An Event that gives no uid belongs to whichever object bore the name when it came.
  const from = bearers.some((id) => id < life.objectId) ? life.objectId : 0;
  const until = bearers.find((id) => id > life.objectId) ?? Infinity;
  const events = eventsAbout(store, ref, window.upTo)
    .filter(([id, uidKey]) => (uidKey === null ? id >= from && id < until : uidKey === narrowKey(uid)))
    .map(([id]) => id);
  // That an Event expired says nothing about its subject.
  return entriesAt(store, store.versions.sequencesOf([life.objectId, ...events], window)).filter(
    ({ type, subject }) => type !== 'DELETED' || subject.kind !== 'Event',
  );
}
