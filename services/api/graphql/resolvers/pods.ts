import { podHealth, podRestarts } from '../../../analysis/index.js';
import {
  type Change,
  type History,
  isFinished,
  isReady,
  isStandIn,
  isTerminating,
  nodeRef,
  type Pod,
  podUsage,
  qosClassOf,
  resourcesOf,
  type Scope,
  scopes,
  workloadOf,
} from '../../../kube/index.js';
import { sequenceSince } from '../../view.js';
import type { Resolvers, SimulatedClusterResolvers } from '../generated/schema.js';
import { manifestField } from '../manifests.js';
import { keptPage, page } from '../paging.js';
import { selecting } from '../selection.js';
import {
  changeIn,
  nodeIn,
  nodeLastSeen,
  podIn,
  podLastSeen,
  recordOf,
  viewWhereSeen,
  workloadIn,
} from '../subjects.js';

interface PodFilter {
  readonly namespace?: string;
  readonly name?: string;
  readonly uid?: string;
  readonly node?: string;
  readonly selector?: string;
}

/** The smallest index that holds all the pods asked for. */
function scopeOf({ namespace, node }: PodFilter): Scope<Pod> {
  return node === undefined ? scopes.kind('Pod', namespace) : scopes.podsOn(node);
}

function passing({ namespace, name, uid, selector }: PodFilter): (pod: Pod) => boolean {
  const isSelected = selecting(selector);
  return (pod) =>
    (namespace ?? pod.namespace) === pod.namespace &&
    (name ?? pod.name) === pod.name &&
    (uid ?? pod.uid) === pod.uid &&
    isSelected(pod);
}

function pastPods(
  history: History,
  filter: PodFilter,
  since: number | undefined,
  within?: readonly string[],
): Change<Pod>[] {
  const passes = passing(filter);
  const { namespace, name, node } = filter;
  if (within && namespace === undefined && node === undefined)
    return within.flatMap((each) => pastPods(history, { ...filter, namespace: each }, since));
  if (namespace === undefined || name === undefined || node !== undefined)
    return history.lastSeenIn(scopeOf(filter), since).filter(({ model }) => passes(model) && !isStandIn(model));
  const lastByUid = new Map(history.changesTo({ kind: 'Pod', namespace, name }).map((last) => [last.model.uid, last]));
  return [...lastByUid.values()].filter(
    ({ type, sequence, model }) => passes(model) && (type !== 'DELETED' || sequence > (since ?? 0)),
  );
}

const ofAnyCluster: Pick<SimulatedClusterResolvers, 'pods' | 'pod'> = {
  pods: (asked, { health, first, after, ...filter }) => {
    const passes = passing(filter);
    return page(
      asked,
      { first, after },
      (view) =>
        view.state
          .named(scopeOf(filter))
          .filter((pod) => passes(pod) && (health?.includes(podHealth(view.state, pod, view.history)) ?? true)),
      podIn,
    );
  },
  pod: (view, { namespace, name }) => {
    const pod = view.state.pod(namespace, name);
    return pod && podIn(view, pod);
  },
};

export const resolvers: Resolvers = {
  SimulatedCluster: ofAnyCluster,
  Cluster: {
    ...ofAnyCluster,
    pastPods: (asked, { since, reversed, first, after, ...filter }, context) =>
      keptPage(
        asked,
        { field: 'pastPods', first, after, since, reversed, ...filter },
        (view) => {
          const pods = pastPods(view.history, filter, sequenceSince(view, since), context.namespacesOf(view));
          return reversed ? pods.toReversed() : pods;
        },
        podLastSeen,
      ),
  },
  Pod: {
    uid: ({ pod }) => pod.uid,
    namespace: ({ pod }) => pod.namespace,
    name: ({ pod }) => pod.name,
    labels: ({ pod }) => (isStandIn(pod) ? {} : pod.labels),
    nodeName: ({ pod }) => pod.nodeName,
    node: ({ view, pod: { nodeName }, deleted }) => {
      const present = view.state.node(nodeName);
      if (present || !deleted || nodeName === undefined) return present && nodeIn(view, present);
      const last = view.origin.history.lastSeen(nodeRef(nodeName));
      return last && nodeLastSeen(view, last);
    },
    workload: (parent) => {
      const workload = workloadOf(viewWhereSeen(parent).state, parent.pod);
      return workload && workloadIn(parent.view, workload);
    },
    phase: ({ pod }) => pod.phase,
    ready: ({ pod, deleted }) => !deleted && isReady(pod),
    terminating: ({ pod }) => isTerminating(pod),
    restarts: ({ pod }) => podRestarts(pod),
    qosClass: ({ pod }) => pod.qosClass ?? qosClassOf(pod.spec),
    priority: ({ pod }) => pod.spec.priority,
    requests: ({ pod }) => resourcesOf(pod.spec.requests),
    // The last measurement outlives the containers.
    usage: (parent) => (isFinished(parent.pod) ? undefined : podUsage(viewWhereSeen(parent).state, parent.pod)),
    createdAt: ({ pod }) => pod.createdAtMs,
    deletedAt: ({ deleted }) => deleted?.timeMs,
    timeline: ({ view, pod }, paging) =>
      page(view.origin, paging, ({ history }) => history.timeline(pod, pod.uid), changeIn),
    manifest: ({ view, pod }, _arguments, context) => manifestField(view, recordOf(view, pod), context),
  },
};
