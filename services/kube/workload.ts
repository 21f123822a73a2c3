import type { ClusterState } from './cluster-state.js';
import { CONTROLLER_KINDS, type Controller, isControllerKind } from './controller.js';
import { InputError } from './errors.js';
import {
  bareKind,
  DEPLOYMENT_CONFIG,
  guessedKindInfo,
  isSpellingOf,
  type KindInfo,
  kindInfo,
  kindNamed,
  ROLLOUT,
} from './kinds.js';
import { isController, type Model } from './model.js';
import type { Pod } from './pod.js';
import type { Owner } from './recorded.js';
import { compareRefs, keyOf, type Ref, refOf, sameRef, uniqueRefs } from './ref.js';
import { impliedOwner, ownerRef, scopes } from './scope.js';

/** Owner references can form a loop. */
const LONGEST_CHAIN = 8;
const NAMED_CONTROLLER_KINDS: readonly string[] = [DEPLOYMENT_CONFIG, ROLLOUT];
const MOST_SUGGESTIONS = 10;

function ownerOf(model: Model): Owner | undefined {
  return 'owner' in model ? model.owner : undefined;
}

/** The object that a link of a chain names. A reference does not say whether its object is cluster-wide. */
export function ownerModel(state: ClusterState, { kind, namespace, name }: Ref): Model | undefined {
  return (
    state.get(kind, namespace, name) ?? (kindInfo(kind)?.namespaced ? undefined : state.get(kind, undefined, name))
  );
}

/** The controllers above an object, nearest first, through custom resources too. All bear the object's namespace. */
export function ownerChain(state: ClusterState, owned: Model): Ref[] {
  const chain: Ref[] = [];
  for (let owner = ownerOf(owned); owner && chain.length < LONGEST_CHAIN; ) {
    const ref = ownerRef(owner, owned.namespace);
    chain.push(ref);
    const recorded = ownerModel(state, ref);
    if (recorded) owner = ownerOf(recorded);
    else owner = chain.length === 1 && owned.kind === 'Pod' ? impliedOwner(owned) : undefined;
  }
  return chain;
}

/** The top of the chain, which may be an operator's custom resource. Undefined for a bare pod. */
export function workloadOf(state: ClusterState, owned: Pod | Controller): Ref | undefined {
  return ownerChain(state, owned).at(-1) ?? (owned.kind === 'Pod' ? undefined : refOf(owned));
}

/**
 * The highest link whose pods are replicas of one another. It is the workload, except under an operator's custom
 * resource, which may own unrelated Deployments and StatefulSets: each of them can have its own outage.
 */
export function replicaGroupOf(state: ClusterState, owned: Pod | Controller): Ref | undefined {
  const chain = ownerChain(state, owned);
  const highest = chain.findLast(({ kind }) => isControllerKind(kind) || NAMED_CONTROLLER_KINDS.includes(kind));
  return highest ?? (owned.kind === 'Pod' ? chain[0] : refOf(owned));
}

/** What an owner owns that can own pods in turn. */
function ownersOwnedBy(state: ClusterState, owner: Ref): readonly Model[] {
  const controllers = state.members(scopes.controllersOwnedBy(owner));
  if (isControllerKind(owner.kind)) return controllers;
  // A cluster-wide resource's own children are indexed without a namespace.
  const others = [owner, { ...owner, namespace: undefined }].flatMap((ref) => state.members(scopes.othersOwnedBy(ref)));
  return [...controllers, ...new Set(others.filter(({ kind }) => !kindInfo(kind)))];
}

/** All beneath `owner` that can own pods, at any depth. */
export function ownersUnder(state: ClusterState, owner: Ref): Model[] {
  const found: Model[] = [];
  let level: Ref[] = [owner];
  for (let depth = 0; level.length > 0 && depth < LONGEST_CHAIN; depth++) {
    const start = found.length;
    for (const parent of level)
      for (const child of ownersOwnedBy(state, parent)) if (!sameRef(child, owner)) found.push(child);
    level = found.slice(start).map((child) => ownerRef(child, owner.namespace));
  }
  return found;
}

/** Every controller beneath `owner`, at any depth. */
export function controllersUnder(state: ClusterState, owner: Ref): Controller[] {
  return ownersUnder(state, owner).filter(isController);
}

