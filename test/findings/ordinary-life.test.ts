import { expect, test } from 'vitest';
import { HOST, Script, spreadConstraint, ZONE } from '../support/script/index.js';
import { alarms, ever, open } from './support.js';

const CONTROL_PLANE = { taints: [{ key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' }] };

const STORIES: Record<string, (script: Script) => unknown> = {
  'a Recreate rollout with a slow start'(script) {
    script.nodes('a', 'b');
    const web = script.deployment('web', { on: ['a', 'b'], controller: { strategy: { type: 'Recreate' } } });
    script.wait(60);
    const old = web.rollOut().pods.map((pod) => pod.terminate());
    script.wait(30);
    for (const pod of old) pod.remove();
    const fresh = ['a', 'b'].map((node) => web.create().bind(node).waiting());
    script.wait(240);
    for (const pod of fresh) pod.ready();
  },
  'a first deployment that waits for an autoscaler and then starts slowly'(script) {
    script.node('a');
    script.wait(60);
    const web = script.deployment('web', { replicas: 2 });
    const pods = [web.create().unschedulable(), web.create().unschedulable()];
    script.wait(180);
    const nodes = ['b', 'c'].map((name) => script.node(name).condition('Ready', 'False'));
    script.wait(60);
    for (const [index, node] of nodes.entries()) pods[index]!.bind(node.condition('Ready', 'True').name).unready();
    script.wait(240);
    for (const pod of pods) pod.ready();
  },
  'scaling to zero, with the pods heard of first, and back'(script) {
    script.nodes('a', 'b');
    const web = script.deployment('web', { on: ['a', 'b'] });
    script.wait(60);
    for (const pod of web.pods) pod.delete();
    script.wait(2);
    web.scale(0);
    script.wait(1200);
    const pod = web.scale(1).create().bind('a').waiting();
    script.wait(200);
    pod.ready();
  },
  'a StatefulSet whose members start one by one, four minutes each'(script) {
    const nodes = script.nodes('a', 'b', 'c', 'd', 'e', 'f');
    script.wait(20);
    const database = script.statefulSet('db', { replicas: 6 });
    for (const { name } of nodes) {
      const pod = database.create().bind(name).unready();
      script.wait(240);
      pod.ready();
    }
  },
  'jobs that share a node, queue, fail and finish'(script) {
    script.nodes('a', 'b');
    script.wait(20);
    const job = script.job('report', { on: ['a', 'a', 'a'] });
    const queued = job.create().unschedulable();
    script.wait(1200);
    job.pod().finish('Failed', 'Error');
    for (const pod of [job.pod(), job.pod(), queued.bind('a').ready()]) pod.finish();
  },
  'replicas on the only worker, beside a control plane'(script) {
    script.node('worker');
    script.node('master', CONTROL_PLANE);
    for (const name of ['web', 'api', 'db', 'cache']) script.deployment(name, { on: ['worker', 'worker', 'worker'] });
  },
  'replicas that must be together'(script) {
    script.nodes('a', 'b');
    const together = [{ labelSelector: { matchLabels: { app: 'web' } }, topologyKey: HOST }];
    script.deployment('web', {
      on: ['a', 'a'],
      spec: { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: together } } },
    });
    script.deployment('pinned', { on: ['a', 'a'], spec: { nodeSelector: { [HOST]: 'a' } } });
    script.add({
      apiVersion: 'v1',
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'data', namespace: 'shop' },
      spec: { accessModes: ['ReadWriteOnce'] },
    });
    script.deployment('files', {
      on: ['a', 'a'],
      spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] },
    });
  },
  'the surge pod of a single replica'(script) {
    script.nodes('a', 'b');
    const web = script.deployment('web', { on: ['a'] });
    script.wait(20);
    const old = web.pod();
    const surge = web.rollOut().create().bind('a').unready();
    script.wait(400);
    surge.ready();
    old.delete();
  },
  'a node upgrade that moves a single replica and reboots for ten minutes'(script) {
    const [a] = script.nodes('a', 'b');
    const web = script.deployment('web', { on: ['a'] });
    const agent = script.daemonSet('agent', { on: ['a', 'b'] });
    script.wait(60);
    a.cordon();
    web.pod().delete('EvictionByEvictionAPI');
    const moved = web.create().bind('b').waiting();
    script.wait(45);
    moved.ready();
    a.freeze();
    script.wait(50);
    a.unreachable();
    script.wait(500);
    a.thaw().uncordon();
    agent.pod('a').ready();
  },
  'a spot node with half the replicas that vanishes, and is deleted two minutes later'(script) {
    const [a] = script.nodes('a', 'b', 'c');
    const web = script.deployment('web', { on: ['a', 'b'] });
    script.wait(60);
    a.freeze();
    script.wait(50);
    a.unreachable();
    script.wait(120);
    a.remove();
    script.wait(50);
    web.pod('a').delete('DeletionByPodGC');
    web.run('c');
  },
  'a soft spread constraint that is not met'(script) {
    for (const zone of ['a', 'b', 'c']) script.node(zone, { zone });
    script.deployment('web', {
      on: ['a', 'a', 'a', 'a', 'b'],
      spec: spreadConstraint('web', ZONE, { whenUnsatisfiable: 'ScheduleAnyway' }),
    });
  },
  'a new node beside pods that are spread by host'(script) {
    script.nodes('a', 'b');
    script.deployment('web', { on: ['a', 'a', 'b', 'b'], spec: spreadConstraint('web', HOST) });
    script.wait(60).node('c');
  },
  'a budget that pins a primary'(script) {
    script.nodes('a', 'b');
    script.statefulSet('db', { on: ['a'] });
    script.budget('db', { minAvailable: 1 });
  },
  'placeholders that are preempted and wait'(script) {
    script.nodes('a', 'b');
    const spare = script.deployment('spare', { on: Array(12).fill('a'), spec: { priority: -10 } });
    script.wait(60);
    for (const pod of spare.pods) {
      pod.delete('PreemptionByScheduler');
      spare.create().unschedulable();
    }
  },
  'a pod that takes its hour of grace'(script) {
    script.nodes('a', 'b');
    const database = script.statefulSet('db', { on: ['a', 'b', 'a'] });
    script.wait(60);
    const pod = database.pod().terminate(undefined, { graceSeconds: 3600 });
    script.wait(3000);
    pod.remove();
    database.run('a');
  },
  'a namespace that is deleted with all in it'(script) {
    script.nodes('a', 'b');
    const namespace = script.namespace('shop');
    const web = script.deployment('web', { on: ['a', 'b'] });
    script.wait(60);
    namespace.edit(({ metadata }) => Object.assign(metadata, { deletionTimestamp: script.stamp }));
    for (const pod of web.pods) pod.terminate();
    script.wait(35);
    for (const each of [...web.pods, web, namespace]) each.remove();
  },
};

test.each(Object.keys(STORIES))('no warning for %s', async (name) => {
  const script = new Script();
  STORIES[name]!(script);
  expect(alarms(await script.wait(1000).history())).toEqual([]);
});

test('an old OOM kill in lastState raises nothing', async () => {
  const script = new Script();
  script.node('a');
  script
    .deployment('web', { on: ['a'] })
    .pod()
    .oomKill()
    .ready();
  expect(open(await script.wait(3000).snapshot())).toEqual([]);
});

test('a blip is never reported', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b'] });
  script.wait(60);
  for (const pod of web.pods) pod.unready();
  script.wait(4);
  for (const pod of web.pods) pod.ready();
  expect(ever(await script.wait(600).history())).toEqual([]);
});
