import {
  type Change,
  countOf,
  evidenceOf,
  formatDuration,
  isActive,
  isController,
  isReady,
  type Pod,
  type Ref,
  replicaGroupOf,
  type Stage,
} from '../../../kube/index.js';
import { containerFaultOf, hasBeenReady, isCrashLooping } from '../../health/container-faults.js';
import { isBatch } from '../../rules/concentration.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Examination, Held } from '../examination.js';
import { isAtLeast } from '../finding.js';
import { leadsOfReplacements } from '../origins.js';
import type { Case, Description, Draft, Facts, Rule } from '../rule.js';
import { failingCreator, shortfallOf } from '../shortfall.js';
import { after, rising, severityAt } from '../stages.js';
import { groupResizedBy, isExpendable, isPartlyListed, remission, type Standing, standingOf } from '../standing.js';
import { sentences, titleOf, workloadOfGroup } from '../words.js';

type DegradedFacts = Facts & {
  readonly mostReady: number;
  /** When `mostReady` last rose. */
  readonly progressMs: number;
  /** Since when pods crash or cannot be made, which waiting will not mend. */
  readonly faultSinceMs?: number;
  /** While no fault shows: when it is forgotten, unless it has come back. */
  readonly faultClearsAtMs?: number;
};

const KIND = 'DEGRADED';
/** By this many restarts the kubelet's back-off has run for about five minutes. */
const ENTRENCHED_RESTARTS = 5;
const FAULT_MEMORY_MS = 60_000;

function hasFault(pod: Pod): boolean {
  return !pod.readyCondition && isActive(pod) && containerFaultOf(pod) !== undefined;
}

/** A loop renews the pod's own times with every crash, so only its restarts tell its age. */
function isEntrenched({ containers }: Pod): boolean {
  return containers.some((each) => !each.ready && each.restarts >= ENTRENCHED_RESTARTS && isCrashLooping(each));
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
  { pods, ready }: Standing,
  previous: Held<DegradedFacts> | undefined,
  listed: boolean,
  exam: Examination,
): DegradedFacts {
  const { nowMs } = exam;
  const failure = failingCreator(exam.state, group)?.failure;
  const unreadyTimes = (): (number | undefined)[] =>
    pods.filter((pod) => isActive(pod) && !isReady(pod)).map((pod) => pod.readyChangedAtMs ?? pod.createdAtMs);
  const sinceMs = previous?.facts.sinceMs ?? exam.began(listed, () => [failure?.sinceMs, ...unreadyTimes()]);
  const { mostReady = ready, progressMs = sinceMs } = previous?.facts ?? {};
  const faulty = pods.filter(hasFault);
  const foundMs =
    listed && faulty.some(isEntrenched) ? Math.min(sinceMs, after(nowMs, -exam.thresholds.degradedSeconds)) : sinceMs;
  return {
    sinceMs,
    mostReady: Math.max(mostReady, ready),
    progressMs: ready > mostReady ? nowMs : progressMs,
    ...faultFacts(previous?.facts, faulty.length > 0 || failure ? (previous ? nowMs : foundMs) : undefined, nowMs),
  };
}

/** Pods that were never created leave no time behind. Only a controller that is new proves the shortage young. */
function isUndated(group: Ref, pods: readonly Pod[], { state, thresholds, nowMs }: Examination): boolean {
  const isOld = after(state.controller(group)?.createdAtMs ?? 0, thresholds.blipSeconds) <= nowMs;
  return isOld && pods.filter(isActive).every(isReady);
}

/** When a fault has lasted too long. One that no longer shows counts only where capacity was lost, until it is forgotten. */
function faultDueMsOf(facts: DegradedFacts, { pods, ready }: Standing, { thresholds }: Examination): number | false {
  const { faultSinceMs, faultClearsAtMs, mostReady } = facts;
  if (faultSinceMs === undefined) return false;
  const dueMs = after(faultSinceMs, thresholds.degradedSeconds);
  if (faultClearsAtMs === undefined) return dueMs;
  const hasLost = ready < mostReady || pods.some((pod) => isActive(pod) && !isReady(pod) && hasBeenReady(pod));
  return hasLost && dueMs < faultClearsAtMs && dueMs;
}

