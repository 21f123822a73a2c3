import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { DEMO, recordingPath } from '../support/history.js';
import { call, graphqlRequest, metric, open } from '../support/http.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { ScriptedApiServer, ScriptedCluster } from '../support/scripted-api-server/index.js';
import { dataFolderOf, runTwin, type Server, scratchFolder, spawnTwin, startTwin } from '../support/twin.js';
import { until } from '../support/waiting.js';

/** Within every limit on size, and minutes of work. */
const ENDLESS = `{ cluster(name: "new-node") { pastPods { items { node { ${'pods { items { node { '.repeat(4)}
  ${Array.from({ length: 5 }, (_, n) => `h${n}: history(since: {sequence: ${300 + n}}) { time }`).join(' ')}
  ${'} } } '.repeat(4)} } } } } }`;

const untilReady = (twin: Server) => until('readiness', async () => (await call(`${twin.url}/readyz`)).status === 200);
const hasPod = async (twin: Server, name: string, cluster = 'scripted') =>
  (await twin.query(`{ cluster(name: "${cluster}") { pod(namespace: "shop", name: "${name}") { name } } }`)).cluster
    .pod;

async function scriptedServer() {
  const api = await ScriptedApiServer.start();
  running.push(api);
  return api;
}
const running: ScriptedApiServer[] = [];
afterAll(() => Promise.all(running.map((api) => api.close())));

