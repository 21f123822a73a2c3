import { HOSTNAME_LABEL, isTerminating, matches, type Pod, type SpreadConstraint } from '../../../kube/index.js';
import { selectedNodes, toleratedNodes } from '../node-tables.js';
import {
  type Attempt,
  type Filter,
  MAX_SCORE,
  type Plugin,
  preemptable,
  type Rejection,
  type Scores,
  unresolvable,
} from '../plugin.js';
import { scratch } from '../scratch.js';
import { constraintsOf } from '../spread-constraints.js';

const NAME = 'PodTopologySpread';
const TOO_SKEWED: Rejection = preemptable(NAME, "node(s) didn't match pod topology spread constraints");
const UNLABELLED: Rejection = unresolvable(NAME, `${TOO_SKEWED.reasons[0]} (missing required label)`);

/** 1 for each node that has all these labels. */
function labelledNodes({ snapshot }: Attempt, constraints: readonly SpreadConstraint[]): Float64Array {
  const keys = constraints.map(({ topologyKey }) => topologyKey);
  return snapshot.nodeTable(`labelled ${keys.join(' ')}`, ({ labels }) =>
    Number(keys.every((key) => Object.hasOwn(labels, key))),
  );
}

/** Whether a constraint's node policies let it count a node. */
function inclusionOf(
  attempt: Attempt,
  constraint: SpreadConstraint,
  labelled: Float64Array,
): (node: number) => boolean {
  const { snapshot, pod } = attempt;
  const selected = constraint.honorsNodeAffinity ? selectedNodes(snapshot, pod.spec) : labelled;
  const tolerated = constraint.honorsTaints ? toleratedNodes(snapshot, pod.spec) : labelled;
  return (node) => labelled[node] === 1 && selected[node] === 1 && tolerated[node] === 1;
}

/** The node of each pod that the constraint counts. An empty selector counts none. */
function nodesOfPeers({ snapshot, pod }: Attempt, { selector }: SpreadConstraint): number[] {
  const peers = selector?.length ? snapshot.pods.matching(pod.namespace, selector) : [];
  return peers.filter((peer) => !isTerminating(peer)).map(({ nodeName }) => snapshot.indexOf(nodeName));
}

function tally(nodes: readonly number[], domainOf: Int32Array, domainCount: number): Int32Array {
  const counts = new Int32Array(domainCount);
  for (const node of nodes) (counts[domainOf[node] as number] as number)++;
  return counts;
}

function filterFor(attempt: Attempt, constraint: SpreadConstraint, labelled: Float64Array): Filter {
  const { snapshot, pod } = attempt;
  const { domainOf, domainCount } = snapshot.topology(constraint.topologyKey);
  const isIncluded = inclusionOf(attempt, constraint, labelled);
  const counts = tally(nodesOfPeers(attempt, constraint).filter(isIncluded), domainOf, domainCount);
  const isSeen = new Uint8Array(domainCount);
  let domains = 0;
  let fewest = Number.POSITIVE_INFINITY;
  for (let node = 0; node < domainOf.length; node++) {
    const domain = domainOf[node] as number;
    if (isSeen[domain] || !isIncluded(node)) continue;
    isSeen[domain] = 1;
    domains++;
    fewest = Math.min(fewest, counts[domain] as number);
  }
  const hasTooFewDomains = domains < (constraint.minDomains ?? 1);
  const isPeer = (other: Pod): boolean =>
    other.namespace === pod.namespace && matches(constraint.selector, other.labels);
  const room = constraint.maxSkew - Number(isPeer(pod));
  return (node, gone) => {
    const domain = domainOf[node] as number;
    if (domain === 0) return UNLABELLED;
    // As in the real scheduler, a terminating victim is subtracted although it was never counted.
    const count = (counts[domain] as number) - (gone.length > 0 && isIncluded(node) ? gone.filter(isPeer).length : 0);
    return count - (hasTooFewDomains ? 0 : Math.min(fewest, count)) > room ? TOO_SKEWED : undefined;
  };
}

function filter(attempt: Attempt): Filter | undefined {
  const constraints = constraintsOf(attempt, true);
  if (constraints.length === 0) return undefined;
  const labelled = labelledNodes(attempt, constraints);
  return constraints
    .map((constraint) => filterFor(attempt, constraint, labelled))
    .reduce((earlier, later) => (node, gone) => earlier(node, gone) ?? later(node, gone));
}

/** Adds to each feasible node's crowding what one constraint holds against it. */
function addCrowding(
  attempt: Attempt,
  constraint: SpreadConstraint,
  labelled: Float64Array,
  feasible: Int32Array,
  crowding: Float64Array,
): void {
  const { domainOf, domainCount } = attempt.snapshot.topology(constraint.topologyKey);
  const isByHost = constraint.topologyKey === HOSTNAME_LABEL;
  const peers = nodesOfPeers(attempt, constraint);
  const counts = scratch(isByHost ? domainOf.length : domainCount);
  for (const node of isByHost ? peers : peers.filter(inclusionOf(attempt, constraint, labelled)))
    (counts[isByHost ? node : (domainOf[node] as number)] as number)++;
  const isSeen = scratch(counts.length);
  let domains = 0;
  for (let at = 0; at < feasible.length && domains < counts.length; at++) {
    const node = feasible[at] as number;
    const domain = isByHost ? node : (domainOf[node] as number);
    if (isSeen[domain] || !labelled[node]) continue;
    isSeen[domain] = 1;
    domains++;
  }
  const weight = Math.log(domains + 2);
  const allowance = constraint.maxSkew - 1;
  for (let at = 0; at < feasible.length; at++) {
    const node = feasible[at] as number;
    const domain = domainOf[node] as number;
    if (domain !== 0) (crowding[at] as number) += (counts[isByHost ? node : domain] as number) * weight + allowance;
  }
}

function score(attempt: Attempt, feasible: Int32Array): Scores | undefined {
  const constraints = constraintsOf(attempt, false);
  if (constraints.length === 0) return undefined;
  // Only the built-in constraints score a node that lacks one of their labels.
  const isBuiltIn = !attempt.pod.spec.spreadConstraints && !attempt.profile.defaultConstraints;
  const labelled = labelledNodes(attempt, isBuiltIn ? [] : constraints);
  const scores = scratch(feasible.length);
  for (const constraint of constraints) addCrowding(attempt, constraint, labelled, feasible, scores);
  let least = Number.POSITIVE_INFINITY;
  let most = 0;
  for (let at = 0; at < feasible.length; at++) {
    if (!labelled[feasible[at] as number]) continue;
    const crowding = Math.floor((scores[at] as number) + 0.5);
    scores[at] = crowding;
    if (crowding < least) least = crowding;
    if (crowding > most) most = crowding;
  }
  for (let at = 0; at < feasible.length; at++) {
    if (!labelled[feasible[at] as number]) scores[at] = 0;
    else scores[at] = most === 0 ? MAX_SCORE : Math.floor((MAX_SCORE * (most + least - (scores[at] as number))) / most);
  }
  return scores;
}

/**
 * DoNotSchedule constraints filter; ScheduleAnyway and default constraints score.
 * Upstream: pkg/scheduler/framework/plugins/podtopologyspread.
 */
export const podTopologySpread: Plugin = { name: NAME, filter, score };
