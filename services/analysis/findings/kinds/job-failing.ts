import {
  type Change,
  type ClusterState,
  type Controller,
  compareRefs,
  DAY_MS,
  isActive,
  ModelSet,
  ownerRef,
  type Pod,
  partitionPoint,
  type Ref,
  scopes,
} from '../../../kube/index.js';
import { containerFaultOf } from '../../health/container-faults.js';
import { happenedAtMs } from '../../health/node-doubt.js';
import type { PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Rule } from '../rule.js';
import { after, rising } from '../stages.js';

type JobFacts = Facts & {
  /** The runs that have failed in a row, up to two, and the last of them. */
  readonly failures: number;
  readonly lastFailed?: string;
  /** The API server refused a Job or a pod, and none has been made since. */
  readonly refused?: true;
  /** Nothing has failed, and a pod has yet to start. */
  readonly onlyWaits?: true;
};

const KIND = 'JOB_FAILING';

/** A CronJob answers for its runs. */
function subjectOf(state: ClusterState, ref: Ref, job: Controller | undefined = state.controller(ref)): Ref {
  return job?.owner?.kind === 'CronJob' ? ownerRef(job.owner, job.namespace) : ref;
}

function runsOf(state: ClusterState, subject: Ref): ModelSet<Controller> {
  return subject.kind === 'CronJob'
    ? state.setOf(scopes.controllersOwnedBy(subject))
    : ModelSet.of([state.controller(subject) ?? []].flat());
}

function newestFirst({ createdAtMs = 0 }: Controller): number {
  return -createdAtMs;
}

function hasSucceeded({ finished, failure }: Controller): boolean {
  return Boolean(finished) && !failure;
}

function hasFailed({ failure }: Controller): boolean {
  return failure !== undefined;
}

function isRunning({ finished }: Controller): boolean {
  return !finished;
}

/** Newest first. Runs that never end pile up by the thousand, so callers stop at the first that settles their question. */
function runsAfter(good: Controller | undefined, runs: ModelSet<Controller>): readonly Controller[] {
  const ranked = runs.ranked(newestFirst);
  if (!good) return ranked;
  const isNewer = (run: Controller): boolean => (newestFirst(run) - newestFirst(good) || compareRefs(run, good)) < 0;
  return ranked.slice(0, partitionPoint(ranked, isNewer));
}

function podsOfRun(state: ClusterState, run: Controller): ModelSet<Pod> {
  return state.setOf(scopes.podsOwnedBy(run));
}

function creationMs({ createdAtMs = 0 }: Pod): number {
  return createdAtMs;
}

function isStuck(pod: Pod): boolean {
  return isActive(pod) && containerFaultOf(pod) !== undefined;
}

/** Runs often queue for room, or behind a gate. Nothing else should keep a pod from starting for long. */
function isWaiting({ phase, deletionDueMs, unscheduled, spec }: Pod): boolean {
  const isQueued = spec.schedulingGates ?? /Insufficient|Too many pods/.test(unscheduled?.message ?? '');
  return phase === 'Pending' && deletionDueMs === undefined && !isQueued;
}

function waitingSinceMs({ scheduledAtMs, createdAtMs = 0 }: Pod): number {
  return scheduledAtMs ?? createdAtMs;
}

/** `seenMs` is when the wait was first seen: a pod that has queued is older than that. */
function waitingDraft(
  running: readonly Controller[],
  seenMs: number,
  { state, thresholds }: Examination,
): Draft<JobFacts> | undefined {
  const timesMs = running
    .flatMap((run) => podsOfRun(state, run).where(isWaiting).least(waitingSinceMs) ?? [])
    .map(waitingSinceMs);
  if (timesMs.length === 0) return undefined;
  const sinceMs = Math.max(Math.min(...timesMs), seenMs);
  return {
    stages: rising({ WARNING: after(sinceMs, thresholds.stalledSeconds) }),
    facts: { sinceMs, failures: 0, onlyWaits: true },
  };
}

