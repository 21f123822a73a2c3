import { type HttpServer, listen, type QueryReport, type QuerySettings, serveGraphql } from '../../api/index.js';
import { InputError } from '../../kube/index.js';
import { DataFolder, DataLockedError } from '../../log/index.js';
import { useFrugalHeaps } from '../heap.js';
import { createLogger, type Logger } from '../logger.js';
import type { Values } from '../option.js';
import { print } from '../output.js';
import type { LISTENING_OPTIONS, QUERY_OPTIONS } from '../settings/serving.js';
import { type SIMULATION_OPTIONS, simulationSettingsOf } from '../settings/simulation.js';
import { untilAskedToStop } from '../signals.js';
import { httpOptionsOf } from './listening.js';
import { ServerMetrics } from './server-metrics.js';
import { obstaclesIn, type WriterStatus } from './status.js';
import type { Source } from './writer.js';
import { startWriter, type WriterHandle, type WriterThreadSettings } from './writer-handle.js';

export interface Serving {
  readonly options: Values<typeof LISTENING_OPTIONS & typeof QUERY_OPTIONS & typeof SIMULATION_OPTIONS>;
  readonly writing: Omit<WriterThreadSettings, 'logLevel' | 'consoleUrl'>;
  /** The address under which people reach the console, where that is not the one listened on. */
  readonly externalUrl?: string;
  /** What is being served, for the person who started it. */
  readonly headline: string;
}

const SLOW_QUERY_MS = 1000;

function watchedBy(source: Source): QuerySettings['watched'] {
  if (source.type === 'watch') return source.clusters.map(({ name }) => name);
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

function logQuery(logger: Logger, { operationName, code, durationMs }: QueryReport): void {
  const fields = { operation: operationName?.slice(0, 100), code, durationMs: Math.round(durationMs) };
  if (durationMs > SLOW_QUERY_MS || code === 'DEADLINE') logger.warn(fields, 'A query was slow.');
  else logger.debug(fields, 'Answered a query.');
}

function banner(headline: string, url: string): string {
  return `${headline}\n  Console  ${url}/\n  GraphQL  ${url}/graphql`;
}

/** Serves until a signal asks it to stop, or the writer fails. Either way it drains before it returns. */
export async function serve({ options, writing, externalUrl, headline }: Serving): Promise<void> {
  useFrugalHeaps();
  const logger = createLogger(options.logLevel);
  const allowHost = [...options.allowHost, ...(externalUrl ? [new URL(externalUrl).hostname] : [])];
  const httpOptions = httpOptionsOf({ ...options, allowHost }, logger);
  const askedToStop = untilAskedToStop();
  const lock = lockFor(writing, logger);
  const folder = DataFolder.forReading(writing.dataPath);
  // Data from a later release is refused here.
  folder.clusters();
  let writer: WriterHandle | undefined;
  let server: HttpServer | undefined;
  let phase: 'starting' | 'serving' | 'stopping' = 'starting';

  const graphql = await serveGraphql({
    dataPath: folder.path,
    settings: { watched: watchedBy(writing.source), simulation: simulationSettingsOf(options) },
    mostThreads: options.queryThreads,
    deadlineMs: options.queryTimeout,
    mostSubscriptions: options.maxSubscriptions,
    onFault: (stack): void => logger.error({ stack }, 'A query failed.'),
    onAnswered: (report): void => {
      metrics.noteQuery(report);
      logQuery(logger, report);
    },
  });
  const obstacles = (): string[] => (phase === 'serving' ? obstaclesIn(writer?.status() ?? { clusters: [] }) : [phase]);
  const metrics = new ServerMetrics({
    folder,
    graphql,
    isReady: (): boolean => obstacles().length === 0,
    status: (): WriterStatus | undefined => writer?.status(),
  });

  async function run(url: string): Promise<void> {
    const settings = { ...writing, logLevel: options.logLevel, consoleUrl: externalUrl ?? url };
    writer = lock && startWriter(settings, (cluster, sequence) => graphql.noteHead(cluster, sequence));
    await writer?.started;
    if (phase !== 'starting') return;
    // So that "twin import" can add to the folder meanwhile.
    if (writing.source.type === 'none') lock?.close();
    phase = 'serving';
    logger.info({ url, data: folder.path }, 'Serving.');
    await print(banner(headline, url));
    await (writer?.failed ?? askedToStop);
  }

  try {
    server = await listen(httpOptions, {
      obstacles,
      metrics: () => metrics.text(),
      graphql: (request, response) => graphql.handle(request, response),
    });
    await Promise.race([askedToStop, run(server.url)]);
    logger.info('Stopping.');
  } finally {
    phase = 'stopping';
    graphql.endSubscriptions();
    await Promise.all([server?.close().then(() => graphql.pool.close()) ?? graphql.pool.close(), writer?.stop()]);
    lock?.close();
  }
}
