import { isDeepStrictEqual } from 'node:util';
import { apiGroupOf, type History, kindInfo, resolveKind } from '../../kube/index.js';
import type { LogReader } from '../../log/index.js';
import { ForbiddenError, type Grant, outsideOf, type Right, rightKey } from './caller.js';
import { Veil } from './veil.js';

/** What one request may see of one cluster. */
export class Sight {
  /** Absent for a caller who may read every namespace. */
  readonly veil?: Veil;

  constructor(
    private readonly grant: Grant,
    aliasKey: string,
    private readonly newest: History,
    log: LogReader,
    /** Collects the rights that the cluster has yet to be asked about. Until it has, they count as refused. */
    private undecided: Map<string, Right>,
  ) {
    this.veil = grant.namespaces && Veil.of(grant, aliasKey, newest, log);
  }

  /**
   * Whether what was made for an earlier request may be shown to this one. If so, rights that it turns out to depend
   * on are from now on asked for by this request.
   */
  inherits(earlier: Sight | undefined): boolean {
    if (!earlier || earlier.veil !== this.veil || !isDeepStrictEqual(earlier.grant, this.grant)) return false;
    earlier.undecided = this.undecided;
    return true;
  }

  /** Without a namespace, a namespaced kind is meant in all that the caller may read. */
  mayList(kind: string, namespace: string | undefined): boolean {
    const { veil } = this;
    if (!veil)
      return (
        this.has(kind, undefined) ||
        (namespace !== undefined && this.isRefusedAtLarge(kind) && this.has(kind, namespace))
      );
    if (kind === 'Namespace') return true;
    if (namespace !== undefined) return veil.isGranted(namespace) && this.has(kind, namespace);
    if (!resolveKind(this.newest, kind)?.namespaced)
      return this.grant.rights !== undefined && this.has(kind, undefined);
    return veil.namespaces.map((each) => this.has(kind, each)).every(Boolean);
  }

  requireNamespace(namespace: string | undefined): void {
    if (this.veil && namespace !== undefined && !this.veil.isGranted(namespace)) throw outsideOf(this.veil.namespaces);
  }

  /** For a question that is about one namespace or else the whole cluster. */
  oneNamespace(given: string | undefined): string | undefined {
    const [only, second] = this.veil?.namespaces ?? [];
    if (given !== undefined || second === undefined) return given ?? only;
    throw new ForbiddenError(`Name a namespace. ${outsideOf(this.veil?.namespaces ?? []).message}`);
  }

  /** Why the caller may not have these manifests, if it may not. */
  objectionTo(kind: string, namespace: string | undefined, name?: string): ForbiddenError | undefined {
    const within = kind === 'Namespace' ? name : namespace;
    if (this.veil && within !== undefined && !this.veil.isGranted(within)) return outsideOf(this.veil.namespaces);
    if (this.mayList(kind, namespace)) return undefined;
    const where = namespace === undefined ? '' : ` in namespace ${namespace}`;
    return new ForbiddenError(`You may not list ${resolveKind(this.newest, kind)?.plural ?? kind}${where}.`);
  }

  private isRefusedAtLarge(kind: string): boolean {
    return this.grant.rights?.[rightKey({ kind })] === false;
  }

  private has(kind: string, namespace: string | undefined): boolean {
    const { rights } = this.grant;
    // The grant itself is the right to list pods.
    if (!rights || kind === 'Pod') return true;
    const key = rightKey({ kind, namespace });
    const { cluster } = this.newest;
    if (Object.hasOwn(rights, key) || this.undecided.has(`${cluster} ${key}`)) return rights[key] === true;
    const info = kindInfo(kind) ?? resolveKind(this.newest, kind);
    if (info) {
      const right = { cluster, kind, namespace, group: apiGroupOf(info.apiVersion), plural: info.plural };
      this.undecided.set(`${cluster} ${key}`, right);
    }
    return false;
  }
}
