import { formatTime, listOf, messageOf } from '../../kube/index.js';
import { type LogRecord, type LogWriter, type Note, pause, WriterFencedError } from '../../log/index.js';
import { Inbox } from '../audit/inbox.js';
import { Recorder } from '../record/recorder.js';
import { Appender } from './appender.js';
import type { ClusterAccess } from './client/access.js';
import { ApiClient } from './client/api-client.js';
import { LogClock } from './clock.js';
import type { Context, WatchCounts } from './context.js';
import { CoverageKeeper } from './coverage-keeper.js';
import { Feeds, type WatchChoices } from './feeds.js';
import { WrongClusterError } from './identity.js';
import { assertScopeFits } from './scope.js';
import { Session, STUCK_APPEND } from './session.js';
import { Backoff, DEFAULT_TIMING, type Timing } from './timing.js';

export interface WatchOptions extends WatchChoices {
  readonly access: ClusterAccess;
  readonly log: LogWriter;
  readonly signal: AbortSignal;
  readonly onAppended?: (records: readonly LogRecord[]) => void;
  readonly logger?: { info(message: string): void; warn(message: string): void };
  readonly timing?: Partial<Timing>;
  readonly wallClock?: () => number;
}

export interface WatchStatus {
  /** Nodes and pods are flowing, and the log holds the backlog of every kind that flows. */
  readonly caughtUp: boolean;
  readonly lastContactMs?: number;
  /** How far the log may be behind the cluster. */
  readonly lagMs: number;
  /** Why nothing can be appended. */
  readonly paused?: string;
  /** Why it has not caught up. */
  readonly problem?: string;
  readonly leftOut: readonly { readonly kind: string; readonly reason: string }[];
  readonly counts: Readonly<WatchCounts>;
}

export interface Watch {
  /** Resolves after the signal, once the queue is appended. Rejects only on a log of another cluster or scope, or a fenced writer. */
  readonly done: Promise<void>;
  /** For the writes that an audit webhook tells of. */
  readonly inbox: Inbox;
  status(): WatchStatus;
}

const REPEAT_WARNING_AFTER_MS = 300_000;
const MOST_REMEMBERED_WARNINGS = 200;
const MOST_KINDS_LOGGED = 8;

/** Records one cluster into its log until the signal fires. */
export function watchCluster(options: WatchOptions): Watch {
  return new Watcher(options);
}

class Watcher implements Watch, Context {
  readonly done: Promise<void>;
  readonly client: ApiClient;
  readonly recorder: Recorder;
  readonly appender: Appender;
  readonly inbox: Inbox;
  readonly timing: Timing;
  readonly clock: LogClock;
  readonly feeds: Feeds;
  readonly counts: WatchCounts = { records: 0, gaps: 0, relists: 0, malformed: 0 };
  contactMs?: number;

  private readonly coverage: CoverageKeeper;
  private readonly warnedAtMs = new Map<string, number>();
  /** Known before the API server has told the time. */
  private readonly startedMs: number;
  private session?: Session;
  /** The newest note that readiness rests on. Until it is durable, answers do not show that the twin has caught up. */
  private coverageSequence = 0;
  /** As the notes have it. */
  private isStarting = true;

  constructor(private readonly options: WatchOptions) {
    const { access, log, kinds, wallClock = Date.now } = options;
    const choices = { ...options, kinds: kinds && [...kinds, 'Pod'] };
    this.timing = { ...DEFAULT_TIMING, ...options.timing };
    this.client = new ApiClient(access, { onAnswer: (serverMs): void => this.clock.hear(serverMs) });
    this.startedMs = log.last()?.timeMs ?? wallClock();
    this.clock = new LogClock(log.last()?.timeMs ?? 0, wallClock);
    this.feeds = new Feeds(
      choices,
      log.notesInForce().find((note) => note.type === 'COVERAGE'),
    );
    this.coverage = new CoverageKeeper(this.feeds, log, this.timing, this.clock);
    const onAppended = (records: readonly LogRecord[]): void => {
      this.counts.records += records.length;
      options.onAppended?.(records);
    };
    this.recorder = new Recorder(log, { ...choices, live: true, onAppended });
    this.appender = new Appender(this.recorder, (error) => this.session?.end(error));
    this.inbox = new Inbox(this, options);
    this.done = this.run();
  }

  now(): number {
    return this.clock.now();
  }

