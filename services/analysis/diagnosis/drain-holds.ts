import {
  type Budget,
  type ClusterState,
  CORDON_TAINT,
  isActive,
  isReady,
  isScalingDown,
  listOf,
  type Node,
  type Pod,
  qualifiedName,
  scopes,
} from '../../kube/index.js';
import { budgetsOf, evictionRefusal, handoverOf, podSetUnderBudget } from '../../simulator/index.js';
import { isNodeBound } from '../rules/concentration.js';
import { plural } from '../words.js';

export interface DrainHold {
  readonly pod: Pod;
  readonly budget?: Budget;
  readonly reason: string;
  readonly remedy: string;
}

const PINNING_ANNOTATIONS: readonly (readonly [key: string, value: string])[] = [
  ['karpenter.sh/do-not-disrupt', 'true'],
  ['karpenter.sh/do-not-evict', 'true'],
  ['cluster-autoscaler.kubernetes.io/safe-to-evict', 'false'],
];

function isUnready(pod: Pod): boolean {
  return isActive(pod) && !isReady(pod);
}

function holdOf(state: ClusterState, node: Node, pod: Pod): DrainHold | undefined {
  const opening = `pod ${qualifiedName(pod)} cannot be evicted`;
  const pin = isScalingDown(node) && PINNING_ANNOTATIONS.find(([key, value]) => pod.annotations?.[key] === value);
  if (pin)
    return {
      pod,
      reason: `${opening} for its annotation ${pin[0]}`,
      remedy: 'Wait for the pod to finish, or take the annotation off.',
    };
  const refusal = evictionRefusal(state, pod);
  if (!refusal) return undefined;
  const { budget, permanent } = refusal;
  const unready = permanent ? [] : podSetUnderBudget(state, budget).where(isUnready).list();
  const usedUp =
    unready.length > 0
      ? `, as ${listOf(unready.map(({ name }) => name))} ${plural(unready.length, 'is', 'are')} not ready`
      : '';
  const remedy =
    budgetsOf(state, pod).length > 1
      ? 'Delete all but one of the budgets that cover the pod, or narrow their selectors.'
      : handoverOf(state, pod)
        ? 'Its operator should move the role to another pod: read its logs.'
        : permanent
          ? 'Add a replica, or let the budget allow one eviction.'
          : 'Mend the pods that are not ready, and the drain goes on by itself.';
  return { pod, budget, reason: `${opening}: ${refusal.reason}${usedUp}`, remedy };
}

export function isLeavingService(node: Node): boolean {
  return node.cordoned || isScalingDown(node);
}

export function leavingNodes(state: ClusterState): readonly Node[] {
  return state.setOf(scopes.kind('Node')).where(isLeavingService).list();
}

/** The control plane dates the taint that it adds to a cordoned node. */
export function leavingSinceMs({ taints }: Node): number | undefined {
  return taints.find(({ key }) => key === CORDON_TAINT.key)?.addedAtMs;
}

/** What keeps a node that is being taken out of service from emptying. */
export function drainHoldsOn(state: ClusterState, node: Node): DrainHold[] {
  if (!isLeavingService(node) || !node.ready) return [];
  return state
    .podsOn(node.name)
    .flatMap((pod) => (isActive(pod) && !isNodeBound(pod) && holdOf(state, node, pod)) || []);
}
