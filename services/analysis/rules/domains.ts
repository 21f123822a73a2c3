import { type ClusterState, domainOf, HOSTNAME_LABEL } from '../../kube/index.js';

/** A pod's host is known even where nodes were not recorded. */
export function domainNamed(state: ClusterState, nodeName: string, topologyKey: string): string | undefined {
  if (topologyKey === HOSTNAME_LABEL) return nodeName;
  const node = state.node(nodeName);
  return node && domainOf(node, topologyKey);
}
