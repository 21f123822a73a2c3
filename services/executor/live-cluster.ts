import { type ApiClient, hasStatus } from '../ingester/index.js';
import { type Fields, InputError, type Manifest, MemoryState, type Model, modelOf, type Pod } from '../kube/index.js';

/** What plans are made from. All but the first two may be forbidden or absent. */
export const PLANNING_KINDS: readonly string[] = [
  'Node',
  'Pod',
  'Namespace',
  'Service',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'StorageClass',
  'CSINode',
  'ResourceQuota',
  'LimitRange',
  'PodDisruptionBudget',
  'Deployment',
  'ReplicaSet',
  'ReplicationController',
  'StatefulSet',
  'DaemonSet',
  'Job',
];
export const USAGE_KINDS: readonly string[] = ['NodeMetrics', 'PodMetrics'];

const REQUIRED_KINDS: readonly string[] = ['Node', 'Pod'];

export function liveModelOf<Of extends Model>(object: Fields): Of {
  return modelOf(object as Manifest, { sequence: 0, timeMs: Date.now() }) as Of;
}

export async function listPods(
  client: ApiClient,
  namespace: string | undefined,
  query: { readonly labelSelector?: string; readonly fieldSelector?: string },
): Promise<Pod[]> {
  return (await client.list({ kind: 'Pod', namespace }, { query })).map((object) => liveModelOf<Pod>(object));
}

/** Undefined for a 404. */
export async function unlessAbsent<Result>(call: Promise<Result>): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

/** The cluster as its API server lists it now. */
export async function readCluster(
  client: ApiClient,
  kinds: readonly string[],
  signal?: AbortSignal,
): Promise<MemoryState> {
  const state = new MemoryState();
  state.position = { sequence: 0, timeMs: Date.now() };
  const covered = new Set<string>();
  const read = async (kind: string): Promise<void> => {
    try {
      for await (const { items } of client.pages({ kind }, { signal }))
        for (const item of items) state.put(liveModelOf(item));
      covered.add(kind);
    } catch (error) {
      const isOutOfReach =
        [403, 404].some((status) => hasStatus(error, status)) || (USAGE_KINDS.includes(kind) && hasStatus(error, 503));
      if (!isOutOfReach) throw error;
      if (REQUIRED_KINDS.includes(kind))
        throw new InputError(`These credentials may not list every ${kind} of ${client.server}.`);
    }
  };
  await Promise.all(kinds.map(read));
  state.coveredKinds = covered;
  return state;
}
