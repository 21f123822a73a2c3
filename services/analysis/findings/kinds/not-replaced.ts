import {
  type Change,
  type ClusterState,
  evidenceOf,
  isFinished,
  isMirror,
  isPartial,
  isTerminating,
  nodeRef,
  ownerRef,
  type Pod,
  podsOf,
  qualifiedName,
} from '../../../kube/index.js';
import { successionOf } from '../../../simulator/index.js';
import { conditionText } from '../../health/node-doubt.js';
import { kubectl, sentences, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Examination } from '../examination.js';
import type { FindingCause } from '../finding.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { groupResizedBy } from '../standing.js';
import { forceDeletion } from '../stuck-words.js';
import { unreadinessOf } from './node-lost.js';
import { overdueStages } from './stuck-terminating.js';

function isAtRisk({ owner }: Pod): boolean {
  return owner === undefined || owner.kind === 'StatefulSet';
}

function causeOf(state: ClusterState, pod: Pod): FindingCause | undefined {
  if (!pod.owner) return isMirror(pod) || isPartial(pod) || isFinished(pod) ? undefined : 'NO_CONTROLLER';
  const desired = state.controller(ownerRef(pod.owner, pod.namespace))?.desired ?? Infinity;
  const isScaledAway = isTerminating(pod) && Number(/\d+$/.exec(pod.name.slice(-10))?.[0]) >= desired;
  return successionOf(state, pod) === 'WHEN_GONE' && !isScaledAway ? 'STATEFULSET_WAITS' : undefined;
}

/** It follows NODE_LOST and STUCK_TERMINATING, whose rules run first. */
function examine(pod: Pod, exam: Examination): void {
  const node = exam.state.node(pod.nodeName);
  const unready = unreadinessOf(node);
  // A bare pod that someone deleted from a healthy node is not meant to be replaced.
  const dueMs =
    pod.owner && isTerminating(pod) && !unready
      ? (exam.held('STUCK_TERMINATING', pod)?.facts.sinceMs ?? pod.deletionDueMs)
      : undefined;
  const cause = unready || dueMs ? causeOf(exam.state, pod) : undefined;
  const lostSinceMs = node && (exam.held('NODE_LOST', node)?.facts.sinceMs ?? unready?.sinceMs);
  const sinceMs = dueMs ?? lostSinceMs ?? exam.nowMs;
  const { blipSeconds, nodeLostSeconds } = exam.thresholds;
  const stages = dueMs
    ? overdueStages(sinceMs, exam)
    : rising({ INFO: after(sinceMs, blipSeconds), WARNING: after(sinceMs, nodeLostSeconds) });
  exam.settle('NOT_REPLACED', pod, cause && { stages, facts: { sinceMs, cause, variant: pod.uid } });
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, now, reannotated } = change;
  if (!isAtRisk(pod) && !(was && isAtRisk(was))) return;
  if (!now) {
    if (exam.held('NOT_REPLACED', pod)?.facts.variant === pod.uid) exam.settle('NOT_REPLACED', pod, undefined);
  } else if (change.moved || reannotated || isTerminating(now)) examine(now, exam);
}

function onNode({ ref, healthChanged }: NodeChange, exam: Examination): void {
  if (healthChanged) for (const pod of exam.state.podsOn(ref.name)) if (isAtRisk(pod)) examine(pod, exam);
}

function onOther(change: Change, exam: Examination): void {
  if (change.model.kind === 'StatefulSet' && groupResizedBy(change, exam.state))
    for (const pod of podsOf(exam.state, change.model)) examine(pod, exam);
}

function describe({ state, subject, facts }: Case): Description {
  const pod = state.pod(subject.namespace ?? '', subject.name);
  if (!pod) return { summary: `Nothing will replace pod ${qualifiedName(subject)}.`, evidence: [] };
  const node = state.node(pod.nodeName);
  const unready = unreadinessOf(node);
  const ref = nodeRef(pod.nodeName ?? '');
  const plight = unready ? `is on the lost node ${ref.name}` : 'is stuck terminating';
  const common = {
    related: unready ? [ref] : [],
    affected: workloadsAbove(state, [pod]),
    evidence: [
      evidenceOf(
        pod,
        sentences(
          isTerminating(pod) && 'terminating,',
          pod.owner ? `owned by StatefulSet ${pod.owner.name}` : 'has no controller',
        ),
      ),
      ...(node && unready ? [evidenceOf(node, conditionText(unready))] : []),
    ],
    leads: [
      ['STUCK_TERMINATING', pod],
      ['STUCK_TERMINATING', ref],
      ['NODE_LOST', ref],
    ] as const,
  };
  if (facts.cause === 'NO_CONTROLLER')
    return {
      ...common,
      summary: `Pod ${qualifiedName(pod)} ${plight} and has no controller, so nothing will start it anywhere else.`,
      remedy: `If it is still needed, save it with ${kubectl('get pod', pod, '-o yaml')} and create it again without its nodeName, preferably under a Deployment or a Job. Risk: the old one may still be running.`,
    };
  return {
    ...common,
    summary: `Pod ${qualifiedName(pod)} ${plight}, and StatefulSet ${pod.owner?.name} will not replace it until it is confirmed gone.`,
    remedy: unready
      ? `Once node ${ref.name} is surely powered off: ${forceDeletion(pod)}. Risk: if the old pod still runs, two pods share one identity and can corrupt its data.`
      : 'Clear what keeps it terminating: the finding that causes this one says how. The replacement then follows by itself.',
  };
}

export const notReplaced: Rule = {
  kind: 'NOT_REPLACED',
  title: (name) => `No replacement for ${name}`,
  followsLoss: true,
  lesson: ({ cause }, names) =>
    cause === 'NO_CONTROLLER' ? `Run ${names} under a Job or a Deployment: nothing replaces a bare pod.` : undefined,
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
