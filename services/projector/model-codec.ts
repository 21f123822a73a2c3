import QuickLRU from 'quick-lru';
import type { Fields, Model, Position, Ref } from '../kube/index.js';
import type { Parts } from './parts.js';

/**
 * A model is stored as `[shape, …values]`. Its shape holds the strings and flags, which thousands of versions share.
 * Each nested object, and the node's name, is a shared part too, and stands as its id. Only numbers are spelled out,
 * times as seconds from the record's. Its identity is in `objects` and its position in `records`.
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

const STORED_ELSEWHERE: ReadonlySet<string> = new Set(['kind', 'namespace', 'name', 'uid', 'sequence', 'timeMs']);
/** Instants, which lie near their record's time and are mostly whole seconds. Any other number is stored as it is. */
const INSTANTS: ReadonlySet<string> = new Set([
  'createdAtMs',
  'deletionDueMs',
  'firstSeenMs',
  'lastHeardMs',
  'lastRunMs',
  'lastSeenMs',
  'lastSuccessMs',
  'measuredAtMs',
  'readyChangedAtMs',
  'scheduledAtMs',
  'startedAtMs',
]);
const CACHED_SHAPES = 20_000;

function wholeSecondOf(timeMs: number): number {
  return timeMs - (timeMs % 1000);
}

function placeOf(field: string, value: unknown): 'nowhere' | 'parts' | 'row' | 'shape' {
  if (value === undefined || STORED_ELSEWHERE.has(field)) return 'nowhere';
  if (typeof value === 'object' || field === 'nodeName') return 'parts';
  return typeof value === 'number' ? 'row' : 'shape';
}

function shapeOf(model: Fields, actor: string | undefined): Shape {
  const names = Object.keys(model);
  const namesIn = (place: string): string[] => names.filter((name) => placeOf(name, model[name]) === place);
  const fields = Object.fromEntries(
    names.map((name) => [name, placeOf(name, model[name]) === 'shape' ? model[name] : null]),
  );
  return { fields, inRow: namesIn('row'), inParts: namesIn('parts'), actor };
}

/** Whether a value has the same JSON as one that was parsed from JSON. */
function isStoredAs(value: unknown, stored: unknown): boolean {
  if (typeof value !== 'object' || typeof stored !== 'object' || !value || !stored) return value === stored;
  if (Array.isArray(value)) {
    return (
      Array.isArray(stored) &&
      value.length === stored.length &&
      value.every((item, index) => isStoredAs(item, stored[index]))
    );
  }
  const storedKeys = Object.keys(stored);
  let matched = 0;
  for (const key in value) {
    const item = (value as Fields)[key];
    if (item !== undefined && (key !== storedKeys[matched++] || !isStoredAs(item, (stored as Fields)[key])))
      return false;
  }
  return matched === storedKeys.length && !Array.isArray(stored);
}

export class ModelCodec {
  private readonly shapeIds = new QuickLRU<string, number>({ maxSize: CACHED_SHAPES });
  private readonly lastOfKind = new Map<string, Model>();
  private readonly blanks = new WeakMap<Shape, Record<string, unknown>>();

  constructor(private readonly parts: Parts) {}

  /** Also gives the model as a reader will get it, which shares its parts with its siblings. */
  encode(model: Model, before: Model | undefined, actor: string | undefined): { text: string; shared: Model } {
    const fields = model as unknown as Fields;
    const earlier = (before ?? this.lastOfKind.get(model.kind)) as Fields | undefined;
    const baseMs = wholeSecondOf(model.timeMs);
    const values: unknown[] = [0];
    const partIds: number[] = [];
    // Tells shapes apart at a fraction of the cost of building one.
    let signature = `${model.kind} ${actor?.length}:${actor}`;
    for (const field in fields) {
      const value = fields[field];
      const place = placeOf(field, value);
      // Most parts of a new version are those of the one before, or of the replica listed before it.
      // Comparing is cheaper than spelling out.
      if (place === 'parts')
        partIds.push(this.parts.idOf(isStoredAs(value, earlier?.[field]) ? earlier?.[field] : value));
      else if (place === 'row') values.push(INSTANTS.has(field) ? ((value as number) - baseMs) / 1000 : value);
      signature += place === 'shape' ? `${String(value).length}:${value}` : place[0];
    }
    let shapeId = this.shapeIds.get(signature);
    if (shapeId === undefined) {
      shapeId = this.parts.idOf(shapeOf(fields, actor));
      this.shapeIds.set(signature, shapeId);
    }
    values[0] = shapeId;
    values.push(...partIds);
    const shared = this.assemble(values, model, model).model;
    this.lastOfKind.set(model.kind, shared);
    return { text: JSON.stringify(values), shared };
  }

  decode(text: string, identity: Identity, position: Position): Decoded {
    return this.assemble(JSON.parse(text), identity, position);
  }

  /** The parts that a stored model uses. */
  partIdsOf(text: string): number[] {
    const values: number[] = JSON.parse(text);
    const shapeId = values[0] as number;
    return [shapeId, ...values.slice(1 + (this.parts.get(shapeId) as Shape).inRow.length)];
  }

  /** After parts were deleted or rolled back, their ids must not be handed out again. */
  forget(): void {
    this.parts.forget();
    this.shapeIds.clear();
  }

  private assemble(values: readonly unknown[], identity: Identity, { sequence, timeMs }: Position): Decoded {
    const shape = this.parts.get(values[0] as number) as Shape;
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
      model[field] = INSTANTS.has(field) ? Math.round((value as number) * 1000) + wholeSecondOf(timeMs) : value;
    }
    for (const field of shape.inParts) model[field] = this.parts.get(values[index++] as number);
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
}
