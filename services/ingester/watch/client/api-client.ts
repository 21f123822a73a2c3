import {
  bareKind,
  type Fields,
  fieldsOf,
  isFields,
  type KindInfo,
  kindInfo,
  messageOf,
  numberOf,
  textOf,
} from '../../../kube/index.js';
import type { ClusterAccess } from './access.js';
import { ApiError, SilenceError, UnreadableError } from './api-error.js';
import { Credentials } from './credentials.js';
import { type Answer, lineBatches, parseFields, send, wholeText } from './transport.js';

export interface ClientOptions {
  /** The API server names the field manager after it. */
  readonly userAgent?: string;
  /** How long a request may be silent. */
  readonly timeoutMs?: number;
  readonly pluginTimeoutMs?: number;
  /** Told the `Date` of every answer. */
  readonly onAnswer?: (serverMs: number | undefined) => void;
}

export interface CallOptions {
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  readonly accept?: string;
}

/** A kind, perhaps within a namespace, perhaps one object of it. */
export interface Address {
  readonly kind: string;
  readonly namespace?: string;
  readonly name?: string;
  /** What discovery says of the kind. A built-in one can do without. */
  readonly served?: KindInfo;
}

export interface Page {
  /** With `kind` and `apiVersion`, which the server leaves out. */
  readonly items: readonly Fields[];
  readonly resourceVersion?: string;
}

export type PatchType = 'merge' | 'strategic-merge' | 'json';

interface Call extends CallOptions {
  readonly body?: unknown;
  readonly contentType?: string;
  readonly idleMs?: number;
}

export const PAGE_SIZE: number = 500;

export function pathOf({ kind, namespace, name, served }: Address, subresource?: string): string {
  const info = served ?? kindInfo(kind);
  if (!info) throw new Error(`${kind} is not a built-in kind`);
  const parts = [...(namespace === undefined ? [] : ['namespaces', namespace]), info.plural, name, subresource];
  const root = info.apiVersion === 'v1' ? '/api/v1' : `/apis/${info.apiVersion}`;
  return [root, ...parts.filter((part) => part !== undefined).map(encodeURIComponent)].join('/');
}

