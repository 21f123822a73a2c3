import { messageOf } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import { hasStatus, SilenceError } from './client/api-error.js';
import type { Connection, Context } from './context.js';
import type { Feed } from './feed.js';
import { forgetVersion, isRewound, list } from './listing.js';
import { isExpiry, watch } from './stream.js';
import { Backoff } from './timing.js';

export const EXPIRED: string = 'the API server no longer had the changes since the last one recorded (410)';

export function isRefusal(feed: Feed, error: unknown): boolean {
  return !feed.isRequired && hasStatus(error, 403, 404);
}

/** Records why a feed does not flow, and returns how long to leave it alone. */
export function noteFailure(context: Context, feed: Feed, error: unknown, backoff: Backoff): number {
  feed.isRecovering = false;
  const isStall = error instanceof SilenceError && !feed.isPolled;
  // Resuming did not help, and lists may still work.
  if (isStall && ++feed.stalls > 1) forgetVersion(context, feed);
  if (isExpiry(error)) forgetVersion(context, feed);
  const isCertain = feed.isPolled ? false : isStall || !context.recorder.resumeVersion(feed.name);
  const sinceMs = isCertain && feed.provenMs > 0 ? feed.provenMs : context.now();
  const isRefused = isRefusal(feed, error);
  const reason = reasonOf(feed, error);
  if (!feed.isExpected && feed.outage?.reason !== reason) {
    context.warn(`Left out ${feed.name}: ${messageOf(error)}.`);
  }
  feed.interrupt({ sinceMs, reason, isCertain });
  if (isRefused) feed.isCovered = false;
  if (isRefused && feed.name === 'Lease') endSilences(context);
  return isRefused ? context.timing.refusedRetryMs : backoff.nextMs(error);
}

/** Without Leases no node would ever be heard again. */
function endSilences(context: Context): void {
  for (const { name } of context.recorder.end.knownOf('Node')) {
    context.recorder.note(context.now(), { type: 'NODE_HEARD', node: name });
  }
}

function reasonOf(feed: Feed, error: unknown): string {
  if (isExpiry(error)) return EXPIRED;
  if (!isRefusal(feed, error)) return messageOf(error);
  return hasStatus(error, 403) ? 'the twin is not allowed to read it (403)' : 'the API server does not serve it (404)';
}

/** Keeps one kind flowing until the connection ends. `delayMs` is what an earlier failure asks for. */
export async function follow(connection: Connection, feed: Feed, delayMs: number | undefined): Promise<void> {
  const { context, signal } = connection;
  const backoff = new Backoff(context.timing);
  for (let waitMs = delayMs; !signal.aborted; ) {
    try {
      if (waitMs !== undefined) await recover(connection, feed, waitMs);
      await keepWatching(connection, feed, backoff);
    } catch (error) {
      // If the server as a whole is gone, that is one gap and one line of retries, not one for each kind.
      if (!isRefusal(feed, error) && !hasStatus(error, 429)) await checkWhileDown(connection, feed, error);
      if (signal.aborted) return;
      waitMs = noteFailure(context, feed, error, backoff);
      context.noteCoverage();
    }
  }
}

function checkWhileDown(connection: Connection, feed: Feed, error: unknown): Promise<void> {
  if (connection.signal.aborted) return Promise.resolve();
  if (error instanceof SilenceError && feed.provenMs > 0) {
    feed.interrupt({ sinceMs: feed.provenMs, reason: error.message, isCertain: true });
  }
  return connection.check();
}

async function recover(connection: Connection, feed: Feed, waitMs: number): Promise<void> {
  const { context, signal } = connection;
  await pause(waitMs, signal);
  signal.throwIfAborted();
  // Old renewals say nothing of the present.
  const canResume = feed.name !== 'Lease' && context.recorder.resumeVersion(feed.name);
  if (!canResume || (await isRewound(connection, feed))) await list(connection, feed);
}

async function keepWatching(connection: Connection, feed: Feed, backoff: Backoff): Promise<never> {
  const { recorder } = connection.context;
  for (let ranItsCourse = false; ; ) {
    const before = recorder.resumeVersion(feed.name);
    const hasMoved = (): boolean => ![before, ''].includes(recorder.resumeVersion(feed.name));
    try {
      ranItsCourse = await watch(connection, feed);
      if (!ranItsCourse && !hasMoved()) throw new Error('the API server ended the watch at once');
      backoff.reset();
    } catch (error) {
      if (hasMoved()) backoff.reset();
      // Events get no bookmarks, so their version ages out while nothing happens. A list then misses nothing.
      if (!(feed.name === 'Event' && ranItsCourse && !hasMoved() && isExpiry(error))) throw error;
      ranItsCourse = false;
      await list(connection, feed);
    }
  }
}
