import { type Fields, fieldsOf, isFields, itemsOf, textOf } from '../../kube/index.js';

/** A field of one particular mapping or list. */
export type Place = readonly [holder: object, key: string];

const STEP = /\.((?:[^.[\\]|\\.)+)|\['([^']*)'\]|\[(\*|\d+)\]|\[\?\(@\.([\w-]+) ?== ?["']([^"']*)["']\)\]/gy;

/** The JSONPaths of a definition's printer columns, in all its versions. */
export function printerPathsOf(definition: Fields): string[] {
  const spec = fieldsOf(definition.spec);
  const columns = [spec, ...itemsOf(spec.versions)].flatMap((each) => itemsOf(each.additionalPrinterColumns));
  return [...new Set(columns.flatMap(({ jsonPath, JSONPath }) => textOf(jsonPath ?? JSONPath) ?? []))];
}

function valueAt([holder, key]: Place): unknown {
  return Object.hasOwn(holder, key) ? (holder as Fields)[key] : undefined;
}

function itemPlaces(list: unknown): Place[] {
  return Array.isArray(list) ? list.map((_, index) => [list, String(index)]) : [];
}

/** What a printer column shows, and the fields by which it picks. Nothing, for a path beyond the usual forms. */
export function placesPrinted(object: Fields, jsonPath: string): Place[] {
  const steps = [...jsonPath.matchAll(STEP)];
  if (steps.map(([text]) => text).join('') !== jsonPath) return [];
  const pickedBy: Place[] = [];
  let places: Place[] = [[{ object }, 'object']];
  for (const [, dotted, quoted, index, field = '', wanted] of steps) {
    const name = dotted?.replace(/\\(.)/g, '$1') ?? quoted;
    places = places.map(valueAt).flatMap((value): Place[] => {
      if (name !== undefined) return isFields(value) ? [[value, name]] : [];
      if (index !== undefined) return itemPlaces(value).filter(([, at]) => index === '*' || at === index);
      const picked = itemPlaces(value).filter((place) => fieldsOf(valueAt(place))[field] === wanted);
      for (const place of picked) pickedBy.push([fieldsOf(valueAt(place)), field]);
      return picked;
    });
  }
  return [...pickedBy, ...places, ...places.map(valueAt).flatMap(itemPlaces)];
}
