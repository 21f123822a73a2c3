import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { ApiClient, findClusters } from '../../services/ingester/index.js';
import { call, graphqlRequest } from '../support/http.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { type Lab, startLab, until } from '../support/lab/index.js';
import { condaProgram } from '../support/lab/programs.js';
import { cleanUp, runTwin, scratchFolder, startTwin } from '../support/twin.js';

const CHART = fileURLToPath(new URL('../../deploy/helm', import.meta.url));
const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' };
const FLEET = ['--set=clusterName=prod-eu', '--set=kafka.brokers={kafka-0:9092,kafka-1:9092}'];

let lab: Lab;

async function helm(...words: string[]) {
  const program = condaProgram('helm', { variable: 'HELM_BIN', prefix: 'helm', packages: 'kubernetes-helm' });
  const env = { HOME: lab.dir, KUBECONFIG: lab.kubeconfig };
  return (await promisify(execFile)(program, [...words, '--namespace=twin'], { env })).stdout;
}

async function rendered(...values: string[]): Promise<any[]> {
  return parseAllDocuments(await helm('template', 'twin', CHART, ...values)).map((document) => document.toJS());
}

const podNamed = (prefix: string) =>
  until(`the pod ${prefix}`, async () => (await lab.pods('twin')).find((pod) => pod.metadata.name.startsWith(prefix)));

/** The container's arguments, with its volumes laid out under a scratch folder, and its address left to the test. */
async function argumentsOf(pod: any): Promise<string[]> {
  const root = scratchFolder();
  const [{ args, volumeMounts }] = pod.spec.containers;
  for (const { name, mountPath } of volumeMounts) {
    const { configMap, secret } = pod.spec.volumes.find((volume: any) => volume.name === name);
    const source = configMap ? `configmaps/${configMap.name}` : secret && `secrets/${secret.secretName}`;
    const { data = {} } = source ? await lab.kube.get(`/api/v1/namespaces/twin/${source}`) : {};
    for (const [key, value] of Object.entries<string>(data)) {
      const path = join(root, mountPath, key);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, value, secret ? 'base64' : 'utf8');
    }
  }
  return args
    .filter((word: string) => !/^--(host|port)=/.test(word))
    .map((word: string) => word.replace('=/', `=${root}/`));
}

beforeAll(async () => {
  lab = await startLab();
  await lab.nodes.add('node-1');
  await lab.kube.post('/api/v1/namespaces', { metadata: { name: 'twin', labels: RESTRICTED } });
  await helm('install', 'twin', CHART, '--set=clusterName=prod', '--set=config.retentionAge=14d');
});

afterAll(async () => {
  cleanUp();
  await lab?.stop();
});

