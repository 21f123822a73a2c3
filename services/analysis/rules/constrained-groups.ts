// Which workloads' DoNotSchedule constraints a change to a node can make or break.
import {
  type ClusterState,
  type ModelSet,
  type Node,
  type PlacementRules,
  type Pod,
  type Ref,
  replicaGroupOf,
  type SpreadConstraint,
  scopes,
  uniqueRefs,
} from '../../kube/index.js';
import { type Anchor, anchorOf, anchorsFitting, byAnchor } from './anchors.js';
import { isBatch } from './concentration.js';
import { topologyOf } from './topology.js';

function requiredIn({ spreadConstraints = [] }: PlacementRules): SpreadConstraint[] {
  return spreadConstraints.filter(({ required }) => required);
}

export function isConstrained(pod: Pod): boolean {
  return requiredIn(pod.spec).length > 0 && !isBatch(pod);
}

function ownerKeyOf({ owner, namespace }: Pod): string {
  return owner?.uid ?? `${namespace}/${owner?.name}`;
}

/** As JSON, the rules that decide its constraints' domains. Most workloads have the same. */
function domainRulesOf({ spec }: Pod): string {
  const { nodeSelector, requiredNodeTerms, tolerations } = spec;
  const spreadConstraints = requiredIn(spec).map((each) => ({ ...each, selector: undefined }));
  return JSON.stringify({ nodeSelector, requiredNodeTerms, tolerations, spreadConstraints } satisfies PlacementRules);
}

function anchorsOfConstraints({ namespace, spec }: Pod): Anchor[] {
  return requiredIn(spec).map(({ selector }) => anchorOf(namespace, selector));
}

function groupsOf(state: ClusterState, sets: readonly ModelSet<Pod>[]): Ref[] {
  const byOwner = sets.flatMap((pods) => pods.by(ownerKeyOf).entries());
  const oneOfEach = byOwner.flatMap(([, pods]) => pods.list().at(-1) ?? []);
  return uniqueRefs(oneOfEach.filter(isConstrained).flatMap((pod) => replicaGroupOf(state, pod) ?? []));
}

export function constrainedGroups(state: ClusterState): Ref[] {
  return groupsOf(state, [state.setOf(scopes.podsWithRequiredSpread())]);
}

/** At least those whose skew differs since this one node changed. */
export function groupsSwayedBy(state: ClusterState, was: Node | undefined, now: Node | undefined): Ref[] {
  const constrained = state.setOf(scopes.podsWithRequiredSpread());
  const anchors = new Set<Anchor>();
  const swayed: ModelSet<Pod>[] = [];
  for (const [json, alike] of constrained.by(domainRulesOf).entries()) {
    const rules: PlacementRules = JSON.parse(json);
    for (const constraint of requiredIn(rules)) {
      const hosts = topologyOf(state, rules, constraint).hostsOfSwayed(was, now, constraint.minDomains);
      if (!hosts) swayed.push(alike);
      for (const host of hosts ?? [])
        for (const anchor of state.unfinishedPodsOn(host).flatMap(anchorsFitting)) anchors.add(anchor);
    }
  }
  const anchored = byAnchor(constrained, anchorsOfConstraints);
  return groupsOf(state, [...swayed, ...[...anchors].flatMap((anchor) => anchored.get(anchor) ?? [])]);
}
