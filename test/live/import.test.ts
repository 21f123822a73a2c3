import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Store, storeOf } from '../import/support.js';
import { type Lab, startLab, until } from '../support/lab/index.js';
import { scratchFolder } from '../support/twin.js';

const POLICY = fileURLToPath(new URL('../../deploy/audit-policy.yaml', import.meta.url));
const auditLog = join(scratchFolder(), 'audit.log');
let lab: Lab;

beforeAll(async () => {
  lab = await startLab({ apiServerFlags: [`--audit-policy-file=${POLICY}`, `--audit-log-path=${auditLog}`] });
  for (const name of ['a', 'b']) await lab.nodes.add(name, { zone: `zone-${name}` });
  for (const name of ['a', 'b']) await lab.nodeReady(name);
  for (const name of ['shop', 'doomed']) await lab.namespace(name);
  const kubectl = (words: string) => lab.kubectl('-n', 'shop', ...words.split(' '));

  await lab.workload('deployments', 'shop', 'web', 2, { memory: '1.5Gi' });
  await lab.workload('statefulsets', 'shop', 'db', 2);
  await lab.workload('deployments', 'doomed', 'old', 2);
  await lab.pod('shop', 'held');
  await lab.pod('shop', 'forced');
  await lab.pod('shop', 'unplaced', { cpu: '9000' });
  await lab.service('shop', 'web');
  for (const [namespace, app] of [
    ['shop', 'web'],
    ['shop', 'db'],
    ['doomed', 'old'],
  ])
    await lab.settled(namespace!, app!, 2);

  await kubectl('patch pod held -p {"metadata":{"finalizers":["example.com/hold"]}}');
  await kubectl('delete pod held unplaced --wait=false');
  await kubectl('delete pod forced --force');
  await kubectl('delete deployment web --dry-run=server');
  await kubectl('delete service web');
  await kubectl('scale deployment web --replicas=3');
  await kubectl('drain a --pod-selector=app=web');
  await kubectl('taint node a dedicated=db:NoSchedule spot:PreferNoSchedule');
  await kubectl('delete statefulset db --cascade=foreground');
  await kubectl('delete namespace doomed');
  await lab.settled('shop', 'web', 3);
  await until('the leaving pods to go', async () => (await lab.pods()).length === 4);
});

afterAll(() => lab?.stop());

test('the audit log under the shipped policy ends where the API server is', async () => {
  const store = new Store();
  const { warnings, passedOver } = await store.paths([auditLog]);
  expect([warnings, passedOver.map(({ reason }) => reason)]).toEqual([[], ['no change to a recorded object']]);
  const { items } = JSON.parse(await lab.kubectl('get', 'ns,nodes,pods,deploy,rs,sts,svc', '-A', '-o', 'json'));
  const gist = ({ metadata, spec, status }: any) => [
    metadata.uid,
    !!metadata.deletionTimestamp,
    spec.nodeName,
    spec.replicas,
    spec.taints,
    status.phase,
  ];
  for (const kind of ['Namespace', 'Node', 'Pod', 'Deployment', 'ReplicaSet', 'StatefulSet', 'Service']) {
    const recorded = store
      .log()
      .knownOf(kind)
      .map((ref) => gist(store.log().lastVersion(ref)));
    expect(recorded.sort(), kind).toEqual(
      items
        .filter((item: any) => item.kind === kind)
        .map(gist)
        .sort(),
    );
  }
  expect((await store.ask('coverage { kinds }')).coverage.kinds).toContain('Lease');
});

test("kubectl's forms give the same nodes and requests", async () => {
  const fields =
    'nodes { items { name zone ready schedulable taints { key value effect } requested { cpuMillis memoryBytes } } }';
  const nodesFrom = async (words: string) => {
    const answer = await (await storeOf(await lab.kubectl(...words.split(' ')))).ask(fields);
    // describe sorts them.
    for (const { taints } of answer.nodes.items) taints.sort((a: any, b: any) => a.key.localeCompare(b.key));
    return answer;
  };
  const expected = await nodesFrom('get nodes,pods -A -o json');
  expect(expected.nodes.items[0]).toMatchObject({ name: 'a', schedulable: false, taints: { length: 3 } });
  for (const words of [
    'get all,nodes -A -o yaml --show-managed-fields',
    'describe nodes',
    'cluster-info dump -A -o yaml',
  ]) {
    expect(await nodesFrom(words), words).toEqual(expected);
  }
});
