import {
  type ClusterState,
  countOf,
  formatDuration,
  isActive,
  ModelSet,
  type Pod,
  podSetOf,
  type Ref,
} from '../../../kube/index.js';
import { explain } from '../../diagnosis/explain.js';
import { schedulerWords, waitingSinceMs } from '../../diagnosis/troubles/scheduling.js';
import { isBatch } from '../../rules/concentration.js';
import { sentences, titleOf, workloadsAbove } from '../../words.js';
import type { PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft } from '../draft.js';
import type { Examination } from '../examination.js';
import { leadsOfReplacements } from '../origins.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { isExpendable } from '../standing.js';

const KIND = 'UNSCHEDULABLE';

/** A pod behind a scheduling gate is held on purpose. */
export function isUnschedulable(pod: Pod): boolean {
  return pod.unscheduled?.reason === 'Unschedulable' && pod.nodeName === undefined && isActive(pod);
}

function waitingPods(state: ClusterState, subject: Ref): ModelSet<Pod> {
  if (subject.kind !== 'Pod') return podSetOf(state, subject).where(isUnschedulable);
  return ModelSet.of([state.pod(subject.namespace ?? '', subject.name) ?? []].flat().filter(isUnschedulable));
}

function draftOf(subject: Ref, listed: boolean, exam: Examination): Draft | undefined {
  const oldest = waitingPods(exam.state, subject).least(waitingSinceMs);
  if (!oldest) return undefined;
  const { unschedulableSeconds, unschedulableJobSeconds } = exam.thresholds;
  const sinceMs = waitingSinceMs(oldest);
  const stages = rising({
    INFO: exam.shownFrom(sinceMs, listed, exam.held(KIND, subject)),
    WARNING:
      !isExpendable([oldest]) && after(sinceMs, isBatch(oldest) ? unschedulableJobSeconds : unschedulableSeconds),
  });
  return { stages, facts: { sinceMs } };
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, now, listed, reannotated } = change;
  if (!change.flips(isUnschedulable) && !(reannotated && isUnschedulable(pod))) return;
  const subject = change.group ?? pod;
  const sinceMs = exam.held(KIND, subject)?.facts.sinceMs ?? Infinity;
  // Of thousands of queued pods, only the one that has waited longest decides.
  if (reannotated || waitingSinceMs(now && isUnschedulable(now) ? now : (change.was ?? pod)) <= sinceMs)
    exam.review(KIND, subject, () => draftOf(subject, listed, exam));
  // It may have been filed under its ReplicaSet or Job before their owner was recorded.
  const owner = pod.owner && { ...pod.owner, namespace: pod.namespace };
  if (owner && owner.kind !== subject.kind) exam.settle(KIND, owner, undefined);
}

function describe(held: Case): Description {
  const { history, state, subject, facts, endMs } = held;
  const waiting = waitingPods(state, subject);
  const oldest = waiting.least(waitingSinceMs);
  if (!oldest) return { summary: `${titleOf(subject)} cannot be scheduled.`, evidence: [] };
  const pods = waiting.list();
  const waited = formatDuration(endMs - facts.sinceMs);
  const what =
    subject.kind === 'Pod'
      ? `has fitted on no node for ${waited}`
      : `has ${countOf(pods.length, 'pod that fits', 'pods that fit')} on no node, waiting for ${pods.length > 1 ? 'up to ' : ''}${waited}`;
  const explanation = explain(history, oldest);
  const said = schedulerWords(oldest, state);
  const told = diagnosed(
    held,
    sentences(`${titleOf(subject)} ${what}.`, said && `The scheduler says ${said}.`),
    explanation,
  );
  return {
    ...told,
    related: subject.kind === 'Pod' ? [] : pods,
    affected: workloadsAbove(state, [oldest]),
    leads: [...leadsOfReplacements(history, pods), ...(told.leads ?? []).filter(([kind]) => kind !== KIND)],
  };
}

export const unschedulable: Rule = {
  kind: KIND,
  title: (name) => `No node for pods of ${name}`,
  isSymptom: true,
  followsLoss: true,
  effect: 'Pods waiting for a node',
  fades: true,
  onPod,
  describe,
};
