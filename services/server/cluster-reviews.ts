import type { Grant, GrantedNamespace, Right, User } from '../api/index.js';
import { rightKey } from '../api/index.js';
import { type ApiClient, hasStatus, pathOf } from '../ingester/index.js';
import { type Fields, fieldsOf, textOf, textsOf, timeMsOf } from '../kube/index.js';

/** As a TokenReview gives it, and a SubjectAccessReview takes it. */
export interface Subject {
  readonly user: string;
  readonly groups: readonly string[];
  readonly uid?: string;
  readonly extra?: unknown;
}

type Wanted = Pick<Right, 'group' | 'plural' | 'namespace'>;

const REVIEWS_AT_ONCE = 16;
const PODS: Wanted = { group: '', plural: 'pods' };
const EVERYTHING: Wanted = { group: '*', plural: '*' };

async function inBatches<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let at = 0; at < items.length; at += REVIEWS_AT_ONCE)
    results.push(...(await Promise.all(items.slice(at, at + REVIEWS_AT_ONCE).map(work))));
  return results;
}

function namespaceIn({ metadata }: Fields): GrantedNamespace {
  const { name, creationTimestamp } = fieldsOf(metadata);
  return { name: String(name), createdAtMs: timeMsOf(creationTimestamp) };
}

/** What one API server says of a caller. Reviews change nothing in a cluster. Each method rejects if it is away. */
export class ClusterReviews {
  constructor(
    readonly cluster: string,
    private readonly client: ApiClient,
    /** Empty when the whole cluster is watched. */
    private readonly watchedNamespaces: readonly string[],
  ) {}

  /** Undefined for a token that the cluster does not know. */
  async subjectOf(who: string | User): Promise<Subject | undefined> {
    if (typeof who !== 'string') {
      // Whoever can name a user or a group at the identity provider must not become a part of Kubernetes.
      const isOrdinary = (name: string): boolean => !name.startsWith('system:');
      const groups = [...who.groups.filter(isOrdinary), 'system:authenticated'];
      return isOrdinary(who.username) ? { user: who.username, groups } : undefined;
    }
    const { status } = await this.client.post('/apis/authentication.k8s.io/v1/tokenreviews', { spec: { token: who } });
    const { authenticated, user } = fieldsOf(status);
    const { username, groups, uid, extra } = fieldsOf(user);
    return authenticated === true
      ? { user: String(username), groups: textsOf(groups), uid: textOf(uid), extra }
      : undefined;
  }

  /** Undefined for one who may list pods nowhere. `rights` are those that earlier questions needed. */
  async grantOf(subject: Subject, rights: readonly Right[]): Promise<Grant | undefined> {
    const { cluster } = this;
    const [mayListAll, mayListPods] = await inBatches([EVERYTHING, PODS], (wanted) => this.mayList(subject, wanted));
    if (mayListAll) return { cluster };
    const namespaces = mayListPods ? undefined : await this.namespacesOf(subject);
    if (namespaces?.length === 0) return undefined;
    return { cluster, namespaces, rights: await this.decide(subject, rights) };
  }

  async decide(subject: Subject, rights: readonly Right[]): Promise<Record<string, boolean>> {
    return Object.fromEntries(
      await inBatches(rights, async (right) => [rightKey(right), await this.mayList(subject, right)] as const),
    );
  }

  private async namespacesOf(subject: Subject): Promise<GrantedNamespace[]> {
    const all =
      this.watchedNamespaces.length === 0
        ? (await this.client.list({ kind: 'Namespace' }, { query: { resourceVersion: '0' } })).map(namespaceIn)
        : await inBatches(this.watchedNamespaces, (name) => this.namespace(name));
    const allowed = await inBatches(all, ({ name }) => this.mayList(subject, { ...PODS, namespace: name }));
    return all.filter((_, index) => allowed[index]);
  }

  private namespace(name: string): Promise<GrantedNamespace> {
    return this.client.get(pathOf({ kind: 'Namespace', name })).then(namespaceIn, (error) => {
      if (hasStatus(error, 403, 404)) return { name };
      throw error;
    });
  }

  private async mayList(subject: Subject, { group, plural, namespace }: Wanted): Promise<boolean> {
    const spec = { ...subject, resourceAttributes: { verb: 'list', group, resource: plural, namespace } };
    const { status } = await this.client.post('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
    return fieldsOf(status).allowed === true;
  }
}