/** The pods beneath any link of a chain, finished and terminating ones included. */
export function podsOf(
  state: ClusterState,
  owner: Ref,
  children: readonly Ref[] = ownersUnder(state, owner),
): readonly Pod[] {
  const direct = state.members(scopes.podsOwnedBy(owner));
  const childNames = new Set(children.map(({ name }) => name));
  // A recorded ReplicaSet outranks what the pod's name implies: it may have been orphaned.
  const belongs = (pod: Pod): boolean =>
    !pod.owner ||
    pod.owner.kind === owner.kind ||
    childNames.has(pod.owner.name) ||
    !state.controller(ownerRef(pod.owner, pod.namespace));
  const isListed = (pod: Pod): boolean => {
    const implied = impliedOwner(pod);
    return implied?.kind === owner.kind && implied.name === owner.name;
  };
  // Most pods of a Deployment imply it, and are in `direct` already.
  const indirect = children.flatMap((child) =>
    state.members(scopes.podsOwnedBy(ownerRef(child, owner.namespace))).filter((pod) => !isListed(pod)),
  );
  if (indirect.length === 0 && direct.every(belongs)) return direct;
  return [...new Map([...direct.filter(belongs), ...indirect].map((pod) => [pod.name, pod])).values()].sort(
    compareRefs,
  );
}

/** How many pods it wants. Undefined where no recorded controller says. */
export function desiredOf(state: ClusterState, owner: Ref, depth: number = 0): number | undefined {
  const recorded = state.controller(owner);
  if (recorded || depth === LONGEST_CHAIN) return recorded?.desired;
  const counts = ownersOwnedBy(state, owner).flatMap(
    (child) => desiredOf(state, ownerRef(child, owner.namespace), depth + 1) ?? [],
  );
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count, 0) : undefined;
}

function controllersAndPods(state: ClusterState, namespace: string | undefined): (Pod | Controller)[] {
  const onePodPerOwner = new Map<string, Pod>();
  for (const pod of state.named(scopes.kind('Pod', namespace)))
    if (pod.owner) onePodPerOwner.set(keyOf(ownerRef(pod.owner, pod.namespace)), pod);
  return [...CONTROLLER_KINDS.flatMap((kind) => state.named(scopes.kind(kind, namespace))), ...onePodPerOwner.values()];
}

export function workloadsOf(state: ClusterState, namespace?: string): Ref[] {
  return uniqueRefs(controllersAndPods(state, namespace).flatMap((owned) => workloadOf(state, owned) ?? []));
}

export function replicaGroupsOf(state: ClusterState, namespace?: string): Ref[] {
  return uniqueRefs(controllersAndPods(state, namespace).flatMap((owned) => replicaGroupOf(state, owned) ?? []));
}

/** `deployment/web`, as kubectl spells it. */
export function workloadName({ kind, name }: Ref): string {
  return `${bareKind(kind).toLowerCase()}/${name}`;
}

/** Finds `deploy/web`, `sts/db`, or a name alone where that is unique. */
export function findWorkload(state: ClusterState, namespace: string, spelling: string): Ref | undefined {
  const slash = spelling.indexOf('/');
  const name = spelling.slice(slash + 1);
  const word = spelling.slice(0, Math.max(slash, 0)).toLowerCase().replace(/^dc$/, 'deploymentconfig');
  const kind = kindNamed(word);
  if (kind) {
    const ref = { kind, namespace, name };
    if (state.controller(ref) || podsOf(state, ref).length > 0) return ref;
    if (isControllerKind(kind)) return undefined;
  }
  const defined = (of: string): KindInfo | undefined =>
    state.list('CustomResourceDefinition').find(({ defines }) => defines?.kind === of)?.defines;
  const isMeant = (ref: Ref): boolean =>
    ref.name === name && (word === '' || isSpellingOf(defined(ref.kind) ?? guessedKindInfo(ref.kind), word));
  const tops = workloadsOf(state, namespace).filter(isMeant);
  const found = tops.length > 0 ? tops : replicaGroupsOf(state, namespace).filter(isMeant);
  if (found.length <= 1) return found[0];
  throw new InputError(
    `"${spelling}" is ambiguous in namespace "${namespace}". Name one of: ${found.map(workloadName).join(', ')}.`,
  );
}

/** As `findWorkload`, with an error that lists what exists. */
export function requireWorkload(state: ClusterState, namespace: string, spelling: string): Ref {
  const found = findWorkload(state, namespace, spelling);
  if (found) return found;
  const present = workloadsOf(state, namespace).map(workloadName);
  const more = present.length > MOST_SUGGESTIONS ? ` and ${present.length - MOST_SUGGESTIONS} more` : '';
  const hint =
    present.length > 0
      ? `It has ${present.slice(0, MOST_SUGGESTIONS).join(', ')}${more}.`
      : 'That namespace has no workloads: check its name.';
  throw new InputError(`No workload "${spelling}" in namespace "${namespace}" at this position. ${hint}`);
}
