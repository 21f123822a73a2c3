import {
  type ClusterState,
  isEligible,
  labelValue,
  type Node,
  type NodeTrait,
  type PlacementRules,
  partitionPoint,
  repellingTaint,
  type SpreadConstraint,
  scopes,
  selectsNode,
} from '../../kube/index.js';

export interface Domains {
  /** Those with a node that could take a pod. */
  readonly openDomains: Iterable<string>;
  /** Undefined for a node that is not counted. */
  domainOf(nodeName: string): string | undefined;
  /** The function gives the domains as they are now, whatever has been written by the time it is called. */
  snapshot(state: ClusterState): () => Domains;
}

interface Standing {
  /** Undefined for a node that is not counted. */
  readonly domain: string | undefined;
  readonly canTake: boolean;
}

interface Survey {
  readonly topology: Topology;
  /** Of the journal of the nodes. */
  readonly entriesRead: number;
}

/** A node counts only if it has the labels of all constraints of one sort. */
function requiredLabelsOf(rules: PlacementRules, { required }: SpreadConstraint): string[] {
  return rules.spreadConstraints?.filter((each) => each.required === required).map((each) => each.topologyKey) ?? [];
}

/** The nodes that a spread constraint counts, by domain. */
class Topology implements Domains {
  readonly domain: NodeTrait<string>;
  /** No key for the nodes of a domain that is not open. */
  readonly openDomain: NodeTrait<string>;
  private readonly requiredLabels: readonly string[];
  private readonly domainByNode = new Map<string, string>();
  private readonly nodesByDomain = new Map<string, Set<string>>();
  private readonly eligibleNodes = new Set<string>();
  private readonly eligibleCounts = new Map<string, number>();
  /** The keys of `eligibleCounts`, in order. */
  private readonly open: string[] = [];
  private readonly journal: string[] = [];

  constructor(
    private readonly name: string,
    private readonly rules: PlacementRules,
    private readonly constraint: SpreadConstraint,
    nodes: readonly Node[],
  ) {
    const { journal } = this;
    this.domain = { name: `counted ${name}`, journal, keyOfNode: this.domainOf.bind(this) };
    this.openDomain = { name: `open ${name}`, journal, keyOfNode: this.openDomainOf.bind(this) };
    this.requiredLabels = requiredLabelsOf(rules, constraint);
    for (const node of nodes) this.update(node.name, node);
  }

  get domainCount(): number {
    return this.nodesByDomain.size;
  }

  get openCount(): number {
    return this.eligibleCounts.size;
  }

  get openDomains(): Iterable<string> {
    return this.open;
  }

  domainOf(nodeName: string): string | undefined {
    return this.domainByNode.get(nodeName);
  }

  snapshot(state: ClusterState): () => Domains {
    const nodes = state.nodes();
    const { length } = this.journal;
    return (): Domains =>
      this.journal.length === length ? this : new Topology(this.name, this.rules, this.constraint, nodes);
  }

  update(nodeName: string, node: Node | undefined): void {
    const from = this.domainByNode.get(nodeName);
    const { domain: to, canTake } = this.standingOf(node);
    if (from === to && canTake === this.eligibleNodes.has(nodeName)) return;
    this.journal.push(nodeName);
    if (from !== undefined) this.leave(nodeName, from);
    if (to !== undefined) this.join(nodeName, to, canTake);
  }

  /**
   * After one node has changed: a constraint's skew can differ only if it counts a pod on one of these nodes. Undefined
   * when any can.
   */
  hostsOfSwayed(was: Node | undefined, now: Node | undefined, minDomains: number = 1): string[] | undefined {
    const [from, to] = [this.standingOf(was), this.standingOf(now)];
    const hasMoved = from.domain !== to.domain;
    if (!hasMoved && from.canTake === to.canTake) return [];
    const isAlone = ({ domain }: Standing): boolean =>
      domain !== undefined && (this.nodesByDomain.get(domain)?.size ?? 0) === Number(domain === to.domain);
    if (hasMoved && (isAlone(from) || isAlone(to)) && Math.abs(this.domainCount - minDomains) <= 1) return undefined;
    const hosts = hasMoved ? [(now ?? (was as Node)).name] : [];
    const hasClosed = from.canTake && !this.eligibleCounts.has(from.domain as string);
    const hasOpened = to.canTake && this.eligibleCounts.get(to.domain as string) === 1;
    if (!hasClosed && !hasOpened) return hosts;
    // With any other open domain empty, the fewest in a domain was none and still is.
    const other = this.open.find((domain) => domain !== to.domain);
    return other === undefined ? undefined : [...hosts, ...(this.nodesByDomain.get(other) ?? [])];
  }

