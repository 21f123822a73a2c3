import {
  type ChangeType,
  type Fields,
  fieldsOf,
  isFields,
  keyOf,
  kindInfo,
  type Manifest,
  refOfManifest,
  textOf,
} from '../../../kube/index.js';
import { type RecordingChoices, treatmentOf } from '../../record/choices.js';
import { type Editable, infoOf, isBuiltIn, normalise } from '../../record/normalise.js';
import { isGone } from '../deletion.js';
import type { DescribedNode } from '../describe/node.js';
import type { DescribedPod } from '../describe/pod.js';
import { LineError, REFUSALS } from '../errors.js';
import { increment, type Tally } from '../tally.js';
import { type Clues, cluesIn } from './dating.js';
import { Dump, type DumpEntry, type Store } from './dump.js';
import { namespaceOfFile } from './layouts.js';
import { kindByShape, type ListType, listTypeOf } from './shapes.js';

export interface Collection {
  readonly dumps: Dump[];
  readonly store: Store;
  readonly tally: Tally;
  readonly choices: RecordingChoices;
}

const LOST_TOP = 'A list in the dump has lost its top, so the objects that came first are missing.';
const ONE_PAGE = 'A list in the dump is one page of a longer list, so objects are missing.';

/** Before Kubernetes 1.6 a pod named its controller in an annotation, which redaction is about to blank. */
function adoptCreator({ metadata }: Manifest): void {
  const creator = textOf(fieldsOf(metadata.annotations)['kubernetes.io/created-by']);
  if (!creator || metadata.ownerReferences) return;
  const field = (name: string): string | undefined =>
    new RegExp(`"reference":\\{.*?"${name}":"([^"]+)"`).exec(creator.slice(0, 2048))?.[1];
  if (field('name'))
    metadata.ownerReferences = [{ kind: field('kind'), name: field('name'), uid: field('uid'), controller: true }];
}

/** Bundles also hold manifests that were read from disks and charts. */
function wasNeverApplied({ metadata, status }: Manifest, pastMs: number): boolean {
  return pastMs === 0 && !metadata.uid && !metadata.resourceVersion && Object.keys(fieldsOf(status)).length === 0;
}

/** Gathers the objects of one file into dumps. */
export class Collector {
  /** It found an object or a list, whether or not of a recorded kind. */
  hasManifests: boolean = false;
  hasRecordedKinds: boolean = false;
  firstLine?: number;
  private list?: Dump;
  /** The last list, if it was bare items and nothing has followed it. */
  private bareList?: Dump;
  private run?: Dump;
  private described?: Dump;
  private describedPods?: Dump;

  constructor(
    private readonly collection: Collection,
    private readonly file: string,
    private readonly named: boolean,
  ) {}

  /** An object outside any list. A second version of one shows that this is the output of a watch. */
  single(value: Fields, line: number, type?: ChangeType): void {
    // kubectl writes a list's own fields after its items.
    if (value.kind === 'List') this.lostTop();
    this.bareList = undefined;
    const taken = value.kind === 'List' ? undefined : this.take(value, line, {});
    if (!taken) return;
    const { key, entry, object } = taken;
    this.run ??= this.start();
    const { run } = this;
    const earlier = run.entries.get(key);
    const isOpening = run.sequel.length === 0 && (type ?? 'ADDED') === 'ADDED';
    if (isOpening && (!earlier || earlier.version === entry.version)) this.put(run, key, entry);
    else run.sequel.push({ type: type ?? (isGone(object) ? 'DELETED' : 'MODIFIED'), entry });
  }

  item(value: unknown, line: number, head: Fields): void {
    if (!isFields(value)) return;
    const taken = this.take(value, line, listTypeOf(head));
    if (!taken) return;
    this.list ??= this.start();
    this.put(this.list, taken.key, taken.entry);
  }

  listEnd(fields: Fields): void {
    const type = listTypeOf(fields);
    const info = kindInfo(type.kind ?? '');
    const isEmpty =
      info &&
      isBuiltIn(info, type.apiVersion ?? info.apiVersion) &&
      treatmentOf(info, this.collection.choices).recorded;
    const list = this.list ?? (isEmpty ? this.start() : undefined);
    this.list = this.run = undefined;
    this.hasManifests ||= textOf(fields.kind)?.endsWith('List') === true;
    this.bareList = Object.keys(fields).length === 0 ? list : undefined;
    if (!list) return;

    if (textOf(fieldsOf(fields.metadata).continue)) list.markAsFragment(ONE_PAGE);
    else if (list.entries.size > 0) list.cover.addList(list.entries.values(), type.namespace);
    else if (info) list.cover.addList([info], type.namespace ?? namespaceOfFile(this.file));
  }

