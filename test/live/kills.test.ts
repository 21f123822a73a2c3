import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { recordsOf } from '../../services/log/index.js';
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
  versionsOf,
  withLog,
} from '../support/agreement.js';
import { alive, chance, churn } from '../support/churn.js';
import { spawnIngester, startReplica } from '../support/ingester.js';
import { Broker } from '../support/kafka.js';
import { lengthen } from '../support/long-log.js';
import { releasedDataFolder, releasedText } from '../support/release.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { runTwin, scratchFolder, spawnTwin, startTwin, twinOfLog } from '../support/twin.js';
import { until } from '../support/waiting.js';

/** For each of the four tests: `KILLS=25` makes a hundred. */
const KILLS = Number(process.env.KILLS ?? 5);
const SEED = process.env.SEED ?? '1';
const TIME_LIMIT_MS = 1_800_000;

/** When each kill comes, as a share of a span that is measured on this machine: one in each part of it, by the seed. */
const moments = (what: string) =>
  Array.from({ length: KILLS }, (_, index) => (index + chance(`${SEED} ${what} ${index}`)) / KILLS);

async function killAfter(running: ReturnType<typeof spawnTwin>, waitMs: number) {
  await sleep(waitMs);
  running.child.kill('SIGKILL');
  return running.ended;
}

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const startedMs = performance.now();
  return [await work(), performance.now() - startedMs];
}

function copyOf(data: string) {
  const copy = scratchFolder();
  cpSync(data, copy, { recursive: true });
  return copy;
}

async function scriptedServer() {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  return api;
}

test(
  `an import killed at ${KILLS} moments is kept whole or not at all`,
  async () => {
    const scratch = scratchFolder();
    const changes: any[] = churn(5000, { names: 200, bytes: 1000 }).filter((record) => 'object' in record);
    const [first, second] = [changes.slice(0, 300), changes.slice(300)].map((part, index) => {
      const lines = part.map(
        ({ timeMs, type, object }) => `${JSON.stringify({ time: new Date(timeMs), type, object })}\n`,
      );
      writeFileSync(join(scratch, `${index}.jsonl`), lines.join(''));
      return join(scratch, `${index}.jsonl`);
    });
    const importing = (file: string, data: string) => ['import', file, '--data', data];
    const textOf = (data: string) => withLog(data, (log) => JSON.stringify([...recordsOf(log)]));
    const before = join(scratch, 'before');
    const [, smallMs] = await timed(() => runTwin(importing(first!, before)));
    const after = copyOf(before);
    const [, wholeMs] = await timed(() => runTwin(importing(second!, after)));
    const [textBefore, textAfter] = [await textOf(before), await textOf(after)];
    const answers = await withLog(after, async (log) => {
      expect(versionsOf(alive(recordsOf(log)).map(({ object }) => object))).toBe(
        versionsOf(alive(changes).map(({ object }) => object)),
      );
      return presentAnswers(await twinOfLog(log, { cluster: log.cluster() }));
    });

    async function expectToFinish(data: string) {
      expect(await runTwin(importing(second!, data))).toMatchObject({ status: 0 });
      expect((await textOf(data)) === textAfter).toBe(true);
      await expectSameAsRebuild(data, answers);
    }

    let data = copyOf(before);
    let cutShort = 0;
    for (const moment of moments('import')) {
      // The first half of a small import is the loading of code.
      await killAfter(spawnTwin(importing(second!, data)), smallMs / 2 + moment * (wholeMs - smallMs / 2));
      const text = await textOf(data);
      if (text === textBefore) cutShort++;
      else {
        expect(text === textAfter).toBe(true);
        await expectToFinish(data);
        data = copyOf(before);
      }
    }
    expect(cutShort).toBeGreaterThan(0);
    await expectToFinish(data);
  },
  TIME_LIMIT_MS,
);

