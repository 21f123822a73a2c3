import { InputError } from '../kube/index.js';
import type { Payload } from './channels/channel.js';
import type { Receiver } from './receivers.js';

/** Safe to log: it holds nothing of the address, the headers or the answer's body. */
export interface DeliveryFailure {
  readonly reason: string;
  readonly status?: number;
  readonly retryAfterMs?: number;
}

const TIMEOUT_MS = 15_000;

function retryAfterMsOf(header: string | null): number | undefined {
  const waitMs = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  return waitMs > 0 ? waitMs : undefined;
}

/** Only the code: the messages of network errors quote the address. */
function reasonOf(error: unknown): string {
  if (error instanceof InputError) return error.message;
  const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code;
  return typeof code === 'string' ? `no connection (${code})` : 'no connection';
}

export interface Receipt {
  /** Absent when the receiver accepted it. */
  readonly failure?: DeliveryFailure;
  /** The receiver's clock as it accepted, rounded down to a second. */
  readonly clockMs?: number;
}

/** Never rejects. */
export async function post(receiver: Receiver, payload: Payload, stop?: AbortSignal): Promise<Receipt> {
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  stop?.addEventListener('abort', abort);
  try {
    const headers = receiver.headers();
    const own = { 'content-type': 'application/json', 'user-agent': 'cluster-twin', ...payload.headers };
    for (const [name, value] of Object.entries(own)) headers.set(name, value);
    const { body } = payload;
    const response = await fetch(receiver.url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: request.signal,
    });
    await response.body?.cancel();
    if (response.ok) return { clockMs: Date.parse(response.headers.get('date') ?? '') || undefined };
    const { status } = response;
    const retryAfterMs = retryAfterMsOf(response.headers.get('retry-after'));
    return { failure: { reason: `HTTP ${status}`, status, retryAfterMs } };
  } catch (error) {
    return { failure: { reason: request.signal.aborted ? `no answer in ${TIMEOUT_MS / 1000}s` : reasonOf(error) } };
  } finally {
    clearTimeout(timer);
    stop?.removeEventListener('abort', abort);
  }
}
