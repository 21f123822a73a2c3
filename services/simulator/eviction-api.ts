// Upstream: pkg/registry/core/pod/storage/eviction.go.
import { type Budget, type ClusterState, isActive, listOf, type Pod, qualifiedName } from '../kube/index.js';
import { blocksForEver, budgetStanding, budgetsOf, describeBudgetRule } from './budgets.js';

export interface EvictionRefusal {
  readonly budget: Budget;
  /** Waiting for pods to become ready would not help. */
  readonly permanent: boolean;
  readonly reason: string;
}

/** Why the Eviction API would turn the request down. Undefined when it would grant it. */
export function evictionRefusal(state: ClusterState, pod: Pod): EvictionRefusal | undefined {
  if (!isActive(pod) || pod.phase === 'Pending') return undefined;
  const budgets = budgetsOf(state, pod);
  const [budget] = budgets;
  if (!budget) return undefined;
  if (budgets.length > 1) {
    const names = listOf(budgets.map(qualifiedName));
    return { budget, permanent: true, reason: `the Eviction API refuses a pod that several budgets cover (${names})` };
  }
  const { disruptionsAllowed, currentHealthy, desiredHealthy, unscalableOwner } = budgetStanding(state, budget);
  if (disruptionsAllowed > 0) return undefined;
  const isMet = desiredHealthy > 0 && currentHealthy >= desiredHealthy;
  if (!pod.readyCondition && (budget.alwaysAllowsUnhealthy || isMet)) return undefined;
  const permanent = blocksForEver(state, budget);
  let effect = `allows no eviction now: ${currentHealthy} ready, ${desiredHealthy} needed`;
  if (unscalableOwner) effect = `allows no eviction, because a ${unscalableOwner.kind} has no replica count`;
  else if (permanent) effect = 'allows no eviction even with every pod ready';
  return {
    budget,
    permanent,
    reason: `PodDisruptionBudget ${qualifiedName(budget)} (${describeBudgetRule(budget)}) ${effect}`,
  };
}
