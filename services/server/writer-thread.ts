// The entry of the thread that writes. Neither a heavy query nor a slow client can hold it up, nor it them.
import { once } from 'node:events';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../kube/index.js';
import { createLogger } from './logger.js';
import { Writer } from './writer.js';
import type { WriterMessage, WriterThreadSettings } from './writer-handle.js';

const STATUS_EVERY_MS = 250;
const RETRY_EVERY_MS = 1000;
const TRIM_EVERY_MS = 60_000;

const port = parentPort as MessagePort;
const settings = workerData as WriterThreadSettings;
const logger = createLogger(settings.logLevel);

function post(message: WriterMessage): void {
  port.postMessage(message);
}

function fail(error: unknown): void {
  if (!(error instanceof InputError)) throw error;
  post({ type: 'failed', message: error.message });
}

const writer = new Writer(settings, logger, {
  onProjected: (cluster, sequence): void => post({ type: 'projected', cluster, sequence }),
  onFailed: fail,
});
const drained = once(port, 'message').then(() => writer.drain());

async function keepWriting(): Promise<void> {
  const alerter = (await import('../alerter/index.js')).startAlerter({
    settings: settings.alerting,
    dataDirectory: settings.dataPath,
    consoleUrl: settings.consoleUrl,
    logger,
    clusters: () => writer.heads(),
  });
  const report = (): void => post({ type: 'status', status: { ...writer.status(), deliveries: alerter.deliveries() } });
  const timers = [
    setInterval(report, STATUS_EVERY_MS),
    setInterval(() => writer.catchUp(), RETRY_EVERY_MS),
    setInterval(() => writer.trim(), TRIM_EVERY_MS),
  ];
  writer.trim();
  report();
  await drained;
  for (const timer of timers) clearInterval(timer);
  await alerter.stop();
}

try {
  await writer.start();
  if (settings.source.type !== 'none') await keepWriting();
} catch (error) {
  fail(error);
  await drained;
}
await writer.close();
// Ends this thread only. A client library's idle connection must not keep the twin from stopping.
process.exit();
