import {
  type Change,
  type Controller,
  type History,
  HOUR_MS,
  isControllerKind,
  ownerRef,
  type Ref,
  scopes,
} from '../../kube/index.js';
import { historyAt, rangeOf, recalled, WATCH_SKEW_MS } from './recall.js';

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

/** A ReplicaSet only follows a scaling if it gets its Deployment's size, and no sibling has had pods since that size. */
function findIntent(history: History, resize: Change<Controller>): Intent {
  const { model, timeMs } = resize;
  if (resize.type === 'DELETED' || model.deletionDueMs !== undefined) return 'DELETED';
  if (!model.owner) return 'SCALED';
  const parent = ownerRef(model.owner, model.namespace);
  const [fromMs, toMs] = [timeMs - HOUR_MS, timeMs + WATCH_SKEW_MS];
  const resizes = controllerChanges(history, parent, fromMs, toMs).filter(isResize);
  const followed = resizes.findLast(
    (each, index) =>
      wantedAfter(each) === model.desired && (resizes[index + 1]?.timeMs ?? Infinity) > timeMs - WATCH_SKEW_MS,
  );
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
