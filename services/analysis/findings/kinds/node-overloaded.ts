import {
  type Change,
  type ClusterState,
  evidenceOf,
  formatBytes,
  formatPercent,
  isActive,
  isFinished,
  listOf,
  loadOf,
  type Node,
  nodeRef,
  nodeUsage,
  type Pod,
  podUsage,
  qualifiedName,
  type Ref,
  type Utilization,
  utilizationOf,
} from '../../../kube/index.js';
import { citePods, kubectl, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import { movingAdvice } from '../moving-advice.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { unreadinessOf } from './node-lost.js';

type LoadFacts = Facts & { readonly usageSinceMs?: number };

/** Usage that hovers about the limit must fall this far below it to count as over. */
const USAGE_MARGIN = 0.03;

function draftOf(nodeName: string, listed: boolean, exam: Examination): Draft<LoadFacts> | undefined {
  const { state, thresholds, nowMs } = exam;
  const ref = nodeRef(nodeName);
  const node = state.node(nodeName);
  if (!node || unreadinessOf(node)) return undefined;
  const previous = exam.held<LoadFacts>('NODE_OVERLOADED', ref);
  const usageLimit = thresholds.overloadShare - (previous?.facts.usageSinceMs === undefined ? 0 : USAGE_MARGIN);
  const byUsage = (loadOf(state, node, 'USAGE') ?? 0) > usageLimit;
  if (!byUsage && (loadOf(state, node, 'REQUESTS') ?? 0) <= thresholds.overloadShare) return undefined;
  const sinceMs =
    previous?.facts.sinceMs ??
    exam.began(listed && !byUsage, () =>
      state
        .podsOn(nodeName)
        .filter(isActive)
        .map(({ scheduledAtMs }) => scheduledAtMs),
    );
  const usageSinceMs = byUsage ? (previous?.facts.usageSinceMs ?? nowMs) : undefined;
  const stages = rising({
    INFO: exam.shownFrom(sinceMs, listed || byUsage, previous),
    WARNING: usageSinceMs !== undefined && after(usageSinceMs, thresholds.overloadSeconds),
  });
  return { stages, facts: { sinceMs, usageSinceMs } };
}

function examine(nodeName: string, listed: boolean, exam: Examination): void {
  exam.review('NODE_OVERLOADED', nodeRef(nodeName), () => draftOf(nodeName, listed, exam));
}

export function isOverloadedByUsage(node: Node, exam: Examination): boolean {
  return exam.held<LoadFacts>('NODE_OVERLOADED', node)?.facts.usageSinceMs !== undefined;
}

function heldBy(pod: Pod | undefined, resource: 'cpu' | 'memory'): number {
  return pod?.nodeName === undefined || isFinished(pod) ? 0 : (pod.spec.requests[resource] ?? 0);
}

/** How a change moved the requests on the pod's node. A resize can do both, and then counts as a rise. */
export function loadShiftOf({ was, now }: PodChange): 'ROSE' | 'FELL' | undefined {
  const cpu = heldBy(now, 'cpu') - heldBy(was, 'cpu');
  const memory = heldBy(now, 'memory') - heldBy(was, 'memory');
  if (cpu > 0 || memory > 0) return 'ROSE';
  return cpu < 0 || memory < 0 ? 'FELL' : undefined;
}

function onPod(change: PodChange, exam: Examination): void {
  const { nodeName } = change.pod;
  const shift = loadShiftOf(change);
  if (nodeName !== undefined && (shift === 'ROSE' || (shift && exam.held('NODE_OVERLOADED', nodeRef(nodeName)))))
    examine(nodeName, change.listed, exam);
}

function onNode({ ref, listed, offerChanged }: NodeChange, exam: Examination): void {
  if (offerChanged) examine(ref.name, listed, exam);
}

function onOther({ model, listed }: Change, exam: Examination): void {
  if (model.kind === 'NodeMetrics') examine(model.name, listed, exam);
}

function sharesText({ cpu, memory }: Utilization): string {
  return `${formatPercent(memory)} of its memory and ${formatPercent(cpu)} of its cpu`;
}

function largestUsers(state: ClusterState, pods: readonly Pod[], resource: 'cpu' | 'memory'): string | false {
  const measured = pods.flatMap((pod) => {
    const usage = podUsage(state, pod);
    return usage ? { pod, amount: resource === 'cpu' ? usage.cpuMillis : usage.memoryBytes } : [];
  });
  const spell = (amount: number): string => (resource === 'cpu' ? `${Math.round(amount)}m` : formatBytes(amount));
  const largest = measured
    .sort((a, b) => b.amount - a.amount)
    .slice(0, 3)
    .map(({ pod, amount }) => {
      const request = pod.spec.requests[resource];
      return `${qualifiedName(pod)} (${spell(amount)}, ${request ? `requests ${spell(request)}` : 'no request'})`;
    });
  return largest.length > 0 && `Largest: ${listOf(largest)}.`;
}

function describeUsage(
  state: ClusterState,
  node: Node,
  pods: readonly Pod[],
  requested: Utilization,
): Description | undefined {
  const usage = nodeUsage(state, node.name);
  const used = utilizationOf(state, node, 'USAGE');
  if (!usage || !used) return undefined;
  const resource = used.memory >= used.cpu ? 'memory' : 'cpu';
  const isHidden = requested[resource] < used[resource] * 0.8;
  return {
    summary: sentences(
      `Node ${node.name} is overloaded by usage: it uses ${sharesText(used)}.`,
      isHidden &&
        `Its pods request only ${formatPercent(requested[resource])} of the ${resource}, so the scheduler still sees room there.`,
      largestUsers(state, pods, resource),
    ),
    remedy: `${kubectl('cordon', node)} keeps more pods away. Raise the ${resource} requests of the largest pods to what they use; that restarts them.`,
    evidence: [evidenceOf(usage, `uses ${sharesText(used)}`)],
  };
}

function describe({ state, subject, facts }: Case<LoadFacts>): Description {
  const node = state.node(subject.name);
  const requested = node && utilizationOf(state, node, 'REQUESTS');
  if (!node || !requested) return { summary: `Node ${subject.name} is overloaded.`, evidence: [] };
  const pods = state.podsOn(node.name).filter((pod) => !isFinished(pod));
  const byUsage = facts.usageSinceMs !== undefined && describeUsage(state, node, pods, requested);
  if (byUsage) return { ...byUsage, affected: workloadsAbove(state, pods) };
  const resource = requested.memory >= requested.cpu ? 'memory' : 'cpu';
  const largest = pods.toSorted((a, b) => heldBy(b, resource) - heldBy(a, resource)).slice(0, 3);
  return {
    summary: `Node ${node.name} is full by requests: its pods request ${sharesText(requested)}.`,
    // Every diagnosis on a packed cluster meets this finding, and needs neither of these.
    get remedy(): string {
      return `Nothing, if nodes are packed on purpose. ${movingAdvice(state, pods, undefined, 'plans moves, and changes nothing by itself')}`;
    },
    get affected(): Ref[] {
      return workloadsAbove(state, pods);
    },
    evidence: [
      evidenceOf(
        node,
        `offers ${formatBytes(node.allocatable.memory ?? 0)} of memory and ${node.allocatable.cpu ?? 0}m of cpu`,
      ),
      ...citePods(
        largest,
        (pod) => `requests ${formatBytes(heldBy(pod, 'memory'))} of memory and ${heldBy(pod, 'cpu')}m of cpu`,
      ),
    ],
  };
}

export const nodeOverloaded: Rule<LoadFacts> = {
  kind: 'NODE_OVERLOADED',
  title: (name) => `Overload on ${name}`,
  isRisk: true,
  affectsWholeNode: true,
  lesson: () => 'Request what pods really use: the scheduler fills a node by requests, and does not see usage.',
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
