import { Worker } from 'node:worker_threads';
import { formatDuration, InputError, MINUTE_MS } from '../kube/index.js';
import { pause } from '../log/index.js';
import type { FromJob, Job, JobFailure, ToJob } from './job.js';
import type { Logger } from './logger.js';
import type { JobStatus, ServerStatus } from './status.js';

export interface SupervisorOptions {
  readonly logger: Logger;
  readonly onProjected?: (cluster: string, sequence: number) => void;
  /** Once every cluster has failed like this, nothing is left to do. Default: a final failure. */
  readonly isHopeless?: (failure: JobFailure) => boolean;
}

export interface Supervised {
  /** Resolves when it has started, failed or ended. */
  readonly started: Promise<void>;
  /** Resolves when it is done, stopped or given up. */
  readonly ended: Promise<void>;
  /** False if its thread is not at work, and the message is lost. */
  tell(message: unknown): boolean;
}

interface Task {
  readonly job: Job;
  status: JobStatus;
  reportedMs: number;
  worker?: Worker;
  /** The last one, until it has started again. */
  failure?: JobFailure;
  noteStarted(): void;
}

const YOUNG_GENERATION_MB = 12;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = MINUTE_MS;
const LONGEST_SILENCE_MS = MINUTE_MS;

/**
 * Runs each job on a thread of its own, and starts it again when it fails. A cluster that floods, crashes or runs out
 * of memory therefore holds up no other.
 */
export class Supervisor {
  /** Rejects when the process has no reason to go on. It never resolves. */
  readonly hopeless: Promise<never>;
  private readonly tasks = new Map<Task, Supervised>();
  private readonly stopping = new AbortController();
  private giveUp: (error: Error) => void = () => {};

  constructor(private readonly options: SupervisorOptions) {
    this.hopeless = new Promise((_resolve, reject) => {
      this.giveUp = reject;
    });
    this.hopeless.catch(() => {});
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  run(job: Job): Supervised {
    const task: Task = { job, status: { problem: 'starting' }, reportedMs: performance.now(), noteStarted(): void {} };
    const started = new Promise<void>((resolve) => {
      task.noteStarted = resolve;
    });
    const tell = (message: unknown): boolean => {
      task.worker?.postMessage({ type: 'message', message } satisfies ToJob);
      return task.worker !== undefined;
    };
    const supervised = { started, ended: this.keep(task).finally(task.noteStarted), tell };
    this.tasks.set(task, supervised);
    return supervised;
  }

  /** Sends plain data to the cluster's job. False if none is at work. */
  tell(cluster: string, message: unknown): boolean {
    return [...this.tasks].some(([{ job }, supervised]) => job.cluster === cluster && supervised.tell(message));
  }

  status(): ServerStatus {
    const all = Array.from(this.tasks.keys(), (task) => ({ cluster: task.job.cluster, ...statusOf(task) }));
    return {
      clusters: all.flatMap(({ cluster, ...status }) => (cluster === undefined ? [] : { cluster, ...status })),
      problems: all.flatMap(({ cluster, problem }) => (cluster === undefined && problem ? problem : [])),
      deliveries: all.flatMap(({ deliveries = [] }) => deliveries),
    };
  }

  /** Resolves once all that was received is durable. */
  async stop(): Promise<void> {
    this.stopping.abort();
    for (const { worker } of this.tasks.keys()) worker?.postMessage({ type: 'stop' } satisfies ToJob);
    await Promise.all(Array.from(this.tasks.values(), ({ ended }) => ended));
  }

  private async keep(task: Task): Promise<void> {
    const logger = this.options.logger.child({ cluster: task.job.cluster });
    for (let retryMs = FIRST_RETRY_MS; !this.signal.aborted; retryMs = Math.min(retryMs * 2, LONGEST_RETRY_MS)) {
      const startedMs = performance.now();
      const failure = await this.attempt(task);
      task.status = { problem: failure?.message };
      task.failure = failure;
      if (!failure) return;
      if (performance.now() - startedMs > LONGEST_RETRY_MS) retryMs = FIRST_RETRY_MS;
      if (this.isLost(task)) return this.giveUp(new InputError(failure.message));
      task.noteStarted();
      logger.error(
        { stack: failure.stack, retryIn: failure.isFinal ? 'never' : formatDuration(retryMs) },
        failure.message,
      );
      if (failure.isFinal) return;
      await pause(retryMs, this.signal);
    }
  }

  private isLost(failed: Task): boolean {
    const { isHopeless = ({ isFinal = false }): boolean => isFinal } = this.options;
    const clusters = [...this.tasks.keys()].filter(({ job }) => job.cluster !== undefined);
    return (clusters.includes(failed) ? clusters : [failed]).every(({ failure }) => failure && isHopeless(failure));
  }

  /** Resolves when the thread has ended. */
  private attempt(task: Task): Promise<JobFailure | undefined> {
    const worker = new Worker(new URL('./job-thread.js', import.meta.url), {
      workerData: { job: task.job, logLevel: this.options.logger.level },
      resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
    });
    Object.assign(task, { worker, reportedMs: performance.now() });
    let failure: JobFailure | undefined;
    worker.on('message', (message: FromJob) => {
      task.reportedMs = performance.now();
      if (message.type === 'projected') this.options.onProjected?.(message.cluster, message.sequence);
      else if (message.type === 'failed') failure = message.failure;
      else {
        if (message.hasStarted) task.failure = undefined;
        if (!task.failure) task.status = message.status;
        if (message.hasStarted) task.noteStarted();
      }
    });
    worker.on('error', ({ message, stack = message }: Error) => {
      failure = { message: `its thread failed: ${message}`, stack };
    });
    return new Promise((resolve) =>
      worker.on('exit', () => {
        task.worker = undefined;
        resolve(failure);
      }),
    );
  }
}

function statusOf({ status, worker, reportedMs }: Task): JobStatus {
  const silentMs = performance.now() - reportedMs;
  if (!worker || silentMs < LONGEST_SILENCE_MS) return status;
  return { ...status, problem: `its thread has been busy with one step for ${formatDuration(silentMs)}` };
}
