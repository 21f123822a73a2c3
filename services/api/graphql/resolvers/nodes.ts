import {
  domainOf,
  nodeRef,
  nodeUsage,
  pressuresOf,
  requestedOn,
  resourcesOf,
  scopes,
  utilizationOf,
  ZONE_LABEL,
} from '../../../kube/index.js';
import { NarrowedState } from '../../access/narrowed-state.js';
import { sequenceSince } from '../../view.js';
import type { Resolvers, SimulatedClusterResolvers } from '../generated/schema.js';
import { manifestField } from '../manifests.js';
import { nodeSamples } from '../node-samples.js';
import { page } from '../paging.js';
import { selecting } from '../selection.js';
import { nodeIn, nodeLastSeen, podIn, recordOf, viewWhereSeen } from '../subjects.js';

const ofAnyCluster: Pick<SimulatedClusterResolvers, 'nodes' | 'node'> = {
  nodes: (view, { selector, ...paging }) =>
    page(view, paging, ({ state }) => state.nodes().filter(selecting(selector)), nodeIn),
  node: (view, { name }) => {
    const node = view.state.node(name);
    return node && nodeIn(view, node);
  },
};

export const resolvers: Resolvers = {
  SimulatedCluster: ofAnyCluster,
  Cluster: {
    ...ofAnyCluster,
    pastNodes: (asked, { since, name, selector, ...paging }) => {
      const isSelected = selecting(selector);
      return page(
        asked,
        paging,
        (view) =>
          view.history
            .lastSeenIn(scopes.kind('Node'), sequenceSince(view, since))
            .filter(({ model }) => (name ?? model.name) === model.name && isSelected(model)),
        nodeLastSeen,
      );
    },
  },
  Node: {
    name: ({ node }) => node.name,
    labels: ({ node }) => node.labels,
    zone: ({ node }) => domainOf(node, ZONE_LABEL),
    ready: ({ node }) => node.ready,
    schedulable: ({ node }) => !node.cordoned,
    pressures: ({ node }) => pressuresOf(node),
    taints: ({ node }) => node.taints,
    allocatable: ({ node }) => resourcesOf(node.allocatable),
    requested: (parent) => requestedOn(NarrowedState.forSums(viewWhereSeen(parent).state), parent.node.name),
    usage: (parent) => nodeUsage(viewWhereSeen(parent).state, parent.node.name),
    utilization: (parent, { basis }) =>
      utilizationOf(NarrowedState.forSums(viewWhereSeen(parent).state), parent.node, basis),
    pods: (parent, paging) =>
      page(viewWhereSeen(parent), paging, ({ state }) => state.named(scopes.podsOn(parent.node.name)), podIn),
    history: ({ view, node, deleted }, { since }) =>
      recordOf(view, node) === undefined
        ? []
        : nodeSamples(view.origin.history, nodeRef(node.name), node.uid, {
            after: sequenceSince(view, since),
            upTo: deleted?.sequence,
          }),
    deletedAt: ({ deleted }) => deleted?.timeMs,
    manifest: ({ view, node }, _arguments, context) => manifestField(view, recordOf(view, node), context),
  },
};
