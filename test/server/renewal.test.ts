import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../../services/analysis/index.js';
import { clustersInFolder } from '../../services/api/index.js';
import { isObjectChange, SqliteLog } from '../../services/log/index.js';
import { makeInterim, progressAt, rebuildHistory, verifyHistory } from '../../services/projector/index.js';
import { KeptCluster } from '../../services/server/kept-cluster.js';
import { churn } from '../support/churn.js';
import { damageSegment, withSql } from '../support/damage.js';
import { lengthen } from '../support/long-log.js';
import { releasedDataFolder, releasedText } from '../support/release.js';
import { dataFolderOf, scratchFolder, twinOfClusters } from '../support/twin.js';

const spy = vi.hoisted(() => ({ beforeFileChange: undefined as (() => void) | undefined, isDiskFull: false }));
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const spied =
    (change: any) =>
    (path: string, ...rest: unknown[]) => {
      if (fs.existsSync(path)) spy.beforeFileChange?.();
      return change(path, ...rest);
    };
  const statfsSync = (path: string) => ({ ...fs.statfsSync(path), ...(spy.isDiskFull && { bavail: 1 }) });
  return { ...fs, statfsSync, rmSync: spied(fs.rmSync), renameSync: spied(fs.renameSync) };
});

const LONG = 10_500;
const PRESENT = `query ($name: String) { cluster(name: $name) {
  nodes { items { name ready } } pods(first: 1000) { items { namespace name uid phase node { name } } } } }`;
const { nodes, pods } = JSON.parse(releasedText('drain.answer.json.gz')).data.cluster;
const STRICTER = { ...DEFAULT_THRESHOLDS, blipSeconds: 1 };

function keep(dataPath: string, cluster: string, thresholds?: Thresholds) {
  const context = { logger: pino({ level: 'silent' }), signal: new AbortController().signal, noteProjected() {} };
  return new KeptCluster(cluster, { dataPath, thresholds, retention: {} }, context);
}

async function readerOf(data: string) {
  const clusters = await clustersInFolder(data);
  onTestFinished(() => clusters.close());
  return twinOfClusters(clusters);
}

/** Calls `look` between every two steps of the work. */
async function during(work: Promise<void>, look: () => unknown) {
  let isDone = false;
  void work.finally(() => (isDone = true));
  for (; !isDone; await nextTurn()) await look();
}

test('the released folder is asked and recorded into all through its upgrade, and its history is left until the swap', async () => {
  const data = releasedDataFolder();
  await lengthen(data, 'drain', LONG);
  const path = join(data, 'drain/history.sqlite');
  const released = readFileSync(path);
  const twin = await readerOf(data);
  const kept = keep(data, 'drain');
  await kept.makeAnswerable();
  let interimAnswers = 0;
  await during(kept.keepUp(false), async () => {
    const { sequence, timeMs } = kept.log.last()!;
    const records = [{ sequence: sequence + 1, timeMs, type: 'WATCHING' } as const];
    await kept.log.append(records);
    kept.follow(records);
    const { data: answer, extensions } = await twin.response(PRESENT, { name: 'drain' });
    expect(answer.cluster).toEqual({ nodes, pods });
    expect((await twin.query('{ cluster(name: "drain") { sequence } }')).cluster.sequence).toBe(sequence + 1);
    if (!kept.needsRenewal) return expect(extensions).toBeUndefined();
    interimAnswers++;
    expect(extensions.blindSpots.join()).toContain('has yet to be made again');
    expect(kept.problem).toContain('being made again');
    expect(readFileSync(path).equals(released)).toBe(true);
  });
  expect(interimAnswers).toBeGreaterThan(5);
  expect(verifyHistory(kept.log, path, 'drain')).toEqual([]);
  expect(await twin.query('{ cluster(name: "drain", at: { sequence: 20 }) { sequence } }')).toBeTruthy();
  await kept.close();
  expect(readdirSync(join(data, 'drain')).filter((name) => /next|interim/.test(name))).toEqual([]);
});

