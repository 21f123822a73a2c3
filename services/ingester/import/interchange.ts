import {
  type ChangeType,
  type Fields,
  InputError,
  isFields,
  isoOf,
  recordingOf,
  textOf,
  textsOf,
} from '../../kube/index.js';
import { isObjectChange, type LogRecord, type Note } from '../../log/index.js';

/** What a recording, an audit log or an export says happened at one moment. */
export interface Line {
  readonly timeMs: number;
  readonly cluster?: string;
  /** Written by an export, beside the notes that were derived the first time. */
  readonly exported?: boolean;
  /** With neither a change nor a note, the line only shows that the source goes on. */
  readonly type?: ChangeType;
  readonly object?: unknown;
  readonly actor?: string;
  readonly listed?: true;
  readonly inferred?: true;
  readonly note?: Note;
}

const RFC_3339 = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d{1,12})?(?:Z|[+-]\d\d:?\d\d)$/i;

/** A time without a zone is refused: it would mean another moment on every machine. */
export function parseTime(value: unknown, field: string): number {
  const timeMs = typeof value === 'string' && RFC_3339.test(value) ? Date.parse(value) : Number.NaN;
  if (timeMs >= 0) return timeMs;
  const found =
    typeof value === 'string' ? JSON.stringify(value.slice(0, 40)) : value === undefined ? 'missing' : 'not text';
  throw new InputError(`"${field}" is ${found}; it must be an RFC 3339 time such as 2026-01-31T03:04:05Z`);
}

function requiredText(line: Fields, field: string): string {
  const text = textOf(line[field]);
  if (!text) throw new InputError(`a line of type ${String(line.type)} needs "${field}"`);
  return text;
}

function noteOf(line: Fields): Note | undefined {
  const { type } = line;
  switch (type) {
    case 'WATCHING':
      return { type };
    case 'GAP': {
      const end = line.to === undefined || line.to === null ? {} : { toMs: parseTime(line.to, 'to') };
      const reason = textOf(line.reason) ?? 'not recorded';
      return { type, fromMs: parseTime(line.from, 'from'), ...end, kinds: textsOf(line.kinds), reason };
    }
    case 'NODE_SILENT':
      return { type, node: requiredText(line, 'node'), lastHeardMs: parseTime(line.lastHeard, 'lastHeard') };
    case 'NODE_HEARD':
      return { type, node: requiredText(line, 'node'), ...(line.gone === true && { gone: true }) };
    case 'COVERAGE':
      return {
        type,
        kinds: textsOf(line.kinds),
        ...recordingOf(line),
        ...(line.lacks !== undefined && { lacks: textsOf(line.lacks) }),
      };
    case 'IMPORTED':
      return { type, digest: requiredText(line, 'digest') };
    case 'BOOKMARK':
    case 'ERROR':
      return undefined;
    default:
      throw new InputError('"type" must be ADDED, MODIFIED, DELETED or one of the notes that `twin export` writes');
  }
}

export function isChangeType(type: unknown): type is ChangeType {
  return type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED';
}

/** Reads one parsed line of a recording. */
export function lineOf(value: unknown): Line {
  if (!isFields(value)) throw new InputError('a line of a recording must be {"time", "type", "object"}');
  const { type, object } = value;
  const timeMs = parseTime(value.time, 'time');
  const cluster = textOf(value.cluster);
  const exported = typeof value.sequence === 'number';
  if (!isChangeType(type)) {
    return { timeMs, cluster, exported, note: noteOf(value) };
  }
  if (!isFields(object)) throw new InputError(`a line of type ${type} needs "object"`);
  const listed = value.listed === true || undefined;
  const inferred = value.inferred === true || undefined;
  return { timeMs, cluster, exported, type, object, actor: textOf(value.actor), listed, inferred };
}

function bodyOf(record: LogRecord): Fields {
  if (isObjectChange(record)) {
    const { actor, listed, inferred, object } = record;
    return { actor, listed, inferred, object };
  }
  const { sequence: _sequence, timeMs: _timeMs, ...note } = record;
  if (note.type === 'NODE_SILENT') return { node: note.node, lastHeard: isoOf(note.lastHeardMs) };
  if (note.type !== 'GAP') return note;
  const { fromMs, toMs, kinds, reason } = note;
  return { from: isoOf(fromMs), to: toMs === undefined ? undefined : isoOf(toMs), kinds, reason };
}

/** One line of an export, without its line break. */
export function formatLine(record: LogRecord, cluster: string): string {
  const { timeMs, type, sequence } = record;
  return JSON.stringify({ time: isoOf(timeMs), type, cluster, sequence, ...bodyOf(record) });
}
