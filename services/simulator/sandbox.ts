import {
  type ClusterState,
  CORDON_TAINT,
  MemoryState,
  type Model,
  type Node,
  type Pod,
  type Ref,
} from '../kube/index.js';
import { QuotaLedger } from './admission/quotas.js';
import { type Choice, type Decision, decide } from './scheduler/cycle.js';
import type { Attempt } from './scheduler/plugin.js';
import { DEFAULT_PROFILE, DEFAULT_PROFILES, profileOf, type SchedulerProfiles } from './scheduler/profile.js';
import { choose } from './scheduler/shortlist.js';
import { Snapshot } from './scheduler/snapshot.js';

/** A fork of a cluster to try things on. Every edit also reaches the scheduler's snapshot, and can be taken back. */
export class Sandbox {
  readonly quotas: QuotaLedger;
  /** How many writes there have been. */
  edits: number = 0;
  private fork: MemoryState;
  private cached: Snapshot | undefined;
  /** Kept from the first checkpoint on. */
  private undo: { readonly ref: Ref; readonly before: Model | undefined }[] | undefined;
  private inventions = 0;

  constructor(
    base: ClusterState,
    readonly profiles: SchedulerProfiles = DEFAULT_PROFILES,
  ) {
    // One read of all pods is cheaper for a stored state than one for each node.
    base.pods();
    this.fork = new MemoryState(base);
    this.quotas = new QuotaLedger(base);
  }

  get state(): ClusterState {
    return this.fork;
  }

  get snapshot(): Snapshot {
    this.cached ??= new Snapshot(this.fork);
    return this.cached;
  }

  put(model: Model): void {
    const before = this.write(model, model);
    this.undo?.push({ ref: model, before });
  }

  remove(ref: Ref): void {
    const before = this.write(ref, undefined);
    this.undo?.push({ ref, before });
  }

  /** Returns a function that takes back every edit made from now on. */
  checkpoint(): () => void {
    const undo = this.undo ?? [];
    this.undo = undo;
    const { length } = undo;
    const { inventions } = this;
    return (): void => {
      for (const { ref, before } of undo.splice(length).reverse()) this.write(ref, before);
      this.inventions = inventions;
    };
  }

  /** The state as it is now, which later edits leave alone. Earlier checkpoints no longer work. */
  seal(): ClusterState {
    const sealed = this.fork;
    this.fork = new MemoryState(sealed);
    this.undo = undefined;
    if (this.cached) this.cached.state = this.fork;
    return sealed;
  }

  /** A number for the name and uid of an object that never existed. */
  nextSerial(): number {
    return ++this.inventions;
  }

  /** With the taint that the node controller adds, which spread constraints can see. */
  setCordoned(node: Node, cordoned: boolean): void {
    const taints = node.taints.filter(({ key }) => key !== CORDON_TAINT.key);
    this.put({ ...node, cordoned, taints: cordoned ? [...taints, CORDON_TAINT] : taints });
  }

  attempt(pod: Pod): Attempt {
    return { pod, snapshot: this.snapshot, profile: profileOf(this.profiles, pod) ?? DEFAULT_PROFILE };
  }

  choose(pod: Pod): Choice {
    return choose(this.attempt(pod));
  }

  /** Dearer than `choose`: it scores every node. */
  decide(pod: Pod): Decision {
    return decide(this.attempt(pod));
  }

  private write(ref: Ref, after: Model | undefined): Model | undefined {
    const before = this.fork.get(ref.kind, ref.namespace, ref.name);
    if (after) this.fork.put(after);
    else this.fork.remove(ref);
    this.edits++;
    this.quotas.note(before, after);
    if (before?.kind === 'Pod') this.cached?.remove(before);
    if (after?.kind === 'Pod') this.cached?.add(after);
    if (before && after?.kind === 'Node') this.cached?.updateNode(after);
    else if (ref.kind === 'Node') this.cached = undefined;
    return before;
  }
}
