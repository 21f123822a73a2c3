import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { type Lab, startLab, until } from '../support/lab/index.js';
import { watchReadiness } from '../support/lab/readiness.js';
import { antiAffinity } from '../support/script/index.js';
import { dataFolderOf, runTwin, scratchFolder, spawnTwin, startTwin } from '../support/twin.js';

let lab: Lab;

const twin = (...words: string[]) => runTwin([...words, '--kubeconfig', lab.kubeconfig]);
const nodes = async (): Promise<any[]> => (await lab.kube.get('/api/v1/nodes')).items;
const cordoned = async () =>
  (await nodes()).filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);

async function addNodes(names: string[], options = {}) {
  for (const name of names) await lab.nodes.add(name, options);
  for (const name of names) await lab.nodeReady(name);
}

async function layout(namespace: string, app: string | undefined, names: string[]) {
  const pods = (await lab.pods(namespace, app)).filter(({ metadata }) => !metadata.deletionTimestamp);
  return names.map((name) => pods.filter(({ spec }) => spec.nodeName === name).length);
}

describe('each on a cluster of its own', () => {
  afterEach(() => lab.stop());

  test('three full nodes and an empty one end at 80% or less, as predicted, and a second plan is empty', async () => {
    lab = await startLab();
    const full = ['node-1', 'node-2', 'node-3'];
    await addNodes(full, { memory: '32Gi' });
    await lab.namespace('builds');
    for (const app of ['nexus', 'jenkins', 'sonar', 'gitea', 'runner']) {
      await lab.workload('deployments', 'builds', app, 6, { memory: '3Gi', stopMs: 500 });
      await lab.settled('builds', app, 6);
    }
    await lab.budget('builds', 'nexus', { maxUnavailable: 0 });
    await lab.budget('builds', 'gitea', { maxUnavailable: 1 });
    await addNodes(['node-new'], { memory: '32Gi' });
    const all = [...full, 'node-new'];

    const elsewhere = await twin('rebalance', '--apply', '--yes', '--data', await dataFolderOf('new-node'));
    expect([elsewhere.status, elsewhere.stderr]).toEqual([1, expect.stringContaining('is not the cluster "new-node"')]);
    expect((await twin('rebalance')).stdout).toContain('6 moves');
    expect((await runTwin(['rebalance', '--apply', '--kubeconfig', lab.kubeconfig], { input: 'no\n' })).status).toBe(1);
    expect(await layout('builds', undefined, all)).toEqual([10, 10, 10, 0]);

    const applied = await runTwin(['rebalance', '--apply', '--kubeconfig', lab.kubeconfig], { input: 'yes\n' });
    expect([applied.status, applied.stderr]).toEqual([
      0,
      expect.stringContaining('6 of 6 replacements on a predicted node'),
    ]);
    expect(await layout('builds', undefined, all)).toEqual([8, 8, 8, 6]);
    expect(JSON.parse((await twin('rebalance', '-o', 'json')).stdout).actions).toEqual([]);
  });

  test('--every mends a pile-up a few moves at a time, until it is stopped', async () => {
    lab = await startLab();
    await addNodes(['node-1'], { memory: '8Gi' });
    await lab.namespace('shop');
    await lab.workload('deployments', 'shop', 'web', 8, { memory: '1Gi' });
    await lab.settled('shop', 'web', 8);
    await addNodes(['node-2'], { memory: '8Gi' });
    const words = ['rebalance', '--apply', '--yes', '--every', '1s', '--max-moves', '1', '--max-load', '65%'];
    const { child, output, ended } = spawnTwin([...words, '--kubeconfig', lab.kubeconfig]);
    await until('a round with nothing to do', async () => output.stdout.includes('Nothing to do'));
    child.kill('SIGTERM');
    expect([(await ended).status, output.stderr.match(/Done: 1 move,/g)?.length]).toEqual([0, 3]);
    expect(await layout('shop', 'web', ['node-1', 'node-2'])).toEqual([5, 3]);
  });

  test('a rolling drain keeps every workload served, one of a single replica too, and ends evenly', async () => {
    lab = await startLab();
    const names = ['node-1', 'node-2', 'node-3'];
    await addNodes(names);
    await lab.namespace('shop');
    await lab.workload('daemonsets', 'shop', 'agent', undefined);
    const replicas = { checkout: 3, catalog: 6, solo: 1, db: 3 };
    for (const [app, count] of Object.entries(replicas)) {
      const pod = { startMs: 1000, stopMs: 500, ...(app === 'db' && antiAffinity('db')) };
      await lab.workload(app === 'db' ? 'statefulsets' : 'deployments', 'shop', app, count, pod);
      await lab.settled('shop', app, count);
    }
    await lab.budget('shop', 'catalog', { minAvailable: 5 });
    const log = join(scratchFolder(), 'maintenance.log');
    const stop = watchReadiness(lab, 'shop', Object.keys(replicas));

    const outcome = await twin('drain', ...names, '--apply', '--yes', '--run', `echo "$NODE_NAME" >> '${log}'`);

    expect([outcome.status, outcome.stderr]).toEqual([0, expect.stringMatching(/(\d+) of \1 replacements/)]);
    expect(await stop()).toEqual({ checkout: 2, catalog: 5, solo: 1, db: 2 });
    expect(readFileSync(log, 'utf8').trim().split('\n')).toEqual(names);
    expect(await cordoned()).toEqual([]);
    expect(await Promise.all(['checkout', 'catalog', 'db'].map((app) => layout('shop', app, names)))).toEqual([
      [1, 1, 1],
      [2, 2, 2],
      [1, 1, 1],
    ]);
    expect(await lab.pods('shop', 'solo')).toHaveLength(1);
  });

  test('sixty pods that request nothing are spread by usage, and guard keeps new ones off their node meanwhile', async () => {
    lab = await startLab();
    const names = ['busy', 'idle-1', 'idle-2'];
    await addNodes(['busy'], { memory: '16Gi' });
    await lab.namespace('media');
    await lab.workload('deployments', 'media', 'worker', 60, { memory: null });
    await lab.settled('media', 'worker', 60);
    await addNodes(names.slice(1), { memory: '16Gi' });
    const kubeconfig = await lab.serveMetrics(async () => {
      const counts = await layout('media', 'worker', names);
      return {
        nodes: names.map((name, at) => ({ name, memory: `${counts[at]! * 260}Mi` })),
        pods: (await lab.pods('media', 'worker')).map(({ metadata: { namespace, name } }) => ({
          namespace,
          name,
          memory: '260Mi',
        })),
      };
    });
    const guarded = async () =>
      (await nodes())
        .filter(({ spec }) => spec.taints?.some(({ key }) => key.includes('cluster-twin')))
        .map(({ metadata }) => metadata.name);
    expect((await runTwin(['guard', '--kubeconfig', kubeconfig])).stdout).toMatch(/busy +95%/);
    expect(await guarded()).toEqual([]);

    const guard = spawnTwin(['guard', '--apply', '--every', '500ms', '--limit', '90%', '--kubeconfig', kubeconfig]);
    await until('the taint', async () => (await guarded()).length > 0);
    const onlyBusy = {
      nodeAffinity: {
        preferredDuringSchedulingIgnoredDuringExecution: [
          { weight: 100, preference: { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['busy'] }] } },
        ],
      },
    };
    await lab.workload('deployments', 'media', 'newcomer', 4, { memory: null, affinity: onlyBusy });
    await lab.settled('media', 'newcomer', 4);
    expect((await layout('media', 'newcomer', names))[0]).toBe(0);

    const outcome = await runTwin([
      'rebalance',
      '--apply',
      '--yes',
      '--basis',
      'usage',
      '--goals',
      'load',
      '--kubeconfig',
      kubeconfig,
    ]);
    expect([outcome.status, outcome.stderr]).toEqual([0, expect.stringContaining('10 of 10 replacements')]);
    expect((await layout('media', 'worker', names))[0]).toBe(50);
    await until('the taint to be lifted', async () => (await guarded()).length === 0);
    guard.child.kill('SIGTERM');
    expect((await guard.ended).status).toBe(0);
  });

  test("a scheduler without InterPodAffinity is steered, by what the twin's log shows of it", async () => {
    lab = await startLab({
      schedulerProfile: { plugins: { multiPoint: { disabled: [{ name: 'InterPodAffinity' }] } } },
    });
    const names = ['roomy', 'small-1', 'small-2'];
    await addNodes(['roomy'], { memory: '64Gi', cpu: '32' });
    await addNodes(names.slice(1), { memory: '4Gi', cpu: '2' });
    await lab.namespace('core');
    const server = await startTwin(['serve', '--data', join(scratchFolder(), 'data'), '--kubeconfig', lab.kubeconfig]);
    await until('the twin', async () => (await fetch(`${server.url}/readyz`)).ok);
    for (const member of ['db-1', 'db-2', 'db-3']) {
      const { affinity } = antiAffinity('');
      affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0]!.labelSelector.matchLabels = {
        tier: 'db',
      } as any;
      await lab.workload('deployments', 'core', member, 1, { memory: '1Gi', labels: { tier: 'db' }, affinity });
      await lab.settled('core', member, 1);
    }
    expect(await layout('core', undefined, names)).toEqual([3, 0, 0]);
    await until(
      'the lesson',
      async () =>
        (await server.query('{ cluster { ignoredSchedulerPlugins } }')).cluster.ignoredSchedulerPlugins.length > 0,
    );

    const outcome = await twin('rebalance', '--apply', '--yes', '--server', server.url);

    expect([outcome.status, outcome.stderr]).toEqual([0, expect.stringContaining('2 of 2 replacements')]);
    expect(await layout('core', undefined, names)).toEqual([1, 1, 1]);
    expect(await cordoned()).toEqual([]);
    await server.stop();
  });
});

