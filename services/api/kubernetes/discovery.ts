import { apiGroupOf, compareText, fieldsOf, groupBy, requireKind, resolveKind } from '../../kube/index.js';
import type { RecordedView } from '../view.js';
import { type NamedKind, StatusError } from './protocol.js';
import { ALL, READING_VERBS, type Resource, resourcesIn } from './resources.js';
import { notRecorded, type Scene } from './scene.js';

const REVIEWS = 'authorization.k8s.io/v1';
const REVIEW_ENTRIES = ['SelfSubjectAccessReview', 'SelfSubjectRulesReview'].map((kind) => ({
  name: `${kind.toLowerCase()}s`,
  singularName: kind.toLowerCase(),
  namespaced: false,
  kind,
  verbs: ['create'],
}));

/** A dump does not tell its API server's version. That of a kubelet is near it. */
function versionIn({ history, state }: RecordedView): object {
  const [node] = state.nodes();
  const kubelet = String(fieldsOf(fieldsOf(node && history.manifestOf(node)?.status).nodeInfo).kubeletVersion);
  const [gitVersion = 'v0.0.0-unknown', major = '0', minor = '0'] = /^v(\d+)\.(\d+).*/.exec(kubelet) ?? [];
  return history.recording().serverVersion ?? { major, minor, gitVersion };
}

/** Clients settle an ambiguous name by this order: workloads first, and custom resources and metrics last. */
function rankOf({ id, group }: Resource): number {
  if (ALL.includes(id)) return ALL.indexOf(id);
  return ALL.length + (id.includes('.') || group === 'metrics.k8s.io' ? 1 : 0);
}

function groupsOf(resources: readonly Resource[]): { name: string }[] {
  const apiVersions = [...new Set([...resources.map(({ apiVersion }) => apiVersion), REVIEWS])];
  return [...groupBy(apiVersions, apiGroupOf)].flatMap(([name, served]) => {
    const versions = served.map((groupVersion) => ({ groupVersion, version: groupVersion.slice(name.length + 1) }));
    return name === '' ? [] : { name, versions, preferredVersion: versions[0] };
  });
}

function entryOf({ plural, kind, namespaced, shortNames, inCategories }: Resource): object {
  const singularName = plural === 'pods' || plural === 'nodes' ? plural.slice(0, -1) : kind.toLowerCase();
  return { name: plural, singularName, namespaced, kind, verbs: READING_VERBS, shortNames, categories: inCategories() };
}

/** `deploy,svc` or `all`, resolved here so that `twin get` needs one request for it. */
function kindsNamed(scene: Scene, resources: readonly Resource[], spellings: string): NamedKind[] {
  const meant = spellings.split(',').flatMap((spelling) => {
    const category = resolveKind(scene.view.history, spelling)
      ? []
      : resources.filter((each) => each.inCategories().includes(spelling));
    if (category.length > 0) return category;
    const { kind, apiVersion, plural } = requireKind(scene.view.history, spelling);
    const resource = resources.find(({ id }) => id === kind);
    if (resource) return resource;
    throw notRecorded(scene, apiGroupOf(apiVersion), plural);
  });
  return [...new Set(meant)].map(({ kind, group, apiVersion, plural, namespaced }) => ({
    kind,
    group,
    apiVersion,
    plural,
    namespaced,
  }));
}

/** What is served at a path that names no resource. */
export function discoveryAt(scene: Scene, [root, ...rest]: readonly string[]): unknown {
  if (root === 'version') return versionIn(scene.view);
  if (root === 'healthz' || root === 'livez' || root === 'readyz') return 'ok';
  const resources = resourcesIn(scene.view).toSorted(
    (a, b) => rankOf(a) - rankOf(b) || compareText(a.plural, b.plural),
  );
  const named = rest.join('/');
  if (root === undefined) return { paths: ['/api', '/apis', '/version'] };
  if (root === 'kinds') return kindsNamed(scene, resources, named);
  if (root === 'api' && !named) return { kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] };
  if (root === 'apis' && !named) return { kind: 'APIGroupList', apiVersion: 'v1', groups: groupsOf(resources) };
  const group = root === 'apis' && groupsOf(resources).find(({ name }) => name === named);
  if (group) return { kind: 'APIGroup', apiVersion: 'v1', ...group };
  const entries =
    named === REVIEWS ? REVIEW_ENTRIES : resources.filter(({ apiVersion }) => apiVersion === named).map(entryOf);
  if (root !== 'openapi' && (entries.length > 0 || named === 'v1'))
    return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: named, resources: entries };
  throw new StatusError('NotFound', `The twin is a read-only record of the cluster, and has no /${root}/${named}.`);
}
