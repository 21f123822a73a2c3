import { apiGroupOf, bareKind, groupBy, type KindInfo } from '../../../services/kube/index.js';

const VERBS = ['get', 'list', 'watch'];

function versionsByGroup(kinds: readonly KindInfo[], root: string) {
  const own = kinds.filter(({ apiVersion }) => (apiVersion === 'v1') === (root === '/api'));
  return [...groupBy(own, ({ apiVersion }) => apiGroupOf(apiVersion))].map(([name, members]) => ({
    name,
    versions: [...groupBy(members, ({ apiVersion }) => apiVersion)],
  }));
}

/** `/api` or `/apis` as Kubernetes 1.30 and later give it. */
export function aggregatedDiscovery(kinds: readonly KindInfo[], root: string, failingGroups: readonly string[]) {
  const resourceOf = ({ kind, plural, namespaced, shortNames, categories }: KindInfo) => {
    const scope = namespaced ? 'Namespaced' : 'Cluster';
    return { resource: plural, responseKind: { kind: bareKind(kind) }, scope, verbs: VERBS, shortNames, categories };
  };
  const items = versionsByGroup(kinds, root).map(({ name, versions }) => ({
    metadata: { name: name || undefined },
    versions: versions.map(([apiVersion, members]) => ({
      version: apiVersion.split('/').at(-1),
      ...(failingGroups.includes(name) ? { freshness: 'Stale' } : { resources: members.map(resourceOf) }),
    })),
  }));
  return { kind: 'APIGroupDiscoveryList', items };
}

/** The same, and each group version's own list, as older servers give them. Undefined for any other path. */
export function separateDiscovery(kinds: readonly KindInfo[], path: string) {
  if (path === '/api') return { versions: ['v1'] };
  if (path === '/apis') {
    const groups = versionsByGroup(kinds, path).map(({ name, versions }) => ({
      name,
      versions: versions.map(([groupVersion]) => ({ groupVersion })),
    }));
    return { groups };
  }
  const members = kinds.filter(({ apiVersion }) => apiVersion === path.replace(/^\/apis?\//, ''));
  const resources = members.flatMap(({ kind, plural, namespaced, shortNames, categories }) =>
    [`${plural}/status`, plural].map((name) => {
      return { name, kind: bareKind(kind), namespaced, verbs: VERBS, shortNames, categories };
    }),
  );
  return resources.length > 0 ? { resources } : undefined;
}
