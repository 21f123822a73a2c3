import { fieldsOf, HOUR_MS, type Omission, RECORDED_KINDS, textOf, timeMsOf, unlessEmpty } from '../../kube/index.js';
import type { CoverageNote, GapNote, LogWriter } from '../../log/index.js';
import { type Outcome, Recorder, type RecorderOptions, WATCHING_AFTER_MS } from '../record/recorder.js';
import type { Line } from './interchange.js';
import { Relist } from './relist.js';

/** Few enough to be written before the garbage collector has to move them. */
const BATCH_RECORDS = 50;
const LONGEST_SILENCE_MS = HOUR_MS;
/** A recording that starts within this time of the last one continues it. */
const LONGEST_HANDOVER_MS = 15_000;
const ALL_KINDS: readonly string[] = RECORDED_KINDS.map(({ kind }) => kind);
/** Other objects name these, and one that seems to be missing is blamed for their failure. */
const NAMED_KINDS: readonly string[] = [
  'ConfigMap',
  'Secret',
  'ServiceAccount',
  'StorageClass',
  'IngressClass',
  'RuntimeClass',
];

/** Plays lines into one cluster's log, and derives the notes that a watch would have written. */
export class Playback {
  readonly recorder: Recorder;
  /** The time of the newest line, which may have left no record. */
  clockMs: number;

  private readonly covered: Set<string> = new Set();
  private readonly partial: Set<string> = new Set();
  private readonly omissions: Map<string, Omission> = new Map();
  private lacks?: readonly string[];
  private owesCoverage: boolean = false;
  private readonly openGaps: GapNote[] = [];
  private relist?: Relist;
  private startMs: number = 0;
  private lastListedMs: number = 0;
  private readonly watchedKinds: Set<unknown> = new Set();

  constructor(log: LogWriter, options: RecorderOptions) {
    this.recorder = new Recorder(log, { ...options, onLeftOut: (omission): void => this.omit(omission) });
    this.clockMs = this.recorder.end.timeMs;
    for (const note of log.notesInForce()) {
      if (note.type === 'GAP') this.openGaps.push(note);
      if (note.type === 'COVERAGE') this.adopt(note);
    }
  }

  get isBatchFull(): boolean {
    return this.recorder.pendingCount >= BATCH_RECORDS;
  }

  /** A recording starts, with no other under way. */
  startRecording(timeMs: number, partial: boolean = false): void {
    this.endOpening();
    this.startMs = this.lastListedMs = Math.max(timeMs, this.clockMs);
    this.watchedKinds.clear();
    if (timeMs - this.clockMs > LONGEST_HANDOVER_MS) this.skipTo(timeMs, 'nothing was recorded between two imports');
    this.clockMs = this.startMs;
    if (!partial && this.recorder.end.sequence > 0) this.relist = new Relist(this.recorder);
  }

  /** Nothing is known from the clock up to this time. The gap stays open until the objects have been listed again. */
  skipTo(timeMs: number, reason: string): void {
    const { recorder, clockMs: fromMs } = this;
    if (timeMs <= fromMs) return;
    this.endOpening();
    if (recorder.end.sequence > 0 && !this.openGaps.some(({ kinds }) => kinds.includes('Pod'))) {
      const gap: GapNote = { type: 'GAP', fromMs, kinds: ALL_KINDS, reason };
      recorder.note(fromMs, gap);
      this.openGaps.push(gap);
    }
    this.clockMs = timeMs;
  }

  /** The recording goes on until this time. */
  playTo(timeMs: number): void {
    if (timeMs - this.clockMs > LONGEST_SILENCE_MS) this.skipTo(timeMs, 'the recording is silent');
    else if (this.recorder.end.sequence > 0 && this.openGaps.length === 0) this.recorder.playUntil(timeMs);
    this.clockMs = Math.max(this.clockMs, timeMs);
  }

  play(line: Line): Outcome {
    const { recorder } = this;
    const { exported, note, type, object, actor, user, hidden, rollback, inferred } = line;
    const timeMs = Math.max(line.timeMs, this.clockMs);
    const listed = line.listed ?? ((!exported && this.isOpening(line, timeMs)) || undefined);
    if (this.relist) this.followOpening(line, listed === true, timeMs);
    if (!exported && (!listed || timeMs - this.clockMs > WATCHING_AFTER_MS)) {
      this.settle();
      this.playTo(timeMs);
    }
    this.clockMs = timeMs;
    if (!listed) this.closeGaps();

    if (note?.type === 'COVERAGE') this.adopt(note);
    if (note) recorder.note(timeMs, note);
    if (!type) return note ? 'recorded' : 'noise';
    const outcome = recorder.change(timeMs, type, object, {
      actor,
      user,
      hidden,
      rollback,
      listed,
      inferred,
      exported,
    });
    if (outcome === 'noise' && fieldsOf(object).kind === 'Lease') this.cover(['Lease']);
    return outcome;
  }

