import {
  type Change,
  formatDuration,
  isController,
  isReady,
  isTerminating,
  type Pod,
  type Ref,
  replicaGroupOf,
} from '../../../kube/index.js';
import { explain } from '../../diagnosis/explain.js';
import { isBehind } from '../../diagnosis/rollout.js';
import { containerFaultOf, hasBeenReady } from '../../health/container-faults.js';
import { isBatch } from '../../rules/concentration.js';
import type { PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import { type FindingKind, isAtLeast } from '../finding.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import {
  failingCreator,
  groupResizedBy,
  isExpendableGroup,
  isPartlyListed,
  isUnready,
  latestUnreadyMs,
  remission,
  type Standing,
  standingOf,
} from '../standing.js';

type StallFacts = Facts & {
  /** When the shortage began, or a pod last became ready at its first try. */
  readonly progressMs: number;
  /** Since when some pod has been failing, however well the others do. */
  readonly faultSinceMs?: number;
};

const KIND = 'STALLED';
/** They page for the same pods. */
const LOUDER_KINDS: readonly FindingKind[] = ['OUTAGE', 'DEGRADED', 'UNSCHEDULABLE', 'ADMISSION_LOOP'];
/** A rollout of thousands then writes a new version of its condition twice a minute, not for every pod. */
const STEP_MS = 30_000;
/** By this many restarts the kubelet's back-off has run for over ten minutes. */
const ENTRENCHED_RESTARTS = 7;

function isFaulty(pod: Pod): boolean {
  return isUnready(pod) && (containerFaultOf(pod) !== undefined || hasBeenReady(pod));
}

function isEntrenched(pod: Pod): boolean {
  return (
    isFaulty(pod) &&
    pod.containers.some(({ ready, restarts }) => !ready && restarts >= ENTRENCHED_RESTARTS) &&
    containerFaultOf(pod) !== undefined
  );
}

function lastToGo({ deletionDueMs = 0 }: Pod): number {
  return -deletionDueMs;
}

function isUnsettled(group: Ref, { set, wanted, ready }: Standing, { state }: Examination): boolean {
  const controller = state.controller(group);
  // The daemon of a lost node stays, though it is no longer wanted.
  const hasSurplusUnready = group.kind !== 'DaemonSet' && set.where(isUnready).size > 0;
  return ready < wanted || hasSurplusUnready || (controller !== undefined && isBehind(controller));
}

function factsOf(
  group: Ref,
  standing: Standing,
  hasProgressed: boolean,
  listed: boolean,
  exam: Examination,
): StallFacts {
  const { state, nowMs, thresholds } = exam;
  const previous = exam.held<StallFacts>(KIND, group)?.facts;
  const failure = failingCreator(state, group)?.failure ?? state.controller(group)?.failure;
  const beganMs = (): number =>
    listed && standing.set.where(isEntrenched).size > 0
      ? Math.min(
          exam.began(listed, () => [latestUnreadyMs(standing)]),
          after(nowMs, -thresholds.stalledSeconds),
        )
      : exam.began(listed, () => [latestUnreadyMs(standing) ?? failure?.sinceMs]);
  const lastMs = previous?.progressMs ?? beganMs();
  const progressMs = hasProgressed && nowMs - lastMs >= STEP_MS ? nowMs : lastMs;
  const isFailing = standing.set.where(isFaulty).size > 0 || failure?.reason === 'FailedCreate';
  const faultSinceMs = isFailing ? (previous?.faultSinceMs ?? (previous ? nowMs : progressMs)) : undefined;
  return { sinceMs: Math.min(progressMs, faultSinceMs ?? Infinity), progressMs, faultSinceMs };
}

