import { keyOf, type Position, type Ref, refOfManifest, textOf } from '../../kube/index.js';
import { isObjectChange, type LogRecord, type Note, type RecordBody } from '../record.js';
import type { SqliteLog } from '../sqlite-log.js';
import { keyOfNote } from '../summary.js';
import { recordsIn, type TopicEntry } from './entry.js';

const RECORDS_AN_APPEND = 500;

/** What a baseline holds, without the manifests. */
interface Survey {
  readonly uids: Map<string, string | undefined>;
  readonly noteKeys: Set<string | undefined>;
  /** Survivors that the local log has not seen. */
  unseen: number;
}

/**
 * Carries a log that fell behind the topic's trim over to a baseline, and keeps its past. It does what a watch does
 * after it has expired: a gap, then whatever differs, at the baseline's time. The records end at the baseline's
 * sequence, so that those after it are the same on every replica.
 */
export async function bridge(
  log: SqliteLog,
  end: Position,
  to: Position,
  pieces: readonly TopicEntry[],
): Promise<void> {
  const survey = surveyOf(pieces, end.sequence);
  const missed = to.sequence - end.sequence;
  if (survey.unseen === missed) {
    for (const piece of pieces) await log.append(recordsIn(piece).filter(({ sequence }) => sequence > end.sequence));
    return;
  }
  const reason = 'this replica fell behind, and Kafka no longer holds these records';
  const gap: Note = { type: 'GAP', fromMs: end.timeMs, toMs: to.timeMs, kinds: recordedKinds(log), reason };
  const vanished = log
    .knownKinds()
    .flatMap((kind) => log.knownOf(kind))
    .filter((known) => !survey.uids.has(keyOf(known)) || survey.uids.get(keyOf(known)) !== known.uid);
  const notes = [gap, ...endsOfNotes(log.notesInForce(), survey.noteKeys, to.timeMs)];
  // Each difference took a record at the source. Only the gap's own note can lack a sequence.
  const fitting = notes.slice(Math.max(notes.length + vanished.length + survey.unseen - missed, 0));
  let sequence = to.sequence - fitting.length - vanished.length - survey.unseen;
  log.skipTo(sequence + 1);
  const append = (bodies: readonly RecordBody[]): Promise<void> =>
    log.append(bodies.map((body) => ({ ...body, sequence: ++sequence, timeMs: to.timeMs })));
  await append(fitting);
  // In the order of the log, so that each segment is decoded once.
  vanished.sort((a, b) => a.sequence - b.sequence);
  for (let start = 0; start < vanished.length; start += RECORDS_AN_APPEND) {
    await append(vanished.slice(start, start + RECORDS_AN_APPEND).flatMap((ref) => deletionOf(log, ref)));
  }
  for (const piece of pieces) {
    const unseen = recordsIn(piece).filter((record) => record.sequence > end.sequence);
    await append(unseen.map((record) => asListed(log, record)));
  }
}

function surveyOf(pieces: readonly TopicEntry[], seenSequence: number): Survey {
  const survey: Survey = { uids: new Map(), noteKeys: new Set(), unseen: 0 };
  for (const piece of pieces) {
    for (const record of recordsIn(piece)) {
      if (record.sequence > seenSequence) survey.unseen++;
      if (!isObjectChange(record)) survey.noteKeys.add(keyOfNote(record));
      // The record at the baseline's position survives even when it is a deletion, and is then applied as one.
      else survey.uids.set(keyOf(refOfManifest(record.object)), textOf(record.object.metadata.uid));
    }
  }
  return survey;
}

function recordedKinds(log: SqliteLog): readonly string[] {
  const coverage = log.notesInForce().find((note) => note.type === 'COVERAGE');
  return [...new Set(['Node', 'Pod', ...(coverage?.kinds ?? []), ...log.knownKinds()])];
}

/** The silences and gaps that ended unseen. */
function endsOfNotes(inForce: readonly Note[], survivingKeys: Survey['noteKeys'], timeMs: number): Note[] {
  return inForce.flatMap((note): Note[] => {
    if (survivingKeys.has(keyOfNote(note))) return [];
    if (note.type === 'NODE_SILENT') return [{ type: 'NODE_HEARD', node: note.node }];
    return note.type === 'GAP' ? [{ ...note, toMs: timeMs }] : [];
  });
}

function deletionOf(log: SqliteLog, ref: Ref): RecordBody[] {
  const object = log.lastVersion(ref);
  return object ? [{ type: 'DELETED', object, listed: true, inferred: true }] : [];
}

function asListed(log: SqliteLog, record: LogRecord): RecordBody {
  if (!isObjectChange(record) || record.type === 'DELETED') return record;
  return { ...record, type: log.known(refOfManifest(record.object)) ? 'MODIFIED' : 'ADDED', listed: true };
}
