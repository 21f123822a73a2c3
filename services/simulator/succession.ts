import { type ClusterState, isMirror, ownerRef, type Pod } from '../kube/index.js';
import { type Stop, workLostWith } from './lost-work.js';

/** What follows when a pod is deleted or evicted. */
export type Succession =
  /** A ReplicaSet, ReplicationController or Job makes another while this one is still terminating. */
  | 'AT_ONCE'
  /** A Job with `podReplacementPolicy: Failed` waits until the containers have stopped. */
  | 'WHEN_STOPPED'
  /** A StatefulSet reuses the name, so it waits until the object is gone. */
  | 'WHEN_GONE'
  /** A DaemonSet's pod or a static pod comes back on its own node or not at all. */
  | 'SAME_NODE'
  /** Its owner is a custom resource, whose operator may do anything. */
  | 'UNKNOWN'
  /** It has no controller, or one that is finished, being deleted or scaled to zero; or its work is lost for good. */
  | 'NEVER';

const SUCCESSION_BY_OWNER_KIND: ReadonlyMap<string, Succession> = new Map([
  ['ReplicaSet', 'AT_ONCE'],
  ['ReplicationController', 'AT_ONCE'],
  ['Job', 'AT_ONCE'],
  ['StatefulSet', 'WHEN_GONE'],
  ['DaemonSet', 'SAME_NODE'],
]);

export function successionOf(state: ClusterState, pod: Pod, stop: Stop = 'DISRUPTION'): Succession {
  if (isMirror(pod)) return 'SAME_NODE';
  const lost = workLostWith(state, pod, stop);
  if (!pod.owner || (lost && lost.extent !== 'PROGRESS')) return 'NEVER';
  const succession = SUCCESSION_BY_OWNER_KIND.get(pod.owner.kind) ?? 'UNKNOWN';
  if (succession === 'SAME_NODE') return succession;
  const controller = state.controller(ownerRef(pod.owner, pod.namespace));
  const isWindingUp = controller?.finished || controller?.deletionDueMs !== undefined || controller?.desired === 0;
  if (isWindingUp || state.get('Namespace', undefined, pod.namespace)?.deletionDueMs !== undefined) return 'NEVER';
  return controller?.job?.waitsForStop ? 'WHEN_STOPPED' : succession;
}
