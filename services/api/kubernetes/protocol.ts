// What crosses between a client, the thread that serves HTTP and the thread that answers. It loads nothing heavy.
import { Readable } from 'node:stream';
import type { Caller } from '../access/caller.js';
import type { FeedCursor } from '../feed.js';

export interface KubernetesRequest {
  readonly method: string;
  /** From `/kube/` on, with its query. */
  readonly url: string;
  readonly accept?: string;
  readonly body?: Uint8Array;
}

/** A request, or the next pull of a long list or a watch. */
export interface KubernetesQuestion extends KubernetesRequest {
  /** For an address with a speed: how long its replay has run, by the wall clock. */
  readonly playedMs?: number;
  readonly cursor?: FeedCursor;
  readonly caller?: Caller;
}

export interface Head {
  readonly status: number;
  readonly warnings: readonly string[];
}

export interface KubernetesResponse extends Head {
  /** JSON in pieces. It throws if it is cut short. */
  readonly body: AsyncIterable<string>;
}

/** The Kubernetes API of a twin, in this process or over HTTP. */
export type KubernetesApi = (request: KubernetesRequest, signal: AbortSignal) => Promise<KubernetesResponse>;

const CODES = {
  BadRequest: 400,
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  NotAcceptable: 406,
  Expired: 410,
  RequestEntityTooLarge: 413,
  TooManyRequests: 429,
  InternalError: 500,
  ServiceUnavailable: 503,
  Timeout: 504,
} as const;

export type StatusReason = keyof typeof CODES;

/** A refusal, which reaches the client as a `Status`. */
export class StatusError extends Error {
  constructor(
    readonly reason: StatusReason,
    message: string,
    private readonly details?: object,
  ) {
    super(message);
  }

  get code(): number {
    return CODES[this.reason];
  }

  toJSON(): object {
    const { message, reason, details, code } = this;
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code };
  }

  toResponse(): KubernetesResponse {
    return { status: this.code, warnings: [], body: Readable.from([JSON.stringify(this)]) };
  }
}

export function watchEvent(type: string, objectJson: string): string {
  return `{"type":"${type}","object":${objectJson}}\n`;
}

/** An item of the answer to `/kinds/SPELLINGS`, the twin's one addition to the API. */
export interface NamedKind {
  readonly kind: string;
  readonly group: string;
  readonly apiVersion: string;
  readonly plural: string;
  readonly namespaced: boolean;
}
