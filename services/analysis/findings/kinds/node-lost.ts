import {
  type ClusterState,
  countOf,
  evidenceOf,
  formatDuration,
  formatTime,
  isActive,
  isFinished,
  isScalingDown,
  isTerminating,
  type Node,
  type NodeCondition,
  nodeCondition,
  type Pod,
  tolerates,
} from '../../../kube/index.js';
import { zoneCensusAt, zoneOf } from '../../disruptions/index.js';
import { conditionText, happenedAtMs, kernelOomsOn, silenceOf } from '../../health/node-doubt.js';
import { isNodeBound } from '../../rules/concentration.js';
import { kubectl, plural, quoted, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

type LostFacts = Facts & { readonly expected?: 'JOINING' | 'MAINTENANCE' };

/** A kubelet registers its node before it is ready. */
const REGISTRATION_MS = 60_000;
/** The taint manager acts within this time of a deadline. */
const EVICTION_SLACK_MS = 30_000;
const SHORTLY_MS = 300_000;

/** Its Ready condition, when that is False or Unknown. */
export function unreadinessOf(node: Node | undefined): NodeCondition | undefined {
  return node && !node.ready ? nodeCondition(node, 'Ready') : undefined;
}

function expectationOf(
  state: ClusterState,
  node: Node,
  unready: NodeCondition,
  was: Node | undefined,
): LostFacts['expected'] {
  const isNew = unready.status === 'False' && (unready.sinceMs ?? Infinity) - (node.createdAtMs ?? 0) < REGISTRATION_MS;
  if (isNew && !was?.ready) return 'JOINING';
  const isDrained = node.cordoned && state.podsOn(node.name).every((pod) => !isActive(pod) || isNodeBound(pod));
  return isDrained || isScalingDown(node) ? 'MAINTENANCE' : undefined;
}

function draftOf({ ref, was, now, listed }: NodeChange, exam: Examination): Draft<LostFacts> | undefined {
  const unready = unreadinessOf(now);
  if (!now || !unready) return undefined;
  const previous = exam.held<LostFacts>('NODE_LOST', ref)?.facts;
  const facts: LostFacts =
    previous?.variant === now.uid
      ? previous
      : {
          sinceMs: exam.began(listed || !was, () => [unready.sinceMs]),
          variant: now.uid,
          expected: expectationOf(exam.state, now, unready, was),
        };
  const { nodeLostSeconds, nodeMaintenanceSeconds } = exam.thresholds;
  const stages = rising({
    INFO: after(facts.sinceMs, facts.expected === 'JOINING' ? nodeLostSeconds : 0),
    WARNING: after(facts.sinceMs, facts.expected ? nodeMaintenanceSeconds : nodeLostSeconds),
  });
  return {
    stages,
    facts: { ...facts, cause: unready.status === 'Unknown' ? 'NODE_UNREACHABLE' : undefined },
  };
}

function onNode(change: NodeChange, exam: Examination): void {
  if (change.healthChanged) exam.settle('NODE_LOST', change.ref, draftOf(change, exam));
}

/** When the taint manager should evict it: Infinity if it tolerates every NoExecute taint for good. */
function evictionDueMs(pod: Pod, node: Node, unreadySinceMs: number): number {
  const dues = node.taints
    .filter(({ effect }) => effect === 'NoExecute')
    .map((taint) => {
      const toleration = pod.spec.tolerations?.find((each) => tolerates(each, taint));
      return after(taint.addedAtMs ?? unreadySinceMs, toleration ? (toleration.seconds ?? Infinity) : 0);
    });
  return Math.min(...dues);
}

function fateOf(pods: readonly Pod[], node: Node, { facts, state }: Case<LostFacts>): string {
  const nowMs = state.position.timeMs;
  const evicted = pods.filter(isTerminating).length;
  const dues = pods.filter(isActive).map((pod) => evictionDueMs(pod, node, facts.sinceMs));
  const overdue = dues.filter((dueMs) => dueMs + EVICTION_SLACK_MS < nowMs);
  const waiting = dues.filter((dueMs) => dueMs + EVICTION_SLACK_MS >= nowMs && dueMs < Infinity);
  const staying = dues.length - overdue.length - waiting.length;
  const isTainted = node.taints.some(({ effect }) => effect === 'NoExecute');
  const hasWaitedForTaint = nowMs - facts.sinceMs > EVICTION_SLACK_MS;
  return sentences(
    overdue.length > 0 &&
      `${countOf(overdue.length, 'pod is', 'pods are')} overdue for eviction by ${formatDuration(nowMs - Math.min(...overdue))}, going by the node's taints and their tolerations: the controller manager is not acting.`,
    waiting.length > 0 &&
      `${countOf(waiting.length, 'pod')} will be evicted from ${formatTime(Math.min(...waiting))}, and not replaced before then.`,
    staying > 0 &&
      isTainted &&
      `${countOf(staying, 'pod tolerates', 'pods tolerate')} this for ever, and will never be evicted.`,
    staying > 0 && !isTainted && !hasWaitedForTaint && `It holds ${countOf(staying, 'pod')}.`,
    staying > 0 &&
      !isTainted &&
      hasWaitedForTaint &&
      `Its ${countOf(staying, 'pod is', 'pods are')} overdue for eviction: it has no NoExecute taint, which Kubernetes holds back while much of a zone, or the whole cluster, is down.`,
    evicted > 0 &&
      `${countOf(evicted, 'pod')} ${plural(evicted, 'was', 'were')} evicted and cannot finish terminating.`,
    pods.length === 0 && 'It holds no pods that would have to move.',
  );
}

function zoneNote(node: Node, { asked, history }: Case<LostFacts>): string | false {
  const zone = zoneOf(node);
  const { nodes, down } = zoneCensusAt(asked, zone ?? '', history.position);
  return down > 1 && `${down < nodes ? `${down} of the ${nodes} nodes` : 'All the nodes'} in zone ${zone} are down.`;
}

function describe(held: Case<LostFacts>): Description {
  const { state, subject, facts, endMs } = held;
  const node = state.node(subject.name);
  const unready = unreadinessOf(node);
  if (!node || !unready) return { summary: `Node ${subject.name} is not ready.`, evidence: [] };
  const pods = state.podsOn(node.name).filter((pod) => !isFinished(pod) && !isNodeBound(pod));
  const lasted = formatDuration(endMs - facts.sinceMs);
  const why =
    unready.status === 'Unknown'
      ? 'its kubelet does not answer'
      : quoted(unready.message ?? unready.reason ?? 'its kubelet says so');
  const what =
    facts.expected === 'JOINING' ? `joined ${lasted} ago and has never been ready` : `has not been ready for ${lasted}`;
  const hadRunOutOfMemory = kernelOomsOn(state, node.name).some(
    (kill) => Math.abs(facts.sinceMs - happenedAtMs(kill)) < SHORTLY_MS,
  );
  const silence = state.get('NodeSilence', undefined, node.name) && silenceOf(state, node.name);
  return {
    summary: sentences(
      `Node ${node.name} ${what}: ${why}.`,
      facts.expected === 'MAINTENANCE' && 'It was taken out of service first.',
      hadRunOutOfMemory && 'Shortly before, its kernel was killing processes for lack of memory.',
      zoneNote(node, held),
      fateOf(pods, node, held),
    ),
    remedy: sentences(
      unready.status === 'Unknown'
        ? 'Check the machine, its network and its kubelet.'
        : `Read ${kubectl('describe node', subject)}, then the logs of its kubelet and container runtime.`,
      `If it will not come back, make sure that it is powered off, then ${kubectl('delete node', subject)} releases its pods.`,
      pods.length > 0 && 'Risk: if it is only cut off, they keep running and writing beside their replacements.',
    ),
    related: pods,
    affected: workloadsAbove(state, pods),
    evidence: [evidenceOf(node, conditionText(unready)), ...(silence ? [silence.evidence] : [])],
    caveats:
      unready.status === 'Unknown' ? ['A dead machine and one that is cut off from the API server look the same.'] : [],
  };
}

export const nodeLost: Rule<LostFacts> = {
  kind: 'NODE_LOST',
  title: (name) => `The loss of ${name}`,
  followsLoss: true,
  effect: 'Pods cut off on a lost node',
  onNode,
  describe,
};
