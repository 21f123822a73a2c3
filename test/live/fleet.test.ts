import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { isObjectChange, recordsOf } from '../../services/log/index.js';
import {
  answersAt,
  expectEveryChangeOnce,
  expectSameAsRebuild,
  headOf,
  keepChurning,
  presentAnswers,
  readiness,
  untilItShows,
  untilReady,
  withLog,
} from '../support/agreement.js';
import { recordingPath } from '../support/history.js';
import { spawnIngester, startReplica } from '../support/ingester.js';
import { Broker, KAFKA_USER } from '../support/kafka.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { startLab } from '../support/lab/index.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { type Asker, runTwin, scratchFolder, spawnTwin, startTwin, twinOfLog } from '../support/twin.js';
import { until } from '../support/waiting.js';

let broker: Broker;

beforeAll(async () => {
  broker = await Broker.start();
});
afterAll(() => broker?.stop());

const gapsOf = async (twin: Asker) =>
  (await twin.query('{ cluster { coverage { gaps { from to reason } } } }')).cluster.coverage.gaps;
const isBlind = async (twin: Asker) =>
  (await twin.query('{ cluster { findings(kinds: [BLIND]) { totalCount } } }')).cluster.findings.totalCount > 0;

/** A scripted cluster that keeps changing, with an ingester and a replica. */
async function startFleet(cluster: string, ...ingesterOptions: string[]) {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const ingester = spawnIngester(broker, api.kubeconfig, cluster, '--port', '0', ...ingesterOptions);
  const replica = await startReplica(broker, cluster);
  await untilReady(await ingester.url());
  const listedVersion = api.cluster.version;
  const stopChurning = keepChurning(api.cluster);
  await untilReady(replica.url);

  /** Ends the scenario, and compares the replica with the cluster and with a rebuild. */
  async function expectTruth(twin = replica) {
    stopChurning();
    await untilItShows(twin, () => api.cluster.objects('Pod'));
    const answers = await presentAnswers(twin);
    expect(await twin.stop()).toMatchObject({ status: 0 });
    await expectSameAsRebuild(twin.data, answers);
  }
  return {
    api,
    ingester,
    replica,
    expectTruth,
    expectNothingLost: () => expectEveryChangeOnce(replica.data, api.cluster, listedVersion),
  };
}

test('two replicas and an embedded twin agree on a drain in a real cluster', async () => {
  const lab = await startLab();
  onTestFinished(() => lab.stop());
  for (const name of ['a', 'b', 'c']) await lab.nodes.add(name, {});
  for (const name of ['a', 'b', 'c']) await lab.nodeReady(name);
  await lab.namespace('shop');
  const embeddedData = scratchFolder();
  const embedded = await startTwin(['serve', '--kubeconfig', lab.kubeconfig, '--data', embeddedData]);
  const ingester = spawnIngester(broker, lab.kubeconfig, 'lab', '--port', '0');
  const early = await startReplica(broker, 'lab');
  for (const url of [embedded.url, await ingester.url(), early.url]) await untilReady(url);

  await lab.workload('deployments', 'shop', 'web', 6);
  const drained = (await lab.settled('shop', 'web', 6))[0].spec.nodeName;
  const victims = (await lab.pods('shop'))
    .filter((pod) => pod.spec.nodeName === drained)
    .map((pod) => pod.metadata.name);
  await lab.kubectl('drain', drained);
  await lab.settled('shop', 'web', 6);
  const late = await startReplica(broker, 'lab');
  for (const twin of [embedded, early, late]) await untilItShows(twin, () => lab.pods());

  const head = Math.min(await headOf(early), await headOf(late));
  for (const sequence of [head >> 2, head >> 1, head])
    expect(await answersAt(late, sequence)).toBe(await answersAt(early, sequence));

  // The embedded twin has watches of its own, so its sequences and times differ. What happened does not.
  const story = `{ cluster {
    nodes { items { name schedulable pods { items { uid name status } } } }
    evictionCascades { items { cause evictions { pod { name } } } }
  } }`;
  const told = await embedded.query(story);
  expect([await early.query(story), await late.query(story)]).toEqual([told, told]);
  expect(
    told.cluster.evictionCascades.items
      .flatMap((cascade: any) => cascade.evictions.map(({ pod }: any) => pod.name))
      .sort(),
  ).toEqual(victims.sort());
  const podChanges = (data: string) =>
    withLog(data, (log) =>
      [...recordsOf(log)]
        .filter(isObjectChange)
        .filter(({ object }) => object.kind === 'Pod')
        .map(({ type, object }) => ({ type, object })),
    );
  expect(await podChanges(late.data)).toEqual(await podChanges(embeddedData));

  expect(await (await fetch(`${await ingester.url()}/metrics`)).text()).toMatch(
    /^twin_ingest_records_total\{cluster="lab"\} [1-9]/m,
  );
  const answers = await presentAnswers(late);
  for (const each of [ingester, embedded, early, late]) expect(await each.stop()).toMatchObject({ status: 0 });
  await expectSameAsRebuild(late.data, answers);
});

