import { type Change, isActive, isFinished, isTerminating, type Pod } from '../../kube/index.js';

export type PressureCause = 'MEMORY_PRESSURE' | 'DISK_PRESSURE' | 'PID_PRESSURE';

export const DISRUPTION_CAUSES = [
  'MEMORY_PRESSURE',
  'DISK_PRESSURE',
  'PID_PRESSURE',
  'NODE_LOST',
  'TAINT',
  'PREEMPTION',
  'DRAIN',
  'SCALE_DOWN',
  'EVICTION_API',
] as const;
export type DisruptionCause = (typeof DISRUPTION_CAUSES)[number];

/**
 * What a pod itself says about its end. Only pressure and preemption name their cause: the others need the node's
 * history. DELETED is a deletion that says nothing.
 */
export type Signal =
  PressureCause | 'PREEMPTION' | 'EVICTION_API' | 'TAINT' | 'COLLECTED' | 'SHUTDOWN' | 'OWN_LIMIT' | 'DELETED';

export type SpreadCause =
  | Exclude<DisruptionCause, PressureCause>
  | 'NODE_PRESSURE'
  | 'SCALED'
  | 'ROLLOUT'
  | 'DELETED'
  | 'READINESS'
  | 'NODES_CHANGED'
  | 'UNKNOWN';

export const PRESSURE_CONDITIONS: Readonly<Record<PressureCause, string>> = {
  MEMORY_PRESSURE: 'MemoryPressure',
  DISK_PRESSURE: 'DiskPressure',
  PID_PRESSURE: 'PIDPressure',
};

const SIGNALS_BY_REASON: ReadonlyMap<string | undefined, Signal> = new Map([
  ['PreemptionByScheduler', 'PREEMPTION'],
  ['PreemptionByKubeScheduler', 'PREEMPTION'],
  ['EvictionByEvictionAPI', 'EVICTION_API'],
  ['DeletionByTaintManager', 'TAINT'],
  ['DeletionByDeviceTaintManager', 'TAINT'],
  ['DeletionByPodGC', 'COLLECTED'],
]);

const KUBELET_MESSAGES: readonly (readonly [RegExp, Signal])[] = [
  [/low on resource: \[?memory/i, 'MEMORY_PRESSURE'],
  [/low on resource: \[?pid/i, 'PID_PRESSURE'],
  [/low on resource: \[?(ephemeral-storage|inodes|nodefs|imagefs|containerfs|disk)/i, 'DISK_PRESSURE'],
  [/exceeded its local ephemeral storage limit|exceeds the (total )?limit/, 'OWN_LIMIT'],
  [/node shutdown|node is shutting/i, 'SHUTDOWN'],
  [/admit critical pod/, 'PREEMPTION'],
];

const REJECTION_MESSAGE = /^Pod was rejected|^Pod The node |The node had condition/;
const REJECTION_REASON = /^(OutOf.|NodeAffinity$|NodePorts$|UnexpectedAdmissionError$|TopologyAffinityError$)/;

export function isPressure(cause: string): cause is PressureCause {
  return Object.hasOwn(PRESSURE_CONDITIONS, cause);
}

/** The kubelet refused to start it. Under pressure such a pod also says "Evicted", though it never ran. */
export function isRejected({ phase, reason = '', message = '' }: Pod): boolean {
  return phase === 'Failed' && (REJECTION_MESSAGE.test(message) || REJECTION_REASON.test(reason));
}

/** A victim that exits cleanly is Succeeded and has no `status.message`: only the condition tells. */
export function messageOfEnd(pod: Pod): string | undefined {
  return pod.disruption?.message ?? pod.message;
}

/** For a pod that is no longer active. Undefined when it only finished, or was rejected. */
export function signalOf(pod: Pod): Signal | undefined {
  if (isRejected(pod)) return undefined;
  const named = SIGNALS_BY_REASON.get(pod.disruption?.reason);
  if (named) return named;
  if (pod.disruption || pod.reason) {
    const message = messageOfEnd(pod) ?? '';
    const told = KUBELET_MESSAGES.find(([pattern]) => pattern.test(message));
    if (told) return told[1];
  }
  return isFinished(pod) && !isTerminating(pod) ? undefined : 'DELETED';
}

export function isActiveAfter({ type, model }: Change<Pod>): boolean {
  return type !== 'DELETED' && isActive(model);
}

/** With this change its controller stops counting the pod. */
export function isDeparture(change: Change<Pod>): boolean {
  return change.before !== undefined && isActive(change.before) && !isActiveAfter(change);
}

/** The change that first shows a pod as rejected by the kubelet. */
export function isRejection({ model, before }: Change<Pod>): boolean {
  return isRejected(model) && !(before && isRejected(before));
}

/** The signal of the change that first shows a bound pod as lost. */
export function signalOfChange(change: Change<Pod>): Signal | undefined {
  const { model, before } = change;
  if (model.nodeName === undefined || isActiveAfter(change)) return undefined;
  if (before && isTerminating(before)) return undefined;
  const signal = signalOf(model);
  if (before && isActive(before)) return signal;
  if (before) {
    // Removing a finished pod is no loss, but the kubelet may give its reason in a later write than the phase.
    const isRemoval = SIGNALS_BY_REASON.has(model.disruption?.reason) || signal === 'DELETED';
    return isRemoval || signalOf(before) ? undefined : signal;
  }
  const mayHaveFinishedFirst = signal === 'DELETED' || (signal === 'EVICTION_API' && model.owner?.kind === 'Job');
  return isFinished(model) && mayHaveFinishedFirst ? undefined : signal;
}
