import { type Change, type History, impliedOwner, isActive, ownerRef, type Pod, scopes } from '../../kube/index.js';
import { historyAt, WATCH_SKEW_MS } from './recall.js';
import { type Intent, intentOf } from './resizing.js';
import { turnoverAround } from './turnover.js';

const REVISION_LABEL = 'controller-revision-hash';

/** Where ReplicaSets were not recorded, pods of two templates side by side tell of a rollout. */
export function hasRivalRevision(history: History, { model, sequence }: Change<Pod>): boolean {
  const top = impliedOwner(model);
  if (!top) return false;
  const pods = history.at(sequence).state.members(scopes.podsOwnedBy(ownerRef(top, model.namespace)));
  return pods.some((pod) => isActive(pod) && pod.owner?.name !== model.owner?.name);
}

/** Deleting a namespace deletes its pods 5 s later, on whatever node and before their controllers. */
export function goesWithNamespace(history: History, { model, sequence }: Change<Pod>): boolean {
  const { state } = history.at(sequence);
  return state.get('Namespace', undefined, model.namespace)?.deletionDueMs !== undefined;
}

/** Why a pod's own controller removed it. Undefined when it did not: somebody else deleted the pod. */
export function controllerIntent(history: History, departure: Change<Pod>): Intent | undefined {
  const { model, timeMs } = departure;
  const turnover = turnoverAround(history, departure);
  if (!turnover || !model.owner) return undefined;
  if (turnover.surplus.has(model.uid)) {
    const resize = turnover.surplus.get(model.uid);
    return resize ? intentOf(history, resize) : 'SCALED';
  }
  const successor = turnover.successors.get(model.uid)?.model;
  if (successor) return successor.labels[REVISION_LABEL] === model.labels[REVISION_LABEL] ? undefined : 'ROLLOUT';
  const { state } = historyAt(history, timeMs + WATCH_SKEW_MS);
  const controller = state.controller(ownerRef(model.owner, model.namespace));
  if (!controller) {
    if (state.covers(model.owner.kind)) return 'DELETED';
    return hasRivalRevision(history, departure) ? 'ROLLOUT' : undefined;
  }
  if (controller.finished) return 'DELETED';
  const { updatedReplicas = Infinity, desired = 0, strategy } = controller;
  return model.labels[REVISION_LABEL] && strategy !== 'OnDelete' && updatedReplicas < desired ? 'ROLLOUT' : undefined;
}
