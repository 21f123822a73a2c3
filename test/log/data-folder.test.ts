import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { DamagedLogError, DataFolder, DataLockedError, NewerFormatError } from '../../services/log/index.js';
import { churn } from '../support/churn.js';
import { withSql } from '../support/damage.js';

let path: string;

beforeEach(() => {
  path = join(mkdtempSync(join(tmpdir(), 'twin-folder-')), 'data');
});
afterEach(() => rmSync(dirname(path), { recursive: true }));

async function withClusters(...names: string[]) {
  const folder = DataFolder.forWriting(path);
  for (const name of names) {
    const log = folder.openLog(name);
    await log.append(churn(3));
    log.close();
  }
  folder.close();
  return DataFolder.forReading(path);
}

test('every name gets a folder of its own inside the data folder, even where case is ignored', async () => {
  const long = 'x'.repeat(400);
  const names = [
    'prod',
    'Prod',
    '..',
    '.',
    '../prod',
    'a/b',
    'a-b',
    'writer.lock',
    '東京',
    `a${long}`,
    `b${long}`,
    'arn:aws:eks:eu-west-1:1:cluster/prod',
  ];
  const folder = await withClusters(...names);
  expect(folder.clusters()).toEqual(names.toSorted());
  const folders = names.map((name) => dirname(folder.logPath(name)));
  expect(new Set(folders.map((each) => each.toLowerCase())).size).toBe(names.length);
  expect(new Set(folders.map(dirname))).toEqual(new Set([path]));
  expect(folder.historyPath('prod')).toBe(join(path, 'prod', 'history.sqlite'));
});

test('files are private to their owner, journals too', async () => {
  const folder = DataFolder.forWriting(path);
  await folder.openLog('prod').append(churn(3));
  const modes = ['', ...readdirSync(path, { recursive: true, encoding: 'utf8' })].map((name) => [
    name,
    statSync(join(path, name)).mode & 0o777,
  ]);
  expect(Object.fromEntries(modes)).toEqual({
    '': 0o700,
    'writer.lock': 0o600,
    prod: 0o700,
    'prod/log.sqlite': 0o600,
    'prod/log.sqlite-wal': 0o600,
    'prod/log.sqlite-shm': 0o600,
  });
});

test('a second writer is refused until the first is killed, and readers never are', async () => {
  await withClusters('prod');
  const script = `import { DataFolder } from '${new URL('../../dist/log/index.js', import.meta.url)}';
    globalThis.folder = DataFolder.forWriting(process.argv[1]); console.log('locked'); process.stdin.resume();`;
  const first = spawn(process.execPath, ['--input-type=module', '-e', script, path]);
  await once(first.stdout, 'data');
  try {
    expect(() => DataFolder.forWriting(path)).toThrow(DataLockedError);
    expect(DataFolder.forReading(path).readLog('prod').last()?.sequence).toBe(3);
  } finally {
    first.kill('SIGKILL');
  }
  await once(first, 'exit');
  expect(DataFolder.forWriting(path).clusters()).toEqual(['prod']);
});

test('a failed first import leaves no cluster behind', async () => {
  const folder = DataFolder.forWriting(path);
  const log = folder.openLog('prod');
  await expect(log.atomically(() => log.append(churn(3)).then(() => Promise.reject('bad')))).rejects.toBe('bad');
  expect(folder.clusters()).toEqual([]);
  log.close();
  folder.close();
  expect(readdirSync(path)).toEqual(['writer.lock']);
});

test('a reader creates nothing, and a file is no data folder', () => {
  expect(() => DataFolder.forReading(path)).toThrow(`There is no data folder at ${path}`);
  expect(existsSync(path)).toBe(false);
  writeFileSync(path, 'text');
  expect(() => DataFolder.forWriting(path)).toThrow(`Cannot write to the data folder ${path}`);
});

test('a copy under another name is no cluster, and a ruined log still is one', async () => {
  const folder = await withClusters('prod', 'Staging');
  cpSync(join(path, 'prod'), join(path, 'prod-old'), { recursive: true });
  expect(folder.clusters()).toEqual(['Staging', 'prod']);
  for (const name of folder.clusters()) writeFileSync(folder.logPath(name), 'ruined'.repeat(1000));
  const ruined = DataFolder.forReading(path);
  expect(ruined.clusters()).toEqual(['prod', expect.stringMatching(/^staging_/)]);
  for (const name of ruined.clusters()) expect(() => ruined.readLog(name)).toThrow(DamagedLogError);
});

test('a folder with a newer log is refused, and left unlocked', async () => {
  const folder = await withClusters('prod');
  withSql(folder.logPath('prod'), (database) => database.pragma('user_version = 99'));
  for (let attempt = 0; attempt < 2; attempt++) expect(() => DataFolder.forWriting(path)).toThrow(NewerFormatError);
});