  status(): WatchStatus {
    const { failure, lagMs } = this.appender;
    const stuck = lagMs > this.timing.stuckAppendMs ? STUCK_APPEND : undefined;
    const paused = failure ? messageOf(failure.error) : stuck;
    const outages = this.feeds.major.flatMap((feed) => (feed.isRequired ? (feed.outage ?? []) : []));
    const problem = paused ?? this.problem();
    return {
      caughtUp: problem === undefined,
      lastContactMs: this.contactMs,
      lagMs: Math.round(Math.max(lagMs, ...outages.map(({ sinceMs }) => this.now() - sinceMs))),
      paused,
      problem,
      leftOut: this.feeds.all.flatMap(({ name, isCovered, isRequired, outage }) =>
        isCovered || isRequired || !outage ? [] : { kind: name, reason: outage.reason },
      ),
      counts: { ...this.counts },
    };
  }

  noteCoverage(): void {
    const nowMs = this.now();
    for (const note of this.coverage.notes(nowMs)) {
      this.recorder.note(nowMs, note);
      const isVital = note.type === 'GAP' && note.kinds.some((kind) => kind === 'Pod' || kind === 'Node');
      if (this.isStarting || isVital) this.coverageSequence = this.recorder.end.sequence;
      this.report(note);
    }
    this.isStarting = this.feeds.isStarting;
    void this.appender.submit();
  }

  /** A fault that comes back with every retry is logged once in a while. */
  warn(message: string): void {
    const nowMs = performance.now();
    if (nowMs - (this.warnedAtMs.get(message) ?? -Infinity) < REPEAT_WARNING_AFTER_MS) return;
    if (this.warnedAtMs.size >= MOST_REMEMBERED_WARNINGS) this.warnedAtMs.clear();
    this.warnedAtMs.set(message, nowMs);
    this.options.logger?.warn(message);
  }

  private problem(): string | undefined {
    if (this.options.signal.aborted) return 'the twin is stopping';
    const required = this.feeds.major.filter((feed) => feed.isRequired);
    const blind = required.find((feed) => this.coverage.hasOpenGap(feed) || (feed.outage && !feed.isCovered));
    if (blind?.outage && !blind.isRecovering) return blind.outage.reason;
    const isNoted = (this.options.log.last()?.sequence ?? 0) >= this.coverageSequence;
    return blind || this.isStarting || !isNoted ? `catching up with ${this.client.server}` : undefined;
  }

  private report(note: Note): void {
    const { logger } = this.options;
    if (note.type === 'COVERAGE') logger?.info(`Recording ${note.kinds.length} kinds from ${this.client.server}.`);
    if (note.type !== 'GAP') return;
    const subject = `${listOf(note.kinds, MOST_KINDS_LOGGED)} since ${formatTime(note.fromMs)}`;
    if (note.toMs !== undefined) logger?.info(`Closed the gap in ${subject}.`);
    else logger?.warn(`Gap in ${subject}: ${note.reason}`);
    this.counts.gaps = this.coverage.openedCount;
  }

  private async run(): Promise<void> {
    const { signal } = this.options;
    const backoff = new Backoff(this.timing);
    const stop = (): void => {
      this.session?.end(signal.reason);
      this.client.close();
    };
    signal.addEventListener('abort', stop);
    try {
      assertScopeFits(this);
      while (!signal.aborted) {
        if (this.recorder.pendingCount > 0 || this.appender.failure) await this.appender.drain();
        const startedMs = performance.now();
        const cause = this.appender.failure ? this.appender.failure.error : await this.runSession();
        if (cause instanceof WrongClusterError || cause instanceof WriterFencedError) throw cause;
        if (signal.aborted) break;
        if (performance.now() - startedMs > this.timing.longestRetryMs) backoff.reset();
        this.noteLoss(cause);
        await pause(backoff.nextMs(cause), signal);
      }
      await this.drainAll();
    } finally {
      signal.removeEventListener('abort', stop);
      this.client.close();
    }
  }

  /** Returns what ended it. */
  private async runSession(): Promise<unknown> {
    const session = new Session(this);
    this.session = session;
    if (this.options.signal.aborted) return undefined;
    try {
      await session.prepare();
      this.coverage.hasWholeCluster = true;
      this.noteCoverage();
      this.recorder.settle(this.now());
      await session.follow();
    } catch (error) {
      session.end(error);
    }
    return session.signal.reason;
  }

  private noteLoss(cause: unknown): void {
    const isPaused = this.appender.failure !== undefined;
    const reason = isPaused ? `the log could not be written: ${messageOf(cause)}` : messageOf(cause);
    this.warn(isPaused ? `Paused, until the log can be written again: ${messageOf(cause)}` : `Not watching: ${reason}`);
    const sinceMs = this.contactMs ?? this.startedMs;
    this.feeds.awaitsDiscovery = true;
    for (const feed of this.feeds.all) {
      feed.isRecovering = false;
      feed.interrupt({ sinceMs, reason, isCertain: isPaused });
    }
    this.noteCoverage();
  }

  private async drainAll(): Promise<void> {
    do await this.appender.drain();
    while (this.recorder.pendingCount > 0 && !this.appender.failure);
  }
}
