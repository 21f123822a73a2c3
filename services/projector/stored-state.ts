import {
  ClusterState,
  compareRefs,
  keyOf,
  type Model,
  type ModelKind,
  type ModelsByKind,
  type Position,
  type Scope,
  scopes,
  scopesOf,
} from '../kube/index.js';
import { coveredKindsAt } from './coverage-table.js';
import type { HistoryStore } from './history-store.js';

/** A caller that has asked for this many objects of a kind one by one will probably ask for the rest. */
const LOOKUPS_BEFORE_READING_ALL = 500;

/** The cluster at one position, read from history as it is asked for. */
export class StoredState extends ClusterState {
  private readonly lists = new Map<Scope, readonly Model[]>();
  private readonly objects = new Map<string, Model | undefined>();
  private readonly lookups = new Map<ModelKind, number>();
  /** Kinds of which `objects` holds every one. */
  private readonly wholeKinds = new Set<ModelKind>();
  private podsByScope: Map<Scope, Model[]> | undefined;
  private coveredKinds: readonly string[] | undefined;

  constructor(
    private readonly store: HistoryStore,
    readonly position: Position,
  ) {
    super();
  }

  get<Kind extends ModelKind>(kind: Kind, namespace: string | undefined, name: string): ModelsByKind[Kind] | undefined {
    const ref = { kind, namespace, name };
    const key = keyOf(ref);
    let model = this.objects.get(key);
    if (!model && !this.isWhole(kind, key)) {
      const life = this.store.versions.life(ref, this.position.sequence);
      model = life && !life.deleted ? this.store.versions.load([life.sequence])[0]?.model : undefined;
      this.objects.set(key, model);
    }
    return (model ?? this.objects.get(key)) as ModelsByKind[Kind] | undefined;
  }

  members<Member extends Model>(scope: Scope<Member>): readonly Member[] {
    let list = this.lists.get(scope);
    if (!list) {
      list = this.fromAllPods(scope) ?? this.read(scope);
      this.lists.set(scope, list);
    }
    return list as readonly Member[];
  }

  covers(kind: string): boolean {
    this.coveredKinds ??= coveredKindsAt(this.store.tables, this.position.sequence);
    return this.coveredKinds.includes(kind);
  }

  /** Whether `objects` already has the last word on this key. */
  private isWhole(kind: ModelKind, key: string): boolean {
    if (this.wholeKinds.has(kind) || this.objects.has(key)) return true;
    const count = (this.lookups.get(kind) ?? 0) + 1;
    this.lookups.set(kind, count);
    const scope = scopes.kind(kind);
    const isHuge = kind === 'Pod' || kind === 'PodMetrics' || kind === 'Event';
    if (!this.lists.has(scope) && (isHuge || count < LOOKUPS_BEFORE_READING_ALL)) return false;
    for (const model of this.members(scope)) this.objects.set(keyOf(model), model);
    this.wholeKinds.add(kind);
    return true;
  }

  private read(scope: Scope): Model[] {
    const { sequence } = this.position;
    const { versions } = this.store;
    const current = versions.load(versions.lastSequences(this.store.scopes.membersAt(scope, sequence), sequence));
    return current.map(({ model }) => model).sort(compareRefs);
  }

  /** Once all pods are in memory, grouping them is cheaper than reading each node's and owner's again. */
  private fromAllPods(scope: Scope): readonly Model[] | undefined {
    const pods = this.lists.get(scopes.kind('Pod'));
    if (!pods || !scopes.holdsPods(scope)) return undefined;
    if (!this.podsByScope) {
      this.podsByScope = new Map();
      for (const pod of pods) {
        for (const holding of scopesOf(pod)) {
          const list = this.podsByScope.get(holding);
          if (list) list.push(pod);
          else this.podsByScope.set(holding, [pod]);
        }
      }
    }
    return this.podsByScope.get(scope) ?? [];
  }
}
