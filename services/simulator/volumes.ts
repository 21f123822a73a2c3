import type { Claim, ClusterState, Pod, Volume } from '../kube/index.js';

export interface Mount {
  readonly claimName: string;
  /** Absent when it was not recorded. */
  readonly claim?: Claim;
  /** Absent when the claim is unbound, or its volume was not recorded. */
  readonly volume?: Volume;
}

export function mountsOf(state: ClusterState, pod: Pod): Mount[] {
  return (pod.spec.claimNames ?? []).map((claimName) => {
    const claim = state.get('PersistentVolumeClaim', pod.namespace, claimName);
    const volume = claim?.volumeName ? state.get('PersistentVolume', undefined, claim.volumeName) : undefined;
    return { claimName, claim, volume };
  });
}
