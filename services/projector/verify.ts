import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type History, messageOf, scopesOf } from '../kube/index.js';
import { type LogReader, migrationsFolder, openDatabase } from '../log/index.js';
import { HeadTracker } from './history-reader.js';
import { HistoryStore } from './history-store.js';
import { Projector } from './projector.js';
import type { RecordedHistory } from './recorded-history.js';

const RECORDS_PER_COMPARISON = 2000;
/** Every record is compared; the index of who was where is compared at this many positions. */
const STATES_COMPARED = 8;

type Question = readonly [what: string, ask: (history: RecordedHistory) => unknown];

function whereEverythingIs(history: History): unknown {
  const { state } = history;
  const models = history.coverage().kinds.flatMap((kind) => state.list(kind));
  return [...new Set(models.flatMap(scopesOf))].map((scope) => [
    scope,
    state.members(scope).map(({ sequence }) => sequence),
  ]);
}

function* questionsAbout({ start, position }: History): Generator<Question> {
  for (let after = start.sequence - 1; after < position.sequence; after += RECORDS_PER_COMPARISON) {
    const range = { after, upTo: after + RECORDS_PER_COMPARISON };
    yield [
      `the changes from sequence ${after + 1} on`,
      (history): unknown => history.entries({}, range).map((entry) => [entry, history.change(entry.sequence)]),
    ];
  }
  for (let step = 1; step <= STATES_COMPARED; step++) {
    const sequence = Math.round(start.sequence + ((position.sequence - start.sequence) * step) / STATES_COMPARED);
    yield [`the state at sequence ${sequence}`, (history): unknown => whereEverythingIs(history.at(sequence))];
  }
  yield ['the edits', (history): unknown => history.editsIn(undefined).filter(({ listed }) => !listed)];
  yield ['the coverage', (history): unknown => history.coverage()];
  yield ['the findings', (history): unknown => history.conditions({ since: start.sequence })];
}

function differences(store: HistoryStore, log: LogReader, scratchPath: string): string[] {
  const faults = store.tables.column<string>('PRAGMA integrity_check(3)').filter((line) => line !== 'ok');
  if (faults.length > 0) return [`SQLite finds it damaged: ${faults.join('; ')}`];
  const stored = new HeadTracker(store).head();
  if (!stored) return [];
  const fresh = Projector.open({ path: scratchPath, cluster: store.cluster, log, thresholds: stored.thresholds });
  try {
    fresh.catchUp();
    const expected = fresh.head()?.at(stored.position.sequence);
    if (!expected || !isDeepStrictEqual(expected.position, stored.position))
      return ['it holds records that the log does not'];
    for (const [what, ask] of questionsAbout(stored)) {
      if (JSON.stringify(ask(stored)) !== JSON.stringify(ask(expected))) return [`it differs from the log in ${what}`];
    }
    return [];
  } finally {
    fresh.close();
  }
}

/** Folds the log again into a temporary file, and says how the stored history differs. It only reads the data. */
export function verifyHistory(log: LogReader, historyPath: string, cluster: string): string[] {
  const scratch = mkdtempSync(join(tmpdir(), 'twin-verify-'));
  let store: HistoryStore | undefined;
  try {
    store = new HistoryStore(cluster, openDatabase(historyPath, migrationsFolder('history'), { readonly: true }));
    return differences(store, log, join(scratch, 'history.sqlite'));
  } catch (error) {
    return [`it cannot be compared with the log: ${messageOf(error)}`];
  } finally {
    store?.tables.database.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}
