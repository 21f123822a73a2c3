import {
  type ChangeType,
  type FieldChange,
  fieldsOf,
  type KindInfo,
  keyOf,
  type Manifest,
  nodeRef,
  type Omission,
  POD_UID_ANNOTATION,
  type Ref,
  refOfManifest,
  textOf,
} from '../../kube/index.js';
import type { LogRecord, LogWriter, Note, ObjectChange } from '../../log/index.js';
import { takeManagers } from './actor.js';
import { type Authored, Authorship } from './authorship.js';
import type { RecordingChoices } from './choices.js';
import { type Heartbeat, Heartbeats, renewedAtOf } from './heartbeats.js';
import { KindRules } from './kind-rules.js';
import { type Identity, LogEnd } from './log-end.js';
import { normalise, type Refusal } from './normalise.js';
import { redact } from './redact.js';
import { UsageThinner } from './usage.js';
import { compareVersions, saysTheSame } from './versions.js';

export const WATCHING_AFTER_MS = 5000;

const USAGE_KINDS: Readonly<Record<string, string>> = { Pod: 'PodMetrics', Node: 'NodeMetrics' };

export interface RecorderOptions extends RecordingChoices {
  /** Fed by an API server, whose resource versions can be trusted. Files may have been edited, or lack them. */
  readonly live?: boolean;
  /** Called for each object of a kind that is not chosen. */
  readonly onLeftOut?: (omission: Omission) => void;
  /** Called with each batch once it is appended. */
  readonly onAppended?: (records: readonly LogRecord[]) => void;
}

export interface ChangeDetails extends Pick<ObjectChange, 'actor' | 'user' | 'rollback' | 'listed' | 'inferred'> {
  /** From an export: the changes of hidden values, which its objects cannot show. */
  readonly hidden?: readonly FieldChange[];
  /** For an item of a list, which lacks its kind. */
  readonly kind?: KindInfo;
  /** From an export, whose usage has been thinned already. */
  readonly exported?: boolean;
}

/** Kinds that are rewritten with no news: for a heartbeat, a leader's lock, or a time in a hidden part of the status. */
function mayChurn(kind: string): boolean {
  return kind === 'Node' || kind === 'ConfigMap' || kind === 'Endpoints' || kind.includes('.');
}

export type Outcome = 'recorded' | 'noise' | Refusal;

/** One kind's list, held against what the log knows. */
export interface Listing {
  add(timeMs: number, item: unknown): Outcome;
  /** Infers the deletion of every known object that was not added. */
  finish(timeMs: number): void;
}

/**
 * The one path into the log, for watches and imports alike: it normalises, redacts, drops noise and queues.
 * Objects are edited in place and kept, so the caller must not use them again. Only `flush` writes.
 */
export class Recorder {
  readonly end: LogEnd;
  private readonly heartbeats: Heartbeats = new Heartbeats();
  private readonly usage: UsageThinner;
  private readonly rules: KindRules;
  private readonly authorship: Authorship;
  private readonly silentNodes: Map<string, number> = new Map();
  /** Most updates of a node are heartbeats, and this spares reading the log to tell. */
  private readonly lastNodes: Map<string, Manifest> = new Map();

  constructor(
    log: LogWriter,
    private readonly options: RecorderOptions = {},
  ) {
    this.end = new LogEnd(log, options.onAppended);
    this.rules = new KindRules(this.end, options);
    this.authorship = new Authorship(this.end);
    this.usage = new UsageThinner(this.end);
    for (const note of log.notesInForce())
      if (note.type === 'NODE_SILENT') this.silentNodes.set(note.node, note.lastHeardMs);
  }

  get pendingCount(): number {
    return this.end.pendingCount;
  }

  /** Appends what is queued, with the resume versions. If it rejects, all stays queued for the next call. */
  flush(): Promise<void> {
    return this.end.flush();
  }

  resumeVersion(kind: string): string | undefined {
    return this.end.resumeVersion(kind);
  }

  resumeAt(kind: string, version: string): void {
    this.end.resumeAt(kind, version);
  }

  /** An event of a watch. It moves that watch's resume version, and is a repeat unless it is past that. */
  watched(kind: KindInfo, timeMs: number, type: ChangeType, object: unknown, watch: string = kind.kind): Outcome {
    const version = textOf(fieldsOf(fieldsOf(object).metadata).resourceVersion);
    // An equal version may be news: some stores give the changes of one transaction the same.
    if ((compareVersions(version, this.resumeVersion(watch)) ?? 1) < 0) return 'noise';
    if (version) this.resumeAt(watch, version);
    return this.change(timeMs, type, object, { kind });
  }

