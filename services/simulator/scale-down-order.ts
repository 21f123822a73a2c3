// Upstream: `ActivePodsWithRanks`, pkg/controller/controller_utils.go.
import { compareText, type Pod } from '../kube/index.js';

const PHASES: readonly string[] = ['Pending', 'Unknown', 'Running'];

function deletionCost({ annotations }: Pod): number {
  return Number(annotations?.['controller.kubernetes.io/pod-deletion-cost']) || 0;
}

function mostRestarts({ containers }: Pod): number {
  return containers.reduce((most, { restarts, init }) => (init ? most : Math.max(most, restarts)), 0);
}

/** Younger first. Ages within a factor of two of each other count as equal, and the uid then decides. */
function byAge(a: Pod, b: Pod, timeMsOf: (pod: Pod) => number | undefined, nowMs: number): number {
  const [first, second] = [timeMsOf(a), timeMsOf(b)];
  if (first === second) return 0;
  if (first === undefined || second === undefined) return first === undefined ? -1 : 1;
  const rank = (timeMs: number): number => (timeMs < nowMs ? Math.floor(Math.log2((nowMs - timeMs) * 1e6)) : -1);
  return rank(first) - rank(second) || compareText(a.uid, b.uid);
}

/** The order in which a ReplicaSet deletes its active pods. `related` are those of all its Deployment's ReplicaSets. */
export function scaleDownOrder(pods: readonly Pod[], related: readonly Pod[], nowMs: number): Pod[] {
  const neighbours = new Map<string | undefined, number>();
  for (const { nodeName } of related) neighbours.set(nodeName, (neighbours.get(nodeName) ?? 0) + 1);
  return pods.toSorted(
    (a, b) =>
      Number(a.nodeName !== undefined) - Number(b.nodeName !== undefined) ||
      PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) ||
      Number(a.readyCondition) - Number(b.readyCondition) ||
      deletionCost(a) - deletionCost(b) ||
      (neighbours.get(b.nodeName) ?? 0) - (neighbours.get(a.nodeName) ?? 0) ||
      (a.readyCondition ? byAge(a, b, (pod) => pod.readyChangedAtMs, nowMs) : 0) ||
      mostRestarts(b) - mostRestarts(a) ||
      byAge(a, b, (pod) => pod.createdAtMs, nowMs),
  );
}
