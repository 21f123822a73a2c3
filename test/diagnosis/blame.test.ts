import { expect, test } from 'vitest';
import { Script } from '../support/script/index.js';
import { SPEC, stage } from './stage.js';
import { blamed, why } from './support.js';

const crashing = (web: ReturnType<typeof stage>['web']) => web.create().bind('a').unready().crash();

test('the edit that planted a fault goes before the scale-up that brought it out', async () => {
  const { script, web, set } = stage();
  set({ POOL: '0' });
  script.wait(7200);
  crashing(web.scale(3));
  expect(blamed(why(await script.wait(30).history(), 'deploy/web'))).toEqual(['ConfigMap/settings', 'Deployment/web']);
});

test('an edit after which a pod started well is not called the cause', async () => {
  const { script, web, set } = stage();
  set({ THEME: 'light' });
  script.wait(60);
  web.scale(3).run('b');
  script.wait(600);
  crashing(web.scale(4));
  const diagnosis = why(await script.wait(30).history(), 'deploy/web');
  expect(diagnosis.suspects.map(({ role }) => role)).toEqual(['TRIGGER', 'DOUBTFUL']);
  expect(diagnosis.summary).toContain('no recorded edit explains it');
  expect(diagnosis.remedy).not.toMatch(/undo|back/);
});

test('an edit made after the failure began is no suspect', async () => {
  const { script, web, set } = stage();
  script.wait(600);
  web.pod().crash();
  script.wait(60);
  set({ THEME: 'light' });
  expect(why(await script.wait(30).history(), 'deploy/web')).toMatchObject({ verdict: 'FAILING', suspects: [] });
});

test('a second revision that fails alike leaves the blame with the first', async () => {
  const { script, web, set } = stage();
  set({ POOL: '0' });
  script.wait(30);
  const first = crashing(web.scale(3));
  script.wait(60);
  web.rollOut();
  first.delete();
  crashing(web);
  expect(blamed(why(await script.wait(30).history(), 'deploy/web'))[0]).toBe('ConfigMap/settings');
});

test('a key that the pods do not read is no suspect', async () => {
  const env = [{ name: 'POOL', valueFrom: { configMapKeyRef: { name: 'settings', key: 'POOL' } } }];
  const { script, web, set } = stage({ containers: [{ name: 'web', image: 'web:1', env }] });
  set({ POOL: '0' });
  script.wait(30);
  set({ THEME: 'light' });
  crashing(web.scale(3));
  const { suspects } = why(await script.wait(30).history(), 'deploy/web');
  expect(suspects.map(({ edit }) => edit.summary)).toEqual([expect.stringContaining('POOL'), 'scaled 2 → 3']);
});

test('a missing ConfigMap is found with no message that names it, and is told while the old pods live', async () => {
  const { script, web, settings } = stage({ ...SPEC, volumes: [{ name: 'config', configMap: { name: 'settings' } }] });
  settings.remove();
  expect(why(await script.wait(30).history(), 'deploy/web')).toMatchObject({
    verdict: 'HEALTHY',
    summary: expect.stringContaining('the next pod may not start'),
  });
  web.scale(3).create().bind('a').waiting();
  const diagnosis = why(await script.wait(30).history(), 'deploy/web');
  expect([diagnosis.verdict, blamed(diagnosis)[0]]).toEqual(['FAILING', 'ConfigMap/settings']);
});

test('a healthy answer lists a new policy that selects its pods, and none that does not', async () => {
  const { script } = stage();
  for (const app of ['web', 'other'])
    script.add({
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { namespace: 'shop', name: `deny-${app}` },
      spec: { podSelector: { matchLabels: { app } } },
    });
  const { verdict, recentEdits, checked } = why(await script.wait(30).history(), 'deploy/web');
  expect([verdict, checked.length > 0]).toEqual(['HEALTHY', true]);
  expect(
    recentEdits.filter(({ subject }) => subject.kind === 'NetworkPolicy').map(({ subject }) => subject.name),
  ).toEqual(['deny-web']);
});

test('an owner that is only named is judged by its pods', async () => {
  const script = new Script();
  script.node('a');
  const ownerReferences = [
    { apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', name: 'canary', uid: 'canary', controller: true },
  ];
  const pod = script.wait(20).pod('canary-1', { metadata: { ownerReferences } }).bind('a').ready();
  expect(why(await script.wait(120).history(), 'rollout/canary').verdict).toBe('HEALTHY');
  pod.crash();
  expect(why(await script.wait(5).history(), 'rollout/canary')).toMatchObject({
    verdict: 'FAILING',
    summary: expect.stringContaining('crash loop'),
  });
});

test('what looks well during a gap is UNKNOWN', async () => {
  const { script } = stage();
  script.note({ type: 'GAP', from: script.time, kinds: ['Pod'], reason: 'connection refused' });
  expect(why(await script.wait(5).history(), 'deploy/web')).toMatchObject({
    verdict: 'UNKNOWN',
    summary: expect.stringContaining('connection refused'),
  });
});

test('a deleted pod says how it went', async () => {
  const { script, nodes, web } = stage();
  nodes[0].cordon();
  const pod = web.pod('a').delete('EvictionByEvictionAPI');
  web.run('b');
  expect(why(await script.wait(30).history(), `pod/${pod.name}`)).toMatchObject({
    verdict: 'GONE',
    summary: expect.stringMatching(/drain of a.*2 of 2 pods ready/),
  });
});

test.each([
  ['Failed', 'FAILING'],
  ['Succeeded', 'HEALTHY'],
])('a Job that is only named, and whose pod has %s, is %s', async (phase, verdict) => {
  const script = new Script();
  script.node('a');
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name: 'load', uid: 'load', controller: true }];
  script
    .pod('load-1', { metadata: { ownerReferences }, spec: { restartPolicy: 'Never' } })
    .bind('a')
    .finish(phase, 'Error');
  expect(why(await script.wait(30).history(), 'job/load').verdict).toBe(verdict);
});

