import {
  type ClusterState,
  type Evidence,
  evidenceOf,
  formatTime,
  type KubeEvent,
  type Node,
  type NodeCondition,
  nodeCondition,
  nodeRef,
  scopes,
} from '../../kube/index.js';

/** After the kernel has killed for memory, what it did to the node's other pods is unknown for this long. */
const KERNEL_DOUBT_MS = 120_000;

/** Set by node-problem-detector and by the providers' agents, while Ready may still be True. */
const RUNTIME_FAULTS: readonly string[] = ['ContainerRuntimeUnhealthy', 'ContainerRuntimeProblem', 'KernelDeadlock'];
const RUNTIME_MESSAGE = /PLEG is not healthy|container runtime (is down|not ready)/i;

/** Why what a node last said about its pods cannot be trusted. */
export interface NodeDoubt {
  readonly reason: 'SILENT' | 'RUNTIME' | 'KERNEL_OOM';
  readonly sinceMs: number;
  /** Absent when only a change can end it. */
  readonly untilMs?: number;
  readonly evidence: Evidence;
}

/** The whole machine ran out of memory. node-problem-detector also reports kills at a container's own limit. */
export function isKernelOom({ about, reason, message }: KubeEvent): boolean {
  return (
    about.kind === 'Node' &&
    (reason === 'SystemOOM' || (reason === 'OOMKilling' && message.startsWith('Out of memory')))
  );
}

/** A node's clock may run ahead of the log's. */
export function happenedAtMs(event: KubeEvent): number {
  return Math.min(event.lastSeenMs ?? Infinity, event.timeMs);
}

/** Oldest first. Read them before the state's next write. */
export function kernelOomsOn(state: ClusterState, nodeName: string): readonly KubeEvent[] {
  const events = state.setOf(scopes.eventsAbout(nodeRef(nodeName)));
  return events.size === 0 ? [] : events.where(isKernelOom).ranked(happenedAtMs);
}

export function conditionText({ type, status, reason, message }: NodeCondition): string {
  const why = message ?? reason;
  return `${type} is ${status}${why ? `: ${why}` : ''}`;
}

export function runtimeFaultOf(node: Node): NodeCondition | undefined {
  return node.conditions.find(({ type, status, message }) =>
    type === 'Ready' || type === 'ContainerRuntimeReady'
      ? status === 'False' && (type !== 'Ready' || RUNTIME_MESSAGE.test(message ?? ''))
      : status === 'True' && RUNTIME_FAULTS.includes(type),
  );
}

function conditionDoubt(reason: NodeDoubt['reason'], node: Node, condition: NodeCondition): NodeDoubt {
  const sinceMs = Math.min(condition.sinceMs ?? Infinity, node.timeMs);
  return { reason, sinceMs, evidence: evidenceOf(node, conditionText(condition)) };
}

/** Its kubelet does not answer, whether or not the control plane has noticed. */
export function silenceOf(state: ClusterState, nodeName: string): NodeDoubt | undefined {
  const silence = state.get('NodeSilence', undefined, nodeName);
  if (silence) {
    const evidence = evidenceOf(silence, `no heartbeat since ${formatTime(silence.lastHeardMs)}`);
    return { reason: 'SILENT', sinceMs: silence.lastHeardMs, evidence };
  }
  const node = state.node(nodeName);
  const ready = node && !node.ready ? nodeCondition(node, 'Ready') : undefined;
  return node && ready?.status === 'Unknown' ? conditionDoubt('SILENT', node, ready) : undefined;
}

export function nodeDoubt(state: ClusterState, nodeName: string): NodeDoubt | undefined {
  const silence = silenceOf(state, nodeName);
  if (silence) return silence;
  const node = state.node(nodeName);
  const fault = node && runtimeFaultOf(node);
  if (node && fault) return conditionDoubt('RUNTIME', node, fault);
  const kill = kernelOomsOn(state, nodeName).at(-1);
  if (!kill) return undefined;
  const sinceMs = happenedAtMs(kill);
  const untilMs = sinceMs + KERNEL_DOUBT_MS;
  if (untilMs <= state.position.timeMs) return undefined;
  return { reason: 'KERNEL_OOM', sinceMs, untilMs, evidence: evidenceOf(kill, kill.message) };
}
