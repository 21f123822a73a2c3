import {
  type ClusterState,
  compareRefs,
  crossesNamespaces,
  HOSTNAME_LABEL,
  isPartial,
  isPlaced,
  keyOf,
  type ModelSet,
  type Pod,
  type PodAffinityTerm,
  podsMatching,
  scopes,
  termSelects,
} from '../../kube/index.js';
import { type Anchor, anchorOf, anchorsFitting, byAnchor } from './anchors.js';
import { domainNamed } from './domains.js';

/** Pods that share a domain although one required anti-affinity term forbids it, whoever owns them. */
export interface AntiAffinityConflict {
  readonly term: PodAffinityTerm;
  readonly domain: string;
  /** Two or more: those that carry the term, and those that it selects. */
  readonly pods: readonly Pod[];
}

type PlacedPod = Pod & { readonly nodeName: string };
type TermTest = (term: PodAffinityTerm, carrier: Pod) => boolean;

function isByHost({ topologyKey }: PodAffinityTerm): boolean {
  return topologyKey === HOSTNAME_LABEL;
}

function isWide(term: PodAffinityTerm): boolean {
  return !isByHost(term);
}

function anyTerm(): boolean {
  return true;
}

function anchorOfTerm(term: PodAffinityTerm, { namespace }: Pod): Anchor {
  return anchorOf(crossesNamespaces(term) ? undefined : namespace, term.selector);
}

function wideAnchorsOf(carrier: Pod): Anchor[] {
  return carrier.spec.requiredAntiAffinity?.filter(isWide).map((term) => anchorOfTerm(term, carrier)) ?? [];
}

function wideCarriers(state: ClusterState): ReadonlyMap<Anchor, ModelSet<Pod>> {
  return byAnchor(state.setOf(scopes.podsWithWideAntiAffinity()), wideAnchorsOf);
}

/** By namespace and name. */
function wideCarriersAt(state: ClusterState, anchors: readonly Anchor[]): readonly Pod[] {
  const anchored = wideCarriers(state);
  const lists = anchors.map((anchor) => anchored.get(anchor)?.list()).filter((list) => list !== undefined);
  return lists.length > 1 ? [...new Set(lists.flat())].sort(compareRefs) : (lists[0] ?? []);
}

function candidatesFor(state: ClusterState, term: PodAffinityTerm, namespace: string, domain: string): readonly Pod[] {
  if (isByHost(term)) return state.unfinishedPodsOn(domain);
  return crossesNamespaces(term) ? state.pods() : podsMatching(state, namespace, term.selector).list();
}

/** Whether the term, of a pod in this namespace and domain, is against `other`. */
function isTarget(state: ClusterState, term: PodAffinityTerm, namespace: string, domain: string, other: Pod): boolean {
  // A partial pod's labels are unknown, and a selector may match by their absence.
  if (!termSelects(state, term, namespace, other) || !isPlaced(other) || isPartial(other)) return false;
  return domain === domainNamed(state, other.nodeName, term.topologyKey);
}

function targetsOf(state: ClusterState, term: PodAffinityTerm, namespace: string, domain: string): Pod[] {
  return candidatesFor(state, term, namespace, domain).filter((pod) => isTarget(state, term, namespace, domain, pod));
}

function repels(state: ClusterState, carrier: Pod, other: Pod, counts: TermTest): boolean {
  const terms = carrier.spec.requiredAntiAffinity;
  if (!terms || !isPlaced(carrier) || other.uid === carrier.uid) return false;
  return terms.some((term) => {
    const domain = counts(term, carrier) ? domainNamed(state, carrier.nodeName, term.topologyKey) : undefined;
    return domain !== undefined && isTarget(state, term, carrier.namespace, domain, other);
  });
}

function repelledBy(state: ClusterState, carrier: PlacedPod, counts: TermTest): Pod[] {
  const targets = carrier.spec.requiredAntiAffinity?.flatMap((term) => {
    const domain = counts(term, carrier) ? domainNamed(state, carrier.nodeName, term.topologyKey) : undefined;
    return domain === undefined ? [] : targetsOf(state, term, carrier.namespace, domain);
  });
  return targets?.filter(({ uid }) => uid !== carrier.uid) ?? [];
}

