import { addResources, maxResources, type ResourceList } from './quantity.js';

export interface Container {
  readonly name: string;
  readonly image?: string;
  /** Absent for an ordinary container. A sidecar is an init container that keeps running. */
  readonly role?: 'init' | 'sidecar';
  /** During an in-place resize, the largest of what is wanted, allocated and in force. */
  readonly requests: ResourceList;
  readonly limits: ResourceList;
}

export interface RequestSources {
  /** Init containers first, in their order. */
  readonly containers: readonly Container[];
  readonly podRequests?: ResourceList;
  readonly podLimits?: ResourceList;
  readonly overhead?: ResourceList;
}

export type QosClass = 'Guaranteed' | 'Burstable' | 'BestEffort';

/** The most that the containers ask for at any moment of the pod's life. */
export function peakRequests(
  containers: readonly Container[],
  requestsOf: (container: Container) => ResourceList,
): ResourceList {
  let running: ResourceList = {};
  let initPeak: ResourceList = {};
  for (const container of containers) {
    const withContainer = addResources(running, requestsOf(container));
    if (container.role === 'init') initPeak = maxResources(initPeak, withContainer);
    else running = withContainer;
  }
  return maxResources(running, initPeak);
}

/** What the scheduler reserves for a pod. */
export function effectiveRequests({ containers, podRequests, overhead }: RequestSources): ResourceList {
  const requests = { ...peakRequests(containers, (container) => container.requests) };
  for (const name in podRequests) {
    if (name === 'cpu' || name === 'memory' || name.startsWith('hugepages-')) requests[name] = podRequests[name] ?? 0;
  }
  return overhead ? addResources(requests, overhead) : requests;
}

export function qosClassOf({ containers, podRequests, podLimits }: RequestSources): QosClass {
  const units = podRequests || podLimits ? [{ requests: podRequests ?? {}, limits: podLimits ?? {} }] : containers;
  const pairs = units.flatMap(({ requests, limits }) => [
    [requests.cpu, limits.cpu],
    [requests.memory, limits.memory],
  ]);
  if (pairs.every(([request, limit]) => !request && !limit)) return 'BestEffort';
  return pairs.every(([request, limit]) => limit && request === limit) ? 'Guaranteed' : 'Burstable';
}
