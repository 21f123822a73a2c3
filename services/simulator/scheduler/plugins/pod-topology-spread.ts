import { HOSTNAME_LABEL, matches, once, type Pod, type SpreadConstraint } from '../../../kube/index.js';
import { labelledNodes, likenessByDomain, selectedNodes, toleratedNodes } from '../node-tables.js';
import {
  type Attempt,
  allOf,
  type Field,
  type Filter,
  type Likeness,
  MAX_SCORE,
  type Plugin,
  preemptable,
  type Rejection,
  rejectionOf,
  type Scorer,
  type Scores,
  unresolvable,
} from '../plugin.js';
import { scratch } from '../scratch.js';
import type { Topology } from '../snapshot.js';
import { constraintsOf } from '../spread-constraints.js';

const NAME = 'PodTopologySpread';
const TOO_SKEWED: Rejection = preemptable(NAME, "node(s) didn't match pod topology spread constraints");
const UNLABELLED: Rejection = unresolvable(NAME, `${TOO_SKEWED.reasons[0]} (missing required label)`);

function keysOf(constraints: readonly SpreadConstraint[]): string[] {
  return constraints.map(({ topologyKey }) => topologyKey);
}

/** A constraint counts the nodes that have 1 in each of these. */
function inclusionOf({ snapshot, pod }: Attempt, constraint: SpreadConstraint, labelled: Float64Array): Float64Array[] {
  const selected = constraint.honorsNodeAffinity ? selectedNodes(snapshot, pod.spec) : labelled;
  const tolerated = constraint.honorsTaints ? toleratedNodes(snapshot, pod.spec) : labelled;
  return [labelled, selected, tolerated];
}

function isIn(inclusion: readonly Float64Array[], node: number): boolean {
  return inclusion.every((table) => table[node] === 1);
}

/** The node of each pod that the constraint counts. An empty selector counts none. */
function nodesOfPeers({ snapshot, pod }: Attempt, { selector }: SpreadConstraint): number[] {
  return selector?.length ? snapshot.pods.hostsOf(pod.namespace, selector) : [];
}

function tally(nodes: readonly number[], domainOf: Int32Array, domainCount: number): Int32Array {
  const counts = new Int32Array(domainCount);
  for (const node of nodes) (counts[domainOf[node] as number] as number)++;
  return counts;
}

function filterFor(attempt: Attempt, constraint: SpreadConstraint, labelled: Float64Array): Filter {
  const { snapshot, pod } = attempt;
  const { domainOf, domainCount } = snapshot.topology(constraint.topologyKey);
  const inclusion = inclusionOf(attempt, constraint, labelled);
  const hosts = nodesOfPeers(attempt, constraint).filter((node) => isIn(inclusion, node));
  const counts = tally(hosts, domainOf, domainCount);
  const countDomains = (): number => new Set(domainOf.filter((_, node) => isIn(inclusion, node))).size;
  const domains = snapshot.derived('domains', [domainOf, ...inclusion], countDomains);
  const occupied = [...new Set(hosts.map((node) => domainOf[node] as number))];
  const fewest = occupied.length < domains ? 0 : Math.min(...occupied.map((domain) => counts[domain] as number));
  const hasTooFewDomains = domains < (constraint.minDomains ?? 1);
  const isPeer = (other: Pod): boolean =>
    other.namespace === pod.namespace && matches(constraint.selector, other.labels);
  const room = constraint.maxSkew - Number(isPeer(pod));
  const judge: Filter = (node, gone) => {
    const domain = domainOf[node] as number;
    if (domain === 0) return UNLABELLED;
    // As in the real scheduler, a terminating victim is subtracted although it was never counted.
    const count =
      (counts[domain] as number) - (gone.length > 0 && isIn(inclusion, node) ? gone.filter(isPeer).length : 0);
    return count - (hasTooFewDomains ? 0 : Math.min(fewest, count)) > room ? TOO_SKEWED : undefined;
  };
  return Object.assign(judge, { likeness: likenessByDomain(snapshot, constraint.topologyKey, hosts) });
}

function filter(attempt: Attempt): Filter | undefined {
  const constraints = constraintsOf(attempt, true);
  if (constraints.length === 0) return undefined;
  const labelled = labelledNodes(attempt.snapshot, keysOf(constraints));
  const filters = constraints.map((constraint) => filterFor(attempt, constraint, labelled));
  const judge: Filter = (node, gone) => rejectionOf(filters, node, gone);
  return Object.assign(judge, { likeness: allOf(filters.map(({ likeness }) => likeness)) });
}

