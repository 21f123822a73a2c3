import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { definitionOf, type Lab, startLab, until } from '../support/lab/index.js';
import { cleanUp, runTwin, type Server, scratchFolder, startTwin } from '../support/twin.js';

const WIDGET = 'Widget.example.com';
const DEFINITIONS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const COVERAGE = '{ cluster { coverage { kinds namespaces omissions { kind reason } gaps { to kinds } } } }';

let lab: Lab;

beforeAll(async () => {
  lab = await startLab();
  await lab.nodes.add('node-1');
  await lab.nodeReady('node-1');
  for (const name of ['shop', 'bank', 'other']) await lab.namespace(name);
});

afterAll(async () => {
  cleanUp();
  await lab?.stop();
});

const isReady = async (twin: Server) => (await fetch(`${twin.url}/readyz`)).ok;
const coverageOf = async (twin: Server) => (await twin.query(COVERAGE)).cluster.coverage;
const findingsOf = async (twin: Server) =>
  (await twin.query('{ cluster { findings { items { kind } } } }')).cluster.findings.items;

async function serve(kubeconfig: string, ...more: string[]) {
  const data = scratchFolder();
  const twin = await startTwin(['serve', '--data', data, '--kubeconfig', kubeconfig, ...more]);
  await until('the twin to be ready', () => isReady(twin));
  return { twin, data };
}

async function objectIn(twin: Server, kind: string, name: string) {
  const question = `{ cluster { object(kind: "${kind}", namespace: "shop", name: "${name}") } }`;
  return (await twin.query(question).catch(() => undefined))?.cluster.object;
}

test('a custom resource defined after the start is recorded, beside a failing aggregated API, until it is removed', async () => {
  const { twin, data } = await serve(lab.kubeconfig, '--secret-names', '--skip-kinds', 'flowschemas,sa');
  await lab.kube.post('/apis/apiregistration.k8s.io/v1/apiservices', {
    metadata: { name: 'v1.broken.example.com' },
    spec: {
      group: 'broken.example.com',
      version: 'v1',
      groupPriorityMinimum: 100,
      versionPriority: 100,
      service: { namespace: 'shop', name: 'absent' },
    },
  });
  const create = (version: string, name: string) => {
    const widget = { apiVersion: `example.com/${version}`, kind: 'Widget', metadata: { name } };
    const path = `/apis/example.com/${version}/namespaces/shop/widgets`;
    return until(path, () => lab.kube.post(path, widget).catch(() => false));
  };
  await lab.kube.post(DEFINITIONS, definitionOf('Widget', 'v1'));
  await create('v1', 'first');
  await until('the first widget', () => objectIn(twin, 'widgets', 'first'));

  const [served] = definitionOf('Widget', 'v2').spec.versions;
  const versions = [{ ...served, name: 'v1', served: false, storage: false }, served];
  const patch = JSON.stringify({ spec: { versions } });
  await lab.kubectl('patch', 'crd', 'widgets.example.com', '--type=merge', '--patch', patch);
  await create('v2', 'second');
  const second = await until('the second widget', () => objectIn(twin, 'widgets', 'second'));
  expect(second.apiVersion).toBe('example.com/v2');

  await lab.kubectl(
    'create',
    'secret',
    'generic',
    'login',
    '-n',
    'shop',
    '--from-literal=key=hunter2',
    '--save-config',
  );
  await until('the Secret', () => objectIn(twin, 'secret', 'login'));
  await lab.kube.delete(`${DEFINITIONS}/widgets.example.com`);
  await until('the kind to go', async () => !(await coverageOf(twin)).kinds.includes(WIDGET));

  const omitted = async () => (await coverageOf(twin)).omissions.map(({ kind }: any) => kind);
  await until('the failing API', async () => (await omitted()).includes('*.broken.example.com'));
  expect(await omitted()).toEqual(expect.arrayContaining(['Endpoints', 'FlowSchema', 'ServiceAccount', 'Secret']));
  expect((await coverageOf(twin)).gaps.filter(({ to }: any) => !to)).toEqual([]);
  expect(await findingsOf(twin)).toEqual([]);
  expect(await isReady(twin)).toBe(true);
  await twin.stop();
  const { stdout } = await runTwin(['export', '--data', data]);
  expect(stdout).toContain('"login"');
  expect(stdout).not.toMatch(new RegExp(`hunter2|${btoa('hunter2')}`));
});

test('with Roles alone it follows its namespaces, raises nothing false, and says what it cannot know', async () => {
  await lab.kubectl('create', 'serviceaccount', 'twin', '-n', 'shop');
  for (const namespace of ['shop', 'bank']) {
    const resources = '--resource=pods,events,services,configmaps,deployments,replicasets';
    await lab.kubectl('create', 'role', 'twin', '-n', namespace, '--verb=list,watch', resources);
    await lab.kubectl('create', 'rolebinding', 'twin', '-n', namespace, '--role=twin', '--serviceaccount=shop:twin');
  }
  const token = await lab.kubectl('create', 'token', 'twin', '-n', 'shop');
  const cluster = { server: lab.controlPlane.server, 'certificate-authority': lab.controlPlane.caFile };
  const kubeconfig = writeKubeconfig(join(scratchFolder(), 'config'), 'team', cluster, { token });
  await lab.workload('deployments', 'shop', 'web', 2);
  await lab.settled('shop', 'web', 2);
  const { twin } = await serve(kubeconfig, '--namespace', 'shop', '--namespace', 'bank');
  for (const namespace of ['other', 'bank']) await lab.pod(namespace, 'teller');

  const pods = async () => {
    const { cluster } = await twin.query('{ cluster { pods { items { namespace health } } } }');
    return cluster.pods.items.map(({ namespace, health }: any) => `${namespace} ${health}`).sort();
  };
  await expect.poll(pods, { timeout: 120_000 }).toEqual(['bank SERVING', 'shop SERVING', 'shop SERVING']);
  expect(await findingsOf(twin)).toEqual([]);
  const coverage = await coverageOf(twin);
  expect(coverage).toMatchObject({ namespaces: ['bank', 'shop'], gaps: [] });
  expect(coverage.kinds).toEqual(['ConfigMap', 'Deployment', 'Event', 'Pod', 'ReplicaSet', 'Service']);
  expect(coverage.omissions).toContainEqual({ kind: 'Node', reason: expect.stringContaining('whole cluster') });
  const { stdout, stderr } = await runTwin(['findings', '--server', twin.url]);
  expect(stdout + stderr).toMatch(/Nodes were not recorded.*only bank and shop/s);
  await twin.stop();
});
