import { setTimeout as sleep } from 'node:timers/promises';
import { type Door, type HttpServer, listen, openDoors, type QueryReport, type QuerySettings } from '../api/index.js';
import { InputError } from '../kube/index.js';
import { DataFolder, DataLockedError } from '../log/index.js';
import { accessLogAt, reviewerFor } from './access.js';
import { auditRoute } from './audit-route.js';
import { useFrugalHeaps } from './heap.js';
import { createLogger, type Logger, logRequestFault } from './logger.js';
import { ServerMetrics } from './server-metrics.js';
import type { RecordSource, Serving } from './settings.js';
import { obstaclesIn, type ServerStatus } from './status.js';
import { Supervisor } from './supervisor.js';
import { Writing } from './writing.js';

const SLOW_QUERY_MS = 1000;
/** A query that comes during the start waits this long for the histories, rather than fail. */
const LONGEST_START_WAIT_MS = 10_000;

function watchedBy(source: RecordSource): QuerySettings['watched'] {
  if (source.type === 'watch') return source.clusters.map(({ cluster }) => cluster);
  if (source.type === 'kafka') return source.clusters.length > 0 ? source.clusters : 'all';
  return [];
}

/** Without a source the lock is only wanted, to bring histories up to date: it can serve beside another writer. */
function lockFor({ dataPath, source }: Serving['writing'], logger: Logger): DataFolder | undefined {
  try {
    return DataFolder.forWriting(dataPath);
  } catch (error) {
    if (source.type !== 'none' || !(error instanceof InputError)) throw error;
    const isLocked = error instanceof DataLockedError;
    logger.info(
      isLocked ? 'Another twin writes to the data folder. This one reads.' : `Only reading. ${error.message}`,
    );
    return undefined;
  }
}

function auditRouteOf({ auditToken: token, writing: { source } }: Serving, supervisor: Supervisor): Door | undefined {
  if (token === undefined || source.type !== 'watch') return undefined;
  const clusters = source.clusters.map(({ cluster }) => cluster);
  return auditRoute({ token, clusters, deliver: (cluster, writes) => supervisor.tell(cluster, writes) });
}

function logQuery(logger: Logger, { operationName, code, durationMs }: QueryReport): void {
  const fields = { operation: operationName?.slice(0, 100), code, durationMs: Math.round(durationMs) };
  if (durationMs > SLOW_QUERY_MS || code === 'DEADLINE') logger.warn(fields, 'A query was slow.');
  else logger.debug(fields, 'Answered a query.');
}

/** Serves until it is asked to stop, or no cluster can be recorded. Either way it drains before it returns. */
export async function serve(serving: Serving): Promise<void> {
  const { logLevel, writing, externalUrl, askedToStop } = serving;
  useFrugalHeaps();
  const logger = createLogger(logLevel);
  const access = { reviewer: await reviewerFor(serving, logger), onAccess: accessLogAt(serving.accessLogPath, logger) };
  const lock = lockFor(writing, logger);
  const folder = DataFolder.forReading(writing.dataPath);
  // Data from a later release is refused here.
  folder.clusters();
  const supervisor = new Supervisor({
    logger,
    onProjected: (cluster, sequence): void => dispatcher.noteHead(cluster, sequence),
  });
  const writer = new Writing(writing, supervisor, logger);
  let answerable: Promise<unknown> = Promise.resolve();
  let server: HttpServer | undefined;
  let phase: 'starting' | 'serving' | 'stopping' = 'starting';

  const { dispatcher, doors } = await openDoors({
    dataPath: folder.path,
    settings: { watched: watchedBy(writing.source), simulation: serving.simulation },
    ...serving.queries,
    onFault: (stack): void => logger.error({ stack }, 'A query failed.'),
    onAnswered: (report): void => {
      metrics.noteQuery(report);
      logQuery(logger, report);
    },
  });
  const obstacles = (): string[] => (phase === 'serving' ? obstaclesIn(writer.status()) : [phase]);
  const metrics = new ServerMetrics({
    folder,
    dispatcher,
    isReady: (): boolean => obstacles().length === 0,
    status: (): ServerStatus => writer.status(),
  });

  async function run(url: string): Promise<void> {
    const started = lock && writer.start(externalUrl ?? url);
    answerable = Promise.race([started, sleep(LONGEST_START_WAIT_MS, undefined, { ref: false })]);
    await started;
    if (phase !== 'starting') return;
    // So that "twin import" can add to the folder meanwhile.
    if (writing.source.type === 'none') void writer.untilTended().then(() => lock?.close());
    phase = 'serving';
    logger.info({ url, data: folder.path }, 'Serving.');
    await serving.onServing(url);
    await askedToStop;
  }

  try {
    server = await listen(
      { ...serving.listening, ...access, onFault: logRequestFault(logger) },
      {
        obstacles,
        metrics: () => metrics.text(),
        clusters: () => folder.clusters(),
        audit: auditRouteOf(serving, supervisor),
        ...doors,
        graphql: (...exchange) => answerable.then(() => doors.graphql?.(...exchange)),
      },
    );
    await Promise.race([askedToStop, supervisor.hopeless, run(server.url)]);
    logger.info('Stopping.');
  } finally {
    phase = 'stopping';
    dispatcher.endSubscriptions();
    await Promise.all([
      server?.close().then(() => dispatcher.pool.close()) ?? dispatcher.pool.close(),
      supervisor.stop(),
    ]);
    lock?.close();
  }
}
