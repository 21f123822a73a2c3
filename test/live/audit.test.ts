import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Store } from '../import/support.js';
import { writeKubeconfig } from '../support/kubeconfig.js';
import { isReady, type Lab, startLab, until } from '../support/lab/index.js';
import { runTwin, scratchFolder, startTwin } from '../support/twin.js';
import { freePorts } from '../support/waiting.js';

/** The levels that EKS gives. The lab's kubelets have no user of their own, so its rule for them holds for everyone. */
const POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', resources: [{ group: '', resources: ['events'] }] },
    { level: 'Request', resources: [{ group: '', resources: ['nodes/status', 'pods/status'] }] },
    { level: 'Request', verbs: ['deletecollection', 'get', 'list', 'watch'] },
    { level: 'Metadata', resources: [{ group: '', resources: ['secrets', 'configmaps'] }] },
    { level: 'RequestResponse', resources: ['', 'apps', 'batch', 'policy'].map((group) => ({ group })) },
    { level: 'Metadata' },
  ],
};
const folder = scratchFolder();
const path = (name: string) => join(folder, name);
let lab: Lab;

beforeAll(async () => {
  const [port] = await freePorts(1);
  writeFileSync(path('policy'), JSON.stringify(POLICY));
  writeFileSync(path('token'), 'audit-token-of-the-lab\n');
  const webhook = { server: `https://127.0.0.1:${port}/audit/lab`, 'insecure-skip-tls-verify': true };
  writeKubeconfig(path('webhook'), 'twin', webhook, { token: 'audit-token-of-the-lab' });
  lab = await startLab({
    apiServerFlags: [
      `--audit-policy-file=${path('policy')}`,
      `--audit-log-path=${path('audit.log')}`,
      `--audit-webhook-config-file=${path('webhook')}`,
      '--audit-webhook-batch-max-wait=300ms',
      '--audit-webhook-initial-backoff=100ms',
    ],
  });
  const { caFile } = lab.controlPlane;
  await startTwin([
    ...['serve', '--kubeconfig', lab.kubeconfig, '--data', path('data'), '--port', `${port}`],
    ...['--tls-cert', caFile, '--tls-key', caFile.replace(/crt$/, 'key'), '--audit-token-file', path('token')],
  ]);
  await lab.nodes.add('a', {});
  await lab.nodeReady('a');
  for (const name of ['shop', 'doomed']) await lab.namespace(name);
  await lab.workload('deployments', 'shop', 'web', 2);
  await lab.workload('deployments', 'doomed', 'old', 1);
  await lab.pod('shop', 'unplaced', { cpu: '9000' });
  await lab.kubectl('-n', 'shop', 'create', 'configmap', 'settings', '--from-literal=a=1');
  await lab.settled('shop', 'web', 2);
  await lab.settled('doomed', 'old', 1);
});

afterAll(() => lab?.stop());

const ask = async (fields: string) =>
  JSON.parse((await runTwin(['query', `{ cluster { ${fields} } }`, '--data', path('data')])).stdout || '{}').data
    ?.cluster;

test('the webhook names the user of each edit, at any level, and stores no body', async () => {
  await until('the first list', async () => (await ask('blindSpots'))?.blindSpots.length === 0, 120_000);
  const as = (user: string, words: string) =>
    lab.kubectl('-n', 'shop', `--as=${user}`, '--as-group=system:masters', ...words.split(' '));
  await as('dana', 'scale deployment web --replicas=3');
  await as('lee', 'patch configmap settings -p {"data":{"a":"hunter2"}}');
  await as('kim', 'delete namespace doomed --wait=false');
  await lab.kubectl('-n', 'shop', 'create', 'secret', 'generic', 'unlisted-name', '--from-literal=a=hunter2');
  await lab.kubectl('label', 'node', 'a', 'pool=web');

  const users = async () => {
    const { items } = (await ask('edits { items { type user subject { name } } }')).edits;
    const newest = ['web', 'settings', 'doomed', 'a'].map((name) =>
      items.find(({ type, subject }: any) => subject.name === name && type !== 'ADDED'),
    );
    return newest.every((edit) => edit?.user) && newest.map(({ user }) => user);
  };
  expect(await until('the users', users, 120_000)).toEqual([
    'dana (impersonated by admin)',
    'lee (impersonated by admin)',
    'kim (impersonated by admin)',
    'admin',
  ]);
  const { stdout } = await runTwin(['export', '--data', path('data')]);
  expect(stdout).toContain('"type":"REQUEST"');
  expect(stdout).not.toMatch(/hunter2|unlisted-name/);
});

test("a log under a policy like EKS's gives the API server's own pod listing", async () => {
  await lab.kubectl('delete', 'namespace', 'doomed', '--ignore-not-found');
  await lab.kubectl('-n', 'shop', 'scale', 'deployment', 'web', '--replicas=3');
  const [evicted] = await lab.settled('shop', 'web', 3);
  const { name } = evicted.metadata;
  await lab.kube.post(`/api/v1/namespaces/shop/pods/${name}/eviction`, {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name },
  });
  await until('the evicted pod to go', async () => (await lab.pods()).every(({ metadata }) => metadata.name !== name));
  await lab.settled('shop', 'web', 3);

  const gist = (pod: any) => [
    pod.metadata.uid,
    pod.spec.nodeName,
    pod.status.phase,
    isReady(pod),
    pod.status.containerStatuses?.map(({ name, ready, restartCount, state }: any) => [
      name,
      ready,
      restartCount,
      state,
    ]),
  ];
  const expected = (await lab.pods()).map(gist).sort();
  const store = new Store();
  await store.paths([path('audit.log')]);
  const log = store.log();
  expect(expected).toHaveLength(4);
  expect(
    log
      .knownOf('Pod')
      .map((ref) => gist(log.lastVersion(ref)))
      .sort(),
  ).toEqual(expected);
  expect((await store.ask('coverage { kinds }')).coverage.kinds).toContain('Lease');
});
