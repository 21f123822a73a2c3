import { WrongClusterError, watchCluster } from '../../ingester/index.js';
import { KafkaLog, type KafkaSettings, KafkaUnavailableError, topicOf, WriterFencedError } from '../../log/index.js';
import type { JobContext } from '../job.js';
import type { Watching } from '../settings.js';

interface Publishing extends Watching {
  readonly kafka: KafkaSettings;
  readonly retentionMs: number;
}

export function isFinal(error: unknown): boolean {
  return error instanceof WrongClusterError || error instanceof WriterFencedError;
}

/** Watches one cluster into its topic. */
export async function work(settings: Publishing, context: JobContext): Promise<void> {
  const { cluster, access, options, kafka, retentionMs } = settings;
  const { signal, logger } = context;
  const onUpkeepFailed = (problem: string): void => logger.warn(`The topic could not be trimmed. ${problem}`);
  context.reportWith(() => ({ problem: 'recovering from Kafka' }));
  let log: KafkaLog | undefined;
  try {
    log = await KafkaLog.open(kafka, cluster, { retentionMs, signal, onUpkeepFailed });
    logger.info({ topic: topicOf(kafka, cluster), sequence: log.last()?.sequence ?? 0 }, 'Writing to Kafka.');
    const watch = watchCluster({ ...options, access, log, signal, logger });
    context.reportWith(() => {
      const status = watch.status();
      return { problem: status.problem, watch: status };
    });
    context.noteStarted();
    await watch.done;
  } catch (error) {
    if (!(signal.aborted && error instanceof KafkaUnavailableError)) throw error;
  } finally {
    await log?.close();
  }
}
