import { type ClusterState, isFinished, labelValue, type Node, type Pod, scopes } from '../../kube/index.js';
import { LoadTables } from './load-tables.js';
import { PodIndex } from './pod-index.js';
import { scoredRequestsWhenBound } from './scored-requests.js';
import { serialOf } from './serial.js';

/** One resource, by node index. */
export interface ResourceColumn {
  readonly allocatable: Float64Array;
  readonly requested: Float64Array;
  /** With the requests that scoring assumes for containers that state none. */
  readonly scored: Float64Array;
}

/** A whole number for each node, from `Snapshot.nodeTable` or `Snapshot.topology`. */
export type NodeFigures = Float64Array | Int32Array;

/** The values of one node label, numbered. Domain 0 stands for the nodes that lack it. */
export interface Topology {
  readonly domainOf: Int32Array;
  readonly domainCount: number;
  /** No two nodes have the same value. */
  readonly isByNode: boolean;
}

export interface HeldImage {
  readonly name: string;
  /** On the first node that holds it. */
  readonly sizeBytes: number;
  readonly holders: Set<number>;
}

interface NodeTable {
  readonly values: Float64Array;
  readonly compute: (node: Node) => number;
}

const MOST_NODE_TABLES = 512;

/**
 * The scheduler's cache: what is bound where, in flat arrays by node index, kept current edit by edit so that placing
 * a pod reads no pod that is unrelated to it. The set of nodes is fixed for its lifetime.
 */
export class Snapshot {
  readonly nodes: Node[];
  /** Bound and not finished. Terminating pods are among them. */
  readonly podsByNode: Pod[][];
  /** How many claims those pods name. */
  readonly claimCounts: Int32Array;
  readonly loads: LoadTables;
  readonly pods: PodIndex = new PodIndex();
  /** Pending pods for which preemption is making room. */
  readonly nominees: Set<Pod> = new Set();
  /** No bound pod has a lower priority, though none may have this one any more. */
  priorityFloor: number = Number.POSITIVE_INFINITY;
  private readonly indexByName: Map<string, number>;
  private readonly columns = new Map<string, ResourceColumn>();
  private readonly topologies = new Map<string, Topology>();
  private readonly tables = new Map<string, NodeTable>();
  private readonly derivations = new Map<
    string,
    { readonly value: unknown; readonly tables: readonly NodeFigures[] }
  >();
  private images: Map<string, HeldImage> | undefined;
  private readonly followed: (readonly Pod[] | undefined)[] = [];

  constructor(public state: ClusterState) {
    this.nodes = [...state.nodes()];
    this.indexByName = new Map(this.nodes.map(({ name }, index) => [name, index]));
    this.podsByNode = this.nodes.map(() => []);
    this.loads = new LoadTables(this.nodes.length);
    this.claimCounts = new Int32Array(this.nodes.length);
    // Nearly every pod asks for these, and one pass over the pods fills them all.
    for (const name of ['pods', 'cpu', 'memory']) this.resource(name);
    this.follow(state);
  }

  /** Catches up with a state of the same nodes, reading only the nodes whose pods differ. */
  follow(state: ClusterState): void {
    this.state = state;
    this.nodes.forEach(({ name }, index) => {
      const pods = state.podsOn(name);
      if (pods === this.followed[index]) return;
      for (const pod of this.followed[index] ?? []) this.remove(pod);
      for (const pod of pods) this.add(pod);
      this.followed[index] = pods;
    });
    this.nominees.clear();
    for (const pod of state.members(scopes.podsOn(undefined))) this.add(pod);
  }

  /** -1 for a node that is not there. */
  indexOf(nodeName: string | undefined): number {
    return this.indexByName.get(nodeName ?? '') ?? -1;
  }

  add(pod: Pod): void {
    if (isFinished(pod)) return;
    const index = this.indexOf(pod.nodeName);
    if (index >= 0) {
      this.podsByNode[index]?.push(pod);
      this.priorityFloor = Math.min(this.priorityFloor, pod.spec.priority);
      this.account(pod, index, 1);
    } else if (pod.nodeName === undefined && pod.nominatedNodeName !== undefined) this.nominees.add(pod);
  }

  /** Returns the version of the pod that it held. */
  remove({ namespace, name, nodeName }: Pod): Pod | undefined {
    const isMeant = (pod: Pod): boolean => pod.name === name && pod.namespace === namespace;
    const index = this.indexOf(nodeName);
    const onNode = this.podsByNode[index];
    const held = (onNode ?? [...this.nominees]).find(isMeant);
    if (held && onNode) {
      onNode.splice(onNode.indexOf(held), 1);
      this.account(held, index, -1);
    } else if (held) this.nominees.delete(held);
    return held;
  }

