import QuickLRU from 'quick-lru';
import type { Change, ChangeType, Model, Ref } from '../kube/index.js';
import { nameKey, packUid, UID } from './keys.js';
import type { Decoded, ModelCodec } from './model-codec.js';
import { CHANGE_TYPES, lastRecordOf, laterRecordsOf, RECORD_TYPES, SQL_LIMIT, type Tables } from './tables.js';

export interface Version extends Decoded {
  readonly objectId: number;
  readonly type: ChangeType;
  readonly listed: boolean;
}

export interface Life {
  readonly objectId: number;
  readonly uid: string;
  /** Of its last record so far. */
  readonly sequence: number;
  readonly deleted: boolean;
}

/** Sequences above `after` and up to `upTo`. */
export interface Window {
  readonly after: number;
  readonly upTo: number;
  readonly limit: number;
  readonly newestFirst: boolean;
}

type VersionRow = [
  sequence: number,
  timeMs: number,
  objectId: number,
  type: number,
  listed: number,
  model: Buffer,
  kind: string,
  namespace: string,
  name: string,
  uid: string,
];

const CACHED_VERSIONS = 20_000;
const ROOM_BESIDE_LARGEST_READ = 1.5;
const SAME_NAME = `o.name_key = @nameKey AND o.name = @name
  AND o.collection = (SELECT collection FROM collections WHERE kind = @kind AND namespace = @namespace)`;

const VERSIONS = `
  SELECT r.sequence, time_ms, object_id, r.type, listed, model, kind, namespace, name, ${UID}
  FROM json_each(?) AS wanted CROSS JOIN records AS r ON r.sequence = wanted.value CROSS JOIN objects AS o ON o.id = object_id
  CROSS JOIN collections USING (collection) WHERE model IS NOT NULL`;
const lifeWhere = (condition: string): string => `
  SELECT o.id, ${UID}, sequence, type FROM objects AS o CROSS JOIN records ON sequence = ${lastRecordOf('o.id', '@upTo')}
  WHERE ${SAME_NAME} AND o.id <= @upTo AND ${condition} ORDER BY o.id DESC LIMIT 1`;
const NEWEST_LIFE = lifeWhere('lived');
const LIFE_OF_UID = lifeWhere('packed_uid = @uid');

function nameParameters({ kind, namespace = '', name }: Ref): object {
  return { nameKey: nameKey(name), kind, namespace, name };
}

export function limited<Item>(oldestFirst: Item[], { limit, newestFirst }: Window): Item[] {
  return (newestFirst ? oldestFirst.reverse() : oldestFirst).slice(0, limit);
}

/** Reads the versions of objects. A version never changes, so every position shares one cache. */
export class Versions {
  private readonly cache = new QuickLRU<number, Version>({ maxSize: CACHED_VERSIONS });
  /** Kinds and namespaces. */
  private readonly words = new Map<string, string>();

  constructor(
    private readonly tables: Tables,
    private readonly codec: ModelCodec,
  ) {}

  /** In the order asked for, without records that have no model. */
  load(sequences: readonly number[]): Version[] {
    // A question about the whole cluster is soon asked again, of nearly the same versions, and states then share them.
    if (sequences.length > this.cache.maxSize)
      this.cache.resize(Math.ceil(sequences.length * ROOM_BESIDE_LARGEST_READ));
    const found = sequences.map((sequence) => this.cache.get(sequence));
    const missing = sequences.filter((_, index) => !found[index]);
    if (missing.length === 0) return found as Version[];
    const read = new Map(
      this.tables.rows<VersionRow>(VERSIONS, JSON.stringify(missing)).map((row) => [row[0], this.decode(row)]),
    );
    return sequences
      .map((sequence, index) => found[index] ?? read.get(sequence))
      .filter((version) => version !== undefined);
  }

  /** The last record of each object at or before `upTo`. */
  lastSequences(objectIds: Iterable<number>, upTo: number): number[] {
    const sql = `SELECT json_group_array(${lastRecordOf('value', '@upTo')}) FROM json_each(@ids)`;
    const sequences = this.tables.jsonList<number | null>(sql, { upTo, ids: JSON.stringify([...objectIds]) });
    return sequences.filter((sequence) => sequence !== null);
  }

