import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import type { ClusterStatus } from './status.js';

export type Sample = readonly [labels: Readonly<Record<string, string>>, value: number | undefined];

/** The process's own figures. Those of the heap would show only the thread that serves HTTP, and mislead. */
export function createRegistry(isReady: () => boolean): Registry {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const { name } of registry.getMetricsAsArray())
    if (!name.startsWith('process_')) registry.removeSingleMetric(name);
  declare(registry, 'twin_ready', '1 while /readyz says yes.', [], () => [[{}, Number(isReady())]]);
  return registry;
}

/** A metric that is read afresh at each scrape: a counter if its name ends in `_total`, else a gauge. */
export function declare(
  registry: Registry,
  name: string,
  help: string,
  labelNames: readonly string[],
  samples: () => readonly Sample[],
): void {
  const configuration = {
    name,
    help,
    labelNames,
    registers: [registry],
    collect(this: Counter | Gauge): void {
      this.reset();
      for (const [labels, value] of samples()) if (value !== undefined) this.inc(labels, value);
    },
  };
  if (name.endsWith('_total')) new Counter(configuration);
  else new Gauge(configuration);
}

export function declareByCluster<Of extends { readonly cluster: string }>(
  registry: Registry,
  clusters: () => readonly Of[],
  metrics: Readonly<Record<string, readonly [help: string, read: (of: Of) => number | undefined]>>,
): void {
  for (const [name, [help, read]] of Object.entries(metrics))
    declare(registry, name, help, ['cluster'], () => clusters().map((each) => [{ cluster: each.cluster }, read(each)]));
}

/** For whatever watches or follows clusters: `twin serve` and `twin ingest`. */
export function declareIngestMetrics(registry: Registry, clusters: () => readonly ClusterStatus[]): void {
  declareByCluster(registry, clusters, {
    twin_caught_up: [
      '1 while the cluster is being recorded with no backlog.',
      ({ problem }): number => (problem ? 0 : 1),
    ],
    twin_ingest_records_total: ['Records appended by the watch.', ({ watch }) => watch?.counts.records],
    twin_ingest_lag_seconds: ['How far the log may be behind the cluster.', ({ watch }) => watch && watch.lagMs / 1000],
    twin_ingest_gaps_total: ['Gaps that the watch has opened.', ({ watch }) => watch?.counts.gaps],
    twin_ingest_relists_total: ['Lists after a watch could not resume.', ({ watch }) => watch?.counts.relists],
    twin_ingest_malformed_total: ['Watch events that could not be read.', ({ watch }) => watch?.counts.malformed],
    twin_ingest_paused: ['1 while the log cannot be written.', ({ watch }) => watch && Number(Boolean(watch.paused))],
  });
}
