import type { Position } from '../kube/index.js';
import type { SqliteLog } from '../log/index.js';
import { carriedAt, survivorsAt } from './baseline.js';
import { recordAfter } from './clock.js';
import type { HistoryStore } from './history-store.js';
import type { Projector } from './projector.js';
import { purge } from './purge.js';
import type { Progress } from './tables.js';

/** Limits for one cluster's log and history together. Age is by the log's own clock. */
export interface Retention {
  readonly maxAgeMs?: number;
  readonly maxBytes?: number;
}

const DEFAULT_RETENTION: Retention = { maxAgeMs: 30 * 86_400_000, maxBytes: 10 * 1000 ** 3 };

/** A trim reads all that is kept, so it waits until it can take at least this share. */
const SLACK_SHARE = 0.05;
/** The live objects alone may be over the size limit: the newest stretch stays even then. */
const ALWAYS_KEPT_MS = 10 * 60_000;

/** What applies to a watched cluster. A limit that was not asked for does not touch a log that holds an import. */
export function retentionFor(projector: Projector, asked: Retention): Retention {
  const defaults = projector.store.tables.progress()?.imported ? {} : DEFAULT_RETENTION;
  return { maxAgeMs: asked.maxAgeMs ?? defaults.maxAgeMs, maxBytes: asked.maxBytes ?? defaults.maxBytes };
}

function lastRecordAt({ clock }: HistoryStore, { start, head }: Progress, timeMs: number): number {
  return clock.lastRecordWhere(start, head, (recordMs) => recordMs <= timeMs)?.sequence ?? 0;
}

function cutByAge(store: HistoryStore, progress: Progress, maxAgeMs: number): number {
  const { start, head } = progress;
  if (head.timeMs - start.timeMs <= maxAgeMs * (1 + SLACK_SHARE)) return 0;
  const sequence = lastRecordAt(store, progress, head.timeMs - maxAgeMs);
  // A clock that leaps ahead ages everything at once. Then the past stays until half the limit is recorded anew.
  const keptMs = head.timeMs - (recordAfter(store.tables, sequence) ?? head).timeMs;
  return keptMs >= maxAgeMs / 2 ? sequence : 0;
}

function cutFor(
  store: HistoryStore,
  progress: Progress,
  sizeBytes: number,
  { maxAgeMs = Infinity, maxBytes = Infinity }: Retention,
): Position | undefined {
  const { start, head } = progress;
  let sequence = cutByAge(store, progress, maxAgeMs);
  if (sizeBytes > maxBytes) {
    const excessShare = 1 - (maxBytes * (1 - 2 * SLACK_SHARE)) / sizeBytes;
    const bySize = start.sequence + Math.ceil((head.sequence - start.sequence) * excessShare);
    sequence = Math.max(sequence, Math.min(bySize, lastRecordAt(store, progress, head.timeMs - ALWAYS_KEPT_MS)));
  }
  // Not inside a run of listed records, where the fold has findings still to examine.
  const sql =
    'SELECT sequence, time_ms FROM records WHERE sequence > ? AND sequence <= ? AND NOT listed ORDER BY sequence DESC LIMIT 1';
  const row = store.tables.row<[number, number]>(sql, start.sequence, sequence);
  return row && { sequence: row[0], timeMs: row[1] };
}

/**
 * Folds the oldest stretch into a baseline if a limit is passed, or finishes doing so after a kill, and gives the new
 * start. It yields often, and the projector may fold meanwhile. Do not run two at once.
 */
export async function retain(projector: Projector, log: SqliteLog, limits: Retention): Promise<Position | undefined> {
  const { store } = projector;
  const { tables } = store;
  const progress = tables.progress();
  if (!progress) return undefined;
  const cut = progress.trimming
    ? progress.start
    : cutFor(store, progress, log.sizeBytes() + projector.sizeBytes(), limits);
  if (!cut) return undefined;
  // First the start moves, so that nobody asks for what is about to go.
  tables.saveProgress({ ...progress, start: cut, trimming: true });
  const survivors = await survivorsAt(tables, cut);
  await log.trim({ position: cut, survivors, carried: carriedAt(tables, cut, progress) });
  await purge(store, cut, survivors);
  store.forget();
  tables.saveProgress({ ...(tables.progress() as Progress), trimming: undefined });
  return cut;
}
