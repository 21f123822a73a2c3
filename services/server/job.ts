import type { Logger } from './logger.js';
import type { JobStatus } from './status.js';

/** Each module exports a `Work`, and is loaded only by the threads that do it. */
export const WORK = {
  watch: () => import('./jobs/watch.js'),
  follow: () => import('./jobs/follow.js'),
  publish: () => import('./jobs/publish.js'),
  tend: () => import('./jobs/tend.js'),
  alert: () => import('./jobs/alert.js'),
} as const;

type SettingsOf<Type extends keyof typeof WORK> = Parameters<Awaited<ReturnType<(typeof WORK)[Type]>>['work']>[0];

/** What one thread does. Plain data, which may hold credentials. One that has a `cluster` serves that cluster alone. */
export type Job = {
  [Type in keyof typeof WORK]: { readonly type: Type; readonly cluster?: string } & SettingsOf<Type>;
}[keyof typeof WORK];

export interface JobContext {
  readonly logger: Logger;
  /** The work then appends what it has received, and returns. */
  readonly signal: AbortSignal;
  /** Says how to learn the job's status from here on. */
  reportWith(status: () => JobStatus): void;
  /** The server need not wait for it any longer. */
  noteStarted(): void;
  noteProjected(cluster: string, sequence: number): void;
  /** For what `Supervisor.tell` sends. */
  onMessage<Message>(listener: (message: Message) => void): void;
}

export type Work<Settings> = (settings: Settings, context: JobContext) => Promise<void>;

export interface JobFailure {
  readonly message: string;
  /** Present for a fault of the twin's own, as against one of its settings or its surroundings. */
  readonly stack?: string;
  /** Trying again cannot help, or would do harm. */
  readonly isFinal?: boolean;
}

export type FromJob =
  | { readonly type: 'status'; readonly status: JobStatus; readonly hasStarted: boolean }
  | { readonly type: 'projected'; readonly cluster: string; readonly sequence: number }
  | { readonly type: 'failed'; readonly failure: JobFailure };

export type ToJob = { readonly type: 'stop' } | { readonly type: 'message'; readonly message: unknown };