test(
  `a server killed at ${KILLS} moments loses nothing, repeats nothing, and stands by what it answered`,
  async () => {
    const api = await scriptedServer();
    const data = scratchFolder();
    const serving = ['serve', '--kubeconfig', api.kubeconfig, '--data', data, '--port', '0'];
    const [first, startMs] = await timed(async () => {
      const twin = await startTwin(serving);
      await untilReady(twin.url);
      return twin;
    });
    const listedVersion = api.cluster.version;
    const stopChurning = keepChurning(api.cluster);
    await first.stop('SIGKILL');
    const answers = new Map<number, string>();
    for (const [index, moment] of moments('server').entries()) {
      if (index % 5 === 0) {
        expect(await killAfter(spawnTwin(serving), moment * startMs)).toMatchObject({ status: null });
        continue;
      }
      const twin = await startTwin(serving);
      if (index % 5 === 1) {
        const sequence = await headOf(twin);
        answers.set(sequence, await answersAt(twin, sequence));
      }
      expect(await killAfter(twin, moment * 500)).toMatchObject({ status: null });
    }
    const twin = await startTwin(serving);
    stopChurning();
    await untilItShows(twin, () => api.cluster.objects('Pod'));
    const present = await presentAnswers(twin);
    expect(await twin.stop()).toMatchObject({ status: 0 });
    await expectEveryChangeOnce(data, api.cluster, listedVersion);
    await expectSameAsRebuild(data, new Map([...answers, ...present]));
  },
  TIME_LIMIT_MS,
);

test(
  `an upgrade of the released folder killed at ${KILLS} moments answers all along, and ends whole`,
  async () => {
    const released = releasedDataFolder();
    await lengthen(released, 'drain', 150_000);
    const PODS =
      '{ cluster(name: "drain") { pods(first: 1000) { items { namespace name uid phase node { name } } } } }';
    const { pods } = JSON.parse(releasedText('drain.answer.json.gz')).data.cluster;
    const serving = (data: string) => ['serve', '--no-watch', '--data', data, '--port', '0'];
    let interimAnswers = 0;
    async function upgrade(data: string) {
      const twin = await startTwin(serving(data));
      await until('the upgrade', async () => {
        const { data: answer, errors, extensions } = await twin.response(PODS);
        expect([errors, answer?.cluster.pods]).toEqual([undefined, pods]);
        if (extensions?.blindSpots) interimAnswers++;
        return (await readiness(twin.url)) === 'ready\n';
      });
      return twin;
    }
    const [first, wholeMs] = await timed(() => upgrade(copyOf(released)));
    await first.stop();
    expect(interimAnswers).toBeGreaterThan(0);
    for (const moment of moments('upgrade')) {
      const data = copyOf(released);
      await killAfter(spawnTwin(serving(data)), moment * wholeMs);
      const twin = await upgrade(data);
      expect(await twin.stop()).toMatchObject({ status: 0 });
      const { status, stdout } = await runTwin(['verify', '--data', data]);
      expect([status, stdout.match(/the history agrees/g)?.length]).toEqual([0, 2]);
    }
  },
  TIME_LIMIT_MS,
);

test(
  `an ingester killed at ${KILLS} moments, and its replica at every fifth, loses nothing and repeats nothing`,
  async () => {
    const broker = await Broker.start();
    onTestFinished(() => broker.stop());
    const api = await scriptedServer();
    // A baseline every 20 s, so that starts recover from one.
    const ingester = (...more: string[]) =>
      spawnIngester(broker, api.kubeconfig, 'killed', '--kafka-retention', '140s', ...more);
    const first = ingester('--port', '0');
    await untilReady(await first.url());
    const listedVersion = api.cluster.version;
    const stopChurning = keepChurning(api.cluster);
    let replica = await startReplica(broker, 'killed');
    await first.stop('SIGKILL');
    let startMs = 0;
    for (const [index, moment] of moments('ingester').entries()) {
      const running = ingester();
      const isKilledStarting = index % 5 === 4;
      if (!isKilledStarting) [, startMs] = await timed(() => running.logged(/Writing to Kafka/));
      expect(await killAfter(running, moment * (isKilledStarting ? startMs : 600))).toMatchObject({ status: null });
      if (index % 5 !== 3) continue;
      await replica.stop('SIGKILL');
      replica = await startReplica(broker, 'killed', replica.data);
    }
    const last = ingester();
    // The one before it may have written everything, and a process that is still loading dies of a SIGTERM.
    await last.logged(/Writing to Kafka/);
    stopChurning();
    await untilItShows(replica, () => api.cluster.objects('Pod'));
    const answers = await presentAnswers(replica);
    expect([await last.stop(), await replica.stop()]).toMatchObject([{ status: 0 }, { status: 0 }]);
    await expectEveryChangeOnce(replica.data, api.cluster, listedVersion);
    await expectSameAsRebuild(replica.data, answers);
  },
  TIME_LIMIT_MS,
);
