import {
  type Fields,
  fieldsOf,
  itemsOf,
  keyOf,
  kindInfo,
  type Manifest,
  type Ref,
  refOfManifest,
  textOf,
  timeMsOf,
} from '../../kube/index.js';
import { normalise } from '../record/normalise.js';
import { compareVersions } from '../record/versions.js';
import type { Request } from './audit-event.js';
import { isGone, markedForDeletion, withCondition } from './deletion.js';
import type { Playback } from './playback.js';
import { increment, type Tally } from './tally.js';

/** Requests finish out of order by milliseconds, so only the latest few need to be remembered. */
const MOST_REMEMBERED = 10_000;
/** What the garbage collector and the namespace controller ask for in place of whole objects. */
const METADATA_ONLY = 'PartialObjectMetadata';
const EVICTED: Fields = {
  type: 'DisruptionTarget',
  reason: 'EvictionByEvictionAPI',
  message: 'Eviction API: evicting',
};

function remember<Value>(recent: Map<string, Value>, key: string, value: Value): void {
  recent.set(key, value);
  if (recent.size <= 2 * MOST_REMEMBERED) return;
  for (const oldest of [...recent.keys()].slice(0, MOST_REMEMBERED)) recent.delete(oldest);
}

function bound(pod: Manifest, nodeName: string, timeMs: number): Manifest {
  return withCondition({ ...pod, spec: { ...fieldsOf(pod.spec), nodeName } }, { type: 'PodScheduled' }, timeMs);
}

/** Turns requests into the changes that a watch would have seen. Several change an object without showing it. */
export class AuditReplay {
  private readonly deletedUids: Map<string, true> = new Map();
  /** By pod. A binding can be logged before the creation of its pod, or before an update that it followed. */
  private readonly bindings: Map<string, { readonly nodeName: string; readonly uid?: string }> = new Map();

  constructor(
    private readonly playback: Playback,
    private readonly tally: Tally,
  ) {}

  /** Yields after each object of a list, so that the caller can flush. */
  *follow(request: Request, timeMs: number): Generator<void> {
    const { verb, kind, subresource, response, name = '' } = request;
    const ref = { kind, name, namespace: kindInfo(kind)?.namespaced ? request.namespace : undefined };
    if (subresource === 'binding') this.bind(ref, request, timeMs);
    else if (subresource === 'eviction') this.evict(ref, request, timeMs);
    else if (subresource === 'scale') this.scale(ref, request, timeMs);
    else if (response.kind === 'Status') this.remove(ref, request, timeMs);
    else if (verb !== 'list' && verb !== 'deletecollection') this.show(response, request, timeMs);
    else if (response.kind === `${kind}List` || response.kind === `${METADATA_ONLY}List`) {
      for (const item of itemsOf(response.items)) {
        this.show(item, request, timeMs);
        yield;
      }
    }
  }

  private show(value: Fields, request: Request, timeMs: number): void {
    const { verb, kind, body } = request;
    const isRead = verb === 'get' || verb === 'list';
    const isWhole = !textOf(request.response.kind)?.startsWith(METADATA_ONLY);
    if (isRead && !isWhole) return;
    const whole = isWhole ? value : this.withMetadata(kind, fieldsOf(value.metadata));
    if (!whole) return;
    let object = normalise(whole, kindInfo(kind));
    if (typeof object === 'string') {
      this.tally.passOver('request', 'the response is not a whole object');
      return;
    }
    const { uid, resourceVersion } = object.metadata;
    if (uid && this.deletedUids.has(uid)) return;
    const ref = refOfManifest(object);
    const known = this.playback.recorder.end.known(ref);
    // The answer to deleting a collection is the list as it was before.
    if (verb === 'deletecollection') object = markedForDeletion(object, timeMs, body);
    const gone = isGone(object) || (verb === 'delete' && timeMsOf(object.metadata.deletionTimestamp) === undefined);
    const order = compareVersions(resourceVersion, known?.resourceVersion) ?? 1;
    if (!gone && (order < 0 || (order === 0 && verb !== 'deletecollection'))) return;

    const binding = kind === 'Pod' && !fieldsOf(object.spec).nodeName ? this.bindings.get(keyOf(ref)) : undefined;
    if (binding && binding.uid === uid) object = bound(object, binding.nodeName, timeMs);
    const isOlderThanLog = verb !== 'create' && !known;
    this.record(object, isRead ? undefined : request.actor, timeMs, gone, isRead || isOlderThanLog);
  }

  private withMetadata(kind: string, metadata: Fields): Fields | undefined {
    const object = this.lastVersion({ kind, namespace: textOf(metadata.namespace), name: textOf(metadata.name) ?? '' });
    return object?.metadata.uid === metadata.uid ? { ...object, metadata } : undefined;
  }

  private bind(ref: Ref, { body, actor }: Request, timeMs: number): void {
    const nodeName = textOf(fieldsOf(body.target).name);
    if (!nodeName) return;
    const pod = this.playback.recorder.end.lastVersion(ref);
    const uid = textOf(fieldsOf(body.metadata).uid) ?? pod?.metadata.uid;
    remember(this.bindings, keyOf(ref), { nodeName, uid });
    if (!pod || pod.metadata.uid !== uid || fieldsOf(pod.spec).nodeName) return;
    this.record(bound(pod, nodeName, timeMs), actor, timeMs, false);
  }

  private evict(ref: Ref, { body, actor }: Request, timeMs: number): void {
    const pod = this.lastVersion(ref);
    if (!pod) return;
    const isTerminating = timeMsOf(pod.metadata.deletionTimestamp) !== undefined;
    const target = isTerminating ? pod : withCondition(pod, EVICTED, timeMs);
    const evicted = markedForDeletion(target, timeMs, fieldsOf(body.deleteOptions));
    this.record(evicted, actor, timeMs, isGone(evicted));
  }

  private scale(ref: Ref, { verb, response, actor }: Request, timeMs: number): void {
    const owner = verb === 'get' ? undefined : this.lastVersion(ref);
    const replicas = fieldsOf(response.spec).replicas ?? 0;
    if (owner) this.record({ ...owner, spec: { ...fieldsOf(owner.spec), replicas } }, actor, timeMs, false);
  }

  /** Most kinds answer a deletion with a Status. */
  private remove(ref: Ref, { verb, response, actor }: Request, timeMs: number): void {
    if (verb !== 'delete') return;
    if (ref.kind === 'Lease') {
      this.record({ kind: ref.kind, metadata: { name: ref.name, namespace: ref.namespace } }, actor, timeMs, true);
      return;
    }
    const object = this.lastVersion(ref);
    const uid = textOf(fieldsOf(response.details).uid);
    if (object && (!uid || uid === object.metadata.uid)) this.record(object, actor, timeMs, true);
  }

  private lastVersion(ref: Ref): Manifest | undefined {
    const object = this.playback.recorder.end.lastVersion(ref);
    if (!object) this.tally.passOver('request', 'the log never shows their object; add a dump to the call');
    return object;
  }

  private record(
    object: Manifest,
    actor: string | undefined,
    timeMs: number,
    gone: boolean,
    listed: boolean = false,
  ): void {
    const { uid } = object.metadata;
    if (gone && uid) remember(this.deletedUids, uid, true);
    increment(this.tally.objectsByKind, object.kind);
    this.playback.play({ timeMs, type: gone ? 'DELETED' : 'MODIFIED', object, actor, listed: listed || undefined });
  }
}
