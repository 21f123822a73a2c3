import type { ClusterState } from './cluster-state.js';
import type { Node, Taint } from './node.js';
import type { NodeSelectorTerm, PlacementRules, PodAffinityTerm, Toleration } from './placement-rules.js';
import type { Pod } from './pod.js';
import { matches } from './selector.js';

export const CORDON_TAINT: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';

const AUTOSCALER_TAINT_KEYS: readonly string[] = [
  'ToBeDeletedByClusterAutoscaler',
  'karpenter.sh/disrupted',
  'karpenter.sh/disruption',
];

/** An autoscaler is taking the node away. */
export function isScalingDown(node: Node): boolean {
  return node.taints.some(({ key }) => AUTOSCALER_TAINT_KEYS.includes(key));
}

export function tolerates(toleration: Toleration, taint: Taint): boolean {
  if (toleration.effect && toleration.effect !== taint.effect) return false;
  if (toleration.key && toleration.key !== taint.key) return false;
  return (
    toleration.operator === 'Exists' ||
    ((toleration.operator ?? 'Equal') === 'Equal' && toleration.value === taint.value)
  );
}

export function isTolerated(rules: PlacementRules, taint: Taint): boolean {
  return rules.tolerations?.some((toleration) => tolerates(toleration, taint)) ?? false;
}

/** The first taint that keeps such a pod from being scheduled on the node. */
export function repellingTaint(rules: PlacementRules, node: Node): Taint | undefined {
  return node.taints.find((taint) => taint.effect !== 'PreferNoSchedule' && !isTolerated(rules, taint));
}

/** An empty term matches no node. */
export function matchesNodeTerm({ labels, fields }: NodeSelectorTerm, node: Node): boolean {
  if (labels.length + fields.length === 0) return false;
  return matches(labels, node.labels) && (fields.length === 0 || matches(fields, { 'metadata.name': node.name }));
}

/** `nodeSelector` and required node affinity. */
export function selectsNode({ nodeSelector, requiredNodeTerms }: PlacementRules, node: Node): boolean {
  return (
    (!nodeSelector || matches(nodeSelector, node.labels)) &&
    (requiredNodeTerms?.some((term) => matchesNodeTerm(term, node)) ?? true)
  );
}

/** A new pod with these rules could go there, capacity aside. */
export function isEligible(rules: PlacementRules, node: Node): boolean {
  return node.ready && !node.cordoned && selectsNode(rules, node) && !repellingTaint(rules, node);
}

/** Whether it says which namespaces it looks at. Otherwise that is its own pod's. */
export function crossesNamespaces({ namespaces, namespaceSelector }: PodAffinityTerm): boolean {
  return namespaces !== undefined || namespaceSelector !== undefined;
}

/** Whether a term of a pod in `ownNamespace` looks at pods in `namespace`. */
export function termReaches(
  state: ClusterState,
  term: PodAffinityTerm,
  ownNamespace: string,
  namespace: string,
): boolean {
  if (!crossesNamespaces(term)) return namespace === ownNamespace;
  if (term.namespaces?.includes(namespace)) return true;
  const labels = state.get('Namespace', undefined, namespace)?.labels ?? { [NAMESPACE_NAME_LABEL]: namespace };
  // The stand-in of a namespace has its real name only in this label.
  if (term.namespaces?.includes(labels[NAMESPACE_NAME_LABEL] ?? namespace)) return true;
  return matches(term.namespaceSelector, labels);
}

/** Whether a term of a pod in `ownNamespace` means the pod `other`, wherever the two are. */
export function termSelects(state: ClusterState, term: PodAffinityTerm, ownNamespace: string, other: Pod): boolean {
  return matches(term.selector, other.labels) && termReaches(state, term, ownNamespace, other.namespace);
}
