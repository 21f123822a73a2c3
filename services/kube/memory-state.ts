import { ClusterState } from './cluster-state.js';
import type { Model, ModelOf } from './model.js';
import { ModelSet } from './model-set.js';
import type { Position } from './recorded.js';
import type { Ref } from './ref.js';
import { RefMap } from './ref-map.js';
import { type Scope, type ScopeMove, scopeMoveOf } from './scope.js';

const NO_MEMBERS: readonly never[] = Object.freeze([]);

/**
 * A state that can be written. Given a base it is a cheap fork, which reads through to the base and never changes it.
 * The base must not change while the fork is in use.
 */
export class MemoryState extends ClusterState {
  position: Position;
  /** Without a base and without this, every kind counts as covered. */
  coveredKinds: ReadonlySet<string> | undefined;
  override writes: number = 0;
  private readonly objects = new RefMap<Model | null>();
  private readonly scopes = new Map<Scope, ModelSet<Model>>();

  constructor(private readonly base?: ClusterState) {
    super();
    this.position = base?.position ?? { sequence: 0, timeMs: 0 };
  }

  get<Kind extends string>(kind: Kind, namespace: string | undefined, name: string): ModelOf<Kind> | undefined {
    const own = this.objects.get(kind, namespace, name) as ModelOf<Kind> | null | undefined;
    return own === undefined ? this.base?.get(kind, namespace, name) : (own ?? undefined);
  }

  members<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    return (this.scopes.get(scope)?.list() as readonly Member[] | undefined) ?? this.base?.members(scope) ?? NO_MEMBERS;
  }

  override setOf<Member extends Model>(scope: Scope<Member>): ModelSet<Member> {
    return (this.scopes.get(scope) as ModelSet<Member> | undefined) ?? this.base?.setOf(scope) ?? new ModelSet();
  }

  covers(kind: string): boolean {
    return this.coveredKinds?.has(kind) ?? this.base?.covers(kind) ?? true;
  }

  /** Adds an object, or replaces the one of its name. */
  put(model: Model): ScopeMove {
    const move = this.reindex(model, model);
    this.objects.set(model, model);
    return move;
  }

  remove(ref: Ref): ScopeMove {
    const move = this.reindex(ref, undefined);
    if (!this.base) this.objects.delete(ref);
    else if (move.left.length > 0) this.objects.set(ref, null);
    return move;
  }

  private reindex(ref: Ref, after: Model | undefined): ScopeMove {
    const before = this.get(ref.kind, ref.namespace, ref.name);
    const move = scopeMoveOf(before, after);
    for (const scope of move.left) {
      const members = this.membersOf(scope);
      members.replace(before, undefined);
      if (!this.base && members.size === 0) this.scopes.delete(scope);
    }
    for (const scope of move.kept) this.membersOf(scope).replace(before, after);
    for (const scope of move.joined) this.membersOf(scope).replace(undefined, after);
    this.writes++;
    return move;
  }

  private membersOf(scope: Scope): ModelSet<Model> {
    let members = this.scopes.get(scope);
    if (!members) {
      const { base } = this;
      members = new ModelSet(base && ((): readonly Model[] => base.members(scope)));
      this.scopes.set(scope, members);
    }
    return members;
  }
}
