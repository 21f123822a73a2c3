import {
  DESCRIBED_POD,
  fieldsOf,
  keyOf,
  type Manifest,
  nodeRef,
  PARTIAL_ANNOTATION,
  qualifiedName,
  RECORDED_KINDS,
  type Ref,
  refOfManifest,
  textOf,
} from '../../../kube/index.js';
import { renewedAtOf, silentAfterMsOf } from '../../record/heartbeats.js';
import { LANDMARKS } from '../../record/landmarks.js';
import type { Recorder } from '../../record/recorder.js';
import { isFinishedPod } from '../deletion.js';
import { resolveAges } from '../describe/ages.js';
import { FileError } from '../errors.js';
import type { Playback } from '../playback.js';
import type { Dump, DumpEntry, Store } from './dump.js';

export interface Snapshot {
  readonly dump: Dump;
  readonly store: Store;
  readonly timeMs: number;
  /** When the output of a watch ended, if the user said. */
  readonly untilMs?: number;
  /** Nothing follows from what it lacks. */
  readonly partial: boolean;
}

function nodeNameOf(pod: Manifest | undefined): string {
  return textOf(fieldsOf(pod?.spec).nodeName) ?? '';
}

/** Also lends a known uid to an object that lacks one, which would otherwise replace itself. */
function isWorthAdding({ end }: Recorder, object: Manifest): boolean {
  const ref = refOfManifest(object);
  const known = end.known(ref);
  if (!known || object.metadata.uid) return true;
  const partial = fieldsOf(object.metadata.annotations)[PARTIAL_ANNOTATION];
  if (partial !== undefined && partial !== DESCRIBED_POD) {
    // A row of a table adds nothing to a fuller account of the same pod.
    const last = end.lastVersion(ref);
    return (
      fieldsOf(last?.metadata.annotations)[PARTIAL_ANNOTATION] === partial || nodeNameOf(last) !== nodeNameOf(object)
    );
  }
  if (known.uid) object.metadata.uid = known.uid;
  return true;
}

function isMissing({ end }: Recorder, { entries, cover }: Dump, ref: Ref): boolean {
  if (entries.has(keyOf(ref))) return false;
  if (cover.includes(ref)) return true;
  const namespace = { kind: 'Namespace', name: ref.namespace ?? '' };
  if (ref.namespace && cover.includes(namespace) && !entries.has(keyOf(namespace))) return true;
  if (ref.kind !== 'Pod' || cover.describedNodes.size === 0) return false;
  const pod = end.lastVersion(ref);
  return pod !== undefined && cover.describedNodes.has(nodeNameOf(pod)) && !isFinishedPod(pod);
}

/** A Lease is stale only beside others read at the same time. One clock that runs ahead must not condemn the rest. */
function judgeLeases(recorder: Recorder, leases: readonly Manifest[], timeMs: number): void {
  const renewals = leases.flatMap((lease) => renewedAtOf(lease) ?? []).sort((a, b) => b - a);
  const readAtMs = Math.min(renewals[renewals.length > 2 ? 1 : 0] ?? 0, timeMs);
  for (const lease of leases) {
    const node = lease.metadata.name;
    const lastHeardMs = renewedAtOf(lease);
    if (lastHeardMs === undefined || !recorder.end.known(nodeRef(node))) continue;
    if (readAtMs - lastHeardMs > silentAfterMsOf(lease))
      recorder.note(timeMs, { type: 'NODE_SILENT', node, lastHeardMs });
    else if (lastHeardMs > (recorder.silentSinceMs(node) ?? Infinity))
      recorder.note(timeMs, { type: 'NODE_HEARD', node });
  }
}

/** The kinds that are whole wherever the snapshot has pods: only there does a missing owner or claim prove anything. */
function coveredKinds({ entries, cover }: Dump): string[] {
  const namespaces = new Set<string | undefined>();
  for (const { kind, namespace } of entries.values()) if (kind === 'Pod') namespaces.add(namespace);
  return cover.kinds.filter((kind) => [...namespaces].every((namespace) => cover.includes({ kind, namespace })));
}

function entriesByKind({ entries, cover }: Dump): Map<string, DumpEntry[]> {
  const byKind = new Map(RECORDED_KINDS.map(({ kind }): [string, DumpEntry[]] => [kind, []]));
  // A definition says which strings of its objects may be kept.
  byKind.set('CustomResourceDefinition', []);
  for (const entry of entries.values()) if (!byKind.get(entry.kind)?.push(entry)) byKind.set(entry.kind, [entry]);
  for (const kind of cover.kinds) if (!byKind.has(kind)) byKind.set(kind, []);
  for (const ofKind of byKind.values()) ofKind.sort((a, b) => a.index - b.index);
  return byKind;
}

export function assertSameCluster({ end }: Recorder, { dump, store }: Snapshot, cluster: string): void {
  for (const landmark of LANDMARKS) {
    const entry = dump.entries.get(keyOf(landmark));
    const [recordedUid, foundUid] = [end.known(landmark)?.uid, entry && store.get(entry).object.metadata.uid];
    if (!recordedUid || !foundUid) continue;
    if (foundUid === recordedUid) return;
    throw new FileError(
      dump.file,
      undefined,
      `this is not the cluster that was recorded as "${cluster}": its ${landmark.kind} ${qualifiedName(landmark)} has the ` +
        `uid ${foundUid}, not ${recordedUid}. Import it apart, with another --cluster name or --data folder.`,
    );
  }
}

/** Records how a snapshot differs from the log's end. It yields after each object, so that the caller can flush. */
export function* applySnapshot(playback: Playback, { dump, store, partial }: Snapshot): Generator<void> {
  const { recorder, clockMs: timeMs } = playback;
  const leases: Manifest[] = [];
  for (const [kind, entries] of entriesByKind(dump)) {
    if (entries.length > 0) playback.glimpse(kind);
    for (const entry of entries) {
      const { object } = store.get(entry);
      if (entry.described) resolveAges(object, timeMs);
      if (kind === 'Lease') leases.push(object);
      else if (isWorthAdding(recorder, object)) recorder.change(timeMs, 'ADDED', object, { listed: true });
      yield;
    }
    for (const ref of partial ? [] : recorder.end.knownOf(kind)) {
      if (isMissing(recorder, dump, ref)) recorder.vanished(timeMs, ref, true);
      yield;
    }
  }
  if (!partial) playback.cover(coveredKinds(dump).filter((kind) => kind !== 'Lease'));
  if (dump.lacks.length > 0 || (!partial && dump.cover.kinds.includes('Pod'))) playback.admit(dump.lacks);
  if (leases.length > 0) playback.cover(['Lease']);
  for (const [kind, reason] of store.leftOut) playback.omit({ kind, reason });
  playback.settle();
  judgeLeases(recorder, leases, timeMs);
}

/** `kubectl get --watch` prints no times, so each change is dated by the newest moment that its object shows. */
export function* applySequel(playback: Playback, { dump, store, untilMs }: Snapshot): Generator<void> {
  for (const { type, entry } of dump.sequel) {
    playback.play({ timeMs: Math.min(entry.pastMs, untilMs ?? Infinity), type, ...store.get(entry) });
    yield;
  }
  if (untilMs !== undefined) playback.play({ timeMs: untilMs });
}