  /** Declares kinds as recorded, at the end of the present run of listed records. */
  cover(kinds: readonly string[]): void {
    for (const kind of kinds) {
      if (!this.covered.has(kind)) this.owesCoverage = true;
      this.covered.add(kind);
      this.partial.delete(kind);
    }
  }

  /** The input shows an object of this kind, but maybe not every one. */
  glimpse(kind: string): void {
    if (!NAMED_KINDS.includes(kind) || this.covered.has(kind) || this.partial.has(kind)) return;
    this.partial.add(kind);
    this.owesCoverage = true;
  }

  /** The input holds a kind that is left out. */
  omit(omission: Omission): void {
    this.owesCoverage ||= !this.omissions.has(omission.kind);
    this.omissions.set(omission.kind, omission);
  }

  /** Says what the newest input lacks, in place of what was said before. */
  admit(lacks: readonly string[]): void {
    this.owesCoverage ||= lacks.length > 0 || this.lacks !== undefined;
    this.lacks = unlessEmpty(lacks);
  }

  /** Ends a run of listed records with a note. */
  settle(): void {
    const { recorder, clockMs } = this;
    if (this.owesCoverage) {
      this.owesCoverage = false;
      const { covered, lacks } = this;
      const partial = unlessEmpty([...this.partial]);
      const held = recorder.end.knownKinds().filter((kind) => recorder.end.knownOf(kind).length > 0);
      const kinds = [...new Set([...covered, ...this.partial, ...held])].sort();
      const omissions = unlessEmpty([...this.omissions.values()]);
      recorder.note(clockMs, {
        type: 'COVERAGE',
        kinds,
        ...(omissions && { omissions }),
        ...(partial && { partial }),
        ...(lacks && { lacks }),
      });
    }
    this.closeGaps();
    recorder.settle(clockMs);
  }

  /** Brings the log's clock up to the last line. */
  finish(digest?: string): void {
    const { recorder, clockMs } = this;
    this.endOpening();
    this.settle();
    if (digest) recorder.note(clockMs, { type: 'IMPORTED', digest });
    else if (clockMs > recorder.end.timeMs) recorder.note(clockMs, { type: 'WATCHING' });
  }

  /** Called before anything else joins the log, which the opening would not have seen. */
  endOpening(): void {
    this.relist?.finish(this.clockMs);
    this.relist = undefined;
  }

  private adopt({ kinds, partial, lacks }: CoverageNote): void {
    for (const kind of kinds) (partial?.includes(kind) ? this.partial : this.covered).add(kind);
    this.lacks = lacks;
  }

  private followOpening({ type, object, exported }: Line, listed: boolean, timeMs: number): void {
    if (exported ? !listed : timeMs - this.lastListedMs > WATCHING_AFTER_MS) this.endOpening();
    const { kind, metadata } = fieldsOf(object);
    const { namespace, name } = fieldsOf(metadata);
    const ref = { kind: textOf(kind) ?? '', namespace: textOf(namespace), name: textOf(name) ?? '' };
    if (type) this.relist?.see(ref, listed && type === 'ADDED');
  }

  private closeGaps(): void {
    for (let gap = this.openGaps.shift(); gap; gap = this.openGaps.shift()) {
      this.recorder.note(this.clockMs, { ...gap, toMs: this.clockMs });
    }
  }

  /** A recording opens with an ADDED for every object that exists, one kind after another or all at once. */
  private isOpening({ type, object }: Line, timeMs: number): boolean {
    if (!type || timeMs - this.lastListedMs > WATCHING_AFTER_MS) return false;
    const { kind, metadata } = fieldsOf(object);
    if (type !== 'ADDED') this.watchedKinds.add(kind);
    if (this.watchedKinds.has(kind)) return false;
    // Creation times are cut to whole seconds.
    const existed = (timeMsOf(fieldsOf(metadata).creationTimestamp) ?? Infinity) + 1000 <= this.startMs;
    if (!existed && timeMs > this.startMs) return false;
    this.lastListedMs = timeMs;
    return true;
  }
}
