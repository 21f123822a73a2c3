import {
  type ClusterState,
  HOSTNAME_LABEL,
  isActive,
  labelValue,
  type Node,
  type Pod,
  qualifiedName,
  selectorOfLabels,
  type Volume,
  ZONE_LABEL,
} from '../kube/index.js';
import type { Sandbox } from './sandbox.js';
import { mountsOf, volumesOn, type WaitingClaim, waitingClaimsOf } from './volumes.js';

/** The labels that tie a new volume to its place: those that its driver names, or else those of the class's volumes. */
function topologyKeysOf(state: ClusterState, { storageClass }: WaitingClaim, node: Node): readonly string[] {
  const driver = state
    .get('CSINode', undefined, node.name)
    ?.drivers.find((each) => each.name === storageClass.provisioner);
  if (driver) return driver.topologyKeys;
  const sibling = state.list('PersistentVolume').find(({ className }) => className === storageClass.name);
  if (sibling) return sibling.nodeTerms?.[0]?.labels.map(({ key }) => key) ?? [];
  return [ZONE_LABEL in node.labels ? ZONE_LABEL : HOSTNAME_LABEL];
}

function provision(sandbox: Sandbox, waiting: WaitingClaim, node: Node): Volume {
  const { claim, storageClass } = waiting;
  const keys = topologyKeysOf(sandbox.state, waiting, node);
  const labels = selectorOfLabels(Object.fromEntries(keys.map((key) => [key, labelValue(node.labels, key) ?? null])));
  const uid = `simulated-${sandbox.nextSerial()}`;
  return {
    kind: 'PersistentVolume',
    name: `pvc-${uid}`,
    uid,
    ...sandbox.state.position,
    labels: {},
    nodeTerms: labels.length > 0 ? [{ labels, fields: [] }] : undefined,
    csiDriver: storageClass.provisioner,
    className: storageClass.name,
    capacityBytes: claim.requestedBytes,
    accessModes: claim.accessModes,
  };
}

/** Binds the claims that waited for this pod, which ties its successors to the same place. */
export function bindClaims(sandbox: Sandbox, pod: Pod, nodeName: string): void {
  const node = pod.spec.claimNames && sandbox.state.node(nodeName);
  if (!node) return;
  const waiting = waitingClaimsOf(sandbox.state, pod);
  const volumes = volumesOn(node, waiting);
  for (const [at, each] of volumes ? waiting.entries() : []) {
    const volume = volumes?.[at] ?? provision(sandbox, each, node);
    sandbox.put({ ...volume, claimedBy: qualifiedName(each.claim) });
    sandbox.put({ ...each.claim, volumeName: volume.name, phase: 'Bound' });
  }
}

/**
 * Why a placed pod cannot start: the scheduler lets a ReadWriteOnce disk be wanted on two nodes, but it attaches to one.
 * Upstream: `IsMultiAttachAllowed`, pkg/volume/util/util.go.
 */
export function attachConflict({ state, snapshot }: Sandbox, pod: Pod, nodeName: string): string | undefined {
  for (const { claimName, volume } of mountsOf(state, pod)) {
    if (!volume?.csiDriver || !volume.accessModes?.length || volume.accessModes.some((mode) => mode.endsWith('Many')))
      continue;
    for (const user of snapshot.pods.usersOf(pod.namespace, claimName))
      if (user.nodeName !== nodeName && isActive(user) && user.phase === 'Running')
        return `its ReadWriteOnce claim ${claimName} is attached to ${user.nodeName} for ${user.name}`;
  }
  return undefined;
}
