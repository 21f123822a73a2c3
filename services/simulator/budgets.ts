// Upstream: pkg/controller/disruption/disruption.go.
import {
  type Budget,
  type ClusterState,
  isActive,
  isReady,
  keyOf,
  matches,
  ownerChain,
  type Pod,
  type Ref,
  resolveCount,
} from '../kube/index.js';

/** What the disruption controller would write into a budget's status. */
export interface BudgetStanding {
  readonly expectedPods: number;
  readonly currentHealthy: number;
  readonly desiredHealthy: number;
  readonly disruptionsAllowed: number;
  /** The budget needs a replica count that this owner does not have, so the controller allows nothing. */
  readonly unscalableOwner?: Ref;
}

const KINDS_WITHOUT_SCALE: readonly string[] = ['DaemonSet', 'Job'];

export function budgetsOf(state: ClusterState, pod: Pod): Budget[] {
  return state.list('PodDisruptionBudget', pod.namespace).filter(({ selector }) => matches(selector, pod.labels));
}

export function podsUnderBudget(state: ClusterState, budget: Budget): Pod[] {
  return state.pods(budget.namespace ?? 'default').filter(({ labels }) => matches(budget.selector, labels));
}

/** The replicas that the pods' controllers want. Pods without a controller add nothing. */
function expectedScale(state: ClusterState, budget: Budget, pods: readonly Pod[]): number | Ref {
  const recorded = new Map<string, number>();
  let estimated: number | undefined;
  for (const pod of pods) {
    const [direct, above] = ownerChain(state, pod);
    if (!direct) continue;
    if (KINDS_WITHOUT_SCALE.includes(direct.kind)) return direct;
    const owner = above?.kind === 'Deployment' && state.controller(above) ? above : direct;
    const desired = state.controller(owner)?.desired;
    if (desired === undefined) estimated = (estimated ?? 0) + Number(isActive(pod));
    else recorded.set(keyOf(owner), desired);
  }
  const known = [...recorded.values()].reduce((sum, desired) => sum + desired, 0);
  // An owner that was not recorded: the real controller could read its scale, so its own figure is the better one.
  return estimated === undefined ? known : budget.status?.expectedPods || known + estimated;
}

/** Worked out from the pods and not read from `status`, so that it also holds in a simulated cluster. */
export function budgetStanding(
  state: ClusterState,
  budget: Budget,
  pods: readonly Pod[] = podsUnderBudget(state, budget),
): BudgetStanding {
  const { minAvailable, maxUnavailable } = budget;
  const currentHealthy = pods.filter(isReady).length;
  const closed = { expectedPods: 0, currentHealthy, desiredHealthy: 0, disruptionsAllowed: 0 };
  if (minAvailable === undefined && maxUnavailable === undefined) return closed;
  const expectedPods = typeof minAvailable === 'number' ? pods.length : expectedScale(state, budget, pods);
  if (typeof expectedPods !== 'number') return { ...closed, unscalableOwner: expectedPods };
  const desiredHealthy =
    maxUnavailable === undefined
      ? resolveCount(minAvailable ?? 0, expectedPods, Math.ceil)
      : Math.max(expectedPods - resolveCount(maxUnavailable, expectedPods, Math.ceil), 0);
  const disruptionsAllowed = expectedPods > 0 ? Math.max(currentHealthy - desiredHealthy, 0) : 0;
  return { expectedPods, currentHealthy, desiredHealthy, disruptionsAllowed };
}

/** It covers pods, and would allow no eviction even with every one of them ready. */
export function blocksForEver(
  state: ClusterState,
  budget: Budget,
  pods: readonly Pod[] = podsUnderBudget(state, budget),
): boolean {
  const active = pods.filter(isActive).length;
  if (active === 0) return false;
  const { expectedPods, desiredHealthy } = budgetStanding(state, budget, pods);
  if (expectedPods === 0) return true;
  const scale = expectedScale(state, budget, pods);
  return Math.max(active, typeof scale === 'number' ? scale : 0) <= desiredHealthy;
}

/** `minAvailable 2`, `maxUnavailable 25%`. */
export function describeBudgetRule({ minAvailable, maxUnavailable }: Budget): string {
  if (maxUnavailable !== undefined) return `maxUnavailable ${maxUnavailable}`;
  return minAvailable === undefined ? 'neither minAvailable nor maxUnavailable' : `minAvailable ${minAvailable}`;
}
