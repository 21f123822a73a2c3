import { type ClusterState, isFinished, isTerminating, type Pod, scopes } from '../../kube/index.js';
import { silenceOf } from '../health/node-doubt.js';
import type { FindingCause } from './finding.js';
import { unreadinessOf } from './kinds/node-lost.js';

/** Every Job's pods carry it, and the Job controller takes it off as soon as they have stopped. */
const JOB_FINALIZER = 'batch.kubernetes.io/job-tracking';
/** With this many pods stuck on a node that seems well, the node is the cause. */
export const MANY_PODS: number = 5;

/** The kubelet sets the grace period to 0 once the containers have stopped. */
export function awaitsKubelet(pod: Pod): boolean {
  return isTerminating(pod) && pod.nodeName !== undefined && pod.deletionGraceSeconds !== 0;
}

export function nodeCauseOf(state: ClusterState, nodeName: string): FindingCause | undefined {
  const node = state.node(nodeName);
  if (node && silenceOf(state, nodeName)) return 'NODE_UNREACHABLE';
  return unreadinessOf(node) && 'KUBELET_SLOW';
}

export function podCauseOf(state: ClusterState, pod: Pod): FindingCause | undefined {
  const hasStopped = !awaitsKubelet(pod) || isFinished(pod);
  const isOnLostNode = pod.reason === 'NodeLost' || pod.disruption?.reason === 'DeletionByTaintManager';
  const node = state.node(pod.nodeName);
  if (!node && !hasStopped && isOnLostNode) return 'NODE_UNREACHABLE';
  if (pod.finalizers?.some((name) => hasStopped || name !== JOB_FINALIZER)) return 'FINALIZER';
  return node && 'KUBELET_SLOW';
}

/** The pods that only their node keeps from being gone. */
export function heldByNode(state: ClusterState, nodeName: string): readonly Pod[] {
  const waiting = state.setOf(scopes.podsOn(nodeName)).where(awaitsKubelet).list();
  if (waiting.length === 0 || nodeCauseOf(state, nodeName)) return waiting;
  return waiting.length < MANY_PODS ? [] : waiting.filter((pod) => podCauseOf(state, pod) === 'KUBELET_SLOW');
}
