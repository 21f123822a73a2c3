import { createRequire } from 'node:module';
import type { Admin, Kafka, SASLOptions } from 'kafkajs';
import { InputError, messageOf } from '../../kube/index.js';
import type { KafkaSettings } from './settings.js';

/** Kafka could not be reached, or refused. Nothing was written. */
export class KafkaUnavailableError extends InputError {
  override readonly name: string = 'KafkaUnavailableError';

  constructor(settings: KafkaSettings, cause: unknown) {
    const reason = hasKafkaType(cause, /UNKNOWN_TOPIC/)
      ? 'the cluster has no topic there; "twin ingest" creates it when it starts'
      : messageOf(causesOf(cause).at(-1)).replace(/\.$/, '');
    super(`Cannot use Kafka at ${settings.brokers.join(',')}: ${reason}.`, { cause });
  }
}

interface RequestQueue {
  readonly pending: readonly unknown[];
  scheduleCheckPendingRequests(): void;
}

let library: typeof import('kafkajs') | undefined;

export function kafkaClient(settings: KafkaSettings): Kafka {
  library ??= loadLibrary();
  return new library.Kafka({
    clientId: 'cluster-twin',
    brokers: [...settings.brokers],
    ssl: settings.tls,
    // kafkajs adds a function to what it is given, and settings must be able to cross threads.
    sasl: settings.sasl && ({ ...settings.sasl } as SASLOptions),
    connectionTimeout: 5000,
    requestTimeout: 20_000,
    // Quick at first, because a transaction that closely follows another is told to try again. Callers outlast outages.
    retry: { initialRetryTime: 4, maxRetryTime: 400, retries: 8 },
    logLevel: library.logLevel.NOTHING,
  });
}

export async function withAdmin<Result>(kafka: Kafka, work: (admin: Admin) => Promise<Result>): Promise<Result> {
  const admin = kafka.admin();
  try {
    await admin.connect();
    return await work(admin);
  } finally {
    await admin.disconnect();
  }
}

/** Whether the broker answered with an error of a type that matches, such as OFFSET_OUT_OF_RANGE. */
function hasKafkaType(error: unknown, type: RegExp): boolean {
  return causesOf(error).some((cause) => cause instanceof Error && 'type' in cause && type.test(String(cause.type)));
}

/** Wrong credentials, rights or settings: waiting does not help. */
export function isRefusal(error: unknown): boolean {
  const isLoginFailure = (cause: unknown): boolean => cause instanceof Error && /SASLAuthentication/.test(cause.name);
  return (
    hasKafkaType(error, /AUTH|SASL|INVALID_(TOPIC|REPLICATION|CONFIG)|POLICY/) || causesOf(error).some(isLoginFailure)
  );
}

function causesOf(error: unknown): unknown[] {
  if (!(error instanceof Error)) return [error];
  const cause = error.cause ?? ('errors' in error && Array.isArray(error.errors) ? error.errors[0] : undefined);
  return cause ? [error, ...causesOf(cause)] : [error];
}

/** kafkajs 2.2.4 wakes every millisecond, for each connection, to look at an empty queue. */
function loadLibrary(): typeof import('kafkajs') {
  const require = createRequire(import.meta.url);
  const queue: RequestQueue = require('kafkajs/src/network/requestQueue/index.js').prototype;
  const schedule = queue.scheduleCheckPendingRequests;
  queue.scheduleCheckPendingRequests = function (this: RequestQueue): void {
    if (this.pending.length > 0) schedule.call(this);
  };
  return require('kafkajs');
}
