import { domainOf, type Pod, ZONE_LABEL } from '../kube/index.js';
import type { Draft } from './draft.js';

/** A search reads every node. Replicas in one zone nearly always fare alike, so a few can speak for all. */
const MOST_NODES_IN_A_ZONE = 12;

/** The searches for moves of one purpose that have failed since the plan's last move. */
export class FailedSearches {
  private readonly nodesByPeers = new Map<string, Set<string | undefined>>();

  constructor(private readonly draft: Draft) {}

  add(pod: Pod): void {
    const peers = this.peersOf(pod);
    this.nodesByPeers.set(peers, (this.nodesByPeers.get(peers) ?? new Set()).add(pod.nodeName));
  }

  /** Why the pod gets no search, if its peers have had enough. */
  against(pod: Pod): string | undefined {
    const nodes = this.nodesByPeers.get(this.peersOf(pod));
    return nodes?.size === MOST_NODES_IN_A_ZONE && !nodes.has(pod.nodeName)
      ? `was not tried, after replicas on ${MOST_NODES_IN_A_ZONE} nodes of its zone could not move`
      : undefined;
  }

  private peersOf({ namespace, name, owner, nodeName }: Pod): string {
    const { state, moveCount } = this.draft;
    const node = state.node(nodeName);
    return `${moveCount} ${namespace}/${owner?.kind}/${owner?.name ?? name} ${node && domainOf(node, ZONE_LABEL)}`;
  }
}
