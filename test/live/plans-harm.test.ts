import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { startFlakyProxy } from '../support/lab/flaky-proxy.js';
import { type Lab, podTemplate, startLab, until } from '../support/lab/index.js';
import { watchReadiness } from '../support/lab/readiness.js';
import { antiAffinity, spreadConstraint, ZONE } from '../support/script/index.js';
import { runTwin, spawnTwin } from '../support/twin.js';

const NODES = [...'abc'].flatMap((zone) => [1, 2, 3].map((number) => `${zone}${number}`));
const QUICK = { startMs: 200, stopMs: 100 };
const APPLY = ['--apply', '--yes'];

let lab: Lab;

const twin = (...words: string[]) => runTwin([...words, '--kubeconfig', lab.kubeconfig]);
const nodesWhere = async (isMeant: (spec: any) => unknown): Promise<string[]> =>
  (await lab.kube.get('/api/v1/nodes')).items.filter(({ spec }) => isMeant(spec)).map(({ metadata }) => metadata.name);
const cordoned = () => nodesWhere(({ unschedulable }) => unschedulable);
const homesOf = (pods: any[]): string[] => pods.map(({ spec }) => spec.nodeName);

async function setCordons(names: string[], unschedulable: boolean) {
  for (const name of names) await lab.kube.patch(`/api/v1/nodes/${name}`, { spec: { unschedulable } });
  const tainted = () => nodesWhere(({ taints }) => taints?.some(({ key }) => key.endsWith('/unschedulable')));
  await until('the taints to follow', async () => `${await tainted()}` === `${await cordoned()}`);
}

async function deploy(plural: Parameters<Lab['workload']>[0], app: string, count: number, pod: object = {}) {
  await lab.workload(plural, 'shop', app, plural === 'daemonsets' ? undefined : count, { ...QUICK, ...pod });
  return lab.settled('shop', app, count);
}

beforeAll(async () => {
  lab = await startLab();
  for (const name of NODES) await lab.nodes.add(name, { zone: name[0] });
  for (const name of NODES) await lab.nodeReady(name);
  await lab.namespace('shop');
});
afterEach(async () => {
  await lab.kubectl('-n', 'shop', 'delete', 'pdb,deploy,sts,ds,job', '--all', '--wait=false');
  await setCordons(await cordoned(), false);
  await until('the pods to go', async () => (await lab.pods('shop')).length === 0);
});
afterAll(() => lab.stop());

async function startJob(name: string) {
  const template = podTemplate(name, { ...QUICK, restartPolicy: 'Never' });
  await lab.kube.post('/apis/batch/v1/namespaces/shop/jobs', {
    metadata: { name },
    spec: { backoffLimit: 0, template },
  });
  const [{ metadata, spec }] = await lab.settled('shop', name, 1);
  const status = async () => (await lab.kube.get(`/apis/batch/v1/namespaces/shop/jobs/${name}`)).status;
  return { path: `/api/v1/namespaces/shop/pods/${metadata.name}`, home: spec.nodeName, status };
}

test('a Job with no retry survives a drain, which says why it waits', async () => {
  const { path, home, status } = await startJob('load');
  const impatient = await twin('drain', home, ...APPLY, '--timeout', '1s');
  expect(impatient).toMatchObject({ status: 1, stderr: expect.stringMatching(/no retry left.*--lose-work/s) });
  expect(await cordoned()).toEqual([]);

  const { output, ended } = spawnTwin(['drain', home, ...APPLY, '--kubeconfig', lab.kubeconfig]);
  await until('the wait', async () => output.stderr.includes('has finished: if evicted'));
  await lab.kube.patch(`${path}/status`, { status: { phase: 'Succeeded' } });
  expect([(await ended).status, await cordoned()]).toEqual([0, [home]]);
  expect(await until('the Job to end', async () => (await status()).succeeded)).toBe(1);
});

test('--lose-work evicts it and waits for no replacement, unless --fail-on forbids that', async () => {
  const { home } = await startJob('doomed');
  const forbidden = await twin('drain', home, ...APPLY, '--lose-work', '--fail-on', 'lost-work');
  expect([forbidden.status, await cordoned()]).toEqual([3, []]);
  const outcome = await twin('drain', home, ...APPLY, '--lose-work', '--timeout', '1m');
  expect(outcome).toMatchObject({ status: 0, stdout: expect.stringMatching(/^LOST WORK:/) });
  expect(
    (await lab.pods('shop')).filter(({ spec, status }) => spec.nodeName === home && status.phase === 'Running'),
  ).toEqual([]);
});

test('a drain finishes through a proxy that fails one request in ten', async () => {
  await setCordons(NODES.slice(2), true);
  const replicas = { web: 4, db: 2, solo: 1 };
  await Promise.all(
    Object.entries(replicas).map(([app, count]) => deploy(app === 'db' ? 'statefulsets' : 'deployments', app, count)),
  );
  await lab.budget('shop', 'web', { maxUnavailable: 1 });
  await setCordons(NODES.slice(2), false);
  const proxy = await startFlakyProxy(lab.kube, 10);
  const kubeconfig = await writeKubeconfig(join(lab.dir, 'flaky'), 'lab', { server: proxy.url });
  const stop = watchReadiness(lab, 'shop', Object.keys(replicas));

  const outcome = await runTwin(['drain', 'a1', 'a2', ...APPLY, '--kubeconfig', kubeconfig]);

  proxy.close();
  expect([outcome.status, outcome.stderr]).toEqual([0, expect.stringContaining('Done: 7 moves')]);
  expect(new Set(proxy.dealt).size).toBe(6);
  expect(Object.entries(await stop()).filter(([app, fewest]) => fewest < Math.max(replicas[app] - 1, 1))).toEqual([]);
  expect(await cordoned()).toEqual(['a1', 'a2']);
  expect(homesOf(await lab.pods('shop')).filter((name) => /a[12]/.test(name))).toEqual([]);
});

