import type { Kafka } from 'kafkajs';
import { InputError } from '../../kube/index.js';
import { TopicReplacedError } from '../errors.js';
import { pause } from '../pause.js';
import type { LogRecord } from '../record.js';
import type { SqliteLog } from '../sqlite-log.js';
import { KafkaUnavailableError, kafkaClient, withAdmin } from './client.js';
import { Replica } from './replica.js';
import { type KafkaSettings, topicOf } from './settings.js';
import { TopicReader } from './topic-reader.js';

export interface FollowStatus {
  /** The local log has all that the topic held at the last look. */
  readonly caughtUp: boolean;
  readonly problem?: string;
}

export interface FollowOptions {
  readonly signal: AbortSignal;
  /** Given no records when the log has taken in a baseline. */
  readonly onAppended: (records: readonly LogRecord[]) => void;
  /** Called when the status changes. */
  readonly onStatus: (status: FollowStatus) => void;
}

export interface DiscoveryOptions {
  readonly signal: AbortSignal;
  readonly onFound: (cluster: string) => void;
  /** Called after each look, with what went wrong if anything did. */
  readonly onLooked: (problem?: string) => void;
}

const RETRY_DELAY_MS = 1000;
const DISCOVERY_INTERVAL_MS = 5000;
/** A topic of ours begins with a claim or a baseline. This spares reading the whole of one that is not ours. */
const MOST_OFFSETS_TO_NAME = 10_000;

/** Fills a local log from its cluster's topic until the signal is aborted. It outlasts every failure, and reports it. */
export async function followTopic(
  settings: KafkaSettings,
  cluster: string,
  log: SqliteLog,
  options: FollowOptions,
): Promise<void> {
  const { signal } = options;
  const kafka = kafkaClient(settings);
  let reported: FollowStatus | undefined;
  const onStatus = (status: FollowStatus): void => {
    if (status.caughtUp !== reported?.caughtUp || status.problem !== reported.problem) options.onStatus(status);
    reported = status;
  };
  while (!signal.aborted) {
    const reader = new TopicReader(kafka, topicOf(settings, cluster));
    try {
      await follow(reader, log, { ...options, onStatus });
    } catch (error) {
      onStatus({ caughtUp: false, problem: problemOf(settings, error) });
      await pause(RETRY_DELAY_MS, signal);
    } finally {
      await reader.close();
    }
  }
}

/** Names each cluster that has a topic, once, and goes on looking for new ones until the signal is aborted. */
export async function discoverClusters(
  settings: KafkaSettings,
  { signal, onFound, onLooked }: DiscoveryOptions,
): Promise<void> {
  const kafka = kafkaClient(settings);
  const settled = new Set<string>();
  while (!signal.aborted) {
    let problem: string | undefined;
    const report = (error: unknown): [] => {
      problem = problemOf(settings, error);
      return [];
    };
    for (const topic of await withAdmin(kafka, (admin) => admin.listTopics()).catch(report)) {
      if (signal.aborted || settled.has(topic) || !topic.startsWith(settings.topicPrefix)) continue;
      for (const cluster of await clusterOf(kafka, topic).catch(report)) {
        settled.add(topic);
        // A longer prefix that begins with ours is another fleet's.
        if (topicOf(settings, cluster) === topic) onFound(cluster);
      }
    }
    onLooked(problem);
    await pause(DISCOVERY_INTERVAL_MS, signal);
  }
}

async function follow(
  reader: TopicReader,
  log: SqliteLog,
  { signal, onAppended, onStatus }: FollowOptions,
): Promise<void> {
  const replica = new Replica(log, reader.topic, onAppended);
  const cursor = replica.cursor();
  if (!cursor && log.last()) {
    throw new InputError(`The local log did not come from the Kafka topic ${reader.topic}. Use another data folder.`);
  }
  if (cursor && !(await reader.hasReached(cursor.nextOffset))) throw new TopicReplacedError(reader.topic);
  const { first } = await reader.offsets();
  const adrift = `The Kafka topic ${reader.topic} lacks records that this replica needs. It waits for the next baseline.`;
  for await (const { entries, nextOffset, endOffset } of reader.fetches(Math.max(cursor?.nextOffset ?? 0, first))) {
    if (signal.aborted) return;
    await replica.apply(entries);
    onStatus(replica.isAdrift ? { caughtUp: false, problem: adrift } : { caughtUp: nextOffset >= endOffset });
  }
}

/** A topic's name may hold only a digest of its cluster's, but every entry has it whole. None while it is empty. */
async function clusterOf(kafka: Kafka, topic: string): Promise<string[]> {
  const reader = new TopicReader(kafka, topic);
  try {
    const { first, end } = await reader.offsets();
    for await (const { head } of reader.entries(first, Math.min(end, first + MOST_OFFSETS_TO_NAME)))
      return [head.cluster];
    return [];
  } finally {
    await reader.close();
  }
}

function problemOf(settings: KafkaSettings, error: unknown): string {
  return (error instanceof InputError ? error : new KafkaUnavailableError(settings, error)).message;
}
