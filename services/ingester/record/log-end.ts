import { keyOf, kindOf, type Manifest, type Ref, refOfManifest } from '../../kube/index.js';
import type { KnownObject, LogRecord, LogWriter, Note, ObjectChange } from '../../log/index.js';

type ChangeRecord = LogRecord & ObjectChange;
export type Identity = Pick<KnownObject, 'uid' | 'resourceVersion'>;

/** The end of a log as it will be once everything queued is appended. It gives out sequences and clamps times. */
export class LogEnd {
  sequence: number;
  timeMs: number;
  /** The newest record came from a list. */
  inListedRun: boolean = false;

  private queue: LogRecord[] = [];
  private queuedChanges: Map<string, ChangeRecord> = new Map();
  private readonly queuedVersions: Map<string, string> = new Map();
  private flushing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly log: LogWriter,
    private readonly onAppended?: (records: readonly LogRecord[]) => void,
  ) {
    const last = log.last();
    this.sequence = last?.sequence ?? 0;
    this.timeMs = last?.timeMs ?? 0;
  }

  get pendingCount(): number {
    return this.queue.length;
  }

  pushNote(timeMs: number, note: Note): void {
    this.advance(timeMs);
    this.queue.push({ sequence: this.sequence, timeMs: this.timeMs, ...note });
    this.inListedRun = false;
  }

  pushChange(timeMs: number, key: string, change: ObjectChange): void {
    this.advance(timeMs);
    const { type, object, actor, user, fields, rollback, listed, inferred } = change;
    const record: { -readonly [Field in keyof ChangeRecord]: ChangeRecord[Field] } = {
      sequence: this.sequence,
      timeMs: this.timeMs,
      type,
      object,
    };
    if (actor !== undefined) record.actor = actor;
    if (user !== undefined) record.user = user;
    if (fields) record.fields = fields;
    if (rollback) record.rollback = true;
    if (listed) record.listed = true;
    if (inferred) record.inferred = true;
    this.queue.push(record);
    this.queuedChanges.set(key, record);
    this.inListedRun = listed === true;
  }

  known(ref: Ref, key: string = keyOf(ref)): Identity | undefined {
    const queued = this.queuedChanges.get(key);
    if (!queued) return this.log.known(ref);
    return queued.type === 'DELETED' ? undefined : queued.object.metadata;
  }

  knownOf(kind: string): Ref[] {
    const refs: Ref[] = this.log.knownOf(kind).filter((ref) => !this.queuedChanges.has(keyOf(ref)));
    for (const { type, object } of this.queuedChanges.values()) {
      if (kindOf(object) === kind && type !== 'DELETED') refs.push(refOfManifest(object));
    }
    return refs;
  }

  /** Perhaps also some whose last object has just gone. */
  knownKinds(): string[] {
    const queued = Array.from(this.queuedChanges.values(), ({ object }) => kindOf(object));
    return [...new Set([...this.log.knownKinds(), ...queued])];
  }

  lastVersion(ref: Ref): Manifest | undefined {
    const queued = this.queuedChanges.get(keyOf(ref));
    if (!queued) return this.log.lastVersion(ref);
    return queued.type === 'DELETED' ? undefined : queued.object;
  }

  resumeVersion(kind: string): string | undefined {
    return this.queuedVersions.get(kind) ?? this.log.resumeVersion(kind);
  }

  resumeAt(kind: string, version: string): void {
    this.queuedVersions.set(kind, version);
  }

  flush(): Promise<void> {
    const flushed = this.flushing.then(() => this.append());
    this.flushing = flushed.catch(() => undefined);
    return flushed;
  }

  private advance(timeMs: number): void {
    this.sequence++;
    if (timeMs > this.timeMs) this.timeMs = Math.floor(timeMs);
  }

  /** The queue is cut only after success, so a failed batch goes first in the next try. */
  private async append(): Promise<void> {
    const kept = this.log.last()?.sequence ?? 0;
    const batch = this.queue.filter((record) => record.sequence > kept);
    const versions = [...this.queuedVersions].filter(([kind, version]) => version !== this.log.resumeVersion(kind));
    const end = this.sequence;
    if (batch.length > 0 || versions.length > 0) await this.log.append(batch, Object.fromEntries(versions));

    this.queue = this.queue.filter((record) => record.sequence > end);
    // A map that is emptied instead would hold every record until the next full garbage collection.
    this.queuedChanges = new Map([...this.queuedChanges].filter(([, record]) => record.sequence > end));
    if (batch.length > 0) this.onAppended?.(batch);
  }
}
