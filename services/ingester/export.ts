import { formatTime, InputError, kindOf, type Position } from '../kube/index.js';
import { isObjectChange, type LogReader, type LogRecord, recordsOf, Summary } from '../log/index.js';
import { formatLine } from './import/interchange.js';

export type SliceEnd = { readonly time: string } | { readonly sequence: number };

export interface Slice {
  /** The export opens with what was alive then. */
  readonly since?: SliceEnd;
  readonly at?: SliceEnd;
}

/** The last record at or before a moment. It reads only the log, which is there even when the history is not. */
function positionAt(log: LogReader, moment: SliceEnd): Position | undefined {
  const isPast = ({ sequence, timeMs }: Position): boolean =>
    'time' in moment ? timeMs > Date.parse(moment.time) : sequence > moment.sequence;
  let found: Position | undefined;
  let low = log.baseline()?.position.sequence ?? 1;
  for (let high = log.last()?.sequence ?? 0; low <= high; ) {
    const middle = Math.floor((low + high) / 2);
    const record = log.get(middle);
    if (!record || isPast(record)) high = middle - 1;
    else [found, low] = [record, middle + 1];
  }
  return found;
}

function* recordsUpTo(log: LogReader, afterSequence: number, toSequence: number): Generator<LogRecord> {
  for (const record of recordsOf(log, afterSequence)) {
    if (record.sequence > toSequence) return;
    yield record;
  }
}

/** The objects and the notes that hold at a position, as a list taken there would show them. */
function* openingAt(log: LogReader, { sequence, timeMs }: Position): Generator<LogRecord> {
  const summary = new Summary();
  let kinds = new Set<string>();
  for (const record of recordsUpTo(log, 0, sequence)) {
    summary.apply(record);
    if (record.type === 'COVERAGE') kinds = new Set(record.kinds);
    if (isObjectChange(record)) kinds.add(kindOf(record.object));
  }
  const inForce = new Set(summary.sequencesInForce());
  for (const record of recordsUpTo(log, 0, sequence)) {
    if (!inForce.has(record.sequence) || !isObjectChange(record)) continue;
    yield {
      sequence: record.sequence,
      timeMs,
      type: 'ADDED',
      object: record.object,
      actor: record.actor,
      listed: true,
    };
  }
  const coverage = summary.notesInForce().find((note) => note.type === 'COVERAGE');
  yield { sequence, timeMs, type: 'COVERAGE', ...coverage, kinds: [...kinds] };
  for (const note of summary.notesInForce()) if (note.type !== 'COVERAGE') yield { sequence, timeMs, ...note };
}

/** A stretch of a log as lines that `importPaths` reads, without their line breaks. */
export function* exportLines(log: LogReader, cluster: string, { since, at }: Slice = {}): Generator<string> {
  const baseline = log.baseline()?.position;
  const start = (since && positionAt(log, since)) ?? baseline;
  const end = at ? positionAt(log, at) : log.last();
  if (!end) {
    const first = baseline ?? log.get(1);
    const begins = first ? `begins at ${formatTime(first.timeMs)}, with sequence ${first.sequence}` : 'is empty';
    throw new InputError(`There is nothing to export by then: the log of "${cluster}" ${begins}.`);
  }
  if (start && start.sequence > end.sequence) throw new InputError('--since is later than --at.');
  if (start) for (const record of openingAt(log, start)) yield formatLine(record, cluster);
  for (const record of recordsUpTo(log, start?.sequence ?? 0, end.sequence)) yield formatLine(record, cluster);
}
