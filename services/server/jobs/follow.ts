import { type FollowStatus, followTopic, type KafkaSettings } from '../../log/index.js';
import type { JobContext } from '../job.js';
import type { JobStatus } from '../status.js';
import { keepLive, type LiveSettings } from './live.js';

/** Follows one cluster's topic into the data folder. */
export function work(settings: LiveSettings & { readonly kafka: KafkaSettings }, context: JobContext): Promise<void> {
  const { signal, logger } = context;
  let last: FollowStatus = { caughtUp: false };
  const onStatus = (status: FollowStatus): void => {
    if (status.problem) logger.warn(status.problem);
    last = status;
  };
  return keepLive(settings, context, (kept) => ({
    done: followTopic(settings.kafka, settings.cluster, kept.log, {
      signal,
      onStatus,
      onAppended: kept.follow.bind(kept),
    }),
    status: (): JobStatus => ({ problem: last.problem ?? (last.caughtUp ? undefined : 'catching up with Kafka') }),
  }));
}
