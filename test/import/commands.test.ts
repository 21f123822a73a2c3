import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordingPath } from '../support/history.js';
import { runTwin, scratchFolder } from '../support/twin.js';
import { at, folderOf, jsonLines, labPath, list, pod } from './support.js';

const ask = async (data: string, fields: string) =>
  JSON.parse((await runTwin(['query', `{ cluster { ${fields} } }`, '--data', data])).stdout).data.cluster;

test('import ends with a summary, can be asked at once, and adds nothing the second time', async () => {
  const data = scratchFolder();
  const words = ['import', labPath('cluster-info-dump'), '--data', data, '--cluster', 'lab'];
  const { status, stdout } = await runTwin(words);
  expect(status).toBe(0);
  for (const part of [
    '7 Pod, 5 Node',
    '7 files: logs',
    'at 2026-12-25T11:44:05Z',
    `twin findings --data ${data} --cluster lab`,
  ]) {
    expect(stdout).toContain(part);
  }
  const first = await ask(data, 'sequence pods { totalCount }');
  expect(first.pods.totalCount).toBe(7);
  expect(JSON.parse((await runTwin([...words, '-o', 'json'])).stdout).clusters).toMatchObject([
    { alreadyImported: true },
  ]);
  expect(await ask(data, 'sequence pods { totalCount }')).toEqual(first);
});

test('a failed import leaves log and history as they were', async () => {
  const data = scratchFolder();
  await runTwin(['import', '-', '--data', data, '--time', at(5)], { input: JSON.stringify(pod('a')) });
  // Enough segments for the fold's thread to be at work when the fault comes.
  const padding = 'x'.repeat(10_000);
  const lines = Array.from({ length: 2000 }, (_, n) => ({
    time: at(10),
    type: 'ADDED',
    object: { ...pod(`p${n}`), padding },
  }));
  const failed = await runTwin(['import', '-', '--data', data], { input: `${jsonLines(lines)}{"time":\n` });
  expect(failed).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('stdin:2001: ') });
  expect(await ask(data, 'time pods { totalCount }')).toEqual({ time: at(5), pods: { totalCount: 1 } });
  expect(await runTwin(['import', '-', '--data', data, '--partial'], { input: jsonLines(lines) })).toMatchObject({
    status: 0,
  });
  expect(await ask(data, 'pods { totalCount }')).toEqual({ pods: { totalCount: 2001 } });
});

test('export then import gives the same answers, and no Secret is on disk or in the export', async () => {
  const [data, copy] = [scratchFolder(), scratchFolder()];
  const secret = { kind: 'Secret', metadata: { name: 'keys' }, stringData: { key: 'hunter2' } };
  await runTwin([
    'import',
    recordingPath('memory-pressure'),
    folderOf({ 'keys.json': list([secret]) }),
    '--data',
    data,
  ]);
  const { stdout } = await runTwin(['export', '--data', data]);
  await runTwin(['import', '-', '--data', copy], { input: stdout });
  const fields =
    'time findings(since: { sequence: 1 }) { items { id summary } } evictionCascades { items { id summary } }';
  expect((await ask(data, fields)).evictionCascades.items).toHaveLength(1);
  expect(await ask(copy, fields)).toEqual(await ask(data, fields));
  const paths = readdirSync(data, { recursive: true, encoding: 'utf8' }).map((name) => join(data, name));
  const stored = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, 'latin1'));
  expect([stdout, ...stored].join()).not.toContain('hunter2');
});

test('findings answers straight from files, and leaves nothing behind', async () => {
  const cwd = scratchFolder();
  const { stdout } = await runTwin(['findings', labPath('get-all.yaml')], { cwd });
  expect(stdout).toMatch(/ANTI_AFFINITY_VIOLATED.*infra-2/);
  expect(readdirSync(cwd)).toEqual([]);
});
