import type { Controller } from './controller.js';
import type { KubeEvent } from './event.js';
import { DEPLOYMENT_CONFIG, ROLLOUT } from './kinds.js';
import { isController, type Model, type ModelOf } from './model.js';
import { HOSTNAME_LABEL } from './node.js';
import type { Pod } from './pod.js';
import type { Owner } from './recorded.js';
import { keyOf, type Ref } from './ref.js';

/** The name of an indexed set of objects. Reading one costs its size, at any position. */
export type Scope<Member extends Model = Model> = string & { readonly member?: Member };

export const scopes = {
  kind<Kind extends string>(kind: Kind, namespace?: string): Scope<ModelOf<Kind>> {
    return namespace === undefined ? `k:${kind}` : `k:${kind}/${namespace}`;
  },
  /** Finished pods included. Without a name: the pods that have no node. */
  podsOn(nodeName: string | undefined): Scope<Pod> {
    return `n:${nodeName ?? ''}`;
  },
  /** Pods that name this owner, or imply it: see `impliedOwner`. */
  podsOwnedBy(owner: Ref): Scope<Pod> {
    return `p:${keyOf(owner)}`;
  },
  controllersOwnedBy(owner: Ref): Scope<Controller> {
    return `c:${keyOf(owner)}`;
  },
  /** What else it owns: neither pods nor controllers, but Services, claims and custom resources. */
  othersOwnedBy(owner: Ref): Scope {
    return `o:${keyOf(owner)}`;
  },
  /** Pods with a pod affinity or anti-affinity term of any sort: they can matter to a pod anywhere. */
  podsWithAffinity(): Scope<Pod> {
    return 'a:';
  },
  podsWithRequiredSpread(): Scope<Pod> {
    return 'a:spread';
  },
  /** Required anti-affinity over a domain wider than one host. */
  podsWithWideAntiAffinity(): Scope<Pod> {
    return 'a:wide';
  },
  /** Routine Events are left out of every state. */
  eventsAbout(subject: Ref): Scope<KubeEvent> {
    return `e:${keyOf(subject)}`;
  },
  holdsPods(scope: Scope): boolean {
    return /^(?:[npa]:|k:Pod(?:\/|$))/.test(scope);
  },
  holdsOwnedControllers(scope: Scope): boolean {
    return scope.startsWith('c:');
  },
  /** The namespace that the scope is within, if any. */
  namespaceOf(scope: Scope): string | undefined {
    return /^[kpcoe]:[^/]*\/([^/]+)/.exec(scope)?.[1];
  },
  /** The kind and namespace that `scopes.kind` was given, if it made this scope. */
  asKind(scope: Scope): { kind: string; namespace?: string } | undefined {
    const [, kind, namespace] = /^k:([^/]+)(?:\/(.*))?$/s.exec(scope) ?? [];
    return kind ? { kind, namespace } : undefined;
  },
};

const TEMPLATE_HASH_LABELS: readonly (readonly [label: string, kind: string])[] = [
  ['pod-template-hash', 'Deployment'],
  ['rollouts-pod-template-hash', ROLLOUT],
];

/** The owner of a pod's owner, where the pod alone tells: it stands in when the ReplicaSet was not recorded. */
export function impliedOwner({ owner, labels, annotations }: Pod): Owner | undefined {
  if (owner?.kind === 'ReplicationController') {
    const name = annotations?.['openshift.io/deployment-config.name'];
    return name ? { kind: DEPLOYMENT_CONFIG, name } : undefined;
  }
  if (owner?.kind !== 'ReplicaSet') return undefined;
  for (const [label, kind] of TEMPLATE_HASH_LABELS) {
    const hash = labels[label];
    if (hash && owner.name.endsWith(`-${hash}`)) return { kind, name: owner.name.slice(0, -hash.length - 1) };
  }
  return undefined;
}

export function ownerRef(owner: Owner, namespace: string | undefined): Ref {
  return { kind: owner.kind, namespace, name: owner.name };
}

