import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { type Step, whatIf } from '../../services/simulator/index.js';
import { templateChange } from '../../services/simulator/manifests/template-change.js';
import { antiAffinity, Script, ZONE } from '../support/script/index.js';
import { type PodOptions, podTemplate } from '../support/script/manifests.js';
import { runTwin, scratchFolder } from '../support/twin.js';

const object = (apiVersion: string, kind: string, name: string, rest: object = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop' },
  ...rest,
});
const quota = (spec: object, status?: object) => object('v1', 'ResourceQuota', 'q', { spec, status });

function workload(kind: string, spec: object, pod: PodOptions = {}, version = 2) {
  const template = podTemplate('web', pod);
  template.spec.containers[0]!.image = `registry.example/web:${version}`;
  const apiVersion = kind === 'Job' ? 'batch/v1' : 'apps/v1';
  return object(apiVersion, kind, 'web', { spec: { selector: { matchLabels: { app: 'web' } }, template, ...spec } });
}

function cluster(memory = '32Gi') {
  const script = new Script();
  for (const name of ['a', 'b']) script.node(name, { memory, zone: name });
  return script;
}

async function simulate(script: Script, ...steps: Step[]) {
  const history = await script.history();
  const simulation = whatIf(history.state, steps, undefined, (model) => history.manifestOf(model));
  const last = simulation.steps.at(-1)!;
  return { ...simulation, ...last, reasons: last.blocked.map(({ reason }) => reason).join('\n') };
}

describe('a Deployment', () => {
  test('is replaced pod by pod, and each move pairs an old pod with a new one', async () => {
    const script = cluster();
    script.deployment('web', { on: ['a', 'b'] });
    const { moves, outages, rollouts } = await simulate(script, { apply: workload('Deployment', { replicas: 2 }) });
    expect(moves.map(({ pod, to }) => [pod.name, to !== undefined]).sort()).toEqual([
      ['web-r1-0', true],
      ['web-r1-1', true],
    ]);
    expect([outages, rollouts]).toMatchObject([[], [{ ready: 2, complete: true }]]);
  });

  test('that is unchanged does not roll, and keeps a replica count that the manifest leaves out', async () => {
    const script = cluster();
    script.deployment('web', { on: ['a', 'b'] });
    expect(await simulate(script, { apply: workload('Deployment', {}, {}, 1) })).toMatchObject({
      moves: [],
      rollouts: [{ wanted: 2 }],
    });
  });

  test('whose pod was pending before is still told of', async () => {
    const script = cluster('1Gi');
    script.deployment('web', { on: ['a', 'b'], replicas: 3, memory: '1Gi' }).create();
    const { unschedulable } = await simulate(script, { apply: workload('Deployment', {}, { memory: '1Gi' }, 1) });
    expect(unschedulable).toMatchObject([{ pod: { name: 'web-r1-2' } }]);
  });

  test('deadlocks on its own anti-affinity, and goes on when a later step adds a node', async () => {
    const script = cluster();
    const pod = { spec: antiAffinity('web') };
    script.deployment('web', { on: ['a', 'b'], ...pod });
    const apply = workload('Deployment', { replicas: 2 }, pod);
    const { steps } = await simulate(script, { apply }, { addNode: { name: 'c', like: 'a' } });
    expect(steps[0]!.blocked).toMatchObject([
      { subject: { name: 'web' }, reason: expect.stringMatching(/^deadlocks/) },
    ]);
    expect(steps.map(({ rollouts, unschedulable }) => [rollouts[0]!.outdated, unschedulable.length])).toEqual([
      [2, 1],
      [0, 0],
    ]);
  });

  test('does not deadlock when its rule looks only at its own revision', async () => {
    const script = cluster();
    script.deployment('web', { on: ['a', 'b'] });
    const spec = antiAffinity('web');
    Object.assign(spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution[0]!, {
      matchLabelKeys: ['pod-template-hash'],
    });
    expect((await simulate(script, { apply: workload('Deployment', {}, { spec }) })).rollouts).toMatchObject([
      { complete: true },
    ]);
  });

  test('that is recreated has an outage', async () => {
    const script = cluster();
    script.deployment('web', { on: ['a', 'b'] });
    const { outages } = await simulate(script, { apply: workload('Deployment', { strategy: { type: 'Recreate' } }) });
    expect(outages).toMatchObject([{ name: 'web' }]);
  });

  test('preempts with a PriorityClass of the same manifests', async () => {
    const script = cluster('1Gi');
    script.deployment('batch', { on: ['a', 'b'], memory: '1Gi' });
    const urgent = object('scheduling.k8s.io/v1', 'PriorityClass', 'urgent', { value: 10 });
    const web = workload('Deployment', {}, { memory: '1Gi', spec: { priorityClassName: 'urgent' } });
    const { unschedulable, rollouts } = await simulate(script, { apply: { kind: 'List', items: [web, urgent] } });
    expect([unschedulable, rollouts]).toMatchObject([
      [{ reason: expect.stringContaining('preempted by shop/web') }],
      [{ ready: 1 }],
    ]);
  });

  test('takes the priority of a class that was not recorded from a pod that has it', async () => {
    const script = cluster('1Gi');
    script.deployment('batch', { on: ['a'], memory: '1Gi' });
    script.deployment('api', { on: ['b'], memory: '1Gi', spec: { priorityClassName: 'urgent', priority: 10 } });
    const apply = workload('Deployment', {}, { memory: '1Gi', spec: { priorityClassName: 'urgent' } });
    expect((await simulate(script, { apply })).rollouts).toMatchObject([{ ready: 1 }]);
  });

  test('may not change its selector', async () => {
    const script = cluster();
    script.deployment('web', { on: ['a'] });
    const apply = workload('Deployment', { selector: { matchLabels: { tier: 'x' } } }, { labels: { tier: 'x' } });
    expect((await simulate(script, { apply })).reasons).toContain('spec.selector cannot be changed');
  });
});

