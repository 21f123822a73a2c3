import {
  type ClusterState,
  evidenceOf,
  formatDuration,
  formatTime,
  listOf,
  nodeRef,
  type Pod,
  qualifiedName,
  type Ref,
  replicaGroupOf,
} from '../../kube/index.js';
import { successionOf } from '../../simulator/index.js';
import { nodeDoubt } from '../health/node-doubt.js';
import { citePods, kubectl, plural, podsNamed, sentences, workloadsAbove } from '../words.js';
import type { FindingCause } from './finding.js';
import type { Case, Description } from './rule.js';
import { heldByNode } from './stuck-pods.js';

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
  const pods = heldByNode(state, subject.name);
  const doubt = nodeDoubt(state, subject.name);
  const bare = pods.filter((pod) => !pod.owner);
  const example = pods.find((pod) => successionOf(state, pod) === 'WHEN_GONE') ?? pods[0];
  const isDown = facts.variant === 'down';
  const why = isDown
    ? `the node is ${facts.cause === 'NODE_UNREACHABLE' ? 'unreachable' : 'not ready'}, so its kubelet cannot confirm that they stopped`
    : 'the node is alive, but its kubelet does not finish stopping them';
  return {
    summary: sentences(
      `${podsNamed(pods)} ${plural(pods.length, 'is', 'are')} stuck terminating on node ${subject.name}, ${overdueText(pods, endMs)} overdue: ${why}.`,
      blockedBy(state, pods),
      bare.length > 0 && `Nothing will replace ${listOf(bare.map(qualifiedName))}.`,
    ),
    remedy: sentences(
      isDown
        ? `Bring the node back, or make sure that it is powered off and then release all its pods and volumes with ${kubectl('taint node', subject, 'node.kubernetes.io/out-of-service=nodeshutdown:NoExecute')}.`
        : 'Read the logs of its kubelet and container runtime, and restart the one that hangs.',
      example && `For one pod: ${forceDeletion(example)}.`,
      'Risk: unless the node is off, the old pods may keep running, and two copies of a StatefulSet member can corrupt its data.',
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

export function stuckReasonAndRemedy(pod: Pod, cause: FindingCause | undefined): [why: string, remedy: string] {
  const { finalizers = [], nodeName } = pod;
  if (cause === 'FINALIZER')
    return [
      `the ${plural(finalizers.length, 'finalizer', 'finalizers')} ${listOf(finalizers)} ${plural(finalizers.length, 'holds', 'hold')} it`,
      `Mend the controller that owns the finalizer. As a last resort: ${kubectl('patch pod', pod, `--type=merge -p '{"metadata":{"finalizers":null}}'`)}. Risk: the clean-up that it stands for is skipped. A force delete does not help.`,
    ];
  if (nodeName === undefined)
    return ['it has no node and no finalizer', `Nothing runs for it, so ${forceDeletion(pod)} is safe.`];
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
  const [why, remedy] = stuckReasonAndRemedy(pod, facts.cause);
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

export function describeStuck(held: Case): Description {
  return held.subject.kind === 'Node' ? describeNode(held) : describePod(held);
}
