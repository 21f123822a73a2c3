import {
  type Budget,
  type Change,
  type ClusterState,
  countOf,
  evidenceOf,
  isActive,
  isController,
  isScalingDown,
  type Labels,
  listOf,
  type ModelSet,
  nodeTrait,
  type Pod,
  podsByTrait,
  qualifiedName,
  type Ref,
  selecting,
} from '../../../kube/index.js';
import {
  blocksForEver,
  budgetStanding,
  describeBudgetRule,
  handoverOf,
  podSetUnderBudget,
  podsUnderBudget,
} from '../../../simulator/index.js';
import { isLeavingService, leavingSinceMs } from '../../diagnosis/drain-holds.js';
import { isNodeBound } from '../../rules/concentration.js';
import { citePods, kubectl, sentences, titleOf, workloadsAbove } from '../../words.js';
import type { NodeChange, PodChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { groupResizedBy } from '../standing.js';

type BudgetFacts = Facts & { readonly holdsDrainSinceMs?: number };

const KIND = 'DRAIN_BLOCKED';

/** The controller's own figures rule most budgets out without a look at their pods. */
function mayBlock({ status }: Budget): boolean {
  return !status || status.desiredHealthy >= status.expectedPods;
}

function isBeingDrained(state: ClusterState, pod: Pod): boolean {
  const node = state.node(pod.nodeName);
  return node !== undefined && isActive(pod) && isDrainable(pod) && isLeavingService(node);
}

/** A drain passes over the pods of DaemonSets. */
function isDrainable(pod: Pod): boolean {
  return !isNodeBound(pod);
}

/** The first pod nearly always settles it, and the others are then not listed. */
function areAllHandedOver(state: ClusterState, pods: ModelSet<Pod>): boolean {
  const isHandedOver = (pod: Pod): boolean => handoverOf(state, pod) !== undefined;
  return !pods.first || (isHandedOver(pods.first) && pods.list().every(isHandedOver));
}

function draftOf(ref: Ref, listed: boolean, exam: Examination): Draft<BudgetFacts> | undefined {
  const { state, thresholds, nowMs } = exam;
  const budget = state.get('PodDisruptionBudget', ref.namespace, ref.name);
  if (!budget) return undefined;
  const pods = podSetUnderBudget(state, budget).where(isDrainable);
  if (areAllHandedOver(state, pods) || !blocksForEver(state, budget)) return undefined;
  const previous = exam.held<BudgetFacts>(KIND, ref);
  const sinceMs = previous?.facts.sinceMs ?? exam.began(listed, () => [budget.createdAtMs]);
  const drained = podsByTrait(pods.where(isActive), nodeTrait(state, 'leaving', isLeavingService)).get(true);
  const cordonTimes = (): number[] =>
    drained
      .list()
      .flatMap(({ nodeName }) => state.node(nodeName) ?? [])
      .map((node) => leavingSinceMs(node) ?? nowMs);
  const holdsDrainSinceMs =
    drained.size > 0 ? (previous?.facts.holdsDrainSinceMs ?? exam.began(listed, cordonTimes)) : undefined;
  const stages = rising({
    INFO: exam.shownFrom(sinceMs, listed, previous),
    WARNING: holdsDrainSinceMs !== undefined && after(holdsDrainSinceMs, thresholds.drainBlockedSeconds),
  });
  return { stages, facts: { sinceMs, holdsDrainSinceMs } };
}

function examine(ref: Ref, listed: boolean, exam: Examination): void {
  exam.review(KIND, ref, () => draftOf(ref, listed, exam));
}

function examineOver(namespace: string, labelSets: readonly Labels[], listed: boolean, exam: Examination): void {
  for (const budget of selecting(exam.state, 'PodDisruptionBudget', namespace, labelSets))
    if (mayBlock(budget)) examine(budget, listed, exam);
}

function onOther(change: Change, exam: Examination): void {
  const { model, listed } = change;
  if (model.kind === 'PodDisruptionBudget' && (mayBlock(model) || exam.held(KIND, model))) examine(model, listed, exam);
  if (isController(model) && model.template && groupResizedBy(change, exam.state))
    examineOver(model.namespace, [model.template.labels], listed, exam);
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was = pod, moved, listed } = change;
  if (moved || change.flips(isActive)) examineOver(pod.namespace, [pod.labels, was.labels], listed, exam);
}

function onNode({ ref, was, now, listed }: NodeChange, exam: Examination): void {
  if (was && now && was.cordoned === now.cordoned && isScalingDown(was) === isScalingDown(now)) return;
  for (const { namespace, labels } of was ? exam.state.unfinishedPodsOn(ref.name) : [])
    for (const budget of selecting(exam.state, 'PodDisruptionBudget', namespace, [labels]))
      if (exam.held(KIND, budget)) examine(budget, listed, exam);
}

function describe({ state, subject }: Case<BudgetFacts>): Description {
  const budget = state.get('PodDisruptionBudget', subject.namespace, subject.name);
  if (!budget) return { summary: `${titleOf(subject)} allows no eviction.`, evidence: [] };
  const pods = podsUnderBudget(state, budget).filter(isActive);
  const held = pods.filter((pod) => isBeingDrained(state, pod));
  const nodeNames = [...new Set((held.length > 0 ? held : pods).flatMap(({ nodeName }) => nodeName ?? []))].sort();
  const { unscalableOwner } = budgetStanding(state, budget);
  const rule = describeBudgetRule(budget);
  return {
    summary: sentences(
      `${titleOf(budget)} (${rule}) allows no eviction, even with ${pods.length === 1 ? 'its one pod' : `all ${pods.length} of its pods`} ready.`,
      unscalableOwner && `That form needs a replica count, which ${titleOf(unscalableOwner)} does not have.`,
      held.length > 0
        ? `It is holding ${listOf(held.map(qualifiedName))} on the cordoned ${nodeNames.length === 1 ? 'node' : 'nodes'} ${listOf(nodeNames)}.`
        : nodeNames.length > 0 && `A drain of ${listOf(nodeNames).replace(' and ', ' or ')} would never finish.`,
    ),
    remedy: `If it pins a primary on purpose, fail over before a drain. Otherwise add a replica or allow one eviction: ${kubectl('patch pdb', budget, `--type=merge -p '{"spec":{"minAvailable":null,"maxUnavailable":1}}'`)}.${pods.length === 1 ? ' Risk: with one replica, that eviction is an outage.' : ''}`,
    related: held.length > 0 ? held : pods,
    affected: workloadsAbove(state, pods),
    evidence: [
      evidenceOf(budget, `${rule}, over ${countOf(pods.length, 'pod')}`),
      ...citePods(held, ({ nodeName }) => `still on ${nodeName}`),
    ],
  };
}

export const drainBlocked: Rule<BudgetFacts> = {
  kind: KIND,
  title: (name) => `Budget ${name} blocks every drain`,
  lesson: (_, names) => `Let the budget ${names} allow at least one eviction when all its pods are ready.`,
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
