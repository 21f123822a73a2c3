import { closeSync, openSync, readdirSync, readFileSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { type LogRecord, recordsOf, repairLog, SqliteLog, surveyDamage } from '../../services/log/index.js';
import { untilItShows, untilReady } from '../support/agreement.js';
import { alive, appendInBatches, churn } from '../support/churn.js';
import { damageSegment, withSql } from '../support/damage.js';
import { historyOfLog } from '../support/history.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { runTwin, scratchFolder, startTwin } from '../support/twin.js';

const records = churn(1000, { bytes: 4000 });
const sql = (text: string) => (path: string) => withSql(path, (database) => database.exec(text));

async function repaired(damage: (path: string) => unknown, prepare?: (log: SqliteLog) => Promise<void>) {
  const path = join(scratchFolder(), 'log.sqlite');
  const log = SqliteLog.open(path, 'shop');
  await appendInBatches(log, records, 100);
  await prepare?.(log);
  const before = [...recordsOf(log)];
  log.close();
  damage(path);
  const damaged = readFileSync(path);
  const survey = surveyDamage(path);
  const aside = await repairLog({ path, cluster: 'shop', survey, beforeReplacing() {} });
  expect(readFileSync(aside).equals(damaged)).toBe(true);
  const mended = SqliteLog.open(path, 'shop');
  onTestFinished(() => mended.close());
  expect(mended.problems()).toEqual([]);
  const isLost = ({ sequence }: LogRecord) =>
    survey.losses.some((loss) => loss.firstSequence <= sequence && sequence <= loss.lastSequence);
  return { log: mended, losses: survey.losses, kept: before.filter((record) => !isLost(record)) };
}

function ruinPage(path: string) {
  const file = openSync(path, 'r+');
  writeSync(file, Buffer.alloc(4096, 0xab), 0, 4096, (statSync(path).size >> 13) << 12);
  closeSync(file);
}

test.each([
  ['the first segment', (path: string) => damageSegment(path, 0), 1],
  ['the last segment', sql('UPDATE segments SET checksum = 1 WHERE last_sequence = 1000'), 1],
  ['two segments apart', (path: string) => [0, 2].map((index) => damageSegment(path, index)), 2],
  ['a missing row', sql('DELETE FROM segments WHERE 500 BETWEEN first_sequence AND last_sequence'), 1],
  ['a page of SQLite', ruinPage, 1],
  ['a line of the tail', sql("INSERT INTO tail VALUES (1001, 1767226600000, 1, '{}')"), 1],
])('damage to %s loses that alone, and leaves a gap', async (_, damage, count) => {
  const { log, losses, kept } = await repaired(damage);
  expect(losses).toHaveLength(count);
  expect(kept.length).toBeGreaterThan(1000 - count * 320);
  expect([...recordsOf(log)].filter(({ type }) => type !== 'GAP')).toEqual(kept);
  const history = historyOfLog(log);
  expect(history.position.sequence).toBeGreaterThanOrEqual(1000);
  expect(history.coverage().gaps.filter(({ toMs }) => toMs === undefined)).toHaveLength(count);
});

test.each([
  ['its survivors', (path: string) => damageSegment(path, 0), 1],
  ['its baseline', sql("UPDATE documents SET checksum = 1 WHERE name = 'baseline'"), 0],
])('a trimmed log keeps its start after damage to %s', async (_, damage, count) => {
  const position = { sequence: 600, timeMs: records[599]!.timeMs };
  const survivors = alive(records.slice(0, 600)).map(({ sequence }) => sequence);
  const { log, losses, kept } = await repaired(damage, (full) => full.trim({ position, survivors }));
  expect([losses.length, log.baseline()?.position]).toEqual([count, position]);
  expect([...recordsOf(log)].filter(({ type }) => type !== 'GAP')).toEqual(kept);
  expect(historyOfLog(log).position.sequence).toBe(1000);
});

test('a replica ends before the damage, and reads its topic again', async () => {
  const { log, losses } = await repaired(
    (path) => damageSegment(path, 1),
    (replica) => replica.append([], { kafka: '{"logId":"x","nextOffset":77}' }),
  );
  expect([...recordsOf(log)]).toEqual(records.slice(0, losses[0]!.firstSequence - 1));
  expect(JSON.parse(log.resumeVersion('kafka')!)).toEqual({ logId: 'x', nextOffset: 0 });
});

test('after twin repair the folder verifies, is backed up and exported, and the watch brings back what never changes', async () => {
  const api = await ScriptedApiServer.start();
  onTestFinished(() => api.close());
  const data = scratchFolder();
  api.cluster.pod('constant');
  async function serve() {
    const twin = await startTwin(['serve', '--kubeconfig', api.kubeconfig, '--data', data]);
    await untilReady(twin.url);
    await untilItShows(twin, () => api.cluster.objects('Pod'));
    const { cluster } = await twin.query('{ cluster { coverage { gaps { to reason } } } }');
    await twin.stop();
    return cluster.coverage.gaps;
  }
  await serve();
  const { first, last } = damageSegment(join(data, 'scripted/log.sqlite'), 0);
  const run = (...words: string[]) => runTwin([...words, '--data', data]);
  expect(await run('repair')).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(`Records ${first} to ${last} are lost`),
  });
  expect(readdirSync(join(data, 'scripted')).join()).not.toContain('damaged');
  expect(await run('repair', '--yes')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('log.sqlite.damaged-'),
  });
  for (const words of [['verify'], ['export'], ['backup', scratchFolder()]])
    expect(await run(...words)).toMatchObject({ status: 0 });
  const gaps = await serve();
  expect(gaps).toContainEqual({ to: expect.any(String), reason: expect.stringContaining('lost to damage') });
  expect(gaps.filter(({ to }: any) => to === null)).toEqual([]);
});
