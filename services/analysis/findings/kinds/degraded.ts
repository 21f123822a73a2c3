import {
  type Change,
  countOf,
  formatDuration,
  isActive,
  isController,
  isReady,
  type Node,
  nodeNameOf,
  type Pod,
  podSetOf,
  type Ref,
  replicaGroupOf,
  type Stage,
  scopes,
} from '../../../kube/index.js';
import { containerFaultOf, hasBeenReady } from '../../health/container-faults.js';
import { isBatch } from '../../rules/concentration.js';
import { titleOf } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import { diagnosed } from '../diagnosed.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination, Held } from '../examination.js';
import { isAtLeast } from '../finding.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising, severityAt } from '../stages.js';
import {
  failingCreator,
  groupResizedBy,
  isEntrenched,
  isExpendableGroup,
  isPartlyListed,
  isUnready,
  latestUnreadyMs,
  remission,
  type Standing,
  standingOf,
} from '../standing.js';

type DegradedFacts = Facts & {
  readonly mostReady: number;
  /** When `mostReady` last rose. */
  readonly progressMs: number;
  /** Since when pods crash or cannot be made, which waiting will not mend. */
  readonly faultSinceMs?: number;
  /** While no fault shows: when it is forgotten, unless it has come back. */
  readonly faultClearsAtMs?: number;
  /** While the outage lasts, the times are zero. */
  readonly afterOutage?: true;
};

const KIND = 'DEGRADED';
const FAULT_MEMORY_MS = 60_000;

function hasFault(pod: Pod): boolean {
  return isUnready(pod) && containerFaultOf(pod) !== undefined;
}

function hasLostReadiness(pod: Pod): boolean {
  return isUnready(pod) && hasBeenReady(pod);
}

function isDown({ ready }: Node): boolean {
  return !ready;
}

/** `startMs` is the start of a fault that shows now. */
function faultFacts(
  previous: DegradedFacts | undefined,
  startMs: number | undefined,
  nowMs: number,
): Pick<DegradedFacts, 'faultSinceMs' | 'faultClearsAtMs'> {
  const { faultSinceMs, faultClearsAtMs = nowMs + FAULT_MEMORY_MS } = previous ?? {};
  if (faultSinceMs === undefined || faultClearsAtMs <= nowMs) return { faultSinceMs: startMs };
  return startMs === undefined ? { faultSinceMs, faultClearsAtMs } : { faultSinceMs };
}

function factsOf(
  group: Ref,
  standing: Standing,
  previous: Held<DegradedFacts> | undefined,
  listed: boolean,
  exam: Examination,
): DegradedFacts {
  const { nowMs } = exam;
  const failure = failingCreator(exam.state, group)?.failure;
  const { set, ready } = standing;
  const sinceMs = previous?.facts.sinceMs ?? exam.began(listed, () => [failure?.sinceMs, latestUnreadyMs(standing)]);
  const { mostReady = ready, progressMs = sinceMs } = previous?.facts ?? {};
  const faulty = set.where(hasFault);
  const foundMs =
    listed && faulty.where(isEntrenched).size > 0
      ? Math.min(sinceMs, after(nowMs, -exam.thresholds.degradedSeconds))
      : sinceMs;
  return {
    sinceMs,
    mostReady: Math.max(mostReady, ready),
    progressMs: ready > mostReady ? nowMs : progressMs,
    ...faultFacts(previous?.facts, faulty.size > 0 || failure ? (previous ? nowMs : foundMs) : undefined, nowMs),
  };
}

/** Pods that were never created leave no time behind. Only a controller that is new proves the shortage young. */
function isUndated(group: Ref, { set }: Standing, { state, thresholds, nowMs }: Examination): boolean {
  const isOld = after(state.controller(group)?.createdAtMs ?? 0, thresholds.blipSeconds) <= nowMs;
  return isOld && set.where(isUnready).size === 0;
}

/** When a fault has lasted too long. One that no longer shows counts only where capacity was lost, until it is forgotten. */
function faultDueMsOf(facts: DegradedFacts, { set, ready }: Standing, { thresholds }: Examination): number | false {
  const { faultSinceMs, faultClearsAtMs, mostReady } = facts;
  if (faultSinceMs === undefined) return false;
  const dueMs = after(faultSinceMs, thresholds.degradedSeconds);
  if (faultClearsAtMs === undefined) return dueMs;
  const hasLost = ready < mostReady || set.where(hasLostReadiness).size > 0;
  return hasLost && dueMs < faultClearsAtMs && dueMs;
}

