import { effectiveRequests, formatBytes, isCpu, type PodSpec, type ResourceList } from '../../kube/index.js';

/** `250m`, `2`, `512Mi`: as a manifest would spell it. */
export function formatAmount(resource: string, amount: number): string {
  if (isCpu(resource)) return amount % 1000 === 0 ? String(amount / 1000) : `${amount}m`;
  return amount > 0 && /(memory|storage|hugepages-\w+)$/.test(resource) ? formatBytes(amount) : String(amount);
}

/** The limits of a pod as a whole. They add up as requests do. */
export function effectiveLimits({ containers, podLimits, overhead = {} }: PodSpec): ResourceList {
  const limits = effectiveRequests({
    containers: containers.map((container) => ({ ...container, requests: container.limits })),
    podRequests: podLimits,
  });
  return Object.fromEntries(Object.entries(limits).map(([name, amount]) => [name, amount + (overhead[name] ?? 0)]));
}
