import {
  type ClusterState,
  domainOf,
  formatSelector,
  HOSTNAME_LABEL,
  keyOf,
  labelValue,
  matches,
  type Node,
  type Pod,
  podsOf,
  type Ref,
  replicaGroupOf,
  type Service,
  ZONE_LABEL,
} from '../../kube/index.js';
import { isSpreadable, type PileUp, pileUpOf, replicaPileUp } from '../rules/concentration.js';
import type { Thresholds } from './thresholds.js';

type Limits = Pick<Thresholds, 'concentrationShare' | 'concentrationNamespacePods'>;

const zoneCounts = new WeakMap<readonly Node[], number>();
const serviceIndexes = new WeakMap<readonly Service[], ReadonlyMap<string, readonly Service[]>>();

function hasSeveralZones(state: ClusterState): boolean {
  const nodes = state.nodes();
  const count = zoneCounts.get(nodes) ?? new Set(nodes.flatMap((node) => domainOf(node, ZONE_LABEL) ?? [])).size;
  zoneCounts.set(nodes, count);
  return count > 1;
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
  const pods = selector ? state.pods(subject.namespace).filter(({ labels }) => matches(selector, labels)) : [];
  const pile = pileUpOf(state, pods, HOSTNAME_LABEL, share);
  const first = pile?.pods[0];
  return first && servicesOf(state, first).some(({ name }) => name === subject.name) ? pile : undefined;
}

function groupPile(state: ClusterState, group: Ref, share: number, pods: readonly Pod[]): PileUp | undefined {
  const byHost = replicaPileUp(state, group, HOSTNAME_LABEL, share, pods);
  const byZone = byHost ? undefined : replicaPileUp(state, group, ZONE_LABEL, 1, pods);
  return byHost ?? (byZone && hasSeveralZones(state) ? byZone : undefined);
}

/** Of a replica group, a Service or a namespace. The last two count only with several owners, as one has its own finding. */
export function pileOf(state: ClusterState, subject: Ref, limits: Limits, pods?: readonly Pod[]): PileUp | undefined {
  const share = limits.concentrationShare;
  if (subject.kind !== 'Service' && subject.kind !== 'Namespace')
    return groupPile(state, subject, share, pods ?? podsOf(state, subject));
  const pile =
    subject.kind === 'Service'
      ? servicePile(state, subject, share)
      : pileUpOf(state, state.pods(subject.name), HOSTNAME_LABEL, share);
  const isLargeEnough = pile && (subject.kind === 'Service' || pile.total >= limits.concentrationNamespacePods);
  return isLargeEnough && ownerCount(state, pile.pods) > 1 ? pile : undefined;
}

/** On how many nodes the pods are, counted up to `most`. */
export function nodesSpanned(pods: readonly Pod[], most: number): number {
  const nodeNames: string[] = [];
  for (const pod of pods)
    if (isSpreadable(pod) && !nodeNames.includes(pod.nodeName) && nodeNames.push(pod.nodeName) === most) break;
  return nodeNames.length;
}
