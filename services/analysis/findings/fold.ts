import type { Change, Condition, History, Ref } from '../../kube/index.js';

/** The conditions that hold just before a change, due or not, lapsed or not. Lists are sorted by id. */
export interface OpenConditions {
  about(subject: Ref): readonly Condition[];
  ofKind(kind: string): readonly Condition[];
}

/** A new version of a condition, or its end when `condition` is absent. */
export interface ConditionUpdate {
  readonly id: string;
  readonly condition?: Condition;
}

export type Thresholds = Readonly<Record<string, number>>;

export const DEFAULT_THRESHOLDS: Thresholds = {};

/**
 * Called after each change, or once after a run of listed ones with each object's net change. `history` ends at the
 * record being folded and has its marks. Its `state` is in memory; the rest of it reads the disk.
 */
export function reexamine(
  _changes: readonly Change[],
  _history: History,
  _open: OpenConditions,
  _thresholds: Thresholds,
): ConditionUpdate[] {
  return [];
}
