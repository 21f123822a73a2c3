import { type HttpServer, listen } from '../api/index.js';
import type { KafkaSettings } from '../log/index.js';
import { createLogger, type Logger, logRequestFault } from './logger.js';
import { createRegistry, declareIngestMetrics } from './metrics.js';
import type { Listening, Watching } from './settings.js';
import { obstaclesIn } from './status.js';
import { Supervisor } from './supervisor.js';

export interface Ingesting {
  readonly clusters: readonly Watching[];
  readonly kafka: KafkaSettings;
  readonly retentionMs: number;
  readonly logLevel: string;
  /** For the probes and the metrics. */
  readonly listening?: Listening;
  readonly askedToStop: Promise<unknown>;
}

/** Writes each cluster to its topic until it is asked to stop, or none of them can go on. It drains first. */
export async function ingest(ingesting: Ingesting): Promise<void> {
  const { clusters, kafka, retentionMs, listening, askedToStop } = ingesting;
  const logger = createLogger(ingesting.logLevel);
  // With no queries to answer, an ingester that Kafka refuses for every cluster is better restarted in plain sight.
  const supervisor = new Supervisor({ logger, isHopeless: ({ stack }): boolean => stack === undefined });
  // Before any topic is claimed: a wrong option must not stop the ingester that is running.
  const probes = listening && (await serveProbes(listening, logger, supervisor));
  try {
    for (const watching of clusters) supervisor.run({ type: 'publish', ...watching, kafka, retentionMs });
    await Promise.race([askedToStop, supervisor.hopeless]);
    logger.info('Stopping.');
  } finally {
    await supervisor.stop();
    await probes?.close();
  }
}

async function serveProbes(options: Listening, logger: Logger, supervisor: Supervisor): Promise<HttpServer> {
  const obstacles = (): string[] => (supervisor.signal.aborted ? ['stopping'] : obstaclesIn(supervisor.status()));
  const registry = createRegistry(() => obstacles().length === 0);
  declareIngestMetrics(registry, () => supervisor.status().clusters);
  const routes = { obstacles, metrics: (): Promise<string> => registry.metrics() };
  const server = await listen({ ...options, onFault: logRequestFault(logger) }, routes);
  logger.info({ url: server.url }, 'Serving /healthz, /readyz and /metrics.');
  return server;
}
