import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { isReady, type Lab, startLab, until } from '../../support/lab/index.js';
import { runTwin, scratchFolder } from '../../support/twin.js';
import { CLUSTER_WIDE, caseOf, nodesOf } from './cases.js';

const FIRST_SEED = Number(process.env.APPLY_FIRST_SEED ?? 0);
const CASES = Array.from({ length: 20 }, (_, at) => caseOf(FIRST_SEED + at));
const DUMPED = 'ns,no,po,deploy,rs,sts,ds,quota,limits,pc,sc,csinodes,pv,pvc';
/** A forecast that a rollout merely passes through must not count, so the cluster has to stay as it is this long. */
const QUIET_MS = 6000;

let lab: Lab;
let forecast: any;
let actual: Map<string, object>;
const folder = scratchFolder();

function fileOf(name: string, items: object[]) {
  writeFileSync(join(folder, name), JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return join(folder, name);
}

function foretold(namespace: string) {
  const { ready, outdated } = forecast.rollouts.find(({ workload }: any) => workload.namespace === namespace);
  const pending = forecast.unschedulable.filter(({ pod }: any) => pod.namespace === namespace).length;
  // A busy quota controller can let one pod too many through, which then waits for room.
  const isRefused = forecast.blocked.some(
    ({ subject, reason }: any) => subject.namespace === namespace && /quota/.test(reason),
  );
  return isRefused ? { ready, outdated } : { ready, outdated, pending };
}

function observed(pods: any[], { namespace, manifest }: (typeof CASES)[number]) {
  const all = pods.filter(({ metadata }) => metadata.namespace === namespace);
  const own = all.filter(({ metadata }) => metadata.labels.app === 'app');
  const { image } = manifest.spec.template.spec.containers[0];
  return {
    ready: own.filter(isReady).length,
    outdated: own.filter(({ spec }) => spec.containers[0].image !== image).length,
    pending: all.filter(({ spec }) => !spec.nodeName).length,
  };
}

/** A controller that a quota has refused backs off for minutes. Any write makes it look again. */
async function nudgeControllers() {
  for (const plural of ['replicasets', 'statefulsets', 'daemonsets'])
    for (const { metadata, spec, status } of (await lab.kube.get(`/apis/apps/v1/${plural}`)).items) {
      if (plural === 'replicasets' && status.replicas >= spec.replicas) continue;
      const path = `/apis/apps/v1/namespaces/${metadata.namespace}/${plural}/${metadata.name}`;
      await lab.kube.patch(path, { metadata: { labels: { nudged: String(Date.now()) } } });
    }
}

async function podsAtRest() {
  let last = { spelling: '', sinceMs: 0, nudgedMs: 0 };
  return until(
    'the cluster to come to rest',
    async () => {
      if (Date.now() - last.nudgedMs > QUIET_MS / 4) await nudgeControllers().then(() => (last.nudgedMs = Date.now()));
      const pods = await lab.pods();
      const spelling = pods.map((pod) => `${pod.metadata.uid} ${isReady(pod)}`).join();
      const isJudged = (pod: any) => !pod.spec.nodeName && pod.status.conditions?.length > 0;
      if (spelling !== last.spelling || !pods.every((pod) => isReady(pod) || isJudged(pod)))
        last = { ...last, spelling, sinceMs: Date.now() };
      return Date.now() - last.sinceMs > QUIET_MS && pods;
    },
    300_000,
  );
}

beforeAll(async () => {
  lab = await startLab();
  await Promise.all(
    CASES.map(async ({ namespace, nodeMemory }) => {
      await lab.namespace(namespace);
      for (const name of nodesOf(namespace))
        await lab.nodes.add(name, { memory: nodeMemory, labels: { pool: namespace } });
      for (const name of nodesOf(namespace)) await lab.nodeReady(name);
    }),
  );
  await lab.kubectl(
    'apply',
    '-f',
    fileOf(
      'running.json',
      CASES.flatMap(({ running }) => running),
    ),
  );
  await podsAtRest();
  // Only now: a quota is also charged for a creation that then fails, and stays too full until it is counted again.
  await lab.kubectl(
    'create',
    '-f',
    fileOf('policies.json', [...CLUSTER_WIDE, ...CASES.flatMap(({ policies }) => policies)]),
  );
  await until('the quotas', async () =>
    (await lab.kube.get('/api/v1/resourcequotas')).items.every(({ status }: any) => status.used),
  );
  writeFileSync(join(folder, 'dump.json'), await lab.kubectl('get', DUMPED, '-A', '-o', 'json'));
  const manifests = fileOf(
    'manifests.json',
    CASES.map(({ manifest }) => manifest),
  );
  const { stdout, stderr } = await runTwin(['what-if', '-f', manifests, '-o', 'json', join(folder, 'dump.json')]);
  expect(stdout, stderr).not.toBe('');
  [forecast] = JSON.parse(stdout).steps;
  await lab.kubectl('apply', '-f', manifests);
  const pods = await podsAtRest();
  actual = new Map(CASES.map((each) => [each.namespace, observed(pods, each)]));
}, 600_000);

afterAll(() => lab.stop());

test.each(CASES)('$namespace: a $manifest.kind ends as foretold', ({ namespace }) => {
  expect(actual.get(namespace)).toMatchObject(foretold(namespace));
});

test('the cases hold rollouts that finish, that a quota stops and that find no room', () => {
  expect(forecast.rollouts.some(({ complete }: any) => complete)).toBe(true);
  expect(forecast.blocked.some(({ reason }: any) => reason.includes('exceeded quota'))).toBe(true);
  expect(forecast.unschedulable).not.toEqual([]);
});

test('the manifests of what runs, applied again, start no rollout', async () => {
  const again = fileOf(
    'again.json',
    CASES.flatMap(({ running }) => running),
  );
  const { stdout } = await runTwin(['what-if', '-f', again, '-o', 'json', join(folder, 'dump.json')]);
  expect(JSON.parse(stdout).steps[0]).toMatchObject({ moves: [], blocked: [] });
});
