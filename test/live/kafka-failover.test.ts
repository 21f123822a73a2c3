import { expect, onTestFinished, test } from 'vitest';
import {
  followTopic,
  IN_MEMORY,
  KafkaLog,
  type LogRecord,
  recordsOf,
  SqliteLog,
  topicOf,
} from '../../services/log/index.js';
import { Broker } from '../support/kafka.js';
import { until } from '../support/waiting.js';

const ROUNDS = Number(process.env.FAILOVERS ?? 1);

test('of three brokers the leader is killed under load: writing goes on, and exactly what was confirmed is kept', async () => {
  const brokers = await Broker.startCluster(3);
  const stopping = new AbortController();
  onTestFinished(async () => {
    stopping.abort();
    await Promise.all(brokers.map((broker) => broker.stop()));
  });
  const { signal } = stopping;
  const settings = brokers[0]!.settings({ brokers: brokers.map(({ address }) => address) });
  const admin = brokers[0]!.admin.bind(brokers[0]);
  await until('three brokers', () =>
    admin(async (it) => (await it.describeCluster()).brokers.length === 3).catch(() => false),
  );
  const open = () => until('a writer', () => KafkaLog.open(settings, 'prod', { signal }).catch(() => undefined));
  const problems = new Set<string | undefined>();
  function follow() {
    const replica = SqliteLog.open(IN_MEMORY, 'prod');
    void followTopic(settings, 'prod', replica, {
      signal,
      onAppended() {},
      onStatus: ({ problem }) => problems.add(problem),
    });
    return replica;
  }

  const log = await open();
  const early = follow();
  const confirmed: LogRecord[] = [];
  let isLoaded = true;
  const load = (async () => {
    for (let attempt = 0; isLoaded && !signal.aborted; attempt++) {
      // Every attempt differs, so a refused one that was kept would show.
      const batch = [1, 2, 3].map(
        (step): LogRecord => ({ sequence: confirmed.length + step, timeMs: attempt, type: 'WATCHING' }),
      );
      await log.append(batch).then(
        () => confirmed.push(...batch),
        (error) => problems.add(error.message),
      );
    }
  })();
  const progress = (from = confirmed.length + 30) =>
    until('appends to reach the replica', () => (early.last()?.sequence ?? 0) > from, 300_000);
  const partition = () =>
    admin(
      async (it) => (await it.fetchTopicMetadata({ topics: [topicOf(settings, 'prod')] })).topics[0]?.partitions[0],
    ).catch(() => undefined);

  let dead: Broker | undefined;
  for (let round = 0; round < ROUNDS; round++) {
    await dead?.restart();
    await progress();
    const { leader } = await until('three replicas in step', () =>
      partition().then((it) => it?.isr.length === 3 && it),
    );
    dead = brokers[leader - 1]!;
    await dead.kill();
    await progress();
  }
  isLoaded = false;
  await load;
  await log.close();

  // With one broker still dead.
  const successor = await open();
  expect(successor.last()?.sequence).toBe(confirmed.length);
  await successor.close();
  for (const replica of [early, follow()]) {
    await until('the last record', () => (replica.last()?.sequence ?? 0) >= confirmed.length);
    expect([...recordsOf(replica)]).toEqual(confirmed);
  }
  expect([...problems].filter((problem) => problem && !problem.startsWith('Cannot use Kafka'))).toEqual([]);
});
