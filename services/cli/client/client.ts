import type { KubernetesApi, Question } from '../../api/index.js';
import { InputError } from '../../kube/index.js';
import type { TypedDocumentString } from '../generated/operations.js';

export type Variables = Readonly<Record<string, unknown>>;

/** Generated from a file in queries/. */
export type Operation<Data, Given> = TypedDocumentString<Data, Given> | string;

export interface Response<Data = unknown> {
  readonly data?: Data | null;
  readonly errors?: readonly { readonly message: string }[];
  readonly extensions?: { readonly blindSpots?: readonly string[] };
}

/** Carries questions to a twin, in this process or over HTTP. */
export interface Transport {
  /** One response for a query, and one for each event of a subscription. */
  responses(question: Question): AsyncIterable<string>;
  kubernetes(): Promise<KubernetesApi>;
  close(): void;
}

export interface Paged<Item> {
  readonly items: readonly Item[];
  readonly pageInfo: { readonly endCursor: string | null; readonly hasNextPage: boolean };
}

/** A document that declares `$cluster: String` and `$at: At` gets them from `--cluster` and `--at`. */
export class Client {
  /** Why the answers so far are no all-clear. */
  readonly blindSpots: Set<string> = new Set();

  constructor(
    readonly transport: Transport,
    private readonly target: Variables = {},
    readonly isRemote: boolean = false,
  ) {}

  /** Whole responses, errors included. */
  async *responses<Data>(query: string, variables?: object, operationName?: string): AsyncGenerator<Response<Data>> {
    const question = { query, variables: { ...this.target, ...variables }, operationName };
    for await (const response of this.transport.responses(question)) yield JSON.parse(response);
  }

  /** For a query whose data is worth having beside its errors. */
  async response<Data, Given>(operation: Operation<Data, Given>): Promise<Response<Data>> {
    for await (const response of this.responses<Data>(String(operation))) {
      for (const spot of response.extensions?.blindSpots ?? []) this.blindSpots.add(spot);
      return response;
    }
    throw new InputError('The twin gave no answer.');
  }

  /** The data of each event. An error in a response is thrown. */
  async *subscribe<Data, Given extends object = Variables>(
    operation: Operation<Data, Given>,
    variables?: NoInfer<Given>,
  ): AsyncGenerator<Data> {
    for await (const { data, errors, extensions } of this.responses<Data>(String(operation), variables)) {
      for (const spot of extensions?.blindSpots ?? []) this.blindSpots.add(spot);
      if (errors) throw new InputError([...new Set(errors.map(({ message }) => message))].join('\n'));
      yield data as Data;
    }
  }

  async query<Data, Given extends object = Variables>(
    operation: Operation<Data, Given>,
    variables?: NoInfer<Given>,
  ): Promise<Data> {
    for await (const data of this.subscribe(operation, variables)) return data;
    throw new InputError('The twin gave no answer.');
  }

  /** Every item of a paged field. The operation passes `$after: String` and selects `pageInfo { ...PageEnd }`. */
  async all<Data, Item, Given extends object = Variables>(
    operation: Operation<Data, Given>,
    variables: NoInfer<Given>,
    pageIn: (data: Data) => Paged<Item>,
  ): Promise<Item[]> {
    const pages: (readonly Item[])[] = [];
    let after: string | null = null;
    do {
      const { items, pageInfo }: Paged<Item> = pageIn(
        await this.query<Data, Given>(operation, { ...variables, after }),
      );
      pages.push(items);
      after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
    } while (after !== null);
    return pages.flat();
  }
}
