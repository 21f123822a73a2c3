import { type Fields, fieldsOf, isFields, itemsOf } from '../../../kube/index.js';
import { MOST_NESTING } from '../../record/normalise.js';

/** The lists in the status of a pod or a node that a patch merges, by this field. It replaces any other. */
const MERGE_KEYS: ReadonlyMap<string, string> = new Map([
  ['conditions', 'type'],
  ['addresses', 'type'],
  ['podIPs', 'ip'],
  ['hostIPs', 'ip'],
  ['resourceClaimStatuses', 'name'],
]);

function mergedList(before: readonly Fields[], patch: readonly Fields[], key: string, depth: number): Fields[] {
  if (patch.some(({ $patch }) => $patch === 'replace')) return patch.filter(({ $patch }) => $patch === undefined);
  const items = new Map(before.map((item) => [item[key], item]));
  for (const item of patch) {
    if (item.$patch === 'delete') items.delete(item[key]);
    else items.set(item[key], patched(items.get(item[key]) ?? {}, item, depth));
  }
  return [...items.values()];
}

/** A status after a strategic merge patch, which is how kubelets write. */
export function patched(before: Fields, patch: Fields, depth: number = 0): Fields {
  const after = new Map(patch.$patch === 'replace' ? [] : Object.entries(before));
  for (const [field, value] of Object.entries(patch)) {
    const key = MERGE_KEYS.get(field);
    if (field.startsWith('$')) continue;
    if (value === null) after.delete(field);
    else if (depth >= MOST_NESTING) after.set(field, value);
    else if (isFields(value)) after.set(field, patched(fieldsOf(after.get(field)), value, depth + 1));
    else if (key) after.set(field, mergedList(itemsOf(after.get(field)), itemsOf(value), key, depth + 1));
    else after.set(field, value);
  }
  return Object.fromEntries(after);
}
