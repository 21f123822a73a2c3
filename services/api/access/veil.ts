import QuickLRU from 'quick-lru';
import {
  type ClusterState,
  type Fields,
  GATEKEEPER_KINDS,
  type History,
  isFields,
  type Model,
  type Ref,
  timeMsOf,
} from '../../kube/index.js';
import { isObjectChange, type LogReader } from '../../log/index.js';
import type { Grant, GrantedNamespace } from './caller.js';
import { type Neighbours, withoutNeighbours } from './mentions.js';
import { NarrowedState } from './narrowed-state.js';
import { StandIns, stockPhrasesIn } from './stand-ins.js';

/** Anyone may follow these. */
export const NODE_KINDS: readonly string[] = ['Node', 'NodeMetrics'];
/** These decide whether and where a pod starts, so reasoning about any namespace reads them under their own names. */
export const SHARED_KINDS: readonly string[] = [
  ...NODE_KINDS,
  ...GATEKEEPER_KINDS,
  'NodeSilence',
  'CSINode',
  'CSIDriver',
  'StorageClass',
  'PriorityClass',
  'RuntimeClass',
  'IngressClass',
  'ValidatingAdmissionPolicy',
  'CustomResourceDefinition',
];

/** Large, and nothing in them is written by another namespace's doing. */
const SKIPPED_FIELD = /^(?:spec|template|labels|annotations|images|managedFields)$/;
const PROSE_FIELD = /^(?:(?:m|\w+M)essage|note|summary)$/;
const TENANT_ACCOUNT = /system:serviceaccount:(?!kube-system:)([^:\s]+):([^\s)]+)/g;
const MOST_ALIASES = 500_000;
const MOST_VEILS = 200;
const MOST_REMEMBERED_WORDS = 10_000;

/** Where a namespace begins that had a forerunner of its name. */
interface Birth {
  readonly atMs: number;
  /** The forerunner was still there at this record. */
  readonly afterSequence: number;
}

function birthOf(history: History, { name, createdAtMs }: GrantedNamespace): Birth | undefined {
  const changes = history.changesTo({ kind: 'Namespace', name });
  const last = changes.at(-1)?.model;
  const atMs = Math.max(createdAtMs ?? 0, last?.createdAtMs ?? 0);
  // The twin may not have seen the present one yet.
  const presentUid = (last?.createdAtMs ?? atMs) < atMs ? undefined : last?.uid;
  const forerunner = changes.findLast(({ model }) => model.uid !== presentUid);
  if (!forerunner) return !last && atMs > history.start.timeMs ? { atMs, afterSequence: 0 } : undefined;
  // A list may tell of the new one's objects before it tells that the old one is gone.
  const seen = forerunner.listed ? (forerunner.before ?? forerunner) : forerunner;
  return { atMs, afterSequence: seen.sequence };
}

/** Decides what belongs to a set of namespaces, and turns everything else into stand-ins. */
export class Veil implements Neighbours {
  private static readonly recent = new QuickLRU<string, Veil>({ maxSize: MOST_VEILS });
  private static shared: { readonly key: string; readonly standIns: StandIns } | undefined;

  /** Sorted. */
  readonly namespaces: readonly string[];
  private readonly births: ReadonlyMap<string, Birth | undefined>;
  private readonly states = new WeakMap<ClusterState, NarrowedState>();
  private readonly ownModels = new WeakMap<Model, Model>();
  private readonly namespaceWords = new QuickLRU<string, boolean>({ maxSize: MOST_REMEMBERED_WORDS, maxAge: 1000 });

  private constructor(
    granted: readonly GrantedNamespace[],
    /** The cluster-wide kinds that the caller may list. */
    readonly listableKinds: readonly string[],
    readonly standIns: StandIns,
    private newest: History,
    private log: LogReader,
  ) {
    this.namespaces = granted.map(({ name }) => name).sort();
    this.births = new Map(granted.map((namespace) => [namespace.name, birthOf(newest, namespace)]));
  }

  /** Callers with the same grant share a veil and its caches, and all share the stand-ins. */
  static of({ namespaces = [], rights = {} }: Grant, aliasKey: string, newest: History, log: LogReader): Veil {
    if (Veil.shared?.key !== aliasKey || Veil.shared.standIns.size > MOST_ALIASES) {
      Veil.shared = { key: aliasKey, standIns: new StandIns(aliasKey) };
      Veil.recent.clear();
    }
    const kinds = Object.keys(rights).flatMap((key) => (rights[key] && key.endsWith('/') ? key.slice(0, -1) : []));
    const versions = namespaces.map(({ name }) => {
      const namespace =
        newest.state.get('Namespace', undefined, name) ?? newest.lastSeen({ kind: 'Namespace', name })?.model;
      return [namespace?.uid, namespace?.sequence];
    });
    const key = JSON.stringify([newest.cluster, newest.start, namespaces, versions, kinds]);
    const veil = Veil.recent.get(key) ?? new Veil(namespaces, kinds, Veil.shared.standIns, newest, log);
    Veil.recent.set(key, veil);
    [veil.newest, veil.log] = [newest, log];
    return veil;
  }

