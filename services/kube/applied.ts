import { InputError } from './errors.js';
import { kindOf } from './kinds.js';
import { type Fields, fieldsOf, isFields, textOf } from './manifest.js';

const MOST_LIST_NESTING = 8;
/** Their contents have no bearing on where pods go, and may be secret or large, so no server is sent them. */
const KINDS_SENT_BY_NAME: readonly string[] = ['Secret', 'ConfigMap', 'CustomResourceDefinition'];

/** The objects in a manifest, a List or an array. */
export function itemsIn(value: unknown, depth: number = 0): Fields[] {
  if (depth > MOST_LIST_NESTING) throw new InputError(`Lists may be nested at most ${MOST_LIST_NESTING} deep.`);
  if (Array.isArray(value)) return value.flatMap((item) => (item === null ? [] : itemsIn(item, depth + 1)));
  if (!isFields(value)) throw new InputError(`A manifest is an object with a "kind", not a ${typeof value}.`);
  const itemKind = /^(\w*)List$/.exec(textOf(value.kind) ?? '')?.[1];
  if (itemKind === undefined || !('items' in value)) return [value];
  // The API server leaves the kind out of a typed list's items.
  const implied = itemKind === '' ? {} : { kind: itemKind, apiVersion: value.apiVersion };
  return itemsIn(value.items ?? [], depth + 1).map((item) => ({ ...implied, ...item }));
}

/** What a client sends of an object whose `kubectl apply -n NAMESPACE` is to be simulated. */
export function preparedForSending(object: Fields, namespace: string): Fields {
  const { apiVersion, kind } = object;
  const given = fieldsOf(object.metadata);
  const { name, generateName, labels, annotations } = given;
  const place = { name, generateName, namespace: textOf(given.namespace) ?? namespace };
  const isSentByName = KINDS_SENT_BY_NAME.includes(kindOf(object)) || kindOf(object).includes('.');
  return isSentByName
    ? { apiVersion, kind, metadata: place }
    : { ...object, metadata: { ...place, labels, annotations } };
}