  /** The bare items that have just ended were the rest of a longer list. */
  lostTop(): void {
    this.bareList?.markAsFragment(LOST_TOP);
    this.bareList = undefined;
  }

  node({ node, lease, pods }: DescribedNode, line: number): void {
    const key = keyOf(refOfManifest(node));
    if (!this.described || this.described.entries.has(key)) this.described = this.start();
    const { described } = this;
    if (described.entries.size > 0) described.cover.add('Node', true);
    if (pods) described.cover.describedNodes.add(node.metadata.name);
    for (const object of [node, lease ?? [], pods ?? []].flat()) {
      const taken = this.take(object, line, {}, 'in brief');
      if (taken) this.put(described, taken.key, taken.entry);
    }
  }

  pod({ pod, events, notBeforeMs }: DescribedPod, line: number): void {
    if (!this.describedPods || this.describedPods.entries.has(keyOf(refOfManifest(pod))))
      this.describedPods = this.start();
    const own = cluesIn(pod);
    const clues: Clues =
      notBeforeMs === undefined ? own : { ...own, pastMs: Math.max(own.pastMs, notBeforeMs), sign: 'ages' };
    for (const object of [pod, ...events]) {
      const taken = this.take(object, line, {}, 'in full', clues);
      if (taken) this.put(this.describedPods, taken.key, taken.entry);
    }
  }

  private start(): Dump {
    const dump = new Dump(this.file);
    this.collection.dumps.push(dump);
    return dump;
  }

  private put(dump: Dump, key: string, entry: DumpEntry): void {
    dump.entries.set(key, entry);
    dump.pastMs = Math.max(dump.pastMs, entry.pastMs);
  }

  private leavesOut(object: Manifest): boolean {
    const info = infoOf(object);
    const { recorded, reason = '' } = treatmentOf(info, this.collection.choices);
    if (!recorded) this.collection.store.leftOut.set(info.kind, reason);
    return !recorded;
  }

  private take(
    value: Editable,
    line: number,
    list: ListType,
    described?: DumpEntry['described'],
    clues?: Clues,
  ): { key: string; entry: DumpEntry; object: Manifest } | undefined {
    const { tally, store } = this.collection;
    const kind = textOf(value.kind) ?? list.kind ?? (isFields(value.metadata) ? kindByShape(value) : undefined);
    if (!isFields(value.metadata) && (!kind || !kindInfo(kind) || value.apiVersion === undefined)) return undefined;
    this.hasManifests ||= !described;
    this.firstLine ??= line;
    if (!textOf(value.kind)) Object.assign(value, { kind, apiVersion: value.apiVersion ?? list.apiVersion });
    const { pastMs, node, serverMs, sign } = clues ?? cluesIn(value);
    const object = kind ? normalise(value) : 'other kind';
    if (object === 'other kind' || (typeof object !== 'string' && this.leavesOut(object))) {
      tally.passOverKind(kind);
      return undefined;
    }
    if (object === 'too deep') throw new LineError(line, REFUSALS[object]);
    if (!this.named && !described && (object === 'malformed' ? !list.kind : wasNeverApplied(object, pastMs))) {
      tally.passOver('object', 'manifests that did not come from a cluster', this.file);
      return undefined;
    }
    if (object === 'malformed') throw new LineError(line, REFUSALS[object]);

    this.hasRecordedKinds = true;
    const ref = refOfManifest(object);
    if (ref.kind === 'Pod') adoptCreator(object);
    increment(tally.objectsByKind, ref.kind);
    const { uid, resourceVersion, namespace } = object.metadata;
    const version = [uid, resourceVersion ?? pastMs, textOf(fieldsOf(object.spec).nodeName)].join();
    const entry = {
      kind: ref.kind,
      namespace,
      index: store.add({ object }),
      resourceVersion,
      version,
      pastMs,
      node,
      serverMs,
      sign,
      described,
    };
    return { key: keyOf(ref), entry, object };
  }
}
