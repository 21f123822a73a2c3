import {
  type ClusterState,
  desiredOf,
  domainOf,
  HOSTNAME_LABEL,
  isEligible,
  isMirror,
  isPartial,
  isPlaced,
  type Node,
  ownerRef,
  type Pod,
  podsOf,
  type Ref,
} from '../../kube/index.js';
import { domainNamed } from './domains.js';

/** Most or all of a group's pods in one domain. */
export interface PileUp {
  readonly topologyKey: string;
  readonly domain: string;
  /** Those in the domain. */
  readonly pods: readonly Pod[];
  readonly total: number;
}

/** It runs to completion: its end is no loss, and where it runs is no risk. */
export function isBatch(pod: Pod): boolean {
  return pod.spec.restartPolicy !== undefined || pod.owner?.kind === 'Job';
}

/** It belongs to its node, and goes nowhere else. */
export function isNodeBound(pod: Pod): boolean {
  return pod.owner?.kind === 'DaemonSet' || isMirror(pod);
}

/** A long-running pod that the scheduler placed, or could have. */
export function isSpreadable(pod: Pod): pod is Pod & { readonly nodeName: string } {
  return isPlaced(pod) && !isBatch(pod) && !isNodeBound(pod) && !isPartial(pod);
}

/** The domain that holds `leastShare` (over a half) of these pods, and at least two. */
export function pileUpOf(
  state: ClusterState,
  all: readonly Pod[],
  topologyKey: string,
  leastShare: number,
): PileUp | undefined {
  const byDomain = new Map<string | undefined, Pod[]>();
  let fullest: Pod[] = [];
  let domain: string | undefined;
  let total = 0;
  for (const pod of all) {
    if (!isSpreadable(pod)) continue;
    const own = domainNamed(state, pod.nodeName, topologyKey);
    const pods = byDomain.get(own) ?? [];
    if (pods.push(pod) === 1) byDomain.set(own, pods);
    if (pods.length > fullest.length) [fullest, domain] = [pods, own];
    // A group that is well spread shows it after a few pods.
    if (all.length - (++total - fullest.length) < leastShare * all.length) return undefined;
  }
  if (domain === undefined || fullest.length < 2 || fullest.length < leastShare * total) return undefined;
  return { topologyKey, domain, pods: fullest, total };
}

/** Its own spec keeps it with the others: a pin, required affinity, or a claim that one node must mount for all. */
function isHeld(state: ClusterState, pod: Pod, { topologyKey, pods }: PileUp): boolean {
  if (pod.owner && state.controller(ownerRef(pod.owner, pod.namespace))?.template?.nodeName) return true;
  if (pod.spec.requiredAffinity?.some((term) => [topologyKey, HOSTNAME_LABEL].includes(term.topologyKey))) return true;
  return (pod.spec.claimNames ?? []).some((name) => {
    const modes = state.get('PersistentVolumeClaim', pod.namespace, name)?.accessModes;
    const isForOneNode = modes?.every((mode) => mode.startsWith('ReadWriteOnce'));
    return isForOneNode && pods.every((other) => other.spec.claimNames?.includes(name));
  });
}

/** A node in another domain that one of the pods could go to, capacity aside. */
export function wayOut(state: ClusterState, pile: PileUp, among: readonly Node[] = state.nodes()): Node | undefined {
  const oneOfEach = new Map(pile.pods.map((pod) => [pod.owner?.name ?? pod.name, pod]));
  const free = [...oneOfEach.values()].filter((pod) => !isHeld(state, pod, pile));
  if (free.length === 0) return undefined;
  return among.find(
    (node) =>
      (domainOf(node, pile.topologyKey) ?? pile.domain) !== pile.domain &&
      free.some(({ spec }) => isEligible(spec, node)),
  );
}

/** As `pileUpOf`, for replicas. The surge pod of a workload that wants only one is no second replica. */
export function replicaPileUp(
  state: ClusterState,
  group: Ref,
  topologyKey: string,
  leastShare: number,
  pods: readonly Pod[] = podsOf(state, group),
): PileUp | undefined {
  const pile = pileUpOf(state, pods, topologyKey, leastShare);
  return pile && (desiredOf(state, group) ?? pile.total) > 1 ? pile : undefined;
}
