const serials = new WeakMap<object, number>();
let lastSerial = 0;

/** Stands for an object in the key of a table that depends on it. */
export function serialOf(object: object): number {
  if (!serials.has(object)) serials.set(object, ++lastSerial);
  return serials.get(object) as number;
}
