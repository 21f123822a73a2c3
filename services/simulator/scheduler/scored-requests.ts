// Upstream: pkg/scheduler/util/pod_resources.go.
import { effectiveRequests, MIB, type PodSpec, type ResourceList } from '../../kube/index.js';

/** What a container without a request is scored as asking for, so that such pods do not all land on one node. */
const ASSUMED_REQUESTS: ResourceList = { cpu: 100, memory: 200 * MIB };

function withAssumed(spec: PodSpec, assumed: ResourceList, podRequests: ResourceList | undefined): ResourceList {
  const containers = spec.containers.map((each) => ({ ...each, requests: { ...assumed, ...each.requests } }));
  return effectiveRequests({ containers, podRequests, overhead: spec.overhead });
}

function namesEveryRequest({ containers }: PodSpec): boolean {
  return containers.every(({ requests }) => requests.cpu !== undefined && requests.memory !== undefined);
}

const boundRequests = new WeakMap<PodSpec, ResourceList>();

/** How NodeResourcesFit's score counts a pod that is on the node. */
export function scoredRequestsWhenBound(spec: PodSpec): ResourceList {
  if (namesEveryRequest(spec)) return spec.requests;
  let requests = boundRequests.get(spec);
  if (!requests) {
    const assumed = Object.entries(ASSUMED_REQUESTS).filter(([name]) => !spec.podRequests || !(name in spec.requests));
    requests = withAssumed(spec, Object.fromEntries(assumed), spec.podRequests);
    boundRequests.set(spec, requests);
  }
  return requests;
}

/** How it counts the pod being placed: in 1.34 without its pod-level requests. */
export function scoredRequestsWhenPending(spec: PodSpec): ResourceList {
  return spec.podRequests ? withAssumed(spec, ASSUMED_REQUESTS, undefined) : scoredRequestsWhenBound(spec);
}
