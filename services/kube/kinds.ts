export interface KindInfo {
  readonly kind: string;
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
  readonly shortName?: string;
}

function known(kind: string, apiVersion: string, plural: string, namespaced: boolean, shortName?: string): KindInfo {
  return { kind, apiVersion, plural, namespaced, shortName };
}

/** Everything that the twin records. Leases become notes, and the metrics kinds are polled. */
export const RECORDED_KINDS: readonly KindInfo[] = [
  known('Namespace', 'v1', 'namespaces', false, 'ns'),
  known('Node', 'v1', 'nodes', false, 'no'),
  known('PriorityClass', 'scheduling.k8s.io/v1', 'priorityclasses', false, 'pc'),
  known('PersistentVolume', 'v1', 'persistentvolumes', false, 'pv'),
  known('PersistentVolumeClaim', 'v1', 'persistentvolumeclaims', true, 'pvc'),
  known('Deployment', 'apps/v1', 'deployments', true, 'deploy'),
  known('ReplicaSet', 'apps/v1', 'replicasets', true, 'rs'),
  known('StatefulSet', 'apps/v1', 'statefulsets', true, 'sts'),
  known('DaemonSet', 'apps/v1', 'daemonsets', true, 'ds'),
  known('ReplicationController', 'v1', 'replicationcontrollers', true, 'rc'),
  known('CronJob', 'batch/v1', 'cronjobs', true, 'cj'),
  known('Job', 'batch/v1', 'jobs', true),
  known('HorizontalPodAutoscaler', 'autoscaling/v2', 'horizontalpodautoscalers', true, 'hpa'),
  known('PodDisruptionBudget', 'policy/v1', 'poddisruptionbudgets', true, 'pdb'),
  known('Service', 'v1', 'services', true, 'svc'),
  known('Pod', 'v1', 'pods', true, 'po'),
  known('Event', 'v1', 'events', true, 'ev'),
  known('Lease', 'coordination.k8s.io/v1', 'leases', true),
  known('NodeMetrics', 'metrics.k8s.io/v1beta1', 'nodes', false),
  known('PodMetrics', 'metrics.k8s.io/v1beta1', 'pods', true),
];

const BY_KIND: ReadonlyMap<string, KindInfo> = new Map(RECORDED_KINDS.map((info) => [info.kind, info]));

export function kindInfo(kind: string): KindInfo | undefined {
  return BY_KIND.get(kind);
}

/** The kind that kubectl would take `deploy`, `Deployment` or `deployments.apps` for. */
export function kindNamed(spelling: string): string | undefined {
  const word = spelling.toLowerCase().replace(/\..*/s, '');
  return RECORDED_KINDS.find(({ kind, plural, shortName }) => [kind.toLowerCase(), plural, shortName].includes(word))
    ?.kind;
}
