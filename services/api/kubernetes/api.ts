import { Readable } from 'node:stream';
import QuickLRU from 'quick-lru';
import { MINUTE_MS } from '../../kube/index.js';
import { type Answer, type Answerer, type Asked, type ErrorCode, responsesFrom } from '../question.js';
import { addressOf, isSet, wholeNumberIn } from './address.js';
import {
  type KubernetesApi,
  type KubernetesRequest,
  type KubernetesResponse,
  StatusError,
  type StatusReason,
} from './protocol.js';

const REASONS: Readonly<Record<ErrorCode, StatusReason>> = {
  BAD_REQUEST: 'BadRequest',
  BAD_USER_INPUT: 'BadRequest',
  UNAUTHENTICATED: 'Unauthorized',
  FORBIDDEN: 'Forbidden',
  LIMIT_EXCEEDED: 'RequestEntityTooLarge',
  DEADLINE: 'Timeout',
  BUSY: 'TooManyRequests',
  INTERNAL: 'InternalError',
};
/** A timer cannot wait for months. */
const LONGEST_WATCH_SECONDS = 86_400;

/** The threads and the limits refuse in GraphQL's shape. */
function accepted(answer: Answer): Answer {
  if (answer.head) return answer;
  throw new StatusError(REASONS[answer.code ?? 'INTERNAL'], JSON.parse(answer.responses[0] ?? '').errors[0].message);
}

/** Every request to one address shares a clock, since k9s lists as well as watches. A minute's silence rewinds it. */
export class Replays {
  private readonly beginnings = new QuickLRU<string, number>({ maxSize: 1000, maxAge: MINUTE_MS });

  playedMs(base: string): number {
    const beganAtMs = this.beginnings.get(base) ?? performance.now();
    this.beginnings.set(base, beganAtMs);
    return performance.now() - beganAtMs;
  }
}

/** Asks again for as long as the answer goes on and the client reads. */
export function kubernetesApi(answerer: Answerer, replays: Replays = new Replays()): KubernetesApi {
  async function respond(request: KubernetesRequest, left: AbortSignal): Promise<KubernetesResponse> {
    const { base, speed, query } = addressOf(request.url);
    const isWatch = isSet(query, 'watch');
    const seconds = Math.min(wholeNumberIn(query, 'timeoutSeconds'), LONGEST_WATCH_SECONDS);
    const answer = async (question: Asked): Promise<Answer> =>
      accepted(await answerer.answer({ ...question, playedMs: speed && replays.playedMs(base) }, left));
    const first = await answer(request);
    const { status = 200, warnings = [] } = first.head ?? {};
    if (!first.feed?.cursor) return { status, warnings, body: Readable.from(first.responses) };

    const ended = new AbortController();
    const end = (): void => ended.abort();
    const refused = isWatch && answerer.admit?.(ended);
    if (refused) accepted(refused);
    const timer = isWatch && seconds > 0 ? setTimeout(end, seconds * 1000).unref() : undefined;
    ended.signal.addEventListener('abort', () => clearTimeout(timer));
    left.addEventListener('abort', end, { signal: ended.signal });
    if (left.aborted) end();
    async function* body(): AsyncGenerator<string> {
      try {
        yield* responsesFrom(first, request, { answer, untilGrown: answerer.untilGrown?.bind(answerer) }, ended.signal);
      } finally {
        end();
      }
    }
    return { status, warnings, body: body() };
  }

  return (request, left) =>
    respond(request, left).catch((error) => {
      if (error instanceof StatusError) return error.toResponse();
      throw error;
    });
}
