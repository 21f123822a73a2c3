import {
  type ClusterState,
  compareText,
  HOSTNAME_LABEL,
  isEligible,
  isPlaced,
  labelValue,
  matches,
  type Node,
  type PlacementRules,
  type Pod,
  podsOf,
  type Ref,
  repellingTaint,
  type Selector,
  type SpreadConstraint,
  selectsNode,
} from '../../kube/index.js';

export interface SpreadViolation {
  readonly constraint: SpreadConstraint;
  /** Pods in each domain, by name. An empty domain is listed if a pod could go there. */
  readonly counts: ReadonlyMap<string, number>;
  /** Most pods in a domain, less the fewest in one that could take another. */
  readonly skew: number;
  readonly fewest: number;
  /** The counted pods, of any owner, in the domains that are over the limit. */
  readonly crowded: readonly Pod[];
}

interface Topology {
  /** For the nodes that the constraint counts. */
  readonly domainByNode: ReadonlyMap<string, string>;
  readonly domainCount: number;
  /** Domains with a node that could take a pod. */
  readonly open: ReadonlySet<string>;
}

/** Most workloads share their node selection, and the list of nodes seldom changes. */
const topologies = new WeakMap<readonly Node[], Map<string, Topology>>();

function surveyTopology(
  nodes: readonly Node[],
  rules: PlacementRules,
  constraint: SpreadConstraint,
  keys: string[],
): Topology {
  const domainByNode = new Map<string, string>();
  const open = new Set<string>();
  for (const node of nodes) {
    const domain = labelValue(node.labels, constraint.topologyKey);
    if (domain === undefined || keys.some((key) => labelValue(node.labels, key) === undefined)) continue;
    if (constraint.honorsNodeAffinity && !selectsNode(rules, node)) continue;
    if (constraint.honorsTaints && repellingTaint(rules, node)) continue;
    domainByNode.set(node.name, domain);
    if (isEligible(rules, node)) open.add(domain);
  }
  return { domainByNode, open, domainCount: new Set(domainByNode.values()).size };
}

function topologyOf(state: ClusterState, rules: PlacementRules, constraint: SpreadConstraint): Topology {
  const nodes = state.nodes();
  const alike = rules.spreadConstraints?.filter(({ required }) => required === constraint.required) ?? [];
  const keys = alike.map(({ topologyKey }) => topologyKey);
  const { topologyKey, honorsNodeAffinity, honorsTaints } = constraint;
  const { nodeSelector, requiredNodeTerms, tolerations } = rules;
  const key = JSON.stringify([
    topologyKey,
    honorsNodeAffinity,
    honorsTaints,
    keys,
    nodeSelector,
    requiredNodeTerms,
    tolerations,
  ]);
  const known = topologies.get(nodes) ?? new Map<string, Topology>();
  const topology = known.get(key) ?? surveyTopology(nodes, rules, constraint, keys);
  topologies.set(nodes, known.set(key, topology));
  return topology;
}

/** Without nodes, the hosts of the pods are the only domains known, so the skew found is a lower bound. */
function topologyOfHosts(pods: readonly (Pod & { nodeName: string })[]): Topology {
  const open = new Set(pods.map(({ nodeName }) => nodeName));
  return { domainByNode: new Map([...open].map((name) => [name, name])), open, domainCount: Infinity };
}

function selectorFor({ selector, matchLabelKeys = [] }: SpreadConstraint, pod: Pod): Selector {
  const own = matchLabelKeys.flatMap((key) => {
    const value = labelValue(pod.labels, key);
    return value === undefined ? [] : { key, operator: 'In', values: [value] };
  });
  return selector ? [...selector, ...own] : [];
}

function violationOf(state: ClusterState, pod: Pod, constraint: SpreadConstraint): SpreadViolation | undefined {
  const selector = selectorFor(constraint, pod);
  // The scheduler counts no pod for an empty selector.
  if (selector.length === 0) return undefined;
  const pods = state
    .pods(pod.namespace)
    .filter((each) => matches(selector, each.labels))
    .filter(isPlaced);
  const onlyHosts = constraint.topologyKey === HOSTNAME_LABEL && !state.covers('Node');
  const { domainByNode, domainCount, open } = onlyHosts
    ? topologyOfHosts(pods)
    : topologyOf(state, pod.spec, constraint);
  const counts = new Map<string, number>();
  let most = 0;
  for (const { nodeName } of pods) {
    const domain = domainByNode.get(nodeName);
    if (domain === undefined) continue;
    const count = (counts.get(domain) ?? 0) + 1;
    counts.set(domain, count);
    most = Math.max(most, count);
  }
  let fewest = domainCount < (constraint.minDomains ?? 1) ? 0 : most;
  for (const domain of open) {
    if (fewest === 0) break;
    fewest = Math.min(fewest, counts.get(domain) ?? 0);
  }
  if (most - fewest <= constraint.maxSkew) return undefined;
  const isCrowded = ({ nodeName }: { nodeName: string }): boolean =>
    (counts.get(domainByNode.get(nodeName) ?? '') ?? 0) - fewest > constraint.maxSkew;
  return {
    constraint,
    skew: most - fewest,
    fewest,
    crowded: pods.filter(isCrowded),
    // By host this lists every node, which few callers need.
    get counts(): ReadonlyMap<string, number> {
      const domains = [...new Set([...open, ...counts.keys()])].sort(compareText);
      return new Map(domains.map((domain) => [domain, counts.get(domain) ?? 0]));
    },
  };
}

/** The DoNotSchedule constraints of a group's newest pod, or else its ScheduleAnyway ones, that do not hold where the pods are now. */
export function spreadViolations(state: ClusterState, group: Ref, required: boolean = true): SpreadViolation[] {
  let newest: Pod | undefined;
  for (const pod of podsOf(state, group))
    if (isPlaced(pod) && (!newest || (pod.createdAtMs ?? 0) > (newest.createdAtMs ?? 0))) newest = pod;
  const carrier = newest;
  return (
    carrier?.spec.spreadConstraints?.flatMap(
      (each) => (each.required === required && violationOf(state, carrier, each)) || [],
    ) ?? []
  );
}
