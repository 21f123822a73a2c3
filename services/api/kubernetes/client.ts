import { text } from 'node:stream/consumers';
import { InputError, type Manifest } from '../../kube/index.js';
import type { KubernetesApi, NamedKind } from './protocol.js';
import type { Cell } from './tables/cells.js';
import type { ColumnDefinition } from './tables/table.js';

export interface Wanted {
  readonly kind: NamedKind;
  /** Absent: every namespace. */
  readonly namespace?: string;
  readonly name?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly limit?: number;
  readonly asTable: boolean;
}

/** A Table has `columnDefinitions` and `rows`, and a list has `items`. */
export interface Listed {
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
  readonly columnDefinitions?: readonly ColumnDefinition[];
  readonly rows?: readonly { readonly cells: readonly Cell[]; readonly object: Manifest }[];
  readonly items?: readonly Manifest[];
}

/** The headings and rows that kubectl would print. */
export function linesOf(
  { kind, namespace }: Wanted,
  { columnDefinitions = [], rows = [] }: Listed,
  isWide: boolean,
): string[][] {
  const shown = <Item>(cells: readonly Item[]): Item[] =>
    cells.filter((_, index) => isWide || !columnDefinitions[index]?.priority);
  return [
    ['NAMESPACE', ...shown(columnDefinitions).map(({ name }) => name.toUpperCase())],
    ...rows.map(({ cells, object }) => [
      object.metadata.namespace ?? '',
      ...shown(cells).map((cell) => String(cell ?? '')),
    ]),
  ].map((line) => line.slice(kind.namespaced && namespace === undefined ? 0 : 1));
}

/** Reads one address of the twin's own Kubernetes API, for `twin get` and for assistants. */
export class KubernetesClient {
  readonly warnings: Set<string> = new Set();

  constructor(
    private readonly api: KubernetesApi,
    private readonly basePath: string,
    private readonly signal: AbortSignal = new AbortController().signal,
  ) {}

  async kinds(spellings: string): Promise<NamedKind[]> {
    return JSON.parse(await text(await this.open(`/kinds/${encodeURIComponent(spellings)}`)));
  }

  async list(wanted: Wanted): Promise<Listed> {
    return JSON.parse(await text(await this.select(wanted, { limit: String(wanted.limit ?? 0) })));
  }

  /** Each object, or each table of one row, that changes after the list. */
  async *watch(wanted: Wanted, { metadata: { resourceVersion } }: Listed): AsyncGenerator<Listed> {
    let unread = '';
    for await (const piece of await this.select(wanted, { watch: 'true', resourceVersion })) {
      const lines = (unread + piece).split('\n');
      unread = lines.pop() ?? '';
      for (const { type, object } of lines.map((line) => JSON.parse(line))) {
        if (type === 'ERROR') throw new InputError(object.message);
        yield object;
      }
    }
    throw new InputError('The twin ended the watch.');
  }

  private select(wanted: Wanted, more: Readonly<Record<string, string>>): Promise<AsyncIterable<string>> {
    const { kind, namespace, name, labelSelector = '', asTable } = wanted;
    const named = name && `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
    const query = new URLSearchParams({
      labelSelector,
      fieldSelector: [wanted.fieldSelector, named].filter(Boolean).join(','),
      ...more,
    });
    const scope = kind.namespaced && namespace !== undefined ? `/namespaces/${encodeURIComponent(namespace)}` : '';
    const path = `/${kind.group ? 'apis' : 'api'}/${kind.apiVersion}${scope}/${kind.plural}?${query}`;
    return this.open(path, asTable ? 'application/json;as=Table;v=v1;g=meta.k8s.io' : undefined);
  }

  private async open(path: string, accept?: string): Promise<AsyncIterable<string>> {
    const { status, warnings, body } = await this.api(
      { method: 'GET', url: this.basePath + path, accept },
      this.signal,
    );
    for (const warning of warnings) this.warnings.add(warning);
    if (status === 200) return body;
    throw new InputError(JSON.parse(await text(body)).message);
  }
}
