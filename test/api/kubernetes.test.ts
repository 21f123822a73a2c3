import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { shortDuration } from '../../services/api/kubernetes/tables/cells.js';
import { jsonPath } from '../../services/api/kubernetes/tables/json-path.js';
import { dataFolderOf, runTwin, scratchFolder, spawnTwin, startTwin } from '../support/twin.js';
import { until } from '../support/waiting.js';

const START_MS = Date.parse('2026-03-01T03:00:00Z');
const timeAt = (seconds: number) => new Date(START_MS + seconds * 1000).toISOString();
const TABLE = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io,application/json' };
const MANY = 1500;

let version = 0;
function line(
  seconds: number,
  type: string,
  kind: string,
  name: string,
  { labels = {}, namespace = 'shop', ...rest }: any = {},
) {
  const metadata = {
    name,
    namespace,
    labels,
    uid: `${kind}-${name}`,
    resourceVersion: String(++version),
    creationTimestamp: timeAt(0),
  };
  return { time: timeAt(seconds), type, object: { apiVersion: 'v1', kind, metadata, ...rest } };
}
const pod = (seconds: number, type: string, name: string, app: string) =>
  line(seconds, type, 'Pod', name, {
    labels: { app },
    spec: { containers: [{ name: 'a', env: [{ name: 'KEY', value: 'hunter2' }] }] },
  });
const pulled = { reason: 'Pulled', type: 'Normal', involvedObject: { kind: 'Pod', namespace: 'shop', name: 'a' } };

const story = [
  pod(0, 'ADDED', 'a', 'web'),
  line(0, 'ADDED', 'ConfigMap', 'blob', { binaryData: { a: 'AAEC' } }),
  line(1, 'ADDED', 'Event', 'a.1', pulled),
  pod(2, 'ADDED', 'b', 'db'),
  pod(100, 'MODIFIED', 'b', 'web'),
  pod(101, 'MODIFIED', 'a', 'db'),
  line(102, 'DELETED', 'Event', 'a.1', pulled),
  pod(103, 'DELETED', 'b', 'web'),
];
const bulky = { spec: { containers: [{ name: 'a', image: 'x'.repeat(3000) }] } };
const crowd = Array.from({ length: MANY }, (_, index) =>
  line(0, 'ADDED', 'Pod', `p${index}`, { ...bulky, labels: { odd: String(index % 2) } }),
);

const EKS = 'arn:aws:eks:eu-west-1:1:cluster/api';
const data = await dataFolderOf({ story, [EKS]: crowd });
const env = { TWIN_TOKEN: 'sesame' };
const twin = await startTwin(['serve', '--data', data, '--no-watch', '--max-subscriptions', '2'], { env });

const ask = (path: string, headers = {}, more: RequestInit = {}) =>
  fetch(`${twin.url}/kube/${path}`, { headers: { authorization: 'Bearer sesame', ...headers }, ...more });
const json = async (path: string, headers = {}): Promise<any> => (await ask(path, headers)).json();
const namesIn = (list: any) => list.items.map((item: any) => item.metadata.name);
const at = (seconds: number) => `story/at/${timeAt(seconds)}`;

async function watched(path: string, count = Infinity) {
  const events: string[] = [];
  const input = Readable.fromWeb((await ask(path)).body as any);
  for await (const text of createInterface({ input }).on('error', () => {})) {
    const { type, object } = JSON.parse(text);
    if (
      events.push(`${type} ${object.metadata.name ?? object.code ?? JSON.stringify(object.metadata.annotations)}`) ===
      count
    )
      break;
  }
  input.destroy();
  return events;
}

test('a moment shows what existed then, routine Events too, with ages as of then', async () => {
  expect(namesIn(await json(`${at(50)}/api/v1/pods`))).toEqual(['a', 'b']);
  expect(namesIn(await json('story/api/v1/pods'))).toEqual(['a']);
  for (const query of ['', '?fieldSelector=involvedObject.kind=Pod,involvedObject.name=a']) {
    expect(namesIn(await json(`${at(50)}/api/v1/namespaces/shop/events${query}`))).toEqual(['a.1']);
    expect(namesIn(await json(`story/api/v1/namespaces/shop/events${query}`))).toEqual([]);
  }
  expect((await json(`${at(50)}/api/v1/namespaces/shop/pods/a`, TABLE)).rows[0].cells.slice(0, 5)).toEqual([
    'a',
    '0/1',
    'Pending',
    '0',
    '50s',
  ]);
  const metadataOnly = { accept: 'application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io' };
  expect(Object.keys((await json('story/api/v1/pods', metadataOnly)).items[0])).toEqual([
    'kind',
    'apiVersion',
    'metadata',
  ]);
});

