import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Fields, InputError, itemsIn, listOf, messageOf, preparedForSending } from '../kube/index.js';
import { remark } from './output.js';
import { fileText } from './parsers.js';

function filesAt(path: string): string[] {
  if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /\.(ya?ml|json)$/i.test(name));
  return names.sort().map((name) => join(path, name));
}

/** The objects of `kubectl apply -n NAMESPACE -f PATH…`. A path is a file, a folder, or `-` for standard input. */
export async function objectsInFiles(paths: readonly string[], namespace: string): Promise<Fields[]> {
  const { readManifests } = await import('../ingester/index.js');
  const nameOf = (path: string): string => (path === '-' ? 'standard input' : path);
  const objects: Fields[] = [];
  for (const path of paths.flatMap(filesAt)) {
    const text = await fileText(path).catch((error) => Promise.reject(new InputError(messageOf(error))));
    const { values, skippedLines } = readManifests(text, nameOf(path));
    if (skippedLines.length > 0)
      remark(`${nameOf(path)}: skipped text that is part of no object, on line ${listOf(skippedLines.map(String))}.`);
    for (const object of itemsIn(values)) objects.push(preparedForSending(object, namespace));
  }
  if (objects.length === 0) throw new InputError(`There is no manifest in ${listOf(paths.map(nameOf))}.`);
  return objects;
}
