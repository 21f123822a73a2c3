import {
  type ClusterState,
  evidenceOf,
  formatDuration,
  formatTime,
  isFinished,
  isTerminating,
  listOf,
  nodeRef,
  type Pod,
  qualifiedName,
  type Ref,
  replicaGroupOf,
  type Stage,
} from '../../../kube/index.js';
import { successionOf } from '../../../simulator/index.js';
import { nodeDoubt, silenceOf } from '../../health/node-doubt.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Examination } from '../examination.js';
import type { FindingCause } from '../finding.js';
import type { Case, Description, Draft, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { citePods, kubectl, plural, podsNamed, sentences, workloadsAbove } from '../words.js';
import { unreadinessOf } from './node-lost.js';

/** Every Job's pods carry it, and the Job controller takes it off as soon as they have stopped. */
const JOB_FINALIZER = 'batch.kubernetes.io/job-tracking';

export function overdueStages(dueMs: number, { thresholds }: Examination): Stage[] {
  return rising({ INFO: after(dueMs, thresholds.blipSeconds), WARNING: after(dueMs, thresholds.stuckSeconds) });
}

/** The kubelet sets the grace period to 0 once the containers have stopped. */
function awaitsKubelet(pod: Pod): boolean {
  return isTerminating(pod) && pod.nodeName !== undefined && pod.deletionGraceSeconds !== 0;
}

function nodeCauseOf(state: ClusterState, nodeName: string): FindingCause | undefined {
  const node = state.node(nodeName);
  if (node && silenceOf(state, nodeName)) return 'NODE_UNREACHABLE';
  return unreadinessOf(node) && 'KUBELET_SLOW';
}

function podCauseOf(state: ClusterState, pod: Pod): FindingCause | undefined {
  const hasStopped = !awaitsKubelet(pod) || isFinished(pod);
  const isOnLostNode = pod.reason === 'NodeLost' || pod.disruption?.reason === 'DeletionByTaintManager';
  const node = state.node(pod.nodeName);
  if (!node && !hasStopped && isOnLostNode) return 'NODE_UNREACHABLE';
  if (pod.finalizers?.some((name) => hasStopped || name !== JOB_FINALIZER)) return 'FINALIZER';
  return node && 'KUBELET_SLOW';
}

/** `fresh`: it was seen to begin, so it gets its full time from now whatever the clock in the object says. */
function podDraft(pod: Pod, fresh: boolean, exam: Examination): Draft | undefined {
  const { state, nowMs } = exam;
  const { deletionDueMs, nodeName = '' } = pod;
  if (deletionDueMs === undefined || (awaitsKubelet(pod) && nodeCauseOf(state, nodeName))) return undefined;
  const held = exam.held('STUCK_TERMINATING', pod)?.facts;
  const previous = held?.variant === pod.uid ? held : undefined;
  const dueMs = fresh ? Math.max(deletionDueMs, nowMs) : deletionDueMs;
  // Without a finalizer, the write that shortens the grace period is followed at once by the deletion.
  const sinceMs = previous && !pod.finalizers ? previous.sinceMs : Math.min(dueMs, previous?.sinceMs ?? Infinity);
  const facts = { sinceMs, variant: pod.uid, cause: podCauseOf(state, pod) };
  return { stages: overdueStages(sinceMs, exam), facts };
}

function examinePod(pod: Pod, fresh: boolean, exam: Examination): void {
  exam.settle('STUCK_TERMINATING', pod, podDraft(pod, fresh, exam));
}

function examineNode(ref: Ref, exam: Examination): void {
  const cause = nodeCauseOf(exam.state, ref.name);
  const dues = cause
    ? exam.state
        .podsOn(ref.name)
        .filter(awaitsKubelet)
        .map(({ deletionDueMs = 0 }) => deletionDueMs)
    : [];
  const sinceMs = Math.min(...dues);
  exam.settle(
    'STUCK_TERMINATING',
    ref,
    dues.length > 0 ? { stages: overdueStages(sinceMs, exam), facts: { sinceMs, cause } } : undefined,
  );
}

function onPod({ pod, was, now, listed, reannotated }: PodChange, exam: Examination): void {
  if (!isTerminating(pod)) return;
  const isNews = !was || !now || !isTerminating(was) || was.finalizers !== undefined || reannotated;
  if (!isNews) return;
  if (now) examinePod(now, !listed && was !== undefined, exam);
  else if (exam.held('STUCK_TERMINATING', pod)?.facts.variant === pod.uid)
    exam.settle('STUCK_TERMINATING', pod, undefined);
  if (pod.nodeName !== undefined) examineNode(nodeRef(pod.nodeName), exam);
}

function onNode({ ref, listed, healthChanged }: NodeChange, exam: Examination): void {
  if (!healthChanged) return;
  for (const pod of exam.state.podsOn(ref.name)) if (isTerminating(pod)) examinePod(pod, !listed, exam);
  examineNode(ref, exam);
}

/** What waits for these pods to be gone. */
function blockedBy(state: ClusterState, pods: readonly Pod[]): string | false {
  const blocked = pods.flatMap((pod) => {
    if (state.get('Namespace', undefined, pod.namespace)?.deletionDueMs !== undefined)
      return `the deletion of namespace ${pod.namespace}`;
    if (successionOf(state, pod) === 'WHEN_GONE') return `the replacement of ${qualifiedName(pod)} by its StatefulSet`;
    const group = replicaGroupOf(state, pod);
    return group && state.controller(group)?.strategy === 'Recreate' ? `any rollout of ${qualifiedName(group)}` : [];
  });
  return blocked.length > 0 && `That blocks ${listOf([...new Set(blocked)])}.`;
}

function overdueText(pods: readonly Pod[], endMs: number): string {
  return formatDuration(endMs - Math.min(...pods.map(({ deletionDueMs = endMs }) => deletionDueMs)));
}

function dueText({ deletionDueMs = 0, finalizers }: Pod): string {
  return `due to be gone by ${formatTime(deletionDueMs)}${finalizers ? `, with the finalizer ${listOf(finalizers)}` : ''}`;
}

export function forceDeletion(pod: Ref): string {
  return kubectl('delete pod', pod, '--force --grace-period=0');
}

function describeNode({ state, subject, facts, endMs }: Case): Description {
  const pods = state.podsOn(subject.name).filter(awaitsKubelet);
  const doubt = nodeDoubt(state, subject.name);
  const bare = pods.filter((pod) => !pod.owner);
  const example = pods.find((pod) => successionOf(state, pod) === 'WHEN_GONE') ?? pods[0];
  const why = facts.cause === 'NODE_UNREACHABLE' ? 'the node is unreachable' : 'the node is not ready';
  return {
    summary: sentences(
      `${podsNamed(pods)} ${plural(pods.length, 'is', 'are')} stuck terminating on node ${subject.name}, ${overdueText(pods, endMs)} overdue: ${why}, so its kubelet cannot confirm that they stopped.`,
      blockedBy(state, pods),
      bare.length > 0 && `Nothing will replace ${listOf(bare.map(qualifiedName))}.`,
    ),
    remedy: sentences(
      `Bring the node back, or make sure that it is powered off and then release all its pods and volumes with ${kubectl('taint node', subject, 'node.kubernetes.io/out-of-service=nodeshutdown:NoExecute')}.`,
      example && `For one pod: ${forceDeletion(example)}.`,
      'Risk: if the node is only cut off, the old pods keep running, and two copies of a StatefulSet member can corrupt its data.',
    ),
    related: pods,
    affected: workloadsAbove(state, pods),
    evidence: [...(doubt ? [doubt.evidence] : []), ...citePods(pods, dueText)],
    leads: [
      ['NODE_LOST', subject],
      ['STALE_RUNNING', subject],
    ],
  };
}

function reasonAndRemedy(pod: Pod, cause: FindingCause | undefined): [why: string, remedy: string] {
  const { finalizers = [], nodeName } = pod;
  if (cause === 'FINALIZER')
    return [
      `the ${plural(finalizers.length, 'finalizer', 'finalizers')} ${listOf(finalizers)} ${plural(finalizers.length, 'holds', 'hold')} it`,
      `Mend the controller that owns the finalizer. As a last resort: ${kubectl('patch pod', pod, `--type=merge -p '{"metadata":{"finalizers":null}}'`)}. Risk: the clean-up that it stands for is skipped. A force delete does not help.`,
    ];
  const force = `${forceDeletion(pod)} removes the object. Risk: its containers may keep running beside the replacement.`;
  if (cause === 'KUBELET_SLOW')
    return [
      `node ${nodeName} is alive, but its kubelet has not finished stopping it`,
      `Look for a volume that will not unmount or a process that will not die: ${kubectl('describe pod', pod)}, then the kubelet's log. ${force}`,
    ];
  const why = cause
    ? `node ${nodeName} was lost`
    : `its kubelet has not confirmed that it stopped, and node ${nodeName} is not in the record`;
  return [why, `Check the node. Once it is surely down, ${force}`];
}

function describePod({ state, subject, facts, endMs }: Case): Description {
  const pod = state.pod(subject.namespace ?? '', subject.name);
  if (!pod) return { summary: `Pod ${qualifiedName(subject)} is stuck terminating.`, evidence: [] };
  const [why, remedy] = reasonAndRemedy(pod, facts.cause);
  return {
    summary: sentences(
      `Pod ${qualifiedName(pod)} is stuck terminating, ${overdueText([pod], endMs)} overdue: ${why}.`,
      blockedBy(state, [pod]),
    ),
    remedy,
    affected: workloadsAbove(state, [pod]),
    evidence: [evidenceOf(pod, dueText(pod))],
    leads: facts.cause === 'KUBELET_SLOW' ? [['STALE_RUNNING', nodeRef(pod.nodeName ?? '')]] : [],
  };
}

function describe(held: Case): Description {
  return held.subject.kind === 'Node' ? describeNode(held) : describePod(held);
}

export const stuckTerminating: Rule = { kind: 'STUCK_TERMINATING', fades: true, onPod, onNode, describe };