/** Replicas carry the same term, so its targets in a domain are sought once for all of them. */
function conflictsFrom(
  state: ClusterState,
  carriers: Iterable<Pod>,
  counts: TermTest,
  within?: string,
): AntiAffinityConflict[] {
  const targetsByRule = new Map<string, readonly Pod[]>();
  const found = new Map<string, { term: PodAffinityTerm; domain: string; pods: Pod[] }>();
  for (const carrier of carriers) {
    if (!isPlaced(carrier)) continue;
    for (const term of carrier.spec.requiredAntiAffinity ?? []) {
      const domain = counts(term, carrier) ? domainNamed(state, carrier.nodeName, term.topologyKey) : undefined;
      if (domain === undefined || (within && domain !== domainNamed(state, within, term.topologyKey))) continue;
      const rule = JSON.stringify([carrier.namespace, domain, term]);
      const targets = targetsByRule.get(rule) ?? targetsOf(state, term, carrier.namespace, domain);
      targetsByRule.set(rule, targets);
      if (targets.every(({ uid }) => uid === carrier.uid)) continue;
      const conflict = found.get(rule) ?? { term, domain, pods: [...targets] };
      conflict.pods.push(carrier);
      found.set(rule, conflict);
    }
  }
  return [...found.values()].map(({ term, domain, pods }) => ({
    term,
    domain,
    pods: [...new Map(pods.map((pod) => [keyOf(pod), pod])).values()].sort(compareRefs),
  }));
}

/** Every conflict in the cluster, or those over the terms of one namespace's pods. */
export function antiAffinityConflicts(state: ClusterState, namespace?: string): AntiAffinityConflict[] {
  const carriers = state.members(scopes.podsWithAffinity());
  return conflictsFrom(
    state,
    namespace === undefined ? carriers : carriers.filter((pod) => pod.namespace === namespace),
    anyTerm,
  );
}

/** The anchors of the wide terms that the pods on a node carry, or that may select them. */
export function wideAnchorsOn(state: ClusterState, nodeName: string): Anchor[] {
  const anchored = wideCarriers(state);
  const pods = anchored.size > 0 ? state.unfinishedPodsOn(nodeName) : [];
  const anchors = new Set(pods.flatMap((pod) => [...wideAnchorsOf(pod), ...anchorsFitting(pod)]));
  return [...anchors].filter((anchor) => anchored.has(anchor));
}

/** The conflicts in the domains that a node belongs to. Of the pods on other nodes, the terms of `carriers` count. */
export function antiAffinityConflictsAround(
  state: ClusterState,
  nodeName: string,
  carriers: readonly Pod[] = state.members(scopes.podsWithWideAntiAffinity()),
): AntiAffinityConflict[] {
  const afar = carriers.filter((pod) => pod.nodeName !== nodeName);
  return conflictsFrom(state, [...state.unfinishedPodsOn(nodeName), ...afar], anyTerm, nodeName);
}

/** At least the conflicts that a pod on this node is part of. */
export function antiAffinityConflictsNear(state: ClusterState, nodeName: string): AntiAffinityConflict[] {
  return antiAffinityConflictsAround(state, nodeName, wideCarriersAt(state, wideAnchorsOn(state, nodeName)));
}

/** The conflicts over a zone, or another domain wider than one host, whose terms have this anchor. */
export function wideConflictsAt(state: ClusterState, anchor: Anchor): AntiAffinityConflict[] {
  const counts: TermTest = (term, carrier) => isWide(term) && anchorOfTerm(term, carrier) === anchor;
  return conflictsFrom(state, wideCarriersAt(state, [anchor]), counts);
}

/** The first pair settles it, however many pods are crowded there. */
export function hasConflictOnHost(state: ClusterState, nodeName: string): boolean {
  const pods = state.unfinishedPodsOn(nodeName);
  return pods.some(
    (carrier) => carrier.spec.requiredAntiAffinity && pods.some((other) => repels(state, carrier, other, isByHost)),
  );
}

function mayBeOpposed(state: ClusterState, pod: Pod): pod is PlacedPod {
  return isPlaced(pod) && state.setOf(scopes.podsWithAffinity()).size > 0;
}

function opponentsBy(state: ClusterState, pod: PlacedPod, counts: TermTest, neighbours: readonly Pod[]): Pod[] {
  const found = repelledBy(state, pod, counts);
  const afar = wideCarriers(state).size > 0 ? wideCarriersAt(state, anchorsFitting(pod)) : [];
  for (const carriers of [neighbours, afar])
    for (const carrier of carriers) if (repels(state, carrier, pod, counts)) found.push(carrier);
  return found.length > 1 ? [...new Map(found.map((other) => [other.uid, other])).values()] : found;
}

/** The pods that this one may not be with, by its terms or by theirs, and is. */
export function opponentsOf(state: ClusterState, pod: Pod): Pod[] {
  return mayBeOpposed(state, pod) ? opponentsBy(state, pod, anyTerm, state.unfinishedPodsOn(pod.nodeName)) : [];
}

/** Its own node and those of its opponents, or none if it has no opponent. On its own node, the first settles it. */
export function nodesOpposing(state: ClusterState, pod: Pod): string[] {
  if (!mayBeOpposed(state, pod)) return [];
  const afar = opponentsBy(state, pod, isWide, []).flatMap(({ nodeName }) => nodeName ?? []);
  const isOpponent = (other: Pod): boolean =>
    repels(state, pod, other, isByHost) || repels(state, other, pod, isByHost);
  return afar.length > 0 || state.unfinishedPodsOn(pod.nodeName).some(isOpponent) ? [pod.nodeName, ...afar] : [];
}