test('a list longer than one pull is whole, and so are its pages', async () => {
  const expected = crowd.map(({ object }) => object.metadata.name).sort();
  expect(namesIn(await json(`${EKS}/api/v1/pods`))).toEqual(expected);
  const paged: string[] = [];
  for (let token = ''; token !== undefined; ) {
    const page = await json(`${encodeURIComponent(EKS)}/api/v1/pods?labelSelector=odd=1&limit=700&continue=${token}`);
    paged.push(...namesIn(page));
    token = page.metadata.continue;
  }
  expect(paged).toEqual(expected.filter((name) => Number(name.slice(1)) % 2 === 1));
  expect(new Set(await watched(`${EKS}/api/v1/pods?watch=1`, MANY)).size).toBe(MANY);
});

test('a token from a later moment does not open the future', async () => {
  const { metadata } = await json(`${at(101)}/api/v1/pods?limit=1`);
  expect((await ask(`${at(50)}/api/v1/pods?continue=${metadata.continue}`)).status).toBe(410);
  expect(await watched(`${at(50)}/api/v1/pods?watch=1&resourceVersion=${metadata.resourceVersion}`)).toEqual([
    'ERROR 410',
  ]);
});

test('a watch at a past moment holds still, and replays with a speed', async () => {
  expect(await watched(`${at(99)}/api/v1/pods?watch=1&timeoutSeconds=1`)).toEqual(['ADDED a', 'ADDED b']);
  const { resourceVersion } = (await json(`${at(50)}/api/v1/pods`)).metadata;
  const replay = `${at(50)}/speed/100/api/v1/pods`;
  expect(await watched(`${replay}?watch=1&labelSelector=app=web&resourceVersion=${resourceVersion}`, 3)).toEqual([
    'ADDED b',
    'DELETED a',
    'DELETED b',
  ]);
  expect(namesIn(await json(replay))).toEqual(['a']);
  expect(await watched('story/api/v1/pods?watch=1&sendInitialEvents=true&allowWatchBookmarks=true', 2)).toEqual([
    'ADDED a',
    'BOOKMARK {"k8s.io/initial-events-end":"true"}',
  ]);
});

test('watches count as subscriptions', async () => {
  const open = async () => Number(/^twin_open_subscriptions (\d+)/m.exec(await (await ask('../metrics')).text())![1]);
  await until('earlier watches to end', async () => (await open()) === 0);
  const watches = [];
  for (let count = 0; count < 3; count++) watches.push(await ask(`${at(5)}/api/v1/pods?watch=1`));
  expect(watches.map(({ status }) => status)).toEqual([200, 200, 429]);
  for (const { body } of watches) await body!.cancel();
  await until('them to end', async () => (await open()) === 0);
});