/** One constraint, and the node of each pod that it counts. */
interface Crowd {
  readonly topology: Topology;
  /** Every node is then a domain, whatever its label says. */
  readonly isByHost: boolean;
  readonly maxSkew: number;
  /** Not worked out for a pod that fits nowhere. */
  hosts(): readonly number[];
  readonly likeness: Likeness;
}

function crowdOf(attempt: Attempt, constraint: SpreadConstraint, labelled: Float64Array): Crowd {
  const { snapshot } = attempt;
  const { topologyKey, maxSkew } = constraint;
  const topology = snapshot.topology(topologyKey);
  const isByHost = topologyKey === HOSTNAME_LABEL;
  const inclusion = isByHost ? [] : inclusionOf(attempt, constraint, labelled);
  const hosts = once(() => nodesOfPeers(attempt, constraint).filter((node) => isIn(inclusion, node)));
  const likeness = isByHost
    ? { tables: [labelledNodes(snapshot, [topologyKey])], singled: hosts() }
    : { tables: [topology.domainOf], singled: [] };
  return { topology, isByHost, maxSkew, hosts, likeness };
}

/** Adds to each node's crowding what one constraint holds against it. */
function addCrowding(crowd: Crowd, labelled: Float64Array, { nodes, sizes }: Field, crowding: Float64Array): void {
  const { topology, isByHost, maxSkew, hosts } = crowd;
  const { domainOf, domainCount } = topology;
  const counts = scratch(isByHost ? domainOf.length : domainCount);
  for (const node of hosts()) (counts[isByHost ? node : (domainOf[node] as number)] as number)++;
  const isSeen = scratch(isByHost ? 0 : domainCount);
  let domains = 0;
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at] as number;
    if (!labelled[node]) continue;
    if (isByHost) domains += sizes?.[at] ?? 1;
    else if ((isSeen[domainOf[node] as number] as number)++ === 0) domains++;
  }
  const weight = Math.log(domains + 2);
  const allowance = maxSkew - 1;
  for (let at = 0; at < nodes.length; at++) {
    const node = nodes[at] as number;
    const domain = domainOf[node] as number;
    if (domain !== 0) (crowding[at] as number) += (counts[isByHost ? node : domain] as number) * weight + allowance;
  }
}

function scoresOf(crowds: readonly Crowd[], labelled: Float64Array, field: Field): Scores {
  const { nodes } = field;
  const scores = scratch(nodes.length);
  for (const crowd of crowds) addCrowding(crowd, labelled, field, scores);
  let least = Number.POSITIVE_INFINITY;
  let most = 0;
  for (let at = 0; at < nodes.length; at++) {
    if (!labelled[nodes[at] as number]) continue;
    const crowding = Math.floor((scores[at] as number) + 0.5);
    scores[at] = crowding;
    if (crowding < least) least = crowding;
    if (crowding > most) most = crowding;
  }
  for (let at = 0; at < nodes.length; at++) {
    if (!labelled[nodes[at] as number]) scores[at] = 0;
    else scores[at] = most === 0 ? MAX_SCORE : Math.floor((MAX_SCORE * (most + least - (scores[at] as number))) / most);
  }
  return scores;
}

function scorer(attempt: Attempt): Scorer | undefined {
  const constraints = constraintsOf(attempt, false);
  if (constraints.length === 0) return undefined;
  // Only the built-in constraints score a node that lacks one of their labels.
  const isBuiltIn = !attempt.pod.spec.spreadConstraints && !attempt.profile.defaultConstraints;
  const labelled = labelledNodes(attempt.snapshot, isBuiltIn ? [] : keysOf(constraints));
  const crowds = constraints.map((constraint) => crowdOf(attempt, constraint, labelled));
  // Whether a node is labelled follows from the constraints' own tables.
  return {
    likeness: allOf(crowds.map(({ likeness }) => likeness)),
    scoresOf: (field) => scoresOf(crowds, labelled, field),
  };
}

/**
 * DoNotSchedule constraints filter; ScheduleAnyway and default constraints score.
 * Upstream: pkg/scheduler/framework/plugins/podtopologyspread.
 */
export const podTopologySpread: Plugin = { name: NAME, filter, scorer };
