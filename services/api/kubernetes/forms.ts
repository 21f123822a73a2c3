import { fieldsOf, type Manifest } from '../../kube/index.js';
import { StatusError } from './protocol.js';
import type { Resource } from './resources.js';
import { tableOf } from './tables/table.js';

/** How objects are written: whole, as the rows of a table, or as their metadata alone. */
export interface Form {
  readonly shape: 'whole' | 'table' | 'metadata';
  /** A list up to its first item. */
  opening(): string;
  item(json: string): string;
  /** One object by itself. */
  single(json: string): string;
  /** An object that has only this metadata. */
  bookmark(metadata: object): string;
}

const META = 'meta.k8s.io/v1';

function opened(head: object, items: string): string {
  return `${JSON.stringify(head).slice(0, -1)},"${items}":[`;
}

function partial(metadata: object): object {
  return { kind: 'PartialObjectMetadata', apiVersion: META, metadata };
}

function wholeForm({ kind, apiVersion }: Resource): Form {
  return {
    shape: 'whole',
    opening: () => opened({ kind: `${kind}List`, apiVersion }, 'items'),
    item: (json) => json,
    single: (json) => json,
    bookmark: (metadata) => JSON.stringify({ kind, apiVersion, metadata }),
  };
}

function metadataForm(): Form {
  const item = (json: string): string => JSON.stringify(partial(JSON.parse(json).metadata));
  return {
    shape: 'metadata',
    opening: () => opened({ kind: 'PartialObjectMetadataList', apiVersion: META }, 'items'),
    item,
    single: item,
    bookmark: (metadata) => JSON.stringify(partial(metadata)),
  };
}

function tableForm(resource: Resource, included: string | null, nowMs: number): Form {
  const { columnDefinitions, cellsOf } = tableOf(resource);
  const head = { kind: 'Table', apiVersion: META, columnDefinitions };
  const rowOf = (object: Manifest): object => ({
    cells: cellsOf(object, nowMs),
    object: included === 'None' ? null : included === 'Object' ? object : partial(object.metadata),
  });
  return {
    shape: 'table',
    opening: () => opened(head, 'rows'),
    item: (json) => JSON.stringify(rowOf(JSON.parse(json))),
    single(json): string {
      const object: Manifest = JSON.parse(json);
      const { resourceVersion } = fieldsOf(object.metadata);
      return JSON.stringify({ ...head, metadata: { resourceVersion }, rows: [rowOf(object)] });
    },
    bookmark: (metadata) => JSON.stringify({ ...head, metadata, rows: [] }),
  };
}

/** The first form in the Accept header that is JSON. */
export function formFor(resource: Resource, accept: string | undefined, query: URLSearchParams, nowMs: number): Form {
  for (const range of (accept || '*/*').split(',')) {
    const [type = '', ...parameters] = range.split(';').map((part) => part.trim());
    if (!/^(application\/json|application\/\*|\*\/\*)$/.test(type)) continue;
    const as = parameters.find((parameter) => parameter.startsWith('as='));
    if (!as) return wholeForm(resource);
    if (!parameters.includes('v=v1')) continue;
    if (as === 'as=Table') return tableForm(resource, query.get('includeObject'), nowMs);
    if (as.startsWith('as=PartialObjectMetadata')) return metadataForm();
  }
  throw new StatusError('NotAcceptable', 'The twin answers in application/json only.');
}
