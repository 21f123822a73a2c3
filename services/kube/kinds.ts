import { BUILT_IN_TABLE, type BuiltInKind } from './built-in-kinds.js';
import { textOf } from './manifest.js';

export interface KindInfo {
  /** Its identity: see `kindOf`. */
  readonly kind: string;
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
  /** With the singular, where that is not the kind in lower case. */
  readonly shortNames?: readonly string[];
  /** Such as `all`. Only discovery tells them. */
  readonly categories?: readonly string[];
}

export const BUILT_IN_KINDS: readonly KindInfo[] = Object.entries(BUILT_IN_TABLE).map(
  ([kind, [apiVersion, plural, namespaced, ...shortNames]]) => ({ kind, apiVersion, plural, namespaced, shortNames }),
);

const BY_KIND: ReadonlyMap<string, KindInfo> = new Map(BUILT_IN_KINDS.map((info) => [info.kind, info]));

/** Undefined for a custom resource. */
export function kindInfo(kind: string): KindInfo | undefined {
  return BY_KIND.get(kind);
}

const WORKLOAD_AND_NODE_KINDS: readonly BuiltInKind[] = [
  'Namespace',
  'Node',
  'PriorityClass',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'DaemonSet',
  'ReplicationController',
  'CronJob',
  'Job',
  'HorizontalPodAutoscaler',
  'PodDisruptionBudget',
  'Service',
  'Pod',
  'Event',
  'Lease',
  'NodeMetrics',
  'PodMetrics',
];

/** The kinds that findings rest on, owners before what they own. Leases become notes, and the metrics are polled. */
export const RECORDED_KINDS: readonly KindInfo[] = WORKLOAD_AND_NODE_KINDS.flatMap((kind) => kindInfo(kind) ?? []);

/** Findings do not rest on it: it is watched at leisure, and a gap in it does not blind the twin. */
export function isMinorKind(kind: string): boolean {
  return !WORKLOAD_AND_NODE_KINDS.some((major) => major === kind);
}

export function apiGroupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

const BUILT_IN_GROUPS: ReadonlySet<string> = new Set([
  ...BUILT_IN_KINDS.map(({ apiVersion }) => apiGroupOf(apiVersion)),
  'events.k8s.io',
  'extensions',
  'internal.apiserver.k8s.io',
  'storagemigration.k8s.io',
]);

export const ROLLOUT = 'Rollout.argoproj.io';
export const DEPLOYMENT_CONFIG = 'DeploymentConfig.apps.openshift.io';

/**
 * The one string that identifies a kind: `Service` for what Kubernetes itself serves, and `Service.serving.knative.dev`
 * for anything else. A manifest's own `kind` lacks the group.
 */
export function kindOf({ kind, apiVersion }: { readonly kind?: unknown; readonly apiVersion?: unknown }): string {
  const name = textOf(kind) ?? '';
  if (apiVersion === BY_KIND.get(name)?.apiVersion && apiVersion !== undefined) return name;
  const group = apiGroupOf(textOf(apiVersion) ?? '');
  if (name !== '' && !BUILT_IN_GROUPS.has(group)) return `${name}.${group}`;
  // OpenShift 3 served it without a group, and references to either may lack a version.
  return [DEPLOYMENT_CONFIG, ROLLOUT].find((known) => bareKind(known) === name) ?? name;
}

/** `Service`, of `Service.serving.knative.dev`: what a manifest says. */
export function bareKind(kind: string): string {
  const dot = kind.indexOf('.');
  return dot < 0 ? kind : kind.slice(0, dot);
}

/** Undefined for a kind that Kubernetes itself serves. */
export function customGroupOf(kind: string): string | undefined {
  const dot = kind.indexOf('.');
  return dot < 0 ? undefined : kind.slice(dot + 1);
}

/** For a kind whose definition is not at hand. The plural is the one that its authors most likely chose. */
export function guessedKindInfo(kind: string, namespaced: boolean = true, apiVersion?: string): KindInfo {
  const plural = `${bareKind(kind).toLowerCase()}s`.replace(/([^aeiou])ys$/, '$1ies').replace(/(s|x|ch|sh)s$/, '$1es');
  const group = customGroupOf(kind);
  return { kind, apiVersion: apiVersion ?? (group ? `${group}/v1` : 'v1'), plural, namespaced };
}

/** Whether kubectl would take `deploy`, `Deployment`, `deployments.apps` or `deployments.v1.apps` for this kind. */
export function isSpellingOf({ kind, apiVersion, plural, shortNames = [] }: KindInfo, spelling: string): boolean {
  const [word = '', ...rest] = spelling.toLowerCase().split('.');
  if (word !== plural && word !== bareKind(kind).toLowerCase() && !shortNames.includes(word)) return false;
  const group = rest.slice(/^v\d+((alpha|beta)\d+)?$/.test(rest[0] ?? '') ? 1 : 0).join('.');
  if (apiGroupOf(apiVersion).startsWith(group)) return true;
  return !kind.includes('.') && group === (kind === 'Event' ? 'events.k8s.io' : 'extensions');
}

/** The built-in kind of this spelling. `resolveKind` also knows a cluster's custom resources. */
export function kindNamed(spelling: string): string | undefined {
  return BUILT_IN_KINDS.find((info) => isSpellingOf(info, spelling))?.kind;
}
