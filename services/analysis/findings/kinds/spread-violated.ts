import {
  type Change,
  type Evidence,
  type History,
  HOSTNAME_LABEL,
  isPlaced,
  isTerminating,
  listOf,
  type Pod,
  podsOf,
  type Ref,
} from '../../../kube/index.js';
import { departureOf } from '../../disruptions/index.js';
import { constrainedGroups, groupsSwayedBy, isConstrained } from '../../rules/constrained-groups.js';
import { type SpreadViolation, spreadViolations } from '../../rules/spread-constraints.js';
import { citeChange, citePods, domainNoun, sentences, titleOf, workloadOfGroup } from '../../words.js';
import { breachText, causeOfBreach, NO_CAUSE_CAVEAT } from '../arrival.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { FindingCause } from '../finding.js';
import { movingAdvice } from '../moving-advice.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

type SkewFacts = Facts & { readonly breach?: Evidence };
type Onset = (violation: SpreadViolation) => Pick<SkewFacts, 'cause' | 'breach'>;

const KIND = 'SPREAD_VIOLATED';
const MOST_DOMAINS_LISTED = 6;
/** A pod that left this shortly before a binding may have been counted by the scheduler. */
const RACE_MS = 5000;

function draftOf(group: Ref, listed: boolean, onset: Onset, exam: Examination): Draft<SkewFacts> | undefined {
  const { state, thresholds } = exam;
  const violations = spreadViolations(state, group);
  const [violation] = violations;
  if (!violation) return undefined;
  const previous = exam.held<SkewFacts>(KIND, group);
  const arrivalTimes = (): (number | undefined)[] =>
    podsOf(state, group)
      .filter(isPlaced)
      .map((pod) => pod.scheduledAtMs ?? pod.createdAtMs);
  const facts = previous?.facts ?? { sinceMs: exam.began(listed, arrivalTimes), ...(listed ? {} : onset(violation)) };
  // By host, every node that an autoscaler adds or an upgrade empties skews every constrained workload.
  const isRoutine =
    violations.every(({ constraint }) => constraint.topologyKey === HOSTNAME_LABEL) &&
    facts.breach?.subject.kind !== 'Pod';
  const stages = rising({
    INFO: exam.shownFrom(facts.sinceMs, listed, previous),
    WARNING: !isRoutine && after(facts.sinceMs, thresholds.spreadSeconds),
  });
  return { stages, facts };
}

function examine(group: Ref, listed: boolean, onset: Onset, exam: Examination): void {
  exam.review(KIND, group, () => draftOf(group, listed, onset, exam));
}

function causeOf(change: PodChange, { isCrowded }: SpreadViolation, nowMs: number): FindingCause | undefined {
  if (change.arrived && !isCrowded(change.pod)) return 'DRIFT';
  const cause = causeOfBreach(change);
  const hasJustLeft = ({ deletionDueMs = 0, deletionGraceSeconds = 0 }: Pod): boolean =>
    deletionDueMs - deletionGraceSeconds * 1000 > nowMs - RACE_MS;
  return cause === 'SCHEDULER_IGNORED_RULE' && change.siblings.where(isTerminating).list().some(hasJustLeft)
    ? 'DRIFT'
    : cause;
}

function onPod(change: PodChange, exam: Examination): void {
  if (!(change.moved || change.reannotated) || !isConstrained(change.pod) || !change.group) return;
  const onset: Onset = (violation) => ({
    cause: causeOf(change, violation, exam.nowMs),
    breach: citeChange(change.change, breachText(change)),
  });
  examine(change.group, change.listed, onset, exam);
}

function onNode({ ref, was, now, listed, offerChanged }: NodeChange, exam: Examination): void {
  if (!offerChanged || !exam.isFirst(KIND)) return;
  const summary = was ? 'changed, and with it the domains that count' : 'joined';
  const onset: Onset = () => ({ cause: 'DRIFT', breach: { ...exam.history.position, subject: ref, summary } });
  const groups = exam.isBatch ? constrainedGroups(exam.state) : groupsSwayedBy(exam.state, was, now);
  for (const group of groups) examine(group, listed, onset, exam);
}

