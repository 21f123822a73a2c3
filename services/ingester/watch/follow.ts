import { messageOf } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import { ApiError, hasStatus, SilenceError } from './client/api-error.js';
import type { Connection, Context } from './context.js';
import type { Feed } from './feed.js';
import { forgetVersion, isRewound, list } from './listing.js';
import { isExpiry, watch } from './stream.js';
import { Backoff, jittered, minorPeriodMs } from './timing.js';

export const EXPIRED: string = 'the API server no longer had the changes since the last one recorded (410)';

export function isRefusal(feed: Feed, error: unknown): boolean {
  return !feed.isRequired && hasStatus(error, 403, 404);
}

/** Records why a feed does not flow, and returns how long to leave it alone. */
export function noteFailure(context: Context, feed: Feed, error: unknown, backoff: Backoff): number {
  // A kind's first request fills the server's cache and gets a 429, and a quiet kind's version has often expired.
  const isRoutine = feed.isMinor && (hasStatus(error, 429) || isExpiry(error));
  if (!isRoutine) feed.isRecovering = false;
  const isStall = error instanceof SilenceError && !feed.isPolled;
  // Resuming did not help, and lists may still work.
  if (isStall && ++feed.stalls > 1) forgetVersion(context, feed);
  if (isExpiry(error)) forgetVersion(context, feed);
  const isCertain = feed.isPolled ? false : isStall || !context.recorder.resumeVersion(feed.key);
  const sinceMs = isCertain && feed.provenMs > 0 ? feed.provenMs : context.now();
  const isRefused = isRefusal(feed, error);
  const reason = reasonOf(feed, error);
  if (!isRoutine) {
    if (!feed.isExpected && feed.absence !== reason) context.warn(`Left out ${feed.name}: ${messageOf(error)}.`);
    feed.absence = reason;
  }
  feed.interrupt({ sinceMs, reason, isCertain });
  if (isRefused) feed.isCovered = false;
  if (isRefused && feed.name === 'Lease') endSilences(context);
  if (!isRefused) return backoff.nextMs(error);
  if (!feed.isMinor) return context.timing.refusedRetryMs;
  // Discovery still names it, so it may be in the middle of being defined again.
  if (hasStatus(error, 404)) return backoff.nextMs(error);
  // The right to read a kind tends to follow soon after its definition.
  const ageMs = performance.now() - feed.definedAtMs;
  return jittered(Math.min(ageMs, minorPeriodMs(context.timing, context.feeds.minor.length)));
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
  if (!hasStatus(error, 403)) return 'the API server does not serve it (404)';
  return `the twin is not allowed to read it${feed.namespace ? ` in ${feed.namespace}` : ''} (403)`;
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
      const isOwnFault = isRefusal(feed, error) || hasStatus(error, 429) || (feed.isMinor && error instanceof ApiError);
      if (!isOwnFault) await checkWhileDown(connection, feed, error);
      if (signal.aborted) return;
      if (feed.isMinor && feed.isCovered && hasStatus(error, 404)) connection.rediscover();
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
  const canResume = feed.name !== 'Lease' && context.recorder.resumeVersion(feed.key);
  if (!canResume || (await isRewound(connection, feed))) await list(connection, feed);
}

async function keepWatching(connection: Connection, feed: Feed, backoff: Backoff): Promise<never> {
  const { recorder, timing } = connection.context;
  for (let ranItsCourse = false; ; ) {
    const before = recorder.resumeVersion(feed.key);
    const hasMoved = (): boolean => ![before, ''].includes(recorder.resumeVersion(feed.key));
    const startedMs = performance.now();
    try {
      ranItsCourse = await watch(connection, feed);
      if (!ranItsCourse && !hasMoved()) throw new Error('the API server ended the watch at once');
      backoff.reset();
    } catch (error) {
      // A load balancer cuts a quiet watch, and that is no reason to wait longer each time.
      if (hasMoved() || performance.now() - startedMs > timing.watchMs) backoff.reset();
      // Events and some minor kinds get no bookmarks, so their version ages out while nothing happens. A list then
      // misses nothing.
      if (!((feed.name === 'Event' || feed.isMinor) && ranItsCourse && !hasMoved() && isExpiry(error))) throw error;
      ranItsCourse = false;
      await list(connection, feed);
    }
  }
}
