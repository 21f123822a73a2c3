import QuickLRU from 'quick-lru';
import {
  type Difference,
  differencesBetween,
  type FieldChange,
  type Fields,
  fieldChangeOf,
  fieldsOf,
  holdsPlaceholder,
  intentOf,
  isHandOrPipeline,
  type Manifest,
  numberOf,
  PARTIAL_ANNOTATION,
  pathOf,
  REDACTED,
  type Ref,
} from '../../kube/index.js';
import type { ObjectChange } from '../../log/index.js';
import {
  creatorOf,
  type Managers,
  newestManager,
  ownersOf,
  restampedManager,
  stampsOf,
  statusWriterOf,
  writerOf,
} from './actor.js';
import {
  digestOf,
  doubtAbout,
  type HiddenValue,
  hiddenValuesOf,
  joinDigests,
  valuesNotAmong,
} from './hidden-values.js';
import type { LogEnd } from './log-end.js';
import { Templates } from './templates.js';

const MOST_FIELDS = 200;
const LONGEST_DELIVERY_MS = 5000;
/** Of the objects that are too many to remember. One that changes tends to change again soon. */
const REMEMBERED_MULTITUDE = 10_000;

export interface Arrival {
  readonly ref: Ref;
  readonly key: string;
  /** With its literals, until `redact` is called. */
  readonly object: Manifest;
  readonly managers: Managers;
  readonly timeMs: number;
  readonly isKnown: boolean;
  readonly listed?: true;
  readonly user?: string;
  /** What an export says of its hidden values. */
  readonly hidden?: readonly FieldChange[];
}

export type Authored = Pick<ObjectChange, 'actor' | 'fields' | 'rollback'>;

interface Memory {
  readonly stamps: string;
  readonly intentDigest: string;
  /** Absent when the literals were never seen. */
  readonly hiddenDigests?: string;
}

/** Controllers make these by the thousand, and people seldom touch one. */
function isMultitude({ ref: { kind }, object }: Arrival): boolean {
  if (kind === 'Pod' || kind === 'ReplicaSet') return object.metadata.ownerReferences !== undefined;
  return kind === 'Event' || kind === 'PodMetrics' || kind === 'NodeMetrics';
}

/** A table's row, or the same object in another API version, differs in much that nobody changed. */
function areComparable(a: Manifest, b: Manifest): boolean {
  const isPartial = ({ metadata }: Manifest): boolean => PARTIAL_ANNOTATION in fieldsOf(metadata.annotations);
  const isDescribed = ({ metadata }: Manifest): boolean => metadata.resourceVersion === undefined;
  return a.apiVersion === b.apiVersion && !isPartial(a) && !isPartial(b) && isDescribed(a) === isDescribed(b);
}

/** The hidden values that may have changed, where there is no digest to compare with. */
function valuesInDoubt(
  { object, managers, listed }: Arrival,
  before: Manifest,
  values: HiddenValue[],
  actor?: string,
): HiddenValue[] {
  const generation = numberOf(object.metadata.generation);
  const mayHaveChanged =
    generation === undefined
      ? object.status === undefined && object.metadata.resourceVersion !== before.metadata.resourceVersion
      : generation !== before.metadata.generation;
  if (!mayHaveChanged || object.kind === 'Pod') return [];
  if (listed || actor === undefined) return values;
  return values.filter(({ steps }) => ownersOf(managers, steps).some(({ manager }) => manager === actor));
}

/** Works out what each version changed, and who changed it, while its literals and its managers are at hand. */
export class Authorship {
  private readonly memories: Map<string, Memory> = new Map();
  private readonly multitudeStamps: QuickLRU<string, string> = new QuickLRU({ maxSize: REMEMBERED_MULTITUDE });
  private readonly templates: Templates = new Templates();

  constructor(private readonly end: LogEnd) {}

  /** Calls `redact` once, when it has seen the literals. */
  of(arrival: Arrival, redact: () => void): Authored {
    if (!isMultitude(arrival)) return this.examine(arrival, redact);
    const { ref, key, object, managers, isKnown, listed, user } = arrival;
    if (listed && ref.kind === 'ReplicaSet') this.templates.seeListed(object);
    const actor = this.bystanderOf(arrival, this.multitudeStamps.get(key));
    if (managers.length > 0 && ref.kind !== 'Event') this.multitudeStamps.set(key, stampsOf(managers));
    redact();
    const before = isKnown && isHandOrPipeline(actor, user) ? this.end.lastVersion(ref) : undefined;
    if (!before || !areComparable(before, object)) return { actor };
    return {
      actor,
      fields: differencesBetween(intentOf(before), intentOf(object)).map(fieldChangeOf).slice(0, MOST_FIELDS),
    };
  }

