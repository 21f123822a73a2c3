import {
  type ClusterState,
  type Evidence,
  evidenceOf,
  formatTime,
  type History,
  isFinished,
  isPartial,
  nodeRef,
  type Pod,
} from '../../kube/index.js';
import { containerFaultOf, faultText, hasBeenReady } from './container-faults.js';
import { nodeDoubt } from './node-doubt.js';
import { podStatus } from './pod-status.js';

export type PodHealth =
  | 'SERVING'
  | 'PENDING'
  | 'STARTING'
  | 'UNREADY'
  | 'CRASHING'
  | 'OOM_KILLED'
  | 'DOUBTFUL'
  | 'TERMINATING'
  | 'SUCCEEDED'
  | 'FAILED';

export interface PodJudgement {
  readonly health: PodHealth;
  /** Why it is not SERVING. */
  readonly evidence: readonly Evidence[];
}

/** A pod that has run for this long without ever being ready is no longer starting. */
const LONGEST_START_MS = 600_000;
const SERVING: PodJudgement = { health: 'SERVING', evidence: [] };

function because(health: PodHealth, pod: Pod, summary: string): PodJudgement {
  return { health, evidence: [evidenceOf(pod, summary)] };
}

function diagnoseFinished(pod: Pod): PodJudgement {
  // An evicted pod whose containers exit with 0 on SIGTERM is shown as Succeeded.
  if (pod.disruption?.reason === 'TerminationByKubelet')
    return because(
      'FAILED',
      pod,
      `stopped by the kubelet: ${(pod.disruption.message ?? pod.message ?? 'no reason given').trim()}`,
    );
  if (pod.phase === 'Succeeded') return because('SUCCEEDED', pod, 'ran to completion');
  const fault = containerFaultOf(pod);
  if (fault?.type === 'OOM') return because('OOM_KILLED', pod, faultText(fault));
  return because('FAILED', pod, pod.message?.trim() ?? (fault ? faultText(fault) : `failed: ${podStatus(pod)}`));
}

/** A node that is merely missing proves nothing: a dump may hold only some, and a pod can arrive before its node. */
function nodeDeletion(state: ClusterState, nodeName: string, history: History | undefined): Evidence | undefined {
  const last = history && !state.node(nodeName) ? history.lastSeen(nodeRef(nodeName)) : undefined;
  return last?.type === 'DELETED'
    ? { ...evidenceOf(last.model, 'deleted'), sequence: last.sequence, timeMs: last.timeMs }
    : undefined;
}

function diagnoseBound(state: ClusterState, pod: Pod, nodeName: string, history: History | undefined): PodJudgement {
  const isRunning = pod.phase === 'Running';
  const doubt = isRunning ? nodeDoubt(state, nodeName) : undefined;
  const against = doubt?.evidence ?? (isRunning ? nodeDeletion(state, nodeName, history) : undefined);
  const fault = containerFaultOf(pod);
  // While the kubelet still reports, what it says of this very pod is the better evidence.
  if (against && !(fault && doubt?.reason === 'KERNEL_OOM')) return { health: 'DOUBTFUL', evidence: [against] };
  if (fault?.type === 'OOM') return because('OOM_KILLED', pod, faultText(fault));
  if (fault?.type === 'CRASH') return because('CRASHING', pod, faultText(fault));
  // A table lists the pods that a node runs, and says nothing against them.
  if (pod.readyCondition || isPartial(pod)) return SERVING;
  if (fault) return because('UNREADY', pod, faultText(fault));
  if (!isRunning) return because('STARTING', pod, `not started yet: ${podStatus(pod)}`);
  const isYoung = state.position.timeMs - (pod.startedAtMs ?? pod.createdAtMs ?? 0) < LONGEST_START_MS;
  if (isYoung && !hasBeenReady(pod)) return because('STARTING', pod, 'running, and not ready yet');
  return because('UNREADY', pod, `running, but not ready${pod.readyReason ? `: ${pod.readyReason}` : ''}`);
}

/** What the evidence says of a pod. With `history`, it also knows of nodes that were deleted. */
export function diagnosePod(state: ClusterState, pod: Pod, history?: History): PodJudgement {
  if (pod.deletionDueMs !== undefined)
    return because('TERMINATING', pod, `being deleted, due to be gone by ${formatTime(pod.deletionDueMs)}`);
  if (isFinished(pod)) return diagnoseFinished(pod);
  if (pod.nodeName === undefined) return because('PENDING', pod, pod.unscheduled?.message ?? 'not scheduled yet');
  return diagnoseBound(state, pod, pod.nodeName, history);
}

export function podHealth(state: ClusterState, pod: Pod, history?: History): PodHealth {
  return diagnosePod(state, pod, history).health;
}
