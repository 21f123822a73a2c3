import { type ClusterState, once, ownerRef, type Pod, podWith, qualifiedName } from '../kube/index.js';
import { budgetStanding } from './budgets.js';
import { type Choice, type Decision, decide } from './scheduler/cycle.js';
import { type Failure, failureOf } from './scheduler/failure.js';
import { type Attempt, rejectionOf } from './scheduler/plugin.js';
import {
  DEFAULT_PROFILE,
  DEFAULT_PROFILES,
  profileOf,
  type SchedulerProfiles,
  sampleSize,
} from './scheduler/profile.js';
import { choose } from './scheduler/shortlist.js';
import { sharedSnapshot } from './scheduler/snapshot.js';
import { samplingCaveat, unmodelledIn } from './unmodelled.js';

export interface ScoredNode {
  readonly name: string;
  readonly total: number;
  readonly scores: readonly { readonly plugin: string; readonly score: number }[];
}

export interface RejectedNode {
  readonly name: string;
  readonly plugin: string;
  readonly reason: string;
}

interface Verdict extends Partial<Failure> {
  readonly best: readonly string[];
  readonly caveats: readonly string[];
}

interface NodeVerdicts {
  /** Best first. */
  readonly feasible: readonly ScoredNode[];
  readonly rejected: readonly RejectedNode[];
}

export interface Placement extends Verdict, NodeVerdicts {}

/** Telling of every node costs more than the decision, so that is left until it is asked for. */
export interface BriefPlacement extends Verdict {
  nodes(): NodeVerdicts;
}

function scoredNodes({ attempt, feasible, totals, byPlugin }: Decision): ScoredNode[] {
  return Array.from(feasible, (node, at) => ({
    name: attempt.snapshot.nodes[node]?.name ?? '',
    total: totals[at] ?? 0,
    scores: byPlugin.map(({ plugin, weight, scores }) => ({
      plugin,
      score: weight * (typeof scores === 'number' ? scores : (scores[at] ?? 0)),
    })),
  })).sort((a, b) => b.total - a.total);
}

function rejectedNodes({ attempt, filters }: Decision): RejectedNode[] {
  const rejected: RejectedNode[] = [];
  attempt.snapshot.nodes.forEach(({ name }, node) => {
    const rejection = rejectionOf(filters, node);
    if (rejection) rejected.push({ name, plugin: rejection.plugin, reason: rejection.reasons.join(', ') });
  });
  return rejected;
}

function verdictOf(choice: Choice, profiles: SchedulerProfiles): Verdict {
  const { pod, snapshot, profile } = choice.attempt;
  const { state, nodes } = snapshot;
  const caveats = unmodelledIn(state, pod, profiles).map(({ reason }) => `${qualifiedName(pod)}: ${reason}.`);
  const sampled = sampleSize(profile, nodes.length);
  if (choice.feasibleCount > sampled) caveats.push(samplingCaveat(sampled));
  const failure =
    choice.feasibleCount === 0
      ? failureOf(choice, (budget) => (budget.status ?? budgetStanding(state, budget)).disruptionsAllowed)
      : undefined;
  return {
    best: choice.best.map((node) => nodes[node]?.name ?? ''),
    message: failure?.message,
    preemption: failure?.preemption,
    caveats,
  };
}

/** What the scheduler says of a pod that fits nowhere even by preemption. */
export function placementMessage(choice: Choice): string | undefined {
  const failure = choice.best.length === 0 ? failureOf(choice, () => 0) : undefined;
  return failure?.preemption ? undefined : failure?.message;
}

/** The node that the pod's template names, if it does: then no scheduler is asked. */
export function pinnedNodeOf(state: ClusterState, pod: Pod): string | undefined {
  return pod.owner && state.controller(ownerRef(pod.owner, pod.namespace))?.template?.nodeName;
}

/** A pod that is in the cluster is taken off its node first. */
function judged<Result>(
  state: ClusterState,
  pod: Pod,
  profiles: SchedulerProfiles,
  read: (attempt: Attempt) => Result,
): Result {
  const snapshot = sharedSnapshot(state);
  const isInCluster = pod.nodeName !== undefined && state.pod(pod.namespace, pod.name)?.uid === pod.uid;
  const lifted = isInCluster ? snapshot.remove(pod) : undefined;
  try {
    const pending = isInCluster
      ? podWith(pod, { nodeName: pinnedNodeOf(state, pod), nominatedNodeName: undefined })
      : pod;
    const profile = profileOf(profiles, pod) ?? DEFAULT_PROFILE;
    return read({ pod: pending, snapshot, profile });
  } finally {
    if (lifted) snapshot.add(lifted);
  }
}

export function briefPlacement(state: ClusterState, pod: Pod, profiles: SchedulerProfiles): BriefPlacement {
  const describe = (attempt: Attempt): NodeVerdicts => {
    const decision = decide(attempt);
    return { feasible: scoredNodes(decision), rejected: rejectedNodes(decision) };
  };
  const verdict = judged(state, pod, profiles, (attempt) => verdictOf(choose(attempt), profiles));
  return { ...verdict, nodes: once(() => judged(state, pod, profiles, describe)) };
}

/** How the scheduler would treat a pod. */
export function placement(state: ClusterState, pod: Pod, profiles: SchedulerProfiles = DEFAULT_PROFILES): Placement {
  const { nodes, ...verdict } = briefPlacement(state, pod, profiles);
  return { ...verdict, ...nodes() };
}
