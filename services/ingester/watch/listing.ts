import { kindOf } from '../../kube/index.js';
import { NODE_LEASE_NAMESPACE } from '../record/normalise.js';
import type { Outcome } from '../record/recorder.js';
import { compareVersions } from '../record/versions.js';
import { type Address, PAGE_SIZE } from './client/api-client.js';
import { hasStatus, UnreadableError } from './client/api-error.js';
import type { Connection, Context } from './context.js';
import type { Feed } from './feed.js';

const LARGEST_PAGE_SIZE = 8000;

export function addressOf({ name, kind, namespace }: Feed): Address {
  return { kind: name, served: kind, namespace: name === 'Lease' ? NODE_LEASE_NAMESPACE : namespace };
}

export function countIfRefused(context: Context, feed: Feed, outcome: Outcome): void {
  if (outcome === 'recorded' || outcome === 'noise') return;
  context.counts.malformed++;
  context.warn(`Passed over something among the ${feed.name} objects: ${outcome}.`);
}

/** From now on, and after a crash too, the feed needs a list before it can be watched. */
export function forgetVersion({ recorder }: Context, feed: Feed): void {
  if (recorder.resumeVersion(feed.key)) recorder.resumeAt(feed.key, '');
}

/** Asks where the server stands. True if that is before the log: it was restored from a backup, and a watch would hang. */
export async function isRewound({ context, signal }: Connection, feed: Feed): Promise<boolean> {
  const recorded = context.recorder.resumeVersion(feed.key);
  const options = { signal, timeoutMs: context.timing.answerMs, query: { limit: 1 } };
  const { value: page } = await context.client.pages(addressOf(feed), options).next();
  feed.targetVersion = page?.resourceVersion;
  return (compareVersions(feed.targetVersion, recorded) ?? 0) < 0;
}

/** Logs what differs from the log, a page at a time, and leaves the version to watch from. */
export async function list(connection: Connection, feed: Feed): Promise<void> {
  const { context } = connection;
  forgetVersion(context, feed);
  if (feed.isCovered) context.counts.relists++;
  // A list that outlasted its continue token may finish in time with fewer round trips.
  for (let limit = PAGE_SIZE; ; limit *= 4) {
    try {
      return await listOnce(connection, feed, limit);
    } catch (error) {
      if (!hasStatus(error, 410) || limit >= LARGEST_PAGE_SIZE) throw error;
    }
  }
}

async function listOnce({ context, signal }: Connection, feed: Feed, limit: number): Promise<void> {
  const { client, recorder, appender } = context;
  const startedMs = context.now();
  const listing = recorder.listing(feed.kind, feed.namespace);
  let version: string | undefined;
  for await (const page of client.pages(addressOf(feed), { signal, query: { limit } })) {
    const nowMs = context.now();
    context.contactMs = nowMs;
    version ??= page.resourceVersion;
    for (const item of page.items) {
      countIfRefused(context, feed, kindOf(item) === feed.name ? listing.add(nowMs, item) : 'other kind');
    }
    await appender.submit();
    signal.throwIfAborted();
  }
  if (version === undefined) throw new UnreadableError(`the ${feed.name} list has no resourceVersion`);
  listing.finish(context.now());
  recorder.resumeAt(feed.key, version);
  feed.listed(version, startedMs);
  await appender.submit();
}
