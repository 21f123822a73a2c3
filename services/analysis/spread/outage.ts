import {
  type ClusterState,
  desiredOf,
  type Evidence,
  formatDuration,
  isActive,
  isControllerKind,
  isReady,
  listOf,
  type Pod,
  type Position,
  podsOf,
  type Ref,
} from '../../kube/index.js';
import type { Life, SpreadCause } from '../disruptions/index.js';
import { isBatch } from '../rules/concentration.js';

export interface OutagePhases {
  readonly uncreatedSeconds: number;
  readonly unscheduledSeconds: number;
  readonly startingSeconds: number;
}

/** A group that had ready pods has none, while a controller of it wants some. */
export interface Outage {
  readonly subject: Ref;
  readonly fromMs: number;
  /** Absent while it lasts. */
  readonly toMs?: number;
  readonly seconds: number;
  /** It ended because no pod was wanted any more: nothing recovered. */
  readonly abandoned: boolean;
  /** Pods that were created during it, well before the one that ended it, and did not become ready first. */
  readonly failedReplacements: number;
  /** Where the time went, for the pod that ended it. */
  readonly phases?: OutagePhases;
  readonly cause: SpreadCause;
  readonly summary: string;
  /** The record at which it began. */
  readonly onset: Position;
  /** The last pod that was ready, as that record shows it. */
  readonly lastPod: Pod;
  readonly evidence: readonly Evidence[];
  readonly caveats: readonly string[];
}

/** With `wantsPods`, the one definition of an outage: for the finding, for spread history and for the postmortem. */
export function serves(pod: Pod): boolean {
  return isReady(pod) && !isBatch(pod);
}

/** Where a controller is only named, its pods show that it wants some. */
export function wantsPods(state: ClusterState, owner: Ref): boolean {
  if (state.get('Namespace', undefined, owner.namespace ?? '')?.deletionDueMs !== undefined) return false;
  const controller = state.controller(owner);
  if (controller) return controller.deletionDueMs === undefined && Boolean(controller.desired);
  if (isControllerKind(owner.kind) && state.covers(owner.kind)) return false;
  const desired = desiredOf(state, owner);
  return desired === undefined ? podsOf(state, owner).some((pod) => isActive(pod) || pod.disruption) : desired > 0;
}

/** The phases add up to the outage. What the pod had done before it began counts for nothing. */
export function phasesOf(fromMs: number, { first, bound }: Life, readyMs: number): OutagePhases {
  const createdMs = Math.max(first.timeMs, fromMs);
  const boundMs = Math.max(bound?.timeMs ?? readyMs, createdMs);
  return {
    uncreatedSeconds: (createdMs - fromMs) / 1000,
    unscheduledSeconds: (boundMs - createdMs) / 1000,
    startingSeconds: (readyMs - boundMs) / 1000,
  };
}

/** `0.2s to be created, 51s to get a node and 8s to start`. */
export function describePhases(phases: OutagePhases): string {
  const parts = [
    [phases.uncreatedSeconds, 'to be created'],
    [phases.unscheduledSeconds, 'to get a node'],
    [phases.startingSeconds, 'to start'],
  ] as const;
  const spent = parts.flatMap(([seconds, what]) => (seconds > 0 ? `${formatDuration(seconds * 1000)} ${what}` : []));
  return listOf(spent) || 'no time';
}
