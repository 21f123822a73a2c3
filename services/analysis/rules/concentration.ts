import {
  type ClusterState,
  compareRefs,
  desiredOf,
  directOwnerOf,
  domainOf,
  HOSTNAME_LABEL,
  isEligible,
  isMirror,
  isPartial,
  isPlaced,
  ModelSet,
  type Node,
  nodeNameOf,
  nodeTrait,
  ownerRef,
  type Partition,
  type Pod,
  podSetOf,
  podsByTrait,
  type Ref,
} from '../../kube/index.js';

/** Most or all of a group's pods in one domain. */
export interface PileUp {
  readonly topologyKey: string;
  readonly domain: string;
  /** Those in the domain. */
  readonly pods: readonly Pod[];
  /** One of them for each controller. */
  readonly samples: readonly Pod[];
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

function makerOf(pod: Pod): string {
  return pod.owner ? directOwnerOf(pod) : pod.name;
}

function byDomain(state: ClusterState, pods: ModelSet<Pod>, topologyKey: string): Partition<string, Pod> {
  if (topologyKey === HOSTNAME_LABEL) return pods.by(nodeNameOf);
  const domain = nodeTrait(state, `domain ${topologyKey}`, (node) => domainOf(node, topologyKey));
  return podsByTrait(pods, domain);
}

export function hostCount(pods: ModelSet<Pod>): number {
  return pods.where(isSpreadable).by(nodeNameOf).count;
}

/** The domain that holds `leastShare` (over a half) of these pods, and at least two. */
export function pileUpOf(
  state: ClusterState,
  all: ModelSet<Pod> | readonly Pod[],
  topologyKey: string,
  leastShare: number,
): PileUp | undefined {
  const spreadable = (all instanceof ModelSet ? all : ModelSet.of(all)).where(isSpreadable);
  const total = spreadable.size;
  if (total < 2) return undefined;
  const domains = byDomain(state, spreadable, topologyKey);
  const most = domains.largestSize;
  if (most < 2 || most < leastShare * total) return undefined;
  const [domain, fullest] = domains.entries().find(([, { size }]) => size === most) as [string, ModelSet<Pod>];
  const samples = fullest
    .by(makerOf)
    .entries()
    .map(([, made]) => made.list()[0] as Pod);
  return { topologyKey, domain, pods: fullest.list(), samples: samples.sort(compareRefs), total };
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
  const free = pile.samples.filter((pod) => !isHeld(state, pod, pile));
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
  pods: ModelSet<Pod> = podSetOf(state, group),
): PileUp | undefined {
  const pile = pileUpOf(state, pods, topologyKey, leastShare);
  return pile && (desiredOf(state, group) ?? pile.total) > 1 ? pile : undefined;
}
