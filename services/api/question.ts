import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller, Right } from './access/caller.js';
import type { Feed, FeedCursor } from './feed.js';
import type { Head, KubernetesQuestion } from './kubernetes/protocol.js';

/** A GraphQL request, or the next pull of a subscription. */
export interface Question {
  readonly query: string;
  readonly variables?: Readonly<Record<string, unknown>> | null;
  readonly operationName?: string | null;
  readonly cursor?: FeedCursor;
  readonly caller?: Caller;
  /** If it selects a heavy field, the answer says only that. */
  readonly onlyIfLight?: boolean;
}

export type Asked = Question | KubernetesQuestion;

export type ErrorCode =
  | 'BAD_REQUEST'
  | 'BAD_USER_INPUT'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'LIMIT_EXCEEDED'
  | 'DEADLINE'
  | 'BUSY'
  | 'INTERNAL';

/** Responses cross threads as text: the thread that serves HTTP never parses or prints a large one. */
export interface Answer {
  /** One for a query; any number for a pull. */
  readonly responses: readonly string[];
  /** Present when a subscription was accepted. */
  readonly feed?: Pick<Feed, 'cursor' | 'next'>;
  /** Present when the Kubernetes API answered. The responses are then pieces of one body. */
  readonly head?: Head;
  /** Nothing was answered, since the question was for light fields only. */
  readonly isHeavy?: true;
  /** It was answered as if these were refused. Once they are decided, it is worth asking again. */
  readonly undecided?: readonly Right[];
  /** Of the first error. */
  readonly code?: ErrorCode;
  /** Errors that are the twin's own fault, with their stacks. The responses do not show them. */
  readonly faults?: readonly string[];
}

export function refusal(code: ErrorCode, message: string): Answer {
  return { responses: [JSON.stringify({ errors: [{ message, extensions: { code } }] })], code };
}

export const FAULT_MESSAGE: string = 'The twin failed to answer this. Its log has the cause.';

export function failure(error: Error): Answer {
  return { ...refusal('INTERNAL', FAULT_MESSAGE), faults: [error.stack ?? error.message] };
}

/** An idle subscription looks again this often by itself: another process may be the writer. */
export const IDLE_PULL_MS: number = 1000;

/** Answers for every door: on a server's threads, or in this process. */
export interface Answerer {
  answer(question: Asked, abandoned?: AbortSignal): Promise<Answer>;
  /** Counts a subscription or a watch until it is aborted, or refuses it. */
  admit?(subscription: AbortController): Answer | undefined;
  /** Resolves when the cluster's log may have grown past the cursor; it may reject instead. */
  untilGrown?(cursor: FeedCursor): Promise<void>;
}

/** The responses of a subscription, from its first answer on. It pulls again only once the reader has taken them. */
export async function* responsesFrom(
  first: Answer,
  question: Asked,
  puller: Answerer,
  signal: AbortSignal,
): AsyncGenerator<string> {
  let answer = first;
  while (true) {
    yield* answer.responses;
    const { cursor, next } = answer.feed ?? {};
    if (!cursor || next === 'ended') return;
    const waitMs = typeof next === 'number' ? next : IDLE_PULL_MS;
    if (next === 'idle' && puller.untilGrown) await puller.untilGrown(cursor).catch(() => {});
    else if (next !== 'more') await sleep(waitMs, undefined, { signal }).catch(() => {});
    if (signal.aborted) return;
    answer = await puller.answer({ ...question, cursor }, signal);
  }
}
