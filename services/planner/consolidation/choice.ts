import { compareText, type Node, type Pod, type Resources, resourcesOf } from '../../kube/index.js';
import type { Draft } from '../draft.js';
import { Evacuation, type Hold, interleaved } from '../evacuation.js';
import { type Loads, NOTHING } from '../loads.js';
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
  private readonly byNode = new Map<number, Resources>();
  private readonly seats = new Map<string, number>();

  constructor(seating: Seating) {
    for (const [pod, node] of seating) {
      this.seats.set(pod.uid, node);
      this.byNode.set(node, this.with(node, resourcesOf(pod.spec.requests)));
    }
  }

  /** Returns the node that was reserved. */
  release({ uid, spec }: Pod): number | undefined {
    const node = this.seats.get(uid);
    if (node !== undefined) this.byNode.set(node, this.with(node, resourcesOf(spec.requests), -1));
    this.seats.delete(uid);
    return node;
  }

  /** What is reserved on the node, with `change` added or, by `sign`, taken away. */
  with(node: number, change: Resources, sign: 1 | -1 = 1): Resources {
    const { cpuMillis, memoryBytes } = this.byNode.get(node) ?? NOTHING;
    return { cpuMillis: cpuMillis + sign * change.cpuMillis, memoryBytes: memoryBytes + sign * change.memoryBytes };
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
  const wishesFor = (pod: Pod): Wish[] => {
    const seat = reservations.release(pod);
    const weight = resourcesOf(pod.spec.requests);
    const fits = (_: Node, index: number): boolean => loads.hasRoomFor(index, weight);
    const leavesSeats = (_: Node, index: number): boolean => loads.hasRoomFor(index, reservations.with(index, weight));
    const isSeat = (node: Node, index: number): boolean => index === seat && fits(node, index);
    return [...(keepsToSeats ? [isSeat] : []), leavesSeats, fits].flatMap((accepts) => [
      { accepts },
      { accepts, mayConcentrate: true },
    ]);
  };
  const inTurn = (pods: readonly Pod[]): Pod[] => interleaved(pods).sort((a, b) => loads.sizeOf(b) - loads.sizeOf(a));
  const names = candidates.map(({ node }) => node.name).sort(compareText);
  draft.setCordons(names, true);
  const evacuation = new Evacuation(draft, { ...permissions, comeBack: false, inTurn, wishesFor });
  evacuation.empty(names);
  draft.agenda.onNodes('MAINTAIN', names, (name) => `${name} is empty: it can be removed`);
  return evacuation.holds;
}
