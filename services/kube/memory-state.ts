import { ClusterState } from './cluster-state.js';
import type { Model, ModelKind, ModelsByKind } from './model.js';
import type { Position } from './recorded.js';
import { compareRefs, keyOf, type Ref } from './ref.js';
import { RefMap } from './ref-map.js';
import { type Scope, scopesOf } from './scope.js';

/** Past this many unread edits, sorting afresh is cheaper than inserting each. */
const MOST_INSERTIONS = 16;

function insertionIndex(sorted: readonly Model[], model: Ref): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (compareRefs(sorted[middle] as Model, model) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** One scope. A write only notes the edit, so a scope that nobody reads is never sorted. */
class Members {
  private sorted: readonly Model[] | undefined;
  private readonly edits = new Map<string, { model: Model; present: boolean }>();

  constructor(private readonly inherited: (() => readonly Model[]) | undefined) {}

  edit(key: string, model: Model, present: boolean): void {
    if (!present && !this.sorted && !this.inherited) this.edits.delete(key);
    else this.edits.set(key, { model, present });
    // Keeps departed members from piling up in a scope that is no longer read.
    if (this.sorted && this.edits.size > this.sorted.length) this.read();
  }

  get isKnownEmpty(): boolean {
    return (
      !this.inherited &&
      (this.sorted && this.sorted.length <= this.edits.size ? this.read() : (this.sorted ?? [])).length +
        this.edits.size ===
        0
    );
  }

  read(): readonly Model[] {
    const before = this.sorted ?? this.inherited?.() ?? [];
    if (this.edits.size === 0) this.sorted = before;
    else this.sorted = this.edits.size > MOST_INSERTIONS ? this.merged(before) : this.spliced(before);
    this.edits.clear();
    return this.sorted;
  }

  private merged(before: readonly Model[]): Model[] {
    const after = before.filter((model) => !this.edits.has(keyOf(model)));
    for (const { model, present } of this.edits.values()) if (present) after.push(model);
    return after.sort(compareRefs);
  }

  private spliced(before: readonly Model[]): Model[] {
    const after = before.slice();
    for (const { model, present } of this.edits.values()) {
      const index = insertionIndex(after, model);
      const replaced = index < after.length && compareRefs(after[index] as Model, model) === 0 ? 1 : 0;
      if (present) after.splice(index, replaced, model);
      else after.splice(index, replaced);
    }
    return after;
  }
}

const NO_MEMBERS: readonly never[] = Object.freeze([]);

/**
 * A state that can be written. Given a base it is a cheap fork, which reads through to the base and never changes it.
 * The base must not change while the fork is in use.
 */
export class MemoryState extends ClusterState {
  position: Position;
  /** Without a base and without this, every kind counts as covered. */
  coveredKinds: ReadonlySet<string> | undefined;
  private readonly objects = new RefMap<Model | null>();
  private readonly scopes = new Map<Scope, Members>();

  constructor(private readonly base?: ClusterState) {
    super();
    this.position = base?.position ?? { sequence: 0, timeMs: 0 };
  }

  get<Kind extends ModelKind>(kind: Kind, namespace: string | undefined, name: string): ModelsByKind[Kind] | undefined {
    const own = this.objects.get(kind, namespace, name) as ModelsByKind[Kind] | null | undefined;
    return own === undefined ? this.base?.get(kind, namespace, name) : (own ?? undefined);
  }

  members<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    return (this.scopes.get(scope)?.read() as readonly Member[] | undefined) ?? this.base?.members(scope) ?? NO_MEMBERS;
  }

  covers(kind: string): boolean {
    return this.coveredKinds?.has(kind) ?? this.base?.covers(kind) ?? true;
  }

  /** Adds an object, or replaces the one of its name. */
  put(model: Model): void {
    const key = keyOf(model);
    const before = this.get(model.kind, model.namespace, model.name);
    const holding = scopesOf(model);
    if (before) for (const scope of scopesOf(before)) if (!holding.includes(scope)) this.leave(scope, key, before);
    for (const scope of holding) this.membersOf(scope).edit(key, model, true);
    this.objects.set(model, model);
  }

  remove(ref: Ref<ModelKind>): void {
    const key = keyOf(ref);
    const before = this.get(ref.kind, ref.namespace, ref.name);
    if (!before) return;
    for (const scope of scopesOf(before)) this.leave(scope, key, before);
    if (this.base) this.objects.set(ref, null);
    else this.objects.delete(ref);
  }

  private leave(scope: Scope, key: string, model: Model): void {
    const members = this.membersOf(scope);
    members.edit(key, model, false);
    if (members.isKnownEmpty) this.scopes.delete(scope);
  }

  private membersOf(scope: Scope): Members {
    let members = this.scopes.get(scope);
    if (!members) {
      const { base } = this;
      members = new Members(base && ((): readonly Model[] => base.members(scope)));
      this.scopes.set(scope, members);
    }
    return members;
  }
}
