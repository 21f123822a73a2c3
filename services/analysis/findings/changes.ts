import {
  type Change,
  type ClusterState,
  isPlaced,
  type Labels,
  ModelSet,
  type Node,
  nodeRef,
  type Pod,
  podSetOf,
  type Ref,
  replicaGroupOf,
} from '../../kube/index.js';
import { silencingOf } from './silencing.js';

function sameLabels(a: Labels, b: Labels): boolean {
  if (a === b) return true;
  for (const key in a) if (a[key] !== b[key]) return false;
  for (const key in b) if (a[key] === undefined) return false;
  return true;
}

/** Whether the silencing annotation was set, edited or removed. */
export function isReannotated({ before, model }: Change): boolean {
  return before !== undefined && silencingOf(before) !== silencingOf(model);
}

/** What the rules all ask about a change to a pod, worked out once. */
export class PodChange {
  /** Its newest version, deleted or not. */
  readonly pod: Pod;
  readonly was: Pod | undefined;
  readonly now: Pod | undefined;
  readonly listed: boolean;
  /** It began to count on a node. */
  readonly arrived: boolean;
  readonly left: boolean;
  /** It stays where it is, under other labels or another owner. */
  readonly relabelled: boolean;
  private knownGroup: Ref | undefined | null = null;

  constructor(
    readonly change: Change<Pod>,
    private readonly state: ClusterState,
    readonly reannotated: boolean = isReannotated(change),
  ) {
    const { model, before, type, listed } = change;
    const was = type === 'DELETED' ? (before ?? model) : before;
    const now = type === 'DELETED' ? undefined : model;
    const wasPlaced = was !== undefined && isPlaced(was);
    const isPlacedNow = now !== undefined && isPlaced(now);
    this.pod = model;
    this.was = was;
    this.now = now;
    this.listed = listed;
    this.arrived = isPlacedNow && !wasPlaced;
    this.left = wasPlaced && !isPlacedNow;
    this.relabelled =
      wasPlaced && isPlacedNow && (was.owner?.name !== now.owner?.name || !sameLabels(was.labels, now.labels));
  }

  /** Where its group's pods are has changed. */
  get moved(): boolean {
    return this.arrived || this.left || this.relabelled;
  }

  /** For a pod that was just orphaned, the group that lost it. */
  get group(): Ref | undefined {
    if (this.knownGroup === null)
      this.knownGroup = replicaGroupOf(this.state, this.pod.owner ? this.pod : (this.was ?? this.pod));
    return this.knownGroup;
  }

  /** The pods of its group after the change. */
  get siblings(): ModelSet<Pod> {
    return this.group ? podSetOf(this.state, this.group) : new ModelSet();
  }

  /** Whether the answer differs before and after. It is false of a pod that does not exist. */
  flips(test: (pod: Pod) => boolean): boolean {
    return (this.was !== undefined && test(this.was)) !== (this.now !== undefined && test(this.now));
  }
}

/** A change to a node, or to whether it is heard from. */
export interface NodeChange {
  readonly ref: Ref<'Node'>;
  readonly was?: Node;
  readonly now?: Node;
  readonly listed: boolean;
  /** Its conditions, heartbeat or existence changed. */
  readonly healthChanged: boolean;
  /** Which pods could go there may have changed. */
  readonly offerChanged: boolean;
  readonly relabelled: boolean;
}

function healthOf({ conditions }: Node): string {
  return conditions.map(({ type, status, message }) => `${type}=${status}${type === 'Ready' ? message : ''}`).join();
}

function offerOf({ ready, cordoned, taints, allocatable }: Node): string {
  return [
    ready,
    cordoned,
    allocatable.cpu,
    allocatable.memory,
    taints.map(({ key, value, effect }) => [key, value, effect]),
  ].join();
}

export function nodeChangeOf(change: Change, state: ClusterState): NodeChange {
  const ref = nodeRef(change.model.name);
  const { listed } = change;
  const now = state.node(ref.name);
  if (change.model.kind !== 'Node')
    return { ref, was: now, now, listed, healthChanged: true, offerChanged: false, relabelled: false };
  const was = (change.before ?? (change.type === 'DELETED' ? change.model : undefined)) as Node | undefined;
  if (!was || !now || was.uid !== now.uid || isReannotated(change))
    return { ref, was, now, listed, healthChanged: true, offerChanged: true, relabelled: true };
  const relabelled = !sameLabels(was.labels, now.labels);
  const offerChanged = relabelled || offerOf(was) !== offerOf(now);
  return { ref, was, now, listed, healthChanged: healthOf(was) !== healthOf(now), offerChanged, relabelled };
}
