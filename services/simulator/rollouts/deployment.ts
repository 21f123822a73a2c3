// Upstream: pkg/controller/deployment/{rolling,recreate,sync}.go, and pkg/controller/replicaset.
import {
  type ClusterState,
  type Controller,
  controllersUnder,
  groupBy,
  isActive,
  isFinished,
  isReady,
  keyOf,
  ownerRef,
  type Pod,
  podsOf,
  type Ref,
  refOf,
  resolveCount,
  scopes,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { scaleDownOrder } from '../scale-down-order.js';
import { type Blueprint, blueprintOf } from './blueprint.js';
import { Rollout, type Standing, type Terms } from './rollout.js';

export const REVISION_ANNOTATION = 'deployment.kubernetes.io/revision';

interface ReplicaSet {
  readonly ref: Ref;
  readonly blueprint?: Blueprint;
  desired: number;
}

export function revisionOf(controller: Controller | undefined): number {
  return Number(controller?.annotations?.[REVISION_ANNOTATION]) || 0;
}

function total(sets: readonly ReplicaSet[], countOf: (set: ReplicaSet) => number = ({ desired }) => desired): number {
  return sets.reduce((sum, set) => sum + countOf(set), 0);
}

function activePodsOf(state: ClusterState, { ref }: ReplicaSet): Pod[] {
  return state.members(scopes.podsOwnedBy(ref)).filter(isActive);
}

/** Oldest first. A workload with none beneath it is its own. */
function replicaSetsOf(state: ClusterState, workload: Ref): ReplicaSet[] {
  const podsByOwner = groupBy(podsOf(state, workload).filter(isActive), ({ owner }) => owner?.name);
  const named = [...podsByOwner.values()].flatMap(([pod]) => (pod?.owner ? ownerRef(pod.owner, pod.namespace) : []));
  const refs = new Map([...controllersUnder(state, workload), ...named].map((ref) => [ref.name, refOf(ref)]));
  return (refs.size > 0 ? [...refs.values()] : [workload])
    .map((ref) => {
      const controller = state.controller(ref);
      const pods = podsByOwner.get(ref.name) ?? [];
      const desired = ref === workload ? 0 : (controller?.desired ?? pods.length);
      const bornMs = controller?.createdAtMs ?? pods[0]?.createdAtMs ?? 0;
      return {
        ref,
        desired,
        bornMs,
        revision: revisionOf(controller),
        blueprint: blueprintOf(state, controller, pods),
      };
    })
    .sort((a, b) => a.revision - b.revision || a.bornMs - b.bornMs);
}

/** A Deployment, and any other workload whose replicas are interchangeable. */
export class DeploymentRollout extends Rollout {
  private readonly replicas: number;
  private readonly surge: number;
  private readonly unavailable: number;
  private readonly old: ReplicaSet[];
  private readonly newest: ReplicaSet;

  constructor(state: ClusterState, workload: Ref, terms: Terms, isRescaled: boolean) {
    super(workload, terms);
    this.replicas = terms.desired ?? 0;
    const rolls = terms.strategy !== 'Recreate';
    this.surge = rolls ? resolveCount(terms.maxSurge ?? '25%', this.replicas, Math.ceil) : 0;
    const unavailable = resolveCount(terms.maxUnavailable ?? '25%', this.replicas, Math.floor);
    this.unavailable = Math.min(unavailable + this.surge === 0 ? 1 : unavailable, this.replicas);
    const sets = replicaSetsOf(state, workload);
    this.newest = sets.pop() as ReplicaSet;
    this.old = sets.filter(({ desired }) => desired > 0);
    if (isRescaled) this.rescale();
  }

  get limit(): string {
    return `maxUnavailable comes to ${this.unavailable}`;
  }

  advance(aftermath: Aftermath): void {
    const { state } = aftermath;
    if (this.terms.paused) this.holdStill();
    else if (this.terms.strategy === 'Recreate') this.recreate(state);
    else while (this.scaleUp() || this.scaleDown(state));
    for (const set of [...this.old, this.newest]) this.sync(aftermath, set);
  }

  standing(state: ClusterState): Standing {
    const current = activePodsOf(state, this.newest);
    const outdated = this.old.flatMap((set) => activePodsOf(state, set));
    return this.terms.paused
      ? { wanted: this.replicas, current: [...current, ...outdated], outdated: [], restraint: 'it is paused' }
      : { wanted: this.replicas, current, outdated };
  }

  /** A change of the replica count is carried out first, on the ReplicaSets that have pods, in proportion. */
  private rescale(): void {
    const active = [...this.old, this.newest].filter(({ desired }) => desired > 0).reverse();
    const [largest] = active.sort((a, b) => b.desired - a.desired);
    if (!largest) return;
    const allowed = active.length > 1 && this.replicas > 0 ? this.replicas + this.surge : this.replicas;
    const share = allowed / total(active);
    for (const set of active) set.desired = Math.round(set.desired * share);
    largest.desired = Math.max(largest.desired + allowed - total(active), 0);
  }

  /** A paused Deployment still keeps its number of replicas. */
  private holdStill(): void {
    if (total(this.old) === 0) this.newest.desired = this.replicas;
  }

  private recreate(state: ClusterState): void {
    for (const set of this.old) set.desired = 0;
    const isGone = ({ ref }: ReplicaSet): boolean => state.members(scopes.podsOwnedBy(ref)).every(isFinished);
    if (this.old.every(isGone)) this.newest.desired = this.replicas;
  }

  private scaleUp(): boolean {
    const before = this.newest.desired;
    const room = Math.max(this.replicas + this.surge - total(this.old) - before, 0);
    this.newest.desired = Math.min(before + room, this.replicas);
    return this.newest.desired !== before;
  }

  /** Old pods that are not ready go first, and then ready ones for as long as enough stay. */
  private scaleDown(state: ClusterState): boolean {
    const available = (set: ReplicaSet): number =>
      Math.min(activePodsOf(state, set).filter(isReady).length, set.desired);
    const before = total(this.old);
    if (before === 0) return false;
    const fewest = this.replicas - this.unavailable;
    const shrink = (count: number, mostOf: (set: ReplicaSet) => number): void => {
      let left = Math.max(count, 0);
      for (const set of this.old) {
        const cut = Math.min(left, mostOf(set));
        set.desired -= cut;
        left -= cut;
      }
    };
    shrink(before + available(this.newest) - fewest, (set) => set.desired - available(set));
    shrink(total([...this.old, this.newest], available) - fewest, ({ desired }) => desired);
    return total(this.old) < before;
  }

  private sync(aftermath: Aftermath, set: ReplicaSet): void {
    const { state, sandbox } = aftermath;
    const controller = state.controller(set.ref);
    if (controller && controller.desired !== set.desired) sandbox.put({ ...controller, desired: set.desired });
    const pods = activePodsOf(state, set);
    const slot = keyOf(this.workload);
    const isNewest = set === this.newest;
    if (pods.length > set.desired) {
      const related = [...this.old, this.newest].flatMap((each) => activePodsOf(state, each));
      for (const pod of scaleDownOrder(pods, related, state.position.timeMs).slice(0, pods.length - set.desired))
        aftermath.retire(pod, isNewest ? 'scaled down' : 'removed by the rollout', slot);
    }
    const cause = set.blueprint?.isApplied ? 'created' : 'scaled up';
    const reason = isNewest && this.old.length > 0 ? 'rolled out' : cause;
    for (let count = pods.length; count < set.desired; count++)
      if (!this.create(aftermath, set.blueprint, { slot, reason, owner: set.ref })) return;
  }
}