describe('a drain that does not run its course', () => {
  let home: string;
  const drain = (...more: string[]) => ['drain', home, '--apply', '--yes', '--kubeconfig', lab.kubeconfig, ...more];

  /** Returns once the old pod has been released and its slow replacement is starting. */
  async function startDrain() {
    const running = spawnTwin(drain());
    await until('a second pod', async () => (await lab.pods('shop', 'solo')).length === 2);
    return running;
  }

  async function expectRestored() {
    const [pod] = await lab.settled('shop', 'solo', 1);
    await until('the spare pod to go', async () => (await lab.pods('shop', 'solo')).length === 1);
    expect([pod.spec.nodeName, pod.metadata.ownerReferences?.length]).toEqual([home, 1]);
    expect(
      JSON.stringify([pod.metadata.annotations, (await nodes()).map(({ metadata }) => metadata.annotations)]),
    ).not.toContain('cluster-twin');
    expect(await cordoned()).toEqual([]);
  }

  beforeAll(async () => {
    lab = await startLab();
    await addNodes(['node-1', 'node-2']);
    await lab.namespace('shop');
    await lab.workload('deployments', 'shop', 'solo', 1, { startMs: 20_000 });
    home = (await lab.settled('shop', 'solo', 1))[0].spec.nodeName;
  });
  afterAll(() => lab.stop());

  test('undoes its changes when interrupted', async () => {
    const { child, ended } = await startDrain();
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ status: 1, stderr: expect.stringContaining('Interrupted') });
    await expectRestored();
  });

  test('undoes its changes when its session drops, with nowhere to write', async () => {
    const { child, ended } = await startDrain();
    child.stdout.destroy();
    child.stderr.destroy();
    const hangUps = setInterval(() => child.kill('SIGHUP'), 20);
    await ended;
    clearInterval(hangUps);
    await expectRestored();
  });

  test('is not disturbed while it lives, and is cleaned up by the next run once killed', async () => {
    const { child, ended } = await startDrain();
    child.kill('SIGSTOP');
    expect((await twin('rebalance', '--apply', '--yes')).stderr).toContain('Another run');
    child.kill('SIGKILL');
    await ended;
    const answering = (input: string) => runTwin(['rebalance', '--apply', '--kubeconfig', lab.kubeconfig], { input });
    expect((await answering('no\n')).stderr).toContain('Nothing was changed');
    expect(await cordoned()).toEqual([home]);
    expect((await answering('yes\n')).status).toBe(0);
    await expectRestored();
  });

  test('is not begun against a budget that would block for ever', async () => {
    await lab.budget('shop', 'solo', { maxUnavailable: 0 });
    expect(await runTwin(drain())).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('PodDisruptionBudget shop/solo'),
    });
    await expectRestored();
    await lab.kubectl('-n', 'shop', 'delete', 'pdb', 'solo');
  });

  test('leaves its node cordoned when the maintenance fails, or when there is none', async () => {
    const other = home === 'node-1' ? 'node-2' : 'node-1';
    const failed = await twin('drain', other, '--apply', '--yes', '--run', 'exit 7');
    expect([failed.status, failed.stderr, await cordoned()]).toEqual([1, expect.stringContaining('status 7'), [other]]);
    await lab.kubectl('uncordon', other);
    expect((await runTwin(drain())).status).toBe(0);
    expect([await cordoned(), await layout('shop', 'solo', [home, other])]).toEqual([[home], [0, 1]]);
  });
});
