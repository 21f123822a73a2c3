import { DamagedLogError, isCorruption } from './errors.js';
import type { Tables } from './tables.js';

/** Checks SQLite's own structure, every checksum, and that no record is missing. It goes on after each problem. */
export function problemsIn(tables: Tables): string[] {
  const problems: string[] = [];
  const attempt = (check: () => unknown): void => {
    try {
      check();
    } catch (error) {
      if (!(error instanceof DamagedLogError) && !isCorruption(error)) throw error;
      problems.push(error instanceof DamagedLogError ? error.problem : 'SQLite cannot read some of its pages');
    }
  };
  let previous = 0;
  const checkRun = (firstSequence: number, lastSequence: number): void => {
    if (firstSequence > previous + 1 && !tables.maySkipTo(firstSequence)) {
      problems.push(`records ${previous + 1} to ${firstSequence - 1} are missing`);
    }
    previous = lastSequence;
  };

  attempt(() => {
    const verdict = String(tables.database.pragma('quick_check(1)', { simple: true }));
    if (verdict !== 'ok') problems.push(`SQLite reports: ${verdict.split('\n').at(-1)}`);
  });
  attempt(() => {
    for (let segment = tables.segmentAfter(0); segment; segment = tables.segmentAfter(previous)) {
      const checked = segment;
      checkRun(checked.firstSequence, checked.lastSequence);
      attempt(() => tables.decode(checked));
    }
  });
  attempt(() => {
    for (const { sequence } of tables.rows<{ sequence: number }>('SELECT sequence FROM tail ORDER BY sequence')) {
      checkRun(sequence, sequence);
      attempt(() => tables.tailAfter(sequence - 1, 1));
    }
  });
  for (const name of ['baseline', 'survivors'] as const)
    attempt(() => tables.positionOf(name) && tables.document(name));
  return [...new Set(problems)];
}
