export const HOST = 'kubernetes.io/hostname';
export const ZONE = 'topology.kubernetes.io/zone';

export interface NodeOptions {
  zone?: string;
  cpu?: string;
  memory?: string;
  labels?: Record<string, string>;
  taints?: object[];
}

export interface PodOptions {
  cpu?: string;
  memory?: string;
  /** The container's memory limit. */
  limit?: string;
  labels?: Record<string, string>;
  /** Merged into the pod's metadata and spec. */
  metadata?: object;
  spec?: object;
}

/** Kubernetes writes whole seconds. */
export function stamp(timeMs: number): string {
  return new Date(timeMs).toISOString().replace(/\.\d+Z/, 'Z');
}

export function antiAffinity(app: string, topologyKey = HOST) {
  const term = { labelSelector: { matchLabels: { app } }, topologyKey };
  return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
}

export function preferredAntiAffinity(app: string, topologyKey = HOST) {
  const podAffinityTerm = { labelSelector: { matchLabels: { app } }, topologyKey };
  return {
    affinity: {
      podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm }] },
    },
  };
}

export function spreadConstraint(app: string, topologyKey = ZONE, more: object = {}) {
  const constraint = {
    maxSkew: 1,
    topologyKey,
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: { app } },
  };
  return { topologySpreadConstraints: [{ ...constraint, ...more }] };
}

export function nodeManifest(
  name: string,
  { zone, cpu = '8', memory = '32Gi', labels, taints = [] }: NodeOptions,
  now: string,
) {
  const capacity = { cpu, memory, pods: '250' };
  const conditions = ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) => ({
    type,
    status: type === 'Ready' ? 'True' : 'False',
    lastTransitionTime: now,
  }));
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels: { [HOST]: name, ...(zone && { [ZONE]: zone }), ...labels } },
    spec: { taints },
    status: { capacity, allocatable: capacity, conditions },
  };
}

export function podTemplate(
  app: string,
  { cpu = '100m', memory = '256Mi', limit, labels, metadata, spec }: PodOptions,
) {
  const resources = { requests: { cpu, memory }, ...(limit && { limits: { memory: limit } }) };
  const tolerations = ['not-ready', 'unreachable'].map((name) => ({
    key: `node.kubernetes.io/${name}`,
    operator: 'Exists',
    effect: 'NoExecute',
    tolerationSeconds: 300,
  }));
  return {
    metadata: { labels: { app, ...labels }, ...metadata },
    spec: { containers: [{ name: app, image: `registry.example/${app}:1`, resources }], tolerations, ...spec },
  };
}

/** As Kubernetes does it: the time of transition moves only with the status. */
export function setCondition(object: any, type: string, status: string, now: string, more: object = {}) {
  const conditions: any[] = object.status.conditions ?? [];
  const before = conditions.find((each) => each.type === type);
  const lastTransitionTime = before?.status === status ? before.lastTransitionTime : now;
  const condition = { type, status, lastTransitionTime, ...more };
  object.status.conditions = before
    ? conditions.map((each) => (each === before ? condition : each))
    : [...conditions, condition];
}
