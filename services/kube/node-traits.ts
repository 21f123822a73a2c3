import type { ClusterState } from './cluster-state.js';
import { type ModelSet, Partition, type View } from './model-set.js';
import type { Node } from './node.js';
import type { Pod } from './pod.js';
import { nodeNameOf } from './pod-sets.js';
import { scopes } from './scope.js';

/** Something that is true of a node, and can change while its pods do not. */
export interface NodeTrait<Key> {
  /** Equal for equal traits. */
  readonly name: string;
  /** The nodes whose key may have changed. It only grows; given another array, every key is read afresh. */
  readonly journal: readonly string[];
  keyOfNode(nodeName: string): Key | undefined;
}

class TraitView<Key> implements View<Pod> {
  private readonly partition: Partition<Key, Pod>;
  /** As last read. A write goes by these, since the trait is at hand only during a read. */
  private readonly keys = new Map<string, Key | undefined>();
  private readonly newNodes = new Set<string>();
  private entriesRead: number;

  constructor(
    private readonly pods: ModelSet<Pod>,
    { journal, keyOfNode }: NodeTrait<Key>,
  ) {
    for (const { nodeName } of pods.list())
      if (nodeName !== undefined && !this.keys.has(nodeName)) this.keys.set(nodeName, keyOfNode(nodeName));
    this.partition = new Partition(pods.list(), ({ nodeName }) =>
      nodeName === undefined ? undefined : this.keys.get(nodeName),
    );
    this.entriesRead = journal.length;
  }

  replace(before: Pod | undefined, after: Pod | undefined): void {
    this.partition.replace(before, after);
    if (after?.nodeName !== undefined && !this.keys.has(after.nodeName)) this.newNodes.add(after.nodeName);
  }

  read({ journal, keyOfNode }: NodeTrait<Key>): Partition<Key, Pod> {
    const isFarBehind = journal.length - this.entriesRead > this.keys.size;
    for (const nodeName of isFarBehind ? this.keys.keys() : journal.slice(this.entriesRead))
      if (this.keys.has(nodeName)) this.rekey(nodeName, keyOfNode(nodeName));
    this.entriesRead = journal.length;
    for (const nodeName of this.newNodes) {
      this.newNodes.delete(nodeName);
      this.rekey(nodeName, keyOfNode(nodeName));
    }
    return this.partition;
  }

  private rekey(nodeName: string, key: Key | undefined): void {
    const moving = key === this.keys.get(nodeName) ? [] : this.pods.by(nodeNameOf).get(nodeName).list();
    for (const pod of moving) this.partition.replace(pod, undefined);
    this.keys.set(nodeName, key);
    for (const pod of moving) this.partition.replace(undefined, pod);
  }
}

/** As `pods.by`, for a key of their nodes. A change to a node costs only the pods on it. */
export function podsByTrait<Key>(pods: ModelSet<Pod>, trait: NodeTrait<Key>): Partition<Key, Pod> {
  const named = { name: trait.name, basis: trait.journal };
  return pods.viewOf(TraitView, named, () => new TraitView(pods, trait)).read(trait);
}

/** A trait that depends on the node alone. A node that was not recorded has no key. */
export function nodeTrait<Key>(
  state: ClusterState,
  name: string,
  keyOfRecorded: (node: Node) => Key | undefined,
): NodeTrait<Key> {
  const keyOfNode = (nodeName: string): Key | undefined => {
    const node = state.node(nodeName);
    return node && keyOfRecorded(node);
  };
  return { name, journal: state.setOf(scopes.kind('Node')).journal, keyOfNode };
}
