import type { Change, ClusterState, Mark } from '../../kube/index.js';

/** Called for every change, listed ones too, with the state after it. */
export function marksOf(_change: Change, _state: ClusterState): Pick<Mark, 'topic' | 'key' | 'data'>[] {
  return [];
}
