import type { ClusterState } from './cluster-state.js';
import { CONTROLLER_KINDS, type Controller, isControllerKind } from './controller.js';
import { InputError } from './errors.js';
import { kindNamed } from './kinds.js';
import type { Pod } from './pod.js';
import { compareRefs, keyOf, type Ref, refOf, sameRef, uniqueRefs } from './ref.js';
import { impliedOwner, ownerRef, scopes } from './scope.js';

/** Owner references can form a loop. */
const LONGEST_CHAIN = 8;
const NAMED_CONTROLLER_KINDS: readonly string[] = ['DeploymentConfig', 'Rollout'];
const MOST_SUGGESTIONS = 10;

/** The controllers above a pod or a controller, nearest first. */
export function ownerChain(state: ClusterState, owned: Pod | Controller): Ref[] {
  const chain: Ref[] = [];
  for (let { owner } = owned; owner && chain.length < LONGEST_CHAIN; ) {
    const ref = ownerRef(owner, owned.namespace);
    chain.push(ref);
    const recorded = state.controller(ref);
    if (recorded) owner = recorded.owner;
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

/** Every controller beneath `owner`, at any depth. */
export function controllersUnder(state: ClusterState, owner: Ref): Controller[] {
  const found: Controller[] = [];
  let level: readonly Ref[] = [owner];
  for (let depth = 0; level.length > 0 && depth < LONGEST_CHAIN; depth++) {
    const children = level
      .flatMap((parent) => state.members(scopes.controllersOwnedBy(parent)))
      .filter((child) => !sameRef(child, owner));
    for (const child of children) found.push(child);
    level = children;
  }
  return found;
}

/** The pods beneath any link of a chain, finished and terminating ones included. */
export function podsOf(state: ClusterState, owner: Ref): readonly Pod[] {
  const direct = state.members(scopes.podsOwnedBy(owner));
  const children = controllersUnder(state, owner);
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
    state.members(scopes.podsOwnedBy(child)).filter((pod) => !isListed(pod)),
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
  const counts = state
    .members(scopes.controllersOwnedBy(owner))
    .flatMap((child) => desiredOf(state, child, depth + 1) ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count, 0) : undefined;
}

function controllersAndPods(state: ClusterState, namespace: string | undefined): (Pod | Controller)[] {
  const onePodPerOwner = new Map<string, Pod>();
  for (const pod of state.pods(namespace))
    if (pod.owner) onePodPerOwner.set(keyOf(ownerRef(pod.owner, pod.namespace)), pod);
  return [...CONTROLLER_KINDS.flatMap((kind) => state.list(kind, namespace)), ...onePodPerOwner.values()];
}

export function workloadsOf(state: ClusterState, namespace?: string): Ref[] {
  return uniqueRefs(controllersAndPods(state, namespace).flatMap((owned) => workloadOf(state, owned) ?? []));
}

function replicaGroupsOf(state: ClusterState, namespace?: string): Ref[] {
  return uniqueRefs(controllersAndPods(state, namespace).flatMap((owned) => replicaGroupOf(state, owned) ?? []));
}

/** `deployment/web`, as kubectl spells it. */
export function workloadName({ kind, name }: Ref): string {
  return `${kind.toLowerCase()}/${name}`;
}

/** Finds `deploy/web`, `sts/db`, or a name alone where that is unique. */
export function findWorkload(state: ClusterState, namespace: string, spelling: string): Ref | undefined {
  const slash = spelling.indexOf('/');
  const name = spelling.slice(slash + 1);
  const word = spelling
    .slice(0, Math.max(slash, 0))
    .toLowerCase()
    .replace(/^dc$/, 'deploymentconfig')
    .replace(/\..*/s, '');
  const kind = kindNamed(word);
  if (kind) {
    const ref = { kind, namespace, name };
    return state.controller(ref) || podsOf(state, ref).length > 0 ? ref : undefined;
  }
  const isMeant = (ref: Ref): boolean =>
    ref.name === name && (word === '' || [word, word.replace(/s$/, '')].includes(ref.kind.toLowerCase()));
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
