import {
  type ContainerStatus,
  formatBytes,
  isFinished,
  isTerminating,
  type Pod,
  resourcesOf,
} from '../../../kube/index.js';
import { moved, type Phrases, withReason } from './phrases.js';

const ROUTINE_WAITS: readonly string[] = ['ContainerCreating', 'PodInitializing'];

function containerPhrases(before: ContainerStatus | undefined, after: ContainerStatus, isLeaving: boolean): Phrases {
  const { name, terminated, lastTerminated, waitingReason, restarts } = after;
  const hasRestarted = !isLeaving && restarts > (before?.restarts ?? 0);
  const exit = terminated && `exit ${terminated.exitCode}`;
  return [
    terminated &&
      !before?.terminated &&
      withReason(`${name} ${isLeaving ? 'stopped' : 'ended'}`, [terminated.reason, exit].filter(Boolean).join(', ')),
    hasRestarted && withReason(`${name} restarted`, lastTerminated?.reason),
    waitingReason !== undefined &&
      waitingReason !== before?.waitingReason &&
      !ROUTINE_WAITS.includes(waitingReason) &&
      `${name} in ${waitingReason}`,
  ];
}

function requestsOf(pod: Pod): string {
  const { cpuMillis, memoryBytes } = resourcesOf(pod.spec.requests);
  return `${cpuMillis}m/${formatBytes(memoryBytes)}`;
}

export function podChanged(before: Pod, after: Pod): Phrases {
  const { nodeName, nominatedNodeName, unscheduled, disruption } = after;
  const isLeaving = isTerminating(after) || isFinished(after);
  const was = new Map(before.containers.map((container) => [container.name, container]));
  return [
    nodeName !== undefined && nodeName !== before.nodeName && `bound to ${nodeName}`,
    nominatedNodeName && nominatedNodeName !== before.nominatedNodeName && `nominated for ${nominatedNodeName}`,
    unscheduled &&
      unscheduled.message !== before.unscheduled?.message &&
      `not scheduled: ${unscheduled.message ?? unscheduled.reason}`,
    disruption && disruption.reason !== before.disruption?.reason && withReason('to be disrupted', disruption.reason),
    before.phase !== after.phase && withReason(`${before.phase} → ${after.phase}`, after.reason),
    before.readyCondition !== after.readyCondition && (after.readyCondition ? 'ready' : 'not ready'),
    ...after.containers.flatMap((container) => containerPhrases(was.get(container.name), container, isLeaving)),
    isTerminating(after) &&
      before.deletionGraceSeconds !== 0 &&
      after.deletionGraceSeconds === 0 &&
      'no grace period left',
    before.startedAtMs === undefined && after.startedAtMs !== undefined && after.phase === 'Pending' && 'starting',
    moved(requestsOf(before), requestsOf(after), 'requests'),
  ];
}

export function podStanding(pod: Pod): Phrases {
  return [
    pod.nodeName && `on ${pod.nodeName}`,
    pod.phase !== 'Pending' && withReason(pod.phase, pod.reason),
    pod.readyCondition && 'ready',
    isTerminating(pod) && 'terminating',
  ];
}
