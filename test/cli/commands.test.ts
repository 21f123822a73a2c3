import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { recordingPath, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { dataFolderOf, runTwin, scratchFolder, spawnTwin, startTwin } from '../support/twin.js';
import { freePorts, until } from '../support/waiting.js';

const HOSTILE = 'boom\u001b]0;title\u0007\u009b2J\u202e\nFORGED ROW';
const script = new Script();
const [node] = script.nodes('a');
script.deployment('web', { on: ['a'] });
script.wait(5);
node.event('Odd', HOSTILE).label({ on: 'yes', note: HOSTILE });

const data = await dataFolderOf('rolling-drain', { odd: script.lines });
const DRAIN = ['--data', data, '--cluster', 'rolling-drain'];
const ODD = ['--data', data, '--cluster', 'odd'];
const [checkpoint] = truthOf('rolling-drain').checkpoints;
const rowsOf = (table: string) =>
  table
    .trim()
    .split('\n')
    .map((line) => line.split(/ {2,}/));

test('get pods lists a past moment as the API server did', async () => {
  const { stdout, stderr } = await runTwin(['get', 'po', '-n', 'shop', '--at', checkpoint.time, ...DRAIN]);
  const [heading, ...rows] = rowsOf(stdout);
  expect(heading).toEqual(['NAME', 'READY', 'STATUS', 'HEALTH', 'RESTARTS', 'AGE', 'NODE']);
  expect(rows.map((row) => [`shop/${row[0]}`, row[2], row[6]])).toEqual(
    checkpoint.pods.map(({ pod, phase, node }: any) => [pod, phase, node]),
  );
  expect(stderr).not.toContain('error');
});

test('a server gives the same output as its folder, and JSON the same as YAML', async () => {
  const twin = await startTwin(['serve', '--data', data, '--no-watch']);
  const remote = ['--server', twin.url, '--cluster', 'rolling-drain'];
  for (const words of [
    ['get', 'nodes'],
    ['diff', '--since', '200', '--patch'],
    ['replay', '--since', '200', '--at', '260', '-o', 'json'],
  ]) {
    const local = await runTwin([...words, ...DRAIN]);
    expect(local.stdout).toContain('node-');
    expect(await runTwin([...words, ...remote])).toEqual(local);
  }
  await twin.stop();
  const [json, yaml] = await Promise.all(
    ['json', 'yaml'].map((format) => runTwin(['get', 'nodes', '-o', format, ...ODD])),
  );
  expect(JSON.parse(json!.stdout)[0].labels).toMatchObject({ on: 'yes', note: HOSTILE });
  expect(parse(yaml!.stdout, { version: '1.1' })).toEqual(JSON.parse(json!.stdout));
});

test('get object prints a manifest, and get workloads their readiness', async () => {
  expect(parse((await runTwin(['get', 'object', 'deploy/web', '-n', 'shop', ...ODD])).stdout)).toMatchObject({
    kind: 'Deployment',
  });
  expect(rowsOf((await runTwin(['get', 'workloads', ...ODD])).stdout)[1]).toEqual(['shop', 'deployment/web', '1/1']);
});

test('options may stand before the command, as with kubectl', async () => {
  expect(rowsOf((await runTwin([...ODD, '-n', 'shop', 'get', 'workloads'])).stdout)[1]).toEqual([
    'shop',
    'deployment/web',
    '1/1',
  ]);
});

test('replay answers straight from a file', async () => {
  const { stdout } = await runTwin(['replay', recordingPath('rolling-drain'), '--kind', 'nodes', '--name', 'node-2']);
  expect(stdout.match(/node node-2: (un)?cordoned/g)).toEqual(['node node-2: cordoned', 'node node-2: uncordoned']);
});

test.each([[['replay']], [['diff', '--since', '3', '--kind', 'ev,no', '--patch']]])(
  '%j cannot be made to steer the terminal',
  async (words) => {
    const { stdout } = await runTwin([...words, ...ODD]);
    expect(stdout).toContain('boom');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout).not.toMatch(/^FORGED/m);
  },
);

describe('query', () => {
  const NODES = 'query ($first: Int) { cluster { sequence nodes(first: $first) { items { name } } } }';
  const expected = { data: { cluster: { sequence: 100, nodes: { items: [{ name: 'node-1' }] } } } };
  const words = ['query', '--variables', '{"first": 1}', '--at', '100', ...DRAIN];

  test('takes its document as a word, from stdin, or from a file as Windows saves it', async () => {
    const file = join(scratchFolder(), 'nodes.graphql');
    writeFileSync(file, Buffer.from(`\ufeff${NODES}\r\n`, 'utf16le'));
    for (const outcome of [
      await runTwin([...words, NODES]),
      await runTwin([...words, '-'], { input: NODES }),
      await runTwin([...words, '-f', file]),
    ])
      expect(JSON.parse(outcome.stdout)).toEqual(expected);
  });

  test('prints a response with errors, and fails', async () => {
    const { status, stdout } = await runTwin(['query', '{ cluster { name } }', '--data', data]);
    expect([status, JSON.parse(stdout).errors[0].message]).toEqual([
      1,
      'Name a cluster: the log holds "odd" and "rolling-drain".',
    ]);
  });

  test('prints a line for each event of a subscription', async () => {
    const { stdout } = await runTwin([
      'query',
      'subscription { replay(from: {sequence: 7}, to: {sequence: 8}) { change { sequence } } }',
      ...DRAIN,
    ]);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).data.replay.change.sequence),
    ).toEqual([7, 8]);
  });
});

