// Upstream: pkg/kubelet/eviction.
import {
  type ClusterState,
  formatBytes,
  InputError,
  isFinished,
  isPlaced,
  type Node,
  nodeUsage,
  type Pod,
  parseQuantity,
  podUsage,
  qualifiedName,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { rankForMemoryEviction } from '../kubelet.js';
import { type PodName, requireNode, requirePod } from '../lookup.js';
import { footprintOf, shiftUsage } from '../pod-life.js';

export interface Growth {
  readonly pod: PodName;
  /** What it comes to use or, after a plus sign, what it adds. */
  readonly memory: string;
  readonly evictionThreshold?: string;
}

const DEFAULT_THRESHOLD = '100Mi';
const PRESSURE_TAINT_KEY = 'node.kubernetes.io/memory-pressure';

function bytesOf(text: string): number {
  const bytes = parseQuantity(text);
  if (bytes === undefined || bytes < 0)
    throw new InputError(`"${text}" is no amount of memory. Write it like 512Mi or 2Gi.`);
  return bytes;
}

/** Reads `500Mi`, `20%`, or either after `memory.available<`. */
function thresholdBytesOf(text: string, capacityBytes: number): number {
  const amount = text.replace(/^\s*memory\.available\s*</, '').trim();
  const percent = /^\d{1,2}(\.\d+)?%$/.test(amount) ? Number.parseFloat(amount) : undefined;
  return percent === undefined ? bytesOf(amount) : (capacityBytes * percent) / 100;
}

/** Undefined unless the pod as a whole, or each of its containers, has a limit. */
function memoryLimitOf({ spec }: Pod): number | undefined {
  const running = spec.containers.filter(({ role }) => role !== 'init');
  const isLimited = running.length > 0 && running.every(({ limits }) => limits.memory);
  return (
    spec.podLimits?.memory ??
    (isLimited ? running.reduce((sum, { limits }) => sum + (limits.memory ?? 0), 0) : undefined)
  );
}

/**
 * How much must be freed. The threshold holds for the machine, and for the pods together: their share of it is
 * allocatable memory plus the threshold, so that signal fires once they use more than is allocatable.
 */
function lackingBytesOn(state: ClusterState, node: Node, usableBytes: number): number {
  const running = state.podsOn(node.name).filter((pod) => !isFinished(pod));
  const podBytes = running.reduce((sum, pod) => sum + footprintOf(state, pod).memoryBytes, 0);
  const nodeBytes = nodeUsage(state, node.name)?.memoryBytes ?? podBytes;
  // Requests that stand in for a measurement cannot add up to more than the whole node uses.
  return Math.max(nodeBytes - usableBytes, Math.min(podBytes, nodeBytes) - (node.allocatable.memory ?? Infinity));
}

function underPressure(node: Node, sinceMs: number): Node {
  const condition = { type: 'MemoryPressure', status: 'True', reason: 'KubeletHasInsufficientMemory', sinceMs };
  return {
    ...node,
    conditions: [...node.conditions.filter(({ type }) => type !== condition.type), condition],
    taints: [
      ...node.taints.filter(({ key }) => key !== PRESSURE_TAINT_KEY),
      { key: PRESSURE_TAINT_KEY, effect: 'NoSchedule' },
    ],
  };
}

function setMemory({ sandbox, state }: Aftermath, pod: Pod, memoryBytes: number): void {
  const before = footprintOf(state, pod);
  const { namespace, name, uid: podUid, sequence, timeMs } = pod;
  sandbox.put({
    kind: 'PodMetrics',
    namespace,
    name,
    uid: '',
    podUid,
    sequence,
    timeMs,
    cpuMillis: before.cpuMillis,
    memoryBytes,
  });
  shiftUsage(sandbox, pod.nodeName, { cpuMillis: 0, memoryBytes: memoryBytes - before.memoryBytes }, 1);
}

/** The kubelet evicts in its order until available memory is above the threshold again. It asks no budget. */
export function grow(aftermath: Aftermath, { pod: name, memory, evictionThreshold }: Growth): string {
  const { state, sandbox, forecast } = aftermath;
  const pod = requirePod(state, name);
  if (!isPlaced(pod)) throw new InputError(`Pod ${qualifiedName(pod)} is not running on a node, so it cannot grow.`);
  const node = requireNode(state, pod.nodeName);
  const capacityBytes = node.capacity.memory ?? node.allocatable.memory ?? 0;
  const thresholdBytes = thresholdBytesOf(evictionThreshold ?? DEFAULT_THRESHOLD, capacityBytes);
  if (evictionThreshold === undefined)
    forecast.caveats.add(
      `The kubelet's eviction threshold is taken to be its default, memory.available<${DEFAULT_THRESHOLD}.`,
    );
  if (!nodeUsage(state, node.name) || state.podsOn(node.name).some((each) => isPlaced(each) && !podUsage(state, each)))
    forecast.caveats.addAbout(node.name, 'requests stand in for usage that was not measured');
  const usualBytes = footprintOf(state, pod).memoryBytes;
  const wantedBytes = bytesOf(memory) + (memory.trim().startsWith('+') ? usualBytes : 0);
  const peakBytes = Math.min(wantedBytes, memoryLimitOf(pod) ?? wantedBytes);
  setMemory(aftermath, pod, peakBytes);
  let lackingBytes = lackingBytesOn(state, node, capacityBytes - thresholdBytes);
  if (lackingBytes > 0) sandbox.put(underPressure(node, state.position.timeMs));
  for (const victim of rankForMemoryEviction(state.podsOn(node.name), (each) => footprintOf(state, each).memoryBytes)) {
    if (lackingBytes <= 0) break;
    lackingBytes -= footprintOf(state, victim).memoryBytes;
    // Its replacement starts small again.
    if (victim.uid === pod.uid) setMemory(aftermath, pod, usualBytes);
    aftermath.erase(victim, `evicted by the kubelet of ${node.name} under memory pressure`);
  }
  const isKilled = peakBytes < wantedBytes && state.pod(pod.namespace, pod.name)?.uid === pod.uid;
  if (isKilled) setMemory(aftermath, pod, usualBytes);
  aftermath.settle();
  const grew = `${qualifiedName(pod)} grew to ${formatBytes(peakBytes)}`;
  return isKilled ? `${grew}, its limit, and was OOM-killed and restarted in place` : grew;
}
