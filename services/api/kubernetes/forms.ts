import { randomUUID } from 'node:crypto';
import { fieldsOf, type Manifest } from '../../kube/index.js';
import type { Served } from './manifests.js';
import { StatusError } from './protocol.js';
import type { Resource } from './resources.js';
import { type Since, shortDuration } from './tables/cells.js';
import { tableOf } from './tables/table.js';

/** How objects are written: whole, as the rows of a table, or as their metadata alone. */
export interface Form {
  readonly shape: 'whole' | 'table' | 'metadata';
  /** A list up to its first item. */
  opening(): string;
  item(served: Served): string;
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
    item: ({ json }) => json,
    single: (json) => json,
    bookmark: (metadata) => JSON.stringify({ kind, apiVersion, metadata }),
  };
}

function metadataForm(): Form {
  const single = (json: string): string => JSON.stringify(partial(JSON.parse(json).metadata));
  return {
    shape: 'metadata',
    opening: () => opened({ kind: 'PartialObjectMetadataList', apiVersion: META }, 'items'),
    item: ({ json }) => single(json),
    single,
    bookmark: (metadata) => JSON.stringify(partial(metadata)),
  };
}

/** No text from a cluster can hold it. */
const AGE_MARK = randomUUID();

/** A row's JSON in pieces, with times where its ages go. Making a row is dear, and only its ages depend on the moment. */
function timeless(rowWith: (since: Since) => object): (string | number)[] {
  return JSON.stringify(rowWith((timeMs) => `${AGE_MARK}${timeMs}${AGE_MARK}`))
    .split(AGE_MARK)
    .map((piece, index) => (index % 2 === 1 ? Number(piece) : piece));
}

function tableForm(resource: Resource, included: string | null, nowMs: number): Form {
  const { columnDefinitions, cellsOf } = tableOf(resource);
  const head = { kind: 'Table', apiVersion: META, columnDefinitions };
  const ageNow: Since = (timeMs) => shortDuration(nowMs - timeMs);
  // A definition's columns can change while its objects do not.
  const mayKeepRows = resource.id === resource.kind && (included ?? 'Metadata') === 'Metadata';
  const rowOf = (object: Manifest, since: Since): object => ({
    cells: cellsOf(object, since),
    object: included === 'None' ? null : included === 'Object' ? object : partial(object.metadata),
  });
  return {
    shape: 'table',
    opening: () => opened(head, 'rows'),
    item(served): string {
      if (!mayKeepRows) return JSON.stringify(rowOf(JSON.parse(served.json), ageNow));
      served.row ??= timeless((since) => rowOf(JSON.parse(served.json), since));
      return served.row.map((piece) => (typeof piece === 'number' ? ageNow(piece) : piece)).join('');
    },
    single(json): string {
      const object: Manifest = JSON.parse(json);
      const { resourceVersion } = fieldsOf(object.metadata);
      return JSON.stringify({ ...head, metadata: { resourceVersion }, rows: [rowOf(object, ageNow)] });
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