  listing(kind: KindInfo, namespace?: string): Listing {
    const seen = new Set<string>();
    return {
      add: (timeMs: number, item: unknown): Outcome => {
        const outcome = this.change(timeMs, 'ADDED', item, { kind, listed: true });
        if (outcome === 'recorded' || outcome === 'noise') seen.add(keyOf(refOfManifest(item as Manifest)));
        return outcome;
      },
      finish: (timeMs: number): void => {
        if (kind.kind === 'Lease') this.heartbeats.giveGrace(timeMs);
        for (const ref of this.end.knownOf(kind.kind)) {
          if ((namespace ?? ref.namespace) === ref.namespace && !seen.has(keyOf(ref))) this.vanished(timeMs, ref, true);
        }
      },
    };
  }

  change(timeMs: number, type: ChangeType, value: unknown, details: ChangeDetails = {}): Outcome {
    const managers = takeManagers(value);
    const object = normalise(value, details.kind);
    if (typeof object === 'string') return object;
    const { user, hidden, listed, inferred } = details;
    const ref = refOfManifest(object);
    const rule = this.rules.of(ref.kind, object, details.kind);
    if (!(details.exported ? rule.recordedFromExport : rule.recorded)) {
      this.options.onLeftOut?.({ kind: ref.kind, reason: rule.reason ?? '' });
      return 'other kind';
    }
    if (ref.kind === 'Lease') return this.lease(timeMs, type, object, listed === true);
    const hide = (): void => (rule.keepsLiterals ? undefined : redact(object, rule.printerPaths));
    if (ref.kind === 'CustomResourceDefinition') this.rules.define(object);

    const key = keyOf(ref);
    const known = this.end.known(ref, key);
    const isUsage = ref.kind === 'PodMetrics' || ref.kind === 'NodeMetrics';
    const isKnown = known !== undefined && (isUsage || known.uid === object.metadata.uid);
    if (type === 'DELETED') {
      if (!known || (!isKnown && object.metadata.uid !== undefined)) return 'noise';
      hide();
      this.delete(timeMs, ref, { type, object, actor: details.actor, user, listed, inferred });
      return 'recorded';
    }
    if (isUsage && !details.exported && !this.keepsUsage(timeMs, ref, object)) return 'noise';
    if (known && !isKnown) this.vanished(timeMs, ref, listed);
    const authored = this.authorship.of({ ref, key, object, managers, timeMs, isKnown, listed, user, hidden }, hide);
    if (!isUsage && isKnown && this.isRepeat(ref, known, object, authored)) return 'noise';
    if (ref.kind === 'Node') this.lastNodes.set(ref.name, object);
    const seenAs = isKnown ? 'MODIFIED' : 'ADDED';
    this.end.pushChange(timeMs, key, {
      type: seenAs,
      object,
      actor: details.actor ?? authored.actor,
      user,
      fields: authored.fields,
      rollback: details.exported ? details.rollback : authored.rollback,
      listed,
    });
    return 'recorded';
  }

  /** A known object is gone, and nobody saw it go. */
  vanished(timeMs: number, ref: Ref, listed?: true): void {
    const object = this.end.lastVersion(ref);
    if (object) this.delete(timeMs, ref, { type: 'DELETED', object, listed, inferred: true });
  }

  note(timeMs: number, note: Note): void {
    if (note.type === 'NODE_HEARD' && !this.silentNodes.delete(note.node)) return;
    if (note.type === 'NODE_SILENT') {
      if (this.silentNodes.has(note.node)) return;
      this.silentNodes.set(note.node, note.lastHeardMs);
    }
    if (note.type === 'GAP' && note.kinds.includes('Lease')) this.heartbeats.giveGrace(timeMs);
    this.end.pushNote(timeMs, note);
  }

  /** The source is still there. Moves the clock if nothing else has for a while. */
  contact(timeMs: number): void {
    if (timeMs - this.end.timeMs >= WATCHING_AFTER_MS) this.note(timeMs, { type: 'WATCHING' });
  }

  /** Ends a run of listed records, so that findings are examined. */
  settle(timeMs: number): void {
    if (this.end.inListedRun) this.note(timeMs, { type: 'WATCHING' });
  }

