import { type Node, type Pod, resourcesOf } from '../../kube/index.js';
import type { Draft } from '../draft.js';
import { Evacuation, type Hold, interleaved } from '../evacuation.js';
import type { Loads } from '../loads.js';
import type { Permissions } from '../plan.js';
import type { Wish } from '../relocation.js';
import type { Candidate } from './candidates.js';
import type { Seating } from './seating.js';

/** Nodes to give up, with a place for each of their pods that shows it can be done. */
export interface Choice {
  readonly candidates: readonly Candidate[];
  readonly seating: Seating;
  /** Each pod is steered to its own seat. */
  readonly keepsToSeats?: boolean;
}

export const NO_CHOICE: Choice = { candidates: [], seating: new Map() };

/** The room that is promised to pods which have yet to move. */
class Reservations {
  private readonly byNode = new Map<number, Set<Pod>>();
  private readonly byUid = new Map<string, { readonly pod: Pod; readonly node: number }>();

  constructor(seating: Seating) {
    for (const [pod, node] of seating) {
      this.byNode.set(node, (this.byNode.get(node) ?? new Set<Pod>()).add(pod));
      this.byUid.set(pod.uid, { pod, node });
    }
  }

  /** Returns the node that was reserved. */
  release({ uid }: Pod): number | undefined {
    const seat = this.byUid.get(uid);
    if (seat) this.byNode.get(seat.node)?.delete(seat.pod);
    return seat?.node;
  }

  on(node: number): Iterable<Pod> {
    return this.byNode.get(node) ?? [];
  }
}

/**
 * Cordons the chosen nodes and drains them. The scheduler has its way wherever that leaves the other pods their seats,
 * so that a cluster with room to spare needs little steering.
 */
export function giveUp(
  draft: Draft,
  loads: Loads,
  { candidates, seating, keepsToSeats }: Choice,
  permissions: Permissions,
): Hold[] {
  const reservations = new Reservations(seating);
  const hasRoomFor = (pods: readonly Pod[], index: number): boolean => {
    const weight = { cpuMillis: 0, memoryBytes: 0 };
    for (const { cpuMillis, memoryBytes } of pods.map(({ spec }) => resourcesOf(spec.requests))) {
      weight.cpuMillis += cpuMillis;
      weight.memoryBytes += memoryBytes;
    }
    return loads.hasRoomFor(index, weight);
  };
  const wishesFor = (pod: Pod): Wish[] => {
    const seat = reservations.release(pod);
    const weight = resourcesOf(pod.spec.requests);
    const fits = (_: Node, index: number): boolean => loads.hasRoomFor(index, weight);
    const leavesSeats = (node: Node, index: number): boolean =>
      fits(node, index) && hasRoomFor([pod, ...reservations.on(index)], index);
    const isSeat = (node: Node, index: number): boolean => index === seat && fits(node, index);
    return [...(keepsToSeats ? [isSeat] : []), leavesSeats, fits].flatMap((accepts) => [
      { accepts },
      { accepts, mayConcentrate: true },
    ]);
  };
  const inTurn = (pods: readonly Pod[]): Pod[] => interleaved(pods).sort((a, b) => loads.sizeOf(b) - loads.sizeOf(a));
  const names = candidates.map(({ node }) => node.name);
  draft.setCordons(names, true);
  const evacuation = new Evacuation(draft, { ...permissions, comeBack: false, inTurn, wishesFor });
  evacuation.empty(names);
  draft.agenda.onNodes('MAINTAIN', names, (name) => `${name} is empty: it can be removed`);
  return evacuation.holds;
}