  forget(key: string, object: Manifest): void {
    if (this.memories.delete(key)) this.templates.forget(object);
    else this.multitudeStamps.delete(key);
  }

  /** The author of a version in which no field is known to have changed. */
  private bystanderOf({ object, managers, timeMs, isKnown, listed }: Arrival, stamps?: string): string | undefined {
    if (!isKnown) return (listed ? undefined : creatorOf(managers)) ?? newestManager(object, managers);
    if (stamps === undefined) return newestManager(object, managers, listed ? 0 : timeMs - LONGEST_DELIVERY_MS);
    return restampedManager(managers, stamps) ?? statusWriterOf(object, managers, timeMs);
  }

  private examine(arrival: Arrival, redact: () => void): Authored {
    const { ref, key, object, managers, isKnown, listed } = arrival;
    const memory = isKnown ? this.memories.get(key) : undefined;
    const literalJson = JSON.stringify(intentOf(object));
    const intentDigest = digestOf(literalJson);
    const stamps = stampsOf(managers);
    // Of a Secret that is watched, only the metadata is ever seen.
    const isOpaque = ref.kind === 'Secret' && object.data === undefined && object.stringData === undefined;
    if (memory?.intentDigest === intentDigest && !isOpaque && !arrival.hidden) {
      redact();
      this.memories.set(key, { ...memory, stamps });
      return { actor: this.bystanderOf(arrival, memory.stamps), fields: [] };
    }

    const rollback = this.templates.see(object) && !listed;
    redact();
    const intent = intentOf(object);
    const wasRedacted = holdsPlaceholder(literalJson) || arrival.hidden !== undefined;
    const values = wasRedacted ? [] : hiddenValuesOf(ref.kind, literalJson, intent);
    const hiddenDigests = isOpaque ? undefined : wasRedacted ? memory?.hiddenDigests : joinDigests(values);
    this.memories.set(key, { stamps, intentDigest, hiddenDigests });
    const before = isKnown ? this.end.lastVersion(ref) : undefined;
    const changed =
      before && areComparable(before, object) ? this.compare(arrival, before, intent, values, memory) : undefined;
    if (!changed?.fields?.length)
      return { actor: this.bystanderOf(arrival, memory?.stamps), fields: isKnown ? [] : undefined };
    return rollback ? { ...changed, rollback } : changed;
  }

  private compare(
    arrival: Arrival,
    before: Manifest,
    intent: Fields,
    values: HiddenValue[],
    memory?: Memory,
  ): Authored {
    const { object, managers, listed, hidden = [] } = arrival;
    // A value that is hidden in only one of the two was recorded under other choices, unless a digest says that it changed.
    const visible = differencesBetween(intentOf(before), intent).filter(
      ({ from, to }) =>
        memory !== undefined ||
        from === undefined ||
        to === undefined ||
        holdsPlaceholder(from) === holdsPlaceholder(to),
    );
    const renewed = memory?.hiddenDigests === undefined ? [] : valuesNotAmong(values, memory.hiddenDigests);
    const unseen = renewed.map(({ steps }): Difference => ({ steps, from: REDACTED, to: REDACTED }));
    const differences = [...visible, ...unseen].slice(0, MOST_FIELDS);
    let actor = writerOf(managers, differences) ?? (listed ? undefined : restampedManager(managers, memory?.stamps));

    const fields = new Map<string, FieldChange>();
    for (const field of [...differences.map(fieldChangeOf), ...hidden])
      if (!fields.has(field.path)) fields.set(field.path, field);
    // A value without an owner was written through a subresource, as by a scale to zero, which reaches nothing hidden.
    const isUnowned = ({ steps, to }: Difference): boolean =>
      to !== undefined && ownersOf(managers, steps).length === 0;
    const isConfined = !listed && managers.length > 0 && differences.length === 1 && differences.every(isUnowned);
    if (memory?.hiddenDigests === undefined && !isConfined) {
      // Only a hidden value can have changed, and a write that changes a value moves its manager's time.
      if (fields.size === 0)
        actor ??= newestManager(
          object,
          managers.filter(({ subresource }) => !subresource),
        );
      const untold = values.filter(({ steps }) => !fields.has(pathOf(steps)));
      for (const doubt of doubtAbout(valuesInDoubt(arrival, before, untold, actor))) fields.set(doubt.path, doubt);
    }
    return { actor, fields: [...fields.values()].slice(0, MOST_FIELDS) };
  }
}
