import { describe, expect, test } from 'vitest';
import { type ClusterState, isReady, nodeUsage } from '../../services/kube/index.js';
import { type Step, whatIf } from '../../services/simulator/index.js';
import { antiAffinity, Script, ZONE } from '../support/script/index.js';

const pod = (name: string) => ({ namespace: 'shop', name });
const readyOn = (state: ClusterState) => state.nodes().map(({ name }) => state.podsOn(name).filter(isReady).length);

async function simulate(script: Script, ...steps: Step[]) {
  const { state } = await script.history();
  const before = JSON.stringify([state.nodes(), state.pods()]);
  const simulation = whatIf(state, steps);
  expect(JSON.stringify([state.nodes(), state.pods()])).toBe(before);
  return { ...simulation, last: simulation.steps.at(-1)! };
}

function cluster(...names: string[]) {
  const script = new Script();
  script.nodes(...names);
  return script;
}

describe('drain', () => {
  test('a budget turns an outage into a delay', async () => {
    const script = cluster('a', 'b');
    script.deployment('bare', { on: ['a', 'a'] });
    script.deployment('guarded', { on: ['a', 'a'] });
    script.budget('guarded', { maxUnavailable: 1 });
    script.daemonSet('agent', { on: ['a', 'b'] });
    const { last, after } = await simulate(script, { drain: 'a' });
    expect([last.outages.map(({ name }) => name), last.blocked, readyOn(after)]).toEqual([['bare'], [], [1, 5]]);
  });

  test('blocks once a replacement cannot start and the budget is used up', async () => {
    const script = cluster('a');
    script.deployment('web', { on: ['a', 'a'] });
    script.budget('web', { minAvailable: 1 });
    const { steps } = await simulate(script, { drain: 'a' }, { addNode: { name: 'b', like: 'a' } });
    expect(steps[0]!.unschedulable.map(({ reason }) => reason)).toEqual([
      expect.stringContaining('1 node(s) were unschedulable'),
    ]);
    expect(steps[0]!.blocked.map(({ reason }) => reason)).toEqual([expect.stringContaining('1 ready, 1 needed')]);
    expect(steps[1]!.moves).toMatchObject([{ from: undefined, to: 'b' }]);
  });

  test('evicts nothing while kubectl objects to one pod, unless forced', async () => {
    const script = cluster('a', 'b');
    script.deployment('web', { on: ['a'] });
    script.deployment('cache', { on: ['a'], spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } });
    script.pod('one-off').bind('a').ready();
    const { steps } = await simulate(script, { drain: 'a' }, { forceDrain: 'a' });
    expect(steps[0]!.blocked.map(({ subject }) => subject.name)).toEqual(['cache-r1-0', 'one-off']);
    expect(steps.map(({ after }) => readyOn(after))).toEqual([
      [3, 0],
      [0, 2],
    ]);
  });

  test('never ends on a node that does not answer', async () => {
    const script = cluster('a', 'b');
    script.deployment('web', { on: ['a', 'b'] });
    script.deployment('stays', { on: ['a'], spec: { tolerations: [{ operator: 'Exists' }] } });
    const { last } = await simulate(script, { loseNodes: 'kubernetes.io/hostname=a' }, { drain: 'a' });
    expect([last.summary, last.blocked.length]).toEqual([expect.stringContaining('does not answer, never ends'), 2]);
  });

  test('a later move rests on an earlier tie', async () => {
    const script = cluster('a', 'b', 'c');
    script.deployment('web', { on: ['a', 'a'] });
    expect((await simulate(script, { drain: 'a' })).last.moves).toMatchObject([
      { to: 'b', alternatives: ['c'], certain: true },
      { to: 'c', alternatives: [], certain: false },
    ]);
  });
});

describe('evict', () => {
  test.each([
    ['deployment', 'web-r1-0', 'b'],
    ['statefulSet', 'web-0', 'a'],
  ] as const)("a %s's old pod repels its replacement, or is gone by then", async (kind, name, destination) => {
    const script = cluster('a');
    script.node('b', { memory: '2Gi' });
    script[kind]('web', { on: ['a'], spec: antiAffinity('web') });
    expect((await simulate(script, { evict: pod(name) })).last.moves).toMatchObject([{ to: destination }]);
  });

  test('a replacement that found no room takes that of the old pod', async () => {
    const script = cluster('a');
    script.deployment('web', { on: ['a'], memory: '20Gi' });
    expect((await simulate(script, { evict: pod('web-r1-0') })).last.moves).toMatchObject([{ to: 'a' }]);
  });
});

describe('loseNodes', () => {
  test('a StatefulSet waits until its pod is force-deleted', async () => {
    const script = new Script();
    for (const zone of ['a', 'b']) script.node(zone, { zone });
    script.statefulSet('db', { on: ['a'] });
    const { steps } = await simulate(script, { loseNodes: `${ZONE}=a` }, { forceDelete: pod('db-0') });
    expect(steps[0]).toMatchObject({ moves: [], blocked: [{ subject: { name: 'db-0' } }], outages: [{ name: 'db' }] });
    expect(steps[1]!.after.pod('shop', 'db-0')?.nodeName).toBe('b');
  });

  test('nothing is evicted when most of a small zone is down', async () => {
    const script = cluster('a', 'b', 'c', 'd');
    script.deployment('web', { on: ['a', 'd'] });
    const { last } = await simulate(script, { loseNodes: 'kubernetes.io/hostname!=d' });
    expect(last).toMatchObject({
      moves: [],
      outages: [],
      blocked: [{ reason: expect.stringContaining("3 of the zone's 4") }],
    });
  });
});

