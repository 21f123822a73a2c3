import { type Fields, fieldsOf } from '../../kube/index.js';
import { FileError, LineError, located } from './errors.js';
import { Scanner } from './text/scanner.js';

/** Part of an object, which must not be passed over as prose would be. */
const PART_OF_AN_OBJECT = /\b(?:kind|apiVersion|containers|replicas)["']?\s*[:=]|\{\{/;

export interface Manifests {
  readonly values: unknown[];
  /** Lines that belong to no object, such as what Helm prints of a download. */
  readonly skippedLines: number[];
}

/** The objects and Lists in YAML or JSON text, as they stand. `file` names it in errors. */
export function readManifests(text: string, file: string): Manifests {
  const manifests: Manifests = { values: [], skippedLines: [] };
  let items: unknown[] = [];
  const scanner = new Scanner({
    isByLine: false,
    value: (value): void => void manifests.values.push(value),
    item: (value): void => void items.push(value),
    listEnd(list: Fields): void {
      manifests.values.push({ kind: 'List', ...fieldsOf(list), items });
      items = [];
    },
    description(_lines, line): void {
      throw new LineError(line, 'this is what "kubectl describe" prints; give the output of "kubectl get -o yaml"');
    },
    stray(stray, line): void {
      if (stray.trimStart().startsWith('#')) return;
      if (PART_OF_AN_OBJECT.test(stray))
        throw new LineError(
          line,
          'this is part of no object; start each with "apiVersion:", and render templates first',
        );
      manifests.skippedLines.push(line);
    },
  });
  try {
    scanner.feed(text.replace(/\r\n?/g, '\n'));
    scanner.end();
  } catch (error) {
    throw located(error, file, scanner.line);
  }
  if (manifests.values.length === 0 && manifests.skippedLines.length > 0)
    throw new FileError(file, manifests.skippedLines[0], 'this is neither YAML nor JSON of a Kubernetes object');
  return manifests;
}