test('the chart has the version of the package', () => {
  const { version } = JSON.parse(readFileSync(join(CHART, '../../package.json'), 'utf8'));
  expect(parse(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'))).toMatchObject({ version, appVersion: version });
});

test('its own roles only list and watch, and for some namespaces it makes nothing cluster-wide', async () => {
  const verbs = (await rendered()).flatMap(({ rules = [] }) => rules.flatMap((rule: any) => rule.verbs));
  expect(new Set(verbs)).toEqual(new Set(['list', 'watch']));
  const extra = { apiGroups: ['example.com'], resources: ['*'], verbs: ['list', 'watch'] };
  const objects = await rendered(
    '--set=namespaces={shop,bank}',
    `--set-json=rbac.extraRules=[${JSON.stringify(extra)}]`,
  );
  const grants = objects.filter(({ kind }) => kind.includes('Role'));
  expect(new Set(grants.map(({ metadata }) => metadata.namespace))).toEqual(new Set(['shop', 'bank']));
  expect(grants.find(({ kind }) => kind === 'Role').rules).toContainEqual(extra);
  const { spec } = objects.find(({ kind }) => kind === 'StatefulSet').spec.template;
  expect(spec.containers[0].args).toContain('--namespace=shop,bank');
});

test("the twin runs with its pod's arguments and only its service account, which cannot write or read Secrets", async () => {
  const pod = await podNamed('twin-0');
  const { server, caFile } = lab.controlPlane;
  const token = await lab.kubectl('create', 'token', pod.spec.serviceAccountName, '--namespace=twin');
  const cluster = { server, 'certificate-authority': caFile };
  const kubeconfig = writeKubeconfig(join(scratchFolder(), 'config'), 'account', cluster, { token });
  const twin = await startTwin([...(await argumentsOf(pod)), '--kubeconfig', kubeconfig]);
  await until('readiness', async () => (await fetch(twin.url + pod.spec.containers[0].readinessProbe.httpGet.path)).ok);

  const { data } = await lab.kube.get('/api/v1/namespaces/twin/secrets/twin');
  const question = [
    'query',
    '{ cluster { name nodes { totalCount } coverage { kinds omissions { kind reason } gaps { reason } } } }',
    '--server',
    twin.url,
  ];
  const { stdout } = await runTwin(question, { env: { TWIN_TOKEN: atob(data.token) } });
  const answer = JSON.parse(stdout).data.cluster;
  expect(answer).toMatchObject({ name: 'prod', nodes: { totalCount: 1 }, coverage: { gaps: [] } });
  expect(answer.coverage.kinds).toEqual(expect.arrayContaining(['Pod', 'Node', 'Lease']));
  const omissions = async () => {
    const { stdout } = await runTwin(question, { env: { TWIN_TOKEN: atob(data.token) } });
    return JSON.stringify(JSON.parse(stdout).data.cluster.coverage.omissions);
  };
  await expect.poll(omissions, { timeout: 120_000 }).not.toMatch(/not allowed|not been listed|has not told/);
  expect(await runTwin(question)).toMatchObject({ status: 1 });
  await twin.stop();

  const account = new ApiClient((await findClusters({ kubeconfig }))[0]!);
  for (const attempt of [
    () => account.get('/api/v1/secrets'),
    () => account.get('/api/v1/namespaces/twin/secrets/twin'),
    () => account.patch('/api/v1/nodes/node-1', { spec: { unschedulable: true } }),
    () => account.delete('/api/v1/namespaces/twin/pods/twin-0'),
    () => account.post('/api/v1/namespaces/twin/pods/twin-0/eviction', { metadata: { name: 'twin-0' } }),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ status: 403 });
  }
});

test("with the values for access, it takes the cluster's tokens, named ones and a proxy's users", async () => {
  await lab.kubectl('create', 'secret', 'generic', 'proxy', '--from-literal=secret=sesame', '--namespace=twin');
  await lab.kubectl('create', 'rolebinding', 'view', '--clusterrole=view', '--user=ada', '--namespace=twin');
  const callers = [{ name: 'ci', sha256: hash('sha256', 'ci-token'), namespaces: ['default'] }];
  const auth = { kubernetes: true, callers, proxy: { existingSecret: 'proxy' }, accessLog: true };
  await helm('install', 'teams', CHART, `--set-json=auth=${JSON.stringify(auth)}`, '--set=dashboard.enabled=true');
  const token = await lab.kubectl('create', 'token', 'teams', '--namespace=twin');
  const cluster = { server: lab.controlPlane.server, 'certificate-authority': lab.controlPlane.caFile };
  const kubeconfig = writeKubeconfig(join(scratchFolder(), 'config'), 'account', cluster, { token });
  const twin = await startTwin([...(await argumentsOf(await podNamed('teams-0'))), '--kubeconfig', kubeconfig]);
  await until('readiness', async () => (await fetch(`${twin.url}/readyz`)).ok);
  const viewerWith = async (headers: object) =>
    JSON.parse(
      (await call(`${twin.url}/graphql`, graphqlRequest('{ viewer { name clusters { namespaces } } }', headers))).text,
    ).data.viewer;
  expect([
    await viewerWith({ authorization: `Bearer ${token.trim()}` }),
    await viewerWith({ authorization: 'Bearer ci-token' }),
    await viewerWith({ 'x-twin-proxy-secret': 'sesame', 'x-forwarded-user': 'ada' }),
  ]).toEqual([
    { name: 'system:serviceaccount:twin:teams', clusters: [{ namespaces: null }] },
    { name: 'ci', clusters: [{ namespaces: ['default'] }] },
    { name: 'ada', clusters: [{ namespaces: ['twin'] }] },
  ]);
  expect((await twin.stop()).stdout).toContain('"caller":"ada"');
  const { data, metadata } = await lab.kube.get('/api/v1/namespaces/twin/configmaps/teams-dashboard');
  expect([metadata.labels.grafana_dashboard, JSON.parse(data['cluster-twin.json']).uid]).toEqual(['1', 'cluster-twin']);
});

test('an upgrade keeps the token', async () => {
  const secret = async () => (await lab.kube.get('/api/v1/namespaces/twin/secrets/twin')).data;
  const before = await secret();
  await helm('upgrade', 'twin', CHART, '--reuse-values', '--set=config.retentionAge=7d');
  expect(await secret()).toEqual(before);
});

test('with Kafka, the API server admits an ingester and replicas, and only the ingester has credentials', async () => {
  const more = ['--set=server.replicas=2', '--set=secrets={sasl}', '--set=tls.existingSecret=certificate'];
  await helm('install', 'fleet', CHART, ...FLEET, ...more);
  const [ingester, replica] = [await podNamed('fleet-ingester-'), await podNamed('fleet-1')];
  expect([ingester, replica].map(({ spec }) => spec.automountServiceAccountToken)).toEqual([true, false]);
  for (const { spec } of [ingester, replica]) {
    const [command, ...flags] = spec.containers[0].args;
    const { stdout: help } = await runTwin([command, '--help']);
    expect(flags).toContain('--kafka=kafka-0:9092,kafka-1:9092');
    for (const flag of flags) expect(help).toContain(`${flag.split('=')[0]} <`);
  }
});

test('each half renders alone, and values that cannot work are refused', async () => {
  const kindsWith = async (value: string) => (await rendered(...FLEET, value)).map(({ kind }) => kind);
  expect(await kindsWith('--set=ingester.enabled=false')).not.toContain('ClusterRole');
  expect(await kindsWith('--set=server.enabled=false')).not.toContain('StatefulSet');
  await expect(rendered('--set=server.replicas=2')).rejects.toThrow(/exactly one server/);
  await expect(rendered(...FLEET, '--set=auth.kubernetes=true')).rejects.toThrow(/use auth.callers/);
  await expect(rendered(FLEET[1]!)).rejects.toThrow(/set clusterName/);
});
