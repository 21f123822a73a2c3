import {
  type ClusterState,
  formatSelector,
  InputError,
  listOf,
  matches,
  type Pod,
  parseSelector,
  podsOf,
  type Ref,
  requireWorkload,
  type Selector,
  workloadName,
} from '../../kube/index.js';

/** As a caller spells it: at most one of workload, service and selector. With none, the whole namespace. */
export interface PodGroup {
  readonly namespace: string;
  readonly workload?: string | null;
  readonly service?: string | null;
  readonly selector?: string | null;
}

/** A resolved group: the pods beneath `subject`, or with a selector those of the namespace that match it. */
export interface ResolvedGroup {
  /** The workload, the Service or the Namespace. */
  readonly subject: Ref;
  readonly namespace: string;
  readonly selector?: Selector;
}

const MOST_SUGGESTIONS = 10;

export function workloadGroup(workload: Ref): ResolvedGroup {
  return { subject: workload, namespace: workload.namespace ?? '' };
}

function serviceGroup(state: ClusterState, namespace: string, name: string): ResolvedGroup {
  const service = state.get('Service', namespace, name);
  if (service?.selector)
    return { subject: { kind: 'Service', namespace, name }, namespace, selector: service.selector };
  if (service)
    throw new InputError(`Service "${name}" has no selector, so it has no pods. Give a workload or a selector.`);
  if (!state.covers('Service'))
    throw new InputError('Services were not recorded for this cluster. Give a workload or a selector.');
  const present = state.list('Service', namespace).map((each) => each.name);
  const hint = present.length > 0 ? `It has ${listOf(present, MOST_SUGGESTIONS)}.` : 'That namespace has no Services.';
  throw new InputError(`No Service "${name}" in namespace "${namespace}" at this position. ${hint}`);
}

function requireNamespace(state: ClusterState, namespace: string): void {
  if (state.get('Namespace', undefined, namespace) || state.pods(namespace).length > 0) return;
  const present = state.list('Namespace').map(({ name }) => name);
  if (present.length === 0) return;
  throw new InputError(`No namespace "${namespace}" at this position. There is ${listOf(present, MOST_SUGGESTIONS)}.`);
}

/** Throws an InputError that says what exists instead. */
export function resolveGroup(state: ClusterState, of: PodGroup): ResolvedGroup {
  const { namespace, workload, service, selector } = of;
  const given = (['workload', 'service', 'selector'] as const).filter((field) => typeof of[field] === 'string');
  if (given.length > 1)
    throw new InputError(`A pod group takes at most one of workload, service and selector, but got ${listOf(given)}.`);
  if (typeof workload === 'string') return workloadGroup(requireWorkload(state, namespace, workload));
  if (typeof service === 'string') return serviceGroup(state, namespace, service);
  const parsed = parseSelector(selector ?? '');
  requireNamespace(state, namespace);
  return { subject: { kind: 'Namespace', name: namespace }, namespace, selector: parsed };
}

/** Finished and terminating pods included. */
export function podsOfGroup(state: ClusterState, { subject, namespace, selector }: ResolvedGroup): readonly Pod[] {
  return selector ? state.pods(namespace).filter((pod) => matches(selector, pod.labels)) : podsOf(state, subject);
}

/** `deployment/web`, `service/web`, `namespace/shop`, or `app=web`. */
export function groupName({ subject, selector }: ResolvedGroup): string {
  return subject.kind === 'Namespace' && selector?.length ? formatSelector(selector) : workloadName(subject);
}
