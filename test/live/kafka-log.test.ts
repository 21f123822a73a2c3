import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import {
  discoverClusters,
  type FollowStatus,
  followTopic,
  IN_MEMORY,
  KafkaLog,
  type KafkaLogOptions,
  type KafkaSettings,
  type LogRecord,
  recordsOf,
  SqliteLog,
  topicOf,
  WriterFencedError,
} from '../../services/log/index.js';
import { kafkaClient } from '../../services/log/kafka/client.js';
import { messagesOf, recordsIn } from '../../services/log/kafka/entry.js';
import { TopicReader } from '../../services/log/kafka/topic-reader.js';
import { naiveState, storedState } from '../support/answers.js';
import { alive, appendInBatches, churn, noise } from '../support/churn.js';
import { historyOfLog } from '../support/history.js';
import { Broker, KAFKA_USER } from '../support/kafka.js';
import { until } from '../support/waiting.js';

let broker: Broker;
const cleanups: (() => Promise<void>)[] = [];

beforeAll(async () => {
  broker = await Broker.start();
});
afterEach(async () => {
  for (const cleanup of cleanups.splice(0)) await cleanup();
});
afterAll(() => broker?.stop());

async function writer(cluster: string, options?: KafkaLogOptions, settings = broker.settings()) {
  const log = await KafkaLog.open(settings, cluster, options);
  cleanups.push(() => log.close());
  return log;
}

function follower(cluster: string, log = SqliteLog.open(IN_MEMORY, cluster), settings = broker.settings()) {
  const stopping = new AbortController();
  const statuses: FollowStatus[] = [];
  const options = {
    signal: stopping.signal,
    onAppended() {},
    onStatus: (status: FollowStatus) => statuses.push(status),
  };
  const done = followTopic(settings, cluster, log, options);
  const stop = () => {
    stopping.abort();
    return done;
  };
  cleanups.push(stop);
  return {
    log,
    stop,
    problem: () => until('a problem', () => statuses.at(-1)?.problem),
    async reaches(sequence: number) {
      await until(`record ${sequence}`, () => (log.last()?.sequence ?? 0) >= sequence && statuses.at(-1)?.caughtUp);
      return [...recordsOf(log)];
    },
  };
}

const topic = (cluster: string) => topicOf(broker.settings(), cluster);
const firstOffset = (cluster: string) =>
  broker.admin(async (admin) => Number((await admin.fetchTopicOffsets(topic(cluster)))[0]!.low));
const objectsOf = (records: Iterable<LogRecord>) => new Set(alive(records).map(({ object }) => object));

async function createTopic(cluster: string, config: Record<string, string>, numPartitions = 1) {
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
  await broker.admin((admin) =>
    admin.createTopics({ waitForLeaders: false, topics: [{ topic: topic(cluster), numPartitions, configEntries }] }),
  );
  await until('the topic', () => broker.admin(async (admin) => (await admin.listTopics()).includes(topic(cluster))));
}

test('a new writer recovers from the topic, and a replica gets every record once', async () => {
  const cluster = 'arn:aws:eks:eu-west-1:1:cluster/Prod';
  const records = churn(600);
  const silent = { type: 'NODE_SILENT', node: 'node-1', lastHeardMs: 5 } as const;
  records[299] = { ...records[299]!, ...silent };
  const first = await writer(cluster);
  await appendInBatches(first, records.slice(0, 300), 50);
  await first.append([], { Pod: '300' });

  const second = await writer(cluster);
  const expected = alive(records.slice(0, 300));
  expect(second.last()?.sequence).toBe(300);
  expect(second.resumeVersion('Pod')).toBe('300');
  expect(second.notesInForce()).toEqual([silent]);
  expect(new Set(second.knownOf('Pod').map((known) => second.lastVersion(known)))).toEqual(objectsOf(expected));
  await appendInBatches(second, records.slice(300), 100);
  expect(await follower(cluster).reaches(600)).toEqual(records);

  const found: string[] = [];
  const stopping = new AbortController();
  await discoverClusters(broker.settings(), {
    signal: stopping.signal,
    onFound: (name) => found.push(name),
    onLooked: () => stopping.abort(),
  });
  expect(found).toContain(cluster);
});