  get hasForerunners(): boolean {
    return [...this.births.values()].some(Boolean);
  }

  isGranted(namespace: string | undefined): boolean {
    return namespace !== undefined && this.births.has(namespace);
  }

  isNamespace(name: string): boolean {
    const { newest, namespaceWords } = this;
    if (!namespaceWords.has(name))
      namespaceWords.set(name, !!newest.lastSeen({ kind: 'Namespace', name }) || newest.state.pods(name).length > 0);
    return namespaceWords.get(name) === true;
  }

  aliasOf(name: string): string {
    return this.standIns.aliasOf(name);
  }

  /** Whether the object that a record is about may be known by its name. */
  shows(ref: Ref & { readonly createdAtMs?: number }, sequence: number): boolean {
    const namespace = ref.kind === 'Namespace' ? ref.name : ref.namespace;
    if (namespace === undefined) return SHARED_KINDS.includes(ref.kind) || this.listableKinds.includes(ref.kind);
    const birth = this.births.get(namespace);
    if (!birth) return this.births.has(namespace);
    if (sequence <= birth.afterSequence) return false;
    return (ref.createdAtMs ?? this.createdAtMsIn(sequence, namespace) ?? Infinity) >= birth.atMs;
  }

  /** Who changed one's own object is one's own business. Whose service account changed a node is not. */
  userBehind({ kind, namespace }: Ref, user: string | undefined): string | undefined {
    if (namespace !== undefined || kind === 'Namespace') return user;
    return user?.replace(TENANT_ACCOUNT, (account: string, home: string, name: string) =>
      this.isGranted(home) ? account : `system:serviceaccount:${this.aliasOf(home)}:${this.aliasOf(name)}`,
    );
  }

  showsModel(model: Model): boolean {
    if (this.shows(model, model.sequence)) return true;
    if (model.kind !== 'PersistentVolume') return false;
    const [namespace] = model.claimedBy?.split('/') ?? [];
    return namespace === undefined || this.isGranted(namespace);
  }

  model<Of extends Model>(model: Of): Of {
    if (!this.showsModel(model)) return this.standIns.ofModel(model);
    let own = this.ownModels.get(model);
    if (!own) {
      own = this.within(model, Infinity);
      this.ownModels.set(model, own);
    }
    return own as Of;
  }

  state(whole: ClusterState): NarrowedState {
    const state = this.states.get(whole) ?? new NarrowedState(whole, this);
    this.states.set(whole, state);
    return state;
  }

  /** Data that may be shown, less what it says of other namespaces. It is the same object if it says nothing. */
  within<Value>(value: Value, sequence: number, field: string = ''): Value {
    if (typeof value === 'string') return PROSE_FIELD.test(field) ? (withoutNeighbours(value, this) as Value) : value;
    if (typeof value !== 'object' || value === null || SKIPPED_FIELD.test(field)) return value;
    if (isFields(value) && this.isOfNeighbour(value, sequence)) return this.standIns.of(value);
    if (isFields(value) && this.quotesNeighbour(value))
      return { ...value, summary: stockPhrasesIn(String(value.summary)) };
    let copy: Value | undefined;
    for (const key in value) {
      const narrowed = this.within(value[key], sequence, key);
      if (narrowed === value[key]) continue;
      copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Value;
      (copy as typeof value)[key] = narrowed;
    }
    return copy ?? value;
  }

  /** A reference, or evidence about one. */
  private isOfNeighbour(fields: Fields, sequence: number): boolean {
    const {
      kind = '',
      namespace,
      name,
      createdAtMs,
    } = (isFields(fields.subject) ? fields.subject : fields) as Partial<Model>;
    if (!namespace || name === undefined) return false;
    const at = typeof fields.sequence === 'number' ? fields.sequence : sequence;
    return at === Infinity ? !this.isGranted(namespace) : !this.shows({ kind, namespace, name, createdAtMs }, at);
  }

  /** Evidence about a node can quote an Event, which may tell of anything that ran there. */
  private quotesNeighbour({ subject, summary, sequence }: Fields): boolean {
    if (!isFields(subject) || subject.namespace !== undefined || typeof summary !== 'string') return false;
    const source = this.newest.change(Number(sequence))?.model;
    return !source || !this.showsModel(source);
  }

  private createdAtMsIn(sequence: number, namespace: string): number | undefined {
    const record = this.log.get(sequence);
    if (!record || !isObjectChange(record)) return record?.timeMs;
    const { metadata } = record.object;
    const isOfNamespace = (metadata.namespace ?? metadata.name) === namespace;
    return (isOfNamespace ? timeMsOf(metadata.creationTimestamp) : undefined) ?? record.timeMs;
  }
}
