import { EventEmitter, once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FeedCursor } from '../feed.js';
import { type Answer, type Answerer, type Asked, type ErrorCode, IDLE_PULL_MS, refusal } from '../question.js';
import type { PoolOptions, QueryPool } from './query-pool.js';

export interface QueryReport {
  readonly operationName?: string;
  readonly durationMs: number;
  readonly code?: ErrorCode;
}

export interface DispatchOptions extends PoolOptions {
  readonly mostSubscriptions: number;
  readonly onAnswered: (report: QueryReport) => void;
  readonly onFault: (stack: string) => void;
}

const SHORTEST_PAUSE_MS = 20;

/** Every door of a server asks through this, so they share threads, deadlines and the limit on subscriptions. */
export class Dispatcher implements Answerer {
  /** Responses that subscribers have taken. */
  eventsSent: number = 0;
  private readonly subscriptions = new Set<AbortController>();
  private readonly heads = new Map<string, number>();
  private readonly growth = new EventEmitter();

  constructor(
    readonly pool: QueryPool,
    private readonly options: DispatchOptions,
  ) {
    setMaxListeners(0, this.growth);
  }

  get openSubscriptions(): number {
    return this.subscriptions.size;
  }

  async answer(question: Asked, abandoned?: AbortSignal): Promise<Answer> {
    const beganMs = performance.now();
    const answer = await this.pool.answer(question, abandoned);
    for (const stack of answer.faults ?? []) this.options.onFault(stack);
    const operationName = 'query' in question ? (question.operationName ?? undefined) : 'kubernetes';
    if (!question.cursor && !abandoned?.aborted)
      this.options.onAnswered({ operationName, code: answer.code, durationMs: performance.now() - beganMs });
    return answer;
  }

  admit(subscription: AbortController): Answer | undefined {
    const { mostSubscriptions } = this.options;
    if (this.subscriptions.size >= mostSubscriptions)
      return refusal(
        'BUSY',
        `The limit of ${mostSubscriptions} open subscriptions is reached. See --max-subscriptions.`,
      );
    this.subscriptions.add(subscription);
    subscription.signal.addEventListener('abort', () => this.subscriptions.delete(subscription));
    return undefined;
  }

  async untilGrown({ cluster, sequence }: FeedCursor): Promise<void> {
    if ((this.heads.get(cluster) ?? 0) <= sequence)
      await once(this.growth, `grown:${cluster}`, { signal: AbortSignal.timeout(IDLE_PULL_MS) });
    // A cursor that stays behind the head must not spin, and under churn a pull should carry many changes.
    await sleep(SHORTEST_PAUSE_MS);
  }

  /** Wakes the cluster's idle subscriptions. */
  noteHead(cluster: string, sequence: number): void {
    this.heads.set(cluster, sequence);
    this.growth.emit(`grown:${cluster}`);
  }

  /** They would otherwise keep a stopping server waiting. */
  endSubscriptions(): void {
    for (const subscription of this.subscriptions) subscription.abort();
  }
}
