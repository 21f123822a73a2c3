import { type HttpServer, listen } from '../api/index.js';
import { type Watch, watchCluster } from '../ingester/index.js';
import { KafkaLog, type KafkaSettings, KafkaUnavailableError, topicOf } from '../log/index.js';
import { createLogger, type Logger, logRequestFault } from './logger.js';
import { createRegistry, declareIngestMetrics } from './metrics.js';
import type { Listening } from './settings.js';
import { type ClusterStatus, obstaclesIn } from './status.js';
import type { NamedAccess } from './writer.js';

export interface Ingesting {
  readonly clusters: readonly NamedAccess[];
  readonly kafka: KafkaSettings;
  readonly keepLiterals: boolean;
  readonly retentionMs: number;
  readonly logLevel: string;
  /** For the probes and the metrics. */
  readonly listening?: Listening;
  readonly askedToStop: Promise<unknown>;
}

/** Writes each cluster to its topic until a signal asks it to stop, or one of them cannot go on. It drains first. */
export async function ingest(ingesting: Ingesting): Promise<void> {
  const { clusters, kafka, keepLiterals, retentionMs, listening } = ingesting;
  const logger = createLogger(ingesting.logLevel);
  const stopping = new AbortController();
  const { signal } = stopping;
  const watches = new Map<string, Watch>();
  void ingesting.askedToStop.then(() => {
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
  const probes = listening && (await serveProbes(listening, logger, () => clusters.map(statusOf)));
  const outcomes = await Promise.allSettled(clusters.map(record));
  await probes?.close();
  for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
}

async function serveProbes(options: Listening, logger: Logger, statuses: () => ClusterStatus[]): Promise<HttpServer> {
  const obstacles = (): string[] => obstaclesIn({ clusters: statuses() });
  const registry = createRegistry(() => obstacles().length === 0);
  declareIngestMetrics(registry, statuses);
  const server = await listen(
    { ...options, onFault: logRequestFault(logger) },
    { obstacles, metrics: () => registry.metrics() },
  );
  logger.info({ url: server.url }, 'Serving /healthz, /readyz and /metrics.');
  return server;
}
