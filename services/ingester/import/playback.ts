import { fieldsOf, InputError, RECORDED_KINDS, textOf, timeMsOf } from '../../kube/index.js';
import type { LogWriter } from '../../log/index.js';
import { MOST_NESTING, type Refusal } from '../record/normalise.js';
import { type Outcome, Recorder, type RecorderOptions, WATCHING_AFTER_MS } from '../record/recorder.js';
import type { Line } from './interchange.js';

const LONGEST_SILENCE_MS = 3_600_000;
const ALL_KINDS: readonly string[] = RECORDED_KINDS.map(({ kind }) => kind);

export function refusalError(refusal: Exclude<Refusal, 'other kind'>): InputError {
  return new InputError(
    refusal === 'too deep'
      ? `the object is nested more than ${MOST_NESTING} levels deep`
      : 'the object needs "kind" and "metadata.name"',
  );
}

/** Plays lines into one cluster's log, and derives the notes that a watch would have written. */
export class Playback {
  readonly recorder: Recorder;
  /** The time of the newest line, which may have left no record. */
  clockMs: number | undefined;

  private readonly covered: Set<string>;
  private owesCoverage: boolean = false;
  private startMs: number = 0;
  private lastListedMs: number = 0;
  private readonly watchedKinds: Set<unknown> = new Set();

  constructor(
    private readonly log: LogWriter,
    options: RecorderOptions,
  ) {
    this.recorder = new Recorder(log, options);
    this.covered = new Set(log.notesInForce().flatMap((note) => (note.type === 'COVERAGE' ? note.kinds : [])));
  }

  play(line: Line): Outcome {
    const { recorder } = this;
    const { exported, note, type, object } = line;
    const timeMs = Math.max(line.timeMs, this.clockMs ?? 0);
    if (this.clockMs === undefined) this.resume(timeMs, 'nothing was recorded between two imports');
    const listed = line.listed ?? ((!exported && this.isOpening(line, timeMs)) || undefined);
    if (!exported) this.reach(timeMs, listed);
    this.clockMs = timeMs;

    if (note?.type === 'COVERAGE') for (const kind of note.kinds) this.covered.add(kind);
    if (note) recorder.note(timeMs, note);
    if (!type) return note ? 'recorded' : 'noise';
    const outcome = recorder.change(timeMs, type, object, {
      actor: line.actor,
      listed,
      inferred: line.inferred,
      exported,
    });
    if (outcome === 'malformed' || outcome === 'too deep') throw refusalError(outcome);
    if (outcome === 'noise' && fieldsOf(object).kind === 'Lease') this.cover(['Lease']);
    return outcome;
  }

  /** Starts a source at this time. Whatever lies between it and the log's end is a gap. */
  resume(timeMs: number, reason: string, longestUnnotedMs: number = WATCHING_AFTER_MS): void {
    const { recorder } = this;
    const fromMs = Math.max(this.clockMs ?? 0, recorder.end.timeMs);
    if (this.clockMs === undefined) {
      this.startMs = this.lastListedMs = timeMs;
      for (const note of this.log.notesInForce()) {
        if (note.type === 'GAP') recorder.note(timeMs, { ...note, toMs: timeMs });
      }
    } else if (fromMs > recorder.end.timeMs) recorder.note(fromMs, { type: 'WATCHING' });
    if (recorder.end.sequence > 0 && timeMs - fromMs > longestUnnotedMs) {
      recorder.note(timeMs, { type: 'GAP', fromMs, toMs: timeMs, kinds: ALL_KINDS, reason });
    }
    this.clockMs = timeMs;
  }

  /** Declares kinds as recorded, at the end of the present run of listed records. */
  cover(kinds: readonly string[]): void {
    for (const kind of kinds) {
      if (!this.covered.has(kind)) this.owesCoverage = true;
      this.covered.add(kind);
    }
  }

  /** Ends a run of listed records with a note. */
  settle(): void {
    const { recorder } = this;
    const timeMs = this.clockMs ?? 0;
    if (this.owesCoverage) {
      this.owesCoverage = false;
      const kinds = ALL_KINDS.filter((kind) => this.covered.has(kind) || recorder.end.knownOf(kind).length > 0);
      recorder.note(timeMs, { type: 'COVERAGE', kinds });
    }
    recorder.settle(timeMs);
  }

  /** Brings the log's clock up to the last line. */
  finish(digest?: string): void {
    if (this.clockMs === undefined) return;
    this.settle();
    if (digest) this.recorder.note(this.clockMs, { type: 'IMPORTED', digest });
    else if (this.clockMs > this.recorder.end.timeMs) this.recorder.note(this.clockMs, { type: 'WATCHING' });
  }

  private reach(timeMs: number, listed: true | undefined): void {
    if (!listed) this.settle();
    if (timeMs - (this.clockMs ?? timeMs) > LONGEST_SILENCE_MS) this.resume(timeMs, 'the recording is silent');
    else if (!listed && this.recorder.end.sequence > 0) this.recorder.playUntil(timeMs);
  }

  /** A recording opens with an ADDED for every object that exists, one kind after another or all at once. */
  private isOpening({ type, object }: Line, timeMs: number): boolean {
    if (!type || timeMs - this.lastListedMs > WATCHING_AFTER_MS) return false;
    const { kind, metadata } = fieldsOf(object);
    if (type !== 'ADDED') this.watchedKinds.add(textOf(kind));
    if (this.watchedKinds.has(kind)) return false;
    // Creation times are cut to whole seconds.
    const existed = (timeMsOf(fieldsOf(metadata).creationTimestamp) ?? Infinity) + 1000 <= this.startMs;
    if (!existed && timeMs > this.startMs) return false;
    this.lastListedMs = timeMs;
    return true;
  }
}

const BATCH_RECORDS = 500;

export function isBatchFull({ recorder }: Playback): boolean {
  return recorder.pendingCount >= BATCH_RECORDS;
}
