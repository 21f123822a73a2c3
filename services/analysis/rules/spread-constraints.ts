import {
  type ClusterState,
  compareText,
  groupBy,
  HOSTNAME_LABEL,
  isPlaced,
  labelValue,
  type ModelSet,
  matches,
  nodeNameOf,
  once,
  type Partition,
  type Pod,
  podSetOf,
  podsByTrait,
  podsMatching,
  type Ref,
  type Selector,
  type SpreadConstraint,
} from '../../kube/index.js';
import { type Domains, topologyOf } from './topology.js';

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

/** Where the pods that a constraint counts are. */
interface Layout {
  readonly domains: Domains;
  readonly byDomain: Partition<string, Pod>;
  /** Pods in the emptiest domain that could take another. Infinity when none could. */
  readonly fewest: number;
  isOpen(nodeName: string): boolean;
}

interface Count {
  readonly constraint: SpreadConstraint;
  readonly selector: Selector;
  readonly pods: ModelSet<Pod>;
  readonly layout: Layout;
}

/** Without nodes, the hosts of the pods are the only domains known, so the skew found is a lower bound. */
const HOSTS: Domains = { domainOf: (nodeName) => nodeName, openDomains: [], snapshot: () => () => HOSTS };

function layoutOverNodes(
  state: ClusterState,
  pods: ModelSet<Pod>,
  { spec }: Pod,
  constraint: SpreadConstraint,
): Layout {
  const topology = topologyOf(state, spec, constraint);
  const inOpen = podsByTrait(pods, topology.openDomain);
  const hasEmpty = topology.domainCount < (constraint.minDomains ?? 1) || inOpen.count < topology.openCount;
  return {
    domains: topology,
    byDomain: podsByTrait(pods, topology.domain),
    fewest: hasEmpty ? 0 : inOpen.smallestSize,
    isOpen: (nodeName) => topology.openDomain.keyOfNode(nodeName) !== undefined,
  };
}

function layoutOverHosts(pods: ModelSet<Pod>): Layout {
  const byDomain = pods.by(nodeNameOf);
  return { domains: HOSTS, byDomain, fewest: byDomain.smallestSize, isOpen: () => true };
}

function selectorFor({ selector, matchLabelKeys = [] }: SpreadConstraint, pod: Pod): Selector {
  const own = matchLabelKeys.flatMap((key) => {
    const value = labelValue(pod.labels, key);
    return value === undefined ? [] : { key, operator: 'In', values: [value] };
  });
  return selector ? [...selector, ...own] : [];
}

function censusOf(pods: readonly Pod[], domains: Domains, limit: number): Pick<SpreadViolation, 'counts' | 'crowded'> {
  const domainOfPod = ({ nodeName = '' }: Pod): string | undefined => domains.domainOf(nodeName);
  const byDomain = groupBy(pods, domainOfPod);
  const countIn = (domain: string | undefined): number => (domain && byDomain.get(domain)?.length) || 0;
  const names = [...new Set([...domains.openDomains, ...byDomain.keys()])].filter((domain) => domain !== undefined);
  return {
    counts: new Map(names.sort(compareText).map((domain) => [domain, countIn(domain)])),
    crowded: pods.filter((pod) => countIn(domainOfPod(pod)) > limit),
  };
}

function countOf(state: ClusterState, pod: Pod, constraint: SpreadConstraint): Count[] {
  const selector = selectorFor(constraint, pod);
  // The scheduler counts no pod for an empty selector.
  if (selector.length === 0) return [];
  const pods = podsMatching(state, pod.namespace, selector).where(isPlaced);
  const onlyHosts = constraint.topologyKey === HOSTNAME_LABEL && !state.covers('Node');
  const layout = onlyHosts ? layoutOverHosts(pods) : layoutOverNodes(state, pods, pod, constraint);
  return [{ constraint, selector, pods, layout }];
}

function violationOf(state: ClusterState, { constraint, selector, pods, layout }: Count): SpreadViolation | undefined {
  const { domains, byDomain } = layout;
  const most = byDomain.largestSize;
  const fewest = Math.min(most, layout.fewest);
  const limit = fewest + constraint.maxSkew;
  if (most <= limit) return undefined;
  // Few callers need the rest, which reads every pod.
  const [counted, recall] = [pods.list(), domains.snapshot(state)];
  const census = once(() => censusOf(counted, recall(), limit));
  return {
    constraint,
    skew: most - fewest,
    fewest,
    excess: () => byDomain.excessOver(limit),
    isCrowded: ({ labels, nodeName = '' }) =>
      matches(selector, labels) && byDomain.get(domains.domainOf(nodeName) ?? '').size > limit,
    get crowded(): readonly Pod[] {
      return census().crowded;
    },
    get counts(): ReadonlyMap<string, number> {
      return census().counts;
    },
  };
}

function ageRank({ createdAtMs = 0 }: Pod): number {
  return -createdAtMs;
}

function countsOf(state: ClusterState, group: Ref, required: boolean): Count[] {
  const newest = podSetOf(state, group).where(isPlaced).least(ageRank);
  const constraints = newest?.spec.spreadConstraints?.filter((each) => each.required === required) ?? [];
  return constraints.flatMap((each) => (newest ? countOf(state, newest, each) : []));
}

/** The DoNotSchedule constraints of a group's newest pod, or else its ScheduleAnyway ones, that do not hold where the pods are now. */
export function spreadViolations(state: ClusterState, group: Ref, required: boolean = true): SpreadViolation[] {
  return countsOf(state, group, required).flatMap((count) => violationOf(state, count) ?? []);
}

/** Equal for the destinations of one pod that would leave these constraints with the same skew and excess. */
export function spreadEffectKey(state: ClusterState, group: Ref, required: boolean, pod: Pod, to: string): string {
  const effects = countsOf(state, group, required).map(({ layout: { domains, byDomain, isOpen } }) => {
    const domain = domains.domainOf(to);
    return (
      domain !== undefined && [byDomain.get(domain).size, isOpen(to), domain === domains.domainOf(pod.nodeName ?? '')]
    );
  });
  return effects.join(';');
}
