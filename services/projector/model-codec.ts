import QuickLRU from 'quick-lru';
import { type Fields, type Model, type Pod, type Position, podWith, type Ref } from '../kube/index.js';
import { idsAfterSteps, packNumbers, stepsBetween, unpackNumbers } from './packed-numbers.js';
import type { Parts } from './parts.js';

/**
 * A model is stored as a list of numbers: its shape, its own numbers, and its parts. The shape holds the strings and flags,
 * which thousands of versions share. Each nested object, and the node's name, is a shared part too, and stands as its id.
 * Times are seconds from the record's. Its identity is in `objects` and its position in `records`.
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
    if (!Array.isArray(stored) || value.length !== stored.length) return false;
    for (let index = 0; index < value.length; index++) if (!isStoredAs(value[index], stored[index])) return false;
    return true;
  }
  const storedKeys = Object.keys(stored);
  let matched = 0;
  for (const key in value) {
    const item = (value as Fields)[key];
    if (item === undefined) continue;
    const other = (stored as Fields)[key];
    if (key !== storedKeys[matched++] || (item !== other && !isStoredAs(item, other))) return false;
  }
  return matched === storedKeys.length && !Array.isArray(stored);
}

/** Pods are most of what is read, and have a quicker way. */
function copyOf(kind: string, blank: object): Record<string, unknown> {
  return (kind === 'Pod' ? podWith(blank as Pod) : { ...blank }) as Record<string, unknown>;
}

export class ModelCodec {
  private readonly shapeIds = new QuickLRU<string, number>({ maxSize: CACHED_SHAPES });
  private readonly lastOfKind = new Map<string, Model>();
  private readonly blanks = new WeakMap<Shape, Record<string, unknown>>();

  constructor(private readonly parts: Parts) {}

  /** Takes a model that nothing else holds yet, and makes it share its parts with its siblings, as a reader's would. */
  encode(model: Model, before: Model | undefined, actor: string | undefined): Buffer {
    const fields = model as unknown as Record<string, unknown>;
    const earlier = (before ?? this.lastOfKind.get(model.kind)) as Fields | undefined;
    const baseMs = wholeSecondOf(model.timeMs);
    const numbers: number[] = [];
    const partIds: number[] = [];
    // Tells shapes apart at a fraction of the cost of building one.
    let signature = `${model.kind} ${actor?.length}:${actor}`;
    for (const field in fields) {
      const value = fields[field];
      const place = placeOf(field, value);
      if (place === 'nowhere') continue;
      signature += place === 'shape' ? ` ${field}=${String(value).length}:${value}` : `${place[0]}${field}`;
      if (place === 'row') numbers.push(INSTANTS.has(field) ? ((value as number) - baseMs) / 1000 : (value as number));
      if (place !== 'parts') continue;
      // Most parts of a new version are those of the one before, or of the replica listed before it.
      // Comparing is cheaper than spelling out.
      const known = earlier?.[field];
      const isKnown = isStoredAs(value, known);
      const id = this.parts.idOf(isKnown ? known : value);
      fields[field] = isKnown ? known : this.parts.get(id);
      partIds.push(id);
    }
    let shapeId = this.shapeIds.get(signature);
    if (shapeId === undefined) {
      shapeId = this.parts.idOf(shapeOf(fields, actor));
      this.shapeIds.set(signature, shapeId);
    }
    this.lastOfKind.set(model.kind, model);
    return packNumbers([shapeId, ...numbers, ...stepsBetween(partIds)]);
  }

  decode(packed: Buffer, identity: Identity, { sequence, timeMs }: Position): Decoded {
    const { shape, numbers, partIds } = this.unpack(packed);
    const model = copyOf(identity.kind, this.blankOf(shape));
    model.kind = identity.kind;
    model.namespace = identity.namespace;
    model.name = identity.name;
    model.uid = identity.uid;
    model.sequence = sequence;
    model.timeMs = timeMs;
    shape.inRow.forEach((field, index) => {
      const value = numbers[index] as number;
      model[field] = INSTANTS.has(field) ? Math.round(value * 1000) + wholeSecondOf(timeMs) : value;
    });
    shape.inParts.forEach((field, index) => {
      model[field] = this.parts.get(partIds[index] as number);
    });
    return { model: model as unknown as Model, actor: shape.actor };
  }

  /** The parts that a stored model uses. */
  partIdsOf(packed: Buffer): number[] {
    const { shapeId, partIds } = this.unpack(packed);
    return [shapeId, ...partIds];
  }

  /** After parts were deleted or rolled back, their ids must not be handed out again. */
  forget(): void {
    this.parts.forget();
    this.shapeIds.clear();
  }

  private unpack(packed: Buffer): { shapeId: number; shape: Shape; numbers: number[]; partIds: number[] } {
    const numbers = unpackNumbers(packed);
    const shapeId = numbers.shift() as number;
    const shape = this.parts.get(shapeId) as Shape;
    return { shapeId, shape, numbers, partIds: idsAfterSteps(numbers.splice(shape.inRow.length)) };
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
