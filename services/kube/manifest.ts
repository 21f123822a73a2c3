/** An object as the API server sends it. Nothing but `kind` and `metadata.name` can be relied on. */
export interface Manifest {
  kind: string;
  apiVersion?: string;
  metadata: ManifestMetadata;
  [field: string]: unknown;
}

export interface ManifestMetadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  [field: string]: unknown;
}

/** Stands in a stored manifest for a value that is hidden. */
export const REDACTED = '[redacted]';

/** A mapping from a cluster. The readers below turn a field of the wrong type into an absent one. */
export type Fields = Readonly<Record<string, unknown>>;

const NO_FIELDS: Fields = Object.freeze({});
const NO_ITEMS: readonly never[] = Object.freeze([]);

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : NO_FIELDS;
}

export function itemsOf(value: unknown): readonly Fields[] {
  if (!Array.isArray(value)) return NO_ITEMS;
  return value.every(isFields) ? value : value.filter(isFields);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function textsOf(value: unknown): readonly string[] {
  return Array.isArray(value) ? value.filter((item): item is string => typeof item === 'string') : NO_ITEMS;
}

export function numberOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined;
}

export function timeMsOf(value: unknown): number | undefined {
  const timeMs = typeof value === 'string' ? Date.parse(value) : Number.NaN;
  // Go writes an unset time as the year 1.
  return timeMs > 0 ? timeMs : undefined;
}

export function textMapOf(value: unknown): Readonly<Record<string, string>> {
  const fields = fieldsOf(value);
  for (const key in fields) {
    if (typeof fields[key] === 'string') continue;
    const scalars = Object.entries(fields).filter(([, item]) => typeof item !== 'object');
    return Object.fromEntries(scalars.map(([name, item]) => [name, String(item)]));
  }
  return fields as Readonly<Record<string, string>>;
}

/** Models leave an empty list out, which keeps them small. */
export function unlessEmpty<T>(items: readonly T[]): readonly T[] | undefined {
  return items.length > 0 ? items : undefined;
}

export function conditionOf(status: Fields, type: string): Fields | undefined {
  const { conditions } = status;
  return Array.isArray(conditions) ? conditions.find((item) => isFields(item) && item.type === type) : undefined;
}
