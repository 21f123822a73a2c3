import {
  type ClusterState,
  DEFAULT_GRACE_SECONDS,
  type Model,
  nodeUsage,
  type Owner,
  type Pod,
  type PodTemplate,
  podUsage,
  podWith,
  type Resources,
  resourcesOf,
} from '../kube/index.js';
import { pinnedNodeOf } from './placement.js';
import type { Sandbox } from './sandbox.js';

export function isSimulated({ uid }: Pod): boolean {
  return uid.startsWith('simulated-');
}

/** A pending pod of this owner. Without a name it gets one that shows it was simulated. */
export function inventPod(
  sandbox: Sandbox,
  namespace: string,
  owner: Owner | undefined,
  { labels, spec, nodeName, annotations }: PodTemplate & Pick<Pod, 'annotations'>,
  name?: string,
): Pod {
  const serial = sandbox.nextSerial();
  const generated = `${owner?.name ?? 'pod'}-sim${serial}`;
  if (!name && sandbox.state.pod(namespace, generated))
    return inventPod(sandbox, namespace, owner, { labels, spec, nodeName, annotations });
  const { sequence, timeMs } = sandbox.state.position;
  return podWith({
    kind: 'Pod',
    namespace,
    name: name ?? generated,
    uid: `simulated-${serial}`,
    sequence,
    timeMs,
    createdAtMs: timeMs,
    labels,
    annotations,
    owner,
    spec,
    nodeName,
    phase: 'Pending',
    readyCondition: false,
    containersReady: false,
    initialized: false,
    containers: [],
  });
}

/** Copied from the pod and not from its template, because admission adds sidecars, tolerations and a priority. */
export function successorOf(sandbox: Sandbox, pod: Pod): Pod {
  const { labels, spec, annotations } = pod;
  const template = { labels, spec, annotations, nodeName: pinnedNodeOf(sandbox.state, pod) };
  return inventPod(
    sandbox,
    pod.namespace,
    pod.owner,
    template,
    pod.owner?.kind === 'StatefulSet' ? pod.name : undefined,
  );
}

/** Whatever kept a running pod's containers from being ready will hold for its replacement too. */
export function isFaulty(pod: Pod): boolean {
  if (pod.phase === 'Running') return !pod.readyCondition && !pod.containersReady;
  return (
    pod.phase === 'Pending' &&
    pod.containers.some(({ waitingReason = '' }) => /Err|BackOff|Invalid/.test(waitingReason))
  );
}

/** Whether a kubelet is there to start and stop pods. A node that was not recorded is given the benefit of the doubt. */
export function answers(state: ClusterState, nodeName: string | undefined): boolean {
  return state.node(nodeName)?.ready !== false && !state.get('NodeSilence', undefined, nodeName ?? '');
}

export function runningOn(state: ClusterState, pod: Pod, nodeName: string, ready: boolean): Pod {
  const { timeMs } = state.position;
  return podWith(pod, {
    nodeName,
    nominatedNodeName: undefined,
    unscheduled: undefined,
    phase: 'Running',
    readyCondition: ready,
    containersReady: ready,
    initialized: true,
    scheduledAtMs: timeMs,
    startedAtMs: timeMs,
    readyChangedAtMs: timeMs,
  });
}

export function terminating(state: ClusterState, pod: Pod): Pod {
  const deletionGraceSeconds = pod.spec.terminationGraceSeconds ?? DEFAULT_GRACE_SECONDS;
  const deletionDueMs = pod.deletionDueMs ?? state.position.timeMs + deletionGraceSeconds * 1000;
  return podWith(pod, { deletionDueMs, deletionGraceSeconds });
}

/** What a pod uses: its last measurement, or else its requests. */
export function footprintOf(state: ClusterState, pod: Pod): Resources {
  return podUsage(state, pod) ?? resourcesOf(pod.spec.requests);
}

export interface Editable {
  readonly state: ClusterState;
  put(model: Model): void;
}

/** Adds to a node's measured usage, or with `sign` -1 takes from it. A node that was not measured stays so. */
export function shiftUsage(cluster: Editable, nodeName: string | undefined, amount: Resources, sign: 1 | -1): void {
  const usage = nodeName === undefined ? undefined : nodeUsage(cluster.state, nodeName);
  if (!usage) return;
  cluster.put({
    ...usage,
    kind: 'NodeMetrics',
    cpuMillis: Math.max(usage.cpuMillis + sign * amount.cpuMillis, 0),
    memoryBytes: Math.max(usage.memoryBytes + sign * amount.memoryBytes, 0),
  });
}

/** Takes a pod that has just started to use `amount`, on a node whose usage is measured. */
export function assumeUsage(cluster: Editable, pod: Pod, amount: Resources): void {
  if (pod.nodeName === undefined || !nodeUsage(cluster.state, pod.nodeName)) return;
  const { namespace, name, uid, sequence, timeMs } = pod;
  const { cpuMillis, memoryBytes } = amount;
  cluster.put({ kind: 'PodMetrics', namespace, name, uid: '', podUid: uid, sequence, timeMs, cpuMillis, memoryBytes });
  shiftUsage(cluster, pod.nodeName, amount, 1);
}

/** The pod's object is gone, and with it its requests and its usage. */
export function removePod(sandbox: Sandbox, pod: Pod): void {
  if (pod.phase === 'Running') shiftUsage(sandbox, pod.nodeName, footprintOf(sandbox.state, pod), -1);
  sandbox.remove(pod);
}
