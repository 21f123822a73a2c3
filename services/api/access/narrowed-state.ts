import {
  ClusterState,
  compareRefs,
  compareText,
  groupBy,
  isStandIn,
  type Model,
  type ModelOf,
  type Position,
  type Ref,
  RefMap,
  type Scope,
  STAND_IN_PREFIX,
  scopes,
} from '../../kube/index.js';

/** What a narrowed state needs of a veil. */
export interface Narrowing {
  /** Sorted. */
  readonly namespaces: readonly string[];
  readonly standIns: { real<Text extends string | undefined>(text: Text): Text };
  isGranted(namespace: string | undefined): boolean;
  model<Of extends Model>(model: Of): Of;
}

/**
 * Whether a lookup by name gives what it found. An alias gives only a stand-in, and a granted name never does. A
 * neighbour's real name can come only from the caller's own objects, such as a route's backend, which must not look lost.
 */
export function answers(found: Model, asked: Ref, veil: Narrowing): boolean {
  if (asked.namespace === undefined) return found.name === asked.name || !isStandIn(found);
  return isStandIn(found) !== veil.isGranted(asked.namespace);
}

/** The same for the members of a scope. Those of a neighbour's scope are there only for one who holds its alias. */
export function belongsIn(scope: Scope, veil: Narrowing): (member: Model) => boolean {
  const namespace = scopes.namespaceOf(scope);
  if (namespace === undefined) return () => true;
  return namespace.startsWith(STAND_IN_PREFIX) ? isStandIn : (member): boolean => veil.isGranted(member.namespace);
}

/** Namespace by namespace, which takes half the comparisons. */
function sorted<Member extends Model>(members: readonly Member[]): Member[] {
  const groups = [...groupBy(members, ({ namespace }) => namespace).values()];
  const all: Member[] = [];
  for (const group of groups.sort(([a], [b]) => compareRefs(a, b)))
    for (const member of group.sort((a, b) => compareText(a.name, b.name) || compareText(a.kind, b.kind)))
      all.push(member);
  return all;
}

/** The whole cluster, since neighbours take room and cause evictions, with stand-ins for what is not the caller's. */
export class NarrowedState extends ClusterState {
  readonly position: Position;
  /** Null for an object known to be absent. */
  private readonly objects = new RefMap<Model | null>();
  private readonly lists = new Map<Scope, readonly Model[]>();
  private readonly namedLists = new Map<Scope, readonly Model[]>();

  constructor(
    private readonly whole: ClusterState,
    private readonly veil: Narrowing,
  ) {
    super();
    this.position = whole.position;
  }

  /** For a sum over a node's pods, which is the same over their stand-ins and holds no name. */
  static forSums(state: ClusterState): ClusterState {
    return state instanceof NarrowedState ? state.whole : state;
  }

  get<Kind extends string>(kind: Kind, namespace: string | undefined, name: string): ModelOf<Kind> | undefined {
    const { veil } = this;
    let model = this.objects.get(kind, namespace, name);
    if (model === undefined) {
      const ref = { kind, namespace, name };
      const real = this.whole.get(kind, veil.standIns.real(namespace), veil.standIns.real(name));
      const found = real && veil.model(real);
      model = found && answers(found, ref, veil) ? found : null;
      this.objects.set(ref, model);
    }
    return (model ?? undefined) as ModelOf<Kind> | undefined;
  }

  members<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    let list = this.lists.get(scope);
    if (!list) {
      const found = this.whole.members(this.veil.standIns.real(scope)).map((model) => this.veil.model(model));
      const kept = found.filter(belongsIn(scope, this.veil));
      list = kept.some(isStandIn) ? sorted(kept) : kept;
      this.lists.set(scope, list);
    }
    return list as readonly Member[];
  }

  override named<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    let list = this.namedLists.get(scope);
    if (!list) {
      const { kind, namespace } = scopes.asKind(scope) ?? {};
      const inEach = kind && namespace === undefined && this.veil.namespaces.flatMap((each) => this.list(kind, each));
      list = inEach && (inEach.length > 0 || kind === 'Pod') ? inEach : super.named(scope);
      this.namedLists.set(scope, list);
    }
    return list as readonly Member[];
  }

  covers(kind: string): boolean {
    return this.whole.covers(kind);
  }
}
