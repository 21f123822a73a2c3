import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import {
  type KubernetesApi,
  type KubernetesRequest,
  type KubernetesResponse,
  type Question,
  StatusError,
} from '../../api/index.js';
import { formatDuration, InputError, messageOf } from '../../kube/index.js';
import type { Transport } from './client.js';

export interface Remote {
  readonly url: string;
  readonly token?: string;
  readonly authorityPem?: string;
}

/** A subscription is pinged every few seconds, and a query ends at the server's deadline. */
const LONGEST_SILENCE_MS = 300_000;

/** node:http, because `fetch` costs more to load than the rest of the command, and takes no authority. */
async function send(
  remote: Remote,
  { method, url, accept = 'application/json', body }: KubernetesRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const target = urlUnder(remote.url, url);
  const { request } = await (target.protocol === 'https:' ? import('node:https') : import('node:http'));
  const headers = {
    'content-type': 'application/json',
    accept,
    ...(remote.token && { authorization: `Bearer ${remote.token}` }),
  };
  // A watch may rightly be silent for ever.
  const timeout = target.searchParams.has('watch') ? 0 : LONGEST_SILENCE_MS;
  return new Promise((resolve, reject) => {
    const sent = request(target, { method, headers, ca: remote.authorityPem, signal, timeout });
    sent.on('timeout', () => timeout && sent.destroy(new Error(`it was silent for ${formatDuration(timeout)}`)));
    sent.on('response', resolve).on('error', reject).end(body);
  });
}

/** A path of the twin, which a proxy may present under a prefix. */
export function urlUnder(server: string, path: string): URL {
  const url = new URL(server);
  return new URL(`${url.pathname.replace(/(\/graphql)?\/?$/, '')}${path}`, url);
}

async function* eventsIn(response: IncomingMessage): AsyncGenerator<string> {
  // The loop throws what fails while it runs. Hanging up afterwards is no failure.
  const lines = createInterface({ input: response }).on('error', () => undefined);
  for await (const line of lines) {
    if (line === 'event: complete') return;
    if (line.startsWith('data: ')) yield line.slice('data: '.length);
  }
  throw new Error('it closed the connection');
}

async function* responsesIn(response: IncomingMessage, origin: string): AsyncGenerator<string> {
  const type = response.headers['content-type'] ?? '';
  if (response.statusCode === 401)
    throw new InputError(
      `The twin at ${origin} wants its token. Set TWIN_TOKEN or pass --token-file. If it runs with --kube-auth, --kube-token sends the kubeconfig's.`,
    );
  if (type.includes('text/event-stream')) return yield* eventsIn(response);
  const body = type.includes('json') ? await text(response) : '';
  if (!/^\{"(data|errors)":/.test(body))
    throw new InputError(`${origin} answered HTTP ${response.statusCode}, and not in GraphQL. Is it a twin?`);
  yield body;
}

function reasonOf(error: unknown): string {
  const { code = '' } = error as NodeJS.ErrnoException;
  const hint = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(code) ? '. Pass its authority with --server-ca' : '';
  return `${messageOf(error).trim() || code}${hint}`;
}

async function askKubernetes(
  remote: Remote,
  request: KubernetesRequest,
  signal: AbortSignal,
): Promise<KubernetesResponse> {
  const { origin } = new URL(remote.url);
  const unreachable = (error: unknown): StatusError =>
    new StatusError('ServiceUnavailable', `No answer from the twin at ${origin}: ${reasonOf(error)}.`);
  const response = await send(remote, request, signal).catch(unreachable);
  if (response instanceof StatusError) return response.toResponse();
  if (response.headers['content-type'] !== 'application/json') {
    response.destroy();
    return unreachable(
      `it answered HTTP ${response.statusCode}, and not as Kubernetes. It may be an older release`,
    ).toResponse();
  }
  async function* body(pieces: AsyncIterable<string>): AsyncGenerator<string> {
    try {
      yield* pieces;
    } catch (error) {
      throw new InputError(unreachable(error).message);
    }
  }
  const warnings = (response.headersDistinct.warning ?? []).flatMap(
    (header) => header.match(/"(?:\\.|[^"\\])*"/g) ?? [],
  );
  return {
    status: response.statusCode ?? 500,
    warnings: warnings.map((quoted) => quoted.slice(1, -1).replace(/\\(.)/g, '$1')),
    body: body(response.setEncoding('utf8')),
  };
}

export function remoteTransport(remote: Remote): Transport {
  const { origin } = new URL(remote.url);
  const closed = new AbortController();
  return {
    async *responses(question: Question): AsyncGenerator<string> {
      const accept = /\bsubscription\b/.test(question.query) ? 'text/event-stream' : undefined;
      const request = {
        method: 'POST',
        url: `/graphql${new URL(remote.url).search}`,
        accept,
        body: Buffer.from(JSON.stringify(question)),
      };
      try {
        yield* responsesIn(await send(remote, request, closed.signal), origin);
      } catch (error) {
        if (error instanceof InputError) throw error;
        throw new InputError(`No answer from the twin at ${origin}: ${reasonOf(error)}.`);
      }
    },
    kubernetes: async (): Promise<KubernetesApi> => (request, signal) => askKubernetes(remote, request, signal),
    close: (): void => closed.abort(),
  };
}
