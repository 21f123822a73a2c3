import { type ClusterState, type Node, nodeUsage, type Taint } from '../kube/index.js';
import { isInService } from './loads.js';

/**
 * NoSchedule would keep a DaemonSet from recreating its pod, and a cordon would set off operators that act on one.
 * The prefix keeps the cluster autoscaler from copying the taint into its template for new nodes.
 */
export const GUARD_TAINT: Taint = {
  key: 'status-taint.cluster-autoscaler.kubernetes.io/cluster-twin-memory-guard',
  effect: 'PreferNoSchedule',
};
/** Version 0.1.0 set this one, with NoSchedule. It is lifted or replaced. */
const FORMER_GUARD_KEY = 'cluster-twin/memory-guard';

export interface GuardOptions {
  /** A share of allocatable memory. */
  readonly limit: number;
  /** The share of the nodes in service that may be guarded at once. */
  readonly maxShare: number;
}

export interface GuardVerdict {
  readonly nodeName: string;
  /** Absent when the node has no recent measurement. */
  readonly memoryShare?: number;
  /** SPARE: above the limit, but too many others are guarded. */
  readonly action: 'TAINT' | 'KEEP' | 'LIFT' | 'SPARE';
}

/** A guarded node must fall this far below the limit, so that its taint does not flap. */
const RELEASE_MARGIN = 0.05;
const OLDEST_MEASUREMENT_MS = 300_000;

export function isGuardKey(key: unknown): boolean {
  return key === GUARD_TAINT.key || key === FORMER_GUARD_KEY;
}

export function isGuarded(node: Node): boolean {
  return node.taints.some(({ key }) => isGuardKey(key));
}

/** It bears the guard's taint, and no earlier form of it. */
export function isGuardedRightly(node: Node): boolean {
  return isGuarded(node) && !node.taints.some(({ key }) => key === FORMER_GUARD_KEY);
}

function memoryShareOf(state: ClusterState, node: Node): number | undefined {
  const usage = nodeUsage(state, node.name);
  const isRecent = usage && state.position.timeMs - usage.timeMs <= OLDEST_MEASUREMENT_MS;
  return isRecent && node.allocatable.memory ? usage.memoryBytes / node.allocatable.memory : undefined;
}

/** What to do about each node that is guarded or should be, fullest first. Without a measurement a node is let go. */
export function guardVerdicts(state: ClusterState, { limit, maxShare }: GuardOptions): GuardVerdict[] {
  let places = Math.floor(maxShare * state.nodes().filter(isInService).length + Number.EPSILON * 1000);
  return state
    .nodes()
    .map((node) => ({ node, memoryShare: memoryShareOf(state, node) }))
    .map((each) => ({ ...each, urgency: (each.memoryShare ?? 0) + (isGuarded(each.node) ? RELEASE_MARGIN : 0) }))
    .sort((a, b) => b.urgency - a.urgency)
    .flatMap(({ node, memoryShare, urgency }): GuardVerdict[] => {
      const isFull = memoryShare !== undefined && urgency > limit && isInService(node);
      const verdict = { nodeName: node.name, memoryShare };
      if (isFull && places-- > 0) return [{ ...verdict, action: isGuardedRightly(node) ? 'KEEP' : 'TAINT' }];
      if (isGuarded(node)) return [{ ...verdict, action: 'LIFT' }];
      return isFull ? [{ ...verdict, action: 'SPARE' }] : [];
    });
}
