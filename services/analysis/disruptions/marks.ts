import {
  type Change,
  type ClusterState,
  type History,
  isScalingDown,
  type KubeEvent,
  keyOf,
  type Mark,
  type Model,
  type Node,
  type Pod,
  pressuresOf,
  type Range,
  replicaGroupOf,
} from '../../kube/index.js';
import { isRejection, type Signal, signalOfChange } from './signals.js';
import { witnessMarks } from './zone-witnesses.js';

/** What is marked about a pod, under the name of its node. */
export type PodMark = {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  /** When it happened: the record's time or, for a pod found that way, the best timestamp in it. */
  readonly atMs: number;
  /** The twin did not see it happen. */
  readonly found?: true;
};

export type LossMark = PodMark & {
  readonly signal: Signal;
  /** From an Event: it counts only once the pod itself is seen to go. */
  readonly hearsay?: true;
};
export type RejectionMark = PodMark & {
  /** `keyOf` its replica group. */
  readonly group?: string;
  readonly message: string;
};

type NewMark = Pick<Mark, 'topic' | 'key' | 'data'>;

const LOSS = 'loss';
const LOSS_OF_POD = 'loss-of-pod';
const REJECTION = 'rejection';
const NOMINATION = 'nomination';
const NODE_SHIFT = 'node-shift';
const NO_MARKS: readonly NewMark[] = [];

function endTimeMs(pod: Pod): number | undefined {
  const askedToGoMs = pod.deletionDueMs && pod.deletionDueMs - (pod.deletionGraceSeconds ?? 0) * 1000;
  const stoppedMs = pod.containers.find(({ terminated }) => terminated?.finishedAtMs)?.terminated?.finishedAtMs;
  return pod.disruption?.sinceMs ?? askedToGoMs ?? stoppedMs ?? pod.readyChangedAtMs ?? pod.startedAtMs;
}

function podMark({ model, before, listed, timeMs }: Change<Pod>): PodMark {
  const { namespace, name, uid } = model;
  if (before && !listed) return { namespace, name, uid, atMs: timeMs };
  return { namespace, name, uid, atMs: Math.min(endTimeMs(model) ?? model.createdAtMs ?? timeMs, timeMs), found: true };
}

function isInService(node: Node): boolean {
  return (
    node.ready && !node.cordoned && !isScalingDown(node) && node.taints.every(({ effect }) => effect !== 'NoExecute')
  );
}

/** Before Kubernetes 1.26, and in `kubectl drain --disable-eviction`, an eviction is a plain deletion. */
function mayHideEviction({ model, before, listed, type }: Change<Pod>, state: ClusterState): boolean {
  if (listed || !before) return type !== 'DELETED';
  const node = state.node(model.nodeName);
  return node ? !isInService(node) : state.covers('Node');
}

function marksOfLoss(nodeName: string, data: LossMark): NewMark[] {
  return [
    { topic: LOSS, key: nodeName, data },
    { topic: LOSS_OF_POD, key: data.uid, data },
  ];
}

function podMarks(change: Change<Pod>, state: ClusterState): readonly NewMark[] {
  const { model } = change;
  const key = model.nodeName;
  if (key === undefined) {
    const nominated = model.nominatedNodeName;
    const isNew = nominated !== undefined && nominated !== change.before?.nominatedNodeName;
    return isNew ? [{ topic: NOMINATION, key: nominated, data: null }] : NO_MARKS;
  }
  if (isRejection(change)) {
    const group = replicaGroupOf(state, model);
    const message = model.message ?? model.reason ?? '';
    return [{ topic: REJECTION, key, data: { ...podMark(change), group: group && keyOf(group), message } }];
  }
  const signal = signalOfChange(change);
  if (!signal || (signal === 'DELETED' && !mayHideEviction(change, state))) return NO_MARKS;
  return marksOfLoss(key, { ...podMark(change), signal });
}

/** Before Kubernetes 1.26 this Event is the only trace of a preemption. */
function eventMarks({ model, type, listed, timeMs }: Change<KubeEvent>): readonly NewMark[] {
  if (model.reason !== 'Preempted' || type !== 'ADDED' || listed) return NO_MARKS;
  const { namespace, name } = model.about;
  const key = / on node (\S+)$/.exec(model.message.trim())?.[1];
  if (!key || !namespace || !model.aboutUid) return NO_MARKS;
  const data = { namespace, name, uid: model.aboutUid, atMs: timeMs, signal: 'PREEMPTION', hearsay: true } as const;
  return marksOfLoss(key, data);
}

function standingOf(node: Node): string {
  const taints = node.taints.map(({ key, effect }) => `${key}:${effect}`);
  return `${node.ready} ${node.cordoned} ${pressuresOf(node)} ${taints}`;
}

function isNodeShift({ model, before, type, listed }: Change<Node>): boolean {
  if (type === 'DELETED') return true;
  if (before) return standingOf(before) !== standingOf(model);
  return !listed || !isInService(model) || pressuresOf(model).length > 0;
}

function nodeMarks(change: Change<Node>, state: ClusterState): readonly NewMark[] {
  const shifts = isNodeShift(change) ? [{ topic: NODE_SHIFT, key: change.model.name, data: null }] : NO_MARKS;
  return [...shifts, ...witnessMarks(change, state)];
}

/** Called for every change, listed ones too, with the state after it. */
export function marksOf(change: Change, state: ClusterState): readonly NewMark[] {
  const { model } = change;
  if (model.kind === 'Pod') return podMarks(change as Change<Pod>, state);
  if (model.kind === 'Event') return eventMarks(change as Change<KubeEvent>);
  if (model.kind === 'Node') return nodeMarks(change as Change<Node>, state);
  return NO_MARKS;
}

function changesAt<Of extends Model>(history: History, marks: readonly Mark<unknown>[]): Change<Of>[] {
  return marks.flatMap(({ sequence }) => (history.change(sequence) as Change<Of> | undefined) ?? []);
}

/** Pods that may have been evicted. A mark's key is the node; one pod can have two marks. */
export function lossMarks(history: History, nodeName: string | undefined, range?: Range): Mark<LossMark>[] {
  return history.marks(LOSS, nodeName, range);
}

/** The same marks, for one pod. */
export function lossMarksOf(history: History, podUid: string): Mark<LossMark>[] {
  return history.marks(LOSS_OF_POD, podUid);
}

/** Pods that a kubelet refused to admit. A mark's key is the node. */
export function rejectionMarks(history: History, nodeName: string | undefined, range?: Range): Mark<RejectionMark>[] {
  return history.marks(REJECTION, nodeName, range);
}

/** Pods for which the scheduler made room on a node. */
export function nominations(history: History, nodeName: string, range?: Range): Change<Pod>[] {
  return changesAt(history, history.marks(NOMINATION, nodeName, range));
}

/** Nodes that came, went, or changed in readiness, cordon, pressure or taints. */
export function nodeShifts(history: History, nodeName: string | undefined, range?: Range): Change<Node>[] {
  return changesAt(history, history.marks(NODE_SHIFT, nodeName, range));
}
