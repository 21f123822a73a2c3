import { Worker } from 'node:worker_threads';
import { formatDuration } from '../../kube/index.js';
import type { QuerySettings } from '../context.js';
import { type Answer, type Asked, failure, refusal } from '../question.js';

export interface ThreadSettings {
  readonly dataPath: string;
  readonly settings: QuerySettings;
}

export interface PoolOptions extends ThreadSettings {
  /** Two or more: one is kept free of heavy questions. */
  readonly mostThreads: number;
  readonly deadlineMs: number;
}

interface Job {
  readonly question: Asked;
  /** The first thread that reads it finds out, and hands it back. */
  isHeavy: boolean;
  settle(answer: Answer): void;
}

interface Thread {
  readonly worker: Worker;
  isReady: boolean;
  job?: Job;
  retirement?: NodeJS.Timeout;
}

const KEPT_THREADS = 2;
const IDLE_THREAD_MS = 60_000;
const MOST_WAITING = 500;
/** A thread is dear to replace, so a query whose client has left gets this long to finish. */
const ABANDONED_MS = 2000;
const HEAP_LIMITS = { maxYoungGenerationSizeMb: 96, maxOldGenerationSizeMb: 2048 };

/**
 * Threads that answer queries. Resolvers are synchronous, so only ending a thread can stop one: that is what a deadline
 * does. Heavy questions never hold the last thread, so light ones do not wait behind them.
 */
export class QueryPool {
  private readonly threads: Thread[] = [];
  private readonly waiting: Job[] = [];
  private isClosed = false;

  constructor(private readonly options: PoolOptions) {
    this.startThread();
  }

  get load(): { readonly threads: number; readonly running: number; readonly waiting: number } {
    const running = this.threads.filter(({ job }) => job).length;
    return { threads: this.threads.length, running, waiting: this.waiting.length };
  }

  /** Never rejects. The deadline counts from now, so it covers the wait for a thread. */
  answer(question: Asked, abandoned?: AbortSignal): Promise<Answer> {
    if (this.isClosed || (this.waiting.length >= MOST_WAITING && !question.cursor))
      return Promise.resolve(refusal('BUSY', 'The twin has too many queries waiting. Try again shortly.'));
    const { deadlineMs } = this.options;
    return new Promise((resolve) => {
      const late = `The query was stopped after ${formatDuration(deadlineMs)}. Ask for less, or raise --query-timeout.`;
      const stop = (): void => this.stop(job, refusal('DEADLINE', late));
      const timers = [setTimeout(stop, deadlineMs)];
      const abandon = (): unknown => timers.push(setTimeout(stop, this.waiting.includes(job) ? 0 : ABANDONED_MS));
      const job: Job = {
        question,
        isHeavy: false,
        settle(answer: Answer): void {
          for (const timer of timers) clearTimeout(timer);
          abandoned?.removeEventListener('abort', abandon);
          resolve(answer);
        },
      };
      abandoned?.addEventListener('abort', abandon);
      this.waiting.push(job);
      this.dispatch();
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const stopping = refusal('BUSY', 'The twin is stopping.');
    for (const job of this.waiting.splice(0)) job.settle(stopping);
    await Promise.all([...this.threads].map((thread) => this.endThread(thread, stopping)));
  }

  private stop(job: Job, answer: Answer): void {
    const thread = this.threads.find((each) => each.job === job);
    if (thread) void this.endThread(thread, answer);
    else {
      this.waiting.splice(this.waiting.indexOf(job), 1);
      job.settle(answer);
    }
    this.dispatch();
  }

  private nextJob(): Job | undefined {
    const ready = this.threads.filter(({ isReady }) => isReady).length;
    const heavy = this.threads.filter(({ job }) => job?.isHeavy).length;
    return this.waiting.find(({ isHeavy }) => !isHeavy || heavy < ready - 1);
  }

  private dispatch(): void {
    if (this.isClosed) return;
    for (let job = this.nextJob(); job; job = this.nextJob()) {
      // The oldest first: its caches are warm, and the newest can then retire.
      const thread = this.threads.find((each) => each.isReady && !each.job);
      if (!thread) break;
      this.waiting.splice(this.waiting.indexOf(job), 1);
      this.hand(thread, job);
    }
    const isShort = this.threads.length < KEPT_THREADS || this.waiting.length > 0;
    const mayGrow = this.threads.length < this.options.mostThreads && this.threads.every(({ isReady }) => isReady);
    if (isShort && mayGrow) this.startThread();
  }

  private hand(thread: Thread, job: Job): void {
    try {
      thread.worker.postMessage({ ...job.question, onlyIfLight: !job.isHeavy });
      thread.job = job;
      clearTimeout(thread.retirement);
    } catch {
      job.settle(refusal('LIMIT_EXCEEDED', 'The variables are nested too deeply.'));
    }
  }

  private startThread(): void {
    const { dataPath, settings } = this.options;
    // From dist/ also when this file runs from its source, as in tests.
    const worker = new Worker(new URL('../../../dist/api/server/query-thread.js', import.meta.url), {
      workerData: { dataPath, settings } satisfies ThreadSettings,
      resourceLimits: HEAP_LIMITS,
      // Otherwise graphql-js looks for a second copy of itself at every value.
      env: { ...process.env, NODE_ENV: 'production' },
    });
    const thread: Thread = { worker, isReady: false };
    this.threads.push(thread);
    worker.on('message', (answer: Answer) => {
      if (thread.job && answer.isHeavy) this.waiting.push(Object.assign(thread.job, { isHeavy: true }));
      else thread.job?.settle(answer);
      Object.assign(thread, { isReady: true, job: undefined });
      thread.retirement = setTimeout(() => this.retire(thread), IDLE_THREAD_MS).unref();
      this.dispatch();
    });
    worker.on('error', (error: NodeJS.ErrnoException) => {
      // A thread that cannot even start would fail again for ever.
      if (!thread.isReady) throw error;
      void this.endThread(thread, crashAnswer(error));
      this.dispatch();
    });
  }

  private retire(thread: Thread): void {
    if (this.threads.indexOf(thread) >= KEPT_THREADS) void this.endThread(thread);
  }

  private async endThread(thread: Thread, answer?: Answer): Promise<void> {
    const index = this.threads.indexOf(thread);
    if (index < 0) return;
    this.threads.splice(index, 1);
    if (answer) thread.job?.settle(answer);
    await thread.worker.removeAllListeners('message').terminate();
  }
}

function crashAnswer(error: NodeJS.ErrnoException): Answer {
  if (error.code === 'ERR_WORKER_OUT_OF_MEMORY')
    return refusal('LIMIT_EXCEEDED', 'The query needs more memory than it may use. Ask for less.');
  return failure(error);
}