  /** Takes in a new version of a node that it already has. */
  updateNode(node: Node): void {
    const index = this.indexOf(node.name);
    const before = this.nodes[index];
    this.nodes[index] = node;
    this.loads.noteChange(index);
    if (before?.labels !== node.labels) this.topologies.clear();
    if (before?.images !== node.images) this.images = undefined;
    for (const [name, { allocatable }] of this.columns) allocatable[index] = node.allocatable[name] ?? 0;
    for (const { values, compute } of this.tables.values()) {
      const value = compute(node);
      if (values[index] === value) continue;
      values[index] = value;
      for (const [key, { tables }] of this.derivations) if (tables.includes(values)) this.derivations.delete(key);
    }
  }

  resource(name: string): ResourceColumn {
    let column = this.columns.get(name);
    if (!column) {
      const sums = (amountOf: (pod: Pod) => number | undefined): Float64Array =>
        Float64Array.from(this.podsByNode, (pods) => pods.reduce((sum, pod) => sum + (amountOf(pod) ?? 0), 0));
      column = {
        allocatable: Float64Array.from(this.nodes, ({ allocatable }) => allocatable[name] ?? 0),
        requested: sums(({ spec }) => (name === 'pods' ? 1 : spec.requests[name])),
        scored: sums(({ spec }) => scoredRequestsWhenBound(spec)[name]),
      };
      this.columns.set(name, column);
    }
    return column;
  }

  topology(key: string): Topology {
    let topology = this.topologies.get(key);
    if (!topology) {
      const numbers = new Map<string | undefined, number>([[undefined, 0]]);
      const domainOf = Int32Array.from(this.nodes, ({ labels }) => {
        const value = labelValue(labels, key);
        if (!numbers.has(value)) numbers.set(value, numbers.size);
        return numbers.get(value) ?? 0;
      });
      const labelled = domainOf.filter((domain) => domain !== 0).length;
      topology = { domainOf, domainCount: numbers.size, isByNode: labelled === numbers.size - 1 };
      this.topologies.set(key, topology);
    }
    return topology;
  }

  /** A number for each node that depends on the node alone, shared by all pods whose rules give the same `key`. */
  nodeTable(key: string, compute: (node: Node) => number): Float64Array {
    let table = this.tables.get(key);
    if (!table) {
      if (this.tables.size >= MOST_NODE_TABLES) this.tables.clear();
      table = { values: Float64Array.from(this.nodes, compute), compute };
      this.tables.set(key, table);
    }
    return table.values;
  }

  /** What `make` works out from these tables alone, kept until one of them changes. */
  derived<Value>(name: string, tables: readonly NodeFigures[], make: () => Value): Value {
    const key = `${name} ${tables.map(serialOf)}`;
    let derivation = this.derivations.get(key);
    if (!derivation) {
      if (this.derivations.size >= MOST_NODE_TABLES) this.derivations.clear();
      derivation = { value: make(), tables };
      this.derivations.set(key, derivation);
    }
    return derivation.value as Value;
  }

  image(name: string): HeldImage | undefined {
    if (!this.images) {
      const images = new Map<string, HeldImage>();
      this.nodes.forEach((node, index) => {
        for (const { names, sizeBytes } of node.images ?? []) {
          for (const each of names) {
            if (!images.has(each)) images.set(each, { name: each, sizeBytes, holders: new Set() });
            images.get(each)?.holders.add(index);
          }
        }
      });
      this.images = images;
    }
    return this.images.get(name);
  }

  private account(pod: Pod, index: number, sign: 1 | -1): void {
    this.pods.set(pod, sign > 0 ? index : undefined);
    this.loads.noteChange(index);
    (this.claimCounts[index] as number) += sign * (pod.spec.claimNames?.length ?? 0);
    const scoredRequests = scoredRequestsWhenBound(pod.spec);
    for (const [name, { requested, scored }] of this.columns) {
      requested[index] = (requested[index] ?? 0) + sign * (name === 'pods' ? 1 : (pod.spec.requests[name] ?? 0));
      scored[index] = (scored[index] ?? 0) + sign * (scoredRequests[name] ?? 0);
    }
  }
}

const snapshots = new WeakMap<readonly Node[], { readonly snapshot: Snapshot; readonly pods: readonly Pod[] }>();

/** The snapshot of a state, shared with all states of the same nodes. Whoever edits it must undo that before returning. */
export function sharedSnapshot(state: ClusterState): Snapshot {
  const nodes = state.nodes();
  // One read of all pods is cheaper for a stored state than one for each node.
  const pods = state.pods();
  const known = snapshots.get(nodes);
  const snapshot = known?.snapshot ?? new Snapshot(state);
  snapshot.state = state;
  if (known && known.pods !== pods) snapshot.follow(state);
  snapshots.set(nodes, { snapshot, pods });
  return snapshot;
}
