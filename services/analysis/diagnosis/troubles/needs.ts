import {
  type ClusterState,
  CORDON_TAINT,
  formatBytes,
  isTolerated,
  labelValue,
  matchesNodeTerm,
  type Node,
  type NodeSelectorTerm,
  type Pod,
  type PodSpec,
  repellingTaint,
  selectsNode,
} from '../../../kube/index.js';

/** What a pod asks of a node, other pods aside. It names no pod, so those of many workloads have equal ones. */
export interface Needs extends Pick<PodSpec, 'nodeSelector' | 'requiredNodeTerms' | 'tolerations' | 'requests'> {
  /** Those of its required spread constraints. */
  readonly topologyKeys: readonly string[];
  /** For each volume that not every node reaches, the terms of which one must match. */
  readonly volumeTerms: readonly (readonly NodeSelectorTerm[])[];
}

export function needsOf(state: ClusterState, { namespace, spec }: Pod): Needs {
  const { nodeSelector, requiredNodeTerms, tolerations, requests, spreadConstraints = [], claimNames = [] } = spec;
  const topologyKeys = spreadConstraints.flatMap(({ required, topologyKey }) => (required ? topologyKey : []));
  const volumeTerms = claimNames.flatMap((claimName) => {
    const { volumeName = '' } = state.get('PersistentVolumeClaim', namespace, claimName) ?? {};
    const { nodeTerms } = state.get('PersistentVolume', undefined, volumeName) ?? {};
    return nodeTerms ? [nodeTerms] : [];
  });
  return { nodeSelector, requiredNodeTerms, tolerations, requests, topologyKeys, volumeTerms };
}

/** Whether it is the right kind of node: by labels, topology and the place of the volumes. */
export function suits(needs: Needs, node: Node): boolean {
  return (
    selectsNode(needs, node) &&
    needs.topologyKeys.every((key) => labelValue(node.labels, key) !== undefined) &&
    needs.volumeTerms.every((terms) => terms.some((term) => matchesNodeTerm(term, node)))
  );
}

export function isOpenTo(needs: Needs, node: Node): boolean {
  return !repellingTaint(needs, node) && (!node.cordoned || isTolerated(needs, CORDON_TAINT));
}

export function isBigEnough({ requests }: Needs, { allocatable }: Node): boolean {
  return Object.entries(requests).every(([resource, amount = 0]) => amount <= (allocatable[resource] ?? 0));
}

export function amountText(resource: string, amount: number): string {
  if (resource === 'cpu') return amount % 1000 ? `${amount}m` : `${amount / 1000}`;
  return resource === 'memory' || resource === 'ephemeral-storage' ? formatBytes(amount) : `${amount}`;
}
