import {
  apiGroupOf,
  type Fields,
  fieldsOf,
  itemsOf,
  type KindInfo,
  kindOf,
  textOf,
  textsOf,
} from '../../kube/index.js';
import type { ApiClient, CallOptions } from './client/api-client.js';

export interface ListableKind {
  readonly info: KindInfo;
  readonly isWatchable: boolean;
}

/** What an API server serves. */
export interface Catalogue {
  /** By kind, each in the most preferred version that has it. */
  readonly kinds: ReadonlyMap<string, ListableKind>;
  /** Aggregated APIs that do not answer. Nothing follows from the absence of their kinds. */
  readonly failingGroups: ReadonlySet<string>;
  readonly serverVersion?: Fields;
  readonly requestCount: number;
}

interface GroupVersion {
  readonly apiVersion: string;
  /** As an APIResourceList has them. Absent when it does not answer. */
  readonly resources?: readonly Fields[];
}

/** Since Kubernetes 1.27 one answer holds every group. An older server falls back on the last type. */
const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .concat('application/json')
  .join();

export async function discover(client: ApiClient, options: CallOptions): Promise<Catalogue> {
  const [serverVersion, ...roots] = await Promise.all([
    client.get('/version', options).catch(() => undefined),
    client.get('/api', { ...options, accept: AGGREGATED }),
    client.get('/apis', { ...options, accept: AGGREGATED }),
  ]);
  const separate = await Promise.all(roots.flatMap(apiVersionsIn).map((each) => askFor(each, client, options)));
  const kinds = new Map<string, ListableKind>();
  const failingGroups = new Set<string>();
  for (const { apiVersion, resources } of [...roots.flatMap(aggregatedIn), ...separate]) {
    if (!resources) failingGroups.add(apiGroupOf(apiVersion));
    for (const listable of resources?.flatMap((resource) => listableOf(apiVersion, resource)) ?? []) {
      if (!kinds.has(listable.info.kind)) kinds.set(listable.info.kind, listable);
    }
  }
  return { kinds, failingGroups, serverVersion, requestCount: 1 + roots.length + separate.length };
}

function aggregatedIn(root: Fields): GroupVersion[] {
  return itemsOf(root.items).flatMap(({ metadata, versions }) =>
    itemsOf(versions).map(({ version, freshness, resources }) => ({
      apiVersion: [textOf(fieldsOf(metadata).name) ?? [], version].flat().join('/'),
      resources: freshness === 'Stale' ? undefined : itemsOf(resources).map(asApiResource),
    })),
  );
}

function asApiResource({ resource, responseKind, scope, singularResource, ...same }: Fields): Fields {
  const { kind } = fieldsOf(responseKind);
  return { ...same, name: resource, kind, namespaced: scope === 'Namespaced', singularName: singularResource };
}

/** Those that an older server only names, the preferred one of each group first. */
function apiVersionsIn(root: Fields): string[] {
  const versions = itemsOf(root.groups).flatMap((group) => [
    fieldsOf(group.preferredVersion),
    ...itemsOf(group.versions),
  ]);
  return [...new Set(textsOf([...textsOf(root.versions), ...versions.map(({ groupVersion }) => groupVersion)]))];
}

async function askFor(apiVersion: string, client: ApiClient, options: CallOptions): Promise<GroupVersion> {
  const path = `${apiGroupOf(apiVersion) ? '/apis' : '/api'}/${apiVersion}`;
  const list = await client.get(path, options).catch(() => undefined);
  return { apiVersion, resources: list && itemsOf(list.resources) };
}

function listableOf(apiVersion: string, resource: Fields): ListableKind[] {
  const [plural, name, singular] = [resource.name, resource.kind, resource.singularName].map(textOf);
  const verbs = textsOf(resource.verbs);
  if (!plural || !name || plural.includes('/') || !verbs.includes('list')) return [];
  const info: KindInfo = {
    kind: kindOf({ kind: name, apiVersion }),
    apiVersion,
    plural,
    namespaced: resource.namespaced === true,
    shortNames: [...textsOf(resource.shortNames), ...(singular && singular !== name.toLowerCase() ? [singular] : [])],
    categories: textsOf(resource.categories),
  };
  return [{ info, isWatchable: verbs.includes('watch') }];
}