/** All of a pod's scopes but its node. */
function replicaScopes(pod: Pod): Scope[] {
  const found: Scope[] = [];
  for (const owner of [pod.owner, impliedOwner(pod)])
    if (owner) found.push(scopes.podsOwnedBy(ownerRef(owner, pod.namespace)));
  const { requiredAffinity, preferredAffinity, requiredAntiAffinity, preferredAntiAffinity } = pod.spec;
  if (requiredAffinity || preferredAffinity || requiredAntiAffinity || preferredAntiAffinity)
    found.push(scopes.podsWithAffinity());
  if (pod.spec.spreadConstraints?.some(({ required }) => required)) found.push(scopes.podsWithRequiredSpread());
  if (requiredAntiAffinity?.some(({ topologyKey }) => topologyKey !== HOSTNAME_LABEL))
    found.push(scopes.podsWithWideAntiAffinity());
  return [...found, scopes.kind('Pod'), scopes.kind('Pod', pod.namespace)];
}

/** Replicas share their owner, and can share the names of their scopes: a new string is dear to look up. */
const lastScopedByOwner = new WeakMap<Owner, { readonly pod: Pod; readonly shared: readonly Scope[] }>();

function podScopes(pod: Pod): Scope[] {
  let last = pod.owner && lastScopedByOwner.get(pod.owner);
  if (!last || last.pod.namespace !== pod.namespace || !isScopedAlikeButForNode(last.pod, pod)) {
    last = { pod, shared: replicaScopes(pod) };
    if (pod.owner) lastScopedByOwner.set(pod.owner, last);
  }
  return [scopes.podsOn(pod.nodeName), ...last.shared];
}

/** Every scope that holds this version of an object. */
export function scopesOf(model: Model): Scope[] {
  if (model.kind === 'Pod') return podScopes(model);
  const found: Scope[] = [scopes.kind(model.kind)];
  if (model.kind === 'Event') found.push(scopes.eventsAbout(model.about));
  else if (model.namespace !== undefined) found.push(scopes.kind(model.kind, model.namespace));
  if ('owner' in model && model.owner) {
    const owner = ownerRef(model.owner, model.namespace);
    found.push(isController(model) ? scopes.controllersOwnedBy(owner) : scopes.othersOwnedBy(owner));
  }
  return found;
}

/** What a write does to the scopes of one name. */
export interface ScopeMove {
  readonly left: readonly Scope[];
  readonly kept: readonly Scope[];
  readonly joined: readonly Scope[];
}

const NO_SCOPES: readonly Scope[] = [];

/** All that `scopesOf` reads besides the name. */
type Scoping = Ref & Partial<Record<'nodeName' | 'owner' | 'labels' | 'annotations' | 'spec' | 'about', unknown>>;

/** Versions share what has not changed, so most writes need no comparing. */
function isScopedAlikeButForNode(a: Scoping, b: Scoping): boolean {
  return (
    a.owner === b.owner &&
    a.labels === b.labels &&
    a.annotations === b.annotations &&
    a.spec === b.spec &&
    a.about === b.about
  );
}

function isScopedAlike(a: Scoping, b: Scoping): boolean {
  return a.nodeName === b.nodeName && isScopedAlikeButForNode(a, b);
}

export function scopeMoveOf(before: Model | undefined, after: Model | undefined): ScopeMove {
  const holding = after ? scopesOf(after) : NO_SCOPES;
  if (!before) return { left: NO_SCOPES, kept: NO_SCOPES, joined: holding };
  if (after && isScopedAlike(before, after)) return { left: NO_SCOPES, kept: holding, joined: NO_SCOPES };
  const held = scopesOf(before);
  return {
    left: held.filter((scope) => !holding.includes(scope)),
    kept: holding.filter((scope) => held.includes(scope)),
    joined: holding.filter((scope) => !held.includes(scope)),
  };
}
