import type { Cluster, IHeaders, Kafka, PartitionAssigner } from 'kafkajs';
import { MIB } from '../../kube/index.js';
import { EntryJoiner, type TopicEntry } from './entry.js';

const READ_COMMITTED = 1;
const FETCH_BYTES = MIB;
const FETCH_WAIT_MS = 500;

interface FetchedMessage {
  readonly offset: string;
  readonly value: Buffer | null;
  readonly headers: IHeaders;
  readonly isControlRecord: boolean;
  readonly batchContext: { readonly producerId: string; readonly inTransaction: boolean };
}

interface FetchedPartition {
  readonly highWatermark: string;
  readonly lastStableOffset: string;
  readonly abortedTransactions: readonly { readonly producerId: string; readonly firstOffset: string }[];
  readonly messages: readonly FetchedMessage[];
}

export interface Fetch {
  readonly entries: readonly TopicEntry[];
  readonly nextOffset: number;
  /** Where the committed part of the topic ends. */
  readonly endOffset: number;
}

/**
 * Reads one topic by offset, with no consumer group: the place is kept with the records, every replica reads all, and
 * an offset that was trimmed away is an error, where kafkajs's consumer would skip without a word.
 */
export class TopicReader {
  private readonly cluster: Cluster;

  constructor(
    kafka: Kafka,
    readonly topic: string,
  ) {
    this.cluster = connectionsOf(kafka);
  }

  /** The first offset that is still held, and the end of what is committed. */
  async offsets(): Promise<{ first: number; end: number }> {
    await this.connect();
    const offsetAt = async (fromBeginning: boolean): Promise<number> => {
      const request = { topic: this.topic, partitions: [{ partition: 0 }], fromBeginning };
      const [answer] = await this.cluster.fetchTopicsOffset([request]);
      if (!answer?.partitions[0]) throw new Error(`the topic ${this.topic} has no leader`);
      return Number(answer.partitions[0].offset);
    };
    return { first: await offsetAt(true), end: await offsetAt(false) };
  }

  /** False for a topic that was made again. The committed end alone cannot tell: it trails while a commit settles. */
  async hasReached(offset: number): Promise<boolean> {
    const { end } = await this.offsets();
    return end >= offset || Number((await this.fetch(end)).highWatermark) >= offset;
  }

  /** Never ends. At the end of the topic, each fetch waits a moment for more. */
  async *fetches(fromOffset: number): AsyncGenerator<Fetch, never> {
    const joiner = new EntryJoiner(this.topic);
    for (let nextOffset = fromOffset; ; ) {
      const partition = await this.fetch(nextOffset);
      const entries = committed(partition).flatMap(({ offset, value, headers }) =>
        Number(offset) < nextOffset ? [] : (joiner.add(Number(offset), value, headers) ?? []),
      );
      nextOffset = Math.max(nextOffset, Number(partition.messages.at(-1)?.offset ?? -1) + 1);
      yield { entries, nextOffset, endOffset: Number(partition.lastStableOffset) };
    }
  }

  /** The entries that begin at or after one offset and end before another. */
  async *entries(fromOffset: number, endOffset: number): AsyncGenerator<TopicEntry> {
    if (fromOffset >= endOffset) return;
    for await (const { entries, nextOffset } of this.fetches(fromOffset)) {
      yield* entries.filter((entry) => entry.nextOffset <= endOffset);
      if (nextOffset >= endOffset) return;
    }
  }

  close(): Promise<void> {
    return this.cluster.disconnect();
  }

  private async connect(): Promise<void> {
    if (!this.cluster.isConnected()) await this.cluster.connect();
    await this.cluster.addTargetTopic(this.topic);
    await this.cluster.refreshMetadataIfNecessary();
  }

  private async fetch(offset: number): Promise<FetchedPartition> {
    await this.connect();
    const [nodeId = ''] = Object.keys(this.cluster.findLeaderForPartitions(this.topic, [0]));
    const broker = await this.cluster.findBroker({ nodeId });
    const { responses } = await broker.fetch({
      isolationLevel: READ_COMMITTED,
      maxWaitTime: FETCH_WAIT_MS,
      topics: [
        { topic: this.topic, partitions: [{ partition: 0, fetchOffset: String(offset), maxBytes: FETCH_BYTES }] },
      ],
    });
    return responses[0].partitions[0];
  }
}

/** kafkajs hands its connection pool only to a consumer's partition assigners. The consumer itself is never started. */
function connectionsOf(kafka: Kafka): Cluster {
  const clusters: Cluster[] = [];
  const capture = ({ cluster }: { cluster: Cluster }): void => void clusters.push(cluster);
  const partitionAssigners = [capture as unknown as PartitionAssigner];
  kafka.consumer({ groupId: 'unused', allowAutoTopicCreation: false, partitionAssigners });
  const [cluster] = clusters;
  if (!cluster) throw new Error('This version of kafkajs does not give out its connections.');
  return cluster;
}

/** Without transaction markers, and without the messages of transactions that were aborted. */
function committed({ messages, abortedTransactions }: FetchedPartition): FetchedMessage[] {
  const ahead = abortedTransactions.toSorted((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string>();
  return messages.filter(({ offset, isControlRecord, batchContext: { producerId, inTransaction } }) => {
    for (let next = ahead.at(-1); next && Number(next.firstOffset) <= Number(offset); next = ahead.at(-1)) {
      aborting.add(next.producerId);
      ahead.pop();
    }
    if (isControlRecord) aborting.delete(producerId);
    return !isControlRecord && !(inTransaction && aborting.has(producerId));
  });
}
