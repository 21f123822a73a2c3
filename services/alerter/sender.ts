import { DAY_MS, HOUR_MS, MINUTE_MS, messageOf } from '../kube/index.js';
import { pause } from '../log/index.js';
import type { AlertStore } from './alert-store.js';
import type { ClusterSoundness, Message, Payload } from './channels/channel.js';
import { type DeliveryFailure, post } from './post.js';
import type { Receiver } from './receivers.js';
import type { ReceiverType } from './settings.js';

export interface Logger {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
}

/** Counted since the start of the process. */
export interface Deliveries {
  readonly receiver: string;
  readonly type: ReceiverType;
  /** Notices that the receiver accepted. */
  readonly delivered: number;
  /** Requests that failed. */
  readonly failed: number;
  /** Notices given up on. */
  readonly dropped: number;
  /** Notices in the queue. */
  readonly pending: number;
  /** When an Alertmanager last accepted the watchdog, or 0 if it never has. Absent for other receivers. */
  readonly watchdogMs?: number;
}

export interface SenderOptions {
  readonly store: AlertStore;
  readonly logger: Logger;
  readonly clusters: () => readonly ClusterSoundness[];
  /** Divides every wait, so that tests need not sit through them. */
  readonly haste: number;
}

const POLL_MS = 1000;
const HEARTBEAT_MS = 30_000;
const LONGEST_BACKOFF_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = HOUR_MS;
const QUEUED_AT_MOST_MS = 3 * DAY_MS;
/** These blame the message, which would otherwise hold up the queue for days. */
const REJECTIONS: readonly (number | undefined)[] = [400, 413, 422];
const MOST_REJECTIONS = 20;
const GONE = 410;
const DATE_HEADER_STEP_MS = 1000;

/** Drains one receiver's queue, in order. It shares nothing with other receivers, so a dead one delays only itself. */
export class Sender {
  private readonly counts = { delivered: 0, failed: 0, dropped: 0 };
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;
  private failures: number = 0;
  private rejections: number = 0;
  private isGone: boolean = false;
  private heartbeatDueMs: number = 0;
  private watchdogMs: number = 0;
  /** How far the receiver's clock is ahead of ours, at the least. */
  private leadMs: number = 0;

  constructor(
    private readonly receiver: Receiver,
    private readonly options: SenderOptions,
  ) {
    this.running = this.run(this.stopping.signal);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.running;
  }

  deliveries(): Deliveries {
    const { name, type } = this.receiver;
    const watchdogMs = this.receiver.channel.heartbeat && this.watchdogMs;
    return { receiver: name, type, ...this.counts, pending: this.options.store.pending(name), watchdogMs };
  }

  private async run(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      const waitMs = await this.step(stop).catch((error: unknown) => {
        this.warn({ error: messageOf(error) }, 'cannot use the alert queue');
        return LONGEST_BACKOFF_MS;
      });
      await pause(waitMs / this.options.haste, stop);
    }
  }

  /** Returns how long to wait before the next step. */
  private async step(stop: AbortSignal): Promise<number> {
    const { name, channel } = this.receiver;
    const { store } = this.options;
    this.countDropped(store.expire(name, Date.now() - QUEUED_AT_MOST_MS), 'they waited for three days');
    if (this.isGone) return LONGEST_BACKOFF_MS;
    const message = store.nextMessage(name, channel.mostNotices);
    const failure = (message && (await this.deliver(message, stop))) ?? (await this.beat(stop));
    if (stop.aborted) return 0;
    if (failure) return this.backOff(failure);
    if (this.failures > 0) this.options.logger.info({ receiver: name }, 'the alert receiver answers again');
    this.failures = 0;
    return message && message.notices.length < channel.mostNotices ? channel.intervalMs : POLL_MS;
  }

  private async deliver(message: Message, stop: AbortSignal): Promise<DeliveryFailure | undefined> {
    const failure = await this.send((nowMs) => [this.receiver.channel.encode(message, nowMs)], stop);
    if (REJECTIONS.includes(failure?.status)) this.rejections++;
    if (failure && this.rejections < MOST_REJECTIONS) return failure;
    this.options.store.remove(this.receiver.name, message.id);
    this.rejections = 0;
    if (failure) this.countDropped(message.notices.length, `it answered ${failure.reason} ${MOST_REJECTIONS} times`);
    else this.counts.delivered += message.notices.length;
    return failure;
  }

  private async beat(stop: AbortSignal): Promise<DeliveryFailure | undefined> {
    if (stop.aborted || performance.now() < this.heartbeatDueMs) return undefined;
    const { name, channel } = this.receiver;
    const clusters = this.options.clusters();
    if (!channel.heartbeat) return undefined;
    // Those of a failing cluster too: left to lapse, they would look mended.
    const firing = clusters.flatMap((cluster) => this.options.store.firing(name, cluster.name));
    const failure = await this.send((nowMs) => channel.heartbeat?.(firing, clusters, nowMs) ?? [], stop);
    if (failure) return failure;
    if (clusters.length === 0 || clusters.some(({ isSound }) => isSound)) this.watchdogMs = Date.now();
    this.heartbeatDueMs = performance.now() + HEARTBEAT_MS / this.options.haste;
    return undefined;
  }

  /**
   * An end that is still ahead on Alertmanager's clock resolves nothing, and a watchdog that is far behind it has lapsed
   * already. So such a post is made again, by that clock.
   */
  private async send(
    payloadsAt: (nowMs: number) => Payload[],
    stop: AbortSignal,
    mayRepeat = true,
  ): Promise<DeliveryFailure | undefined> {
    const { goesByOwnClock } = this.receiver.channel;
    const nowMs = Date.now() + (goesByOwnClock ? this.leadMs - DATE_HEADER_STEP_MS : 0);
    for (const payload of payloadsAt(nowMs)) {
      const { failure, clockMs } = await post(this.receiver, payload, stop);
      if (failure) return failure;
      if (!goesByOwnClock || clockMs === undefined) continue;
      this.leadMs = clockMs - Date.now();
      if ((clockMs < nowMs || clockMs > nowMs + MINUTE_MS) && mayRepeat) return this.send(payloadsAt, stop, false);
    }
    return undefined;
  }

  private backOff({ reason, status, retryAfterMs = 0 }: DeliveryFailure): number {
    this.counts.failed++;
    this.failures++;
    // A receiver that was away may have restarted and forgotten what is firing.
    this.heartbeatDueMs = 0;
    this.isGone = status === GONE;
    if (this.isGone) this.warn({ reason }, 'the alert receiver is gone: nothing is sent to it until a restart');
    else if (Number.isInteger(Math.log2(this.failures)))
      this.warn({ reason, attempts: this.failures }, 'cannot deliver alerts: they stay queued');
    const backoffMs = Math.min(POLL_MS * 2 ** (this.failures - 1), LONGEST_BACKOFF_MS) * (1 - Math.random() / 4);
    return Math.max(backoffMs, Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS));
  }

  private countDropped(notices: number, reason: string): void {
    this.counts.dropped += notices;
    if (notices > 0) this.warn({ notices, reason }, 'dropped alerts');
  }

  private warn(fields: object, message: string): void {
    this.options.logger.warn({ receiver: this.receiver.name, ...fields }, message);
  }
}
