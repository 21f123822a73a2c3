import { type ClusterState, isFinished, isMirror, type Pod, podUsage } from '../kube/index.js';

const SYSTEM_CRITICAL_PRIORITY = 2_000_000_000;

/** The kubelet never evicts such a pod. Upstream: `IsCriticalPod`, pkg/kubelet/types/pod_update.go. */
export function isCritical(pod: Pod): boolean {
  return isMirror(pod) || pod.spec.priority >= SYSTEM_CRITICAL_PRIORITY;
}

/**
 * First victim first: pods above their memory request, then lower priority, then the larger excess.
 * A pod that was not measured is taken to use a little: above its request only if it has none.
 * Upstream: `rankMemoryPressure`, pkg/kubelet/eviction/helpers.go.
 */
export function rankForMemoryEviction(pods: readonly Pod[], memoryBytesOf: (pod: Pod) => number | undefined): Pod[] {
  return pods
    .filter((pod) => !isFinished(pod) && !isCritical(pod))
    .map((pod) => ({ pod, excessBytes: (memoryBytesOf(pod) ?? 1) - (pod.spec.requests.memory ?? 0) }))
    .sort(
      (a, b) =>
        Number(b.excessBytes > 0) - Number(a.excessBytes > 0) ||
        a.pod.spec.priority - b.pod.spec.priority ||
        b.excessBytes - a.excessBytes,
    )
    .map(({ pod }) => pod);
}

/** Whom the node's kubelet would evict under memory pressure, by the last measurements. */
export function evictionOrder(state: ClusterState, nodeName: string): Pod[] {
  return rankForMemoryEviction(state.podsOn(nodeName), (pod) => podUsage(state, pod)?.memoryBytes);
}
