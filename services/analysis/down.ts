import {
  type ClusterState,
  compareRefs,
  isFinished,
  type Node,
  podSetOf,
  type Ref,
  refOf,
  replicaGroupsOf,
} from '../kube/index.js';
import { silenceOf } from './health/node-doubt.js';
import { isBatch } from './rules/concentration.js';
import { serves, wantsPods } from './spread/index.js';

function isWorkloadDown(state: ClusterState, group: Ref): boolean {
  if (group.kind === 'Job' || group.kind === 'CronJob') return false;
  const pods = podSetOf(state, group);
  return pods.where(serves).size === 0 && pods.where(isBatch).size === 0 && wantsPods(state, group);
}

/** What does not serve at this very moment, for however short a time: nodes first, as they explain workloads. */
export function downIn(state: ClusterState, namespace?: string): Ref[] {
  const isDown = ({ name, ready }: Node): boolean => !ready || silenceOf(state, name) !== undefined;
  const matters = ({ name }: Node): boolean =>
    namespace === undefined || state.podsOn(name).some((pod) => pod.namespace === namespace && !isFinished(pod));
  // Without pods in the record, every workload would seem to have none.
  const groups = state.covers('Pod') ? replicaGroupsOf(state, namespace) : [];
  return [
    ...state.nodes().filter(isDown).filter(matters).map(refOf),
    ...groups.filter((group) => isWorkloadDown(state, group)).sort(compareRefs),
  ];
}
