import { setTimeout as sleep } from 'node:timers/promises';
import pRetry, { type RetryContext } from 'p-retry';
import { ApiClient, ApiError, type CallOptions } from '../ingester/index.js';
import { type Fields, fieldsOf, InputError, itemsOf, messageOf } from '../kube/index.js';

/** Long enough for an API server to restart, and short enough for a run's marks not to expire meanwhile. */
const LONGEST_OUTAGE_MS = 90_000;
/** For a failure that may well be for good, and for a person who has asked the run to stop. */
const BRIEF_OUTAGE_MS = 3000;
const BACK_OFF = { retries: Number.POSITIVE_INFINITY, minTimeout: 50, maxTimeout: 2000, randomize: true };
const LONGEST_RETRY_AFTER_MS = 10_000;

/** A budget's refusal is a 429 too, but an answer: the caller waits for it by its own rules. */
function isTransient(error: Error): boolean {
  if (!(error instanceof ApiError)) return !(error instanceof InputError);
  const isRefusal = itemsOf(fieldsOf(error.body.details).causes).some(({ reason }) => reason === 'DisruptionBudget');
  return error.status >= 500 || (error.status === 429 && !isRefusal);
}

/**
 * Rides out 429, 5xx and lost connections. A request whose answer was lost may have taken effect, so every write
 * through it must be safe to repeat: each names a uid or a resourceVersion.
 */
export class PersistentClient extends ApiClient {
  /** Once it aborts, requests are tried only briefly. They are not cut off, since the clean-up needs them. */
  stopping?: AbortSignal;
  report?: (line: string) => void;
  private hasBeenAnswered = false;

  override get(path: string, options?: CallOptions): Promise<Fields> {
    return this.persist(path, options, () => super.get(path, options));
  }

  override post(path: string, body: unknown, options?: CallOptions): Promise<Fields> {
    return this.persist(path, options, () => super.post(path, body, options));
  }

  override patch(...[path, body, type, options]: Parameters<ApiClient['patch']>): Promise<Fields> {
    return this.persist(path, options, () => super.patch(path, body, type, options));
  }

  private async persist(path: string, { signal }: CallOptions = {}, call: () => Promise<Fields>): Promise<Fields> {
    const startedAtMs = Date.now();
    let hasReported = false;
    const shouldRetry = async ({ error }: RetryContext): Promise<boolean> => {
      const waitedMs = Date.now() - startedAtMs;
      if (!isTransient(error) || waitedMs >= this.patienceMs(path, error)) return false;
      if (waitedMs >= BRIEF_OUTAGE_MS && !hasReported) {
        hasReported = true;
        this.report?.(`Still trying: ${messageOf(error)}`);
      }
      if (error instanceof ApiError && error.retryAfterMs)
        await sleep(Math.min(error.retryAfterMs, LONGEST_RETRY_AFTER_MS), undefined, { signal });
      return true;
    };
    const answer = await pRetry(call, { ...BACK_OFF, shouldRetry, signal });
    this.hasBeenAnswered = true;
    return answer;
  }

  /** A server that has never answered may be the wrong one, and a metrics-server that is down often stays so. */
  private patienceMs(path: string, error: Error): number {
    const mayBeForGood = error instanceof ApiError ? path.startsWith('/apis/metrics.k8s.io/') : !this.hasBeenAnswered;
    return mayBeForGood || this.stopping?.aborted ? BRIEF_OUTAGE_MS : LONGEST_OUTAGE_MS;
  }
}