  /** The records of these objects in the window, routine Events included. */
  sequencesOf(objectIds: Iterable<number>, window: Window): number[] {
    const ids = [...objectIds];
    const { after, upTo, limit, newestFirst } = window;
    const inWindow = 'sequence > @after AND sequence <= @upTo';
    // The last few versions of one object must not cost its whole life.
    const fewOfOne = `
      SELECT json_group_array(sequence) FROM (SELECT sequence FROM ${laterRecordsOf('@id')} AND ${inWindow}
      ORDER BY sequence ${newestFirst ? 'DESC' : ''} ${SQL_LIMIT})`;
    const ofAll = `SELECT json_group_array(sequence) FROM json_each(@ids) CROSS JOIN ${laterRecordsOf('value')} AND ${inWindow}`;
    const firsts = `SELECT json_group_array(sequence) FROM json_each(@ids) CROSS JOIN records ON sequence = value WHERE ${inWindow}`;
    const parameters = { id: ids[0], ids: JSON.stringify(ids), after, upTo, limit };
    const sequences = [firsts, ids.length === 1 && limit < Infinity ? fewOfOne : ofAll].flatMap((sql) =>
      this.tables.jsonList<number>(sql, parameters),
    );
    return limited(
      sequences.sort((a, b) => a - b),
      window,
    );
  }

  /** The objects that bore the name at some moment of the window. */
  bearers(ref: Ref, { after, upTo }: Window): number[] {
    const sql = `SELECT id FROM objects AS o WHERE ${SAME_NAME} AND id >= @from AND id <= @upTo`;
    return this.tables.column(sql, { ...nameParameters(ref), from: this.life(ref, after)?.objectId ?? 0, upTo });
  }

  /** The newest object of this name, or the one of this uid. */
  life(ref: Ref, upTo: number, uid?: string): Life | undefined {
    const sql = uid === undefined ? NEWEST_LIFE : LIFE_OF_UID;
    const parameters = { ...nameParameters(ref), upTo, uid: uid && packUid(uid) };
    const row = this.tables.row<[number, string, number, number]>(sql, parameters);
    return row && { objectId: row[0], uid: row[1], sequence: row[2], deleted: row[3] === RECORD_TYPES.DELETED };
  }

  changes<Of extends Model>(sequences: readonly number[]): Change<Of>[] {
    const versions = this.load(sequences);
    const sql = `
      SELECT json_group_array(${lastRecordOf('r.object_id', 'value - 1')})
      FROM json_each(?) LEFT JOIN records AS r ON r.sequence = value`;
    const previous = this.tables.jsonList<number | null>(
      sql,
      JSON.stringify(versions.map(({ model }) => model.sequence)),
    );
    const known = new Map(versions.map(({ model }) => [model.sequence, model]));
    const unknown = previous.filter((sequence): sequence is number => sequence !== null && !known.has(sequence));
    for (const { model } of this.load(unknown)) known.set(model.sequence, model);
    return versions.map(({ model, type, actor, listed }, index) => ({
      sequence: model.sequence,
      timeMs: model.timeMs,
      type,
      model: model as Of,
      before: known.get(previous[index] ?? 0) as Of | undefined,
      actor,
      listed,
    }));
  }

  forget(): void {
    this.cache.clear();
    this.words.clear();
  }

  /** SQLite makes a new string for each row. One that all share takes no room, and is compared at a glance. */
  private shared(word: string): string {
    const known = this.words.get(word);
    if (known === undefined) this.words.set(word, word);
    return known ?? word;
  }

  private decode([sequence, timeMs, objectId, type, listed, packed, kind, namespace, name, uid]: VersionRow): Version {
    const { model, actor } = this.codec.decode(
      packed,
      { kind: this.shared(kind), namespace: this.shared(namespace) || undefined, name, uid },
      { sequence, timeMs },
    );
    const version = { model, actor, objectId, type: CHANGE_TYPES[type] as ChangeType, listed: listed === 1 };
    this.cache.set(sequence, version);
    return version;
  }
}
