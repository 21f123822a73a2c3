import {
  type ClusterState,
  countOf,
  type Evidence,
  evidenceOf,
  formatSelector,
  groupBy,
  HOSTNAME_LABEL,
  isPlaced,
  listOf,
  nodeRef,
  type Pod,
  qualifiedName,
} from '../../../kube/index.js';
import type { Anchor } from '../../rules/anchors.js';
import {
  type AntiAffinityConflict,
  antiAffinityConflictsNear,
  hasConflictOnHost,
  nodesOpposing,
  wideAnchorsOn,
  wideConflictsAt,
} from '../../rules/anti-affinity.js';
import { citeChange, citePods, domainNoun, sentences, workloadsAbove } from '../../words.js';
import { breachText, causeOfBreach, NO_CAUSE_CAVEAT } from '../arrival.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Finding, FindingCause } from '../finding.js';
import { movingAdvice } from '../moving-advice.js';
import { ownerCount } from '../piles.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';

type ConflictFacts = Facts & {
  /** Where the pods in conflict are: more than the subject when the rule is about zones. */
  readonly nodeNames: readonly string[];
  readonly breach?: Evidence;
};

interface Occasion {
  readonly listed: boolean;
  readonly cause?: FindingCause;
  readonly breach?: Evidence;
}

const KIND = 'ANTI_AFFINITY_VIOLATED';

function arrivalMs({ scheduledAtMs, createdAtMs }: Pod): number {
  return scheduledAtMs ?? createdAtMs ?? 0;
}

/** A conflict over a zone is reported once, on the node of the pod that came last. */
function reportingNodeOf({ pods }: AntiAffinityConflict): string | undefined {
  return pods.reduce((last, pod) => (arrivalMs(pod) >= arrivalMs(last) ? pod : last)).nodeName;
}

function conflictsOn(state: ClusterState, nodeName: string): AntiAffinityConflict[] {
  return antiAffinityConflictsNear(state, nodeName).filter((conflict) => reportingNodeOf(conflict) === nodeName);
}

/** One pod can have every node of a zone examined, and they share its conflicts. */
const wideConflictsSeen = new WeakMap<Examination, Map<Anchor, Map<string | undefined, AntiAffinityConflict[]>>>();

function wideConflictsOn(nodeName: string, exam: Examination): AntiAffinityConflict[] {
  const seen = wideConflictsSeen.get(exam) ?? new Map<Anchor, Map<string | undefined, AntiAffinityConflict[]>>();
  wideConflictsSeen.set(exam, seen);
  return wideAnchorsOn(exam.state, nodeName).flatMap((anchor) => {
    const byNode = seen.get(anchor) ?? groupBy(wideConflictsAt(exam.state, anchor), reportingNodeOf);
    seen.set(anchor, byNode);
    return byNode.get(nodeName) ?? [];
  });
}

function podsIn(conflicts: readonly AntiAffinityConflict[]): Pod[] {
  return [...new Set(conflicts.flatMap(({ pods }) => pods))];
}

function draftOf(
  nodeName: string,
  { listed, cause, breach }: Occasion,
  exam: Examination,
): Draft<ConflictFacts> | undefined {
  const { state } = exam;
  const inWideConflict = podsIn(wideConflictsOn(nodeName, exam));
  if (inWideConflict.length === 0 && !hasConflictOnHost(state, nodeName)) return undefined;
  const previous = exam.held<ConflictFacts>(KIND, nodeRef(nodeName));
  const nodeNames = [...new Set([nodeName, ...inWideConflict.map((pod) => pod.nodeName ?? '')])].sort();
  const arrivalTimes = (): number[] => podsIn(conflictsOn(state, nodeName)).map(arrivalMs);
  const first = previous?.facts ?? { sinceMs: exam.began(listed, arrivalTimes), cause, breach };
  // The scheduler never allows this even for a moment, so a list that shows it has not caught a passing state.
  const isCertain = previous ? exam.isShown(previous) : listed;
  const stages = rising({
    WARNING: isCertain ? exam.nowMs : after(first.sinceMs, exam.thresholds.antiAffinitySeconds),
  });
  return { stages, tags: nodeNames, facts: { ...first, nodeNames } };
}

function examine(nodeName: string, occasion: Occasion, exam: Examination): void {
  exam.review(KIND, nodeRef(nodeName), () => draftOf(nodeName, occasion, exam));
}

/** The nodes of the open findings that involve a pod on this node. */
function nodesInvolvedWith(nodeName: string | undefined, exam: Examination): string[] {
  return exam.allHeld<ConflictFacts>(KIND, nodeName ?? '').flatMap(({ facts }) => facts.nodeNames);
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, now, listed, moved, arrived } = change;
  if (!moved) return;
  const opposing = now ? nodesOpposing(exam.state, now) : [];
  const involved = arrived ? [] : nodesInvolvedWith(pod.nodeName, exam);
  if (opposing.length === 0 && involved.length === 0) return;
  const isBreach = opposing.length > 0 && !listed;
  const occasion = {
    listed,
    cause: isBreach ? causeOfBreach(change) : undefined,
    breach: isBreach ? citeChange(change.change, breachText(change)) : undefined,
  };
  for (const nodeName of new Set([pod.nodeName ?? [], opposing, involved].flat())) examine(nodeName, occasion, exam);
}

