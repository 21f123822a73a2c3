import { apiGroupOf, customGroupOf, messageOf } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import type { Connection } from './context.js';
import { type Catalogue, discover } from './discovery.js';
import type { Feed } from './feed.js';
import { follow, isRefusal } from './follow.js';
import { forgetVersion, isRewound } from './listing.js';
import { Backoff } from './timing.js';

/** Paced rather than queued, so that an API that hangs holds up no other. */
const STARTS_PER_TICK = 20;
const LEAST_TICKS_BETWEEN_DISCOVERIES = 4;
/** Discovery lags behind a definition, so one look is not enough. */
const LOOKS_PER_HINT = 2;

interface Task {
  readonly apiVersion: string;
  readonly ending: AbortController;
  readonly done: Promise<void>;
}

/** Follows the kinds that discovery names, as they come, change their version and go, for one connection. */
export class MinorKinds {
  private readonly tasks = new Map<Feed, Task>();
  private owedLooks = 0;

  constructor(private readonly connection: Connection) {}

  /** Something suggests that the kinds have changed. */
  rediscover(): void {
    this.owedLooks = LOOKS_PER_HINT;
  }

  async follow(): Promise<void> {
    try {
      await Promise.all([this.keepDiscovering(), this.keepStarting()]);
    } finally {
      await Promise.all([...this.tasks.keys()].map((feed) => this.stop(feed)));
    }
  }

  private async keepStarting(): Promise<void> {
    const { context, signal } = this.connection;
    const lastWaitMs = performance.now() + context.timing.minorGraceMs;
    for (; !signal.aborted; await pause(context.timing.tickMs, signal)) {
      if (performance.now() > lastWaitMs) context.feeds.stopWaiting();
      const { minor } = context.feeds;
      // A definition tells which fields of its objects may be kept.
      const lacksDefinitions = minor.some((feed) => feed.name === 'CustomResourceDefinition' && feed.isRecovering);
      const waiting = minor.filter((feed) => !this.tasks.has(feed) && !(lacksDefinitions && customGroupOf(feed.name)));
      for (const feed of waiting.slice(0, STARTS_PER_TICK)) this.start(feed);
    }
  }

  private start(feed: Feed): void {
    const ending = new AbortController();
    const { connection } = this;
    const own: Connection = {
      context: connection.context,
      signal: AbortSignal.any([connection.signal, ending.signal]),
      check: (): Promise<void> => connection.check(),
      rediscover: (): void => this.rediscover(),
    };
    this.tasks.set(feed, { apiVersion: feed.kind.apiVersion, ending, done: follow(own, feed, 0) });
  }

  private async stop(feed: Feed): Promise<void> {
    const task = this.tasks.get(feed);
    task?.ending.abort();
    await task?.done;
    this.tasks.delete(feed);
  }

  private async keepDiscovering(): Promise<void> {
    const { context, signal } = this.connection;
    const { client, feeds, timing } = context;
    const backoff = new Backoff({ ...timing, longestRetryMs: timing.discoveryMs });
    for (let dueMs = 0; !signal.aborted; await pause(timing.tickMs * LEAST_TICKS_BETWEEN_DISCOVERIES, signal)) {
      if (this.owedLooks === 0 && performance.now() < dueMs) continue;
      this.owedLooks = Math.max(this.owedLooks - 1, 0);
      try {
        const catalogue = await discover(client, { signal, timeoutMs: timing.answerMs });
        feeds.update(catalogue);
        feeds.awaitsDiscovery = false;
        await this.dropOutdated(catalogue);
        backoff.reset();
        dueMs = performance.now() + Math.max(timing.discoveryMs, catalogue.requestCount * timing.restPerRequestMs);
      } catch (error) {
        if (signal.aborted) return;
        feeds.discoveryFault = messageOf(error);
        feeds.awaitsDiscovery = false;
        context.warn(`Cannot discover the cluster's kinds: ${feeds.discoveryFault}`);
        dueMs = performance.now() + backoff.nextMs(error);
      }
      context.noteCoverage();
    }
  }

  private async dropOutdated({ kinds, failingGroups }: Catalogue): Promise<void> {
    for (const feed of this.connection.context.feeds.minor) {
      if (this.tasks.get(feed)?.apiVersion !== feed.kind.apiVersion) await this.stop(feed);
      const isMissing = !kinds.has(feed.name) && !failingGroups.has(apiGroupOf(feed.kind.apiVersion));
      if (isMissing && (await this.isGone(feed))) await this.retire(feed);
    }
  }

  /** An API server that has just started may not name all that it has, and its objects would pass for deleted. */
  private isGone(feed: Feed): Promise<boolean> {
    return isRewound(this.connection, feed).then(
      () => false,
      (error: unknown) => isRefusal(feed, error),
    );
  }

  private async retire(feed: Feed): Promise<void> {
    const { context } = this.connection;
    context.feeds.remove(feed.name);
    await this.stop(feed);
    forgetVersion(context, feed);
    context.recorder.listing(feed.kind, feed.namespace).finish(context.now());
  }
}
