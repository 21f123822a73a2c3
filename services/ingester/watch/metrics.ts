import { pause } from '../../log/index.js';
import { hasStatus } from './client/api-error.js';
import type { Connection } from './context.js';
import type { Feed } from './feed.js';
import { isRefusal, noteFailure } from './follow.js';
import { addressOf, countIfRefused } from './listing.js';
import { Backoff } from './timing.js';

const ITEMS_PER_TURN = 1000;
/** On a large cluster, polls are spaced so that they take at most a tenth of the time. */
const REST_PER_POLL = 10;

/** metrics.k8s.io has no watch. */
export async function pollMetrics(connection: Connection, feed: Feed): Promise<void> {
  const { context, signal } = connection;
  const { metricsMs } = context.timing;
  const backoff = new Backoff(context.timing);
  while (!signal.aborted) {
    const startedMs = performance.now();
    let waitMs: number;
    try {
      await poll(connection, feed);
      feed.flow();
      backoff.reset();
      waitMs = Math.max(metricsMs, (performance.now() - startedMs) * REST_PER_POLL);
    } catch (error) {
      if (signal.aborted) return;
      if (hasStatus(error, 404)) dropUsage(connection, feed);
      waitMs = noteFailure(context, feed, error, backoff);
      if (!feed.isExpected && !isRefusal(feed, error)) waitMs = Math.max(waitMs, metricsMs);
    }
    context.noteCoverage();
    await pause(waitMs, signal);
  }
}

async function poll({ context, signal }: Connection, feed: Feed): Promise<void> {
  const { client, recorder, appender, timing } = context;
  // A metrics server that hangs must not hold up the twin's start for long.
  const timeoutMs = feed.isRecovering ? timing.answerMs : undefined;
  let count = 0;
  for await (const { items } of client.pages(addressOf(feed), { signal, timeoutMs })) {
    for (const item of items) {
      const isOurs = item.kind === feed.name;
      countIfRefused(context, feed, isOurs ? recorder.change(context.now(), 'MODIFIED', item) : 'other kind');
      if (++count % ITEMS_PER_TURN > 0) continue;
      await appender.drain();
      signal.throwIfAborted();
    }
  }
  await appender.submit();
}

/** The metrics server has been removed: the last samples would pass for current ones for ever. */
function dropUsage({ context }: Connection, feed: Feed): void {
  feed.isExpected = false;
  for (const ref of context.recorder.end.knownOf(feed.name)) context.recorder.vanished(context.now(), ref);
}
