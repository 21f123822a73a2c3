import {
  type ClusterState,
  formatSelector,
  groupBy,
  HOSTNAME_LABEL,
  keyOf,
  type ModelSet,
  type Pod,
  podSetOf,
  podsMatching,
  type Ref,
  replicaGroupOf,
  type Service,
  scopes,
  selecting,
  ZONE_LABEL,
} from '../../kube/index.js';
import { zoneOf } from '../disruptions/index.js';
import { type PileUp, pileUpOf, replicaPileUp } from '../rules/concentration.js';
import type { Thresholds } from './thresholds.js';

type Limits = Pick<Thresholds, 'concentrationShare' | 'concentrationNamespacePods'>;

function hasSeveralZones(state: ClusterState): boolean {
  return state.setOf(scopes.kind('Node')).by(zoneOf).count > 1;
}

/** Of Services with one selector, such as a headless twin, the first stands for all. */
export function servicesOf(state: ClusterState, { namespace, labels }: Pod): Service[] {
  const services = selecting(state, 'Service', namespace, [labels]);
  return [...groupBy(services, ({ selector = [] }) => formatSelector(selector)).values()].map(([first]) => first);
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
