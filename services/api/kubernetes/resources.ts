import {
  apiGroupOf,
  bareKind,
  type ClusterState,
  type Fields,
  fieldsOf,
  type History,
  itemsOf,
  type KindInfo,
  kindsOf,
  once,
  textsOf,
} from '../../kube/index.js';
import type { RecordedView } from '../view.js';

export const READING_VERBS: readonly string[] = ['get', 'list', 'watch'];

/** A recorded kind, as the Kubernetes API names it. */
export interface Resource extends KindInfo {
  /** The twin's name for the kind. `kind` lacks the group. */
  readonly id: string;
  readonly group: string;
  readonly version: string;
  /** For a custom resource: its version's entry in its definition. */
  definition(): Fields | undefined;
  inCategories(): readonly string[];
}

/** What `kubectl get all` lists, in its order. Only discovery tells categories, and a dump has none. */
export const ALL: readonly string[] = [
  'Pod',
  'ReplicationController',
  'Service',
  'DaemonSet',
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'HorizontalPodAutoscaler',
  'CronJob',
  'Job',
];

function resourceOf(history: History, info: KindInfo): Resource {
  const { kind: id, apiVersion, plural } = info;
  const group = apiGroupOf(apiVersion);
  const version = apiVersion.replace(/.*\//, '');
  const spec = once((): Fields => {
    const model = id.includes('.') && history.state.get('CustomResourceDefinition', undefined, `${plural}.${group}`);
    return fieldsOf(model && history.manifestOf(model)?.spec);
  });
  return {
    ...info,
    id,
    kind: bareKind(id),
    group,
    version,
    definition: () => itemsOf(spec().versions).find(({ name }) => name === version),
    inCategories: () => info.categories ?? (ALL.includes(id) ? ['all'] : textsOf(fieldsOf(spec().names).categories)),
  };
}

const known = new WeakMap<ClusterState, readonly Resource[]>();

/** Only what was recorded: an empty list of anything else would be a false all-clear. Leases are kept only as notes. */
export function resourcesIn({ history, state }: RecordedView): readonly Resource[] {
  const resources =
    known.get(state) ??
    kindsOf(history)
      .filter(({ kind }) => history.coverage().kinds.includes(kind) && kind !== 'Lease')
      .map((info) => resourceOf(history, info));
  known.set(state, resources);
  return resources;
}
