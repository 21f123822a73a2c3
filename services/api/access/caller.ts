// Who asks, and what they may read. It is plain data, since it crosses to the thread that answers.
import { InputError, listOf } from '../../kube/index.js';

export interface GrantedNamespace {
  readonly name: string;
  /** As the API server has it. What is older belongs to an earlier namespace of this name. */
  readonly createdAtMs?: number;
}

export interface Grant {
  /** Absent for every cluster. */
  readonly cluster?: string;
  /** Absent for the whole cluster. */
  readonly namespaces?: readonly GrantedNamespace[];
  /** Whether it may list a kind, by `rightKey`, as far as the cluster has been asked. Absent for every kind in reach. */
  readonly rights?: Readonly<Record<string, boolean>>;
}

export interface Caller {
  /** Absent where no credentials are asked for. */
  readonly name?: string;
  /** Absent for one who may read everything. The first that fits a cluster holds. */
  readonly grants?: readonly Grant[];
  /** Keys the names of stand-ins, so that a guess at a real name cannot be confirmed. */
  readonly aliasKey?: string;
}

/** The right to list a kind, in a namespace or else everywhere. */
export interface Right {
  readonly cluster: string;
  readonly kind: string;
  readonly group: string;
  readonly plural: string;
  readonly namespace?: string;
}

const MOST_NAMESPACES_SHOWN = 10;

export function rightKey({ kind, namespace = '' }: Pick<Right, 'kind' | 'namespace'>): string {
  return `${kind}/${namespace}`;
}

export function grantOf({ grants }: Caller, cluster: string): Grant | undefined {
  return grants ? grants.find((grant) => (grant.cluster ?? cluster) === cluster) : {};
}

export class ForbiddenError extends InputError {
  override readonly name: string = 'ForbiddenError';
}

/** The same whether or not the other namespace exists. */
export function outsideOf(namespaces: readonly string[]): ForbiddenError {
  const noun = namespaces.length === 1 ? 'namespace' : 'namespaces';
  return new ForbiddenError(`You may read only the ${noun} ${listOf(namespaces, MOST_NAMESPACES_SHOWN)}.`);
}
