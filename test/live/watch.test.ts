import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Lab, startLab, until } from '../support/lab/index.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { cleanUp, runTwin, type Server, scratchFolder, startTwin } from '../support/twin.js';

const PODS = '{ cluster(name: "lab") { pods(first: 1000) { items { uid phase node { name } } } } }';
const COVERAGE = '{ cluster(name: "lab") { coverage { kinds gaps { from to kinds reason } } } }';

let lab: Lab;

beforeAll(async () => {
  lab = await startLab();
  for (const name of ['node-1', 'node-2']) await lab.nodes.add(name);
  for (const name of ['node-1', 'node-2']) await lab.nodeReady(name);
  await lab.namespace('shop');
});

afterAll(async () => {
  cleanUp();
  await lab?.stop();
});

const isReady = async (twin: Server) => (await fetch(`${twin.url}/readyz`)).ok;
const coverageOf = async (twin: Server) => (await twin.query(COVERAGE)).cluster.coverage;

async function serve(data: string, ...more: string[]) {
  const twin = await startTwin(['serve', '--data', data, '--kubeconfig', lab.kubeconfig, ...more]);
  await until('the twin to be ready', () => isReady(twin));
  return twin;
}

async function expectAgreement(twin: Server) {
  const both = async () => {
    const held = (await twin.query(PODS)).cluster.pods.items.map((pod: any) => [pod.uid, pod.phase, pod.node?.name]);
    const listed = (await lab.pods()).map((pod) => [pod.metadata.uid, pod.status.phase, pod.spec.nodeName]);
    return [held, listed].map((pods) => pods.map((pod: string[]) => pod.join().toLowerCase()).sort());
  };
  await until('the twin to agree with the API server', async () => new Set((await both()).map(String)).size === 1);
  await expect
    .poll(async () => (await coverageOf(twin)).gaps.filter((gap: any) => !gap.to), { timeout: 120_000 })
    .toEqual([]);
}

async function expectSoundLog(data: string) {
  const { stdout } = await runTwin(['export', '--data', data]);
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const changes = lines.flatMap(({ type, object }) =>
    object ? `${type} ${object.metadata.uid} ${object.metadata.resourceVersion}` : [],
  );
  expect(changes.length).toBeGreaterThan(10);
  expect(new Set(changes).size).toBe(changes.length);
  expect(lines.filter(({ type }) => type === 'NODE_SILENT')).toEqual([]);
  expect(await runTwin(['verify', '--data', data])).toMatchObject({ status: 0 });
}

test('a new pod appears in a query, with metrics, while a second context is watched too', async () => {
  const other = await ScriptedApiServer.start();
  const withMetrics = await lab.serveMetrics(() => ({ nodes: [{ name: 'node-1', memory: '1Gi' }] }));
  const [first, second] = [withMetrics, other.kubeconfig].map((path) => JSON.parse(readFileSync(path, 'utf8')));
  for (const section of ['contexts', 'clusters', 'users']) first[section].push(...second[section]);
  const kubeconfig = join(scratchFolder(), 'both');
  writeFileSync(kubeconfig, JSON.stringify(first));
  const twin = await serve(scratchFolder(), '--kubeconfig', kubeconfig, '--context', 'lab', '--context', 'scripted');

  const { uid } = (await lab.pod('shop', 'hello')).metadata;
  await until('the pod', async () => (await twin.query(PODS)).cluster.pods.items.some((pod: any) => pod.uid === uid));
  const coverage = await coverageOf(twin);
  expect(coverage.kinds).toEqual(expect.arrayContaining(['Pod', 'Lease', 'NodeMetrics', 'PodMetrics']));
  expect(coverage.gaps).toEqual([]);
  expect(await twin.query('{ cluster(name: "scripted") { nodes { totalCount } } }')).toEqual({
    cluster: { nodes: { totalCount: 3 } },
  });
  expect(await twin.stop()).toMatchObject({ status: 0 });
  await other.close();
});

test('killed during churn and started again, it agrees with the API server and logs no change twice', async () => {
  const data = scratchFolder();
  await lab.workload('deployments', 'shop', 'web', 3, { startMs: 200, stopMs: 200 });
  const scale = (replicas: number) =>
    lab.kube.patch('/apis/apps/v1/namespaces/shop/deployments/web', { spec: { replicas } });
  for (const [round, replicas] of [20, 4, 16].entries()) {
    const twin = await serve(data);
    await scale(replicas);
    await sleep(150 * (round + 1));
    await twin.stop('SIGKILL');
    await scale(replicas / 2);
  }
  const twin = await serve(data);
  await lab.settled('shop', 'web', 8);
  await expectAgreement(twin);
  const gaps = (await coverageOf(twin)).gaps.filter(({ kinds }: any) => kinds.includes('Pod'));
  expect(gaps.map(({ reason }: any) => reason)).toEqual(Array(3).fill('the twin was not running'));
  await twin.stop();
  await expectSoundLog(data);
});

test('the API server is killed and started again: not ready and a gap meanwhile, agreement after', async () => {
  const data = scratchFolder();
  const twin = await serve(data);
  await lab.controlPlane.killApiServer();
  await until('a gap', async () =>
    (await coverageOf(twin)).gaps.some((gap: any) => !gap.to && gap.kinds.includes('Pod')),
  );
  await until('the twin not to be ready', async () => !(await isReady(twin)));
  await lab.controlPlane.startApiServer();
  await lab.pod('shop', 'afterwards', { nodeName: 'node-1' });
  await expectAgreement(twin);
  await until('the twin to be ready', () => isReady(twin));
  await twin.stop();
  await expectSoundLog(data);
});
