import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { SqliteLog } from '../log/index.js';
import type { ProjectorOptions } from './projector.js';

export interface ThreadOptions extends Pick<ProjectorOptions, 'path' | 'cluster' | 'thresholds'> {
  readonly logPath: string;
}

/** A compressed block, or the word to commit them all. */
export type Order = Uint8Array | 'keep';

/** They are small, so the reader can go on while the findings of a large cluster's first list are worked out. */
const MOST_BLOCKS_AHEAD = 256;
/** Room for a parsed batch, which then dies young. */
const YOUNG_GENERATION_MB = 48;

/** Folds one import on a second core. The records cross as the segments that the log has made of them anyway. */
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
    let blocksAhead = 0;
    worker.on('message', () => blocksAhead--).on('error', (error) => (failure = error));
    const exited = new Promise((resolve) => worker.once('exit', resolve));

    const untilAtMostAhead = async (allowed: number): Promise<void> => {
      while (!failure && blocksAhead > allowed) await once(worker, 'message');
      if (failure) throw failure;
    };
    this.log.follower = {
      take({ data }): Promise<void> {
        // A message would carry all of the larger buffer that it lies in.
        order(new Uint8Array(data));
        blocksAhead++;
        return untilAtMostAhead(MOST_BLOCKS_AHEAD);
      },
      catchUp: (): Promise<void> => untilAtMostAhead(0),
    };
    try {
      const result = await work();
      order('keep');
      await exited;
      if (failure) throw failure;
      return result;
    } finally {
      this.log.follower = undefined;
      // After a failure this closes its connection, which rolls back, with no wait for the blocks that are still queued.
      await worker.terminate();
    }
  }
}