describe('a watching twin', async () => {
  const api = await scriptedServer();
  api.cluster.pod('first');
  api.fault = () => ({ status: 503 });
  const data = await dataFolderOf('new-node');
  const SECRET_PATH = 'T000-B000-s3cr3t';
  const words = ['serve', '--data', data, '--kubeconfig', api.kubeconfig, '--webhook', `${api.url}/${SECRET_PATH}`];
  const twin = await startTwin([...words, '--query-timeout', '10m', '--log-level', 'debug']);

  test('is alive but not ready until it has caught up, and says why', async () => {
    expect(twin.output.stdout).toContain(`Watching scripted (${api.url})`);
    expect((await call(`${twin.url}/healthz`)).status).toBe(200);
    expect(await call(`${twin.url}/readyz`)).toMatchObject({
      status: 503,
      text: expect.stringContaining('scripted: '),
    });
    expect(await metric(twin.url, 'twin_ready')).toBe(0);
    api.fault = () => undefined;
    await untilReady(twin);
    expect(await hasPod(twin, 'first')).toBeTruthy();
  });

  test('a subscriber gets each change as it comes', async () => {
    const query = 'subscription { changes(cluster: "scripted", filter: {kinds: ["Pod"]}) { subject { name } } }';
    const stream = await open(`${twin.url}/graphql`, graphqlRequest(query));
    const names = Array.from({ length: 1500 }, (_, index) => `burst-${index}`);
    for (const name of names) api.cluster.pod(name, 'node-1');
    const got: string[] = [];
    for await (const line of createInterface({ input: stream }))
      if (line.startsWith('data: ') && got.push(JSON.parse(line.slice(6)).data.changes.subject.name) === names.length)
        break;
    stream.destroy();
    expect(got).toEqual(names);
  });

  test('a subscriber that stops reading is not pulled for, and loses nothing', async () => {
    const query = `subscription { replay(cluster: "scripted", from: {sequence: 1}) {
      change { sequence } cluster { pods(first: 300) { items { manifest } } } } }`;
    const sent = async () => (await metric(twin.url, 'twin_subscription_events_total'))!;
    const before = await sent();
    const stream = await open(`${twin.url}/graphql`, graphqlRequest(query));
    const stalledAt = await until('the stream to stall', async () => {
      const earlier = await sent();
      await sleep(1500);
      return earlier > before && earlier === (await sent()) && earlier;
    });
    // The whole is 1,500 frames and 150 MB. Only what the sockets' buffers hold has been made.
    expect(stalledAt - before).toBeLessThan(500);
    const sequences: number[] = [];
    const frames = createInterface({ input: stream });
    for await (const line of frames)
      if (line.startsWith('data: ') && sequences.push(JSON.parse(line.slice(6)).data.replay.change.sequence) === 500)
        break;
    stream.destroy();
    const { cluster } = await twin.query(
      '{ cluster(name: "scripted") { changes(first: 500) { items { sequence } } } }',
    );
    expect(sequences).toEqual(cluster.changes.items.map((change: any) => change.sequence));
  });

  test('heavy questions hold up neither ingestion, nor probes, nor light queries', async () => {
    const leaving = new AbortController();
    let settled = 0;
    for (let count = 0; count < 3; count++)
      call(`${twin.url}/graphql`, { ...graphqlRequest(ENDLESS), signal: leaving.signal }).then(() => settled++, String);
    await until('two to run and one to wait', async () => (await metric(twin.url, 'twin_queries_running')) === 2);
    api.cluster.pod('meanwhile');
    await until('the pod', () => hasPod(twin, 'meanwhile'));
    expect((await call(`${twin.url}/healthz`)).status).toBe(200);
    await until('the third to be all that waits', async () => (await metric(twin.url, 'twin_queries_waiting')) === 1);
    expect(settled).toBe(0);
    leaving.abort();
    await until('abandoned queries to stop', async () => (await metric(twin.url, 'twin_queries_running')) === 0);
  });

  test('/metrics has ingestion, gaps, store size, query time, deliveries and findings', async () => {
    const { sequence } = (await twin.query('{ cluster(name: "new-node") { sequence } }')).cluster;
    expect(await metric(twin.url, 'twin_log_records_total{cluster="new-node"}')).toBe(sequence);
    expect(await metric(twin.url, 'twin_ingest_records_total{cluster="scripted"}')).toBeGreaterThan(1500);
    expect(await metric(twin.url, 'twin_ingest_lag_seconds{cluster="scripted"}')).toBeGreaterThanOrEqual(0);
    expect(await metric(twin.url, 'twin_open_gaps{cluster="new-node"}')).toBe(0);
    expect(await metric(twin.url, 'twin_store_bytes{cluster="scripted"}')).toBeGreaterThan(10_000);
    expect(await metric(twin.url, 'twin_query_duration_seconds_count{outcome="ok"}')).toBeGreaterThan(2);
    const { text } = await call(`${twin.url}/metrics`);
    expect(text).toMatch(/^twin_open_findings\{cluster="new-node",kind="NODE_OVERLOADED",severity="\w+"\} 3$/m);
    expect(text).toMatch(/^twin_alert_deliveries_total\{receiver=".+",outcome="delivered"\} \d+$/m);
    expect(text).not.toContain(SECRET_PATH);
  });

  test('commands read the folder beside it, and a second writer is refused', async () => {
    const listing = await runTwin(['get', 'pods', 'first', '--data', data, '--cluster', 'scripted']);
    expect(listing).toMatchObject({ status: 0, stdout: expect.stringContaining('first') });
    expect(await runTwin([...words, '--port', '0'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Another twin is writing'),
    });
  });

  test('SIGTERM ends subscriptions, drains, and leaves JSON logs without secrets', async () => {
    const follower = spawnTwin(['replay', '-f', '--server', twin.url, '--cluster', 'scripted']);
    await until('the subscription', async () => (await metric(twin.url, 'twin_open_subscriptions')) === 1);
    api.cluster.pod('last');
    await until('the line', () => follower.output.stdout.includes('pod shop/last: created'));
    const { status, stderr } = await twin.stop();
    expect(status).toBe(0);
    expect((await follower.ended).stderr).toContain('The twin is stopping');
    for (const line of stderr.trim().split('\n'))
      expect(Object.keys(JSON.parse(line))).toEqual(expect.arrayContaining(['level', 'time', 'msg']));
    expect(stderr).not.toContain(SECRET_PATH);
    expect((await runTwin(['verify', '--data', data])).status).toBe(0);
  });
});

test('several contexts are watched at once, and one that becomes another cluster stops alone', async () => {
  const [east, west] = [await scriptedServer(), await scriptedServer()];
  west.cluster.pod('western');
  const folder = scratchFolder();
  const files = Object.entries({ east, west }).map(([name, api]) =>
    writeKubeconfig(join(folder, name), name, { server: api.url }),
  );
  const twin = await startTwin(['serve', '--context', 'east', '--context', 'west'], {
    env: { KUBECONFIG: files.join(':') },
  });
  await untilReady(twin);
  expect([await hasPod(twin, 'western', 'east'), await hasPod(twin, 'western', 'west')]).toEqual([
    null,
    { name: 'western' },
  ]);
  east.serve(new ScriptedCluster());
  await until('the refusal', () => twin.output.stderr.includes('not the cluster that was recorded'));
  west.cluster.pod('later');
  await until('the later pod', () => hasPod(twin, 'later', 'west'));
  await twin.stop();
});

test('a deadline really stops a query, and the next one is answered', async () => {
  const twin = await startTwin([
    'serve',
    '--data',
    await dataFolderOf('new-node'),
    '--no-watch',
    '--query-timeout',
    '3s',
  ]);
  const answered = () =>
    until(
      'an answer',
      async () => (await twin.response('{ cluster { diff(since: {sequence: 1}) { totalCount } } }')).data,
    );
  await answered();
  expect((await twin.response(ENDLESS)).errors).toEqual([
    { message: expect.stringContaining('stopped after 3s'), extensions: { code: 'DEADLINE' } },
  ]);
  await answered();
  expect(await metric(twin.url, 'twin_queries_running')).toBe(0);
  expect((await twin.stop()).status).toBe(0);
});

test('without a watch it makes a missing history, and serves what is imported meanwhile', async () => {
  const data = await dataFolderOf('oom');
  rmSync(join(data, 'oom', 'history.sqlite'));
  expect((await runTwin(['get', 'nodes', '--data', data])).stderr).toContain('twin rebuild');
  const twin = await startTwin(['serve', '--data', data, '--no-watch']);
  expect((await runTwin(['import', recordingPath('healthy'), '--data', data, '--cluster', 'later'])).status).toBe(0);
  expect(await twin.query('{ clusters { name } }')).toEqual({ clusters: [{ name: 'later' }, { name: 'oom' }] });
  rmSync(join(data, 'later'), { recursive: true });
  await runTwin(['import', recordingPath('new-node'), '--data', data, '--cluster', 'later']);
  const NODES = '{ cluster(name: "later") { nodes { items { name manifest } } } }';
  expect(await twin.response(NODES)).toEqual(JSON.parse((await runTwin(['query', NODES, '--data', data])).stdout));
  const taken = await runTwin(['serve', '--data', data, '--no-watch', '--port', new URL(twin.url).port]);
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('is in use') });
  await twin.stop();
});

