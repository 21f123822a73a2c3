import {
  type Change,
  type ClusterState,
  type Controller,
  controllersUnder,
  desiredOf,
  isActive,
  isController,
  isReady,
  type ModelSet,
  type Pod,
  podSetOf,
  type Ref,
  replicaGroupOf,
  type Stage,
} from '../../kube/index.js';
import { isCrashLooping, isLooping, SHORT_RUN_MS } from '../health/container-faults.js';
import { isReannotated } from './changes.js';
import type { Draft, Facts } from './draft.js';
import type { Examination, Held } from './examination.js';
import { severityAt } from './stages.js';

/** How many pods a replica group wants, and has. */
export interface Standing {
  readonly set: ModelSet<Pod>;
  readonly wanted: number;
  readonly ready: number;
}

/** By this many restarts the kubelet's back-off has run for about five minutes. */
const ENTRENCHED_RESTARTS = 5;

/** Where no controller was recorded, the pods that are active show how many it wants. */
export function standingOf(state: ClusterState, group: Ref): Standing {
  const set = podSetOf(state, group);
  const isLeaving =
    state.controller(group)?.deletionDueMs ?? state.get('Namespace', undefined, group.namespace ?? '')?.deletionDueMs;
  return {
    set,
    ready: set.where(isReady).size,
    wanted: isLeaving ? 0 : (desiredOf(state, group) ?? set.where(isActive).size),
  };
}

export function isUnready(pod: Pod): boolean {
  return isActive(pod) && !pod.readyCondition;
}

function latestUnreadyFirst({ readyChangedAtMs, createdAtMs = 0 }: Pod): number {
  return -(readyChangedAtMs ?? createdAtMs);
}

/** When the last of its unready pods came to be so. */
export function latestUnreadyMs({ set }: Standing): number | undefined {
  const pod = set.where(isUnready).least(latestUnreadyFirst);
  return pod && (pod.readyChangedAtMs ?? pod.createdAtMs);
}

/** A loop renews the pod's own times with every crash, so only its restarts tell its age. */
export function isEntrenched({ containers }: Pod): boolean {
  return containers.some((each) => !each.ready && each.restarts >= ENTRENCHED_RESTARTS && isCrashLooping(each));
}

/** The controller of the group that cannot create pods: a quota, or an admission webhook. */
export function failingCreator(state: ClusterState, group: Ref): Controller | undefined {
  return [state.controller(group), ...controllersUnder(state, group)].find(
    (each) => each?.failure?.reason === 'FailedCreate' && each.desired,
  );
}

function givesWay({ spec }: Pod): boolean {
  return spec.priority < 0;
}

export function isExpendableGroup({ set }: Standing): boolean {
  return set.size > 0 && set.where(givesWay).size === set.size;
}

function hasRestarted({ containers }: Pod): boolean {
  return containers.some(({ restarts }) => restarts > 0);
}

/** Below priority zero a pod holds spare room, or is meant to give way: its troubles are no alarm. */
export function isExpendable(pods: readonly Pod[]): boolean {
  return pods.length > 0 && pods.every(givesWay);
}

/** The replica group of a controller that came, went, or now wants something else. */
export function groupResizedBy(change: Change, state: ClusterState): Ref | undefined {
  const { model, before, type } = change;
  if (!isController(model) || model.kind === 'Job' || model.kind === 'CronJob') return undefined;
  const isSame =
    type === 'MODIFIED' &&
    before &&
    isController(before) &&
    before.desired === model.desired &&
    before.deletionDueMs === model.deletionDueMs &&
    before.failure?.reason === model.failure?.reason &&
    !isReannotated(change);
  return isSame ? undefined : replicaGroupOf(state, model);
}

/**
 * For a shortage that has just ended. If it ended only thanks to pods in a crash loop it is kept for a minute, so that
 * their next crash continues it and pages nobody anew.
 */
export function remission<Own extends Facts>(
  previous: Held<Own> | undefined,
  { set, ready }: Standing,
  isShort: (ready: number) => boolean,
  { nowMs }: Examination,
): Draft<Own> | undefined {
  if (!previous) return undefined;
  const looping = set
    .where(isReady)
    .where(hasRestarted)
    .list()
    .filter((pod) => isLooping(pod, nowMs));
  if (!isShort(ready - looping.length)) return undefined;
  const severity = severityAt(previous.stages, nowMs);
  const stages: Stage[] = severity ? [{ severity, dueMs: nowMs }] : [];
  return { stages, lapsesAtMs: previous.lapsesAtMs ?? nowMs + SHORT_RUN_MS, facts: previous.facts };
}

/** It counts ready pods that are not among these, and there is room for them to be missing. */
function countsOthers(controller: Controller | undefined, pods: ModelSet<Pod>): boolean {
  const { readyReplicas = 0, desired = 0 } = controller ?? {};
  return readyReplicas > pods.where(isReady).size && pods.where(isActive).size < Math.max(readyReplicas, desired);
}

/** A list may hold only some of a workload's pods. Its controller then knows better, or in a rollout its ReplicaSets. */
export function isPartlyListed(state: ClusterState, group: Ref, { set }: Standing): boolean {
  return (
    countsOthers(state.controller(group), set) ||
    controllersUnder(state, group).some((each) => each.readyReplicas > 0 && countsOthers(each, podSetOf(state, each)))
  );
}
