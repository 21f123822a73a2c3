import type { Json, Manifest, Position, Ref } from '../kube/index.js';
import type { LogRecord, Note } from './record.js';

/**
 * Where a trimmed log begins. The records up to this position are survivors under their old sequences: the last
 * version of each live object, the notes still in force, and the record at the position itself.
 */
export interface Baseline {
  readonly position: Position;
  /** The fold's open rows, opaque to the log. Absent when the baseline came through Kafka. */
  readonly carried?: Json;
}

export interface LogReader {
  /** Undefined while the log is empty. */
  last(): Position | undefined;
  baseline(): Baseline | undefined;
  /** The next records, in order: at most `limit`, perhaps fewer, and none only at the end. */
  read(afterSequence: number, limit: number): LogRecord[];
  get(sequence: number): LogRecord | undefined;
}

/** An object that exists at the end of the log. */
export interface KnownObject extends Ref {
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly sequence: number;
}

/** What an ingester needs, from SQLite and from Kafka alike. Reads reflect every append that has resolved. */
export interface LogWriter {
  last(): Position | undefined;
  /** Durable when it resolves, together with the watches' resume versions by kind. When it rejects, nothing was kept. */
  append(records: readonly LogRecord[], resumeVersions?: Readonly<Record<string, string>>): Promise<void>;
  resumeVersion(kind: string): string | undefined;
  known(ref: Ref): KnownObject | undefined;
  knownOf(kind: string): KnownObject[];
  /** The kinds of which an object exists. */
  knownKinds(): string[];
  lastVersion(ref: Ref): Manifest | undefined;
  /** The open gaps, the nodes that are silent, and the latest coverage. */
  notesInForce(): Note[];
  hasImported(digest: string): boolean;
  /** Keeps every append of `work`, or none if it throws or the process dies. */
  atomically<Result>(work: () => Promise<Result>): Promise<Result>;
}

const RECORDS_A_READ = 1000;

/** Every record after a sequence, read as it is needed. */
export function* recordsOf(log: Pick<LogReader, 'read'>, afterSequence: number = 0): Generator<LogRecord> {
  for (let after = afterSequence; ; ) {
    const records = log.read(after, RECORDS_A_READ);
    const last = records.at(-1);
    if (!last) return;
    yield* records;
    after = last.sequence;
  }
}

/** Throws unless the records continue a log that ends at `end`. Returns its new end. */
export function checkFollows(
  end: Position | undefined,
  records: readonly Position[],
  maySkipTo?: (sequence: number) => boolean,
): Position | undefined {
  let previous = end;
  for (const record of records) {
    const next = (previous?.sequence ?? 0) + 1;
    if (record.sequence !== next && !(record.sequence > next && maySkipTo?.(record.sequence))) {
      throw new RangeError(`Record ${record.sequence} cannot follow record ${previous?.sequence ?? 0}.`);
    }
    if (!(record.timeMs >= (previous?.timeMs ?? Number.NEGATIVE_INFINITY))) {
      throw new RangeError(`The time of record ${record.sequence} is before that of the record it follows.`);
    }
    previous = record;
  }
  return previous && { sequence: previous.sequence, timeMs: previous.timeMs };
}
