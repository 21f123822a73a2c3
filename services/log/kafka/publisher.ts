import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Kafka, Producer } from 'kafkajs';
import { InputError } from '../../kube/index.js';
import { TopicReplacedError, WriterFencedError } from '../errors.js';
import { isRefusal, KafkaUnavailableError, kafkaClient, withAdmin } from './client.js';
import { type Body, type EntryHead, messagesOf } from './entry.js';
import { type KafkaSettings, topicOf } from './settings.js';
import { prepareTopic } from './topic.js';
import { TopicReader } from './topic-reader.js';

export interface Outgoing {
  readonly body: Body;
  readonly data?: Buffer;
}

const PATIENCE_MS = 10_000;
const RETRY_DELAY_MS = 500;
const TRANSACTION_TIMEOUT_MS = 300_000;

/**
 * Writes to one topic, a transaction at a time. Kafka lets only the newest producer of a transactional id write, so
 * reconnecting would fence a successor in turn. After any failure the topic itself is therefore asked both questions:
 * has someone else claimed it, and did the write commit after all?
 */
export class Publisher {
  readonly topic: string;
  /** Just after this writer's last message. */
  nextOffset: number = 0;
  private readonly kafka: Kafka;
  private readonly writer = randomUUID();
  private producer?: Producer;
  private partBytes = 0;
  private writes = 0;
  private lastWriteFound = 0;
  private isFenced = false;

  constructor(
    private readonly settings: KafkaSettings,
    private readonly cluster: string,
    private readonly signal?: AbortSignal,
  ) {
    this.topic = topicOf(settings, cluster);
    this.kafka = kafkaClient(settings);
  }

  /** Fences every earlier writer. All that they committed then lies before `nextOffset`. */
  claim(): Promise<void> {
    return this.patiently(async () => {
      this.partBytes = await withAdmin(this.kafka, (admin) => prepareTopic(admin, this.topic, this.settings));
      this.nextOffset = await this.transact([{ body: { type: 'CLAIM' } }], 0);
    });
  }

  /** All or nothing. While it cannot tell which, it keeps asking, however long Kafka is away. */
  publish(entries: readonly Outgoing[]): Promise<void> {
    const write = ++this.writes;
    let isInDoubt = false;
    const attempt = async (): Promise<void> => {
      if (!this.producer) await this.recover();
      if (this.lastWriteFound === write) return;
      isInDoubt = false;
      this.nextOffset = await this.transact(entries, write, () => {
        isInDoubt = true;
      });
    };
    return this.patiently(attempt, () => isInDoubt);
  }

  /** Runs `work` again from its start after a failure. */
  read<Result>(work: (reader: TopicReader) => Promise<Result>): Promise<Result> {
    return this.patiently(() => this.withReader(work));
  }

  async dropBefore(offset: number): Promise<void> {
    const partitions = [{ partition: 0, offset: String(offset) }];
    try {
      await withAdmin(this.kafka, async (admin) => {
        // kafkajs looks the leader up without fetching the topic's metadata first.
        await admin.fetchTopicOffsets(this.topic);
        await admin.deleteTopicRecords({ topic: this.topic, partitions });
      });
    } catch (error) {
      throw new KafkaUnavailableError(this.settings, error);
    }
  }

  async disconnect(): Promise<void> {
    const { producer } = this;
    this.producer = undefined;
    await producer?.disconnect();
  }

  private async patiently<Result>(attempt: () => Promise<Result>, isInDoubt?: () => boolean): Promise<Result> {
    const giveUpMs = performance.now() + PATIENCE_MS;
    for (;;) {
      try {
        return await attempt();
      } catch (error) {
        await this.disconnect();
        if (error instanceof InputError) throw error;
        const isHopeless = isRefusal(error) || performance.now() > giveUpMs;
        if (this.signal?.aborted || (isHopeless && !isInDoubt?.()))
          throw new KafkaUnavailableError(this.settings, error);
        await sleep(RETRY_DELAY_MS);
      }
    }
  }

  private async withReader<Result>(work: (reader: TopicReader) => Promise<Result>): Promise<Result> {
    const reader = new TopicReader(this.kafka, this.topic);
    try {
      return await work(reader);
    } finally {
      await reader.close();
    }
  }

  private recover(): Promise<void> {
    if (this.isFenced) return Promise.reject(new WriterFencedError(this.cluster));
    return this.withReader(async (reader) => {
      if (!(await reader.hasReached(this.nextOffset))) throw new TopicReplacedError(this.topic);
      const { first, end } = await reader.offsets();
      if (end < this.nextOffset) throw new Error('the last commit has yet to settle');
      if (first > this.nextOffset) this.fenced();
      await this.review(reader, end);
      // The probe settles the transaction that was under way, one way or the other.
      await this.review(reader, await this.transact([{ body: { type: 'PROBE' } }], 0));
    });
  }

  private async review(reader: TopicReader, endOffset: number): Promise<void> {
    for await (const { head, nextOffset } of reader.entries(this.nextOffset, endOffset)) {
      if (head.type !== 'PROBE' && head.writer !== this.writer) this.fenced();
      this.lastWriteFound = Math.max(this.lastWriteFound, head.write);
      this.nextOffset = nextOffset;
    }
  }

  private fenced(): never {
    this.isFenced = true;
    throw new WriterFencedError(this.cluster);
  }

  /** Returns the offset after its last message. */
  private async transact(entries: readonly Outgoing[], write: number, beforeCommit?: () => void): Promise<number> {
    const { topic, cluster, writer } = this;
    const transaction = await (this.producer ?? (await this.connect())).transaction();
    let nextOffset = 0;
    for (const { body, data } of entries) {
      const head: EntryHead = { ...body, cluster, writer, write };
      // One message a request: the broker's limit is on the batch.
      for (const message of messagesOf(head, data, this.partBytes)) {
        const [receipt] = await transaction.send({ topic, messages: [message] });
        nextOffset = Number(receipt?.baseOffset) + 1;
      }
    }
    beforeCommit?.();
    await transaction.commit();
    return nextOffset;
  }

  private async connect(): Promise<Producer> {
    this.producer = this.kafka.producer({
      transactionalId: this.topic,
      transactionTimeout: TRANSACTION_TIMEOUT_MS,
      maxInFlightRequests: 1,
      allowAutoTopicCreation: false,
      createPartitioner: () => (): number => 0,
    });
    await this.producer.connect();
    return this.producer;
  }
}