test('a drain cordons, and waits for the operator to move its primary', async () => {
  const [primary, replica] = await deploy('statefulsets', 'pg', 2, antiAffinity('pg'));
  const setRole = ({ metadata }: any, role: string) =>
    lab.kube.patch(`/api/v1/namespaces/shop/pods/${metadata.name}`, { metadata: { labels: { role } } });
  await setRole(primary, 'primary');
  const ownerReferences = [{ apiVersion: 'example.org/v1', kind: 'Cluster', name: 'pg', uid: 'pg', controller: true }];
  await lab.kube.post('/apis/policy/v1/namespaces/shop/poddisruptionbudgets', {
    metadata: { name: 'pg-primary', ownerReferences },
    spec: { minAvailable: 1, selector: { matchLabels: { app: 'pg', role: 'primary' } } },
  });
  const home = primary.spec.nodeName;

  const { output, ended } = spawnTwin(['drain', home, ...APPLY, '--kubeconfig', lab.kubeconfig]);
  await until('the wait', async () => output.stderr.includes('Wait until the operator'));
  expect([await cordoned(), (await lab.pods('shop'))[0].metadata.uid]).toEqual([[home], primary.metadata.uid]);
  await setRole(replica, 'primary');
  await setRole(primary, 'replica');

  expect([(await ended).status, await cordoned()]).toEqual([0, [home]]);
  expect(homesOf(await lab.settled('shop', 'pg', 2))).not.toContain(home);
});

test('6/6/0 becomes 4/4/4', async () => {
  const byZone = async () => {
    const homes = homesOf(await lab.settled('shop', 'web', 12));
    return [...'abc'].map((zone) => homes.filter((name) => name[0] === zone).length);
  };
  await setCordons(NODES.slice(6), true);
  await deploy('deployments', 'web', 12, spreadConstraint('web', ZONE, { whenUnsatisfiable: 'ScheduleAnyway' }));
  await setCordons(NODES.slice(6), false);
  expect(await byZone()).toEqual([6, 6, 0]);
  expect((await twin('rebalance')).stdout).toMatch(/Nothing to do.*--goals preferences/s);
  expect((await twin('rebalance', '--goals', 'preferences', ...APPLY)).stderr).toContain('Done: 4 moves');
  expect(await byZone()).toEqual([4, 4, 4]);
});

test('nine nodes consolidate to three with no outage, and a second plan is empty', async () => {
  await deploy('deployments', 'web', 9, { memory: '6Gi', ...spreadConstraint('web') });
  await Promise.all([
    deploy('statefulsets', 'db', 3, { memory: '4Gi', ...antiAffinity('db') }),
    deploy('deployments', 'solo', 1),
    deploy('daemonsets', 'agent', 9),
  ]);
  await lab.budget('shop', 'web', { maxUnavailable: 1 });
  const stop = watchReadiness(lab, 'shop', ['web', 'db', 'solo']);

  const outcome = await twin('consolidate', ...APPLY);

  expect([outcome.status, outcome.stderr]).toEqual([0, expect.stringContaining('Empty and cordoned')]);
  const { web, db, solo } = await stop();
  expect([web! >= 8, db! >= 2, solo]).toEqual([true, true, 1]);
  const gone = await cordoned();
  const remaining = (await lab.pods('shop')).filter(({ spec }) => gone.includes(spec.nodeName));
  expect(remaining.map(({ metadata }) => metadata.labels.app)).toEqual(Array(6).fill('agent'));
  expect(JSON.parse((await twin('consolidate', '-o', 'json')).stdout)).toMatchObject({ actions: [], emptied: [] });
});

test("guard replaces the taint of version 0.1.0 with one that lets a DaemonSet's pod come back", async () => {
  const agents = await deploy('daemonsets', 'agent', 9);
  const taints = [{ key: 'cluster-twin/memory-guard', effect: 'NoSchedule' }];
  for (const name of ['a1', 'a2']) await lab.kube.patch(`/api/v1/nodes/${name}`, { spec: { taints } });
  const nodes = NODES.map((name) => ({ name, memory: name === 'a1' ? '31Gi' : '1Gi' }));
  await runTwin(['guard', '--apply', '--once', '--kubeconfig', await lab.serveMetrics(() => ({ nodes }))]);

  expect(await nodesWhere((spec) => spec.taints)).toEqual(['a1']);
  expect((await lab.kube.get('/api/v1/nodes/a1')).spec.taints).toEqual([
    { key: expect.stringMatching(/^status-taint\.cluster-autoscaler\.kubernetes\.io\//), effect: 'PreferNoSchedule' },
  ]);
  await lab.kubectl('-n', 'shop', 'delete', 'pod', agents.find(({ spec }) => spec.nodeName === 'a1').metadata.name);
  expect(homesOf(await lab.settled('shop', 'agent', 9))).toContain('a1');
  expect(homesOf(await deploy('deployments', 'web', 18))).not.toContain('a1');
});
