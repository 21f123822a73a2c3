import { EventEmitter, once, setMaxListeners } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createYoga, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import type { FeedCursor } from '../feed.js';
import { LIMITS } from '../limits.js';
import { type Answer, type ErrorCode, IDLE_PULL_MS, type Question, refusal, responsesFrom } from '../question.js';
import type { PoolOptions, QueryPool } from './query-pool.js';

export interface QueryReport {
  readonly operationName?: string;
  readonly durationMs: number;
  readonly code?: ErrorCode;
}

export interface GraphqlOptions extends PoolOptions {
  readonly mostSubscriptions: number;
  readonly onAnswered: (report: QueryReport) => void;
  readonly onFault: (stack: string) => void;
}

const SHORTEST_PAUSE_MS = 20;

interface Exchange {
  readonly res: ServerResponse;
}

/** What Yoga sends. It takes the text as it is, and reads only the status. */
interface Printed {
  readonly extensions: { readonly http: { readonly status: number } };
  stringify(): string;
}

function printed(response: string | undefined, status: number = 200): Printed {
  return { extensions: { http: { status } }, stringify: () => response ?? '' };
}

/** GraphQL over HTTP: a bad request is 400 only for a client that knows the newer media type. */
function statusOf({ code }: Answer, accept: string): number {
  if (code === 'BUSY') return 503;
  const isBad = code === 'BAD_REQUEST' || code === 'LIMIT_EXCEEDED';
  return isBad && accept.includes('application/graphql-response+json') ? 400 : 200;
}

/** `/graphql`. Yoga speaks the protocol on this thread; all parsing and answering is the pool's. */
export class GraphqlService {
  /** Responses that subscribers have taken. */
  eventsSent: number = 0;
  private readonly yoga: YogaServerInstance<Exchange, object>;
  private readonly subscriptions = new Set<AbortController>();
  private readonly heads = new Map<string, number>();
  private readonly growth = new EventEmitter();

  constructor(
    readonly pool: QueryPool,
    private readonly options: GraphqlOptions,
  ) {
    setMaxListeners(0, this.growth);
    const answering: Plugin<Exchange, Exchange> = {
      onParams: ({ params: { query, variables, operationName }, request, context, setParamsHandler }) =>
        setParamsHandler(() =>
          this.respond({ query: query ?? '', variables, operationName }, request.headers, context.res),
        ),
    };
    this.yoga = createYoga<Exchange>({
      plugins: [answering],
      maxRequestBodySize: LIMITS.bodyBytes,
      cors: false,
      graphiql: false,
      landingPage: false,
      logging: false,
      multipart: false,
    });
  }

  get openSubscriptions(): number {
    return this.subscriptions.size;
  }

  handle(request: IncomingMessage, response: ServerResponse): unknown {
    return this.yoga(request, response);
  }

  /** Wakes the cluster's idle subscriptions. */
  noteHead(cluster: string, sequence: number): void {
    this.heads.set(cluster, sequence);
    this.growth.emit(`grown:${cluster}`);
  }

  /** They would otherwise keep a stopping server waiting. */
  endSubscriptions(): void {
    for (const subscription of this.subscriptions) subscription.abort();
  }

  private async answer(question: Question, signal: AbortSignal): Promise<Answer> {
    const answer = await this.pool.answer(question, signal);
    for (const stack of answer.faults ?? []) this.options.onFault(stack);
    return answer;
  }

  private async respond(
    question: Question,
    headers: Headers,
    response: ServerResponse,
  ): Promise<Printed | AsyncIterable<Printed>> {
    const accept = headers.get('accept') ?? '*/*';
    const closed = new AbortController();
    response.on('close', () => closed.abort());
    const beganMs = performance.now();
    const answer = await this.answer(question, closed.signal);
    if (closed.signal.aborted) return printed(undefined);
    const operationName = question.operationName ?? undefined;
    this.options.onAnswered({ operationName, code: answer.code, durationMs: performance.now() - beganMs });
    const refused = answer.feed && this.objectionToSubscribing(accept);
    if (refused || !answer.feed) return printed((refused ?? answer).responses[0], statusOf(refused ?? answer, accept));
    // For a client that takes anything, as curl does, Yoga would choose multipart.
    if (!accept.includes('multipart/mixed')) headers.set('accept', 'text/event-stream');
    this.subscriptions.add(closed);
    closed.signal.addEventListener('abort', () => this.subscriptions.delete(closed));
    return this.stream(answer, question, closed.signal);
  }

  private objectionToSubscribing(accept: string): Answer | undefined {
    const { mostSubscriptions } = this.options;
    if (!/text\/event-stream|multipart\/mixed|\*\/\*/.test(accept))
      return refusal('BAD_REQUEST', 'A subscription needs the header "Accept: text/event-stream".');
    if (this.subscriptions.size < mostSubscriptions) return undefined;
    return refusal('BUSY', `The limit of ${mostSubscriptions} open subscriptions is reached. See --max-subscriptions.`);
  }

  private async *stream(first: Answer, question: Question, signal: AbortSignal): AsyncGenerator<Printed> {
    const puller = {
      answer: (next: Question): Promise<Answer> => this.answer(next, signal),
      untilGrown: (cursor: FeedCursor): Promise<void> => this.untilGrown(cursor),
    };
    for await (const response of responsesFrom(first, question, puller, signal)) {
      this.eventsSent++;
      yield printed(response);
    }
    // A replay that is cut short must not look complete.
    if (signal.aborted) yield printed(refusal('BUSY', 'The twin is stopping.').responses[0]);
  }

  private async untilGrown({ cluster, sequence }: FeedCursor): Promise<void> {
    if ((this.heads.get(cluster) ?? 0) <= sequence)
      await once(this.growth, `grown:${cluster}`, { signal: AbortSignal.timeout(IDLE_PULL_MS) });
    // A cursor that stays behind the head must not spin, and under churn a pull should carry many changes.
    await sleep(SHORTEST_PAUSE_MS);
  }
}
