import type { Controller } from './controller.js';
import { isControllerKind } from './controller.js';
import type { Model, ModelOf } from './model.js';
import { ModelSet } from './model-set.js';
import type { Node } from './node.js';
import { isFinished, type Pod } from './pod.js';
import type { Position } from './recorded.js';
import { isStandIn, type Ref } from './ref.js';
import { type Scope, scopes } from './scope.js';

const MANY_PODS_ON_A_NODE = 64;

function isUnfinished(pod: Pod): boolean {
  return !isFinished(pod);
}

const setsOfLists = new WeakMap<readonly Model[], unknown>();

/**
 * A cluster at one moment, real or simulated. Lists are sorted by namespace and name, and a list once returned never
 * changes: the same array comes back for as long as its scope is unchanged, so it can key a WeakMap.
 */
export abstract class ClusterState {
  abstract readonly position: Position;
  /** What was worked out from the state holds until this rises. */
  readonly writes: number = 0;

  abstract get<Kind extends string>(kind: Kind, namespace: string | undefined, name: string): ModelOf<Kind> | undefined;

  abstract members<Member extends Model>(scope: Scope<Member>): readonly Member[];

  /** False when the kind was not watched or dumped, so that the absence of such an object proves nothing. */
  abstract covers(kind: string): boolean;

  /** The members that the caller may know by name. Listings show these; reasoning needs them all. */
  named<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    const members = this.members(scope);
    return members.some(isStandIn) ? members.filter((member) => !isStandIn(member)) : members;
  }

  /** The members, for questions that must not read them all each time. */
  setOf<Member extends Model>(scope: Scope<Member>): ModelSet<Member> {
    const list = this.members(scope);
    if (!setsOfLists.has(list)) setsOfLists.set(list, ModelSet.of(list));
    return setsOfLists.get(list) as ModelSet<Member>;
  }

  list<Kind extends string>(kind: Kind, namespace?: string): readonly ModelOf<Kind>[] {
    return this.members(scopes.kind(kind, namespace));
  }

  nodes(): readonly Node[] {
    return this.list('Node');
  }

  node(name: string | undefined): Node | undefined {
    return name === undefined ? undefined : this.get('Node', undefined, name);
  }

  pods(namespace?: string): readonly Pod[] {
    return this.list('Pod', namespace);
  }

  pod(namespace: string, name: string): Pod | undefined {
    return this.get('Pod', namespace, name);
  }

  /** Finished pods included. */
  podsOn(nodeName: string): readonly Pod[] {
    return this.members(scopes.podsOn(nodeName));
  }

  /** Those that still hold their requests. Thousands of finished ones can lie on a node. */
  unfinishedPodsOn(nodeName: string): readonly Pod[] {
    const pods = this.setOf(scopes.podsOn(nodeName));
    return pods.size > MANY_PODS_ON_A_NODE ? pods.where(isUnfinished).list() : pods.list().filter(isUnfinished);
  }

  /** Undefined for an owner that is only named. */
  controller({ kind, namespace, name }: Ref): Controller | undefined {
    return isControllerKind(kind) ? this.get(kind, namespace, name) : undefined;
  }
}