function onNode({ ref, was, now, listed, relabelled }: NodeChange, exam: Examination): void {
  // In a list, the pods of a new node bring their own changes.
  const isEmpty = exam.state.podsOn(ref.name).length === 0;
  if (!relabelled || isEmpty || (exam.isBatch && !was)) return;
  const isDrift = !listed && was !== undefined && now !== undefined;
  const occasion: Occasion = isDrift
    ? { listed, cause: 'DRIFT', breach: evidenceOf(now, 'its labels changed') }
    : { listed };
  const inConflict = podsIn(antiAffinityConflictsNear(exam.state, ref.name)).filter(isPlaced);
  for (const nodeName of new Set([...inConflict.map((pod) => pod.nodeName), ...nodesInvolvedWith(ref.name, exam)]))
    examine(nodeName, occasion, exam);
}

function conflictText(state: ClusterState, { term, domain, pods }: AntiAffinityConflict): string {
  const owners = ownerCount(state, pods);
  const place = `${domainNoun(term.topologyKey)} ${domain}`;
  const rule = formatSelector(term.selector ?? []) || 'any pod';
  return `${countOf(pods.length, 'pod')}${owners > 1 ? ` of ${owners} owners` : ''} share ${place} against a required anti-affinity rule (${rule}): ${listOf(pods.map(qualifiedName))}.`;
}

function causeAndRemedy({ cause, breach }: ConflictFacts, move: string): [why: string | undefined, remedy: string] {
  const who = breach && qualifiedName(breach.subject);
  switch (cause) {
    case 'SCHEDULER_IGNORED_RULE':
      return [
        `The scheduler bound ${who} although the rule forbade it.`,
        `Check that the scheduler's profile has the InterPodAffinity plugin: until it does, a deleted pod may land in the same place. ${move}`,
      ];
    case 'BYPASSED_SCHEDULER':
      return [
        `${who} was created with spec.nodeName, so the scheduler never saw it.`,
        `Take nodeName out of its spec, or use a nodeSelector instead. ${move}`,
      ];
    case 'DRIFT':
      return [
        `The rule held until the labels of ${who} changed: Kubernetes checks it only when it places a pod.`,
        `Undo the change of labels if it was a mistake. ${move}`,
      ];
    default:
      return [undefined, move];
  }
}

function describe({ state, subject, facts }: Case<ConflictFacts>): Description {
  const conflicts = conflictsOn(state, subject.name);
  const pods = podsIn(conflicts);
  const namespaces = new Set(pods.map(({ namespace }) => namespace));
  const [why, remedy] = causeAndRemedy(
    facts,
    movingAdvice(state, pods, namespaces.size === 1 ? pods[0]?.namespace : undefined, 'plans the moves'),
  );
  const texts = [...new Set(conflicts.map((conflict) => conflictText(state, conflict)))];
  const isByHost = conflicts.every(({ term }) => term.topologyKey === HOSTNAME_LABEL);
  return {
    summary: sentences(
      ...texts.slice(0, 2),
      texts.length > 2 && `${countOf(texts.length - 2, 'more rule is', 'more rules are')} broken there.`,
      why,
      `Losing that ${isByHost ? 'node' : 'domain'} takes them all.`,
    ),
    remedy,
    related: pods,
    affected: workloadsAbove(state, pods),
    evidence: [...(facts.breach ? [facts.breach] : []), ...citePods(pods, ({ nodeName }) => `runs on ${nodeName}`)],
    caveats: facts.cause ? [] : [NO_CAUSE_CAVEAT],
  };
}

function lesson({ cause }: Finding): string {
  if (cause === 'SCHEDULER_IGNORED_RULE')
    return "Enable the InterPodAffinity plugin in the scheduler's profile: without it, no anti-affinity rule in the cluster is enforced.";
  if (cause === 'BYPASSED_SCHEDULER')
    return 'Place pods with a nodeSelector, not with spec.nodeName, which bypasses the scheduler and its rules.';
  return cause === 'DRIFT'
    ? 'Change labels in the pod template, not on running pods or their nodes: anti-affinity is checked only when a pod is scheduled.'
    : 'Alert on broken anti-affinity: Kubernetes checks it only when a pod is scheduled.';
}

export const antiAffinityViolated: Rule<ConflictFacts> = {
  kind: KIND,
  title: (name) => `Broken anti-affinity on ${name}`,
  isRisk: true,
  effect: 'No pod lost; shares a node with a pod that it must stay apart from',
  lesson,
  fades: true,
  onPod,
  onNode,
  describe,
};
