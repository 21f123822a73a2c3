import type { Gap } from '../kube/index.js';
import type { GapNote } from '../log/index.js';
import { RECORD_TYPES, type Tables } from './tables.js';

const PARTLY = '~';

/** How a kind is stored of which only some objects were recorded: `ClusterState.covers` then does not find it. */
export function partly(kind: string): string {
  return PARTLY + kind;
}

export function recordedKindsAt(tables: Tables, sequence: number): string[] {
  return coveredKindsAt(tables, sequence)
    .map((kind) => kind.replace(PARTLY, ''))
    .sort();
}

export function storeCoveredKinds(tables: Tables, sequence: number, kinds: Iterable<string>): void {
  tables.run('INSERT OR REPLACE INTO covered_kinds VALUES (?, ?)', sequence, JSON.stringify([...kinds].sort()));
}

export function coveredKindsAt(tables: Tables, sequence: number): string[] {
  const row = tables.row<[string]>(
    'SELECT kinds FROM covered_kinds WHERE sequence <= ? ORDER BY sequence DESC LIMIT 1',
    sequence,
  );
  return JSON.parse(row?.[0] ?? '[]');
}

/** The sequence of the COVERAGE note that is in force. */
export function coverageNoteAt(tables: Tables, sequence: number): number | undefined {
  return tables.row<[number]>(
    `SELECT sequence FROM covered_kinds CROSS JOIN records USING (sequence)
     WHERE sequence <= ? AND type = ${RECORD_TYPES.COVERAGE} ORDER BY sequence DESC LIMIT 1`,
    sequence,
  )?.[0];
}

export function storeGap(tables: Tables, sequence: number, { fromMs, toMs, kinds, reason }: GapNote): void {
  tables.run(
    'INSERT INTO gaps VALUES (?, ?, ?, ?, ?)',
    sequence,
    fromMs,
    toMs ?? null,
    JSON.stringify([...kinds].sort()),
    reason,
  );
}

export interface StoredGap extends Gap {
  /** The note that last spoke of it. */
  readonly lastSequence: number;
}

/** Oldest first, each as its latest note up to `upTo` describes it. */
export function gapsAt(tables: Tables, upTo: number): StoredGap[] {
  const gaps = new Map<string, StoredGap>();
  const rows = tables.rows<[number, number, number | null, string, string]>(
    'SELECT * FROM gaps WHERE sequence <= ? ORDER BY sequence',
    upTo,
  );
  for (const [lastSequence, fromMs, toMs, kinds, reason] of rows) {
    const key = `${fromMs} ${kinds}`;
    const sequence = gaps.get(key)?.sequence ?? lastSequence;
    gaps.set(key, { fromMs, toMs: toMs ?? undefined, kinds: JSON.parse(kinds), reason, sequence, lastSequence });
  }
  return [...gaps.values()].sort((a, b) => a.fromMs - b.fromMs);
}