  private standingOf(node: Node | undefined): Standing {
    const domain = node && this.countedDomainOf(node);
    return { domain, canTake: node !== undefined && domain !== undefined && isEligible(this.rules, node) };
  }

  private openDomainOf(nodeName: string): string | undefined {
    const domain = this.domainByNode.get(nodeName);
    return domain !== undefined && this.eligibleCounts.has(domain) ? domain : undefined;
  }

  private countedDomainOf(node: Node): string | undefined {
    const { rules, constraint } = this;
    if (this.requiredLabels.some((key) => labelValue(node.labels, key) === undefined)) return undefined;
    if (constraint.honorsNodeAffinity && !selectsNode(rules, node)) return undefined;
    if (constraint.honorsTaints && repellingTaint(rules, node)) return undefined;
    return labelValue(node.labels, constraint.topologyKey);
  }

  private leave(nodeName: string, domain: string): void {
    const fellows = this.nodesByDomain.get(domain);
    fellows?.delete(nodeName);
    if (fellows?.size === 0) this.nodesByDomain.delete(domain);
    this.domainByNode.delete(nodeName);
    if (this.eligibleNodes.delete(nodeName)) this.countEligible(domain, -1);
  }

  private join(nodeName: string, domain: string, canTake: boolean): void {
    if (canTake) {
      this.eligibleNodes.add(nodeName);
      this.countEligible(domain, 1);
    }
    this.domainByNode.set(nodeName, domain);
    this.nodesByDomain.set(domain, (this.nodesByDomain.get(domain) ?? new Set<string>()).add(nodeName));
  }

  private countEligible(domain: string, step: 1 | -1): void {
    const before = this.eligibleCounts.get(domain) ?? 0;
    const after = before + step;
    if (after === 0) this.eligibleCounts.delete(domain);
    else this.eligibleCounts.set(domain, after);
    if (before > 0 && after > 0) return;
    const at = partitionPoint(this.open, (other) => other < domain);
    if (after === 0) this.open.splice(at, 1);
    else this.open.splice(at, 0, domain);
    for (const nodeName of this.nodesByDomain.get(domain) ?? []) this.journal.push(nodeName);
  }
}

/** By the journal of the nodes. Most workloads share their node selection, and so a topology. */
const topologies = new WeakMap<readonly string[], Map<string, Survey>>();

/** It is live: read it before the next write to a node, or take a snapshot. */
export function topologyOf(state: ClusterState, rules: PlacementRules, constraint: SpreadConstraint): Topology {
  const { journal } = state.setOf(scopes.kind('Node'));
  const { topologyKey, honorsNodeAffinity, honorsTaints } = constraint;
  const { nodeSelector, requiredNodeTerms, tolerations } = rules;
  const name = JSON.stringify([
    topologyKey,
    honorsNodeAffinity,
    honorsTaints,
    requiredLabelsOf(rules, constraint),
    nodeSelector,
    requiredNodeTerms,
    tolerations,
  ]);
  const known = topologies.get(journal) ?? new Map<string, Survey>();
  const { topology = new Topology(name, rules, constraint, state.nodes()), entriesRead = journal.length } =
    known.get(name) ?? {};
  for (const nodeName of journal.slice(entriesRead)) topology.update(nodeName, state.node(nodeName));
  topologies.set(journal, known.set(name, { topology, entriesRead: journal.length }));
  return topology;
}