test('a StatefulSet is updated from the top down to its partition', async () => {
  const script = cluster();
  script.statefulSet('web', { on: ['a', 'b', 'a'] });
  const apply = workload('StatefulSet', { updateStrategy: { rollingUpdate: { partition: 1 } } });
  expect((await simulate(script, { apply })).moves.map(({ pod }) => pod.name)).toEqual(['web-2', 'web-1']);
});

test('a DaemonSet that no longer fits takes down one node and stalls', async () => {
  const script = cluster('1Gi');
  script.daemonSet('web', { on: ['a', 'b'] });
  const { rollouts } = await simulate(script, { apply: workload('DaemonSet', {}, { memory: '2Gi' }) });
  expect(rollouts).toMatchObject([{ wanted: 2, ready: 1, outdated: 1 }]);
});

test('a Job starts no more pods than it needs completions', async () => {
  const apply = workload('Job', { parallelism: 5, completions: 3 }, { spec: { restartPolicy: 'Never' } });
  expect((await simulate(cluster(), { apply })).moves).toHaveLength(3);
});

describe('admission', () => {
  const scale = { scale: { namespace: 'shop', workload: 'web', replicas: 6 } };
  const limits = (limit: object) =>
    object('v1', 'LimitRange', 'r', { spec: { limits: [{ type: 'Container', ...limit }] } });

  test.each<[object, number, string]>([
    [
      quota({ hard: { 'requests.cpu': '0.45' } }),
      4,
      'requested: requests.cpu=100m, used: requests.cpu=400m, limited: requests.cpu=450m',
    ],
    [quota({ hard: { pods: 5 } }, { used: { pods: 4 } }), 3, 'exceeded quota: q'],
    [quota({ hard: { pods: 2 }, scopes: ['BestEffort'] }), 6, ''],
    [quota({ hard: { pods: 2 }, scopes: ['Terminating'] }), 6, ''],
    [quota({ hard: { 'limits.cpu': 9 } }), 2, 'must specify limits.cpu for: web'],
    [limits({ min: { memory: '1Gi' } }), 2, 'minimum memory usage per Container is 1Gi, but request is 256Mi'],
    [limits({ default: { memory: '128Mi' } }), 2, 'above the limit of 128Mi'],
    [limits({ default: { cpu: 1 }, maxLimitRequestRatio: { cpu: 4 } }), 2, 'the ratio is 10'],
  ])('under %j a scale-up from 2 to 6 gives %i', async (policy, ready, reason) => {
    const script = cluster();
    script.deployment('web', { on: ['a', 'b'] });
    script.add(policy);
    const { rollouts, reasons } = await simulate(script, scale);
    expect([rollouts[0]!.ready, reasons]).toEqual([ready, reason ? expect.stringContaining(reason) : '']);
  });

  test.each<Step>([{ drain: 'a' }, { loseNodes: `${ZONE}=a` }])(
    'a full quota only delays the replacements of %j',
    async (step) => {
      const script = cluster();
      script.deployment('web', { on: ['a', 'b'] });
      script.add(quota({ hard: { pods: 2 } }));
      expect(await simulate(script, step)).toMatchObject({ moves: [{ to: 'b' }], blocked: [] });
    },
  );

  test('an overdrawn quota blocks a replacement until it is raised', async () => {
    const script = cluster();
    script.deployment('web', { on: ['a', 'b'] });
    script.add(quota({ hard: { pods: 1 } }));
    const { steps } = await simulate(script, { drain: 'a' }, { apply: quota({ hard: { pods: 2 } }) });
    expect(steps).toMatchObject([
      { moves: [], blocked: [{ subject: { name: 'web-r1-0' } }] },
      { moves: [{ to: 'b' }] },
    ]);
  });

  test('a quota on a count of objects refuses the object itself', async () => {
    const script = cluster();
    script.deployment('other', { on: ['a'] });
    script.add(quota({ hard: { 'count/deployments.apps': 1 } }));
    expect(await simulate(script, { apply: workload('Deployment', {}) })).toMatchObject({
      moves: [],
      blocked: [{ subject: { name: 'web' } }],
    });
  });
});