  /** A recording goes on until this time, so all that came due before it is certain, and is dated when it did. */
  playUntil(timeMs: number): void {
    for (;;) {
      const watchingMs = this.end.timeMs + WATCHING_AFTER_MS;
      const nextMs = Math.min(watchingMs, this.heartbeats.earliestDueMs);
      if (nextMs >= timeMs) return;
      for (const heartbeat of this.heartbeats.dueBy(nextMs)) this.fallSilent(nextMs, heartbeat);
      this.contact(nextMs);
    }
  }

  /** When a node was last heard, if it is silent. */
  silentSinceMs(node: string): number | undefined {
    return this.silentNodes.get(node);
  }

  /** Nodes that would be silent, were the watch on Leases known to be sound. `leaseRead` settles each. */
  overdueNodes(timeMs: number): string[] {
    return this.heartbeats.dueBy(timeMs).map(({ node }) => node);
  }

  /** A Lease as read from the API server by a request that started at this time. */
  leaseRead(timeMs: number, value: unknown): void {
    const lease = normalise({ kind: 'Lease', ...fieldsOf(value) });
    if (typeof lease === 'string') return;
    this.lease(timeMs, 'MODIFIED', lease, true);
    const heartbeat = this.heartbeats.of(lease.metadata.name);
    if (heartbeat && heartbeat.dueMs <= timeMs) this.fallSilent(timeMs, heartbeat);
  }

  private lease(timeMs: number, type: ChangeType, lease: Manifest, isRead: boolean): Outcome {
    const node = lease.metadata.name;
    const renewedAtMs = renewedAtOf(lease);
    if (type === 'DELETED' || renewedAtMs === undefined) this.heartbeats.forget(node);
    else if (this.heartbeats.see(lease, renewedAtMs, timeMs, isRead)) this.note(timeMs, { type: 'NODE_HEARD', node });
    for (const heartbeat of this.heartbeats.dueBy(this.heartbeats.soundUntilMs)) this.fallSilent(timeMs, heartbeat);
    return 'noise';
  }

  private fallSilent(timeMs: number, heartbeat: Heartbeat): void {
    const { node, heardMs } = heartbeat;
    heartbeat.dueMs = Infinity;
    // A Lease outlives its node until the garbage collector comes.
    if (this.end.known(nodeRef(node))) this.note(timeMs, { type: 'NODE_SILENT', node, lastHeardMs: heardMs });
  }

  private delete(timeMs: number, ref: Ref, change: ObjectChange): void {
    const key = keyOf(ref);
    this.end.pushChange(timeMs, key, change);
    this.authorship.forget(key, change.object);
    const usageKind = USAGE_KINDS[ref.kind];
    if (!usageKind) {
      this.usage.forget(ref);
      return;
    }
    const usageRef = { kind: usageKind, namespace: ref.namespace, name: ref.name };
    if (this.end.known(usageRef)) this.vanished(timeMs, usageRef, change.listed);
    if (ref.kind !== 'Node') return;
    this.lastNodes.delete(ref.name);
    this.heartbeats.forget(ref.name);
    this.note(timeMs, { type: 'NODE_HEARD', node: ref.name, gone: true });
  }

  private isRepeat(ref: Ref, known: Identity, object: Manifest, { fields }: Authored): boolean {
    const version = object.metadata.resourceVersion;
    const isSameVersion = version === known.resourceVersion;
    if (isSameVersion && version !== undefined && this.options.live) return true;
    if (fields?.length) return false;
    if (!isSameVersion && version !== undefined && !mayChurn(ref.kind)) return false;
    const last = (ref.kind === 'Node' && this.lastNodes.get(ref.name)) || this.end.lastVersion(ref);
    if (last && ref.kind === 'Node') this.lastNodes.set(ref.name, last);
    return last !== undefined && saysTheSame(last, object);
  }

  private keepsUsage(timeMs: number, ref: Ref, usage: Manifest): boolean {
    const measured = this.end.known({ ...ref, kind: ref.kind === 'PodMetrics' ? 'Pod' : 'Node' });
    // The metrics API goes on reporting a pod for a while after it is deleted.
    if (!measured) return false;
    if (ref.kind === 'PodMetrics' && measured.uid !== undefined) {
      usage.metadata.annotations = { [POD_UID_ANNOTATION]: measured.uid, ...fieldsOf(usage.metadata.annotations) };
    }
    return this.usage.keeps(ref, usage, timeMs);
  }
}
