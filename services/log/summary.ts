import { keyOf, kindOf, type Position, type Ref, textOf } from '../kube/index.js';
import type { KnownObject } from './log.js';
import { isObjectChange, type LogRecord, type Note } from './record.js';
import { type Columns, columnsOf, objectsIn, type Row } from './stored-summary.js';

type NoteRecord = Position & Note;

export interface StoredSummary {
  readonly objects: [kind: string, objects: Columns | Row[]][];
  readonly notes: NoteRecord[];
}

/** What holds at the end of a log, as far as a writer needs to know: a fold over its records. */
export class Summary {
  private readonly objectsByKind = new Map<string, Map<string, KnownObject>>();
  private readonly notes = new Map<string, NoteRecord>();

  static restore(stored: StoredSummary): Summary {
    const summary = new Summary();
    for (const [kind, objects] of stored.objects)
      for (const object of objectsIn(kind, objects)) summary.remember(object);
    for (const note of stored.notes) summary.applyNote(note);
    return summary;
  }

  get objectCount(): number {
    return [...this.objectsByKind.values()].reduce((sum, objects) => sum + objects.size, 0);
  }

  apply(record: LogRecord): void {
    if (!isObjectChange(record)) {
      this.applyNote(record);
      return;
    }
    const kind = kindOf(record.object);
    const { metadata } = record.object;
    const object = {
      kind,
      namespace: textOf(metadata.namespace),
      name: metadata.name,
      uid: textOf(metadata.uid),
      resourceVersion: textOf(metadata.resourceVersion),
      sequence: record.sequence,
    };
    if (record.type === 'DELETED') this.objectsByKind.get(kind)?.delete(keyOf(object));
    else this.remember(object);
  }

  known(ref: Ref): KnownObject | undefined {
    return this.objectsByKind.get(ref.kind)?.get(keyOf(ref));
  }

  knownOf(kind: string): KnownObject[] {
    return [...(this.objectsByKind.get(kind)?.values() ?? [])];
  }

  knownKinds(): string[] {
    return [...this.objectsByKind].flatMap(([kind, objects]) => (objects.size > 0 ? kind : []));
  }

  notesInForce(): Note[] {
    return [...this.notes.values()].map(({ sequence: _sequence, timeMs: _timeMs, ...note }) => note);
  }

  /** The records that still hold, in order. */
  sequencesInForce(): number[] {
    return [...this.objectsByKind.values(), this.notes]
      .flatMap((entries) => Array.from<{ sequence: number }, number>(entries.values(), (entry) => entry.sequence))
      .sort((a, b) => a - b);
  }

  stored(): StoredSummary {
    return {
      objects: Array.from(this.objectsByKind, ([kind, objects]) => [kind, columnsOf([...objects.values()])]),
      notes: [...this.notes.values()],
    };
  }

  private remember(object: KnownObject): void {
    const objects = this.objectsByKind.get(object.kind) ?? new Map<string, KnownObject>();
    this.objectsByKind.set(object.kind, objects.set(keyOf(object), object));
  }

  private applyNote(note: NoteRecord): void {
    const key = keyOfNote(note);
    if (key === undefined) return;
    const isEnd = note.type === 'NODE_HEARD' || (note.type === 'GAP' && note.toMs !== undefined);
    if (isEnd) this.notes.delete(key);
    else this.notes.set(key, note);
  }
}

/** A note replaces or ends the one before it that has the same key. Notes without a key are never in force. */
export function keyOfNote(note: Note): string | undefined {
  if (note.type === 'COVERAGE') return 'coverage';
  if (note.type === 'GAP') return `gap ${note.fromMs} ${note.kinds.join()}`;
  return note.type === 'NODE_SILENT' || note.type === 'NODE_HEARD' ? `silence ${note.node}` : undefined;
}
