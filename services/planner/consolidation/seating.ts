import type { Pod } from '../../kube/index.js';
import type { Room } from '../room.js';

/** A node, by index, for each pod that must move. */
export type Seating = ReadonlyMap<Pod, number>;

/** Packs pods into a room's nodes: the largest first, each where it fits most tightly, going back where that fails. */
export class Usher {
  /** How many nodes have been looked at, in all calls. */
  effort: number = 0;

  constructor(private readonly room: Room) {}

  /** Adds `pods` to `seated`, off the `closed` nodes. Returns the first pod that found no seat, if it cannot. */
  seat(pods: readonly Pod[], seated: Seating, closed: ReadonlySet<number>, mostRetreats: number): Seating | Pod {
    const { room } = this;
    const queue = pods.toSorted((a, b) => room.loads.sizeOf(b) - room.loads.sizeOf(a));
    const seating = new Map(seated);
    let misfit: Pod | undefined;
    let retreats = 0;
    const seatFrom = (at: number): boolean => {
      const pod = queue[at];
      if (!pod) return true;
      this.effort += room.free.length;
      const tried = new Set<string>();
      for (const node of room.nodesFor(pod)) {
        if (closed.has(node) || tried.has(String(room.free[node]))) continue;
        tried.add(String(room.free[node]));
        room.book(pod, node);
        seating.set(pod, node);
        if (seatFrom(at + 1)) return true;
        room.cancel(pod, node);
        seating.delete(pod);
        if (++retreats > mostRetreats) break;
      }
      misfit ??= pod;
      return false;
    };
    for (const [pod, node] of seated) room.book(pod, node);
    const isSeated = seatFrom(0);
    for (const [pod, node] of seating) room.cancel(pod, node);
    return isSeated ? seating : (misfit as Pod);
  }
}