test.each<[string[], number, string]>([
  [[], 2, 'Usage: twin'],
  [['findigns'], 2, 'Did you mean findings'],
  [['get', 'pods', '--nope'], 2, 'twin get pods --help'],
  [['get', 'pods', '--at', '2026-01-01T00:00:00'], 2, '--at: The time "2026-01-01T00:00:00" has no offset'],
  [['get', 'pods', '-l', 'a in b'], 2, '--selector'],
  [['get', 'pods', '--data', 'x', '--server', 'http://127.0.0.1:1'], 2, 'one source'],
  [['serve', '--webhok=https://hooks.example/secret'], 2, "unknown option '--webhok'"],
  [['diff'], 2, '--since 1h'],
  [['get', 'pods'], 1, 'no data folder'],
  [['get', 'pods', 'nobody', ...DRAIN], 1, 'No pod "nobody"'],
  [['get', 'pods', '--at', '9999', ...DRAIN], 1, 'outside the log'],
])('twin %j ends with %i and no stack', async (words, status, reason) => {
  const outcome = await runTwin(words);
  expect(outcome).toEqual({ status, stdout: '', stderr: expect.stringContaining(reason) });
  expect(outcome.stderr).not.toMatch(/^ +at /m);
});

test('a server that is not there is named, without the password in its address', async () => {
  const [port] = await freePorts(1);
  const { status, stderr } = await runTwin(['get', 'nodes', '--server', `http://me:hunter2@127.0.0.1:${port}`]);
  expect([status, stderr.includes(`127.0.0.1:${port}`), stderr.includes('hunter2')]).toEqual([1, true, false]);
});

test('a closed pipe is no failure', async () => {
  const { child, ended } = spawnTwin(['replay', ...DRAIN]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ status: 0, stderr: '' });
});

test('a damaged cluster is reported, and does not hide the others', async () => {
  const folder = await dataFolderOf({ bad: script.lines, good: script.lines });
  writeFileSync(join(folder, 'bad', 'history.sqlite'), 'not a database '.repeat(500));
  expect(JSON.parse((await runTwin(['query', '{ clusters { name } }', '--data', folder])).stdout)).toMatchObject({
    data: { clusters: [{ name: 'good' }] },
    errors: [{ message: expect.stringMatching(/"bad" is damaged.*twin rebuild/) }],
  });
  expect(await runTwin(['get', 'clusters', '--data', folder])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('good'),
    stderr: expect.stringContaining('"bad" is damaged'),
  });
});

describe('--fail-on against a server', async () => {
  const api = await ScriptedApiServer.start();
  afterAll(() => api.close());
  const twin = await startTwin([
    'serve',
    '--data',
    await dataFolderOf({ old: script.lines }),
    '--kubeconfig',
    api.kubeconfig,
  ]);
  const gate = (...words: string[]) => runTwin(['findings', '--fail-on', 'critical', '--server', twin.url, ...words]);

  test('passes on fresh data, and fails on stale data unless the past was asked for', async () => {
    await until('readiness', async () => (await fetch(`${twin.url}/readyz`)).ok);
    expect((await gate('--cluster', 'scripted')).status).toBe(0);
    expect(await gate('--cluster', 'old')).toMatchObject({ status: 1, stderr: expect.stringContaining('stale') });
    expect((await gate('--cluster', 'old', '--max-age', '0')).status).toBe(0);
    expect((await gate('--cluster', 'old', '--at', '5')).status).toBe(0);
    await twin.stop();
  });
});

test.each<[string[], string[]]>([
  [['--help'], ['commander']],
  [['get', 'nodes', '--server'], ['commander']],
])('twin %j loads no package but %j', async (words, packages) => {
  const hook = `import { appendFileSync } from 'node:fs';
    export function load(url, context, next) { appendFileSync(2, 'loaded ' + url + '\\n'); return next(url, context); }`;
  const asUrl = (source: string) => `data:text/javascript,${encodeURIComponent(source)}`;
  const register = `import { register } from 'node:module'; register(${JSON.stringify(asUrl(hook))});`;
  const address = words.includes('--server') ? [`http://127.0.0.1:${(await freePorts(1))[0]}`] : [];
  const { stderr } = await runTwin([...words, ...address], { env: { NODE_OPTIONS: `--import=${asUrl(register)}` } });
  expect([...new Set([...stderr.matchAll(/^loaded .*node_modules\/([^/]+)/gm)].map(([, name]) => name))]).toEqual(
    packages,
  );
});