test('a second writer fences the first, which does not fence it back', async () => {
  const records = churn(30);
  const first = await writer('fenced');
  await first.append(records.slice(0, 10));
  const second = await writer('fenced');
  const stale = [{ sequence: 11, timeMs: records[10]!.timeMs, type: 'WATCHING' } as const];
  await expect(first.append(stale)).rejects.toThrow(WriterFencedError);
  await second.append(records.slice(10, 20));
  await expect(first.append(stale)).rejects.toThrow(WriterFencedError);
  await second.append(records.slice(20));
  expect(await follower('fenced').reaches(30)).toEqual(records);
});

test('what a killed writer left uncommitted is never read', async () => {
  const records = churn(20);
  await (await writer('aborted')).append(records.slice(0, 10));
  const killed = kafkaClient(broker.settings()).producer({
    transactionalId: topic('aborted'),
    createPartitioner: () => () => 0,
  });
  await killed.connect();
  const head = { type: 'RECORDS', logId: 'another', cluster: 'aborted', writer: 'killed', write: 1 } as const;
  await (await killed.transaction()).send({ topic: topic('aborted'), messages: messagesOf(head, undefined, 1000) });
  await killed.disconnect();
  await (await writer('aborted')).append(records.slice(10));
  expect(await follower('aborted').reaches(20)).toEqual(records);
});

test.each(['request', 'answer'])('a commit whose %s is lost is written exactly once', async (lost) => {
  const records = churn(20);
  const log = await writer(lost);
  const { producer } = (log as any).publisher;
  const transaction = await producer.transaction();
  const commit = async () => {
    if (lost === 'answer') await transaction.commit();
    throw new Error('the connection broke');
  };
  producer.transaction = async () => ({ ...transaction, commit });
  await appendInBatches(log, records, 10);
  const reader = new TopicReader(kafkaClient(broker.settings()), topic(lost));
  cleanups.push(() => reader.close());
  // From the topic itself, since a replica would pass over a repeat.
  const held: LogRecord[] = [];
  for await (const entry of reader.entries(0, (log as any).publisher.nextOffset)) held.push(...recordsIn(entry));
  expect(held).toEqual(records);
});

test('an import is published whole or not at all, and its digest is remembered', async () => {
  const records: LogRecord[] = churn(3000, { bytes: 1000 });
  records.push({ sequence: 3001, timeMs: records.at(-1)!.timeMs, type: 'IMPORTED', digest: 'abc' });
  const log = await writer('imported');
  const failing = log.atomically(async () => {
    await appendInBatches(log, churn(2000, { names: 5 }), 500);
    throw new Error('a bad line');
  });
  await expect(failing).rejects.toThrow('a bad line');
  await log.atomically(() => appendInBatches(log, records, 500));
  expect(await follower('imported').reaches(3001)).toEqual(records);
  expect((await writer('imported')).hasImported('abc')).toBe(true);
});

test.each([
  ['default', undefined, 3_000_000],
  ['small', '20000', 200_000],
])("an object larger than the broker's %s limit arrives whole", async (cluster, limit, bytes) => {
  if (limit) await createTopic(cluster, { 'retention.ms': '-1', 'max.message.bytes': limit });
  const records: any[] = churn(5);
  records[2].object.status.message = noise('large', bytes);
  await (await writer(cluster)).append(records);
  expect(await follower(cluster).reaches(5)).toEqual(records);
});

test('a topic that would lose or reorder records is refused', async () => {
  await createTopic('unfit', { 'cleanup.policy': 'compact' }, 3);
  await expect(writer('unfit')).rejects.toThrow(
    'needs one partition (it has 3), cleanup.policy=delete (it is compact), retention.ms=-1 (it is 604800000)',
  );
});