function draftOf(
  group: Ref,
  hasProgressed: boolean,
  listed: boolean,
  exam: Examination,
): Draft<StallFacts> | undefined {
  const { state, thresholds } = exam;
  const standing = standingOf(state, group);
  const previous = exam.held<StallFacts>(KIND, group);
  if (standing.wanted === 0) return undefined;
  if (!isUnsettled(group, standing, exam))
    return remission(previous, standing, (ready) => ready < standing.wanted, exam);
  const failure = state.controller(group)?.failure;
  const isUnseen =
    !state.covers('Pod') || ((listed || standing.set.size === 0) && isPartlyListed(state, group, standing));
  if (isUnseen && !failure) return undefined;
  const facts = factsOf(group, standing, hasProgressed, listed, exam);
  const isPastDeadline = isUnseen && failure?.reason === 'ProgressDeadlineExceeded';
  // While it only waits for pods to go, they have all of their grace period.
  const leaving =
    facts.faultSinceMs === undefined && standing.set.where(isUnready).size === 0
      ? standing.set.where(isTerminating).least(lastToGo)
      : undefined;
  const dueMs = after(
    Math.max(facts.sinceMs, leaving?.deletionDueMs ?? 0),
    isPastDeadline ? 0 : thresholds.stalledSeconds,
  );
  const isCovered =
    !exam.isShown(previous) &&
    LOUDER_KINDS.some((kind) =>
      exam
        .held(kind, group)
        ?.stages.some(
          (stage) => isAtLeast(stage.severity, 'WARNING') && stage.dueMs <= Math.max(dueMs + STEP_MS, exam.nowMs),
        ),
    );
  return { stages: isCovered ? [] : rising({ [isExpendableGroup(standing) ? 'INFO' : 'WARNING']: dueMs }), facts };
}

/** A pod became ready at its first try, or one that had served has finally gone. */
function isProgress({ pod, was, now }: PodChange): boolean {
  if (pod.containers.some(({ restarts }) => restarts > 0) && now) return false;
  return now
    ? isReady(now) && !(was && hasBeenReady(was))
    : isTerminating(pod) && hasBeenReady(pod) && !containerFaultOf(pod);
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, now, listed } = change;
  const hasWorsened =
    (now !== undefined && isFaulty(now)
      ? change.flips(isFaulty)
      : was !== undefined && isReady(was) && change.flips(isReady)) ||
    (now?.unscheduled && !was?.unscheduled);
  const isNew = !was && now !== undefined;
  const mayHaveEased = was !== undefined && (!now || change.flips(isUnready) || change.flips(isFaulty));
  if (!(hasWorsened || isNew || mayHaveEased) || isBatch(pod) || !change.group) return;
  const { group } = change;
  // Most changes neither begin a stall nor bear on one that has begun.
  if (listed || hasWorsened || (exam.held(KIND, group) ? !isNew || change.flips(isReady) : isNew))
    exam.review(KIND, group, () => draftOf(group, !listed && isProgress(change), listed, exam));
}

function onOther(change: Change, exam: Examination): void {
  const { model, before, listed } = change;
  const hasTurned =
    isController(model) && before !== undefined && isController(before) && isBehind(before) !== isBehind(model);
  const group = groupResizedBy(change, exam.state) ?? (hasTurned ? replicaGroupOf(exam.state, model) : undefined);
  if (group && !group.kind.endsWith('Job')) exam.review(KIND, group, () => draftOf(group, false, listed, exam));
}

function describe(held: Case<StallFacts>): Description {
  const { history, subject, facts, endMs } = held;
  const explanation = explain(history, subject);
  const opening = `${explanation.symptom}. That has lasted ${formatDuration(endMs - facts.sinceMs)}.`;
  const words = diagnosed(held, opening, explanation);
  return { ...words, leads: [...(words.leads ?? []), ['OUTAGE', subject]] };
}

export const stalled: Rule<StallFacts> = {
  kind: KIND,
  title: (name) => `A stuck rollout or a lasting shortage of ${name}`,
  isSymptom: true,
  followsLoss: true,
  effect: 'Short of pods, or unable to finish a rollout',
  fades: true,
  onPod,
  onOther,
  describe,
};
