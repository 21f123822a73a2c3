import { type ClusterState, isDescribed, isPartial, type Pod } from '../kube/index.js';
import { profileOf, type SchedulerProfiles } from './scheduler/profile.js';
import { ABSENT_CLAIM_ANNOTATION, bindingOf, mountsOf } from './volumes.js';

/** Something about a pod that the real scheduler weighs and the simulator cannot. */
export interface Unmodelled {
  /** Follows the names of the pods that it is true of. */
  readonly reason: string;
  /** NOTHING: any prediction is a guess. ZONE: one within the pod's present zone is likely to hold. */
  readonly trust: 'NOTHING' | 'ZONE' | 'MOST';
}

const INLINE_DISKS: readonly string[] = ['awsElasticBlockStore', 'gcePersistentDisk', 'azureDisk', 'rbd', 'iscsi'];

/** A dump shows that it holds a kind only by holding one of it. */
export function isRecorded(state: ClusterState, kind: string): boolean {
  return state.covers(kind) || state.list(kind).length > 0;
}

export function unmodelledIn(state: ClusterState, pod: Pod, profiles: SchedulerProfiles): Unmodelled[] {
  const { schedulerName, hasResourceClaims, schedulingGates, volumeTypes } = pod.spec;
  const found: Unmodelled[] = [];
  const note = (trust: Unmodelled['trust'], reason: string): number => found.push({ trust, reason });
  if (isDescribed(pod)) note('NOTHING', 'it was read from "kubectl describe", which does not show its placement rules');
  if (isPartial(pod)) note('NOTHING', 'only the name, node and requests were recorded, not the rules or the owner');
  if (!profileOf(profiles, pod))
    note('NOTHING', `the scheduler "${schedulerName}" has no profile here, so the default one stands in for it`);
  if (hasResourceClaims) note('NOTHING', 'resource claims are not modelled');
  if (schedulingGates) note('NOTHING', 'scheduling gates hold the pod back until they are removed');
  const mounts = mountsOf(state, pod);
  if (mounts.some(({ claim }) => claim && !claim.volumeName && bindingOf(state, claim) === 'UNKNOWN'))
    note('NOTHING', 'a volume claim is unbound, and where its volume will be is not known');
  const absentClaim = pod.annotations?.[ABSENT_CLAIM_ANNOTATION];
  if (mounts.some(({ claimName, claim, volume }) => !volume && (claim ? claim.volumeName : claimName !== absentClaim)))
    note('ZONE', 'a volume was not recorded, and may be tied to a zone or a node');
  if (volumeTypes?.includes('ephemeral')) note('ZONE', 'provisioning of an ephemeral volume is not modelled');
  if (volumeTypes?.some((type) => INLINE_DISKS.includes(type))) note('ZONE', 'an inline disk may be tied to a zone');
  if (mounts.some(({ volume }) => volume?.csiDriver) && !isRecorded(state, 'CSINode'))
    note('MOST', "no CSINode was recorded, so the nodes' limits on attached volumes are not known");
  return found;
}

export function samplingCaveat(sampled: number): string {
  return (
    `In a cluster of this size the real scheduler scores only the first ${sampled} feasible nodes that it finds, ` +
    'so it may pick a node other than the best.'
  );
}
