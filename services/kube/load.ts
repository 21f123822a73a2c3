import type { ClusterState } from './cluster-state.js';
import type { Node } from './node.js';
import type { Pod } from './pod.js';
import type { Resources } from './quantity.js';
import type { Usage } from './usage.js';

export type Basis = 'REQUESTS' | 'USAGE';

/** Shares of allocatable, 1 being full. */
export interface Utilization {
  readonly cpu: number;
  readonly memory: number;
  readonly pods: number;
}

export interface Requested extends Resources {
  readonly pods: number;
}

/** Terminating pods still hold their requests; finished ones do not. */
export function requestedOn(state: ClusterState, nodeName: string): Requested {
  const sum = { cpuMillis: 0, memoryBytes: 0, pods: 0 };
  for (const pod of state.unfinishedPodsOn(nodeName)) {
    sum.cpuMillis += pod.spec.requests.cpu ?? 0;
    sum.memoryBytes += pod.spec.requests.memory ?? 0;
    sum.pods++;
  }
  return sum;
}

export function nodeUsage(state: ClusterState, nodeName: string): Usage | undefined {
  return state.get('NodeMetrics', undefined, nodeName);
}

/** The last measurement of this very pod, not of an earlier one with its name. */
export function podUsage(state: ClusterState, pod: Pod): Usage | undefined {
  const usage = state.get('PodMetrics', pod.namespace, pod.name);
  return usage && (usage.podUid ?? pod.uid) === pod.uid ? usage : undefined;
}

function share(used: number, allocatable: number | undefined): number {
  return allocatable ? used / allocatable : 0;
}

/** Undefined on the basis USAGE when nothing was measured. */
export function utilizationOf(state: ClusterState, node: Node, basis: Basis): Utilization | undefined {
  const used = basis === 'USAGE' ? nodeUsage(state, node.name) : null;
  if (used === undefined) return undefined;
  const requested = requestedOn(state, node.name);
  const { cpuMillis, memoryBytes } = used ?? requested;
  const { cpu, memory, pods } = node.allocatable;
  return { cpu: share(cpuMillis, cpu), memory: share(memoryBytes, memory), pods: share(requested.pods, pods) };
}

/** The larger of cpu and memory utilization. */
export function loadOf(state: ClusterState, node: Node, basis: Basis): number | undefined {
  const utilization = utilizationOf(state, node, basis);
  return utilization && Math.max(utilization.cpu, utilization.memory);
}
