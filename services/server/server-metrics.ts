import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Histogram, type Registry } from 'prom-client';
import type { Dispatcher, QueryReport } from '../api/index.js';
import type { DataFolder } from '../log/index.js';
import { createRegistry, declare, declareByCluster, declareIngestMetrics, type Sample } from './metrics.js';
import { namespaceSamples, type OpenFinding } from './namespace-findings.js';
import type { ServerStatus } from './status.js';

interface Sources {
  readonly folder: DataFolder;
  readonly dispatcher: Dispatcher;
  isReady(): boolean;
  status(): ServerStatus;
}

interface Overview {
  readonly cluster: string;
  readonly sequence: number;
  readonly time: string;
  readonly coverage: { readonly gaps: readonly { readonly to: string | null }[] };
  readonly findings: { readonly items: readonly OpenFinding[] };
}

const OVERVIEW = `{ clusters {
  cluster: name sequence time coverage { gaps { to } } findings(first: 10000) { items { kind severity subject { kind namespace name } } }
} }`;
/** Past this a scrape goes without the overview: it is most needed when the twin is busy. */
const OVERVIEW_WAIT_MS = 4000;
const QUERY_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30];

function bytesIn(path: string): number {
  return readdirSync(path).reduce(
    (sum, file) => sum + (statSync(join(path, file), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
}

/** `/metrics` of `twin serve`. */
export class ServerMetrics {
  private readonly registry: Registry;
  private readonly queries: Histogram;
  private overviews: readonly Overview[] = [];
  private asking: Promise<readonly Overview[]> | undefined;

  constructor(private readonly sources: Sources) {
    this.registry = createRegistry(sources.isReady);
    this.queries = new Histogram({
      name: 'twin_query_duration_seconds',
      help: 'From the arrival of a GraphQL request to its answer.',
      labelNames: ['outcome'],
      buckets: QUERY_SECONDS,
      registers: [this.registry],
    });
    this.declareWriting();
    this.declareContents();
    this.declareLoad();
  }

  noteQuery({ code, durationMs }: QueryReport): void {
    this.queries.observe({ outcome: code?.toLowerCase() ?? 'ok' }, durationMs / 1000);
  }

  async text(): Promise<string> {
    this.asking ??= this.sources.dispatcher.pool
      .answer({ query: OVERVIEW })
      .then(({ responses: [response = '{}'] }) => {
        this.asking = undefined;
        return JSON.parse(response).data?.clusters ?? [];
      });
    this.overviews = await Promise.race([this.asking, sleep(OVERVIEW_WAIT_MS, [], { ref: false })]);
    return this.registry.metrics();
  }

  private declareWriting(): void {
    const { registry } = this;
    const clusters = (): ServerStatus['clusters'] => this.sources.status().clusters;
    const deliveries = (): ServerStatus['deliveries'] => this.sources.status().deliveries;
    declareIngestMetrics(registry, clusters);
    declareByCluster(registry, clusters, {
      twin_unprojected_records: ['Records in the log that cannot be queried yet.', ({ unprojected }) => unprojected],
    });
    declare(registry, 'twin_alert_deliveries_total', 'Alerts by what became of them.', ['receiver', 'outcome'], () =>
      deliveries().flatMap((each) =>
        (['delivered', 'failed', 'dropped'] as const).map(
          (outcome): Sample => [{ receiver: each.receiver, outcome }, each[outcome]],
        ),
      ),
    );
    declare(
      registry,
      'twin_alert_watchdog_timestamp_seconds',
      'When Alertmanager last took the watchdog.',
      ['receiver'],
      () => deliveries().map(({ receiver, watchdogMs }) => [{ receiver }, watchdogMs && watchdogMs / 1000]),
    );
    declare(registry, 'twin_alerts_pending', 'Alerts that wait to be delivered.', ['receiver'], () =>
      deliveries().map(({ receiver, pending }) => [{ receiver }, pending]),
    );
  }

  private declareContents(): void {
    const { registry } = this;
    const { folder } = this.sources;
    declareByCluster(registry, () => this.overviews, {
      twin_log_records_total: ['The newest sequence that can be queried.', ({ sequence }) => sequence],
      twin_newest_record_timestamp_seconds: ['The time of that record.', ({ time }) => Date.parse(time) / 1000],
      twin_gaps: ['Gaps in the kept history.', ({ coverage }) => coverage.gaps.length],
      twin_open_gaps: ['Gaps that still last.', ({ coverage }) => coverage.gaps.filter(({ to }) => to === null).length],
    });
    declare(registry, 'twin_open_findings', 'Findings that are open.', ['cluster', 'kind', 'severity'], () =>
      this.overviews.flatMap(({ cluster, findings }) =>
        findings.items.map(({ kind, severity }): Sample => [{ cluster, kind, severity }, 1]),
      ),
    );
    declare(
      registry,
      'twin_namespace_open_findings',
      'The same by the namespace of their subject, which is empty for a node.',
      ['cluster', 'namespace', 'kind', 'severity'],
      () => this.overviews.flatMap(({ cluster, findings }) => namespaceSamples(cluster, findings.items)),
    );
    declare(registry, 'twin_store_bytes', "The size of the cluster's files.", ['cluster'], () =>
      folder.clusters().map((cluster) => [{ cluster }, bytesIn(dirname(folder.logPath(cluster)))]),
    );
  }

  private declareLoad(): void {
    const { dispatcher } = this.sources;
    const single = (name: string, help: string, read: () => number): void =>
      declare(this.registry, name, help, [], () => [[{}, read()]]);
    single('twin_query_threads', 'Threads that answer queries.', () => dispatcher.pool.load.threads);
    single('twin_queries_running', 'Queries being answered.', () => dispatcher.pool.load.running);
    single('twin_queries_waiting', 'Queries that wait for a thread.', () => dispatcher.pool.load.waiting);
    single('twin_subscription_events_total', 'Events sent to subscribers.', () => dispatcher.eventsSent);
    single('twin_open_subscriptions', 'Subscriptions that are open.', () => dispatcher.openSubscriptions);
  }
}
