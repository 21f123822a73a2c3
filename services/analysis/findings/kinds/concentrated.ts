import {
  type Change,
  type ClusterState,
  directOwnerOf,
  domainOf,
  evidenceOf,
  formatDuration,
  HOSTNAME_LABEL,
  isPlaced,
  type ModelSet,
  type Node,
  nodeRef,
  type Pod,
  podSetOf,
  type Ref,
  replicaGroupOf,
  scopes,
  ZONE_LABEL,
} from '../../../kube/index.js';
import { budgetsOf } from '../../../simulator/index.js';
import { hostCount, isBatch, isNodeBound, type PileUp, wayOut } from '../../rules/concentration.js';
import { citePods, domainNoun, sentences, titleOf, workloadsAbove } from '../../words.js';
import { isReannotated, type NodeChange, type PodChange } from '../changes.js';
import type { Draft, Facts } from '../draft.js';
import type { Examination } from '../examination.js';
import { movingAdvice } from '../moving-advice.js';
import { ownerCount, pileOf, servicesOf } from '../piles.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { groupResizedBy, isExpendable } from '../standing.js';
import { isUnschedulable } from './unschedulable.js';

/** It is kept while there is nowhere else to go, so that its age is known when a node becomes free. */
type PileFacts = Facts & {
  /** A node that could take one of the pods. */
  readonly elsewhere?: string;
  readonly share: number;
};

interface Occasion {
  readonly listed: boolean;
  /** The group's pods, where they are at hand. */
  readonly pods?: ModelSet<Pod>;
  /** When only one node has changed, no other can have become a way out. */
  readonly changedNode?: readonly Node[];
}

const KIND = 'CONCENTRATED';
/** No node can have this name. */
const NO_WAY_OUT = '';
/** A Service or a namespace is read only when the pod's own group is on fewer nodes than this. */
const WELL_SPREAD_NODES = 4;

function variantOf(topologyKey: string, domain: string | undefined): string {
  return `${topologyKey}=${domain}`;
}

/** Those of a workload that fit nowhere. */
function waitingPods(state: ClusterState, subject: Ref, pods?: ModelSet<Pod>): ModelSet<Pod> {
  return (pods ?? podSetOf(state, subject)).where(isUnschedulable);
}

function elsewhereOf(
  state: ClusterState,
  pile: PileUp,
  previous: PileFacts | undefined,
  changedNode: Occasion['changedNode'],
): string | undefined {
  const known = state.node(previous?.elsewhere);
  if (known && wayOut(state, pile, [known])) return known.name;
  return wayOut(state, pile, previous && !previous.elsewhere ? changedNode : undefined)?.name;
}

function draftOf(
  subject: Ref,
  { listed, pods, changedNode }: Occasion,
  exam: Examination,
): Draft<PileFacts> | undefined {
  const { state, thresholds } = exam;
  const pile = pileOf(state, subject, thresholds, pods);
  if (!pile) return undefined;
  const variant = variantOf(pile.topologyKey, pile.domain);
  const held = exam.held<PileFacts>(KIND, subject);
  const previous = held?.facts.variant === variant ? held : undefined;
  const sinceMs =
    previous?.facts.sinceMs ?? exam.began(listed, () => pile.pods.map((pod) => pod.scheduledAtMs ?? pod.createdAtMs));
  const elsewhere = elsewhereOf(state, pile, previous?.facts, changedNode);
  const isUnknown = !state.covers('Node') && hostCount(state.setOf(scopes.kind('Pod'))) > 1;
  // While most of its pods wait for room, the few that run say little about where it will end up.
  const isForming = waitingPods(state, subject, pods).size > pile.total;
  const isRisk =
    elsewhere !== undefined && pile.topologyKey === HOSTNAME_LABEL && !isForming && !isExpendable(pile.samples);
  const stages = rising({
    INFO: (elsewhere !== undefined || isUnknown) && exam.shownFrom(sinceMs, listed, previous),
    WARNING: isRisk && after(sinceMs, thresholds.concentrationSeconds),
  });
  return {
    stages,
    tags: [variant, elsewhere ?? NO_WAY_OUT],
    facts: { sinceMs, variant, elsewhere, share: thresholds.concentrationShare },
  };
}

function examine(subject: Ref, occasion: Occasion, exam: Examination): void {
  exam.review(KIND, subject, () => draftOf(subject, occasion, exam));
}

function onPod(change: PodChange, exam: Examination): void {
  const { pod, was, listed, relabelled } = change;
  if (!(change.moved || change.flips(isUnschedulable)) || isBatch(pod) || isNodeBound(pod)) return;
  const { group } = change;
  const namespace = { kind: 'Namespace', name: pod.namespace };
  if (!change.moved && !(group && exam.held(KIND, group))) return;
  const pods = group && change.siblings;
  if (group) examine(group, { listed, pods }, exam);
  if (!change.moved) return;
  const spanned = pods ? hostCount(pods) : 0;
  const services = [...servicesOf(exam.state, pod), ...(relabelled && was ? servicesOf(exam.state, was) : [])];
  for (const service of services) if (spanned <= 1 || exam.held(KIND, service)) examine(service, { listed }, exam);
  if (spanned < WELL_SPREAD_NODES || exam.held(KIND, namespace)) examine(namespace, { listed }, exam);
}