describe('volumes', () => {
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const database = (replicas: number) =>
    workload('StatefulSet', { replicas, volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim }] });
  const mounting = (claimName: string) => ({
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] },
  });

  function withDisks(count: number) {
    const script = cluster();
    const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
    const storage = { provisioner: 'disk.example', volumeBindingMode: 'WaitForFirstConsumer' };
    script.add({
      ...object('storage.k8s.io/v1', 'StorageClass', 'disks', storage),
      metadata: { name: 'disks', annotations },
    });
    const drivers = [{ name: 'disk.example', topologyKeys: [ZONE], allocatable: { count } }];
    for (const name of ['a', 'b'])
      script.add({ apiVersion: 'storage.k8s.io/v1', kind: 'CSINode', metadata: { name }, spec: { drivers } });
    script.add(object('v1', 'PersistentVolumeClaim', 'shared', { spec: claim }));
    return script;
  }

  test('attach limits leave a replica pending, with no caveat about volumes', async () => {
    const { unschedulable, rollouts, caveats } = await simulate(withDisks(2), { apply: database(6) });
    expect([rollouts, unschedulable]).toMatchObject([
      [{ ready: 4 }],
      [{ reason: expect.stringContaining('2 node(s) exceed max volume count') }],
    ]);
    expect(caveats.join()).not.toMatch(/volume|claim/);
  });

  test('a claim binds where its first pod goes, and then ties it there', async () => {
    const { unschedulable } = await simulate(withDisks(9), { apply: database(1) }, { drain: 'a' });
    expect(unschedulable).toMatchObject([
      { reason: expect.stringContaining("didn't match PersistentVolume's node affinity") },
    ]);
  });

  test('a surge pod cannot attach the disk that the old pod holds on another node', async () => {
    const script = withDisks(9);
    script.node('a2', { zone: 'a' });
    const versions = [2, 3].map((version) => ({ apply: workload('Deployment', {}, mounting('shared'), version) }));
    script.add({ apiVersion: 'storage.k8s.io/v1', kind: 'CSINode', metadata: { name: 'a2' }, spec: { drivers: [] } });
    expect((await simulate(script, ...versions)).reasons).toMatch(/deadlocks[\s\S]*ReadWriteOnce claim shared/);
  });

  test('a claim that does not exist leaves the pod pending', async () => {
    const { unschedulable } = await simulate(withDisks(9), { apply: workload('Deployment', {}, mounting('typo')) });
    expect(unschedulable).toMatchObject([{ reason: expect.stringContaining('"typo" not found') }]);
  });
});