function draftOf(
  subject: Ref,
  refusedMs: number | undefined,
  listed: boolean,
  exam: Examination,
): Draft<JobFacts> | undefined {
  const { state, thresholds } = exam;
  const controller = state.controller(subject);
  const runs = runsOf(state, subject);
  if (controller ? controller.paused || controller.deletionDueMs : runs.size === 0 || state.covers(subject.kind))
    return undefined;
  const held = exam.held<JobFacts>(KIND, subject)?.facts;
  const previous = held?.onlyWaits ? undefined : held;
  const good = runs.where(hasSucceeded).least(newestFirst);
  const failed = runsAfter(good, runs.where(hasFailed));
  const [last] = failed;
  const hasRecovered = good !== undefined && !last && good.timeMs >= (previous?.sinceMs ?? 0);
  const isOvertaken = (controller?.lastSuccessMs ?? 0) > (last?.failure?.sinceMs ?? Infinity);
  const counted = hasRecovered
    ? 0
    : (previous?.failures ?? 0) + Number(last !== undefined && last.uid !== previous?.lastFailed);
  const failures = isOvertaken ? 0 : Math.min(Math.max(counted, failed.length), 2);
  const running = runsAfter(good, runs.where(isRunning));
  const stuckRun = running.find((run) => podsOfRun(state, run).where(isStuck).size > 0);
  const stuck = stuckRun && podsOfRun(state, stuckRun).where(isStuck).least(creationMs);
  const refused =
    (refusedMs !== undefined || previous?.refused) &&
    !hasRecovered &&
    running.every((run) => podsOfRun(state, run).where(isActive).size === 0)
      ? true
      : undefined;
  if (failures === 0 && !stuck && !refused)
    return waitingDraft(running, held?.sinceMs ?? (listed ? 0 : exam.nowMs), exam);
  const sinceMs =
    (hasRecovered ? undefined : previous?.sinceMs) ??
    exam.began(listed, () => [failed.at(-1)?.failure?.sinceMs ?? stuck?.createdAtMs ?? refusedMs]);
  const stages = rising({
    INFO: exam.shownFrom(sinceMs, listed || failures > 0, exam.held(KIND, subject)),
    WARNING: failures > 1 ? sinceMs : after(sinceMs, thresholds.stalledSeconds),
  });
  // A Job that failed stays until somebody deletes it.
  const lapsesAtMs = subject.kind === 'Job' && failures > 0 ? sinceMs + DAY_MS : undefined;
  return { stages, lapsesAtMs, facts: { sinceMs, failures, lastFailed: last?.uid ?? previous?.lastFailed, refused } };
}

function examine(subject: Ref, listed: boolean, exam: Examination): void {
  exam.review(KIND, subject, () => draftOf(subject, undefined, listed, exam));
}

function onPod(change: PodChange, exam: Examination): void {
  const { owner, namespace } = change.pod;
  const hasTurned = change.flips(isStuck) || change.flips(isWaiting);
  if (owner?.kind !== 'Job' || !(hasTurned || change.flips(isActive))) return;
  const subject = subjectOf(exam.state, ownerRef(owner, namespace));
  if (hasTurned || exam.held<JobFacts>(KIND, subject)?.facts.refused) examine(subject, change.listed, exam);
}

function onOther({ model, type, listed }: Change, exam: Examination): void {
  const { state } = exam;
  if (model.kind === 'Job' || model.kind === 'CronJob') {
    const subject = subjectOf(state, model, model);
    if (model.failure || exam.held(KIND, subject)) examine(subject, listed, exam);
  } else if (
    model.kind === 'Event' &&
    type !== 'DELETED' &&
    model.reason === 'FailedCreate' &&
    model.about.kind.endsWith('Job')
  ) {
    const subject = subjectOf(state, model.about);
    const isPast = runsOf(state, subject)
      .list()
      .some(
        ({ finished, createdAtMs = 0, name }) =>
          finished && (name === model.about.name || createdAtMs > happenedAtMs(model)),
      );
    if (!isPast) exam.settle(KIND, subject, draftOf(subject, model.firstSeenMs ?? happenedAtMs(model), listed, exam));
  }
}

export const jobFailing: Rule<JobFacts> = {
  kind: KIND,
  title: (name) => `Failing runs of ${name}`,
  effect: 'Its runs fail',
  fades: true,
  onPod,
  onOther,
  describe: (held) => diagnosed(held),
};
