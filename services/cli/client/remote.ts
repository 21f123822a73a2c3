import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { Question } from '../../api/index.js';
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
async function post(url: URL, remote: Remote, question: Question, signal: AbortSignal): Promise<IncomingMessage> {
  const { request } = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const headers = {
    'content-type': 'application/json',
    accept: /\bsubscription\b/.test(question.query) ? 'text/event-stream' : 'application/json',
    ...(remote.token && { authorization: `Bearer ${remote.token}` }),
  };
  return new Promise((resolve, reject) => {
    const sent = request(url, {
      method: 'POST',
      headers,
      ca: remote.authorityPem,
      signal,
      timeout: LONGEST_SILENCE_MS,
    });
    sent.on('timeout', () => sent.destroy(new Error(`it was silent for ${formatDuration(LONGEST_SILENCE_MS)}`)));
    sent.on('response', resolve).on('error', reject).end(JSON.stringify(question));
  });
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
    throw new InputError(`The twin at ${origin} wants its token. Set TWIN_TOKEN or pass --token-file.`);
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

export function remoteTransport(remote: Remote): Transport {
  const url = new URL(remote.url);
  url.pathname = url.pathname.replace(/(\/graphql)?\/?$/, '/graphql');
  const closed = new AbortController();
  return {
    async *responses(question: Question): AsyncGenerator<string> {
      try {
        yield* responsesIn(await post(url, remote, question, closed.signal), url.origin);
      } catch (error) {
        if (error instanceof InputError) throw error;
        throw new InputError(`No answer from the twin at ${url.origin}: ${reasonOf(error)}.`);
      }
    },
    close: (): void => closed.abort(),
  };
}
