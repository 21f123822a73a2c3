import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Json, Position } from '../kube/index.js';
import { spansHoldingAt } from './condition-table.js';
import { coverageNoteAt, coveredKindsAt, gapsAt } from './coverage-table.js';
import type { Carried } from './fold.js';
import { lastRecordOf, type Progress, RECORD_TYPES, type Tables } from './tables.js';

/** Small enough that ingestion, which shares the thread, never waits long. */
const ROWS_PER_STEP = 4000;

/** Calls `step` with successive stretches of a table's integer key, up to `upTo`, letting other work run between them. */
export async function inSteps(
  tables: Tables,
  table: string,
  upTo: number,
  step: (after: number, through: number) => void,
  rowsPerStep: number = ROWS_PER_STEP,
): Promise<void> {
  const sql = `SELECT max(rowid) FROM (SELECT rowid AS rowid FROM ${table} WHERE rowid > ? AND rowid <= ? ORDER BY rowid LIMIT ${rowsPerStep})`;
  for (let after = 0; ; await nextTurn()) {
    const through = tables.row<[number | null]>(sql, after, upTo)?.[0];
    if (!through) return;
    step(after, through);
    after = through;
  }
}

/** The records that a log cut here must keep: each live object's last version, and the notes still in force. */
export async function survivorsAt(tables: Tables, cut: Position): Promise<Set<number>> {
  const survivors = new Set([cut.sequence]);
  const lastVersions = `
    SELECT sequence FROM objects AS o
    CROSS JOIN records ON sequence = ${lastRecordOf('o.id', '@cut')}
    WHERE o.id > @after AND o.id <= @through AND type != ${RECORD_TYPES.DELETED}
    AND NOT EXISTS (
      SELECT 1 FROM objects AS heir WHERE heir.name_key = o.name_key AND heir.id > o.id AND heir.id <= @cut
      AND heir.lived AND heir.collection = o.collection AND heir.name = o.name)`;
  await inSteps(tables, 'objects', cut.sequence, (after, through) => {
    for (const sequence of tables.column<number>(lastVersions, { cut: cut.sequence, after, through }))
      survivors.add(sequence);
  });
  for (const gap of gapsAt(tables, cut.sequence)) {
    if (gap.toMs === undefined || gap.lastSequence === cut.sequence) survivors.add(gap.sequence).add(gap.lastSequence);
  }
  return survivors.add(coverageNoteAt(tables, cut.sequence) ?? cut.sequence);
}

export function carriedAt(tables: Tables, cut: Position, { foldVersion, thresholds }: Progress): Json {
  const carried: Carried = {
    foldVersion,
    thresholds,
    coveredKinds: coveredKindsAt(tables, cut.sequence),
    conditions: spansHoldingAt(tables, cut.sequence),
  };
  return carried as unknown as Json;
}
