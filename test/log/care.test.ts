import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isObjectChange } from '../../services/log/index.js';
import {
  answersAt,
  expectEveryChangeOnce,
  expectSameAsRebuild,
  headOf,
  keepChurning,
  presentAnswers,
  untilItShows,
  untilReady,
  withLog,
} from '../support/agreement.js';
import { churn } from '../support/churn.js';
import { damageSegment, withSql } from '../support/damage.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { dataFolderOf, runTwin, scratchFolder, startTwin, twinOfLog } from '../support/twin.js';

const lines = churn(800, { bytes: 4000 })
  .filter(isObjectChange)
  .map(({ timeMs, type, object }) => ({ time: new Date(timeMs).toISOString(), type, object }));
const imported = () => dataFolderOf({ shop: lines });
const answersIn = (data: string) =>
  withLog(data, async (log) => presentAnswers(await twinOfLog(log, { cluster: log.cluster() })));

async function watchedCluster() {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const data = scratchFolder();
  const serve = async () => {
    const twin = await startTwin(['serve', '--kubeconfig', api.kubeconfig, '--data', data]);
    await untilReady(twin.url);
    return twin;
  };
  return { api, data, serve, truePods: () => api.cluster.objects('Pod') };
}

test('a backup taken under load is sound, and a twin restored from it misses nothing', async () => {
  const { api, data, serve, truePods } = await watchedCluster();
  const twin = await serve();
  const listedVersion = api.cluster.version;
  api.cluster.churn(50);
  await untilItShows(twin, truePods);
  const stopChurning = keepChurning(api.cluster);
  const before = await presentAnswers(twin);
  const backup = join(scratchFolder(), 'monday');
  expect(await runTwin(['backup', backup, '--data', data])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('scripted: copied up to record'),
  });
  expect(await runTwin(['verify', '--data', data])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('the history agrees'),
  });
  expect(await runTwin(['rebuild', '--data', data])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Another twin is writing'),
  });
  expect(
    readdirSync(join(backup, 'scripted')).map((name) => [name, statSync(join(backup, 'scripted', name)).mode & 0o777]),
  ).toEqual([
    ['history.sqlite', 0o600],
    ['log.sqlite', 0o600],
  ]);
  await expectSameAsRebuild(backup, before);

  expect(await twin.stop('SIGTERM')).toMatchObject({ status: 0 });
  expect(
    withSql(join(data, 'scripted/log.sqlite'), (database) => database.prepare('SELECT * FROM tail').all()),
  ).toEqual([]);
  const restored = await startTwin(['serve', '--kubeconfig', api.kubeconfig, '--data', backup]);
  stopChurning();
  await untilItShows(restored, truePods);
  const after = await presentAnswers(restored);
  await restored.stop();
  await expectEveryChangeOnce(backup, api.cluster, listedVersion);
  await expectSameAsRebuild(backup, new Map([...before, ...after]));
});

test('a backup takes the state of alerts along, and overwrites nothing', async () => {
  const data = await imported();
  writeFileSync(join(data, 'webhook-secret'), 'whsec_abc', { mode: 0o600 });
  withSql(join(data, 'alerts.sqlite'), (database) => database.exec("CREATE TABLE told AS SELECT 'firing'"));
  const backup = scratchFolder();
  expect(await runTwin(['backup', backup, '--data', data])).toMatchObject({ status: 0 });
  expect(statSync(join(backup, 'webhook-secret'))).toMatchObject({ size: 9, mode: 0o100600 });
  expect(
    withSql(join(backup, 'alerts.sqlite'), (database) => database.prepare('SELECT * FROM told').pluck().all()),
  ).toEqual(['firing']);
  expect(await runTwin(['backup', data, '--data', data])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('not an empty folder'),
  });
  expect(await runTwin(['verify', '--data', data, '--cluster', 'shoe'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('It holds shop'),
  });
});