function onNode({ ref, was, now, listed, offerChanged, relabelled }: NodeChange, exam: Examination): void {
  if (!offerChanged || !exam.isFirst(KIND)) return;
  const changedNode = exam.isBatch ? undefined : now ? [now] : [];
  const leftZone = relabelled && was ? [variantOf(ZONE_LABEL, domainOf(was, ZONE_LABEL))] : [];
  for (const tag of exam.isBatch ? [undefined] : [ref.name, NO_WAY_OUT, ...leftZone])
    for (const { subject } of exam.allHeld(KIND, tag)) examine(subject, { listed, changedNode }, exam);
}

function onOther(change: Change, exam: Examination): void {
  const { model, listed } = change;
  if (model.kind === 'Service' || (model.kind === 'Namespace' && isReannotated(change)))
    examine(model, { listed }, exam);
  const group = groupResizedBy(change, exam.state);
  if (group && group.kind !== 'DaemonSet') examine(group, { listed }, exam);
}

function remedyFor(state: ClusterState, subject: Ref, { pods, samples, topologyKey }: PileUp): string {
  const isUnguarded = state.covers('PodDisruptionBudget') && pods.every((pod) => budgetsOf(state, pod).length === 0);
  const isStranded = samples.every((pod) => {
    const group = replicaGroupOf(state, pod);
    return group && waitingPods(state, group).by(directOwnerOf).get(directOwnerOf(pod)).size > 0;
  });
  return sentences(
    isStranded
      ? 'Make room elsewhere first: the scheduler finds no node for another pod like these, so none of them can move yet.'
      : movingAdvice(
          state,
          pods,
          subject.namespace ?? subject.name,
          `plans the moves${topologyKey === HOSTNAME_LABEL ? ': do them before draining that node' : ''}`,
        ),
    `To keep them apart, add a topology spread constraint on ${topologyKey}.`,
    isUnguarded &&
      topologyKey === HOSTNAME_LABEL &&
      'No PodDisruptionBudget covers them, so a drain would evict them all at once.',
  );
}

function describe({ state, subject, facts, endMs }: Case<PileFacts>): Description {
  const pile = pileOf(state, subject, { concentrationShare: facts.share, concentrationNamespacePods: 0 });
  if (!pile) return { summary: `${titleOf(subject)} leans on one domain.`, evidence: [] };
  const { topologyKey, domain, pods, total } = pile;
  const nodes = [...new Set(pods.filter(isPlaced).map(({ nodeName }) => nodeName))].map(nodeRef);
  const free = state.node(facts.elsewhere);
  const owners = ownerCount(state, pods);
  const amount =
    pods.length < total
      ? `${pods.length} of its ${total} pods`
      : total === 2
        ? 'both its pods'
        : `all ${total} of its pods`;
  const isByHost = topologyKey === HOSTNAME_LABEL;
  const place = `${isByHost ? 'on' : 'in'} ${domainNoun(topologyKey)} ${domain}`;
  const age =
    endMs - facts.sinceMs >= 1000
      ? `has had ${amount} ${place} for ${formatDuration(endMs - facts.sinceMs)}`
      : `has ${amount} ${place}`;
  return {
    summary: sentences(
      `${titleOf(subject)} ${age}${free ? `, although ${waitingPods(state, subject).size > 0 ? `its rules allow ${free.name}` : `${free.name} could take some`}` : ''}.`,
      owners > 1 && `They have ${owners} different owners.`,
      `${isByHost ? 'Losing or draining that node' : 'Losing that zone'} takes ${pods.length < total ? 'nearly all' : 'all'} of them down.`,
    ),
    remedy: remedyFor(state, subject, pile),
    related: nodes,
    affected: workloadsAbove(state, pods),
    evidence: [
      ...(free ? [evidenceOf(free, 'ready, schedulable and allowed for these pods')] : []),
      ...citePods(pods, ({ nodeName }) => `runs on ${nodeName}`),
    ],
    caveats: [
      free
        ? 'Free capacity and the location of volumes were not checked: a plan does that.'
        : 'Nodes were not recorded, so whether another could take these pods is unknown.',
      ...(subject.kind === 'Namespace' ? ['Pods of DaemonSets and Jobs, and static pods, are not counted.'] : []),
    ],
    leads:
      isByHost && pods.some(({ spec }) => spec.requiredAntiAffinity)
        ? [['ANTI_AFFINITY_VIOLATED', nodeRef(domain)]]
        : [],
  };
}

export const concentrated: Rule<PileFacts> = {
  kind: KIND,
  title: (name) => `Pods of ${name} piled up in one place`,
  isRisk: true,
  followsLoss: true,
  effect: 'No pod lost; one failure could take most of its pods',
  lesson: ({ subject }, names) =>
    subject.kind === 'Namespace'
      ? 'Run `twin rebalance` after drains and after adding nodes.'
      : `Give ${names} a topology spread constraint on kubernetes.io/hostname, and run \`twin rebalance\` when its pods have piled up.`,
  fades: true,
  onPod,
  onNode,
  onOther,
  describe,
};
