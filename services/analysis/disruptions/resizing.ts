import {
  type Change,
  type Controller,
  type History,
  HOUR_MS,
  isControllerKind,
  keyOf,
  ownerRef,
  partitionPoint,
  type Ref,
  scopes,
} from '../../kube/index.js';
import { historyAt, hourOf, rangeOf, recalled, WATCH_SKEW_MS } from './recall.js';

export type Intent = 'SCALED' | 'ROLLOUT' | 'DELETED';

export function wantedAfter({ type, model }: Change<Controller>): number | undefined {
  return type === 'DELETED' || model.deletionDueMs !== undefined ? 0 : model.desired;
}

export function isResize(change: Change<Controller>): boolean {
  return wantedAfter(change) !== change.before?.desired;
}

export function controllerChanges(history: History, ref: Ref, fromMs: number, toMs: number): Change<Controller>[] {
  const { kind } = ref;
  return isControllerKind(kind) ? history.changesTo({ ...ref, kind }, rangeOf(history, fromMs, toMs)) : [];
}

const resizesNearHour = recalled(
  ({ ref, hour }: { ref: Ref; hour: number }) => `${hour} ${keyOf(ref)}`,
  (history, { ref, hour }): Change<Controller>[] =>
    controllerChanges(history, ref, (hour - 1) * HOUR_MS, (hour + 1) * HOUR_MS + WATCH_SKEW_MS).filter(isResize),
);

/** The resizes of the past hour that may have been a controller's latest at a time, given the skew of the watches. */
function resizesInForce(history: History, ref: Ref, timeMs: number): Change<Controller>[] {
  const resizes = resizesNearHour(history, { ref, hour: hourOf(timeMs) });
  const { after, upTo } = rangeOf(history, timeMs - HOUR_MS, timeMs + WATCH_SKEW_MS);
  const settled = partitionPoint(resizes, (each) => each.timeMs <= timeMs - WATCH_SKEW_MS);
  const end = partitionPoint(resizes, ({ sequence }) => sequence <= upTo);
  return resizes.slice(Math.max(settled - 1, 0), end).filter(({ sequence }) => sequence > after);
}

/** A ReplicaSet only follows a scaling if it gets its Deployment's size, and no sibling has had pods since that size. */
function findIntent(history: History, resize: Change<Controller>): Intent {
  const { model, timeMs } = resize;
  if (resize.type === 'DELETED' || model.deletionDueMs !== undefined) return 'DELETED';
  if (!model.owner) return 'SCALED';
  const parent = ownerRef(model.owner, model.namespace);
  const toMs = timeMs + WATCH_SKEW_MS;
  const followed = resizesInForce(history, parent, timeMs).findLast((each) => wantedAfter(each) === model.desired);
  if (!followed && historyAt(history, timeMs).state.controller(parent)) return 'ROLLOUT';
  // An operator's StatefulSets and Deployments are not revisions of one another.
  if (model.kind !== 'ReplicaSet' && model.kind !== 'ReplicationController') return 'SCALED';
  const hasRival = history
    .changesIn([scopes.controllersOwnedBy(parent)], rangeOf(history, followed?.timeMs ?? timeMs - WATCH_SKEW_MS, toMs))
    .some((other) => other.model.name !== model.name && Boolean(other.model.desired || other.before?.desired));
  return hasRival ? 'ROLLOUT' : 'SCALED';
}

/** Why a controller came to want another number of pods. */
export const intentOf: (history: History, resize: Change<Controller>) => Intent = recalled(
  ({ sequence }) => sequence,
  findIntent,
);
