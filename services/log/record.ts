import type { ChangeType, FieldChange, Manifest, Position, Recording, Ref } from '../kube/index.js';

export interface ObjectChange {
  readonly type: ChangeType;
  readonly object: Manifest;
  /** The field manager that wrote it. */
  readonly actor?: string;
  /** Who asked for it, where an audit log gave the object. */
  readonly user?: string;
  /**
   * What a MODIFIED changed besides status and bookkeeping, hidden values included. Absent for Events, usage and what
   * controllers own by the thousand, and in the records of releases that knew no edits.
   */
  readonly fields?: readonly FieldChange[];
  /** Its pod template is one that it had before. */
  readonly rollback?: true;
  /** From a list or a dump, not from a watch. Findings are examined once, at the first record after a run of these. */
  readonly listed?: true;
  /** A deletion that nobody saw: `object` is the last known version, and may be stale. */
  readonly inferred?: true;
}

/** Contact goes on. It moves the clock. */
export interface WatchingNote {
  readonly type: 'WATCHING';
}

/** Without `toMs` the gap is open. A later note with the same `fromMs` and `kinds` replaces it. */
export interface GapNote {
  readonly type: 'GAP';
  readonly fromMs: number;
  readonly toMs?: number;
  readonly kinds: readonly string[];
  readonly reason: string;
}

export interface NodeSilentNote {
  readonly type: 'NODE_SILENT';
  readonly node: string;
  readonly lastHeardMs: number;
}

export interface NodeHeardNote {
  readonly type: 'NODE_HEARD';
  readonly node: string;
  /** The silence ends only because the node was deleted. */
  readonly gone?: true;
}

/** The kinds recorded from here on. A kind also counts as recorded once an object of it follows. */
export interface CoverageNote extends Recording {
  readonly type: 'COVERAGE';
  readonly kinds: readonly string[];
  /** Sentences on what the input was seen to lack, such as the top of a list. */
  readonly lacks?: readonly string[];
}

/** A write that the audit webhook told of, before or after the change that it made. */
export interface RequestNote {
  readonly type: 'REQUEST';
  readonly subject: Ref;
  readonly user: string;
  readonly verb: 'create' | 'update' | 'delete';
  /** When it was received and when it was answered, by the API server's clock. */
  readonly fromMs?: number;
  readonly atMs: number;
  /** Of the answer, at the audit level that has it. */
  readonly resourceVersion?: string;
  /** The field manager that it asked for, or else its user agent up to the slash. */
  readonly agent?: string;
}

/** The end of an import. */
export interface ImportedNote {
  readonly type: 'IMPORTED';
  readonly digest: string;
}

export type Note = WatchingNote | GapNote | NodeSilentNote | NodeHeardNote | CoverageNote | RequestNote | ImportedNote;

export type RecordBody = ObjectChange | Note;

/**
 * Sequences start at 1 and rise; they skip only before a baseline, or where records were lost to a topic's trim or to damage.
 * Times never decrease.
 */
export type LogRecord = Position & RecordBody;

export function isObjectChange<Body extends RecordBody>(body: Body): body is Body & ObjectChange {
  return body.type === 'ADDED' || body.type === 'MODIFIED' || body.type === 'DELETED';
}
