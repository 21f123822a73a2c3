import QuickLRU from 'quick-lru';
import type { Model, Position, Ref } from '../kube/index.js';
import { narrowKey } from './keys.js';
import type { Tables } from './tables.js';

/**
 * A model is stored as `[shape, …values]`. Its shape holds the strings and flags, which thousands of versions share.
 * Each nested object is a shared part too, and stands as its id. Only numbers and the node's name are spelled out,
 * times relative to the record's. Its identity is in `objects` and its position in `records`.
 */
interface Shape {
  /** Every field, in order, so that all models of a kind have one hidden class. Null where it is absent or in the row. */
  readonly fields: Record<string, unknown>;
  readonly inRow: readonly string[];
  readonly inParts: readonly string[];
  readonly actor?: string;
}

export interface Identity extends Ref {
  readonly uid: string;
}

export interface Decoded {
  readonly model: Model;
  readonly actor?: string;
}

interface Part {
  readonly id: number;
  readonly value: unknown;
}

const STORED_ELSEWHERE: ReadonlySet<string> = new Set(['kind', 'namespace', 'name', 'uid', 'sequence', 'timeMs']);
const CACHED_PARTS = 20_000;

function isTime(field: string): boolean {
  return field.endsWith('Ms');
}

export class ModelCodec {
  private readonly partsByText = new QuickLRU<string, Part>({ maxSize: CACHED_PARTS });
  private readonly partsById = new QuickLRU<number, unknown>({ maxSize: CACHED_PARTS });
  private readonly blanks = new WeakMap<Shape, Record<string, unknown>>();

  constructor(private readonly tables: Tables) {}

  /** Also gives the model as a reader will get it, which shares its parts with its siblings. */
  encode(model: Model, actor: string | undefined): { text: string; shared: Model } {
    const fields: Record<string, unknown> = { ...model };
    const inRow: string[] = [];
    const inParts: string[] = [];
    const values: unknown[] = [0];
    const partIds: number[] = [];
    for (const field in fields) {
      const value = fields[field];
      if (value === undefined || STORED_ELSEWHERE.has(field)) {
        // Nothing to store.
      } else if (typeof value === 'object') {
        inParts.push(field);
        partIds.push(this.intern(value).id);
      } else if (typeof value === 'number' || field === 'nodeName') {
        inRow.push(field);
        values.push(isTime(field) ? (value as number) - model.timeMs : value);
      } else continue;
      fields[field] = null;
    }
    values[0] = this.intern({ fields, inRow, inParts, actor } satisfies Shape).id;
    values.push(...partIds);
    return { text: JSON.stringify(values), shared: this.assemble(values, model, model).model };
  }

  decode(text: string, identity: Identity, position: Position): Decoded {
    return this.assemble(JSON.parse(text), identity, position);
  }

  /** The parts that a stored model uses. */
  partIdsOf(text: string): number[] {
    const values: number[] = JSON.parse(text);
    const shapeId = values[0] as number;
    return [shapeId, ...values.slice(1 + (this.part(shapeId) as Shape).inRow.length)];
  }

  /** After parts were deleted or rolled back, their ids must not be handed out again. */
  forget(): void {
    this.partsByText.clear();
    this.partsById.clear();
  }

  private assemble(values: readonly unknown[], identity: Identity, { sequence, timeMs }: Position): Decoded {
    const shape = this.part(values[0] as number) as Shape;
    const model = { ...this.blankOf(shape) };
    model.kind = identity.kind;
    model.namespace = identity.namespace;
    model.name = identity.name;
    model.uid = identity.uid;
    model.sequence = sequence;
    model.timeMs = timeMs;
    let index = 1;
    for (const field of shape.inRow) {
      const value = values[index++];
      model[field] = isTime(field) ? (value as number) + timeMs : value;
    }
    for (const field of shape.inParts) model[field] = this.part(values[index++] as number);
    return { model: model as unknown as Model, actor: shape.actor };
  }

  private blankOf(shape: Shape): Record<string, unknown> {
    let blank = this.blanks.get(shape);
    if (!blank) {
      blank = { ...shape.fields };
      for (const field in blank) blank[field] ??= undefined;
      this.blanks.set(shape, blank);
    }
    return blank;
  }

  private intern(value: unknown): Part {
    const json = JSON.stringify(value);
    let part = this.partsByText.get(json);
    if (!part) {
      const key = narrowKey(json);
      const id =
        this.tables.row<[number]>('SELECT id FROM parts WHERE text_key = ? AND json = ?', key, json)?.[0] ??
        Number(this.tables.run('INSERT INTO parts (text_key, json) VALUES (?, ?)', key, json).lastInsertRowid);
      part = { id, value: this.partsById.get(id) ?? JSON.parse(json) };
      this.partsByText.set(json, part);
      this.partsById.set(id, part.value);
    }
    return part;
  }

  private part(id: number): unknown {
    let value = this.partsById.get(id);
    if (value === undefined) {
      const row = this.tables.row<[string]>('SELECT json FROM parts WHERE id = ?', id);
      if (!row) throw new Error('The history tables lack a row that another refers to. Run `twin rebuild`.');
      value = JSON.parse(row[0]);
      this.partsById.set(id, value);
    }
    return value;
  }
}