describe('a trimmed topic', () => {
  const records = churn(1500);
  const silent = { type: 'NODE_SILENT', node: 'node-1', lastHeardMs: 5 } as const;
  records[49] = { ...records[49]!, ...silent };
  records[409] = { ...records[409]!, type: 'NODE_HEARD', node: 'node-1' };
  records[59] = { ...records[59]!, type: 'IMPORTED', digest: 'abc' };
  const options = { retentionMs: 350_000, onUpkeepFailed: (problem: string) => expect.unreachable(problem) };
  const behind = SqliteLog.open(IN_MEMORY, 'trimmed');
  let steadyRecords: LogRecord[];

  beforeAll(async () => {
    const first = await writer('trimmed', options);
    const [steady, leaving] = [follower('trimmed'), follower('trimmed', behind)];
    await appendInBatches(first, records.slice(0, 200), 25);
    await first.append([], { Pod: '200' });
    await leaving.reaches(200);
    await leaving.stop();
    // Each writer learns from the topic which baselines it holds.
    for (let start = 200; start < records.length; start += 260) {
      await appendInBatches(await writer('trimmed', options), records.slice(start, start + 260), 26);
      steadyRecords = await steady.reaches(Math.min(start + 260, records.length));
    }
  });

  test('costs a replica that keeps up nothing', async () => {
    expect(await firstOffset('trimmed')).toBeGreaterThan(0);
    expect(steadyRecords).toEqual(records);
  });

  test('starts a new replica from the oldest baseline that retention needs', async () => {
    const fresh = follower('trimmed');
    const held = await fresh.reaches(1500);
    const { sequence } = fresh.log.baseline()!.position;
    expect(sequence).toBeGreaterThan(1500 - 350 - 100);
    expect(sequence).toBeLessThanOrEqual(1500 - 350);
    const survivors = alive(records.slice(0, sequence - 1)).filter((record) =>
      alive(records.slice(0, sequence)).includes(record),
    );
    expect(held).toEqual([...survivors, ...records.slice(sequence - 1)]);
    expect(storedState(historyOfLog(fresh.log))).toEqual(naiveState(records));
  });

  test('gives a new writer all that the first one knew', async () => {
    const log = await writer('trimmed');
    expect([log.last()?.sequence, log.resumeVersion('Pod'), log.hasImported('abc')]).toEqual([1500, '200', true]);
    expect(new Set(log.knownOf('Pod').map((known) => log.lastVersion(known)))).toEqual(objectsOf(records));
  });

  test('leaves a replica that fell behind with its past, a gap, and the true present', async () => {
    const held = await follower('trimmed', behind).reaches(1500);
    const gap: any = held[200];
    expect(held.slice(0, 200)).toEqual(records.slice(0, 200));
    expect(gap).toMatchObject({ type: 'GAP', fromMs: records[199]!.timeMs, kinds: ['Node', 'Pod'] });
    const after = (record: LogRecord) => record.timeMs > gap.toMs;
    expect(held.filter(after)).toEqual(records.filter(after));
    expect(objectsOf(held.filter((record) => !after(record)))).toEqual(
      objectsOf(records.filter((record) => !after(record))),
    );
    expect(behind.notesInForce()).toEqual([]);
    expect(behind.problems()).toEqual([]);
    const history = historyOfLog(behind);
    expect(history.coverage().gaps).toMatchObject([{ fromMs: gap.fromMs, toMs: gap.toMs }]);
    expect(storedState(history)).toEqual(naiveState(held));
  });
});

test('records that someone else dropped are reported, never skipped', async () => {
  await appendInBatches(await writer('cut'), churn(50), 10);
  await broker.admin(async (admin) => {
    await admin.fetchTopicOffsets(topic('cut'));
    await admin.deleteTopicRecords({ topic: topic('cut'), partitions: [{ partition: 0, offset: '6' }] });
  });
  const replica = follower('cut');
  expect(await replica.problem()).toMatch(/lacks records/);
  expect(replica.log.last()).toBeUndefined();
  await expect(writer('cut')).rejects.toThrow(/lacks records/);
});

