import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Fields, fieldsOf, InputError, kindOf, listOf, messageOf, textOf } from '../kube/index.js';
import { remark } from './output.js';
import { fileText } from './parsers.js';

/** Their contents have no bearing on where pods go, and may be secret or large, so no server is sent them. */
const KINDS_SENT_BY_NAME: readonly string[] = ['Secret', 'ConfigMap', 'CustomResourceDefinition'];

function filesAt(path: string): string[] {
  if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /\.(ya?ml|json)$/i.test(name));
  return names.sort().map((name) => join(path, name));
}

function prepared(object: Fields, namespace: string): Fields {
  const { apiVersion, kind } = object;
  const given = fieldsOf(object.metadata);
  const { name, generateName, labels, annotations } = given;
  const place = { name, generateName, namespace: textOf(given.namespace) ?? namespace };
  const isSentByName = KINDS_SENT_BY_NAME.includes(kindOf(object)) || kindOf(object).includes('.');
  return isSentByName
    ? { apiVersion, kind, metadata: place }
    : { ...object, metadata: { ...place, labels, annotations } };
}

/** The objects of `kubectl apply -n NAMESPACE -f PATH…`. A path is a file, a folder, or `-` for standard input. */
export async function objectsInFiles(paths: readonly string[], namespace: string): Promise<Fields[]> {
  const [{ readManifests }, { itemsIn }] = await Promise.all([
    import('../ingester/index.js'),
    import('../simulator/index.js'),
  ]);
  const nameOf = (path: string): string => (path === '-' ? 'standard input' : path);
  const objects: Fields[] = [];
  for (const path of paths.flatMap(filesAt)) {
    const text = await fileText(path).catch((error) => Promise.reject(new InputError(messageOf(error))));
    const { values, skippedLines } = readManifests(text, nameOf(path));
    if (skippedLines.length > 0)
      remark(`${nameOf(path)}: skipped text that is part of no object, on line ${listOf(skippedLines.map(String))}.`);
    for (const object of itemsIn(values)) objects.push(prepared(object, namespace));
  }
  if (objects.length === 0) throw new InputError(`There is no manifest in ${listOf(paths.map(nameOf))}.`);
  return objects;
}
