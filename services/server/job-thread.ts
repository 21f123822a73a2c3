// The entry of a thread that does one job.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { InputError, messageOf } from '../kube/index.js';
import { type FromJob, type Job, type ToJob, WORK, type Work } from './job.js';
import { createLogger } from './logger.js';
import type { JobStatus } from './status.js';

const STATUS_EVERY_MS = 250;

const port = parentPort as MessagePort;
const { job, logLevel } = workerData as { job: Job; logLevel: string };
const { work, isFinal } = (await WORK[job.type]()) as { work: Work<Job>; isFinal?(error: unknown): boolean };
const stopping = new AbortController();
const listeners: ((message: never) => void)[] = [];
let status = (): JobStatus => ({ problem: 'starting' });
let hasStarted = false;

function post(message: FromJob): void {
  port.postMessage(message);
}

function report(): void {
  post({ type: 'status', status: status(), hasStarted });
}

port.on('message', (order: ToJob) => {
  if (order.type === 'stop') stopping.abort();
  else for (const listener of listeners) listener(order.message as never);
});
// Once the work is closing its files, its status cannot be read.
setInterval(() => stopping.signal.aborted || report(), STATUS_EVERY_MS);

try {
  await work(job, {
    logger: createLogger(logLevel).child({ cluster: job.cluster }),
    signal: stopping.signal,
    reportWith(given: () => JobStatus): void {
      status = given;
    },
    noteStarted(): void {
      hasStarted = true;
      report();
    },
    noteProjected: (cluster, sequence): void => post({ type: 'projected', cluster, sequence }),
    onMessage: (listener): void => void listeners.push(listener),
  });
} catch (error) {
  const stack = error instanceof InputError ? undefined : ((error as Error).stack ?? messageOf(error));
  post({ type: 'failed', failure: { message: messageOf(error), stack, isFinal: isFinal?.(error) } });
}
// Ends this thread only. A client library's idle connection must not keep the twin from stopping.
process.exit();