test.each<[string, object, object, string]>([
  ['defaults', { dnsPolicy: 'ClusterFirst', securityContext: {} }, { hostNetwork: false, nodeSelector: null }, 'NONE'],
  ['quantities', { requests: { cpu: '500m', memory: '1Gi' } }, { requests: { cpu: 0.5, memory: '1024Mi' } }, 'NONE'],
  ['a removed field', { nodeSelector: { disk: 'ssd' } }, {}, 'CHANGED'],
  ['a hidden value', { env: [{ name: 'A', value: '[redacted]' }] }, { env: [{ name: 'A', value: '1' }] }, 'UNKNOWN'],
  [
    'a renamed variable',
    { env: [{ name: 'A', value: '[redacted]' }] },
    { env: [{ name: 'B', value: '1' }] },
    'CHANGED',
  ],
])('templates that differ in %s', (_, recorded, given, change) => {
  expect(templateChange(recorded, given)).toBe(change);
});

test.each<[unknown, string]>([
  ['text', 'not a string'],
  [{ kind: 'List', items: [] }, 'hold no object'],
  [{ kind: 'Deployment' }, 'no metadata.name'],
  [{ ...workload('Deployment', {}), apiVersion: 'app/v1' }, 'no kind "Deployment" in "app/v1"'],
  [workload('Deploymnet', {}), 'no kind "Deploymnet"'],
  [workload('Deployment', { replicas: '3' }), 'deployment/web: spec.replicas must be a whole number'],
  [workload('Deployment', { replicas: 2e9 }), 'at most 10000 pods'],
  [workload('Deployment', { selector: { matchLabels: { app: 'x' } } }), 'match the labels'],
  [workload('Deployment', {}, { memory: '2GB' }), '"2GB" is no quantity'],
  [workload('Deployment', {}, { memory: '2Gi', limit: '1Gi' }), 'above its limit'],
])('the manifest %# is an error', async (apply, message) => {
  await expect(simulate(cluster(), { apply })).rejects.toThrow(message);
});

test('the command gates what helm prints', async () => {
  const script = cluster();
  script.add(quota({ hard: { pods: 2 } }));
  script.deployment('other', { on: ['a'] });
  const recording = join(scratchFolder(), 'cluster.jsonl');
  writeFileSync(recording, script.lines.map((line) => JSON.stringify(line)).join('\n'));
  const chart = (replicas: number) => `---
# Source: shop/templates/empty.yaml
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: web}
---
# Source: shop/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: ${replicas}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web, resources: {}}]
---
apiVersion: v1
kind: Pod
metadata: {name: check, annotations: {helm.sh/hook: test}}
spec: {containers: [{name: check, image: check}]}
`;
  const gate = (input: string) =>
    runTwin(['what-if', '-n', 'shop', '-f', '-', '--fail-on', 'blocked', recording], { input });
  const [fits, exceeds] = [await gate(chart(1)), await gate(chart(2))];
  expect(fits).toMatchObject({ status: 0, stdout: expect.stringContaining('not simulated') });
  expect(exceeds).toMatchObject({ status: 3, stdout: expect.stringContaining('shop/deployment/web: 1 of 2 ready') });
});