test('an image that pods have run is not blamed, or undone, when its registry fails', async () => {
  const { script, web, ask } = stage();
  const old = web.pods;
  web.rollOut().run('a');
  web.run('b');
  for (const pod of old) pod.delete();
  script.wait(900);
  web.scale(3).create().bind('a').waiting('ErrImagePull', '429 Too Many Requests');
  const { verdict, suspects, remedy } = await ask('deploy/web');
  expect([verdict, suspects.filter(({ role }) => role === 'CAUSE')]).toEqual(['FAILING', []]);
  expect(remedy).not.toContain('undo');
});

test.each([
  [60, 'CAUSE'],
  [7200, 'DOUBTFUL'],
])('a policy under which the pods served for %i s is %s', async (seconds, role) => {
  const { script, web, ask } = stage();
  script.add({
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { namespace: 'shop', name: 'deny' },
    spec: { podSelector: {} },
  });
  script.wait(seconds);
  web.pod().unready();
  expect((await ask('deploy/web')).suspects.map((each) => each.role)).toEqual([role]);
});

test('what only reaches new pods is not blamed for the failure of an older one', async () => {
  const { script, ask } = stage();
  const db = script.statefulSet('db', {
    on: ['a'],
    limit: '1Gi',
    controller: { updateStrategy: { type: 'OnDelete' } },
  });
  script.wait(300).add({
    apiVersion: 'v1',
    kind: 'LimitRange',
    metadata: { namespace: 'shop', name: 'defaults' },
    spec: { limits: [{ type: 'Container', default: { memory: '64Mi' } }] },
  });
  db.edit(({ spec }) => Object.assign(spec.template.spec.containers[0], { image: 'db:2' }));
  script.wait(60);
  db.pod().oomKill();
  expect(await ask('sts/db')).toMatchObject({ verdict: 'FAILING', suspects: [] });
});

test('behind a ConfigMap that an operator writes is the resource that it writes from', async () => {
  const { script, settings, set, web, ask } = stage();
  const metadata = { namespace: 'shop', name: 'front' };
  const site = script.add({ apiVersion: 'example.com/v1', kind: 'Site', metadata, spec: { pool: 1 } });
  settings.edit((manifest) => Object.assign(manifest.metadata, { ownerReferences: [site.ownerReference] }));
  script.wait(60);
  site.edit(({ spec }) => Object.assign(spec, { pool: 0 }));
  set({ POOL: '0' });
  script.wait(30);
  crashing(web.scale(3));
  expect(blamed(await ask('deploy/web'))[0]).toBe('Site/front');
});

test('the deletion of a pod is not why it cannot go', async () => {
  const { script, ask } = stage();
  const pod = script
    .pod('backup', { metadata: { finalizers: ['example.com/hold'] } })
    .bind('a')
    .ready();
  script.wait(30);
  pod.terminate();
  expect(await ask('pod/backup', 300)).toMatchObject({ verdict: 'FAILING', suspects: [] });
});

test.each([
  { wasRelabelled: false, suspects: ['Node/gpu'] },
  { wasRelabelled: true, suspects: [] },
])('a deletion takes a node from a DaemonSet only if it still had it: %o', async ({ wasRelabelled, suspects }) => {
  const { script, ask } = stage();
  const node = script.node('gpu').label({ pool: 'gpu' });
  script.daemonSet('agent', { on: [], spec: { ...SPEC, nodeSelector: { pool: 'gpu' } } });
  script.wait(600);
  if (wasRelabelled) node.label({ pool: 'spare' });
  script.wait(600);
  node.remove();
  const diagnosis = await ask('ds/agent');
  expect(diagnosis.verdict).toBe('IDLE');
  expect(blamed(diagnosis).filter((name) => name.startsWith('Node/'))).toEqual(suspects);
});

test('pods with other needs get other obstacles from one history', async () => {
  const { script } = stage();
  for (const disk of ['ssd', 'tape'])
    script
      .deployment(disk, { on: [], spec: { ...SPEC, nodeSelector: { disk } } })
      .scale(1)
      .create()
      .unschedulable("0/2 nodes are available: 2 node(s) didn't match Pod's node affinity/selector.");
  const history = await script.wait(60).history();
  for (const disk of ['ssd', 'tape'])
    expect(why(history, `deploy/${disk}`).summary).toContain(`no node has the label disk=${disk}`);
});
