import {
  type Change,
  HOUR_MS,
  isActive,
  isReady,
  MINUTE_MS,
  ownerRef,
  type Pod,
  podsOf,
  type Ref,
  scopes,
} from '../../kube/index.js';
import { changesUntil } from '../disruptions/index.js';
import { containerFaultOf, hasBeenReady, isLooping } from '../health/container-faults.js';
import { isBatch } from '../rules/concentration.js';
import { type FailureCourse, PATIENCE_MS, type Trouble } from './assessment.js';
import type { Inquiry } from './inquiry.js';
import { CROWDED } from './pod-concerns.js';
import { outdatedTest } from './rollout.js';

const MOST_CHANGES_READ = 100;
const MOST_PREDECESSORS = 10;
/** A failing pod that is replaced within this time hands its failure on. It also spans one batch of creations. */
const HANDOVER_MS = 10_000;

function endsSteadyService({ model, before, timeMs }: Change<Pod>): boolean {
  return (
    !model.readyCondition && before?.readyCondition === true && timeMs - (before.readyChangedAtMs ?? 0) >= MINUTE_MS
  );
}

/** When a pod's present trouble began: at its creation, unless it has served steadily since. */
function failingSinceMs(pod: Pod, { history }: Inquiry): number {
  const isEnough = (change: Change<Pod>, index: number): boolean =>
    change.type === 'ADDED' || index === MOST_CHANGES_READ || endsSteadyService(change);
  const changes = changesUntil(history, pod, { newestFirst: true }, isEnough);
  const first = changes.at(-1);
  if (first && endsSteadyService(first)) return first.timeMs;
  if (first?.type === 'ADDED' && !first.listed) return first.timeMs;
  const earliest = first?.model ?? pod;
  return Math.min(
    (hasBeenReady(earliest) ? earliest.readyChangedAtMs : earliest.createdAtMs) ?? Infinity,
    earliest.timeMs,
  );
}

function startedWell(pod: Pod, nowMs: number): boolean {
  if (isBatch(pod)) return pod.phase === 'Succeeded';
  if (isReady(pod)) return !isLooping(pod, nowMs);
  return (
    hasBeenReady(pod) &&
    (pod.containers.every(({ restarts }) => restarts === 0) ? !isActive(pod) || !containerFaultOf(pod) : false)
  );
}

/** A new revision that fails like the one before it goes on with the same failure. */
function onsetAmong(past: readonly Change<Pod>[], firstMs: number, inquiry: Inquiry): number {
  const failed = past
    .filter(({ model }) => !startedWell(model, inquiry.nowMs))
    .map(({ model, type, timeMs }) => ({ model, endMs: type === 'DELETED' ? timeMs : inquiry.nowMs }))
    .filter(({ model, endMs }) => containerFaultOf(model) || endMs - (model.createdAtMs ?? endMs) > HANDOVER_MS)
    .sort((a, b) => b.endMs - a.endMs || (a.model.createdAtMs ?? 0) - (b.model.createdAtMs ?? 0));
  let onsetMs = firstMs;
  let read = 0;
  for (const { model, endMs } of failed)
    if (endMs + HANDOVER_MS >= onsetMs && (model.createdAtMs ?? 0) < onsetMs && read++ < MOST_PREDECESSORS)
      onsetMs = Math.min(onsetMs, failingSinceMs(model, inquiry));
  return onsetMs;
}

function latest(timesMs: readonly (number | undefined)[]): number {
  return timesMs.reduce<number>((most, each) => Math.max(most, each ?? 0), 0);
}

/** `pod` has the trouble, unless it is that of pods that were never made. */
export function courseOf(
  group: Ref | undefined,
  pod: Pod | undefined,
  trouble: Trouble,
  inquiry: Inquiry,
): FailureCourse {
  const { history, state, nowMs } = inquiry;
  const firstMs = trouble.sinceMs ?? (pod ? failingSinceMs(pod, inquiry) : nowMs);
  const lookBack = history.positionAt(firstMs - (pod ? HOUR_MS : PATIENCE_MS))?.sequence ?? 0;
  const past = group ? history.lastSeenIn(scopes.podsOwnedBy(group), lookBack) : [];
  const onsetMs = pod && trouble.sinceMs === undefined ? onsetAmong(past, firstMs, inquiry) : firstMs;
  // Where room ran out, the pods of the same batch or rollout that did get in prove nothing.
  const untilMs = CROWDED.includes(trouble.topic) ? onsetMs - HANDOVER_MS : Infinity;
  const servedFirst = pod && firstMs - (pod.createdAtMs ?? firstMs) >= MINUTE_MS && hasBeenReady(pod) ? [pod] : [];
  const all = past.map(({ model }) => model);
  const isOutdated = group && untilMs < Infinity ? outdatedTest(state, group, all) : undefined;
  const isRollingOut = isOutdated && group && podsOf(state, group).some((each) => isActive(each) && isOutdated(each));
  const good = [...all.filter((each) => startedWell(each, nowMs)), ...servedFirst].filter(
    (each) => (each.createdAtMs ?? 0) < untilMs && (!isRollingOut || isOutdated(each)),
  );
  const templateMs = ({ owner, namespace, createdAtMs }: Pod): number | undefined =>
    owner?.kind === 'ReplicaSet' ? state.controller(ownerRef(owner, namespace))?.createdAtMs : createdAtMs;
  return {
    onsetMs,
    goodStartMs: latest(good.map(({ createdAtMs }) => createdAtMs)),
    goodTemplateMs: latest(good.map(templateMs)),
    servedFromMs: servedFirst[0]?.createdAtMs,
  };
}