test('of ingesters started at once, one goes on, and every change is logged once', async () => {
  const { api, ingester, expectTruth, expectNothingLost } = await startFleet('rivals');
  const all = [ingester, ...[1, 2].map(() => spawnIngester(broker, api.kubeconfig, 'rivals'))];
  const running = () => all.filter(({ child }) => child.exitCode === null);
  await until('two ingesters to end', () => running().length <= 1);
  const [winner] = running();
  for (const loser of all.filter((each) => each !== winner)) {
    expect(await loser.ended).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('A newer ingester has taken over'),
    });
  }
  api.cluster.churn(20);
  await expectTruth();
  await expectNothingLost();
  expect(winner).not.toBe(ingester);
  expect(await winner!.stop()).toMatchObject({ status: 0 });
});

test('an ingester that loses one of its clusters to a newer one goes on with the other', async () => {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const files = ['lost', 'kept'].map((name) => writeKubeconfig(join(scratchFolder(), name), name, { server: api.url }));
  const both = spawnTwin(['ingest', '--kafka', broker.address, '--context', 'lost', '--context', 'kept'], {
    env: { KUBECONFIG: files.join(':') },
  });
  await until('both topics', () => both.output.stderr.match(/Writing to Kafka/g)?.length === 2);
  const newer = spawnIngester(broker, api.kubeconfig, 'lost');
  await until('the takeover', () => both.output.stderr.includes('A newer ingester has taken over'));
  const replica = await startReplica(broker, 'kept');
  api.cluster.pod('afterwards');
  await untilItShows(replica, () => api.cluster.objects('Pod'));
  both.child.kill();
  for (const ended of [both.ended, newer.stop(), replica.stop()]) expect(await ended).toMatchObject({ status: 0 });
});

test('while the broker is dead a replica answers and says that it is blind, and afterwards nothing is missing', async () => {
  const { api, ingester, replica, expectTruth, expectNothingLost } = await startFleet('outage');
  const sequence = await headOf(replica);
  const earlier = await answersAt(replica, sequence);
  await broker.kill();
  await until('the replica to be blind', () => isBlind(replica));
  expect(await readiness(replica.url)).toContain('Cannot use Kafka');
  expect(await answersAt(replica, sequence)).toBe(earlier);
  await broker.restart();
  await untilItShows(replica, () => api.cluster.objects('Pod'));
  await until('the replica to see again', async () => !(await isBlind(replica)));
  await expectTruth();
  await expectNothingLost();
  expect(await ingester.stop()).toMatchObject({ status: 0 });
});

test('a replica that was away for longer than the retention shows a gap, and a new one starts from a baseline', async () => {
  const { api, ingester, replica, expectTruth } = await startFleet('trimmed', '--kafka-retention', '5s');
  const past = await presentAnswers(replica);
  await replica.stop();
  const offsets = async () => (await broker.admin((admin) => admin.fetchTopicOffsets('cluster-twin.trimmed')))[0]!;
  const missedOffset = Number((await offsets()).high) + 50;
  await until('the trim', async () => Number((await offsets()).low) > missedOffset);
  const [returned, fresh] = [
    await startReplica(broker, 'trimmed', replica.data),
    await startReplica(broker, 'trimmed'),
  ];
  for (const twin of [returned, fresh]) await untilReady(twin.url);
  expect(await gapsOf(returned)).toContainEqual({
    from: expect.any(String),
    to: expect.any(String),
    reason: expect.stringContaining('fell behind'),
  });
  for (const [sequence, answer] of past) expect(await answersAt(returned, sequence)).toBe(answer);
  await expectTruth(returned);
  await untilItShows(fresh, () => api.cluster.objects('Pod'));
  expect(await withLog(fresh.data, (log) => log.baseline())).toBeDefined();
  await Promise.all([fresh.stop(), ingester.stop()]);
  expect(await runTwin(['verify', '--data', fresh.data])).toMatchObject({ status: 0 });
});

test('a recording published over TLS and SASL is found by a running server, and answers as a local import does', async () => {
  const kafka = [
    '--kafka',
    broker.saslAddress,
    '--kafka-topic-prefix',
    'secured.',
    '--kafka-ca',
    broker.certificatePath,
  ];
  const words = [...kafka, '--kafka-sasl', 'scram-sha-512', '--kafka-username', KAFKA_USER.username];
  const env = { TWIN_KAFKA_PASSWORD: KAFKA_USER.password };
  const server = await startTwin(['serve', ...words, '--data', scratchFolder()], { env });
  const importing = ['import', recordingPath('rolling-drain'), '--cluster', 'Drain (March)'];
  const local = scratchFolder();
  for (const target of [words, words, ['--data', local]])
    expect(await runTwin([...importing, ...target], { env })).toMatchObject({ status: 0 });
  await withLog(local, async (log) => {
    const { sequence } = log.last()!;
    await until('the recording', async () => (await headOf(server)) >= sequence);
    await untilReady(server.url);
    expect(await headOf(server)).toBe(sequence);
    // Before the newest position, where a server also reads the wall clock.
    expect(await answersAt(server, sequence - 1)).toBe(
      await answersAt(await twinOfLog(log, { cluster: log.cluster() }), sequence - 1),
    );
  });
  const { status, stdout, stderr } = await server.stop();
  expect(status).toBe(0);
  expect(stdout + stderr).not.toContain(KAFKA_USER.password);
});
