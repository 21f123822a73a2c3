import { cascadePartsOf, diagnose, downIn } from '../../../analysis/index.js';
import {
  compareRefs,
  domainOf,
  HOSTNAME_LABEL,
  InputError,
  labelValue,
  pressuresOf,
  scopes,
  utilizationOf,
  ZONE_LABEL,
} from '../../../kube/index.js';
import { sequenceSince, type View } from '../../view.js';
import { clusterMapOf } from '../cluster-map.js';
import type { HealthCount, PodHealth, Resolvers } from '../generated/schema.js';
import { page } from '../paging.js';
import type { ClusterMapParent, MapPod, MapPodsParent } from '../parents/overview.js';
import { namespacesIn, searchNames } from '../search.js';

const MOST_BUCKETS = 500;

function healthCounts(pods: readonly MapPod[]): HealthCount[] {
  const counts = new Map<PodHealth, number>();
  for (const { health } of pods) counts.set(health, (counts.get(health) ?? 0) + 1);
  return [...counts].map(([health, count]) => ({ health, count })).sort((a, b) => b.count - a.count);
}

function podsOn(map: ClusterMapParent, nodeName?: string): MapPodsParent {
  return { map, nodeName, pods: map.podsOn(nodeName) };
}

function isSilent({ state }: View, nodeName: string): boolean {
  return state.get('NodeSilence', undefined, nodeName) !== undefined;
}

export const resolvers: Resolvers = {
  SimulatedCluster: { map: clusterMapOf },
  Cluster: {
    map: clusterMapOf,
    search: (view, { text, since, first, allKinds }, context) =>
      searchNames(view.history, text, sequenceSince(view, since), allKinds, context.namespacesOf(view)).slice(0, first),
    namespaces: (view, _arguments, context) => context.namespacesOf(view) ?? namespacesIn(view.history),
    down: (asked, { namespace, ...paging }) =>
      page(
        asked,
        paging,
        ({ state }) => downIn(state, namespace),
        (view, subject) => ({ view, diagnosis: diagnose(view.history, subject, view.nowMs) }),
      ),
    activity: (view, { since, buckets }) => {
      if (buckets < 1 || buckets > MOST_BUCKETS) throw new InputError(`"buckets" must be from 1 to ${MOST_BUCKETS}.`);
      const { history } = view;
      const start = history.at(sequenceSince(view, since) ?? history.start.sequence).position;
      const fromMs = Math.min(Math.max(since?.time ?? 0, start.timeMs), history.position.timeMs);
      const bucketMs = (history.position.timeMs - fromMs) / buckets;
      const ends = Array.from(
        { length: buckets },
        (_, index) => (history.positionAt(Math.round(fromMs + bucketMs * (index + 1))) ?? start).sequence,
      );
      return ends.map((end, index) => end - (ends[index - 1] ?? start.sequence));
    },
  },
  Diagnosis: {
    cascades: ({ view, diagnosis }, { since }) =>
      cascadePartsOf(view.history, diagnosis.subject, sequenceSince(view, since)).map(({ cascade, culprit }) => ({
        cascade: { view, cascade },
        culprit,
      })),
  },
  Node: { silent: ({ view, node, deleted }) => !deleted && isSilent(view, node.name) },
  ClusterMap: {
    nodes: (map) => map.view.state.nodes().map((node) => ({ map, node })),
    unplaced: (map) => podsOn(map),
    podCount: ({ view }) => view.state.named(scopes.kind('Pod')).length,
    health: (map) => healthCounts(map.pods()),
  },
  MapNode: {
    name: ({ node }) => node.name,
    hostname: ({ node }) => labelValue(node.labels, HOSTNAME_LABEL),
    zone: ({ node }) => domainOf(node, ZONE_LABEL),
    ready: ({ node }) => node.ready,
    schedulable: ({ node }) => !node.cordoned,
    silent: ({ map, node }) => isSilent(map.view, node.name),
    pressures: ({ node }) => pressuresOf(node),
    utilization: ({ map: { view }, node }, { basis }) => {
      // One read of all pods costs less than one for each node.
      view.state.pods();
      return utilizationOf(view.state, node, basis);
    },
    pods: ({ map, node }) => podsOn(map, node.name),
  },
  MapPods: {
    health: ({ pods }) => healthCounts(pods),
    countIn: ({ map, pods }, { namespace, workload }) =>
      pods.filter(
        ({ pod }) => pod.namespace === namespace && (workload === undefined || workload === map.workloadOf(pod)),
      ).length,
    rows: ({ map, pods, nodeName }, { mostPods }, { allowance }) => {
      if (map.pods().length > mostPods) return null;
      allowance.spendValues(pods.length);
      return [...pods, ...map.departedFrom(nodeName).map((pod) => ({ pod, health: 'GONE' }))]
        .sort((a, b) => compareRefs(a.pod, b.pod))
        .map(({ pod, health }) => [pod.namespace, pod.name, map.workloadOf(pod), health]);
    },
  },
};
