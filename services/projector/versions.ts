import QuickLRU from 'quick-lru';
import type { Change, ChangeType, Model, Ref } from '../kube/index.js';
import { nameKey } from './keys.js';
import type { Decoded, ModelCodec } from './model-codec.js';
import { CHANGE_TYPES, RECORD_TYPES, type Tables } from './tables.js';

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
  model: string,
  kind: string,
  namespace: string,
  name: string,
  uid: string,
];

const CACHED_VERSIONS = 20_000;
const ROOM_BESIDE_LARGEST_READ = 1.5;
const SAME_NAME = 'o.name_key = ? AND o.kind = ? AND o.namespace = ? AND o.name = ?';

function nameParameters(ref: Ref): unknown[] {
  return [nameKey(ref), ref.kind, ref.namespace ?? '', ref.name];
}

export function limited<Item>(oldestFirst: Item[], { limit, newestFirst }: Window): Item[] {
  return (newestFirst ? oldestFirst.reverse() : oldestFirst).slice(0, limit);
}

/** Reads the versions of objects. A version never changes, so every position shares one cache. */
export class Versions {
  private readonly cache = new QuickLRU<number, Version>({ maxSize: CACHED_VERSIONS });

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
    const sql = `
      SELECT r.sequence, time_ms, object_id, r.type, listed, model, kind, namespace, name, uid
      FROM json_each(?) AS wanted CROSS JOIN records AS r ON r.sequence = wanted.value CROSS JOIN objects AS o ON o.id = object_id
      WHERE model IS NOT NULL`;
    const read = new Map(
      this.tables.rows<VersionRow>(sql, JSON.stringify(missing)).map((row) => [row[0], this.decode(row)]),
    );
    return sequences
      .map((sequence, index) => found[index] ?? read.get(sequence))
      .filter((version) => version !== undefined);
  }

  /** The last record of each object at or before `upTo`. */
  lastSequences(objectIds: Iterable<number>, upTo: number): number[] {
    const sql =
      'SELECT json_group_array((SELECT max(sequence) FROM records WHERE object_id = value AND sequence <= ?)) FROM json_each(?)';
    const sequences: (number | null)[] = JSON.parse(
      this.tables.row<[string]>(sql, upTo, JSON.stringify([...objectIds]))?.[0] ?? '[]',
    );
    return sequences.filter((sequence) => sequence !== null);
  }

  /** The records of these objects in the window, routine Events included. */
  sequencesOf(objectIds: Iterable<number>, window: Window): number[] {
    const ids = [...objectIds];
    const { after, upTo, limit, newestFirst } = window;
    if (ids.length === 1 && limit < Infinity) {
      // The last few versions of one object must not cost its whole life.
      const few = `
        SELECT sequence FROM records WHERE object_id = ? AND sequence > ? AND sequence <= ?
        ORDER BY sequence ${newestFirst ? 'DESC' : ''} LIMIT ?`;
      return this.tables.column(few, ids[0], after, upTo, limit);
    }
    const sql = `
      SELECT json_group_array(sequence) FROM json_each(?) AS wanted CROSS JOIN records ON object_id = wanted.value
      WHERE sequence > ? AND sequence <= ?`;
    const row = this.tables.row<[string]>(sql, JSON.stringify(ids), after, upTo);
    return limited(
      (JSON.parse(row?.[0] ?? '[]') as number[]).sort((a, b) => a - b),
      window,
    );
  }

  /** The objects that bore the name at some moment of the window. */
  bearers(ref: Ref, { after, upTo }: Window): number[] {
    const sql = `SELECT id FROM objects AS o WHERE ${SAME_NAME} AND id >= ? AND id <= ?`;
    return this.tables.column(sql, ...nameParameters(ref), this.life(ref, after)?.objectId ?? 0, upTo);
  }

  /** The newest object of this name, or the one of this uid. */
  life(ref: Ref, upTo: number, uid?: string): Life | undefined {
    const sql = `
      SELECT o.id, uid, sequence, type FROM objects AS o
      CROSS JOIN records ON sequence = (SELECT max(sequence) FROM records WHERE object_id = o.id AND sequence <= ?)
      WHERE ${SAME_NAME} AND o.id <= ? AND ${uid === undefined ? 'lived' : 'uid = ?'} ORDER BY o.id DESC LIMIT 1`;
    const row = this.tables.row<[number, string, number, number]>(
      sql,
      upTo,
      ...nameParameters(ref),
      upTo,
      ...(uid === undefined ? [] : [uid]),
    );
    return row && { objectId: row[0], uid: row[1], sequence: row[2], deleted: row[3] === RECORD_TYPES.DELETED };
  }

  changes<Of extends Model>(sequences: readonly number[]): Change<Of>[] {
    const versions = this.load(sequences);
    const sql = `
      SELECT json_group_array((
        SELECT max(sequence) FROM records
        WHERE object_id = (SELECT object_id FROM records WHERE sequence = value) AND sequence < value))
      FROM json_each(?)`;
    const row = this.tables.row<[string]>(sql, JSON.stringify(versions.map(({ model }) => model.sequence)));
    const previous: (number | null)[] = JSON.parse(row?.[0] ?? '[]');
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
  }

  private decode([sequence, timeMs, objectId, type, listed, text, kind, namespace, name, uid]: VersionRow): Version {
    const { model, actor } = this.codec.decode(
      text,
      { kind, namespace: namespace || undefined, name, uid },
      { sequence, timeMs },
    );
    const version = { model, actor, objectId, type: CHANGE_TYPES[type] as ChangeType, listed: listed === 1 };
    this.cache.set(sequence, version);
    return version;
  }
}
