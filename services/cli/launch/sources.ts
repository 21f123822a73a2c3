import { resolve } from 'node:path';
import { InputError, listOf } from '../../kube/index.js';
import type { RecordSource } from '../../server/index.js';
import { UsageError } from '../exit.js';
import { option, type Values } from '../option.js';
import { text } from '../parsers.js';
import { ACCESS_OPTIONS } from '../settings/access.js';
import { ALERT_OPTIONS } from '../settings/alerts.js';
import { AUDIT_TOKEN_FILE, CONTEXTS, DATA, KUBECONFIG } from '../settings/core.js';
import { KAFKA_OPTIONS, kafkaSettingsOf } from '../settings/kafka.js';
import { RECORDING_OPTIONS, WATCHED_NAMESPACES, watchChoicesOf } from '../settings/recording.js';
import { RETENTION_AGE, RETENTION_SIZE } from '../settings/retention.js';
import { EXTERNAL_URL, FOLLOW, LISTENING_OPTIONS, QUERY_OPTIONS, WATCH } from '../settings/serving.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';
import { THRESHOLDS } from '../settings/thresholds.js';
import type { Launch } from './launch.js';

export const SERVE_OPTIONS = {
  data: DATA,
  kubeconfig: KUBECONFIG,
  context: CONTEXTS,
  // A mere flag: a TWIN_CLUSTER that was set for reading must not rename what is recorded.
  cluster: option('--cluster <name>', 'record the one watched cluster under this name, not that of its context', text),
  watch: WATCH,
  namespace: WATCHED_NAMESPACES,
  ...RECORDING_OPTIONS,
  ...LISTENING_OPTIONS,
  ...ACCESS_OPTIONS,
  auditTokenFile: AUDIT_TOKEN_FILE,
  retentionAge: RETENTION_AGE,
  retentionSize: RETENTION_SIZE,
  ...QUERY_OPTIONS,
  ...ALERT_OPTIONS,
  externalUrl: EXTERNAL_URL,
  ...KAFKA_OPTIONS,
  follow: FOLLOW,
  ...SIMULATION_OPTIONS,
  thresholds: THRESHOLDS,
} as const;

type ServeOptions = Values<typeof SERVE_OPTIONS>;

/** Undefined when it should watch, and no cluster is set up. It contacts nothing. */
export async function sourceOf(options: ServeOptions): Promise<RecordSource | undefined> {
  const { kubeconfig, context: contexts, cluster, follow } = options;
  const settings = kafkaSettingsOf(options);
  if (cluster !== undefined && (settings || !options.watch || contexts.length > 1))
    throw new UsageError(
      '--cluster names the one cluster that is watched. To choose among those in Kafka, use --follow.',
    );
  if (options.namespace.length > 0 && (settings || !options.watch))
    throw new UsageError(
      '--namespace narrows what is watched, and this twin watches nothing. It would serve everything.',
    );
  if (settings) return { type: 'kafka', settings, clusters: follow };
  if (follow.length > 0) throw new UsageError('--follow names clusters in Kafka, so it needs --kafka.');
  if (!options.watch) return { type: 'none' };
  const found = await (await import('../../ingester/index.js')).findClusters({ kubeconfig, contexts });
  const clusters = found.map((access) => ({
    cluster: cluster ?? access.name,
    access,
    options: watchChoicesOf(options),
  }));
  return clusters.length > 0 ? { type: 'watch', clusters } : undefined;
}

export async function requireSource(options: ServeOptions): Promise<RecordSource> {
  const source = await sourceOf(options);
  if (source) return source;
  const { NO_CREDENTIALS } = await import('../../ingester/index.js');
  throw new InputError(
    `${NO_CREDENTIALS} With no cluster, "twin serve --no-watch" serves what was imported; or try "twin demo".`,
  );
}

function headlineOf(source: RecordSource, dataPath: string): string {
  if (source.type === 'none') return `Serving ${dataPath}, and watching no cluster.`;
  if (source.type === 'watch')
    return `Watching ${listOf(
      source.clusters.map(({ cluster, access }) => `${cluster} (${access.server})`),
      10,
    )}, into ${dataPath}.`;
  return `Following ${listOf(source.clusters, 10) || 'every cluster'} in Kafka, into ${dataPath}.`;
}

function auditTokenOf(
  { auditTokenFile: auditToken, tokenFile, token }: ServeOptions,
  source: RecordSource,
): string | undefined {
  if (auditToken === undefined) return undefined;
  if (source.type !== 'watch') throw new UsageError('--audit-token-file needs a twin that watches a cluster itself.');
  if (auditToken === (tokenFile ?? token))
    throw new UsageError(
      "The audit webhook needs a token of its own: with the API's, its sender could read everything.",
    );
  return auditToken;
}

export function servingOf(options: ServeOptions, source: RecordSource): Launch {
  if (options.kubeAuth && source.type !== 'watch')
    throw new UsageError(
      '--kube-auth asks the watched cluster, and this twin watches none. Name tokens under "callers".',
    );
  const dataPath = resolve(options.data);
  const retention = { maxAgeMs: options.retentionAge, maxBytes: options.retentionSize };
  const { alerts, alertmanager, webhook, webhookSecret, webhookSecretFile, slack, thresholds, externalUrl } = options;
  const alerting = { alerts, alertmanager, webhook, webhookSecret, webhookSecretFile, slack };
  return {
    options,
    writing: { dataPath, source, retention, thresholds, alerting },
    externalUrl,
    auditToken: auditTokenOf(options, source),
    kubeAuth: options.kubeAuth ? { graceMs: options.kubeAuthGrace } : undefined,
    accessLogPath: options.accessLog,
    headline: headlineOf(source, dataPath),
  };
}
