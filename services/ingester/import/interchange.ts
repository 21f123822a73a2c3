import {
  type ChangeType,
  type FieldChange,
  type Fields,
  fieldsOf,
  InputError,
  isFields,
  isHiddenChange,
  isoOf,
  itemsOf,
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
  readonly user?: string;
  readonly hidden?: readonly FieldChange[];
  readonly rollback?: true;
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

function requestOf(line: Fields): Note {
  const { verb, from } = line;
  if (verb !== 'create' && verb !== 'update' && verb !== 'delete')
    throw new InputError('the "verb" of a REQUEST must be create, update or delete');
  const { kind, namespace, name } = fieldsOf(line.subject);
  return {
    type: 'REQUEST',
    subject: { kind: textOf(kind) ?? '', namespace: textOf(namespace), name: textOf(name) ?? '' },
    user: requiredText(line, 'user'),
    verb,
    fromMs: from === undefined ? undefined : parseTime(from, 'from'),
    atMs: parseTime(line.at, 'at'),
    resourceVersion: textOf(line.resourceVersion),
    agent: textOf(line.agent),
  };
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
    case 'REQUEST':
      return requestOf(line);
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

function hiddenChangeOf({ path, unsure }: Fields): FieldChange {
  return { path: textOf(path) ?? '', type: 'changed', hidden: true, ...(unsure === true && { unsure }) };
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
  const hidden = value.hidden === undefined ? undefined : itemsOf(value.hidden).map(hiddenChangeOf);
  const authored = {
    actor: textOf(value.actor),
    user: textOf(value.user),
    hidden,
    rollback: value.rollback === true || undefined,
  };
  return { timeMs, cluster, exported, type, object, ...authored, listed, inferred };
}

function bodyOf(record: LogRecord): Fields {
  if (isObjectChange(record)) {
    const { actor, user, fields = [], rollback, listed, inferred, object } = record;
    // The objects show every other change of a field.
    const hidden = fields.filter(isHiddenChange).map(({ path, unsure }) => ({ path, unsure }));
    return { actor, user, hidden: hidden.length > 0 ? hidden : undefined, rollback, listed, inferred, object };
  }
  const { sequence: _sequence, timeMs: _timeMs, ...note } = record;
  if (note.type === 'NODE_SILENT') return { node: note.node, lastHeard: isoOf(note.lastHeardMs) };
  if (note.type === 'REQUEST') {
    const { fromMs, atMs, ...request } = note;
    return { ...request, from: fromMs === undefined ? undefined : isoOf(fromMs), at: isoOf(atMs) };
  }
  if (note.type !== 'GAP') return note;
  const { fromMs, toMs, kinds, reason } = note;
  return { from: isoOf(fromMs), to: toMs === undefined ? undefined : isoOf(toMs), kinds, reason };
}

/** One line of an export, without its line break. */
export function formatLine(record: LogRecord, cluster: string): string {
  const { timeMs, type, sequence } = record;
  return JSON.stringify({ time: isoOf(timeMs), type, cluster, sequence, ...bodyOf(record) });
}
