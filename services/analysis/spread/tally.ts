import {
  type ClusterState,
  compareText,
  domainOf,
  Histogram,
  isEligible,
  isPlaced,
  isReady,
  type Node,
  type PlacementRules,
  type Pod,
  type PodTemplate,
  partitionPoint,
  selectsNode,
} from '../../kube/index.js';
import { domainNamed } from '../rules/domains.js';
import { GroupRules } from './group-rules.js';

export interface Domain {
  readonly name: string;
  readonly pods: number;
  readonly ready: number;
  readonly eligible: boolean;
}

/** Counts pods that are bound, not terminating and not finished. */
export interface SpreadFigures {
  readonly topologyKey: string;
  readonly domains: readonly Domain[];
  readonly occupiedDomains: number;
  readonly pods: number;
  readonly ready: number;
  /** Pods on a node that lacks the topology label, or that is not recorded. */
  readonly podsOutsideDomains: number;
  readonly skew: number;
  readonly maxShare: number;
}

interface Counts {
  pods: number;
  ready: number;
  selectedNodes: number;
  eligibleNodes: number;
}

/** A group's spread, kept up change by change. It reads nodes from `state`, which must have each change first. */
export class SpreadTally {
  private readonly pods = new Map<string, { pod: Pod; domain: string | undefined }>();
  private readonly uidsByNode = new Map<string | undefined, Set<string>>();
  /** Pods outside every domain count under undefined. */
  private readonly counts = new Map<string | undefined, Counts>();
  private readonly occupied = new Set<string | undefined>();
  private readonly total = { pods: 0, ready: 0 };
  private readonly rules = new GroupRules();
  /** The rules under which the nodes are counted. Nodes are read only once figures are asked for. */
  private surveyed: readonly PlacementRules[] | undefined;
  private readonly touched = new Set<string | undefined>();
  private readonly sizes = { all: new Histogram(), eligible: new Histogram() };
  private last: SpreadFigures | undefined;

  constructor(
    private readonly state: ClusterState,
    private readonly topologyKey: string,
    pods: Iterable<Pod>,
  ) {
    for (const pod of pods) this.setPod(pod.uid, pod);
  }

  get occupiedCount(): number {
    return this.occupied.size;
  }

  /** The domain that holds all the pods, if they are two or more. */
  get soleDomain(): string | undefined {
    return this.occupied.size === 1 && this.total.pods > 1 ? this.occupied.values().next().value : undefined;
  }

  pod(uid: string): Pod | undefined {
    return this.pods.get(uid)?.pod;
  }

  hasPodsOn(nodeName: string): boolean {
    return Boolean(this.uidsByNode.get(nodeName)?.size);
  }

  /** True if the pod came, went or changed its domain. */
  setPod(uid: string, pod: Pod | undefined): boolean {
    const before = this.pods.get(uid);
    const domain = pod?.nodeName && domainNamed(this.state, pod.nodeName, this.topologyKey);
    if (before) this.countPod(before.pod, before.domain, -1);
    if (pod) this.countPod(pod, domain, 1);
    if (pod) this.pods.set(uid, { pod, domain });
    else this.pods.delete(uid);
    const [wasIn, isIn] = [before?.pod, pod].map((each) => each !== undefined && isPlaced(each));
    return wasIn !== isIn || (Boolean(isIn) && before?.domain !== domain);
  }

  /** True if a pod on it changed its domain. */
  setNode(name: string, before: Node | undefined): boolean {
    this.countNode(before, -1);
    this.countNode(this.state.node(name), 1);
    return [...(this.uidsByNode.get(name) ?? [])].filter((uid) => this.setPod(uid, this.pod(uid))).length > 0;
  }

  /**
   * The same object comes back while the figures are the same. The template stands in for pods that do not exist.
   * `witnesses`, one node of each domain, spare reading the others if each can take a pod.
   */
  figures(template: PodTemplate | undefined, witnesses?: readonly Node[]): SpreadFigures {
    this.survey(this.rules.distinct(template), witnesses);
    const domains = this.editedDomains(this.last?.domains ?? []);
    const { last, total } = this;
    if (last?.domains === domains && last.pods === total.pods && last.ready === total.ready) return last;
    const { most } = this.sizes.all;
    this.last = {
      ...total,
      topologyKey: this.topologyKey,
      domains,
      occupiedDomains: this.occupied.size - Number(this.occupied.has(undefined)),
      podsOutsideDomains: this.counts.get(undefined)?.pods ?? 0,
      skew: most - Math.min(most, this.sizes.eligible.fewest),
      maxShare: most === 0 ? 0 : most / total.pods,
    };
    return this.last;
  }

  private countsOf(domain: string | undefined): Counts {
    const counts = this.counts.get(domain) ?? { pods: 0, ready: 0, selectedNodes: 0, eligibleNodes: 0 };
    this.counts.set(domain, counts);
    this.touched.add(domain);
    return counts;
  }

  private countPod(pod: Pod, domain: string | undefined, step: 1 | -1): void {
    this.rules.count(pod, step);
    const uids = this.uidsByNode.get(pod.nodeName) ?? new Set();
    if (step > 0) this.uidsByNode.set(pod.nodeName, uids.add(pod.uid));
    else uids.delete(pod.uid);
    if (!isPlaced(pod)) return;
    const counts = this.countsOf(domain);
    for (const sum of [counts, this.total]) {
      sum.pods += step;
      if (isReady(pod)) sum.ready += step;
    }
    if (counts.pods > 0) this.occupied.add(domain);
    else this.occupied.delete(domain);
  }

  private countNode(node: Node | undefined, step: 1 | -1): void {
    if (!node || !this.surveyed?.some((each) => selectsNode(each, node))) return;
    const counts = this.countsOf(domainOf(node, this.topologyKey));
    counts.selectedNodes += step;
    if (this.surveyed.some((each) => isEligible(each, node))) counts.eligibleNodes += step;
  }

  private survey(rules: readonly PlacementRules[], witnesses: readonly Node[] | undefined): void {
    if (rules === this.surveyed) return;
    this.surveyed = rules;
    for (const domain of this.counts.keys())
      Object.assign(this.countsOf(domain), { selectedNodes: 0, eligibleNodes: 0 });
    const suffice = witnesses?.every((node) => rules.some((each) => isEligible(each, node)));
    for (const node of (suffice && witnesses) || this.state.nodes()) this.countNode(node, 1);
  }

  /** A copy, unless nothing in it changes: earlier figures keep their own list. */
  private editedDomains(before: readonly Domain[]): readonly Domain[] {
    let edited: Domain[] | undefined;
    for (const name of [...this.touched].filter((each) => each !== undefined).sort(compareText)) {
      const { pods, ready, selectedNodes, eligibleNodes } = this.countsOf(name);
      const now = pods + selectedNodes > 0 ? { name, pods, ready, eligible: eligibleNodes > 0 } : undefined;
      const index = partitionPoint(edited ?? before, (domain) => domain.name < name);
      const neighbour = (edited ?? before)[index];
      const was = neighbour?.name === name ? neighbour : undefined;
      if (was?.pods === now?.pods && was?.ready === now?.ready && was?.eligible === now?.eligible) continue;
      edited ??= before.slice();
      edited.splice(index, was ? 1 : 0, ...(now ? [now] : []));
      this.countSize(was, -1);
      this.countSize(now, 1);
    }
    this.touched.clear();
    return edited ?? before;
  }

  private countSize(domain: Domain | undefined, step: 1 | -1): void {
    if (domain) this.sizes.all.add(domain.pods, step);
    if (domain?.eligible) this.sizes.eligible.add(domain.pods, step);
  }
}