test('retention leaves an imported cluster alone unless it is asked for', async () => {
  const data = await dataFolderOf('autoscaled');
  const keptMs = async (...words: string[]) => {
    const twin = await startTwin(['serve', '--data', data, '--no-watch', ...words]);
    const { from, to } = (await twin.query('{ cluster { coverage { from to } } }')).cluster.coverage;
    await twin.stop();
    return Date.parse(to) - Date.parse(from);
  };
  expect(await keptMs()).toBeGreaterThan(300_000);
  expect(await keptMs('--retention-age', '1m')).toBeLessThan(70_000);
});

test('with no cluster, "serve" says so and makes nothing, and "start" serves the demo', async () => {
  const cwd = scratchFolder();
  expect(await runTwin(['serve'], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Found no cluster.*twin demo/),
  });
  const twin = await startTwin(['start'], { cwd });
  expect(twin.output.stdout).toContain('No kubeconfig names a cluster. Serving the demo');
  expect((await twin.query('{ clusters { name } }')).clusters.map(({ name }: any) => name)).toEqual(DEMO);
  const { status, stderr } = await twin.stop('SIGINT');
  expect([status, existsSync(JSON.parse(stderr.split('\n')[0]!).data), existsSync(join(cwd, 'twin-data'))]).toEqual([
    0,
    false,
    false,
  ]);
});

test('with a cluster, "start" watches it', async () => {
  const api = await scriptedServer();
  const twin = await startTwin(['start', '--cluster', 'prod'], { env: { KUBECONFIG: api.kubeconfig } });
  expect(twin.output.stdout).toContain('Watching prod');
  await untilReady(twin);
  expect(await twin.query('{ clusters { name } }')).toEqual({ clusters: [{ name: 'prod' }] });
  expect((await twin.stop()).status).toBe(0);
});
