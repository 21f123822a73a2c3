import { describe, expect, test } from 'vitest';
import type { ClusterState } from '../../services/kube/index.js';
import { balance, drainPlan, GUARD_TAINT, guardVerdicts, rebalancePlan } from '../../services/planner/index.js';
import { antiAffinity, Script } from '../support/script/index.js';
import { steps } from './state.js';

const stateOf = async (script: Script) => (await script.history()).state;
const layout = (state: ClusterState) => state.nodes().map(({ name }) => state.podsOn(name).length);

function cluster(...names: string[]) {
  const script = new Script();
  script.nodes(...names);
  return script;
}

describe('an overloaded node beside an empty one', () => {
  const annotated = (annotations: object) => ({ metadata: { annotations } });
  const emptyDir = { spec: { volumes: [{ name: 'tmp', emptyDir: {} }] } };
  const claim = { spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'unrecorded' } }] } };

  async function planFor(options: object, wishes = {}) {
    const script = new Script();
    for (const zone of ['a', 'b']) script.node(zone, { zone });
    script.deployment('web', { on: ['a', 'a'], memory: '15Gi', ...options });
    return rebalancePlan(await stateOf(script), { goals: ['LOAD'], ...wishes });
  }

  test.each([
    [annotated({ 'descheduler.alpha.kubernetes.io/prefer-no-eviction': '' }), 'opts out'],
    [annotated({ 'karpenter.sh/do-not-disrupt': 'true' }), 'opts out'],
    [{ spec: { priority: 2_000_000_000 } }, 'system-critical'],
    [{ spec: { schedulerName: 'volcano' } }, 'cannot be predicted'],
    [emptyDir, 'keeps data on its node'],
    [claim, 'fits on no other node'],
  ])('keeps a pod with %j', async (options, reason) => {
    expect(await planFor(options)).toMatchObject({
      moves: [],
      unresolved: [{ reason: expect.stringContaining(reason) }],
    });
  });

  test('gives up local data when asked, and keeps to its namespace and its number of moves', async () => {
    expect((await planFor(emptyDir, { localData: true })).moves).toHaveLength(1);
    expect((await planFor({}, { namespace: 'other' })).moves).toEqual([]);
    expect((await planFor({}, { maxMoves: 0 })).unresolved[0]!.reason).toContain('limit of 0 moves');
    await expect(planFor({}, { maxLoad: 80 })).rejects.toThrow('such as 0.8');
    await expect(planFor({}, { basis: 'USAGE' })).rejects.toThrow('No usage was recorded');
  });
});

test('by usage, a cordon keeps the scheduler from the node that only looks empty', async () => {
  const script = new Script();
  script.node('full').usage('30Gi');
  script.node('looks-empty').usage('25Gi');
  script.node('roomy').usage('1Gi');
  script.deployment('ballast', { on: ['roomy'], cpu: '4', memory: '16Gi' });
  script
    .deployment('solo', { on: ['full'] })
    .pod()
    .usage('8Gi');
  const plan = rebalancePlan(await stateOf(script), { basis: 'USAGE' });
  expect(steps(plan)).toEqual([
    'CORDON looks-empty',
    'REPLACE_THEN_EVICT',

    'UNCORDON looks-empty',
  ]);
  expect(balance(plan.after, 'USAGE')).toMatchObject({ maxLoad: 25 / 32, minLoad: 9 / 32 });
});

test('a pile-up is spread evenly, and a Service over several owners is one too', async () => {
  const script = cluster('a', 'b', 'c');
  script.deployment('web', { on: Array(6).fill('a') });
  expect(layout(rebalancePlan(await stateOf(script)).after)).toEqual([2, 2, 2]);
  for (const name of ['other/one', 'other/two']) script.deployment(name, { on: ['b'], labels: { tier: 'db' } });
  script.service('other/db', { tier: 'db' });
  expect(rebalancePlan(await stateOf(script), { namespace: 'other' }).moves).toMatchObject([{ from: 'b', to: 'c' }]);
});

test('a Deployment in mid-rollout is left alone', async () => {
  const script = cluster('a', 'b');
  const web = script.deployment('web', { on: ['a', 'a'] }).rollOut();
  web.run('a');
  expect(rebalancePlan(await stateOf(script)).unresolved[0]!.reason).toContain('rollout');
});

