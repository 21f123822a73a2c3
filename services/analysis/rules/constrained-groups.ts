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

/** Its namespace and, if there is one, a label of every pod that its constraints count. */
function anchorOf({ namespace, spec }: Pod): string {
  const [first = [], ...others] = requiredIn(spec).map(({ selector = [] }) =>
    selector.flatMap(({ key, operator, values }) =>
      operator === 'In' && values.length === 1 ? `${key}=${values[0]}` : [],
    ),
  );
  return `${namespace} ${first.find((label) => others.every((labels) => labels.includes(label))) ?? ''}`;
}

function anchorsOn(state: ClusterState, nodeName: string): string[] {
  return state
    .unfinishedPodsOn(nodeName)
    .flatMap(({ namespace, labels }) => [
      `${namespace} `,
      ...Object.entries(labels).map(([key, value]) => `${namespace} ${key}=${value}`),
    ]);
}

function groupsOf(state: ClusterState, sets: readonly ModelSet<Pod>[]): Ref[] {
  const byOwner = sets.flatMap((pods) => (pods.size > 0 ? pods.by(ownerKeyOf).entries() : []));
  const oneOfEach = byOwner.flatMap(([, pods]) => pods.list().at(-1) ?? []);
  return uniqueRefs(oneOfEach.filter(isConstrained).flatMap((pod) => replicaGroupOf(state, pod) ?? []));
}

export function constrainedGroups(state: ClusterState): Ref[] {
  return groupsOf(state, [state.setOf(scopes.podsWithRequiredSpread())]);
}

/** At least those whose skew differs since this one node changed. */
export function groupsSwayedBy(state: ClusterState, was: Node | undefined, now: Node | undefined): Ref[] {
  const constrained = state.setOf(scopes.podsWithRequiredSpread());
  const anchors = new Set<string>();
  const swayed: ModelSet<Pod>[] = [];
  for (const [json, alike] of constrained.by(domainRulesOf).entries()) {
    const rules: PlacementRules = JSON.parse(json);
    for (const constraint of requiredIn(rules)) {
      const hosts = topologyOf(state, rules, constraint).hostsOfSwayed(was, now, constraint.minDomains);
      if (!hosts) swayed.push(alike);
      for (const host of hosts ?? []) for (const anchor of anchorsOn(state, host)) anchors.add(anchor);
    }
  }
  const byAnchor = constrained.by(anchorOf);
  return groupsOf(state, [...swayed, ...Array.from(anchors, (anchor) => byAnchor.get(anchor))]);
}
