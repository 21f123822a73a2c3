import {
  type Claim,
  type ClusterState,
  matches,
  type Node,
  type NodeSelectorTerm,
  type Pod,
  qualifiedName,
  type StorageClass,
  scopes,
  type Volume,
} from '../kube/index.js';

export interface Mount {
  readonly claimName: string;
  /** Absent when it was not recorded. */
  readonly claim?: Claim;
  /** Absent when the claim is unbound, or its volume was not recorded. */
  readonly volume?: Volume;
}

/** On a pod made from a manifest: a claim that it names and that is known not to exist. */
export const ABSENT_CLAIM_ANNOTATION = 'cluster-twin/absent-claim';

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';
const NO_MOUNTS: readonly Mount[] = [];

export function mountsOf(state: ClusterState, pod: Pod): readonly Mount[] {
  const mounts = pod.spec.claimNames?.map((claimName) => {
    const claim = state.get('PersistentVolumeClaim', pod.namespace, claimName);
    const volume = claim?.volumeName ? state.get('PersistentVolume', undefined, claim.volumeName) : undefined;
    return { claimName, claim, volume };
  });
  return mounts ?? NO_MOUNTS;
}

/** The scheduler checks a volume's terms against the node's labels alone, so `matchFields` restricts nothing. */
export function reaches(terms: readonly NodeSelectorTerm[] | undefined, node: Node): boolean {
  return terms?.some(({ labels, fields }) => labels.length + fields.length > 0 && matches(labels, node.labels)) ?? true;
}

/** Of several default classes the newest counts. Upstream: `GetDefaultClass`, pkg/volume/util/storageclass.go. */
export function storageClassFor(state: ClusterState, { className }: Claim): StorageClass | undefined {
  if (className !== undefined) return state.get('StorageClass', undefined, className);
  const defaults = state.list('StorageClass').filter(({ isDefault }) => isDefault);
  return defaults.sort((a, b) => (b.createdAtMs ?? 0) - (a.createdAtMs ?? 0))[0];
}

/** The volumes that exist and would do, smallest first. Upstream: `FindMatchingVolume`, k8s.io/component-helpers. */
export function freeVolumesFor(state: ClusterState, claim: Claim): Volume[] {
  const className = storageClassFor(state, claim)?.name ?? claim.className ?? '';
  const byClaim = state.setOf(scopes.kind('PersistentVolume')).by(claimantOf);
  const reserved = byClaim.get(qualifiedName(claim)).list();
  const suits = (volume: Volume): boolean =>
    (volume.className ?? '') === className &&
    volume.deletionDueMs === undefined &&
    volume.isBlock === claim.isBlock &&
    (volume.capacityBytes ?? 0) >= (claim.requestedBytes ?? 0) &&
    claim.accessModes.every((mode) => volume.accessModes?.includes(mode)) &&
    matches(claim.selector ?? [], volume.labels);
  if (reserved.length > 0) return [...reserved];
  const free = byClaim.get('').list().filter(suits);
  return free.sort((a, b) => (a.capacityBytes ?? 0) - (b.capacityBytes ?? 0));
}

function claimantOf({ claimedBy }: Volume): string {
  return claimedBy ?? '';
}

/**
 * What becomes of an unbound claim. WITH_POD: it binds where its first pod is placed. NEVER: nothing provides for it.
 * UNKNOWN: its provisioner chooses a place by itself, or its class was not recorded.
 */
export function bindingOf(state: ClusterState, claim: Claim): 'WITH_POD' | 'NEVER' | 'UNKNOWN' {
  const storageClass = storageClassFor(state, claim);
  if (storageClass?.waitsForConsumer) return 'WITH_POD';
  if (storageClass?.provisioner || !state.covers('StorageClass') || !state.covers('PersistentVolume')) return 'UNKNOWN';
  return freeVolumesFor(state, claim).length > 0 ? 'UNKNOWN' : 'NEVER';
}

/** An unbound claim that waits for its first consumer, and what it could be given. */
export interface WaitingClaim {
  readonly claim: Claim;
  readonly storageClass: StorageClass;
  readonly freeVolumes: readonly Volume[];
}

/** Smallest first, the order in which the scheduler serves them. */
export function waitingClaimsOf(state: ClusterState, pod: Pod): WaitingClaim[] {
  const waiting = mountsOf(state, pod).flatMap(({ claim }) => {
    const storageClass = claim && !claim.volumeName ? storageClassFor(state, claim) : undefined;
    return claim && storageClass?.waitsForConsumer
      ? { claim, storageClass, freeVolumes: freeVolumesFor(state, claim) }
      : [];
  });
  return waiting.sort((a, b) => (a.claim.requestedBytes ?? 0) - (b.claim.requestedBytes ?? 0));
}

/**
 * For each claim the volume that it would get on the node, or undefined where one would be provisioned. Undefined as a
 * whole when some claim can have neither. Upstream: pkg/scheduler/framework/plugins/volumebinding/binder.go.
 */
export function volumesOn(node: Node, waiting: readonly WaitingClaim[]): (Volume | undefined)[] | undefined {
  const chosen: (Volume | undefined)[] = [];
  for (const { claim, storageClass, freeVolumes } of waiting) {
    const selected = claim.annotations?.[SELECTED_NODE];
    if (selected !== undefined && selected !== node.name) return undefined;
    const volume = freeVolumes.find((each) => !chosen.includes(each) && reaches(each.nodeTerms, node));
    if (!volume && !(storageClass.provisioner && reaches(storageClass.allowedTopologies, node))) return undefined;
    chosen.push(volume);
  }
  return chosen;
}

/** As admission stores a claim that names no class. */
export function withDefaultClass(state: ClusterState, claim: Claim): Claim {
  return { ...claim, className: claim.className ?? storageClassFor(state, claim)?.name };
}