function draftOf(group: Ref, standing: Standing, listed: boolean, exam: Examination): Draft<DegradedFacts> | undefined {
  const { state, thresholds } = exam;
  const { set, wanted, ready } = standing;
  const previous = exam.held<DegradedFacts>(KIND, group);
  const isShort = (count: number): boolean => count < wanted && count <= wanted * thresholds.degradedShare;
  if (!isShort(ready)) return remission(previous, standing, isShort, exam);
  const isUnseen = (listed || set.size === 0) && isPartlyListed(state, group, standing);
  if (isUnseen || !state.covers('Pod')) return undefined;
  // The outage says it already, and the way back from one is no new trouble: its clocks start afresh.
  if (!exam.isShown(previous) && exam.held('OUTAGE', group))
    return { stages: [], facts: { sinceMs: 0, progressMs: 0, mostReady: 0, afterOutage: true } };
  const afterOutage = previous?.facts.afterOutage;
  const facts = {
    ...factsOf(group, standing, previous?.facts.sinceMs ? previous : undefined, listed, exam),
    afterOutage,
  };
  const isLoud = !isExpendableGroup(standing);
  const faultDueMs = isLoud && faultDueMsOf(facts, standing, exam);
  const isGrave = ready > 0 && ready <= (wanted * thresholds.degradedShare) / 2;
  const warnedMs = isAtLeast(severityAt(previous?.stages ?? [], exam.nowMs), 'WARNING') ? exam.nowMs : Infinity;
  const isPlain = listed && (facts.faultSinceMs !== undefined || isUndated(group, standing, exam));
  // A lost node would otherwise bring a finding for each workload on it, while their replacement takes its usual course.
  const isWithNode =
    !isPlain &&
    !exam.isShown(previous) &&
    facts.faultSinceMs === undefined &&
    state
      .setOf(scopes.kind('Node'))
      .where(isDown)
      .list()
      .some(({ name }) => set.by(nodeNameOf).get(name).size > 0);
  const stages = rising({
    INFO: !isWithNode && !afterOutage && exam.shownFrom(facts.sinceMs, isPlain, previous),
    WARNING: isLoud && Math.min(warnedMs, faultDueMs || Infinity, after(facts.progressMs, thresholds.slowStartSeconds)),
    CRITICAL: isGrave && faultDueMs,
  });
  const easing: Stage[] =
    isGrave && faultDueMs && facts.faultClearsAtMs ? [{ severity: 'WARNING', dueMs: facts.faultClearsAtMs }] : [];
  return { stages: [...stages, ...easing], facts };
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, listed } = change;
  const isLoss = was !== undefined && isReady(was) && change.flips(isReady);
  const isCounted = change.flips(isActive);
  if (!(isLoss || isCounted || change.flips(isReady) || change.flips(hasFault)) || isBatch(pod) || !change.group)
    return;
  const { group } = change;
  const mayBegin =
    isLoss || (isCounted && (listed || podSetOf(exam.state, group).size === 1 || !exam.state.controller(group)));
  if (mayBegin || exam.held(KIND, group))
    exam.review(KIND, group, () => draftOf(group, standingOf(exam.state, group), listed, exam));
}

/** The pods of a lost node may be marked unready before the node is. */
function onNode({ ref, was, now, listed }: NodeChange, exam: Examination): void {
  if (!was?.ready || now?.ready !== false) return;
  for (const pod of exam.state.podsOn(ref.name)) {
    const group = replicaGroupOf(exam.state, pod);
    if (group && exam.held(KIND, group))
      exam.review(KIND, group, () => draftOf(group, standingOf(exam.state, group), listed, exam));
  }
}

function onOther(change: Change, exam: Examination): void {
  const { model, before, listed } = change;
  const hasRecovered =
    isController(model) && before && isController(before) && model.readyReplicas > before.readyReplicas;
  const group = groupResizedBy(change, exam.state) ?? (hasRecovered && exam.held(KIND, model) ? model : undefined);
  if (group) exam.review(KIND, group, () => draftOf(group, standingOf(exam.state, group), listed, exam));
}

function describe(held: Case<DegradedFacts>): Description {
  const { state, subject, facts, endMs } = held;
  const { ready, wanted } = standingOf(state, subject);
  return diagnosed(
    held,
    `${titleOf(subject)} has ${ready} of ${countOf(wanted, 'pod')} ready, and has been short for ${formatDuration(endMs - facts.sinceMs)}.`,
  );
}

export const degraded: Rule<DegradedFacts> = {
  kind: KIND,
  title: (name) => `Too few ready pods of ${name}`,
  isSymptom: true,
  followsLoss: true,
  effect: 'Far fewer ready pods than it wants',
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
