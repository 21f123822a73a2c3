import { type Write, WrongClusterError, watchCluster } from '../../ingester/index.js';
import type { JobContext } from '../job.js';
import type { Watching } from '../settings.js';
import type { JobStatus } from '../status.js';
import { keepLive, type LiveSettings } from './live.js';

export function isFinal(error: unknown): boolean {
  return error instanceof WrongClusterError;
}

/** Watches one cluster into the data folder. */
export function work(settings: LiveSettings & Watching, context: JobContext): Promise<void> {
  const { access, options } = settings;
  const { signal, logger } = context;
  return keepLive(settings, context, (kept) => {
    const onAppended = kept.follow.bind(kept);
    const watch = watchCluster({ ...options, access, log: kept.log, signal, logger, onAppended });
    context.onMessage((writes: readonly Write[]) => watch.inbox.add(writes));
    return {
      done: watch.done,
      status(): JobStatus {
        const status = watch.status();
        return { problem: status.problem, watch: status };
      },
    };
  });
}