test('a replica never mixes two logs', async () => {
  const records = churn(40);
  await (await writer('remade')).append(records.slice(0, 10));
  const before = follower('remade');
  await before.reaches(10);
  await before.stop();
  await broker.admin((admin) => admin.deleteTopics({ topics: [topic('remade')] }));
  await until('the deletion', () =>
    broker.admin(async (admin) => !(await admin.listTopics()).includes(topic('remade'))),
  );
  await appendInBatches(await writer('remade'), churn(40, { names: 3 }), 10);
  expect(await follower('remade', before.log).problem()).toMatch(/made again/);
  expect([...recordsOf(before.log)]).toEqual(records.slice(0, 10));

  const embedded = SqliteLog.open(IN_MEMORY, 'remade');
  await embedded.append(records.slice(0, 10));
  expect(await follower('remade', embedded).problem()).toMatch(/did not come from/);
});

describe('TLS and SASL', () => {
  const pem = (path: string) => readFileSync(path, 'utf8');
  const withSasl = (mechanism: any, password = KAFKA_USER.password) =>
    broker.settings({
      brokers: [broker.saslAddress],
      tls: { ca: pem(broker.certificatePath) },
      sasl: { ...KAFKA_USER, mechanism, password },
    });

  async function expectRoundTrip(cluster: string, settings: KafkaSettings) {
    await (await writer(cluster, {}, settings)).append(churn(5));
    expect(await follower(cluster, undefined, settings).reaches(5)).toEqual(churn(5));
  }

  test.each(['plain', 'scram-sha-256', 'scram-sha-512'])('%s', (mechanism) =>
    expectRoundTrip(mechanism, withSasl(mechanism)),
  );

  test('a client certificate', () => {
    const [cert, key] = [pem(broker.certificatePath), pem(broker.keyPath)];
    return expectRoundTrip(
      'mutual',
      broker.settings({ brokers: [broker.mutualTlsAddress], tls: { ca: cert, cert, key } }),
    );
  });

  test('a wrong password or an unknown authority is named, and the password is not', async () => {
    const refusal = await writer('refused', {}, withSasl('scram-sha-512', 'not-the-one')).catch(
      (error) => error.message,
    );
    expect(refusal).toMatch(/authentication failed/i);
    expect(refusal).not.toContain('not-the-one');
    await expect(writer('refused', {}, { ...withSasl('plain'), tls: {} })).rejects.toThrow(/self-signed certificate/);
  });
});

test('a broker killed under load loses nothing that was confirmed, and keeps nothing that was refused', async () => {
  const log = await writer('outage');
  const replica = follower('outage');
  const confirmed: LogRecord[] = [];
  let isLoaded = true;
  const load = (async () => {
    for (let attempt = 0; isLoaded; attempt++) {
      // Every attempt differs, so a refused one that was kept would show.
      const batch = [1, 2, 3].map(
        (step): LogRecord => ({ sequence: confirmed.length + step, timeMs: attempt, type: 'WATCHING' }),
      );
      await log.append(batch).then(
        () => confirmed.push(...batch),
        (error) => expect(error.name).toBe('KafkaUnavailableError'),
      );
    }
  })();
  const progress = (from = confirmed.length) => until('more appends', () => confirmed.length > from + 60);
  for (let round = 0; round < 3; round++) {
    await progress();
    await broker.kill();
    expect(await replica.problem()).toMatch(/Cannot use Kafka/);
    await broker.restart();
  }
  await progress();
  isLoaded = false;
  await load;
  expect(await replica.reaches(confirmed.length)).toEqual(confirmed);
  expect(await follower('outage').reaches(confirmed.length)).toEqual(confirmed);
});
