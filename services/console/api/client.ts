import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Store } from '../store.js';
import type { TypedDocumentString } from './generated/operations.js';

const TOKEN_KEY = 'cluster-twin token';

/** `refused`: a token was sent, and it was the wrong one. */
export const access: Store<'open' | 'asked' | 'refused'> = new Store<'open' | 'asked' | 'refused'>('open');

/** Longer than the default deadline of a query on the server, whose message says more. */
const TIMEOUT_MS = 60_000;
const NO_ANSWER = 'The twin does not answer.';

/** The server did not answer, or was too busy to: asking again may help. */
export class Unavailable extends Error {}

/** The server answered with an error. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export function hasCode(error: Error | undefined, code: 'FORBIDDEN' | 'BAD_USER_INPUT'): boolean {
  return error instanceof Refusal && error.code === code;
}

interface Fault {
  readonly message: string;
  /** `cluster`: the rest of the answer is whole without this one. */
  readonly extensions?: { readonly code?: string; readonly cluster?: string };
}

/** Kept for this tab only, and never put in the address. */
export function submitToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
  access.set('open');
}

export function hasToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

/** Loads the page afresh, so that no answer and no address outlasts the token. */
export function signOut(): void {
  sessionStorage.removeItem(TOKEN_KEY);
  location.replace('.');
}

async function send(query: string, variables: unknown, accept: string, signal?: AbortSignal): Promise<Response> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch('graphql', {
    method: 'POST',
    headers: { accept, 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query, variables }),
    signal,
  }).catch(() => {
    throw new Unavailable(NO_ANSWER);
  });
  if (response.status === 401) {
    sessionStorage.removeItem(TOKEN_KEY);
    if (access.value === 'open') access.set(token ? 'refused' : 'asked');
  }
  return response;
}

/** The answer, and the names of the clusters that failed and are left out of it. */
export async function requestSparing<Result, Variables>(
  document: TypedDocumentString<Result, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<{ data: Result; failing: string[] }> {
  const limit = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]);
  const response = await send(document.toString(), variables, 'application/json', limit);
  const { data, errors = [] }: { data?: Result; errors?: Fault[] } = await response.json().catch(() => ({}));
  const fault = errors.find(({ extensions }) => !extensions?.cluster);
  if (data && !fault) return { data, failing: errors.flatMap(({ extensions }) => extensions?.cluster ?? []) };
  if (response.ok && errors.length === 0) throw new Unavailable(NO_ANSWER);
  const { message = `The twin answered with HTTP status ${response.status}.`, extensions } = fault ?? errors[0] ?? {};
  if (response.status > 500 || response.status === 429) throw new Unavailable(message);
  throw new Refusal(message, response.status === 403 ? 'FORBIDDEN' : extensions?.code);
}

export async function request<Result, Variables>(
  document: TypedDocumentString<Result, Variables>,
  variables: Variables,
  signal?: AbortSignal,
): Promise<Result> {
  return (await requestSparing(document, variables, signal)).data;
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
