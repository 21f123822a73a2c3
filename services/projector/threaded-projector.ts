import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { SqliteLog } from '../log/index.js';
import type { ProjectorOptions } from './projector.js';

export interface ThreadOptions extends Pick<ProjectorOptions, 'path' | 'cluster' | 'thresholds'> {
  readonly logPath: string;
}

export type Order = { readonly recordsJson: string } | 'keep' | 'drop';

const MOST_BATCHES_AHEAD = 4;
/** Room for a parsed batch, which then dies young. */
const YOUNG_GENERATION_MB = 48;

/** Folds one import on a second core. The records cross as the JSON that the log has made of them anyway. */
export class ThreadedProjector {
  constructor(
    private readonly log: SqliteLog,
    private readonly options: ThreadOptions,
  ) {}

  /** As `Projector.atomically`. It follows the log's appends by itself. */
  async atomically<Result>(work: () => Promise<Result>): Promise<Result> {
    const worker = new Worker(new URL('./projector-thread.js', import.meta.url), {
      workerData: this.options,
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    const order = (message: Order): void => worker.postMessage(message);
    let failure: unknown;
    let batchesAhead = 0;
    worker.on('message', () => batchesAhead--).on('error', (error) => (failure = error));
    const exited = new Promise((resolve) => worker.once('exit', resolve));

    this.log.onAppend = async (records, recordsJson): Promise<void> => {
      order({ recordsJson });
      batchesAhead++;
      // The log must not commit an import that the fold then fails on.
      const allowed = records.some(({ type }) => type === 'IMPORTED') ? 0 : MOST_BATCHES_AHEAD;
      while (!failure && batchesAhead > allowed) await once(worker, 'message');
      if (failure) throw failure;
    };
    let verdict: Order = 'drop';
    let result: Result;
    try {
      result = await work();
      verdict = 'keep';
    } finally {
      this.log.onAppend = undefined;
      order(verdict);
      await exited;
    }
    if (failure) throw failure;
    return result;
  }
}