function countsText({ counts, constraint }: SpreadViolation): string {
  const entries = [...counts];
  const byCount = entries.toSorted(([, a], [, b]) => b - a);
  const shown = entries.length <= MOST_DOMAINS_LISTED ? entries : [...byCount.slice(0, 3), ...byCount.slice(-2)];
  const list = shown.map(
    ([domain, count]) => `${count} ${constraint.topologyKey === HOSTNAME_LABEL ? 'on' : 'in'} ${domain}`,
  );
  return shown === entries ? listOf(list, MOST_DOMAINS_LISTED) : `${list.join(', ')}, of ${entries.length} domains`;
}

function whyText(history: History, { cause, breach }: SkewFacts): string | undefined {
  if (!cause || !breach) return undefined;
  const { name, kind } = breach.subject;
  if (cause === 'SCHEDULER_IGNORED_RULE') return `The scheduler bound ${name} although the constraint forbade it.`;
  if (cause === 'BYPASSED_SCHEDULER') return `${name} was created with spec.nodeName, so the scheduler never saw it.`;
  const change = kind === 'Pod' ? (history.change(breach.sequence) as Change<Pod> | undefined) : undefined;
  const hasLeft = change && (change.type === 'DELETED' || !isPlaced(change.model));
  const event = hasLeft
    ? `${name} was ${departureOf(history, change).summary}`
    : kind === 'Node' && `node ${name} ${breach.summary === 'joined' ? 'joined' : 'came back or changed'}`;
  return `${event ? `It broke when ${event}: ` : ''}Kubernetes checks it only when it places a pod, and moves none back.`;
}

function describe({ history, state, subject, facts }: Case<SkewFacts>): Description {
  const [violation] = spreadViolations(state, subject);
  if (!violation) return { summary: `${titleOf(subject)} breaks its spread constraint.`, evidence: [] };
  const { constraint, skew, crowded } = violation;
  return {
    summary: sentences(
      `${titleOf(subject)} breaks its spread constraint by ${domainNoun(constraint.topologyKey)}: its pods are ${countsText(violation)}, a skew of ${skew} where ${constraint.maxSkew} is allowed.`,
      whyText(history, facts),
    ),
    remedy: sentences(
      facts.cause === 'SCHEDULER_IGNORED_RULE' &&
        "Check that the scheduler's profile has the PodTopologySpread plugin.",
      movingAdvice(state, crowded, subject.namespace, 'plans the fewest moves'),
      subject.kind === 'Deployment' &&
        !constraint.matchLabelKeys &&
        facts.breach?.subject.kind === 'Pod' &&
        'If rollouts cause it, add matchLabelKeys: [pod-template-hash] to the constraint.',
    ),
    related: crowded,
    affected: [workloadOfGroup(state, subject)],
    evidence: [...(facts.breach ? [facts.breach] : []), ...citePods(crowded, ({ nodeName }) => `runs on ${nodeName}`)],
    caveats: [
      ...(facts.cause ? [] : [NO_CAUSE_CAVEAT]),
      ...(state.covers('Node')
        ? []
        : ['Nodes were not recorded, so empty ones are not counted: the skew may be larger.']),
    ],
    leads: facts.breach?.subject.kind === 'Node' ? [['NODE_LOST', facts.breach.subject]] : [],
  };
}

export const spreadViolated: Rule<SkewFacts> = {
  kind: KIND,
  title: (name) => `A broken spread constraint of ${name}`,
  isRisk: true,
  followsLoss: true,
  effect: 'No pod lost; less evenly spread than it demands',
  lesson: (_, names) =>
    `Run \`twin rebalance\` once a zone or a node is back, and after scaling down: nothing in Kubernetes restores the spread of ${names}.`,
  fades: true,
  onPod,
  onNode,
  describe,
};
