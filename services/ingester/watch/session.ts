import { setMaxListeners } from 'node:events';
import { fieldsOf, formatDuration } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import { NODE_LEASE_NAMESPACE } from '../record/normalise.js';
import { ApiError } from './client/api-error.js';
import { LARGEST_UNNOTICED_STEP_MS } from './clock.js';
import type { Connection, Context } from './context.js';
import type { Feed } from './feed.js';
import { EXPIRED, follow, isRefusal, noteFailure } from './follow.js';
import { assertSameCluster } from './identity.js';
import { forgetVersion, isRewound, list } from './listing.js';
import { pollMetrics } from './metrics.js';
import { MinorKinds } from './minor-kinds.js';
import { narrowLog } from './scope.js';
import { hasExpired } from './stream.js';
import { Backoff } from './timing.js';

const LIST_ATTEMPTS = 3;
const TICKS_PER_LEASE_READ = 4;
export const STUCK_APPEND: string = 'an append to the log is not finishing';
const REWOUND = "the API server's versions went back, as after a restore from a backup";

/** One stretch of contact with the API server: bring the log level with it, then follow it. */
export class Session implements Connection {
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  /** The major kinds that are not polled. */
  private readonly watched: readonly Feed[];
  private readonly minorKinds: MinorKinds = new MinorKinds(this);
  /** The feeds that could not be listed, with how long to wait before the next try. */
  private readonly delays = new Map<Feed, number>();
  private checking?: Promise<void>;
  private checkedMs = 0;
  private readonly checkBackoff: Backoff;
  private nextCheckMs = 0;
  /** When the clock was last seen to run evenly. */
  private tickedMs = 0;

  constructor(readonly context: Context) {
    this.signal = this.ending.signal;
    this.checkBackoff = new Backoff(context.timing);
    setMaxListeners(0, this.signal);
    this.watched = context.feeds.major.filter((feed) => !feed.isPolled);
  }

  /** The first reason given is the signal's. */
  end(reason: unknown): void {
    this.ending.abort(reason);
  }

  check(): Promise<void> {
    this.checking ??= this.checkServer()
      .catch((error: unknown) => this.noteFailedCheck(error))
      .finally(() => {
        this.checking = undefined;
      });
    return this.checking;
  }

  rediscover(): void {
    this.minorKinds.rediscover();
  }

  /** Lists every major kind that cannot resume, owners before pods, while no watch runs: findings never see half a cluster. */
  async prepare(): Promise<void> {
    await this.check();
    this.signal.throwIfAborted();
    for (const feed of this.context.feeds.all) feed.isRecovering = true;
    this.context.noteCoverage();
    narrowLog(this.context);
    const resumable = this.watched.filter((feed) => this.context.recorder.resumeVersion(feed.key));
    await Promise.all(resumable.map((feed) => this.tryResuming(feed)));
    for (const feed of this.watched) {
      if (!this.context.recorder.resumeVersion(feed.key)) await this.listPatiently(feed);
    }
    this.signal.throwIfAborted();
  }

  /** Resolves when the session has ended, and nothing of it runs any more. */
  async follow(): Promise<void> {
    const tasks = [
      ...this.context.feeds.major.map((feed) =>
        feed.isPolled ? pollMetrics(this, feed) : follow(this, feed, this.delays.get(feed)),
      ),
      this.minorKinds.follow(),
      this.keepTime(),
      this.confirmSilences(),
    ];
    await Promise.all(tasks.map((task) => task.catch((error: unknown) => this.end(error))));
    await this.checking;
  }

  private async checkServer(): Promise<void> {
    const { context, signal } = this;
    const witness = this.watched.find((feed) => feed.isRequired);
    const wentBack = witness && (await isRewound(this, witness));
    await assertSameCluster(context, { signal, timeoutMs: context.timing.answerMs });
    if (wentBack) this.startOver();
    this.checkedMs = context.now();
    context.contactMs = this.checkedMs;
    this.checkBackoff.reset();
  }

  /** A busy server sheds requests and keeps its watches. To close them would add a list of every kind to its load. */
  private noteFailedCheck(error: unknown): void {
    const isBusy = error instanceof ApiError && (error.status === 429 || error.status >= 500);
    if (isBusy && this.watched.some((feed) => feed.isRequired && feed.hasOpenWatch)) {
      this.nextCheckMs = this.context.now() + this.checkBackoff.nextMs(error);
      // A 429 is the API server's own word, where a 5xx may be that of a proxy with nothing behind it.
      if (error.status === 429) this.context.contactMs = this.context.now();
    } else this.end(error);
  }

