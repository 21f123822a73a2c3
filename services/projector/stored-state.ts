import {
  ClusterState,
  CONTROLLER_KINDS,
  compareRefs,
  type Model,
  type ModelOf,
  type Position,
  RefMap,
  type Scope,
  scopes,
  scopesOf,
} from '../kube/index.js';
import { coveredKindsAt } from './coverage-table.js';
import type { HistoryStore } from './history-store.js';

/** A caller that has asked for this many objects of a kind one by one will probably ask for the rest. */
const LOOKUPS_BEFORE_READING_ALL = 500;
/** The same for a kind that has an object for each pod. */
const SHARE_BEFORE_READING_ALL = 0.1;
const KINDS_TOO_MANY_TO_READ_ALL: readonly string[] = ['Pod', 'PodMetrics', 'Event'];
const ALL_PODS = scopes.kind('Pod');

function byScope(models: readonly Model[]): Map<Scope, Model[]> {
  const lists = new Map<Scope, Model[]>();
  for (const model of models)
    for (const scope of scopesOf(model)) if (!lists.get(scope)?.push(model)) lists.set(scope, [model]);
  return lists;
}

/**
 * The cluster at one position, read from history as it is asked for. A caller that reads all pods is asking about the
 * whole cluster: from then on, kinds are read whole and grouped in memory, which is cheaper than many small reads.
 */
export class StoredState extends ClusterState {
  private readonly lists = new Map<Scope, readonly Model[]>();
  /** Null for an object known to be absent. */
  private readonly objects = new RefMap<Model | null>();
  private readonly lookups = new Map<string, number>();
  /** Kinds of which `objects` holds every one. */
  private readonly wholeKinds = new Set<string>();
  private podsByScope: Map<Scope, Model[]> | undefined;
  private controllersByScope: Map<Scope, Model[]> | undefined;
  private coveredKinds: readonly string[] | undefined;

  constructor(
    private readonly store: HistoryStore,
    readonly position: Position,
  ) {
    super();
  }

  get<Kind extends string>(kind: Kind, namespace: string | undefined, name: string): ModelOf<Kind> | undefined {
    let model = this.objects.get(kind, namespace, name);
    if (model === undefined && !this.wholeKinds.has(kind)) {
      if (this.isWorthReadingAll(kind)) this.readAll(kind);
      else this.readOne(kind, namespace, name);
      model = this.objects.get(kind, namespace, name);
    }
    return (model ?? undefined) as ModelOf<Kind> | undefined;
  }

  members<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    let list = this.lists.get(scope);
    if (!list) {
      list = this.fromWholeKinds(scope) ?? this.read(scope);
      this.lists.set(scope, list);
    }
    return list as readonly Member[];
  }

  covers(kind: string): boolean {
    this.coveredKinds ??= coveredKindsAt(this.store.tables, this.position.sequence);
    return this.coveredKinds.includes(kind);
  }

  private isWorthReadingAll(kind: string): boolean {
    if (this.lists.has(scopes.kind(kind))) return true;
    const count = (this.lookups.get(kind) ?? 0) + 1;
    this.lookups.set(kind, count);
    const pods = this.lists.get(ALL_PODS);
    if (!KINDS_TOO_MANY_TO_READ_ALL.includes(kind)) return count >= LOOKUPS_BEFORE_READING_ALL || pods !== undefined;
    if (kind !== 'PodMetrics' || !pods) return false;
    return count > pods.length * SHARE_BEFORE_READING_ALL || !this.covers(kind);
  }

  private readAll(kind: string): void {
    for (const model of this.members(scopes.kind(kind))) this.objects.set(model, model);
    this.wholeKinds.add(kind);
  }

  private readOne(kind: string, namespace: string | undefined, name: string): void {
    const ref = { kind, namespace, name };
    const life = this.store.versions.life(ref, this.position.sequence);
    const [version] = life && !life.deleted ? this.store.versions.load([life.sequence]) : [];
    this.objects.set(ref, version?.model ?? null);
  }

  private read(scope: Scope): Model[] {
    const { sequence } = this.position;
    const { versions } = this.store;
    const objectIds = this.store.scopes.membersAt(scope, sequence);
    if (objectIds.size === 0) return [];
    return versions
      .load(versions.lastSequences(objectIds, sequence))
      .map(({ model }) => model)
      .sort(compareRefs);
  }

  private fromWholeKinds(scope: Scope): readonly Model[] | undefined {
    const pods = this.lists.get(ALL_PODS);
    if (pods && scopes.holdsPods(scope)) {
      this.podsByScope ??= byScope(pods);
      return this.podsByScope.get(scope) ?? [];
    }
    if (!pods || !scopes.holdsOwnedControllers(scope)) return undefined;
    this.controllersByScope ??= byScope(CONTROLLER_KINDS.flatMap((kind) => this.list(kind)).sort(compareRefs));
    return this.controllersByScope.get(scope) ?? [];
  }
}
