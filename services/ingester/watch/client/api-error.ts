import { STATUS_CODES } from 'node:http';
import { type Fields, fieldsOf, numberOf, textOf } from '../../../kube/index.js';

const MOST_MESSAGE_CHARACTERS = 500;

/** The API server answered, and refused. Any other error of the client means that there was no usable answer. */
export class ApiError extends Error {
  override readonly name: string = 'ApiError';
  readonly retryAfterMs?: number;

  /** `body` is the Status object, where there was one. */
  constructor(
    readonly status: number,
    readonly body: Fields,
    retryAfterHeader?: string,
  ) {
    const detail = textOf(body.message)?.slice(0, MOST_MESSAGE_CHARACTERS) ?? STATUS_CODES[status] ?? 'no reason given';
    super(`the API server answered ${status}: ${detail}`);
    const seconds = numberOf(Number(retryAfterHeader)) ?? numberOf(fieldsOf(body.details).retryAfterSeconds);
    this.retryAfterMs = seconds === undefined ? undefined : seconds * 1000;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** The connection stayed open, but nothing came. */
export class SilenceError extends Error {
  override readonly name: string = 'SilenceError';
}

/** What came is not the JSON that an API server sends. */
export class UnreadableError extends Error {
  override readonly name: string = 'UnreadableError';
}