  private startOver(): never {
    const error = new Error(REWOUND);
    this.end(error);
    for (const feed of [...this.watched, ...this.context.feeds.minor]) this.lose(feed, REWOUND);
    throw error;
  }

  private lose(feed: Feed, reason: string): void {
    forgetVersion(this.context, feed);
    feed.interrupt({ sinceMs: this.context.now(), reason, isCertain: true });
  }

  private async tryResuming(feed: Feed): Promise<void> {
    // Old renewals say nothing of the present.
    if (feed.name === 'Lease') return forgetVersion(this.context, feed);
    // A kind that fails here fails again when it is followed, and is dealt with there.
    if (await isRewound(this, feed).catch(() => false)) this.startOver();
    const isLevel = feed.targetVersion === this.context.recorder.resumeVersion(feed.key);
    if (isLevel || !(await hasExpired(this, feed))) return;
    this.lose(feed, feed.outage?.reason ?? EXPIRED);
    this.context.noteCoverage();
  }

  private async listPatiently(feed: Feed): Promise<void> {
    const backoff = new Backoff(this.context.timing);
    for (let attempt = 1; ; attempt++) {
      try {
        return await list(this, feed);
      } catch (error) {
        if (!(error instanceof ApiError)) await this.check();
        this.signal.throwIfAborted();
        if (attempt < LIST_ATTEMPTS && !isRefusal(feed, error)) await pause(backoff.nextMs(error), this.signal);
        else if (feed.isRequired) throw error;
        else return void this.delays.set(feed, noteFailure(this.context, feed, error, backoff));
      }
    }
  }

  /** Moves the log's clock while there is contact, and makes contact when there is none. */
  private async keepTime(): Promise<void> {
    const { context, signal } = this;
    const { recorder, timing } = context;
    for (this.tickedMs = context.now(); !signal.aborted; await pause(timing.tickMs, signal)) {
      const nowMs = context.now();
      const lastMs = this.tickedMs;
      const { lagMs } = context.appender;
      if (nowMs - lastMs > LARGEST_UNNOTICED_STEP_MS) {
        return this.noteStop(lastMs, `the twin stood still for ${formatDuration(nowMs - lastMs)}, or its clock jumped`);
      }
      if (lagMs > timing.stuckAppendMs) return this.noteStop(Math.floor(nowMs - lagMs), STUCK_APPEND);
      this.tickedMs = nowMs;
      const quietMs = nowMs - (context.contactMs ?? 0);
      const isDue = quietMs >= timing.quietMs || nowMs - this.checkedMs >= timing.checkMs || context.clock.needsCheck;
      if (isDue && nowMs >= this.nextCheckMs) void this.check();
      if (quietMs < timing.quietMs + timing.tickMs * 4) recorder.contact(nowMs);
      const notice = context.clock.notice();
      if (notice) context.warn(notice);
      context.noteCoverage();
    }
  }

  /** Whatever the watches still bring is late, and connections seldom survive a laptop's sleep. */
  private noteStop(sinceMs: number, reason: string): void {
    for (const feed of this.context.feeds.all) feed.interrupt({ sinceMs, reason, isCertain: true });
    this.end(new Error(reason));
  }

  /** A node that seems silent may be behind a stalled watch of ours: only a fresh read of the Leases can tell. */
  private async confirmSilences(): Promise<void> {
    const { context, signal } = this;
    const { client, recorder, timing } = context;
    const leases = this.watched.find(({ name }) => name === 'Lease');
    for (; !signal.aborted; await pause(timing.tickMs * TICKS_PER_LEASE_READ, signal)) {
      const startedMs = context.now();
      // After a jump that `keepTime` has yet to notice, every node would look overdue.
      const hasJumped = startedMs - this.tickedMs > LARGEST_UNNOTICED_STEP_MS;
      const overdue = new Set<unknown>(leases?.outage || hasJumped ? [] : recorder.overdueNodes(startedMs));
      if (overdue.size === 0) continue;
      const address = { kind: 'Lease', namespace: NODE_LEASE_NAMESPACE };
      const fresh = await client.list(address, { signal, timeoutMs: timing.answerMs }).catch(() => []);
      for (const lease of fresh) {
        if (overdue.has(fieldsOf(lease.metadata).name)) recorder.leaseRead(startedMs, lease);
      }
    }
  }
}
