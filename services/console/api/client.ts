import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Store } from '../store.js';
import type { TypedDocumentString } from './generated/operations.js';

const TOKEN_KEY = 'cluster-twin token';

/** `refused`: a token was sent, and it was the wrong one. */
export const access: Store<'open' | 'asked' | 'refused'> = new Store<'open' | 'asked' | 'refused'>('open');

/** The server did not answer, or was too busy to: asking again may help. */
export class Unavailable extends Error {}

/** Kept for this tab only, and never put in the address. */
export function submitToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
  access.set('open');
}

async function send(query: string, variables: unknown, accept: string, signal?: AbortSignal): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch('graphql', {
    method: 'POST',
    headers: { accept, 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query, variables }),
    signal,
  }).catch(() => {
    throw new Unavailable('The twin does not answer.');
  });
  if (response.status === 401) {
    sessionStorage.removeItem(TOKEN_KEY);
    if (access.value === 'open') access.set(token ? 'refused' : 'asked');
  }
  return response;
}

export async function request<Result, Variables>(
  document: TypedDocumentString<Result, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<Result> {
  const response = await send(document.toString(), variables, 'application/json', signal);
  const answer: { data?: Result; errors?: { message: string }[] } = await response.json().catch(() => ({}));
  if (answer.data && !answer.errors) return answer.data;
  const message = answer.errors?.[0]?.message ?? `The twin answered with HTTP status ${response.status}.`;
  throw response.status > 500 || response.status === 429 ? new Unavailable(message) : new Error(message);
}

/** Calls back for each event until the stream ends. By fetch, because EventSource cannot send the token in a header. */
export async function subscribe<Result, Variables>(
  document: TypedDocumentString<Result, Variables>,
  variables: Variables,
  onEvent: () => void,
  signal: AbortSignal,
): Promise<void> {
  const { body } = await send(document.toString(), variables, 'text/event-stream', signal);
  await body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .pipeTo(new WritableStream({ write: onEvent }));
}
