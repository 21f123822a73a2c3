import {
  type ClusterState,
  compareRefs,
  groupBy,
  HOSTNAME_LABEL,
  isPartial,
  isPlaced,
  keyOf,
  type Pod,
  type PodAffinityTerm,
  scopes,
  termSelects,
} from '../../kube/index.js';
import { domainNamed } from './domains.js';

/** Pods that share a domain although one required anti-affinity term forbids it, whoever owns them. */
export interface AntiAffinityConflict {
  readonly term: PodAffinityTerm;
  readonly domain: string;
  /** Two or more: those that carry the term, and those that it selects. */
  readonly pods: readonly Pod[];
}

function crossesNamespaces({ namespaces, namespaceSelector }: PodAffinityTerm): boolean {
  return namespaces !== undefined || namespaceSelector !== undefined;
}

function candidatesFor(state: ClusterState, term: PodAffinityTerm, carrier: Pod, nodeName: string): readonly Pod[] {
  if (term.topologyKey === HOSTNAME_LABEL) return state.unfinishedPodsOn(nodeName);
  return state.pods(crossesNamespaces(term) ? undefined : carrier.namespace);
}

function isRepelled(state: ClusterState, term: PodAffinityTerm, carrier: Pod, other: Pod): boolean {
  if (!termSelects(state, term, carrier.namespace, other) || other.uid === carrier.uid) return false;
  // A partial pod's labels are unknown, and a selector may match by their absence.
  if (!isPlaced(carrier) || !isPlaced(other) || isPartial(other)) return false;
  const domain = domainNamed(state, carrier.nodeName, term.topologyKey);
  return domain !== undefined && domain === domainNamed(state, other.nodeName, term.topologyKey);
}

function repelledBy(state: ClusterState, term: PodAffinityTerm, carrier: Pod): Pod[] {
  if (!isPlaced(carrier)) return [];
  return candidatesFor(state, term, carrier, carrier.nodeName).filter((other) =>
    isRepelled(state, term, carrier, other),
  );
}

function conflictsFrom(state: ClusterState, carriers: Iterable<Pod>, within?: string): AntiAffinityConflict[] {
  const found = new Map<string, { term: PodAffinityTerm; domain: string; pods: Map<string, Pod> }>();
  for (const carrier of carriers) {
    if (!isPlaced(carrier)) continue;
    for (const term of carrier.spec.requiredAntiAffinity ?? []) {
      const domain = domainNamed(state, carrier.nodeName, term.topologyKey);
      if (domain === undefined || (within && domain !== domainNamed(state, within, term.topologyKey))) continue;
      const repelled = repelledBy(state, term, carrier);
      if (repelled.length === 0) continue;
      const key = JSON.stringify([carrier.namespace, domain, term]);
      const conflict = found.get(key) ?? { term, domain, pods: new Map() };
      for (const pod of [carrier, ...repelled]) conflict.pods.set(keyOf(pod), pod);
      found.set(key, conflict);
    }
  }
  return [...found.values()].map(({ term, domain, pods }) => ({
    term,
    domain,
    pods: [...pods.values()].sort(compareRefs),
  }));
}

/** Every conflict in the cluster, or those over the terms of one namespace's pods. */
export function antiAffinityConflicts(state: ClusterState, namespace?: string): AntiAffinityConflict[] {
  const carriers = state.members(scopes.podsWithAffinity());
  return conflictsFrom(
    state,
    namespace === undefined ? carriers : carriers.filter((pod) => pod.namespace === namespace),
  );
}

/** The conflicts in the domains that a node belongs to. */
export function antiAffinityConflictsAround(state: ClusterState, nodeName: string): AntiAffinityConflict[] {
  const wide = state.members(scopes.podsWithWideAntiAffinity()).filter((pod) => pod.nodeName !== nodeName);
  return conflictsFrom(state, [...state.unfinishedPodsOn(nodeName), ...wide], nodeName);
}

const carrierIndexes = new WeakMap<readonly Pod[], Map<string | undefined, Pod[]>>();

/** The pods whose terms over a zone, or another wide domain, may select pods of this namespace. */
function wideCarriersFacing(state: ClusterState, namespace: string): (readonly Pod[])[] {
  const carriers = state.members(scopes.podsWithWideAntiAffinity());
  if (carriers.length === 0) return [];
  const index =
    carrierIndexes.get(carriers) ??
    groupBy(carriers, (pod) => (pod.spec.requiredAntiAffinity?.some(crossesNamespaces) ? undefined : pod.namespace));
  carrierIndexes.set(carriers, index);
  return [index.get(namespace) ?? [], index.get(undefined) ?? []];
}

/** The pods that this one may not be with, by its terms or by theirs, and is. */
export function opponentsOf(state: ClusterState, pod: Pod): Pod[] {
  if (!isPlaced(pod) || state.setOf(scopes.podsWithAffinity()).size === 0) return [];
  const found = pod.spec.requiredAntiAffinity?.flatMap((term) => repelledBy(state, term, pod)) ?? [];
  for (const carriers of [state.unfinishedPodsOn(pod.nodeName), ...wideCarriersFacing(state, pod.namespace)])
    for (const carrier of carriers)
      if (carrier.spec.requiredAntiAffinity?.some((term) => isRepelled(state, term, carrier, pod))) found.push(carrier);
  return found.length > 1 ? [...new Map(found.map((other) => [other.uid, other])).values()] : found;
}
