import type { Evidence, Pod, Position, Ref } from '../../kube/index.js';
import type { SpreadCause } from '../disruptions/index.js';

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
