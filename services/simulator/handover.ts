import {
  type Budget,
  type ClusterState,
  isControllerKind,
  isReady,
  type Labels,
  matches,
  type Pod,
  podsOf,
  podWith,
  replicaGroupOf,
  workloadOf,
} from '../kube/index.js';
import { budgetsOf } from './budgets.js';
import type { Sandbox } from './sandbox.js';

/** A budget holds a pod for its role, and an operator gives that role to another pod once the node is cordoned. */
export interface Handover {
  readonly pod: Pod;
  readonly budget: Budget;
  /** One of the pods that could take the role. The operator may choose another. */
  readonly heir: Pod;
}

/**
 * CloudNativePG guards its primary so (its docs/src/kubernetes_upgrade.md). The signs are an operator behind the budget
 * or the pod, and a ready replica on an open node that the budget leaves out.
 */
export function handoverOf(state: ClusterState, pod: Pod): Handover | undefined {
  const [budget, another] = budgetsOf(state, pod);
  const group = replicaGroupOf(state, pod);
  if (!budget || another || !group) return undefined;
  if (![budget.owner, workloadOf(state, pod)].some((owner) => owner && !isControllerKind(owner.kind))) return undefined;
  const heir = podsOf(state, group).find(
    (other) =>
      isReady(other) &&
      other.nodeName !== pod.nodeName &&
      state.node(other.nodeName)?.cordoned === false &&
      !matches(budget.selector, other.labels),
  );
  return heir && { pod, budget, heir };
}

/** The two pods swap the labels that the budget selects by. */
export function handOver(sandbox: Sandbox, { pod, budget, heir }: Handover): void {
  const keys = new Set(budget.selector?.map(({ key }) => key));
  const withRoleOf = (taker: Pod, giver: Pod): Labels =>
    Object.fromEntries([
      ...Object.entries(taker.labels).filter(([key]) => !keys.has(key)),
      ...Object.entries(giver.labels).filter(([key]) => keys.has(key)),
    ]);
  sandbox.put(podWith(pod, { labels: withRoleOf(pod, heir) }));
  sandbox.put(podWith(heir, { labels: withRoleOf(heir, pod) }));
}
