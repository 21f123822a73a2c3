import { type ContainerStatus, containerStatusesOf } from './container-status.js';
import { conditionOf, type Fields, fieldsOf, type Manifest, numberOf, textOf, timeMsOf } from './manifest.js';
import { type PodSpec, podSpecOf } from './pod-spec.js';
import {
  DESCRIBED_POD,
  type Metadata,
  modelWith,
  PARTIAL_ANNOTATION,
  type Position,
  type Recorded,
} from './recorded.js';

export interface Reason {
  readonly reason: string;
  readonly message?: string;
  readonly sinceMs?: number;
}

export interface Pod extends Recorded<'Pod'>, Metadata {
  readonly namespace: string;
  readonly spec: PodSpec;
  readonly nodeName?: string;
  readonly nominatedNodeName?: string;
  readonly phase: string;
  /** `status.reason` and `status.message`. */
  readonly reason?: string;
  readonly message?: string;
  readonly qosClass?: string;
  /** The Ready condition alone. Most callers want `isReady`. */
  readonly readyCondition: boolean;
  readonly readyReason?: string;
  readonly readyChangedAtMs?: number;
  readonly containersReady: boolean;
  readonly initialized: boolean;
  readonly scheduledAtMs?: number;
  /** From PodScheduled=False. */
  readonly unscheduled?: Reason;
  /** From DisruptionTarget=True. */
  readonly disruption?: Reason;
  readonly startedAtMs?: number;
  readonly deletionGraceSeconds?: number;
  readonly containers: readonly ContainerStatus[];
}

export function reasonIn(condition: Fields, reason: unknown = condition.reason): Reason {
  return {
    reason: textOf(reason) ?? '',
    message: textOf(condition.message),
    sinceMs: timeMsOf(condition.lastTransitionTime),
  };
}

function reasonOf(condition: Fields | undefined, whenStatus: string): Reason | undefined {
  return condition?.status === whenStatus ? reasonIn(condition) : undefined;
}

export function podOf(manifest: Manifest, position: Position): Pod {
  const spec = fieldsOf(manifest.spec);
  const status = fieldsOf(manifest.status);
  const ready = conditionOf(status, 'Ready');
  const scheduled = conditionOf(status, 'PodScheduled');
  return modelWith('Pod', manifest, position, {
    namespace: textOf(manifest.metadata.namespace) ?? 'default',
    spec: podSpecOf(spec, status),
    nodeName: textOf(spec.nodeName),
    nominatedNodeName: textOf(status.nominatedNodeName),
    phase: textOf(status.phase) ?? 'Pending',
    reason: textOf(status.reason),
    message: textOf(status.message),
    qosClass: textOf(status.qosClass),
    readyCondition: ready?.status === 'True',
    readyReason: textOf(ready?.reason),
    readyChangedAtMs: timeMsOf(ready?.lastTransitionTime),
    containersReady: conditionOf(status, 'ContainersReady')?.status === 'True',
    initialized: conditionOf(status, 'Initialized')?.status === 'True',
    scheduledAtMs: scheduled?.status === 'True' ? timeMsOf(scheduled.lastTransitionTime) : undefined,
    unscheduled: reasonOf(scheduled, 'False'),
    disruption: reasonOf(conditionOf(status, 'DisruptionTarget'), 'True'),
    startedAtMs: timeMsOf(status.startTime),
    deletionGraceSeconds: numberOf(manifest.metadata.deletionGracePeriodSeconds),
    containers: containerStatusesOf(status),
  });
}

/** As `{ ...pod, ...changes }`, which V8 makes far more slowly, and in a layout that differs from pod to pod. */
export function podWith(pod: Pod, changes?: Partial<Pod>): Pod {
  const copy = {
    kind: pod.kind,
    namespace: pod.namespace,
    name: pod.name,
    uid: pod.uid,
    sequence: pod.sequence,
    timeMs: pod.timeMs,
    createdAtMs: pod.createdAtMs,
    labels: pod.labels,
    annotations: pod.annotations,
    owner: pod.owner,
    deletionDueMs: pod.deletionDueMs,
    finalizers: pod.finalizers,
    spec: pod.spec,
    nodeName: pod.nodeName,
    nominatedNodeName: pod.nominatedNodeName,
    phase: pod.phase,
    reason: pod.reason,
    message: pod.message,
    qosClass: pod.qosClass,
    readyCondition: pod.readyCondition,
    readyReason: pod.readyReason,
    readyChangedAtMs: pod.readyChangedAtMs,
    containersReady: pod.containersReady,
    initialized: pod.initialized,
    scheduledAtMs: pod.scheduledAtMs,
    unscheduled: pod.unscheduled,
    disruption: pod.disruption,
    startedAtMs: pod.startedAtMs,
    deletionGraceSeconds: pod.deletionGraceSeconds,
    containers: pod.containers,
  } satisfies Record<keyof Pod, unknown>;
  return Object.assign(copy, changes);
}

export function isTerminating(pod: Pod): boolean {
  return pod.deletionDueMs !== undefined;
}

export function isFinished(pod: Pod): boolean {
  return pod.phase === 'Succeeded' || pod.phase === 'Failed';
}

/** Its controller counts it: neither terminating nor finished. */
export function isActive(pod: Pod): boolean {
  return !isTerminating(pod) && !isFinished(pod);
}

/** Active and bound: what a spread counts. */
export function isPlaced(pod: Pod): pod is Pod & { readonly nodeName: string } {
  return pod.nodeName !== undefined && isActive(pod);
}

export function isReady(pod: Pod): boolean {
  return pod.readyCondition && !isTerminating(pod);
}

export function isMirror(pod: Pod): boolean {
  return pod.annotations?.['kubernetes.io/config.mirror'] !== undefined;
}

/** Only its name, node and requests are known. */
export function isPartial(pod: Pod): boolean {
  return pod.annotations?.[PARTIAL_ANNOTATION] !== undefined && !isDescribed(pod);
}

/** Its status is known, but not all of its placement rules. */
export function isDescribed(pod: Pod): boolean {
  return pod.annotations?.[PARTIAL_ANNOTATION] === DESCRIBED_POD;
}
