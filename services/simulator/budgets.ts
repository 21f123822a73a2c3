// Upstream: pkg/controller/disruption/disruption.go.
import {
  type Budget,
  type ClusterState,
  compareRefs,
  impliedOwner,
  isActive,
  isReady,
  keyOf,
  ModelSet,
  ownerChain,
  type Pod,
  podsMatching,
  type Ref,
  resolveCount,
  selecting,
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
  return selecting(state, 'PodDisruptionBudget', pod.namespace, [pod.labels]);
}

/** It follows the state's writes, so a large budget is not read again for each question. */
export function podSetUnderBudget(state: ClusterState, budget: Budget): ModelSet<Pod> {
  return podsMatching(state, budget.namespace ?? 'default', budget.selector);
}

export function podsUnderBudget(state: ClusterState, budget: Budget): Pod[] {
  return [...podSetUnderBudget(state, budget).list()];
}

function setOf(state: ClusterState, budget: Budget, pods: readonly Pod[] | undefined): ModelSet<Pod> {
  return pods ? ModelSet.of(pods) : podSetUnderBudget(state, budget);
}

/** Equal for pods that have the same chain of owners. */
function lineageOf(pod: Pod): string | undefined {
  const implied = impliedOwner(pod);
  return pod.owner && `${pod.owner.kind}/${pod.owner.name} ${implied?.kind}/${implied?.name}`;
}

/** The replicas that the pods' controllers want. Pods without a controller add nothing. */
function expectedScale(state: ClusterState, budget: Budget, pods: ModelSet<Pod>): number | Ref {
  const recorded = new Map<string, number>();
  let estimated: number | undefined;
  const broods = pods
    .by(lineageOf)
    .entries()
    .map(([, brood]) => ({ brood, first: brood.first as Pod }));
  for (const { brood, first } of broods.sort((a, b) => compareRefs(a.first, b.first))) {
    const [direct, above] = ownerChain(state, first);
    if (!direct) continue;
    if (KINDS_WITHOUT_SCALE.includes(direct.kind)) return direct;
    const owner = above?.kind === 'Deployment' && state.controller(above) ? above : direct;
    const desired = state.controller(owner)?.desired;
    if (desired === undefined) estimated = (estimated ?? 0) + brood.where(isActive).size;
    else recorded.set(keyOf(owner), desired);
  }
  const known = [...recorded.values()].reduce((sum, desired) => sum + desired, 0);
  // An owner that was not recorded: the real controller could read its scale, so its own figure is the better one.
  return estimated === undefined ? known : budget.status?.expectedPods || known + estimated;
}

/** Worked out from the pods and not read from `status`, so that it also holds in a simulated cluster. */
export function budgetStanding(state: ClusterState, budget: Budget, among?: readonly Pod[]): BudgetStanding {
  const pods = setOf(state, budget, among);
  const { minAvailable, maxUnavailable } = budget;
  const currentHealthy = pods.where(isReady).size;
  const closed = { expectedPods: 0, currentHealthy, desiredHealthy: 0, disruptionsAllowed: 0 };
  if (minAvailable === undefined && maxUnavailable === undefined) return closed;
  const expectedPods = typeof minAvailable === 'number' ? pods.size : expectedScale(state, budget, pods);
  if (typeof expectedPods !== 'number') return { ...closed, unscalableOwner: expectedPods };
  const desiredHealthy =
    maxUnavailable === undefined
      ? resolveCount(minAvailable ?? 0, expectedPods, Math.ceil)
      : Math.max(expectedPods - resolveCount(maxUnavailable, expectedPods, Math.ceil), 0);
  const disruptionsAllowed = expectedPods > 0 ? Math.max(currentHealthy - desiredHealthy, 0) : 0;
  return { expectedPods, currentHealthy, desiredHealthy, disruptionsAllowed };
}

/** It covers pods, and would allow no eviction even with every one of them ready. */
export function blocksForEver(state: ClusterState, budget: Budget, among?: readonly Pod[]): boolean {
  const pods = setOf(state, budget, among);
  const active = pods.where(isActive).size;
  if (active === 0) return false;
  const { expectedPods, desiredHealthy } = budgetStanding(state, budget, among);
  if (expectedPods === 0) return true;
  const scale = expectedScale(state, budget, pods);
  return Math.max(active, typeof scale === 'number' ? scale : 0) <= desiredHealthy;
}

/** `minAvailable 2`, `maxUnavailable 25%`. */
export function describeBudgetRule({ minAvailable, maxUnavailable }: Budget): string {
  if (maxUnavailable !== undefined) return `maxUnavailable ${maxUnavailable}`;
  return minAvailable === undefined ? 'neither minAvailable nor maxUnavailable' : `minAvailable ${minAvailable}`;
}
