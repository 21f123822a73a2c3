import {
  HOSTNAME_LABEL,
  InputError,
  isActive,
  isFields,
  isScalingDown,
  type Node,
  repellingTaint,
  selectsNode,
  type Taint,
  textMapOf,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { requireNode } from '../lookup.js';
import { assumeUsage, footprintOf, inventPod, runningOn } from '../pod-life.js';
import { pinnedTo } from '../rollouts/daemon-set.js';
import type { Sandbox } from '../sandbox.js';

export interface NewNode {
  readonly name: string;
  readonly like: string;
  readonly labels?: unknown;
}

/** It tells of the node's present condition, and not of what the node is for. */
function isPassing(node: Node, taint: Taint): boolean {
  return /^(node\.kubernetes\.io|cluster-twin)\//.test(taint.key) || isScalingDown({ ...node, taints: [taint] });
}

function startDaemons(sandbox: Sandbox, model: Node, node: Node): void {
  const { state } = sandbox;
  for (const pod of state.podsOn(model.name)) {
    if (pod.owner?.kind !== 'DaemonSet' || !isActive(pod)) continue;
    const template = state.get('DaemonSet', pod.namespace, pod.owner.name)?.template?.spec;
    if (!selectsNode(template ?? { nodeSelector: pod.spec.nodeSelector }, node) || repellingTaint(pod.spec, node))
      continue;
    const twin = inventPod(sandbox, pod.namespace, pod.owner, {
      labels: pod.labels,
      spec: pinnedTo(pod.spec, node.name),
    });
    const running = runningOn(state, twin, node.name, true);
    sandbox.put(running);
    assumeUsage(sandbox, running, footprintOf(state, pod));
  }
}

/** A healthy node with another's size, labels, lasting taints and DaemonSet pods, and no images. */
export function addNode(sandbox: Sandbox, { name, like, labels = {} }: NewNode): void {
  const { state } = sandbox;
  const model = requireNode(state, like);
  if (name.trim() === '' || state.node(name)) throw new InputError(`"${name}" is not a free name for a new node.`);
  if (!isFields(labels)) throw new InputError('The labels of a new node are an object, such as {"pool": "large"}.');
  const { sequence, timeMs } = state.position;
  const node: Node = {
    kind: 'Node',
    name,
    uid: `simulated-${sandbox.nextSerial()}`,
    sequence,
    timeMs,
    createdAtMs: timeMs,
    labels: { ...model.labels, [HOSTNAME_LABEL]: name, ...textMapOf(labels) },
    ready: true,
    cordoned: false,
    taints: model.taints.filter((taint) => !isPassing(model, taint)),
    conditions: [{ type: 'Ready', status: 'True', sinceMs: timeMs }],
    capacity: model.capacity,
    allocatable: model.allocatable,
    kubeletVersion: model.kubeletVersion,
  };
  sandbox.put(node);
  if (state.get('NodeMetrics', undefined, like))
    sandbox.put({ kind: 'NodeMetrics', name, uid: '', sequence, timeMs, cpuMillis: 0, memoryBytes: 0 });
  const drivers = state.get('CSINode', undefined, like);
  if (drivers) sandbox.put({ ...drivers, name });
  startDaemons(sandbox, model, node);
}

/** The node's object is deleted, and the garbage collector deletes its pods. No budget is asked. */
export function removeNode(aftermath: Aftermath, node: Node): void {
  const pods = aftermath.state.podsOn(node.name);
  aftermath.sandbox.remove(node);
  aftermath.sandbox.remove({ kind: 'NodeSilence', name: node.name });
  for (const pod of pods) aftermath.erase(pod, `removed with ${node.name}`);
  aftermath.settle();
}
