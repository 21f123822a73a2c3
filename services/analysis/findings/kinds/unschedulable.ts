import {
  type ClusterState,
  countOf,
  formatDuration,
  isActive,
  type Pod,
  podsOf,
  type Ref,
  scopes,
} from '../../../kube/index.js';
import { isBatch } from '../../rules/concentration.js';
import type { PodChange } from '../changes.js';
import type { Examination } from '../examination.js';
import { leadsOfReplacements } from '../origins.js';
import type { Case, Description, Draft, Rule } from '../rule.js';
import { schedulerVerdict, schedulingAdvice } from '../scheduling-advice.js';
import { after, rising } from '../stages.js';
import { isExpendable } from '../standing.js';
import { citePods, quoted, sentences, titleOf, workloadsAbove } from '../words.js';

const KIND = 'UNSCHEDULABLE';

/** A pod behind a scheduling gate is held on purpose. */
export function isUnschedulable(pod: Pod): boolean {
  return pod.unscheduled?.reason === 'Unschedulable' && pod.nodeName === undefined && isActive(pod);
}

function waitingSinceMs({ unscheduled, createdAtMs, timeMs }: Pod): number {
  return Math.min(unscheduled?.sinceMs ?? createdAtMs ?? timeMs, timeMs);
}

/** Longest wait first. */
function waitingPods(state: ClusterState, subject: Ref): Pod[] {
  const pods =
    subject.kind === 'Pod' ? [state.pod(subject.namespace ?? '', subject.name) ?? []].flat() : podsOf(state, subject);
  return pods.filter(isUnschedulable).sort((a, b) => waitingSinceMs(a) - waitingSinceMs(b));
}

function draftOf(subject: Ref, listed: boolean, exam: Examination): Draft | undefined {
  const [oldest] = waitingPods(exam.state, subject);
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

function describe({ history, state, subject, facts, endMs }: Case): Description {
  const pods = waitingPods(state, subject);
  const [oldest] = pods;
  if (!oldest) return { summary: `${titleOf(subject)} cannot be scheduled.`, evidence: [] };
  const waited = formatDuration(endMs - facts.sinceMs);
  const message = schedulerVerdict(oldest);
  const what =
    subject.kind === 'Pod'
      ? `has fitted on no node for ${waited}`
      : `has ${countOf(pods.length, 'pod that fits', 'pods that fit')} on no node, waiting for ${pods.length > 1 ? 'up to ' : ''}${waited}`;
  const scaler = state
    .members(scopes.eventsAbout(oldest))
    .findLast(({ reason }) => /^(TriggeredScaleUp|NotTriggerScaleUp|Nominated)$/.test(reason));
  return {
    summary: sentences(
      `${titleOf(subject)} ${what}.`,
      message && `The scheduler says: ${quoted(message)}.`,
      scaler && `The autoscaler says: ${quoted(scaler.message)}.`,
    ),
    remedy: schedulingAdvice(oldest),
    related: subject.kind === 'Pod' ? [] : pods,
    affected: workloadsAbove(state, [oldest]),
    evidence: citePods(pods, ({ unscheduled }) => unscheduled?.message ?? 'unschedulable'),
    leads: leadsOfReplacements(history, pods),
  };
}

export const unschedulable: Rule = { kind: KIND, fades: true, onPod, describe };
