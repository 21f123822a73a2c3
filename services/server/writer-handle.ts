import { Worker } from 'node:worker_threads';
import type { AlertSettings } from '../alerter/index.js';
import { InputError } from '../kube/index.js';
import type { WriterStatus } from './status.js';
import type { WriterSettings } from './writer.js';

export interface WriterThreadSettings extends WriterSettings {
  readonly logLevel: string;
  readonly alerting: AlertSettings;
  readonly consoleUrl: string;
}

export type WriterMessage =
  | { readonly type: 'status'; readonly status: WriterStatus }
  | { readonly type: 'projected'; readonly cluster: string; readonly sequence: number }
  | { readonly type: 'failed'; readonly message: string };

export interface WriterHandle {
  /** Resolves when it is under way; without a source, when the stored clusters are projected and it has ended. */
  readonly started: Promise<void>;
  /** Rejects when it cannot go on. It never resolves. */
  readonly failed: Promise<never>;
  /** Undefined until it has started. */
  status(): WriterStatus | undefined;
  stop(): Promise<void>;
}

const YOUNG_GENERATION_MB = 12;

export function startWriter(
  settings: WriterThreadSettings,
  onProjected: (cluster: string, sequence: number) => void,
): WriterHandle {
  const worker = new Worker(new URL('./writer-thread.js', import.meta.url), {
    workerData: settings,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  let status: WriterStatus | undefined;
  const ended = new Promise<void>((resolve) => worker.on('exit', () => resolve()));
  const failed = new Promise<never>((_resolve, reject) => {
    worker.on('error', reject).on('message', (message: WriterMessage) => {
      if (message.type === 'failed') reject(new InputError(message.message));
    });
  });
  const reported = new Promise<void>((resolve) => {
    worker.on('message', (message: WriterMessage) => {
      if (message.type === 'projected') onProjected(message.cluster, message.sequence);
      if (message.type !== 'status') return;
      status = message.status;
      resolve();
    });
  });
  return {
    started: Promise.race([failed, reported, ended]),
    failed,
    status: (): WriterStatus | undefined => status,
    stop(): Promise<void> {
      worker.postMessage('stop');
      return ended;
    },
  };
}
