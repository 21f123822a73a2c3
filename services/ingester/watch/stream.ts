import { type Fields, fieldsOf, kindOf, messageOf, numberOf, textOf } from '../../kube/index.js';
import { compareVersions } from '../record/versions.js';
import { stamped } from './client/api-client.js';
import { ApiError, hasStatus, UnreadableError } from './client/api-error.js';
import { parseFields } from './client/transport.js';
import type { Connection, Context } from './context.js';
import type { Feed } from './feed.js';
import { addressOf, countIfRefused, forgetVersion } from './listing.js';
import { jittered, minorPeriodMs } from './timing.js';

/** After a stall, a watch has to show that it works, and the soonest way is to end. */
const PROOF_SECONDS = 1;
const DEFINING_KINDS = ['CustomResourceDefinition', 'APIService'];

/** A 504 here is "Too large resource version". */
export function isExpiry(error: unknown): boolean {
  return hasStatus(error, 410) || (hasStatus(error, 504) && /too large resource version/i.test(error.message));
}

function openWatch({ context, signal }: Connection, feed: Feed, seconds: number): Promise<AsyncIterable<string[]>> {
  const { client, recorder, timing } = context;
  const query = { resourceVersion: recorder.resumeVersion(feed.key), timeoutSeconds: seconds };
  const idleMs = seconds * 1000 + timing.stallMarginMs;
  return client.watch(addressOf(feed), idleMs, { signal, query, timeoutMs: timing.answerMs });
}

function errorIn(event: Fields | undefined): ApiError | undefined {
  if (event?.type !== 'ERROR') return undefined;
  const status = fieldsOf(event.object);
  return new ApiError(numberOf(status.code) ?? 500, status);
}

/** Tries a watch and logs nothing of it. Only that tells whether the server's cache reaches back to our version. */
export async function hasExpired(connection: Connection, feed: Feed): Promise<boolean> {
  const enough = new AbortController();
  const signal = AbortSignal.any([connection.signal, enough.signal]);
  let timer: NodeJS.Timeout | undefined;
  try {
    const batches = await openWatch({ ...connection, signal }, feed, PROOF_SECONDS);
    timer = setTimeout(() => enough.abort(), connection.context.timing.backlogQuietMs);
    for await (const [line = ''] of batches) return isExpiry(errorIn(parseFields(line)));
    return false;
  } catch (error) {
    return isExpiry(error);
  } finally {
    clearTimeout(timer);
  }
}

/** Logs one watch until the server ends it. True if it ran for a good while. */
export async function watch(connection: Connection, feed: Feed): Promise<boolean> {
  const { context, signal } = connection;
  const { timing, appender } = context;
  const watchMs = feed.isMinor ? minorPeriodMs(timing, context.feeds.minor.length) : timing.watchMs;
  const seconds = feed.stalls > 0 ? PROOF_SECONDS : Math.ceil(jittered(watchMs) / 1000);
  const startedMs = performance.now();
  const batches = await openWatch(connection, feed, seconds);
  const flow = (): void => {
    if (feed.isFlowing || feed.stalls > 0) return;
    feed.flow();
    context.noteCoverage();
  };
  // Being accepted proves nothing: the first thing in the stream may be an error.
  let quiet = setTimeout(flow, timing.backlogQuietMs);
  feed.hasOpenWatch = true;
  try {
    for await (const lines of batches) {
      clearTimeout(quiet);
      const { sequence } = context.recorder.end;
      for (const line of lines) apply(context, feed, line);
      if (DEFINING_KINDS.includes(feed.name) && context.recorder.end.sequence > sequence) connection.rediscover();
      prove(context, feed);
      if (isLevel(context, feed) || isBlip(context, feed)) flow();
      await appender.submit();
      signal.throwIfAborted();
      if (!feed.isFlowing) quiet = setTimeout(flow, timing.backlogQuietMs);
    }
  } catch (error) {
    // It may have been a change, and a watch from the same version would only bring it again.
    if (error instanceof UnreadableError) {
      context.counts.malformed++;
      forgetVersion(context, feed);
    }
    throw error;
  } finally {
    feed.hasOpenWatch = false;
    clearTimeout(quiet);
  }
  const ranItsCourse = performance.now() - startedMs >= Math.min(seconds * 1000, timing.watchMs) / 2;
  if (ranItsCourse) {
    prove(context, feed);
    flow();
  }
  return ranItsCourse;
}

function prove(context: Context, feed: Feed): void {
  context.contactMs = context.now();
  feed.provenMs = context.contactMs;
  feed.stalls = 0;
}

function isLevel({ recorder }: Context, feed: Feed): boolean {
  const version = recorder.resumeVersion(feed.key);
  return version === feed.targetVersion || (compareVersions(version, feed.targetVersion) ?? -1) >= 0;
}

function isBlip(context: Context, { outage }: Feed): boolean {
  return outage !== undefined && !outage.isCertain && context.now() - outage.sinceMs < context.timing.blipMs;
}

function apply(context: Context, feed: Feed, line: string): void {
  const event = parseFields(line);
  const error = errorIn(event);
  if (error) throw error;
  if (!event) throw new UnreadableError('the API server sent a watch event that is not JSON');
  try {
    record(context, feed, event);
  } catch (fault) {
    throw new UnreadableError(`a watch event could not be recorded: ${messageOf(fault)}`);
  }
}

function record(context: Context, feed: Feed, event: Fields): void {
  const { recorder } = context;
  const { type } = event;
  const object = stamped(addressOf(feed), fieldsOf(event.object));
  const { name, resourceVersion } = fieldsOf(object.metadata);
  const version = textOf(resourceVersion);
  const isChange = type === 'ADDED' || type === 'MODIFIED' || type === 'DELETED';
  // What is not ours must not move the version: it would make the changes that follow look like repeats.
  if (kindOf(object) !== feed.name) countIfRefused(context, feed, 'other kind');
  else if (isChange && textOf(name)) {
    countIfRefused(context, feed, recorder.watched(feed.kind, context.now(), type, object, feed.key));
  } else if (type === 'BOOKMARK' && version !== undefined) {
    const isNewer = (compareVersions(version, recorder.resumeVersion(feed.key)) ?? 1) > 0;
    if (isNewer) recorder.resumeAt(feed.key, version);
  } else countIfRefused(context, feed, 'malformed');
}
