import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Position } from '../kube/index.js';
import { type Baseline, type LogReader, type LogRecord, removeDatabase, type SqliteLog } from '../log/index.js';
import { carriedAt } from './baseline.js';
import { interimPathOf, peek } from './history-files.js';
import { Projector, type ProjectorOptions } from './projector.js';

const RECORDS_PER_STEP = 1000;

/** The log as a trim at its end would leave it. */
class PresentOfLog implements LogReader {
  private readonly survivors: readonly number[];

  constructor(
    private readonly log: SqliteLog,
    private readonly start: Baseline,
  ) {
    this.survivors = [...new Set([...log.inForce().sequences, start.position.sequence])];
  }

  last(): Position {
    return this.start.position;
  }

  baseline(): Baseline {
    return this.start;
  }

  read(afterSequence: number, limit: number): LogRecord[] {
    const first = this.survivors.findLastIndex((sequence) => sequence <= afterSequence) + 1;
    return this.survivors.slice(first, first + limit).flatMap((sequence) => this.get(sequence) ?? []);
  }

  get(sequence: number): LogRecord | undefined {
    return this.log.get(sequence);
  }
}

/**
 * Makes a history that starts at the end of the log, for `findHistory` to find. It costs as much as the cluster is
 * large, however long its past. Open findings keep their id and age if the old history reaches that far.
 */
export async function makeInterim(options: ProjectorOptions, log: SqliteLog, signal: AbortSignal): Promise<void> {
  const position = log.last();
  if (!position) return;
  const carried = peek(options.path, (tables) => {
    const progress = tables.progress();
    return progress?.head.sequence === position.sequence ? carriedAt(tables, position, progress) : undefined;
  });
  const path = interimPathOf(options.path);
  removeDatabase(path);
  const projector = Projector.open({ ...options, path, log: new PresentOfLog(log, { position, carried }) });
  try {
    while (!signal.aborted && projector.catchUp(RECORDS_PER_STEP) > 0) await nextTurn();
  } finally {
    projector.close();
  }
}
