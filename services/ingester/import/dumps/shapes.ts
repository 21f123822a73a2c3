import { BUILT_IN_KINDS, type Fields, fieldsOf, textOf } from '../../../kube/index.js';

interface Parts {
  readonly object: Fields;
  readonly spec: Fields;
  readonly status: Fields;
  /** It has a pod template, and is not OpenShift's DeploymentConfig. */
  readonly makesPods: boolean;
}

function has(fields: Fields, ...names: string[]): boolean {
  return names.some((name) => fields[name] !== undefined);
}

/** Fields that only one kind has. The first match wins. */
const SHAPES: readonly (readonly [kind: string, fits: (parts: Parts) => boolean])[] = [
  ['Pod', ({ spec }): boolean => Array.isArray(spec.containers)],
  ['Node', ({ status }): boolean => has(status, 'nodeInfo', 'daemonEndpoints', 'allocatable')],
  ['Event', ({ object }): boolean => has(object, 'involvedObject', 'regarding')],
  ['CronJob', ({ spec }): boolean => has(spec, 'jobTemplate')],
  ['HorizontalPodAutoscaler', ({ spec }): boolean => has(spec, 'scaleTargetRef') && has(spec, 'maxReplicas')],
  ['PodDisruptionBudget', ({ status }): boolean => has(status, 'disruptionsAllowed')],
  ['Lease', ({ spec }): boolean => has(spec, 'holderIdentity')],
  ['StatefulSet', ({ makesPods, spec }): boolean => makesPods && has(spec, 'serviceName', 'podManagementPolicy')],
  ['DaemonSet', ({ makesPods, status }): boolean => makesPods && has(status, 'desiredNumberScheduled')],
  ['Deployment', ({ makesPods, spec }): boolean => makesPods && has(spec, 'strategy')],
  ['Job', ({ makesPods, spec }): boolean => makesPods && has(spec, 'backoffLimit', 'completions', 'parallelism')],
  [
    'ReplicaSet',
    ({ makesPods, spec }): boolean => makesPods && has(fieldsOf(spec.selector), 'matchLabels', 'matchExpressions'),
  ],
  ['ReplicationController', ({ makesPods }): boolean => makesPods],
  ['Service', ({ spec }): boolean => has(spec, 'clusterIP', 'sessionAffinity')],
  ['PersistentVolume', ({ spec }): boolean => has(spec, 'persistentVolumeReclaimPolicy')],
  ['PersistentVolumeClaim', ({ spec }): boolean => has(spec, 'accessModes') && has(spec, 'resources')],
  ['Namespace', ({ spec, status }): boolean => has(spec, 'finalizers') && has(status, 'phase')],
  ['PriorityClass', ({ object }): boolean => typeof object.value === 'number'],
  ['PodMetrics', ({ object }): boolean => has(object, 'window') && has(object, 'containers')],
  ['NodeMetrics', ({ object }): boolean => has(object, 'window') && has(object, 'usage')],
];

/** The kind of an object that does not say. Undefined if it looks like none that is recorded. */
export function kindByShape(object: Fields): string | undefined {
  const spec = fieldsOf(object.spec);
  const makesPods = Array.isArray(fieldsOf(fieldsOf(spec.template).spec).containers) && !has(spec, 'triggers');
  const parts = { object, spec, status: fieldsOf(object.status), makesPods };
  return SHAPES.find(([, fits]) => fits(parts))?.[0];
}

export interface ListType {
  readonly kind?: string;
  readonly apiVersion?: string;
  /** From the address that the list was read at: one namespace, or `true` for all. */
  readonly namespace?: string | true;
}

/** What a list says of its items. kubectl's own `List` says nothing. */
export function listTypeOf(list: Fields): ListType {
  const link = textOf(fieldsOf(list.metadata).selfLink)?.slice(0, 256) ?? '';
  const [, group, namespace, plural] =
    /^\/apis?\/((?:[^/]+\/)?v\w+)\/(?:namespaces\/([^/]+)\/)?(\w+)$/.exec(link) ?? [];
  const linked = BUILT_IN_KINDS.find((info) => info.plural === plural && info.apiVersion === group)?.kind;
  const kind = /^(.+)List$/.exec(textOf(list.kind)?.slice(0, 256) ?? '')?.[1] ?? linked;
  return { kind, apiVersion: kind && textOf(list.apiVersion), namespace: plural ? (namespace ?? true) : undefined };
}
