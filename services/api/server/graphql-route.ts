import type { ServerResponse } from 'node:http';
import { createYoga, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import { LIMITS } from '../limits.js';
import { type Answer, type Answerer, type Question, refusal, responsesFrom } from '../question.js';
import type { Dispatcher } from './dispatcher.js';
import type { Doors } from './http-server.js';
import { answererFor, type Visit } from './visit.js';

interface Exchange {
  readonly res: ServerResponse;
  readonly visit: Visit;
}

/** What Yoga sends. It takes the text as it is, and reads only the status. */
interface Printed {
  readonly extensions: { readonly http: { readonly status: number } };
  stringify(): string;
}

/** Without a reason, each abort makes an exception with a stack. */
const CLOSED = new Error('The connection was closed.');

function printed(response: string | undefined, status: number = 200): Printed {
  return { extensions: { http: { status } }, stringify: () => response ?? '' };
}

/** GraphQL over HTTP: a bad request is 400 only for a client that knows the newer media type. */
function statusOf({ code }: Answer, accept: string): number {
  if (code === 'BUSY') return 503;
  const isBad = code === 'BAD_REQUEST' || code === 'LIMIT_EXCEEDED';
  return isBad && accept.includes('application/graphql-response+json') ? 400 : 200;
}

async function* stream(
  dispatcher: Dispatcher,
  answerer: Answerer,
  first: Answer,
  question: Question,
  signal: AbortSignal,
): AsyncGenerator<Printed> {
  for await (const response of responsesFrom(first, question, answerer, signal)) {
    dispatcher.eventsSent++;
    yield printed(response);
  }
  // A replay that is cut short must not look complete.
  if (signal.aborted) yield printed(refusal('BUSY', 'The twin is stopping.').responses[0]);
}

async function respond(
  dispatcher: Dispatcher,
  question: Question,
  headers: Headers,
  { res: response, visit }: Exchange,
): Promise<Printed | AsyncIterable<Printed>> {
  const accept = headers.get('accept') ?? '*/*';
  const closed = new AbortController();
  response.on('close', () => closed.abort(CLOSED));
  const answerer = answererFor(visit, dispatcher);
  const answer = await answerer.answer(question, closed.signal);
  if (closed.signal.aborted) return printed(undefined);
  if (!answer.feed) return printed(answer.responses[0], statusOf(answer, accept));
  const refused = /text\/event-stream|multipart\/mixed|\*\/\*/.test(accept)
    ? dispatcher.admit(closed)
    : refusal('BAD_REQUEST', 'A subscription needs the header "Accept: text/event-stream".');
  if (refused) return printed(refused.responses[0], statusOf(refused, accept));
  // For a client that takes anything, as curl does, Yoga would choose multipart.
  if (!accept.includes('multipart/mixed')) headers.set('accept', 'text/event-stream');
  return stream(dispatcher, answerer, answer, question, closed.signal);
}

/** `/graphql`. Yoga speaks the protocol on this thread; all parsing and answering is the pool's. */
export function graphqlDoor(dispatcher: Dispatcher): Doors['graphql'] {
  const answering: Plugin<Exchange, Exchange> = {
    onParams: ({ params: { query, variables, operationName }, request, context, setParamsHandler }) =>
      setParamsHandler(() =>
        respond(dispatcher, { query: query ?? '', variables, operationName }, request.headers, context),
      ),
  };
  const yogaWith = (maxRequestBodySize: number | false): YogaServerInstance<Exchange, object> =>
    createYoga<Exchange>({
      plugins: [answering],
      maxRequestBodySize,
      cors: false,
      graphiql: false,
      landingPage: false,
      logging: false,
      multipart: false,
    });
  const [counting, trusting] = [yogaWith(LIMITS.bodyBytes), yogaWith(false)];
  return (request, response, visit) => {
    // Node ends a body at its stated length. Counting it again takes a stream, and a fifth of this thread's time.
    const yoga = Number(request.headers['content-length']) <= LIMITS.bodyBytes ? trusting : counting;
    return yoga(request, response, { res: response, visit });
  };
}
