import { podHealth } from '../../analysis/index.js';
import { type ClusterState, keyOf, once, type Pod, scopes, workloadName, workloadOf } from '../../kube/index.js';
import type { View } from '../view.js';
import type { ClusterMapParent, MapPod } from './parents/overview.js';

const DEPARTED_FOR_MS = 30_000;
/** In a storm, the map shows only the latest departures. */
const MOST_CHANGES_READ = 5000;

/** The pods deleted shortly before the position, unless another has taken the name. */
function departedOf({ history, state }: View): Pod[] {
  if (!history) return [];
  const after = (history.positionAt(history.position.timeMs - DEPARTED_FOR_MS) ?? history.start).sequence;
  const byName = new Map<string, Pod>();
  for (const { type, sequence } of history.entries(
    { kinds: ['Pod'] },
    { after, limit: MOST_CHANGES_READ, newestFirst: true },
  )) {
    const pod = type === 'DELETED' ? history.change(sequence)?.model : undefined;
    if (pod?.kind !== 'Pod' || state.pod(pod.namespace, pod.name)) continue;
    const key = `${pod.namespace}/${pod.name}`;
    if (!byName.has(key)) byName.set(key, pod);
  }
  return [...byName.values()];
}

/** Walks each chain of owners once, however many pods hang from it. */
function workloadSpeller(state: ClusterState): (pod: Pod) => string | null {
  const byOwner = new Map<string, string | null>();
  return (pod) => {
    if (!pod.owner) return null;
    if (byOwner.size === 0) for (const kind of ['ReplicaSet', 'Deployment'] as const) state.list(kind);
    const key = pod.owner.uid ?? keyOf({ ...pod.owner, namespace: pod.namespace });
    if (!byOwner.has(key)) {
      const workload = workloadOf(state, pod);
      byOwner.set(key, workload ? workloadName(workload) : null);
    }
    return byOwner.get(key) ?? null;
  };
}

export function clusterMapOf(view: View): ClusterMapParent {
  const { state, history } = view;
  function byNode<Item>(items: readonly Item[], podOf: (item: Item) => Pod): Map<string | undefined, Item[]> {
    const groups = new Map<string | undefined, Item[]>([
      [undefined, []],
      ...state.nodes().map(({ name }): [string, Item[]] => [name, []]),
    ]);
    for (const item of items) (groups.get(podOf(item).nodeName) ?? groups.get(undefined))?.push(item);
    return groups;
  }
  const pods = once((): MapPod[] => {
    // A kind that has been listed is not looked up again object by object.
    state.list('NodeSilence');
    return state.named(scopes.kind('Pod')).map((pod) => ({ pod, health: podHealth(state, pod, history) }));
  });
  const placed = once(() => byNode(pods(), ({ pod }) => pod));
  const departed = once(() => byNode(departedOf(view), (pod) => pod));
  return {
    view,
    pods,
    workloadOf: workloadSpeller(state),
    podsOn: (nodeName) => placed().get(nodeName) ?? [],
    departedFrom: (nodeName) => departed().get(nodeName) ?? [],
  };
}