function draftOf(group: Ref, standing: Standing, listed: boolean, exam: Examination): Draft<DegradedFacts> | undefined {
  const { state, thresholds } = exam;
  const { pods, wanted, ready } = standing;
  const previous = exam.held<DegradedFacts>(KIND, group);
  const isShort = (count: number): boolean => count < wanted && count <= wanted * thresholds.degradedShare;
  if (!isShort(ready)) return remission(previous, standing, isShort, exam);
  const isUnseen = (listed || pods.length === 0) && isPartlyListed(state, group, standing);
  if (isUnseen || !state.covers('Pod')) return undefined;
  const facts = factsOf(group, standing, previous, listed, exam);
  const isLoud = !isExpendable(pods);
  const faultDueMs = isLoud && faultDueMsOf(facts, standing, exam);
  const isGrave = ready > 0 && ready <= (wanted * thresholds.degradedShare) / 2;
  const warnedMs = isAtLeast(severityAt(previous?.stages ?? [], exam.nowMs), 'WARNING') ? exam.nowMs : Infinity;
  const isPlain = listed && (facts.faultSinceMs !== undefined || isUndated(group, pods, exam));
  // A lost node would otherwise bring a finding for each workload on it, while their replacement takes its usual course.
  const isWithNode =
    !isPlain &&
    !exam.isShown(previous) &&
    facts.faultSinceMs === undefined &&
    pods.some(({ nodeName }) => nodeName !== undefined && state.node(nodeName)?.ready === false);
  const stages = rising({
    INFO: !isWithNode && exam.shownFrom(facts.sinceMs, isPlain, previous),
    WARNING: isLoud && Math.min(warnedMs, faultDueMs || Infinity, after(facts.progressMs, thresholds.slowStartSeconds)),
    CRITICAL: isGrave && faultDueMs,
  });
  const easing: Stage[] =
    isGrave && faultDueMs && facts.faultClearsAtMs ? [{ severity: 'WARNING', dueMs: facts.faultClearsAtMs }] : [];
  // The outage says it already.
  const isCovered = ready === 0 && !exam.isShown(previous) && exam.held('OUTAGE', group) !== undefined;
  return { stages: isCovered ? [] : [...stages, ...easing], facts };
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, listed } = change;
  const isLoss = was !== undefined && isReady(was) && change.flips(isReady);
  const isCounted = change.flips(isActive);
  if (!(isLoss || isCounted || change.flips(isReady) || change.flips(hasFault)) || isBatch(pod) || !change.group)
    return;
  const { group } = change;
  const mayBegin = isLoss || (isCounted && (listed || change.siblings.length === 1 || !exam.state.controller(group)));
  if (mayBegin || exam.held(KIND, group))
    exam.review(KIND, group, () => draftOf(group, standingOf(exam.state, group, change.siblings), listed, exam));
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

function describe({ history, state, subject, facts, endMs }: Case<DegradedFacts>): Description {
  const standing = standingOf(state, subject);
  const { ready, wanted } = standing;
  const shortfall = shortfallOf(state, subject, standing);
  const controller = state.controller(subject);
  return {
    summary: sentences(
      `${titleOf(subject)} has ${ready} of ${countOf(wanted, 'pod')} ready, and has been short for ${formatDuration(endMs - facts.sinceMs)}.`,
      shortfall.text ?? 'Its pods are ready only between crashes.',
    ),
    remedy: shortfall.remedy,
    related: shortfall.pods,
    affected: [workloadOfGroup(state, subject)],
    evidence: [
      ...(controller ? [evidenceOf(controller, `wants ${countOf(wanted, 'pod')}`)] : []),
      ...shortfall.evidence,
    ],
    caveats: controller ? [] : ['Its controller is not in the record, so the number that it wants is inferred.'],
    leads: [...shortfall.leads, ...leadsOfReplacements(history, shortfall.pods)],
  };
}

export const degraded: Rule<DegradedFacts> = { kind: KIND, fades: true, onPod, onNode, onOther, describe };
