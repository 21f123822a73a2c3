import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Lab, podTemplate, startLab, until } from '../support/lab/index.js';
import { cleanUp, runTwin, type Server, scratchFolder, startTwin } from '../support/twin.js';

const EDITS = '{ cluster { edits { items { subject { kind name } summary actor } } } }';
const data = scratchFolder();
let lab: Lab;
let twin: Server;

const kubectl = (line: string, ...more: string[]) => lab.kubectl('-n', 'shop', ...line.split(' '), ...more);

function apply(manager: string, object: object) {
  const path = join(lab.dir, 'applied.json');
  writeFileSync(path, JSON.stringify(object));
  return kubectl(`apply --server-side --field-manager=${manager} -f`, path);
}

const settings = (data: object) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data });

beforeAll(async () => {
  lab = await startLab();
  await lab.nodes.add('node-1');
  await lab.nodeReady('node-1');
  await lab.namespace('shop');
  const spec = { replicas: 2, selector: { matchLabels: { app: 'web' } }, template: podTemplate('web') };
  await apply('helm', { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec });
  await apply('helm', settings({ POOL: '1', MODE: 'fast' }));
  await kubectl('set env deploy/web URL=hunter2-old');
  await kubectl('set env deploy/web URL=hunter2-right');
  await lab.settled('shop', 'web', 2);
  twin = await startTwin(['serve', '--data', data, '--kubeconfig', lab.kubeconfig]);
  await until('the twin to be ready', async () => (await fetch(`${twin.url}/readyz`)).ok);
});

afterAll(async () => {
  cleanUp();
  await lab?.stop();
});

async function editsSoFar(): Promise<string[]> {
  const { items } = (await twin.query(EDITS)).cluster.edits;
  return items
    .reverse()
    .map(({ subject, summary, actor }: any) => `${subject.kind} ${subject.name}: ${summary} [${actor}]`);
}

test('each thing that kubectl does is one edit with its manager, and nothing else is', async () => {
  const steps: [() => Promise<unknown>, string][] = [
    [() => kubectl('rollout undo deploy/web'), 'Deployment web: rolled back: env URL changed (value hidden) [kubectl]'],
    [
      () => kubectl('set env deploy/web URL=hunter2-typo'),
      'Deployment web: env URL changed (value hidden) [kubectl-set]',
    ],
    [() => kubectl('scale deploy/web --replicas=3'), 'Deployment web: scaled 2 → 3 [kubectl]'],
    [() => kubectl('rollout restart deploy/web'), 'Deployment web: restarted [kubectl-rollout]'],
    [
      () => apply('helm', settings({ POOL: 'hunter2', MODE: 'fast' })),
      'ConfigMap settings: key POOL changed (value hidden) [helm]',
    ],
    [() => kubectl('patch cm/settings -p', '{"data":{"MODE":null}}'), 'ConfigMap settings: key MODE removed [null]'],
    [() => kubectl('expose deploy/web --port=80'), 'Service web: created [kubectl-expose]'],
    [() => kubectl('create quota budget --hard=pods=20'), 'ResourceQuota budget: created [kubectl-create]'],
    [() => kubectl('taint node node-1 gpu=yes:PreferNoSchedule'), 'Node node-1: taint gpu added [kubectl-taint]'],
    [() => kubectl('cordon node-1'), 'Node node-1: cordoned [kubectl]'],
    [() => kubectl('uncordon node-1'), 'Node node-1: uncordoned [null]'],
    [() => kubectl('delete namespace shop --wait=false'), 'Namespace shop: deleted, with everything in it [null]'],
  ];
  for (const [index, [act]] of steps.entries()) {
    await act();
    await until(`edit ${index + 1}`, async () => (await editsSoFar()).length > index);
  }
  const namespace = '{ cluster { object(kind: "ns", name: "shop") } }';
  await until('the namespace to be gone', async () => (await twin.query(namespace)).cluster.object === null);
  expect(await editsSoFar()).toEqual(steps.map(([, edit]) => edit));
  const { stdout } = await runTwin(['export', '--data', data]);
  expect([stdout.includes('POOL'), stdout.includes('hunter2')]).toEqual([true, false]);
});
