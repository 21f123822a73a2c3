import { countOf, listOf, type Pod, qualifiedName, resourcesOf } from '../kube/index.js';
import { evictionRefusal, isSimulated, objectionToBalancing } from '../simulator/index.js';
import type { Draft } from './draft.js';
import type { Loads } from './loads.js';
import { lastReadyOf, objectionToEviction, objectionToSurge } from './movability.js';
import type { Permissions } from './plan.js';
import type { Preferences } from './preferences.js';
import { objectionOfOrder } from './recovery.js';
import type { Relocation, Wish } from './relocation.js';
import { FailedSearches } from './searches.js';
import type { Steered } from './steering.js';

export interface BalancerLimits extends Permissions {
  readonly maxMoves: number;
  readonly namespace?: string;
}

export interface MoveRequest {
  /** The most suitable first. */
  readonly pods: readonly Pod[];
  readonly wishesFor: (pod: Pod) => readonly Wish[] | string;
  readonly reason: string;
  /** A broken rule is worth a short outage of a workload with one replica. */
  readonly mayInterrupt?: boolean;
  readonly mostCordons?: number;
  /** Shared by requests that wish the same of a workload's pods. */
  readonly failed?: FailedSearches;
}

interface FoundMove {
  readonly relocation: Relocation;
  readonly way: Steered;
}

const MOST_REASONS_SHOWN = 4;

/** Makes the moves that nothing forces, and so may decline any of them. */
export class Balancer {
  constructor(
    readonly draft: Draft,
    readonly loads: Loads,
    readonly limits: BalancerLimits,
    /** Where they are a goal. */
    readonly preferences?: Preferences,
  ) {}

  trial<Result>(work: (balancer: Balancer) => Result): Result {
    return this.draft.trial((draft) => work(new Balancer(draft, this.loads, this.limits, this.preferences)));
  }

  /** The wish, for nodes where no preference is met worse. It is the same object where they are no goal. */
  sparingPreferences(pod: Pod, wish: Wish): Wish {
    return this.preferences ? { ...wish, passes: this.preferences.sparedBy(pod) } : wish;
  }

  /** Each wish first for a node that stays within the load limit, then for any. */
  preferringRoom(pod: Pod, wishes: readonly Wish[]): Wish[] {
    return wishes.flatMap((wish) => [this.withRoom(pod, wish), wish]);
  }

  withRoom(pod: Pod, wish: Wish): Wish {
    const weight = this.loads.weightOf(pod) ?? resourcesOf(pod.spec.requests);
    return {
      ...wish,
      accepts: (node, index): boolean => this.loads.hasRoomFor(index, weight) && (wish.accepts?.(node, index) ?? true),
    };
  }

  /** Why no move at all can be added, if that is so. */
  get exhaustion(): string | undefined {
    const { maxMoves } = this.limits;
    return this.draft.moveCount >= maxMoves
      ? `the plan has reached its limit of ${countOf(maxMoves, 'move')}`
      : undefined;
  }

  /** Moves the first of the pods that can be moved. Returns why none could, or undefined. */
  moveOne(request: MoveRequest): string | undefined {
    const found = this.exhaustion ?? this.findMove(request);
    if (typeof found === 'string') return found;
    this.draft.commit(found.relocation, found.way, request.reason, false);
    return undefined;
  }

  /** The move of the first of the pods that can be moved, or why none can. */
  findMove(request: MoveRequest): FoundMove | string {
    const namesByReason = new Map<string, Set<string>>();
    const { failed = new FailedSearches(this.draft) } = request;
    const tried = new Set<string>();
    for (const pod of request.pods) {
      const weight = this.loads.weightOf(pod);
      const likeness = JSON.stringify([
        pod.namespace,
        pod.owner?.name ?? pod.name,
        pod.nodeName,
        pod.labels,
        pod.annotations,
        pod.readyCondition,
        pod.phase,
        weight?.cpuMillis,
        weight?.memoryBytes,
      ]);
      if (tried.has(likeness)) continue;
      tried.add(likeness);
      const reason = this.wayFor(pod, request, failed);
      if (typeof reason !== 'string') return reason;
      const name = qualifiedName(pod);
      namesByReason.set(reason, (namesByReason.get(reason) ?? new Set<string>()).add(name));
    }
    const reasons = [...namesByReason].map(
      ([reason, names]) => `${listOf([...names]).replace(' and ', ' or ')} ${reason}`,
    );
    return reasons.slice(0, MOST_REASONS_SHOWN).join('; ') || 'none of its pods could make a difference';
  }

  /** Why the pod stays, whatever the goal and wherever it might go. */
  objectionTo(pod: Pod): string | undefined {
    const { draft, limits } = this;
    const { state, sandbox } = draft;
    if (limits.namespace !== undefined && pod.namespace !== limits.namespace)
      return `is outside namespace ${limits.namespace}`;
    const objection =
      objectionToBalancing(state, pod, sandbox.profiles)?.reason ??
      objectionToEviction(sandbox, pod, limits) ??
      objectionOfOrder(state, pod);
    if (objection) return objection;
    const doubt = draft.doubts.about(pod);
    return doubt && `might not be replaced by a ready pod, as ${doubt}`;
  }

  private wayFor(
    pod: Pod,
    { wishesFor, mayInterrupt, mostCordons }: MoveRequest,
    failed: FailedSearches,
  ): FoundMove | string {
    const { draft, limits } = this;
    const { state } = draft;
    const wishes = this.objectionTo(pod) ?? failed.against(pod) ?? wishesFor(pod);
    if (typeof wishes === 'string') return wishes;
    const refusal = evictionRefusal(state, pod);
    if (refusal) return `is held, as ${refusal.reason}`;
    const alone = lastReadyOf(state, pod);
    const interruption = alone && objectionToSurge(draft.sandbox, pod);
    // Of a controller that a dump left out, neither the replicas nor the strategy are known.
    if (interruption && !mayInterrupt && !limits.downtime && state.controller(alone)) return interruption;
    const relocation = draft.relocation(pod, alone !== undefined && !interruption);
    const way = relocation.find(wishes, { mostCordons });
    if (typeof way !== 'string') return { relocation, way };
    failed.add(pod);
    return way;
  }
}

/** The pods that are cheapest to move first: with ready siblings, unimportant, and not moved by this plan before. */
export function byEaseOfMoving({ state }: Draft, pods: readonly Pod[]): Pod[] {
  return pods
    .map((pod) => ({
      pod,
      isAlone: Number(lastReadyOf(state, pod) !== undefined),
      isMoved: Number(isSimulated(pod)),
    }))
    .sort((a, b) => a.isMoved - b.isMoved || a.isAlone - b.isAlone || a.pod.spec.priority - b.pod.spec.priority)
    .map(({ pod }) => pod);
}
