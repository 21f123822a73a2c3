import { DEFAULT_THRESHOLDS, isSpreadable, type PileUp, pileUpOf } from '../analysis/index.js';
import {
  desiredOf,
  domainOf,
  HOSTNAME_LABEL,
  keyOf,
  matches,
  type Pod,
  podsOf,
  type Ref,
  refOf,
  replicaGroupOf,
  type Service,
  ZONE_LABEL,
} from '../kube/index.js';
import type { Sandbox } from '../simulator/index.js';
import type { Assumptions } from './plan.js';

/** Pods that should not all be in one domain: a workload's, a Service's or a namespace's. */
export interface SpreadGroup {
  readonly subject: Ref;
  readonly topologyKey: string;
  /** As they are at the time of the call. */
  pods(): readonly Pod[];
}

/** No node runs most of a namespace that is larger. */
const LARGEST_CROWDABLE_NAMESPACE = 600;

export function workloadGroup(sandbox: Sandbox, subject: Ref, topologyKey: string): SpreadGroup {
  return { subject, topologyKey, pods: () => podsOf(sandbox.state, subject).filter(isSpreadable) };
}

/** The groups of a cluster, and how they lie. Moves change where a group's pods are, but never how many it has. */
export class Groups {
  private readonly share: number;
  private readonly namespaceSizes = new Map<string, number>();

  constructor(
    private readonly sandbox: Sandbox,
    private readonly assumptions: Assumptions,
  ) {
    this.share = assumptions.concentrationShare ?? DEFAULT_THRESHOLDS.concentrationShare;
  }

  /** Workloads first: spreading them spreads their Services and namespaces too. */
  all(namespace: string | undefined): SpreadGroup[] {
    const { state } = this.sandbox;
    const namespaces = new Set(state.pods(namespace).map((pod) => pod.namespace));
    return [
      ...replicaGroupsIn(this.sandbox, namespace).flatMap((subject) => this.ofWorkload(subject)),
      ...state.list('Service', namespace).map((service) => this.ofService(service)),
      ...[...namespaces].flatMap((name) => this.ofNamespace(name)),
    ];
  }

  holding(pod: Pod): SpreadGroup[] {
    const { state } = this.sandbox;
    const workload = replicaGroupOf(state, pod);
    const services = state.list('Service', pod.namespace).filter(({ selector }) => matches(selector, pod.labels));
    return [
      ...(workload ? this.ofWorkload(workload) : []),
      ...services.map((service) => this.ofService(service)),
      ...this.ofNamespace(pod.namespace),
    ];
  }

  pileUp({ topologyKey, pods }: SpreadGroup): PileUp | undefined {
    return pileUpOf(this.sandbox.state, pods(), topologyKey, this.share);
  }

  domainOf({ topologyKey }: SpreadGroup, nodeName: string | undefined): string | undefined {
    const node = this.sandbox.state.node(nodeName);
    return node && domainOf(node, topologyKey);
  }

  /** The group's pods in each domain that has some. */
  layout(group: SpreadGroup): Map<string | undefined, Pod[]> {
    const byDomain = new Map<string | undefined, Pod[]>();
    for (const pod of group.pods()) {
      const domain = this.domainOf(group, pod.nodeName);
      const pods = byDomain.get(domain) ?? [];
      if (pods.push(pod) === 1) byDomain.set(domain, pods);
    }
    return byDomain;
  }

  /** The domain, if any, to which the pod cannot move without the group leaning on it. */
  brimmingDomain(group: SpreadGroup, pod: Pod): string | undefined {
    const pods = group.pods();
    const brim = this.share * pods.length - 1;
    const counts = new Map<string | undefined, number>();
    let most = 0;
    for (const [seen, { nodeName }] of pods.entries()) {
      // A group that is well spread shows it after a few pods.
      if (most + pods.length - seen < brim) return undefined;
      const domain = this.domainOf(group, nodeName);
      const count = (counts.get(domain) ?? 0) + 1;
      counts.set(domain, count);
      most = Math.max(most, count);
    }
    const own = this.domainOf(group, pod.nodeName);
    return [...counts].find(([domain, count]) => domain !== own && count >= brim)?.[0];
  }

  private ofWorkload(subject: Ref): SpreadGroup[] {
    if (desiredOf(this.sandbox.state, subject) === 1) return [];
    return [HOSTNAME_LABEL, ZONE_LABEL].map((key) => workloadGroup(this.sandbox, subject, key));
  }

  private ofService(service: Service): SpreadGroup {
    const pods = (): Pod[] => this.sandbox.snapshot.pods.matching(service.namespace ?? '', service.selector);
    return { subject: refOf(service), topologyKey: HOSTNAME_LABEL, pods: (): Pod[] => pods().filter(isSpreadable) };
  }

  private ofNamespace(name: string): SpreadGroup[] {
    const pods = (): Pod[] => this.sandbox.state.pods(name).filter(isSpreadable);
    const size = this.namespaceSizes.get(name) ?? pods().length;
    this.namespaceSizes.set(name, size);
    const fewest = this.assumptions.concentrationNamespacePods ?? DEFAULT_THRESHOLDS.concentrationNamespacePods;
    if (size < fewest || size > LARGEST_CROWDABLE_NAMESPACE) return [];
    return [{ subject: { kind: 'Namespace', name }, topologyKey: HOSTNAME_LABEL, pods }];
  }
}

/** The replica groups that have a pod which passes the test. */
export function replicaGroupsIn(
  { state }: Sandbox,
  namespace: string | undefined,
  test: (pod: Pod) => boolean = isSpreadable,
): Ref[] {
  const groups = new Map<string, Ref>();
  let last: Pod | undefined;
  for (const pod of state.pods(namespace)) {
    // Pods of one owner are neighbours in the list.
    const isSibling = pod.owner?.name === last?.owner?.name && pod.owner?.kind === last?.owner?.kind;
    if ((isSibling && pod.namespace === last?.namespace) || !test(pod)) continue;
    const group = replicaGroupOf(state, pod);
    if (group) groups.set(keyOf(group), group);
    last = pod;
  }
  return [...groups.values()];
}
