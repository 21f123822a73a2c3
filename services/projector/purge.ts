import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../kube/index.js';
import { inSteps } from './baseline.js';
import type { HistoryStore } from './history-store.js';
import { lastRecordOf, RECORD_TYPES, type Tables } from './tables.js';

const SCOPES_PER_STEP = 200;
const PAGES_PER_STEP = 2000;
const PART_PAGES_PER_STEP = 100;
const EVERY_ROW = Number.MAX_SAFE_INTEGER;

/**
 * Leaves history as a rebuild from the trimmed log would make it. No step changes an answer from the cut on, and each
 * can be repeated, so readers go on meanwhile and a kill does no harm.
 */
export async function purge(store: HistoryStore, cut: Position, survivors: ReadonlySet<number>): Promise<void> {
  const { tables } = store;
  for (let key: bigint | undefined; ; await nextTurn()) {
    key = tables.write(() => store.scopes.trim(cut.sequence, key, SCOPES_PER_STEP));
    if (key === undefined) break;
  }
  await purgeRecords(tables, cut, survivors);
  await deleteWhere(tables, 'objects', cut.sequence, `${lastRecordOf('objects.id', `${EVERY_ROW}`)} IS NULL`);
  await purgeCollections(store);
  await deleteWhere(tables, 'marks', EVERY_ROW, `sequence <= ${cut.sequence}`);
  for (const table of ['edits', 'requests']) await deleteWhere(tables, table, cut.sequence, 'true');
  await deleteWhere(tables, 'conditions', EVERY_ROW, `until_sequence <= ${cut.sequence}`);
  await deleteWhere(tables, 'gaps', cut.sequence, 'sequence NOT IN (SELECT sequence FROM records)');
  const lastKinds =
    tables.row<[number | null]>('SELECT max(sequence) FROM covered_kinds WHERE sequence <= ?', cut.sequence)?.[0] ?? 0;
  await deleteWhere(tables, 'covered_kinds', lastKinds - 1, 'sequence NOT IN (SELECT sequence FROM records)');
  await purgeParts(store);
  await giveSpaceBack(tables);
}

function deleteWhere(tables: Tables, table: string, upTo: number, condition: string): Promise<void> {
  const statement = tables.database.prepare(`DELETE FROM ${table} WHERE rowid > ? AND rowid <= ? AND ${condition}`);
  return inSteps(tables, table, upTo, (after, through) => statement.run(after, through));
}

function purgeRecords(tables: Tables, cut: Position, survivors: ReadonlySet<number>): Promise<void> {
  return inSteps(tables, 'records', cut.sequence, (after, through) => {
    const all = tables.column<number>(
      'SELECT sequence FROM records WHERE sequence > ? AND sequence <= ?',
      after,
      through,
    );
    const dropped = JSON.stringify(all.filter((sequence) => !survivors.has(sequence)));
    tables.write(() => {
      tables.run('DELETE FROM records WHERE sequence IN (SELECT value FROM json_each(?))', dropped);
      const asListed = `
        UPDATE records SET listed = 1, type = iif(type = ${RECORD_TYPES.MODIFIED}, ${RECORD_TYPES.ADDED}, type)
        WHERE sequence > ? AND sequence <= ? AND object_id IS NOT NULL`;
      tables.run(asListed, after, through);
    });
  });
}

async function purgeCollections({ tables, collections }: HistoryStore): Promise<void> {
  const used = new Set<number>();
  let markedThrough = 0;
  const mark = (after: number, through: number): void => {
    const sql = 'SELECT DISTINCT collection FROM objects WHERE id > ? AND id <= ?';
    for (const collection of tables.column<number>(sql, after, through)) used.add(collection);
    markedThrough = through;
  };
  await inSteps(tables, 'objects', EVERY_ROW, mark);
  mark(markedThrough, EVERY_ROW);
  collections.keepOnly(used);
}

/** Mark and sweep. The fold may take up an old part at any turn, so each sweep first marks the records added since. */
async function purgeParts({ tables, codec, partPages }: HistoryStore): Promise<void> {
  const used = new Set<number>();
  let markedThrough = 0;
  const mark = (after: number, through: number): void => {
    const sql = 'SELECT sequence, model FROM records WHERE sequence > ? AND sequence <= ? AND model IS NOT NULL';
    for (const [sequence, packed] of tables.rows<[number, Buffer]>(sql, after, through)) {
      for (const id of codec.partIdsOf(packed)) used.add(id);
      markedThrough = sequence;
    }
  };
  await inSteps(tables, 'records', EVERY_ROW, mark);
  const sweep = (after: number, through: number): void => {
    mark(markedThrough, EVERY_ROW);
    if (tables.write(() => partPages.sweep(after, through, (id) => used.has(id)))) codec.forget();
  };
  await inSteps(tables, 'parts', EVERY_ROW, sweep, PART_PAGES_PER_STEP);
}

async function giveSpaceBack({ database }: Tables): Promise<void> {
  const freePages = Number(database.pragma('freelist_count', { simple: true }));
  for (let freed = 0; freed < freePages; freed += PAGES_PER_STEP) {
    database.exec(`PRAGMA incremental_vacuum(${PAGES_PER_STEP})`);
    await nextTurn();
  }
  database.pragma('wal_checkpoint(PASSIVE)');
}