test.each([
  ['the released folder', async () => releasedDataFolder(), 'drain', undefined],
  ['other thresholds', () => dataFolderOf('rolling-drain'), 'rolling-drain', STRICTER],
])(
  '%s: a kill between any two steps, or before any file is removed or renamed, does no harm',
  async (_, make, cluster, thresholds) => {
    const data = await make();
    const end = await lengthen(data, cluster, LONG);
    const remains: string[] = [];
    const die = () => {
      remains.push(scratchFolder());
      cpSync(join(data, cluster), join(remains.at(-1)!, cluster), { recursive: true });
    };
    const finish = async (kept: KeptCluster) => kept.makeAnswerable().then(() => kept.keepUp(false));
    spy.beforeFileChange = die;
    const first = keep(data, cluster, thresholds);
    await during(finish(first), die);
    spy.beforeFileChange = undefined;
    await first.close();
    expect(remains.length).toBeGreaterThan(10);

    for (const folder of remains) {
      const kept = keep(folder, cluster, thresholds);
      await kept.makeAnswerable();
      await kept.catchUp();
      expect((await (await readerOf(folder)).query(PRESENT)).cluster).toEqual({ nodes, pods });
      await kept.keepUp(false);
      await kept.close();
      const path = join(folder, cluster, 'history.sqlite');
      expect(progressAt(path)).toEqual(progressAt(join(data, cluster, 'history.sqlite')));
      expect(progressAt(path)).toMatchObject({
        start: { sequence: 1 },
        head: { sequence: end },
        thresholds: thresholds ?? {},
      });
      expect(withSql(path, (database) => database.prepare('SELECT count(*) FROM records').pluck().get())).toBe(end);
    }
  },
);

test('an interim history keeps the id and the age of open findings', async () => {
  const data = await dataFolderOf('new-node');
  const FINDINGS = '{ cluster(name: "new-node") { findings { items { id kind severity openedAt } } } }';
  const before = await (await readerOf(data)).query(FINDINGS);
  expect(before.cluster.findings.items.length).toBeGreaterThan(0);
  const path = join(data, 'new-node/history.sqlite');
  withSql(path, (database) => database.exec("UPDATE progress SET value = json_set(value, '$.foldVersion', 1)"));
  const log = SqliteLog.open(join(data, 'new-node/log.sqlite'), 'new-node');
  await makeInterim({ path, cluster: 'new-node', log }, log, new AbortController().signal);
  log.close();
  expect(await (await readerOf(data)).query(FINDINGS)).toEqual(before);
});

const lines = churn(1200, { bytes: 4000 })
  .filter(isObjectChange)
  .map(({ timeMs, type, object }) => ({ time: new Date(timeMs).toISOString(), type, object }));
const WHOLE = '{ cluster { sequence coverage { from gaps { to } } pods { items { uid } } } }';

test('damage in an old segment, then other thresholds: the good history stays, and the flaw is named', async () => {
  const data = await dataFolderOf({ shop: lines });
  const twin = await readerOf(data);
  const before = await twin.query(WHOLE);
  const { first, last } = damageSegment(join(data, 'shop/log.sqlite'), 1);
  const kept = keep(data, 'shop', STRICTER);
  await kept.makeAnswerable();
  await kept.keepUp(false);
  expect(kept.problem).toMatch(new RegExp(`cannot be made again.*records ${first} to ${last}.*twin repair`));
  await kept.close();
  expect(await twin.query(WHOLE)).toEqual(before);
});

test('a renewal waits until the disk has room for it', async () => {
  const kept = keep(await dataFolderOf('oom'), 'oom', STRICTER);
  spy.isDiskFull = true;
  await kept.keepUp(false);
  spy.isDiskFull = false;
  expect(kept.problem).toContain('of free disk');
  await kept.keepUp(false);
  expect([kept.problem, kept.needsRenewal]).toEqual([undefined, false]);
  await kept.close();
});

test('a history that stops short of its log does not pass for the present', async () => {
  const data = await dataFolderOf({ shop: lines });
  const log = SqliteLog.open(join(data, 'shop/log.sqlite'), 'shop');
  const cut = Object.assign(Object.create(log), { read: (after: number) => (after === 0 ? log.read(0, 100) : []) });
  rebuildHistory({ path: join(data, 'shop/history.sqlite'), cluster: 'shop', log: cut });
  log.close();
  expect((await (await readerOf(data)).query(WHOLE)).cluster).toMatchObject({
    sequence: 100,
    coverage: { gaps: [{ to: null }] },
  });
});

test('a cluster whose fields fail is left out of `clusters`, and the others stay', async () => {
  const data = await dataFolderOf({ a: lines.slice(0, 5), b: lines, c: lines.slice(0, 5) });
  damageSegment(join(data, 'b/log.sqlite'), 0);
  expect(
    await (await readerOf(data)).response('{ clusters { name changes(first: 1) { items { object } } } }'),
  ).toMatchObject({
    data: { clusters: [{ name: 'a' }, { name: 'c' }] },
    errors: [{ message: expect.stringContaining('is damaged'), extensions: { cluster: 'b' } }],
  });
});
