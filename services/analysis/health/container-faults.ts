import type { ContainerStatus, Pod, Termination } from '../../kube/index.js';

/** The kubelet may report a container's end this much later than it happened. */
const REPORT_LAG_MS = 30_000;
/** After a run this long the kubelet forgets its back-off. */
const STABLE_RUN_MS = 600_000;

/** A crash-looping container without a readiness probe is ready for the seconds that it runs. */
export const SHORT_RUN_MS: number = 60_000;
const LOOP_RESTARTS = 3;

const CRASH_REASONS: readonly string[] = ['CrashLoopBackOff', 'RunContainerError', 'StartError', 'PostStartHookError'];
const IMAGE_REASONS: readonly string[] = [
  'ErrImagePull',
  'ImagePullBackOff',
  'InvalidImageName',
  'ErrImageNeverPull',
  'ImageInspectError',
];
const CONFIG_REASONS: readonly string[] = ['CreateContainerConfigError', 'CreateContainerError'];

export interface ContainerFault {
  readonly type: 'OOM' | 'CRASH' | 'IMAGE' | 'CONFIG';
  readonly container: ContainerStatus;
}

export interface OomKill {
  readonly container: ContainerStatus;
  readonly atMs?: number;
}

/** By reason: exit code 137 is also that of an eviction, a failed probe and an overrun grace period. */
function isOom(termination: Termination | undefined): boolean {
  return termination?.reason === 'OOMKilled';
}

/** The newest kill that the pod's status still shows. */
export function lastOomKill(pod: Pod): OomKill | undefined {
  let newest: OomKill | undefined;
  for (const container of pod.containers) {
    const kill = isOom(container.terminated) ? container.terminated : container.lastTerminated;
    if (isOom(kill) && (!newest || (kill?.finishedAtMs ?? 0) > (newest.atMs ?? 0)))
      newest = { container, atMs: kill?.finishedAtMs };
  }
  return newest;
}

/** How the container ended, unless it has been ready since. */
function unrecoveredEnd(
  pod: Pod,
  { ready, running, terminated, lastTerminated }: ContainerStatus,
): Termination | undefined {
  if (terminated) return terminated;
  const wasReadySince =
    ready || (running && (pod.readyChangedAtMs ?? 0) > (lastTerminated?.finishedAtMs ?? Infinity) + REPORT_LAG_MS);
  return wasReadySince ? undefined : lastTerminated;
}

/**
 * It was restarted and soon ended again. The restart count alone is that of the pod's whole life, and the waiting
 * reason alone is not enough either: the state stays `terminated` through most of a back-off.
 */
export function isCrashLooping({ waitingReason = '', restarts, terminated, lastTerminated }: ContainerStatus): boolean {
  if (CRASH_REASONS.includes(waitingReason)) return true;
  const end = terminated ?? lastTerminated;
  if (!end || restarts === 0) return false;
  // A container that could not be started has no start time, or the epoch.
  return !end.startedAtMs || (end.finishedAtMs ?? Infinity) - end.startedAtMs < STABLE_RUN_MS;
}

function faultTypeOf(pod: Pod, container: ContainerStatus): ContainerFault['type'] | undefined {
  const { waitingReason = '', terminated, restarts } = container;
  if (IMAGE_REASONS.includes(waitingReason)) return 'IMAGE';
  if (CONFIG_REASONS.includes(waitingReason)) return 'CONFIG';
  const end = unrecoveredEnd(pod, container);
  if (isOom(end)) return 'OOM';
  if (CRASH_REASONS.includes(waitingReason)) return 'CRASH';
  // A reboot or an eviction ends containers with these reasons, through no fault of theirs.
  if (!end?.exitCode || end.reason === 'Unknown' || end.reason === 'ContainerStatusUnknown') return undefined;
  return terminated || (restarts > 1 && isCrashLooping(container)) ? 'CRASH' : undefined;
}

/** What keeps one of its containers from running. A kill for memory comes first: others often crash because of it. */
export function containerFaultOf(pod: Pod): ContainerFault | undefined {
  let first: ContainerFault | undefined;
  for (const container of pod.containers) {
    const type = container.ready ? undefined : faultTypeOf(pod, container);
    if (type === 'OOM') return { type, container };
    if (type) first ??= { type, container };
  }
  return first;
}

/** The fault of a pod that is ready only between crashes. */
export function loopingFaultOf({ containers, readyChangedAtMs = 0 }: Pod, nowMs: number): ContainerFault | undefined {
  if (nowMs - readyChangedAtMs >= SHORT_RUN_MS) return undefined;
  const container = containers.find(
    ({ restarts, lastTerminated: last }) =>
      restarts >= LOOP_RESTARTS && (last?.finishedAtMs ?? Infinity) - (last?.startedAtMs ?? 0) < SHORT_RUN_MS,
  );
  return container && { type: isOom(container.lastTerminated) ? 'OOM' : 'CRASH', container };
}

export function isLooping(pod: Pod, nowMs: number): boolean {
  return loopingFaultOf(pod, nowMs) !== undefined;
}

export function faultText({ type, container }: ContainerFault): string {
  const { name, waitingReason, waitingMessage, restarts } = container;
  const end = container.terminated ?? container.lastTerminated;
  if (type === 'OOM') return `container ${name} was killed for memory (OOMKilled), restart count ${restarts}`;
  if (type === 'CRASH' && end && (waitingReason ?? 'CrashLoopBackOff') === 'CrashLoopBackOff')
    return `container ${name} exited with code ${end.exitCode}, restart count ${restarts}`;
  return `container ${name} is in ${waitingReason}${waitingMessage ? `: ${waitingMessage}` : ''}`;
}

/** Its Ready condition last changed well after it started, so it has been ready at some time. */
export function hasBeenReady(pod: Pod): boolean {
  return (
    pod.readyCondition ||
    pod.containersReady ||
    (pod.readyChangedAtMs ?? 0) > (pod.startedAtMs ?? pod.createdAtMs ?? Infinity) + 2000
  );
}
