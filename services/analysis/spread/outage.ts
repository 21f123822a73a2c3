import { type Evidence, formatDuration, listOf, type Pod, type Position, type Ref } from '../../kube/index.js';
import type { Life, SpreadCause } from '../disruptions/index.js';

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
  return listOf(spent);
}
