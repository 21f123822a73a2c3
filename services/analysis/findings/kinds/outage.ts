import {
  type Change,
  type ClusterState,
  countOf,
  type Evidence,
  formatDuration,
  formatTime,
  isActive,
  isFinished,
  type Pod,
  podSetOf,
  type Ref,
  resolveCount,
} from '../../../kube/index.js';
import { type Explanation, explain, reasonsOf } from '../../diagnosis/explain.js';
import { departureOf, sharedAt } from '../../disruptions/index.js';
import { containerFaultOf, hasBeenReady, isCrashLooping } from '../../health/container-faults.js';
import { isBatch } from '../../rules/concentration.js';
import { type Outage, outagesOf, serves, wantsPods, workloadGroup } from '../../spread/index.js';
import { citeChange, sentences, titleOf } from '../../words.js';
import type { PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import { leadsOfLoss } from '../origins.js';
import type { Case, Description, Lead, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { groupResizedBy, isExpendable, isPartlyListed, remission, type Standing, standingOf } from '../standing.js';

type OutageFacts = Facts & {
  /** The change that took the last ready pod. */
  readonly lastLoss: Evidence;
  readonly found?: true;
  readonly recreating?: true;
  /** A new pod fails in a way that waiting will not mend. */
  readonly faulty?: true;
  readonly expendable?: true;
};

/** A rollout that takes every old pod down first. Judged from the pod, as its ReplicaSet's change may come later. */
function isRecreating(state: ClusterState, group: Ref, { pod, now }: PodChange): boolean {
  const { strategy, desired = 0, maxUnavailable = 0 } = state.controller(group) ?? {};
  const stopsAll =
    strategy === 'Recreate' ||
    (group.kind === 'Deployment' && resolveCount(maxUnavailable, desired, Math.floor) >= desired && desired > 0);
  return stopsAll && !pod.disruption && !(now && isActive(now));
}

/** One exit may be a start that came before its database's. */
function isFailing(pod: Pod): boolean {
  const fault = isActive(pod) ? containerFaultOf(pod) : undefined;
  return fault !== undefined && (fault.type !== 'CRASH' || isCrashLooping(fault.container));
}

function lastServedMs({
  readyCondition,
  readyChangedAtMs,
  deletionDueMs,
  deletionGraceSeconds = 0,
}: Pod): number | undefined {
  return readyCondition && deletionDueMs ? after(deletionDueMs, -deletionGraceSeconds) : readyChangedAtMs;
}

function onsetFacts(group: Ref, change: PodChange, { set }: Standing, exam: Examination): OutageFacts {
  const { pod, listed } = change;
  return {
    sinceMs: exam.began(listed, () => set.list().filter(hasBeenReady).map(lastServedMs)),
    lastLoss: citeChange(
      change.change,
      listed ? 'was ready once, and is not now' : 'the last ready pod stopped being ready',
    ),
    found: listed || undefined,
    recreating: isRecreating(exam.state, group, change) || undefined,
    expendable: isExpendable([pod]) || undefined,
  };
}

function draftOf(group: Ref, loss: PodChange | undefined, exam: Examination): Draft<OutageFacts> | undefined {
  const previous = exam.held<OutageFacts>('OUTAGE', group);
  if (!wantsPods(exam.state, group)) return undefined;
  const standing = standingOf(exam.state, group);
  if (standing.ready > 0) return remission(previous, standing, (ready) => ready === 0, exam);
  const onset = previous?.facts ?? (loss && onsetFacts(group, loss, standing, exam));
  if (!onset) return undefined;
  const isFaulty = onset.recreating && podSetOf(exam.state, group).where(isFailing).size > 0;
  const facts: OutageFacts = isFaulty ? { ...onset, faulty: true } : onset;
  const { outageSeconds, singleOutageSeconds, recreateSeconds } = exam.thresholds;
  // A DaemonSet's last pods also go when its last nodes do, a while before it stops wanting them.
  const isSingle = standing.wanted === 1 || group.kind === 'DaemonSet';
  const graceSeconds = facts.recreating && !facts.faulty ? recreateSeconds : 0;
  const patience = Math.max(outageSeconds, isSingle ? singleOutageSeconds : 0, graceSeconds);
  const stages = rising({
    INFO: facts.found ? exam.nowMs : after(facts.sinceMs, outageSeconds),
    CRITICAL: !facts.expendable && after(facts.sinceMs, patience),
  });
  return { stages, facts };
}

function wasLostBeforeList({ was, now, listed }: PodChange): boolean {
  return listed && !was && now !== undefined && !isFinished(now) && !now.readyCondition && hasBeenReady(now);
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, listed } = change;
  const flipped = change.flips(serves);
  const isLoss = flipped ? was !== undefined && serves(was) : wasLostBeforeList(change);
  if (!(flipped || isLoss || change.left || change.flips(isFailing)) || isBatch(pod) || !change.group) return;
  const { group } = change;
  const { state } = exam;
  if (!exam.held('OUTAGE', group) && (!isLoss || podSetOf(state, group).where(serves).size > 0)) return;
  if (!(listed && isPartlyListed(state, group, standingOf(state, group))))
    exam.settle('OUTAGE', group, draftOf(group, isLoss ? change : undefined, exam));
}

function onOther(change: Change, exam: Examination): void {
  const group = groupResizedBy(change, exam.state);
  if (group && exam.held('OUTAGE', group)) exam.settle('OUTAGE', group, draftOf(group, undefined, exam));
}

/** With its phases, which are known only once it is over. */
function endedOutage({ asked, subject, facts, endMs }: Case<OutageFacts>): Outage | undefined {
  const { sequence } = facts.lastLoss;
  if (facts.found || sequence < asked.start.sequence) return undefined;
  return outagesOf(asked, workloadGroup(subject), sequence, facts.sinceMs).find(
    ({ onset, toMs }) => onset.sequence === sequence && toMs === endMs,
  );
}

/** By the end of an outage its pods are only starting, so one that is over is explained as it was halfway. */
function explanationOf({ history, asked, subject, facts, endMs, onset }: Case<OutageFacts>): Explanation {
  const halfway =
    asked.position.sequence > history.position.sequence ? history.positionAt((facts.sinceMs + endMs) / 2) : undefined;
  return explain(halfway ? sharedAt(asked, Math.max(halfway.sequence, onset.sequence)) : history, subject);
}

function describe(held: Case<OutageFacts>): Description {
  const { history, asked, state, subject, facts, endMs } = held;
  const standing = standingOf(state, subject);
  const loss = facts.found ? undefined : (history.change(facts.lastLoss.sequence) as Change<Pod> | undefined);
  const departure = loss && departureOf(history, loss);
  const ended = asked.position.sequence > history.position.sequence ? endedOutage(held) : undefined;
  const wasMoved = departure && ['DRAIN', 'SCALE_DOWN', 'EVICTION_API'].includes(departure.cause);
  const lead: Lead[] = wasMoved ? [['CONCENTRATED', subject]] : [];
  const opening =
    standing.ready > 0
      ? `${titleOf(subject)} has been going down and up since ${formatTime(facts.sinceMs)}: its pods are ready only between crashes.`
      : `${titleOf(subject)} is down: it has had 0 of ${countOf(standing.wanted, 'pod')} ready for ${formatDuration(endMs - facts.sinceMs)}${departure ? `, since the last one was ${departure.summary}` : ''}.`;
  const prevention =
    standing.wanted > 1
      ? 'A PodDisruptionBudget would make the next drain wait for a replacement.'
      : 'With one replica, every move is an outage: run two.';
  const explanation = explanationOf(held);
  const told = diagnosed(
    held,
    sentences(opening, facts.recreating && 'Its rollouts stop all old pods first.'),
    explanation,
  );
  const hadFault = explanation.verdict === 'FAILING';
  return {
    ...told,
    summary: ended ? sentences(ended.summary, hadFault && reasonsOf(explanation)) : told.summary,
    remedy: sentences((!ended || hadFault) && told.remedy, wasMoved && prevention) || undefined,
    evidence: [
      departure ? { ...facts.lastLoss, summary: `the last ready pod: ${departure.summary}` } : facts.lastLoss,
      ...told.evidence,
    ],
    caveats: [
      ...(facts.found ? ["The twin did not see this begin: the time is the pods' own."] : []),
      ...(told.caveats ?? []),
    ],
    leads: [...(loss ? leadsOfLoss(history, loss.model) : []), ...(told.leads ?? []), ...lead],
  };
}

export const outage: Rule<OutageFacts> = {
  kind: 'OUTAGE',
  title: (name) => `An outage of ${name}`,
  isSymptom: true,
  effect: 'No ready pod',
  onPod,
  onOther,
  describe,
};
