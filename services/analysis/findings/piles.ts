import {
  type ClusterState,
  formatSelector,
  HOSTNAME_LABEL,
  keyOf,
  labelValue,
  type ModelSet,
  matches,
  type Pod,
  podSetOf,
  podsMatching,
  type Ref,
  replicaGroupOf,
  type Service,
  scopes,
  ZONE_LABEL,
} from '../../kube/index.js';
import { zoneOf } from '../disruptions/index.js';
import { type PileUp, pileUpOf, replicaPileUp } from '../rules/concentration.js';
import type { Thresholds } from './thresholds.js';

type Limits = Pick<Thresholds, 'concentrationShare' | 'concentrationNamespacePods'>;

const serviceIndexes = new WeakMap<readonly Service[], ReadonlyMap<string, readonly Service[]>>();

function hasSeveralZones(state: ClusterState): boolean {
  return state.setOf(scopes.kind('Node')).by(zoneOf).count > 1;
}

/** Under the last label of each selector. Of Services with one selector, such as a headless twin, the first stands for all. */
function indexOf(services: readonly Service[]): ReadonlyMap<string, readonly Service[]> {
  const index = new Map<string, Service[]>();
  const selectors = new Set<string>();
  for (const service of services) {
    const last = service.selector?.at(-1);
    if (!last || selectors.size === selectors.add(formatSelector(service.selector ?? [])).size) continue;
    const key = `${last.key}=${last.values[0]}`;
    const others = index.get(key) ?? [];
    if (others.push(service) === 1) index.set(key, others);
  }
  return index;
}

export function servicesOf(state: ClusterState, { namespace, labels }: Pod): Service[] {
  const services = state.list('Service', namespace);
  if (services.length === 0) return [];
  const index = serviceIndexes.get(services) ?? indexOf(services);
  serviceIndexes.set(services, index);
  return Object.keys(labels).flatMap(
    (key) => index.get(`${key}=${labelValue(labels, key)}`)?.filter(({ selector }) => matches(selector, labels)) ?? [],
  );
}

export function ownerCount(state: ClusterState, pods: readonly Pod[]): number {
  return new Set(pods.map((pod) => keyOf(replicaGroupOf(state, pod) ?? pod))).size;
}

function servicePile(state: ClusterState, subject: Ref, share: number): PileUp | undefined {
  const selector = state.get('Service', subject.namespace, subject.name)?.selector;
  const pile = pileUpOf(state, podsMatching(state, subject.namespace ?? '', selector), HOSTNAME_LABEL, share);
  const first = pile?.pods[0];
  return first && servicesOf(state, first).some(({ name }) => name === subject.name) ? pile : undefined;
}

function groupPile(state: ClusterState, group: Ref, share: number, pods: ModelSet<Pod>): PileUp | undefined {
  return (
    replicaPileUp(state, group, HOSTNAME_LABEL, share, pods) ??
    (hasSeveralZones(state) ? replicaPileUp(state, group, ZONE_LABEL, 1, pods) : undefined)
  );
}

/** Of a replica group, a Service or a namespace. The last two count only with several owners, as one has its own finding. */
export function pileOf(state: ClusterState, subject: Ref, limits: Limits, pods?: ModelSet<Pod>): PileUp | undefined {
  const share = limits.concentrationShare;
  if (subject.kind !== 'Service' && subject.kind !== 'Namespace')
    return groupPile(state, subject, share, pods ?? podSetOf(state, subject));
  const pile =
    subject.kind === 'Service'
      ? servicePile(state, subject, share)
      : pileUpOf(state, state.setOf(scopes.kind('Pod', subject.name)), HOSTNAME_LABEL, share);
  const isLargeEnough = pile && (subject.kind === 'Service' || pile.total >= limits.concentrationNamespacePods);
  return isLargeEnough && ownerCount(state, pile.samples) > 1 ? pile : undefined;
}