describe('a damaged history is found, and made again', () => {
  function overwritePages(path: string) {
    const file = openSync(path, 'r+');
    writeSync(file, Buffer.alloc(statSync(path).size - 8192, 0xab), 0, undefined, 8192);
    closeSync(file);
  }

  test.each([
    ['no database', (path: string) => writeFileSync(path, 'ruined'.repeat(1000))],
    ['ruined pages', overwritePages],
    ['missing', (path: string) => rmSync(path)],
  ])('by the server: %s', async (_name, damage) => {
    const data = await imported();
    const answers = await answersIn(data);
    damage(join(data, 'shop/history.sqlite'));
    expect(await runTwin(['verify', '--data', data])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('twin rebuild'),
    });
    const twin = await startTwin(['serve', '--no-watch', '--data', data]);
    expect(await presentAnswers(twin)).toEqual(answers);
    await twin.stop();
    await expectSameAsRebuild(data, answers);
  });

  test('by twin rebuild: rows that are well formed and wrong', async () => {
    const data = await imported();
    withSql(join(data, 'shop/history.sqlite'), (database) =>
      database.exec('DELETE FROM records WHERE sequence BETWEEN 100 AND 120'),
    );
    const { status, stdout } = await runTwin(['verify', '--data', data, '-o', 'json']);
    expect([status, JSON.parse(stdout)]).toMatchObject([
      1,
      [{ cluster: 'shop', logProblems: [], historyProblems: [expect.stringContaining('differs')] }],
    ]);
    expect(await runTwin(['verify', '--data', data, '--log-only'])).toMatchObject({ status: 0 });
    expect(await runTwin(['rebuild', '--data', data])).toMatchObject({ status: 0 });
    await expectSameAsRebuild(data, await answersIn(data));
  });
});

describe('a damaged segment', () => {
  test('is reported by verify, backup and the queries that need it, and by no others', async () => {
    const data = await dataFolderOf({ shop: lines, sound: lines.slice(0, 10) });
    const [[sequence, answer]] = [...(await answersIn(data))] as any;
    const { first, last } = damageSegment(join(data, 'shop/log.sqlite'), 0);
    const named = expect.stringContaining(`records ${first} to ${last}`);
    expect(await runTwin(['verify', '--data', data])).toMatchObject({ status: 1, stdout: named });
    const backup = join(scratchFolder(), 'backup');
    mkdirSync(backup);
    expect(await runTwin(['backup', backup, '--data', data])).toMatchObject({ status: 1, stderr: named });
    expect(['shop', 'sound'].map((name) => existsSync(join(backup, name)))).toEqual([false, true]);

    // A rebuild could not finish, so it must leave the history that still answers.
    expect(await runTwin(['rebuild', '--data', data, '--cluster', 'shop'])).toMatchObject({ status: 1, stderr: named });
    rmSync(join(data, 'sound'), { recursive: true });
    const twin = await startTwin(['serve', '--no-watch', '--data', data]);
    expect(await twin.response('{ cluster { changes(first: 1) { items { object } } } }')).toMatchObject({
      data: null,
      errors: [{ message: named }],
    });
    expect([await headOf(twin), await answersAt(twin, sequence)]).toEqual([sequence, answer]);
    await twin.stop();
  });

  test('does not stop the recording of the present', async () => {
    const { api, data, serve, truePods } = await watchedCluster();
    const first = await serve();
    // The second batch is too small for the log to store its summary by itself.
    for (const changes of [2500, 100]) {
      api.cluster.churn(changes);
      await untilItShows(first, truePods);
    }
    await first.stop();
    const path = join(data, 'scripted/log.sqlite');
    const segments = withSql(path, (database) => database.prepare('SELECT 1 FROM segments').all());
    for (const index of segments.keys()) damageSegment(path, index);
    for (const { metadata } of truePods()) api.cluster.delete('Pod', 'shop', metadata.name);
    api.cluster.pod('newcomer');
    api.expire();
    const second = await serve();
    await untilItShows(second, truePods);
    expect(await second.stop()).toMatchObject({ status: 0 });
  });
});
