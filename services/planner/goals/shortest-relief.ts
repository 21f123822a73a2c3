import { isActive, type Pod } from '../../kube/index.js';
import { evictionRefusal, type Sandbox } from '../../simulator/index.js';
import type { Balancer } from '../balancer.js';
import { isInService } from '../loads.js';
import { Room } from '../room.js';

/** A move between two nodes, by index. */
export interface Shift {
  readonly pod: Pod;
  readonly from: number;
  readonly to: number;
}

/** Beyond this size a search would not finish, and there is enough choice of nodes to do well without one. */
const MOST_NODES = 16;
const MOST_PODS = 300;
const MOST_STEPS = 20_000;
/** Moves beyond the fewest conceivable, such as those that only make room. */
const MOST_DETOURS = 3;
const MOST_OFFERS = 12;
/** cpu and memory. */
const LIMITED_RESOURCES: readonly number[] = [0, 1];

export function isSearchable({ snapshot, state }: Sandbox): boolean {
  return snapshot.nodes.length <= MOST_NODES && state.pods().length <= MOST_PODS;
}

/** Iterative deepening over sequences of moves, in which each pod moves at most once. */
class ReliefSearch {
  private readonly shifts: Shift[] = [];
  private readonly moved = new Set<Pod>();
  private readonly seen = new Set<string>();
  private steps = 0;

  /** `movable` is by node, each list with the largest pod first. */
  constructor(
    private readonly room: Room,
    private readonly movable: ReadonlyMap<number, readonly Pod[]>,
  ) {}

  *within(mostMoves: number): Generator<Shift[]> {
    const fewest = this.need();
    if (fewest === 0 || !this.hasRoomInAll()) return;
    for (let length = fewest; length <= Math.min(mostMoves, fewest + MOST_DETOURS); length++) {
      this.seen.clear();
      yield* this.extend(length);
    }
  }

  private hasRoomInAll(): boolean {
    const frees = [...this.movable.keys()].map((node) => this.room.free[node] as number[]);
    return LIMITED_RESOURCES.every((at) => frees.reduce((sum, free) => sum + (free[at] as number), 0) >= 0);
  }

  private need(): number {
    return [...this.movable.keys()].reduce((sum, node) => sum + this.needOf(node), 0);
  }

  /** The fewest pods that the node must give up, if any pod could go anywhere. */
  private needOf(node: number): number {
    const counts = LIMITED_RESOURCES.map((at) => {
      let free = this.room.free[node]?.[at] ?? 0;
      if (free >= 0) return 0;
      const amounts = this.staying(node).map((pod) => this.room.demandOf(pod)[at] as number);
      for (const [before, amount] of amounts.sort((a, b) => b - a).entries()) {
        free += amount;
        if (free >= 0) return before + 1;
      }
      return Number.POSITIVE_INFINITY;
    });
    return Math.max(...counts);
  }

  private staying(node: number): Pod[] {
    return this.movable.get(node)?.filter((pod) => !this.moved.has(pod)) ?? [];
  }

  private *extend(movesLeft: number): Generator<Shift[]> {
    const { room, shifts, moved } = this;
    const need = this.need();
    if (need === 0 && movesLeft === 0) yield [...shifts];
    if (need === 0 || need > movesLeft) return;
    const position = shifts
      .map(({ pod, from, to }) => `${room.demandOf(pod)} ${pod.owner?.name} ${from}>${to}`)
      .sort()
      .join();
    if (this.seen.has(position)) return;
    this.seen.add(position);
    for (const from of this.movable.keys()) {
      const needBefore = this.needOf(from);
      if (needBefore === 0 && need === movesLeft) continue;
      for (const pod of this.staying(from)) {
        if (this.steps++ > MOST_STEPS) return;
        moved.add(pod);
        room.addFree(pod, from, 1);
        const mayFinish = need - needBefore + this.needOf(from) < movesLeft;
        for (const to of mayFinish ? room.nodesFor(pod) : []) {
          room.book(pod, to);
          shifts.push({ pod, from, to });
          yield* this.extend(movesLeft - 1);
          shifts.pop();
          room.cancel(pod, to);
        }
        room.addFree(pod, from, -1);
        moved.delete(pod);
      }
    }
  }
}

/** A few ways to bring every node to the limit in at most `mostMoves`, the shortest first. */
export function* shortestReliefs(balancer: Balancer, mostMoves: number): Generator<Shift[]> {
  const { loads, draft } = balancer;
  const { nodes, podsByNode } = draft.sandbox.snapshot;
  if (mostMoves <= 0 || nodes.every((_, index) => loads.excessOf(index) === 0)) return;
  const isMovable = (pod: Pod): boolean =>
    isActive(pod) && !!loads.weightOf(pod) && !balancer.objectionTo(pod) && !evictionRefusal(draft.state, pod);
  const movable = new Map(
    nodes.flatMap((node, index) =>
      isInService(node) ? [[index, podsByNode[index]?.filter(isMovable) ?? []] as const] : [],
    ),
  );
  const room = new Room(draft.sandbox, loads, [...movable.values()].flat());
  for (const pods of movable.values()) pods.sort((a, b) => loads.sizeOf(b) - loads.sizeOf(a));
  let offers = 0;
  for (const shifts of new ReliefSearch(room, movable).within(mostMoves)) {
    yield shifts;
    if (++offers === MOST_OFFERS) return;
  }
}
