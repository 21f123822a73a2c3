import { type ClusterState, isActive, isReady, keyOf, type Pod, podsOf, type Ref } from '../kube/index.js';

export interface Replicas {
  /** The names of the owners of its active pods: more than one during a rollout. */
  readonly revisions: readonly (string | undefined)[];
  readonly ready: readonly Pod[];
}

export type ReplicaReader = (workload: Ref) => Replicas;

/** For questions about many pods. It reads each workload once, and so is good only while the state stays as it is. */
export function replicaReader(state: ClusterState): ReplicaReader {
  const known = new Map<string, Replicas>();
  return (workload) => {
    let replicas = known.get(keyOf(workload));
    if (!replicas) {
      const pods = podsOf(state, workload);
      const revisions = [...new Set(pods.filter(isActive).map(({ owner }) => owner?.name))];
      replicas = { revisions, ready: pods.filter(isReady) };
      known.set(keyOf(workload), replicas);
    }
    return replicas;
  };
}
