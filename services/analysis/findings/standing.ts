import {
  type Change,
  type ClusterState,
  type Controller,
  controllersUnder,
  desiredOf,
  isActive,
  isController,
  isReady,
  type Pod,
  podsOf,
  type Ref,
  replicaGroupOf,
  type Stage,
} from '../../kube/index.js';
import { isLooping, SHORT_RUN_MS } from '../health/container-faults.js';
import { isReannotated } from './changes.js';
import type { Examination, Held } from './examination.js';
import type { Draft, Facts } from './rule.js';
import { severityAt } from './stages.js';

/** How many pods a replica group wants, and has. */
export interface Standing {
  readonly pods: readonly Pod[];
  readonly wanted: number;
  readonly ready: number;
}

/** Where no controller was recorded, the pods that are active show how many it wants. */
export function standingOf(state: ClusterState, group: Ref, pods: readonly Pod[] = podsOf(state, group)): Standing {
  let ready = 0;
  let active = 0;
  for (const pod of pods) {
    if (isReady(pod)) ready++;
    if (isActive(pod)) active++;
  }
  const isLeaving =
    state.controller(group)?.deletionDueMs ?? state.get('Namespace', undefined, group.namespace ?? '')?.deletionDueMs;
  return { pods, ready, wanted: isLeaving ? 0 : (desiredOf(state, group) ?? active) };
}

/** Below priority zero a pod holds spare room, or is meant to give way: its troubles are no alarm. */
export function isExpendable(pods: readonly Pod[]): boolean {
  return pods.length > 0 && pods.every(({ spec }) => spec.priority < 0);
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
  { pods }: Standing,
  isShort: (ready: number) => boolean,
  { nowMs }: Examination,
): Draft<Own> | undefined {
  if (!previous || !isShort(pods.filter((pod) => isReady(pod) && !isLooping(pod, nowMs)).length)) return undefined;
  const severity = severityAt(previous.stages, nowMs);
  const stages: Stage[] = severity ? [{ severity, dueMs: nowMs }] : [];
  return { stages, lapsesAtMs: previous.lapsesAtMs ?? nowMs + SHORT_RUN_MS, facts: previous.facts };
}

/** It counts ready pods that are not among these, and there is room for them to be missing. */
function countsOthers(controller: Controller | undefined, pods: readonly Pod[]): boolean {
  const { readyReplicas = 0, desired = 0 } = controller ?? {};
  return readyReplicas > pods.filter(isReady).length && pods.filter(isActive).length < Math.max(readyReplicas, desired);
}

/** A list may hold only some of a workload's pods. Its controller then knows better, or in a rollout its ReplicaSets. */
export function isPartlyListed(state: ClusterState, group: Ref, { pods }: Standing): boolean {
  return (
    countsOthers(state.controller(group), pods) ||
    controllersUnder(state, group).some((each) => each.readyReplicas > 0 && countsOthers(each, podsOf(state, each)))
  );
}