test('hidden values and gaps come as warnings', async () => {
  const hidden = await ask('story/api/v1/namespaces/shop/pods/a');
  expect([hidden.headers.get('warning'), await hidden.text()]).toEqual([
    expect.stringContaining('were hidden'),
    expect.not.stringContaining('hunter2'),
  ]);
  expect(atob((await json('story/api/v1/namespaces/shop/configmaps/blob')).binaryData.a)).toBe('[redacted]');
  expect((await ask(`${at(5000)}/api/v1/pods`, TABLE)).headers.get('warning')).toMatch(/^299 - "The record has a gap/);
});

test.each([
  ['story/api/v1/pods', { headers: {} }, 401, /needs its token/],
  ['story/api/v1/namespaces/shop/pods/a', { method: 'PATCH' }, 405, /read-only/],
  ['story/apis/apps/v1/deployments', {}, 404, /did not record deployments.apps/],
  ['story/api/v1/namespaces/shop/pods/b', {}, 404, /"b" not found in cluster "story" at/],
  ['story/api/v1/pods?fieldSelector=spec.nodename=a', {}, 400, /not supported: spec.nodename/],
  ['story/api/v1/pods?labelSelector=a%20b', {}, 400, /Bad selector/],
  ['story/api/v1/pods?limit=-1', {}, 400, /whole number/],
  ['story/api/v1/pods?continue=x', {}, 400, /continue token/],
  ['story/at/yesterday/api', {}, 400, /RFC 3339/],
  ['story/at/2001-01-01T00:00:00Z/api', {}, 400, /outside the log/],
  ['story/at/1/speed/0/api', {}, 400, /speed/],
  ['other/api', {}, 400, /No cluster "other"/],
  [
    'story/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
    { method: 'POST', body: 'k8s\0\x12' },
    400,
    /not a review/,
  ],
])('%s is refused with a Status', async (path, request, code, message) => {
  const response = await ask(path, {}, request);
  expect([response.status, await response.json()]).toMatchObject([
    code,
    { kind: 'Status', code, message: expect.stringMatching(message) },
  ]);
});

test('twin get takes any kind, from a folder and from a server alike', async () => {
  const words = ['get', 'cm,ev', '--cluster', 'story', '--at', timeAt(50)];
  const [local, remote] = await Promise.all([
    runTwin([...words, '--data', data]),
    runTwin([...words, '--server', twin.url], { env }),
  ]);
  expect(local.stdout).toMatch(
    /^# configmaps\nNAMESPACE +NAME +DATA +AGE\nshop +blob +1 +50s\n\n# events\n.*\nshop .*Pulled +pod\/a\n$/,
  );
  expect(remote).toEqual(local);
  expect(await runTwin(['get', 'deploy', '--data', data, '--cluster', 'story'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('did not record'),
  });
});

test('a pod that is known only from a description of its node is not shown as unready', async () => {
  const folder = join(scratchFolder(), 'data');
  await runTwin([
    'import',
    fileURLToPath(new URL('../data/dumps/describe-nodes.txt', import.meta.url)),
    '--data',
    folder,
  ]);
  const { stdout } = await runTwin(['get', 'pods', 'canary', '-o', 'wide', '--data', folder]);
  expect(stdout).toMatch(/canary +<unknown> /);
});

test('twin get -w replays from --at', async () => {
  const { output, child } = spawnTwin([
    'get',
    'pods',
    'b',
    '-n',
    'shop',
    '-w',
    '--at',
    timeAt(2),
    '--speed',
    '30',
    '--data',
    data,
    '--cluster',
    'story',
  ]);
  await until('the changes', () => output.stdout.match(/^b +0\/1/gm)?.length === 3);
  child.kill();
});

test('a time of day is the last such time, in the zone that is named', async () => {
  const { stderr } = await runTwin(['get', 'cm', '--data', data, '--cluster', 'story', '--at', '16:13'], {
    env: { TZ: 'Asia/Tokyo' },
  });
  const agoMs = Date.now() - Date.parse(/^Taking 16:13 in Asia\/Tokyo: (\S+T07:13:00Z)\./.exec(stderr)![1]!);
  expect(Math.floor(agoMs / 86_500_000)).toBe(0);
});

test("twin shell wants its own secret, gives the command's status, and leaves nothing", async () => {
  const temporary = scratchFolder();
  const script = `
    const text = fs.readFileSync(process.env.KUBECONFIG, 'utf8');
    const [server, ca, token] = ['server', 'certificate-authority-data', 'token'].map((key) => text.match(key + ': (.*)')[1]);
    const status = (secret) => new Promise((done) =>
      https.get(server + '/api/v1/pods', { ca: atob(ca), agent: false, headers: { authorization: 'Bearer ' + secret } }, (answer) => done(answer.resume().statusCode)));
    Promise.all([status(token), status('sesame')]).then((all) => { console.log(all.join()); process.exitCode = 7; });`;
  const words = ['shell', '--server', twin.url, '--cluster', 'story', '--', process.execPath, '-e', script];
  expect(await runTwin(words, { env: { ...env, TMPDIR: temporary } })).toMatchObject({
    status: 7,
    stdout: '200,401\n',
  });
  expect(readdirSync(temporary)).toEqual([]);
});

test('twin kubeconfig names the moment, and refuses a token that kubectl would not send', async () => {
  expect(await runTwin(['kubeconfig', '--server', twin.url], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('only over HTTPS'),
  });
  const open = await startTwin(['serve', '--data', data, '--no-watch']);
  const { stdout } = await runTwin(['kubeconfig', '--server', open.url, '--cluster', 'story', '--at', '3']);
  expect(parse(stdout)).toMatchObject({
    'current-context': 'twin-story@3',
    clusters: [{ cluster: { server: `${open.url}/kube/story/at/3` } }],
  });
});

test('durations are rounded as kubectl rounds them', () => {
  const hours = [119 / 3600, 125 / 3600, 10.5 / 60, 2.99, 3.5, 8.5, 47.9, 49, 8 * 24 + 5, 731 * 24, 9 * 366 * 24];
  expect(hours.map((each) => shortDuration(Math.round(each * 3_600_000))).join(' ')).toBe(
    '119s 2m5s 10m 179m 3h30m 8h 47h 2d1h 8d 2y1d 9y',
  );
});

test.each([
  ['.a[-1].n', [2]],
  ['.a[*].n', [1, 2]],
  ['.a[?(@.n>1)].s', ['x.y]']],
  [".a[?(@.s == 'x.y]')].n", [2]],
  [".m['k.l']", [3]],
  ['.m.k\\.l', [3]],
  ['..n', [1, 2]],
  ['.constructor', []],
  ['.a[', []],
])('the path %s finds %j', (path, found) => {
  expect(jsonPath(path)({ a: [{ n: 1 }, { n: 2, s: 'x.y]' }], m: { 'k.l': 3 } })).toEqual(found);
});
