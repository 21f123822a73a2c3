import { bareKind, customGroupOf, desiredOf, findWorkload, isReady, podsOf, workloadsOf } from '../../../kube/index.js';
import type { Resolvers, SimulatedClusterResolvers } from '../generated/schema.js';
import { page } from '../paging.js';
import { podIn, workloadIn } from '../subjects.js';

const ofAnyCluster: Pick<SimulatedClusterResolvers, 'workloads' | 'workload'> = {
  workloads: (view, { namespace, ...paging }) =>
    page(view, paging, ({ state }) => workloadsOf(state, namespace), workloadIn),
  workload: (view, { namespace, name }) => {
    const workload = findWorkload(view.state, namespace, name);
    return workload && workloadIn(view, workload);
  },
};

export const resolvers: Resolvers = {
  SimulatedCluster: ofAnyCluster,
  Cluster: ofAnyCluster,
  Workload: {
    kind: ({ workload }) => bareKind(workload.kind),
    group: ({ workload }) => customGroupOf(workload.kind),
    namespace: ({ workload }) => workload.namespace ?? '',
    name: ({ workload }) => workload.name,
    desired: ({ view, workload }) => desiredOf(view.state, workload),
    ready: ({ view, workload }) => podsOf(view.state, workload).filter(isReady).length,
    pods: ({ view, workload }, paging) => page(view, paging, ({ state }) => podsOf(state, workload), podIn),
  },
};