describe('a workload whose new pods may not start', () => {
  async function pileUp(spoil: (pod: any) => unknown) {
    const script = cluster('a', 'b', 'c');
    const web = script.deployment('web', { on: ['a', 'a', 'a'], replicas: 4, memory: '10Gi' });
    spoil(web.create());
    return stateOf(script);
  }

  test.each<[string, (pod: any) => unknown]>([
    ['is in ImagePullBackOff', (pod) => pod.bind('b').waiting('ImagePullBackOff')],
    ['is in CrashLoopBackOff', (pod) => pod.bind('b').ready().crash()],
    ['keeps restarting', (pod) => pod.bind('b').crash().crash().crash().ready()],
    ['is not ready', (pod) => pod.bind('b').unready()],
    ['cannot be scheduled', (pod) => pod.unschedulable()],
  ])('keeps its ready pods while one %s, and a drain warns', async (trouble, spoil) => {
    const state = await pileUp(spoil);
    const { moves, unresolved } = rebalancePlan(state, { goals: ['LOAD'] });
    expect([moves, unresolved[0]!.reason]).toEqual([[], expect.stringContaining(`web-r1-3 ${trouble}`)]);
    expect(drainPlan(state, ['a']).caveats.join()).toContain(`web-r1-3 ${trouble}`);
  });

  test('is not one whose pod has only just been created', async () => {
    const state = await pileUp((pod) => pod.bind('b').waiting());
    expect(rebalancePlan(state, { goals: ['LOAD'] }).moves).toHaveLength(1);
  });

  test.each([
    ['OrderedReady', 0, false],
    ['OrderedReady', 2, true],
    ['Parallel', 0, true],
  ])('%s, with db-%i unready: db-1 can be drained: %s', async (podManagementPolicy, unready, drains) => {
    const script = cluster('a', 'b', 'c');
    const db = script.statefulSet('db', { on: ['b', 'a', 'c'], controller: { podManagementPolicy } });
    db.pods[unready]!.unready();
    const plan = drainPlan(await stateOf(script), ['a']);
    expect([steps(plan).includes('MAINTAIN a'), plan.unresolved.map(({ reason }) => reason)]).toEqual([
      drains,
      drains ? [] : [expect.stringContaining('db-1 would not be recreated until db-0 is ready')],
    ]);
  });

  test('two ordered pods may both wait for their node', async () => {
    const script = cluster('a', 'b');
    script.statefulSet('db', { on: ['a', 'a', 'b'], spec: { nodeSelector: { 'kubernetes.io/hostname': 'a' } } });
    expect(drainPlan(await stateOf(script), ['a']).unresolved).toEqual([]);
  });
});

describe('drainPlan', () => {
  test.each([
    ['statefulSet', {}],
    ['deployment', { controller: { strategy: { type: 'Recreate' } } }],
    ['deployment', { controller: { strategy: { rollingUpdate: { maxSurge: 0 } } } }],
    ['deployment', { spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }] } }],
  ] as const)('the one pod of a %s with %j goes only if downtime is allowed', async (kind, options) => {
    const script = cluster('a', 'b');
    script[kind]('solo', { on: ['a'], ...options });
    const state = await stateOf(script);
    expect(drainPlan(state, ['a'])).toMatchObject({
      moves: [],
      unresolved: [{ reason: expect.stringContaining('only ready pod') }],
    });
    expect(steps(drainPlan(state, ['a'], { downtime: true }))).toEqual([
      'CORDON a',
      'EVICT',
      'AWAIT_READY',
      'MAINTAIN a',
      'UNCORDON a',
    ]);
  });

  test('a pod that fits nowhere else waits for its node, if that comes back', async () => {
    const script = cluster('a', 'b');
    script.statefulSet('db', { on: ['a', 'b'], spec: antiAffinity('db') });
    const state = await stateOf(script);
    const round = (name: string) => [`CORDON ${name}`, 'EVICT', `MAINTAIN ${name}`, `UNCORDON ${name}`, 'AWAIT_READY'];
    expect(steps(drainPlan(state, ['a', 'b']))).toEqual([...round('a'), ...round('b')]);
    expect(drainPlan(state, ['a'], { comeBack: false }).unresolved[0]!.reason).toContain('fits on no other node');
  });

  test('nodes that are replaced are all cordoned first, so each pod moves once', async () => {
    const script = cluster('a', 'b');
    script.deployment('web', { on: ['a', 'a', 'b', 'b'] });
    const newNodes = ['c', 'd'].map((name) => ({ name, like: 'a' }));
    const plan = drainPlan(await stateOf(script), ['a', 'b'], { comeBack: false, newNodes });
    expect([steps(plan).slice(0, 2), plan.moves.length, layout(plan.after)]).toEqual([
      ['CORDON a', 'CORDON b'],
      4,
      [0, 0, 2, 2],
    ]);
  });

  test('unrelated replacements start side by side, and those of one workload in turn', async () => {
    const script = cluster('a', 'b');
    for (const name of ['one', 'two']) script.deployment(name, { on: ['a', 'a', 'b'] });
    const batch = ['EVICT', 'EVICT', 'AWAIT_READY', 'AWAIT_READY'];
    expect(steps(drainPlan(await stateOf(script), ['a'], { comeBack: false }))).toEqual([
      'CORDON a',
      ...batch,
      ...batch,
      'MAINTAIN a',
    ]);
  });
});

test('guard takes the fullest nodes up to its share, and lets go only well below the limit', async () => {
  const script = new Script();
  const memories = { fullest: '99Gi', held: '88Gi', full: '91Gi', recovered: '80Gi', idle: '5Gi' };
  for (const [name, used] of Object.entries(memories))
    script.node(name, { memory: '100Gi', taints: /held|recovered/.test(name) ? [GUARD_TAINT] : [] }).usage(used);
  const verdicts = guardVerdicts(await stateOf(script), { limit: 0.9, maxShare: 0.4 });
  expect(verdicts.map(({ nodeName, action }) => `${action} ${nodeName}`)).toEqual([
    'TAINT fullest',
    'KEEP held',
    'SPARE full',
    'LIFT recovered',
  ]);
});
