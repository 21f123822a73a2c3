import {
  type Fields,
  fieldsOf,
  guessedKindInfo,
  itemsOf,
  type KindInfo,
  keyOf,
  kindOf,
  type Manifest,
  type Ref,
  refOfManifest,
  textOf,
  timeMsOf,
} from '../../../kube/index.js';
import { builtInKindOf, kindOfCall } from '../../audit/call.js';
import { normalise } from '../../record/normalise.js';
import { compareVersions } from '../../record/versions.js';
import { isGone, markedForDeletion, withCondition } from '../deletion.js';
import type { Playback } from '../playback.js';
import { increment, type Tally } from '../tally.js';
import type { Request } from './request.js';
import { patched } from './status-patch.js';

/** Requests finish out of order by milliseconds, so only the latest few need to be remembered. */
const MOST_REMEMBERED = 10_000;
/** What the garbage collector and the namespace controller ask for in place of whole objects. */
const METADATA_ONLY = 'PartialObjectMetadata';
const NEVER_SHOWN = 'the log never shows their object; add a dump to the call';
const ONLY_WRITTEN = 'An audit log shows only what was written to while it ran, so quiet objects may be missing.';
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

/** The kind of a custom resource, where the answer is the object or a list of them. */
function kindShownBy({ verb, group, namespace, response = {} }: Request): KindInfo | undefined {
  const apiVersion = textOf(response.apiVersion);
  if (!apiVersion?.startsWith(`${group}/`)) return undefined;
  const isList = verb === 'list' || verb === 'deletecollection';
  const kind = isList ? textOf(response.kind)?.replace(/List$/, '') : response.kind;
  const [item] = itemsOf(response.items);
  const namespaced = (namespace ?? fieldsOf(item?.metadata).namespace) !== undefined;
  return guessedKindInfo(kindOf({ kind, apiVersion }), namespaced, apiVersion);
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
    const { verb, subresource, response, name = '' } = request;
    const info = builtInKindOf(request) ?? kindShownBy(request) ?? kindOfCall(request, this.playback.recorder.end);
    if (!info) {
      this.tally.passOver('request', NEVER_SHOWN);
      return;
    }
    const ref = { kind: info.kind, name, namespace: info.namespaced ? request.namespace : undefined };
    if (subresource === 'binding') this.bind(ref, request, timeMs);
    else if (subresource === 'eviction') this.evict(ref, request, timeMs);
    else if (!response && verb === 'deletecollection') yield* this.empty(ref, request, timeMs);
    else if (!response) this.infer(ref, request, timeMs);
    else if (subresource === 'scale') this.scale(ref, request, timeMs);
    else if (response.kind === 'Status') this.remove(ref, request, timeMs);
    else if (verb !== 'list' && verb !== 'deletecollection') this.show(response, info, request, timeMs);
    else if (textOf(response.kind)?.endsWith('List')) {
      for (const item of itemsOf(response.items)) {
        this.show(item, info, request, timeMs);
        yield;
      }
    }
  }

  /** Does to the object what the API server did, where the log has no answer. */
  private infer(ref: Ref, { verb, body, user }: Request, timeMs: number): void {
    if (ref.kind === 'Lease') {
      const metadata = { name: ref.name, namespace: ref.namespace };
      this.record({ kind: ref.kind, metadata, spec: body.spec }, user, timeMs, verb === 'delete');
      return;
    }
    const last = this.lastVersion(ref);
    const uid = textOf(fieldsOf(body.metadata ?? body.preconditions).uid);
    if (!last || (uid && last.metadata.uid && uid !== last.metadata.uid)) return;
    // The recorder edits and keeps what it is given, and the last version may still be in its queue.
    const object = structuredClone(last);
    const status = verb === 'patch' ? patched(fieldsOf(object.status), fieldsOf(body.status)) : body.status;
    const changed = verb === 'delete' ? markedForDeletion(object, timeMs, body) : { ...object, status };
    this.record(changed, user, timeMs, isGone(changed));
  }

  private *empty({ kind, namespace }: Ref, request: Request, timeMs: number): Generator<void> {
    for (const ref of this.playback.recorder.end.knownOf(kind)) {
      if (ref.namespace !== namespace) continue;
      this.infer(ref, { ...request, verb: 'delete' }, timeMs);
      yield;
    }
  }

  private show(value: Fields, info: KindInfo, request: Request, timeMs: number): void {
    const { verb, body } = request;
    const { kind } = info;
    const isRead = verb === 'get' || verb === 'list';
    const isWhole = !textOf(request.response?.kind)?.startsWith(METADATA_ONLY);
    if (isRead && !isWhole) return;
    const whole = isWhole ? value : this.withMetadata(kind, fieldsOf(value.metadata));
    if (!whole) return;
    let object = normalise(whole, info);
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
    this.record(object, isRead ? undefined : request.user, timeMs, gone, isRead || isOlderThanLog);
  }

  private withMetadata(kind: string, metadata: Fields): Fields | undefined {
    const object = this.lastVersion({ kind, namespace: textOf(metadata.namespace), name: textOf(metadata.name) ?? '' });
    return object?.metadata.uid === metadata.uid ? { ...object, metadata } : undefined;
  }

  private bind(ref: Ref, { body, user }: Request, timeMs: number): void {
    const nodeName = textOf(fieldsOf(body.target).name);
    if (!nodeName) return;
    const pod = this.playback.recorder.end.lastVersion(ref);
    const uid = textOf(fieldsOf(body.metadata).uid) ?? pod?.metadata.uid;
    remember(this.bindings, keyOf(ref), { nodeName, uid });
    if (!pod || pod.metadata.uid !== uid || fieldsOf(pod.spec).nodeName) return;
    this.record(bound(pod, nodeName, timeMs), user, timeMs, false);
  }

  private evict(ref: Ref, { body, user }: Request, timeMs: number): void {
    const pod = this.lastVersion(ref);
    if (!pod) return;
    const isTerminating = timeMsOf(pod.metadata.deletionTimestamp) !== undefined;
    const target = isTerminating ? pod : withCondition(pod, EVICTED, timeMs);
    const evicted = markedForDeletion(target, timeMs, fieldsOf(body.deleteOptions));
    this.record(evicted, user, timeMs, isGone(evicted));
  }

  private scale(ref: Ref, { verb, response, user }: Request, timeMs: number): void {
    const owner = verb === 'get' ? undefined : this.lastVersion(ref);
    const replicas = fieldsOf(response?.spec).replicas ?? 0;
    if (owner) this.record({ ...owner, spec: { ...fieldsOf(owner.spec), replicas } }, user, timeMs, false);
  }

  /** Most kinds answer a deletion with a Status. */
  private remove(ref: Ref, { verb, response, user }: Request, timeMs: number): void {
    if (verb !== 'delete') return;
    if (ref.kind === 'Lease') {
      this.record({ kind: ref.kind, metadata: { name: ref.name, namespace: ref.namespace } }, user, timeMs, true);
      return;
    }
    const object = this.lastVersion(ref);
    const uid = textOf(fieldsOf(response?.details).uid);
    if (object && (!uid || uid === object.metadata.uid)) this.record(object, user, timeMs, true);
  }

  private lastVersion(ref: Ref): Manifest | undefined {
    const object = this.playback.recorder.end.lastVersion(ref);
    if (!object) this.tally.passOver('request', NEVER_SHOWN);
    return object;
  }

  private record(
    object: Manifest,
    user: string | undefined,
    timeMs: number,
    gone: boolean,
    listed: boolean = false,
  ): void {
    const { uid } = object.metadata;
    if (gone && uid) remember(this.deletedUids, uid, true);
    const kind = kindOf(object);
    const type = gone ? 'DELETED' : 'MODIFIED';
    const { end } = this.playback.recorder;
    // A log that shows this namespace being made has run since the cluster began.
    if (kind === 'Namespace' && object.metadata.name === 'kube-system' && !listed && !end.known(refOfManifest(object)))
      this.playback.admit([]);
    else if (end.sequence === 0) this.playback.admit([ONLY_WRITTEN]);
    this.playback.glimpse(kind);
    const outcome = this.playback.play({ timeMs, type, object, user, listed: listed || undefined });
    if (outcome === 'other kind') this.tally.passOverKind(kind);
    else increment(this.tally.objectsByKind, kind);
  }
}
