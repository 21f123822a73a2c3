import { type ClusterState, InputError, listOf, matches, type Node, type Pod, parseSelector } from '../kube/index.js';

export interface PodName {
  readonly namespace: string;
  readonly name: string;
}

const MOST_NAMES_SHOWN = 8;

export function requireNode(state: ClusterState, name: string): Node {
  const node = state.node(name);
  if (node) return node;
  const names = state.nodes().map((each) => each.name);
  const hint = names.length > 0 ? `It has ${listOf(names, MOST_NAMES_SHOWN)}.` : 'No node was recorded.';
  throw new InputError(`No node "${name}" in the cluster at this position. ${hint}`);
}

export function requirePod(state: ClusterState, { namespace, name }: PodName): Pod {
  const pod = state.pod(namespace, name);
  if (pod) return pod;
  const names = state.pods(namespace).map((each) => each.name);
  const hint = names.length > 0 ? `It has ${listOf(names, MOST_NAMES_SHOWN)}.` : 'It has no pods: check its name.';
  throw new InputError(`No pod "${name}" in namespace "${namespace}" at this position. ${hint}`);
}

/** An empty selector is refused: it is more often an unset variable than a wish for every node. */
export function requireNodesMatching(state: ClusterState, selector: string): Node[] {
  const parsed = parseSelector(selector);
  const nodes = parsed.length > 0 ? state.nodes().filter(({ labels }) => matches(parsed, labels)) : [];
  if (nodes.length > 0) return nodes;
  const example = state.node(selector)
    ? `kubernetes.io/hostname=${state.node(selector)?.labels['kubernetes.io/hostname'] ?? selector}`
    : 'topology.kubernetes.io/zone=zone-a';
  throw new InputError(`The selector "${selector}" matches no node. Select by label, such as "${example}".`);
}
