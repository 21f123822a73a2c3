import type { Change, Model, Node, Pod, Position, Ref } from '../../kube/index.js';
import type { Entry } from '../../projector/index.js';
import { type RecordedView, rewound, type View } from '../view.js';
import type { ChangeParent, NodeParent, PodParent, WorkloadParent } from './parents/core.js';

/** This version of a pod, among the nodes and workloads of the view. */
export function podIn(view: View, pod: Pod): PodParent {
  return { view, pod };
}

export function nodeIn(view: View, node: Node): NodeParent {
  return { view, node };
}

export function workloadIn(view: View, workload: Ref): WorkloadParent {
  return { view, workload };
}

export function changeIn(view: RecordedView, entry: Entry): ChangeParent {
  return { view, entry };
}

function deletionOf({ type, sequence, timeMs }: Change<Model>): Position | undefined {
  return type === 'DELETED' ? { sequence, timeMs } : undefined;
}

export function podLastSeen(view: View, last: Change<Pod>): PodParent {
  return { view, pod: last.model, deleted: deletionOf(last) };
}

export function nodeLastSeen(view: View, last: Change<Node>): NodeParent {
  return { view, node: last.model, deleted: deletionOf(last) };
}

/** A pod that the past mentions, as the view knows it: its present version, or its last one with `deletedAt`. */
export function pastPod(view: View, pod: Pod): PodParent {
  const present = view.state.pod(pod.namespace, pod.name);
  if (present?.uid === pod.uid) return podIn(view, present);
  const last = view.origin.history.lastSeen(pod, pod.uid);
  return last ? podLastSeen(view, last) : podIn(view, pod);
}

/** The last view that held a pod or a node: where its owners, its neighbours and its usage are found. */
export function viewWhereSeen({ view, deleted }: PodParent | NodeParent): View {
  return deleted ? rewound(view, deleted.sequence - 1) : view;
}

/** The record of this version. Undefined for what a simulation invented, which has no past. */
export function recordOf(view: View, model: Pod | Node): number | undefined {
  if (view.history) return model.sequence;
  const real = view.origin.state.get(model.kind, model.namespace, model.name);
  return real?.uid === model.uid ? real.sequence : undefined;
}
