import {
  type ClusterState,
  compareText,
  groupBy,
  HOSTNAME_LABEL,
  isEligible,
  isPlaced,
  labelValue,
  type ModelSet,
  matches,
  type Node,
  once,
  type PlacementRules,
  type Pod,
  podSetOf,
  podsMatching,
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
  /** How many pods are over the limit. Unlike the skew, it falls with every useful move. Ask before the state's next write. */
  excess(): number;
  /** Whether the pod is among them. Ask before the state's next write. */
  isCrowded(pod: Pod): boolean;
}

interface Topology {
  /** Equal for constraints that count the same nodes. */
  readonly key: string;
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
): Omit<Topology, 'key'> {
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
  const topology = known.get(key) ?? { key, ...surveyTopology(nodes, rules, constraint, keys) };
  topologies.set(nodes, known.set(key, topology));
  return topology;
}

/** Without nodes, the hosts of the pods are the only domains known, so the skew found is a lower bound. */
function topologyOfHosts(pods: ModelSet<Pod>): Topology {
  const open = new Set(pods.list().flatMap(({ nodeName }) => nodeName ?? []));
  return { key: '', domainByNode: new Map([...open].map((name) => [name, name])), open, domainCount: Infinity };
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
  const pods = podsMatching(state, pod.namespace, selector).where(isPlaced);
  const onlyHosts = constraint.topologyKey === HOSTNAME_LABEL && !state.covers('Node');
  const topology = onlyHosts ? topologyOfHosts(pods) : topologyOf(state, pod.spec, constraint);
  const { key, domainByNode, domainCount, open } = topology;
  const domainOfPod = ({ nodeName = '' }: Pod): string | undefined => domainByNode.get(nodeName);
  const openDomainOfPod = (each: Pod): string | undefined =>
    open.has(domainOfPod(each) as string) ? domainOfPod(each) : undefined;
  const domains = pods.by(domainOfPod, { name: `counted ${key}`, basis: topology });
  const most = domains.largestSize;
  const inOpen = pods.by(openDomainOfPod, { name: `open ${key}`, basis: topology });
  const hasEmpty = domainCount < (constraint.minDomains ?? 1) || inOpen.count < open.size;
  const fewest = hasEmpty ? 0 : Math.min(most, inOpen.smallestSize);
  if (most - fewest <= constraint.maxSkew) return undefined;
  // Few callers need the rest, which reads every pod.
  const counted = pods.list();
  const byDomain = once(() => groupBy(counted, domainOfPod));
  const countIn = (domain: string | undefined): number => (domain && byDomain().get(domain)?.length) || 0;
  const crowded = once(() => counted.filter((each) => countIn(domainOfPod(each)) - fewest > constraint.maxSkew));
  return {
    constraint,
    skew: most - fewest,
    fewest,
    excess: () =>
      domains.entries().reduce((sum, [, { size }]) => sum + Math.max(size - fewest - constraint.maxSkew, 0), 0),
    isCrowded: (each) =>
      matches(selector, each.labels) && domains.get(domainOfPod(each) ?? '').size - fewest > constraint.maxSkew,
    get crowded(): readonly Pod[] {
      return crowded();
    },
    get counts(): ReadonlyMap<string, number> {
      const names = [...new Set([...open, ...byDomain().keys()])].filter((domain) => domain !== undefined);
      return new Map(names.sort(compareText).map((domain) => [domain, countIn(domain)]));
    },
  };
}

function ageRank({ createdAtMs = 0 }: Pod): number {
  return -createdAtMs;
}

/** The DoNotSchedule constraints of a group's newest pod, or else its ScheduleAnyway ones, that do not hold where the pods are now. */
export function spreadViolations(state: ClusterState, group: Ref, required: boolean = true): SpreadViolation[] {
  const newest = podSetOf(state, group).where(isPlaced).least(ageRank);
  const constraints = newest?.spec.spreadConstraints?.filter((each) => each.required === required) ?? [];
  return constraints.flatMap((each) => (newest && violationOf(state, newest, each)) ?? []);
}