/** No other type is offered, so a server that cannot leave a Secret's data out refuses. */
function acceptFor({ kind }: Address, as: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string | undefined {
  return kind === 'Secret' ? `application/json;as=${as};g=meta.k8s.io;v=v1` : undefined;
}

/** With the `kind` and `apiVersion` that a list's items and bare metadata lack. */
export function stamped({ kind, served }: Address, object: Fields): Fields {
  const stamp = { apiVersion: (served ?? kindInfo(kind))?.apiVersion, kind: bareKind(kind) };
  return kind === 'Secret' ? { ...stamp, metadata: object.metadata } : { ...stamp, ...object };
}

/** Raw JSON in and out: client-node's typed calls drop unknown fields, and its watch swallows errors. */
export class ApiClient {
  readonly server: string;
  private readonly closing = new AbortController();
  private readonly credentials: Credentials;

  constructor(
    access: ClusterAccess,
    private readonly options: ClientOptions = {},
  ) {
    this.server = access.server;
    this.credentials = new Credentials(access, options.pluginTimeoutMs ?? 60_000, this.closing.signal);
  }

  get(path: string, options?: CallOptions): Promise<Fields> {
    return this.call('GET', path, { ...options });
  }

  post(path: string, body: unknown, options?: CallOptions): Promise<Fields> {
    return this.call('POST', path, { ...options, body });
  }

  put(path: string, body: unknown, options?: CallOptions): Promise<Fields> {
    return this.call('PUT', path, { ...options, body });
  }

  patch(path: string, body: unknown, type: PatchType = 'merge', options?: CallOptions): Promise<Fields> {
    return this.call('PATCH', path, { ...options, body, contentType: `application/${type}-patch+json` });
  }

  delete(path: string, body?: unknown, options?: CallOptions): Promise<Fields> {
    return this.call('DELETE', path, { ...options, body });
  }

  /** One consistent list. A 410 on a later page means that it must begin again: the token in that answer would skip changes. */
  async *pages(address: Address, options: CallOptions = {}): AsyncGenerator<Page> {
    const accept = acceptFor(address, 'PartialObjectMetadataList');
    let token: string | undefined;
    do {
      const query = { limit: PAGE_SIZE, ...options.query, continue: token };
      const { items, metadata } = await this.get(pathOf(address), { ...options, query, accept });
      if (items !== null && !Array.isArray(items)) throw new UnreadableError(`the ${address.kind} list has no items`);
      token = textOf(fieldsOf(metadata).continue);
      yield {
        items: (items ?? []).filter(isFields).map((item) => stamped(address, item)),
        resourceVersion: textOf(fieldsOf(metadata).resourceVersion),
      };
    } while (token !== undefined);
  }

  async list(address: Address, options?: CallOptions): Promise<Fields[]> {
    const pages: (readonly Fields[])[] = [];
    for await (const { items } of this.pages(address, options)) pages.push(items);
    return pages.flat();
  }

  /** Resolves once the server has accepted the watch, with its lines as they come, which the caller must read. */
  async watch(address: Address, idleMs: number, options: CallOptions): Promise<AsyncIterable<string[]>> {
    const query = { watch: true, allowWatchBookmarks: true, ...options.query };
    const accept = acceptFor(address, 'PartialObjectMetadata');
    const { chunks } = await this.open('GET', pathOf(address), { ...options, query, idleMs, accept });
    return lineBatches(chunks);
  }

  /** The token that its requests carry, if they carry one. */
  async bearerToken(): Promise<string | undefined> {
    return /^Bearer (.+)$/.exec(String((await this.credentials.sign()).headers.Authorization))?.[1];
  }

  /** Ends a credential plugin that is still running. */
  close(): void {
    this.closing.abort();
  }

  private async call(method: string, path: string, call: Call): Promise<Fields> {
    const { chunks } = await this.open(method, path, call);
    const fields = parseFields(await wholeText(chunks));
    if (fields) return fields;
    throw new UnreadableError(`${this.server} did not answer with JSON, as a Kubernetes API server would`);
  }

  private async open(method: string, path: string, call: Call, isRetry: boolean = false): Promise<Answer> {
    const url = new URL(this.server + path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const { headers: signature, tls, proxy, refused } = await this.credentials.sign();
    const body = call.body === undefined ? '' : JSON.stringify(call.body);
    const headers = {
      ...signature,
      accept: call.accept ?? 'application/json',
      'user-agent': this.options.userAgent ?? 'cluster-twin',
      ...(call.idleMs === undefined && { 'accept-encoding': 'gzip' }),
      ...(body && {
        'content-type': call.contentType ?? 'application/json',
        'content-length': Buffer.byteLength(body),
      }),
    };
    const answerMs = call.timeoutMs ?? this.options.timeoutMs ?? 60_000;
    const patience = { answerMs, idleMs: call.idleMs ?? answerMs };
    const answer = await send(url, { ...tls, proxy, method, headers, body, signal: call.signal }, patience).catch(
      (error: unknown) => {
        if (error instanceof SilenceError || call.signal?.aborted) throw error;
        const route = proxy === undefined ? '' : ` through the proxy ${new URL(proxy).host}`;
        throw new Error(`cannot reach ${this.server}${route}: ${causeOf(error)}`);
      },
    );
    const { statusCode = 0, headers: answerHeaders } = answer.response;
    this.options.onAnswer?.(numberOf(Date.parse(answerHeaders.date ?? '')));
    if (statusCode >= 200 && statusCode < 300) return answer;
    const status = parseFields(await wholeText(answer.chunks)) ?? {};
    if (statusCode === 401) refused();
    if (statusCode === 401 && !isRetry) return this.open(method, path, call, true);
    throw new ApiError(statusCode, status, answerHeaders['retry-after']);
  }
}

/** A host with several addresses fails with one error for each, and no message of its own. */
function causeOf(error: unknown): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}