test('addNode brings DaemonSet pods, and removeNode replaces even those of a StatefulSet', async () => {
  const script = cluster('a');
  script.daemonSet('agent', { on: ['a'] });
  script.statefulSet('db', { on: ['a'] });
  const { after } = await simulate(
    script,
    { addNode: { name: 'b', like: 'a', labels: { pool: 'new' } } },
    { removeNode: 'a' },
  );
  expect(after.nodes().map(({ labels }) => labels)).toEqual([{ 'kubernetes.io/hostname': 'b', pool: 'new' }]);
  expect(after.pods().map(({ owner, nodeName }) => [owner?.name, nodeName])).toEqual([
    ['agent', 'b'],
    ['db', 'b'],
  ]);
});

describe('scale', () => {
  const to = (workload: string, replicas: number) => ({ scale: { namespace: 'shop', workload, replicas } });

  test('a ReplicaSet drops the unready pod, then the cheap one, then one that shares its node', async () => {
    const script = cluster('a', 'b', 'c', 'd');
    const web = script.deployment('web', { on: ['a', 'b', 'b', 'c', 'd'] });
    web.pod('d').crash();
    web.pod('c').annotate({ 'controller.kubernetes.io/pod-deletion-cost': '-5' });
    const { last } = await simulate(script, to('web', 2));
    expect([last.moves.map(({ from }) => from), last.unschedulable]).toEqual([['d', 'c', 'b'], []]);
  });

  test('a StatefulSet grows and shrinks by ordinal, from nothing too', async () => {
    const script = cluster('a');
    script.statefulSet('db', { replicas: 0 });
    const { steps } = await simulate(script, to('sts/db', 3), to('db', 1));
    expect(steps.map(({ after }) => after.pods().map(({ name }) => name))).toEqual([
      ['db-0', 'db-1', 'db-2'],
      ['db-0'],
    ]);
  });
});

describe('grow', () => {
  function measured(limit?: string) {
    const script = new Script();
    script.node('a', { memory: '4Gi' }).usage('3Gi');
    script.node('b').usage('1Gi');
    script
      .deployment('leaky', { on: ['a'], limit, spec: { priority: 100 } })
      .pod()
      .usage('1Gi');
    script
      .deployment('greedy', { on: ['a'] })
      .pod()
      .usage('1Gi');
    script
      .deployment('modest', { on: ['a'], memory: '2Gi' })
      .pod()
      .usage('1Gi');
    return script;
  }
  const growth = (memory: string, evictionThreshold = '10%') => ({
    grow: { pod: pod('leaky-r1-0'), memory, evictionThreshold },
  });

  test.each([
    ['1500Mi', []],
    ['+1Gi', ['greedy-r1-0']],
    ['3Gi', ['greedy-r1-0', 'leaky-r1-0']],
  ])('to %s, the kubelet evicts %j', async (memory, victims) => {
    const { last, after } = await simulate(measured(), growth(memory));
    expect(last.moves.map(({ pod, to }) => [pod.name, to]).sort()).toEqual(victims.map((name) => [name, 'b']));
    expect(nodeUsage(after, 'b')?.memoryBytes).toBe((1 + victims.length) * 2 ** 30);
  });

  test('the pods together may use no more than is allocatable', async () => {
    const script = new Script();
    const node = script.node('a', { memory: '8Gi' });
    node.edit(({ status }) => Object.assign(status, { allocatable: { ...status.allocatable, memory: '6Gi' } }));
    node.usage('1200Mi');
    const metadata = { annotations: { 'scheduler.alpha.kubernetes.io/critical-pod': '' } };
    script
      .deployment('leaky', { on: ['a'], metadata })
      .pod()
      .usage('1Gi');
    const evicted = async (memory: string) => (await simulate(script, growth(memory, '100Mi'))).last.moves.length;
    expect([await evicted('5900Mi'), await evicted('6500Mi')]).toEqual([0, 1]);
  });

  test('past its limit the pod is killed, and nobody is evicted', async () => {
    expect((await simulate(measured('1200Mi'), growth('3Gi'))).last).toMatchObject({
      moves: [],
      summary: expect.stringContaining('OOM-killed'),
    });
  });
});

test.each<[Step, string]>([
  [{ drain: 'x' }, 'No node "x" in the cluster at this position. It has a.'],
  [{ loseNodes: 'a' }, 'such as "kubernetes.io/hostname=a"'],
  [{ loseNodes: '' }, 'matches no node'],
  [{ evict: pod('x') }, 'No pod "x" in namespace "shop"'],
  [{ addNode: { name: 'a', like: 'a' } }, 'not a free name'],
  [{ scale: { namespace: 'shop', workload: 'web', replicas: 2_000_000_000 } }, 'from 0 to 10001'],
  [{ grow: { pod: pod('web-r1-0'), memory: '2 gigs' } }, 'no amount of memory'],
])('%j is refused', async (step, message) => {
  const script = cluster('a');
  script.deployment('web', { on: ['a'] });
  await expect(simulate(script, step)).rejects.toThrow(message);
});
