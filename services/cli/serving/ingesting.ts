import { type HttpServer, listen } from '../../api/index.js';
import { type ClusterAccess, type Watch, watchCluster } from '../../ingester/index.js';
import { KafkaLog, type KafkaSettings, KafkaUnavailableError, topicOf } from '../../log/index.js';
import { createLogger, type Logger } from '../logger.js';
import type { Values } from '../option.js';
import type { LISTENING_OPTIONS } from '../settings/serving.js';
import { untilAskedToStop } from '../signals.js';
import { httpOptionsOf } from './listening.js';
import { createRegistry, declareIngestMetrics } from './metrics.js';
import { type ClusterStatus, obstaclesIn } from './status.js';

type Listening = Values<typeof LISTENING_OPTIONS>;

interface IngestOptions extends Omit<Listening, 'port'> {
  readonly port: number | undefined;
  readonly keepLiterals: boolean;
  readonly kafkaRetention: number;
}

interface NamedAccess {
  readonly name: string;
  readonly access: ClusterAccess;
}

/** Writes each cluster to its topic until a signal asks it to stop, or one of them cannot go on. It drains first. */
export async function ingest(
  clusters: readonly NamedAccess[],
  kafka: KafkaSettings,
  options: IngestOptions,
): Promise<void> {
  const { port, keepLiterals, kafkaRetention: retentionMs } = options;
  const logger = createLogger(options.logLevel);
  const stopping = new AbortController();
  const { signal } = stopping;
  const watches = new Map<string, Watch>();
  void untilAskedToStop().then(() => {
    logger.info('Stopping.');
    stopping.abort();
  });

  function statusOf({ name: cluster }: NamedAccess): ClusterStatus {
    const watch = watches.get(cluster)?.status();
    return { cluster, watch, problem: watch ? watch.problem : 'recovering from Kafka' };
  }

  async function record({ name, access }: NamedAccess): Promise<void> {
    const own = logger.child({ cluster: name });
    const onUpkeepFailed = (problem: string): void => own.warn(`The topic could not be trimmed. ${problem}`);
    let log: KafkaLog | undefined;
    try {
      log = await KafkaLog.open(kafka, name, { retentionMs, signal, onUpkeepFailed });
      own.info({ topic: topicOf(kafka, name), sequence: log.last()?.sequence ?? 0 }, 'Writing to Kafka.');
      const watch = watchCluster({ access, log, signal, keepLiterals, logger: own });
      watches.set(name, watch);
      await watch.done;
    } catch (error) {
      if (!(signal.aborted && error instanceof KafkaUnavailableError)) throw error;
    } finally {
      stopping.abort();
      await log?.close();
    }
  }

  // Before any topic is claimed: a wrong option must not stop the ingester that is running.
  const probes =
    port === undefined ? undefined : await serveProbes({ ...options, port }, logger, () => clusters.map(statusOf));
  const outcomes = await Promise.allSettled(clusters.map(record));
  await probes?.close();
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function serveProbes(options: Listening, logger: Logger, statuses: () => ClusterStatus[]): Promise<HttpServer> {
  const obstacles = (): string[] => obstaclesIn({ clusters: statuses() });
  const registry = createRegistry(() => obstacles().length === 0);
  declareIngestMetrics(registry, statuses);
  const server = await listen(httpOptionsOf(options, logger), { obstacles, metrics: () => registry.metrics() });
  logger.info({ url: server.url }, 'Serving /healthz, /readyz and /metrics.');
  return server;
}
