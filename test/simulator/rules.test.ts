import { describe, expect, test } from 'vitest';
import { resilience } from '../../services/analysis/index.js';
import {
  admittedPod,
  budgetStanding,
  evictionOrder,
  evictionRefusal,
  placement,
  schedulerProfilesOf,
} from '../../services/simulator/index.js';
import { historyOfRecording, RECORDINGS } from '../support/history.js';
import { antiAffinity, HOST, Script, ZONE } from '../support/script/index.js';

test("budget arithmetic ends at the real disruption controller's figures in every recording", async () => {
  const pairs = [];
  for (const name of RECORDINGS) {
    const { state } = await historyOfRecording(name);
    for (const budget of state.list('PodDisruptionBudget')) pairs.push([budget.status, budgetStanding(state, budget)]);
  }
  expect(pairs.length).toBeGreaterThan(4);
  for (const [real, computed] of pairs) expect(real).toMatchObject(computed!);
});

test.each([
  [{ minAvailable: 2 }, { ready: true, unready: false }],
  [{ minAvailable: 3 }, { ready: true, unready: true }],
  [
    { minAvailable: 3, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    { ready: true, unready: false },
  ],
  [{ maxUnavailable: '34%' }, { ready: false, unready: false }],
])('with two of three pods ready, the budget %j refuses %j', async (spec, refused) => {
  const script = new Script();
  script.node('a');
  script
    .deployment('web', { on: ['a', 'a', 'a'] })
    .pod()
    .crash();
  script.budget('web', spec);
  const { state } = await script.history();
  const [unready, ready] = state.pods().map((pod) => evictionRefusal(state, pod) !== undefined);
  expect({ ready, unready }).toEqual(refused);
});

test("the eviction order is the real kubelet's, just before it began", async () => {
  const history = await historyOfRecording('memory-pressure');
  const first = history.changesIn(['k:Pod']).find(({ model }: any) => model.disruption)!;
  const { state } = history.at(first.sequence - 1);
  const order = evictionOrder(state, state.nodes()[0]!.name).map(({ name }) => name);
  const victims = ['thumbnailer', 'recommender', 'search', 'log-shipper', 'leaky'];
  expect(order.slice(0, 5)).toEqual(victims.map((name) => expect.stringContaining(name)));
});

describe('placement', () => {
  async function halfFull() {
    const script = new Script();
    script.nodes('empty', 'used');
    script.deployment('web', { on: ['used'], cpu: '4', memory: '16Gi' });
    return (await script.history()).state;
  }
  const manifest = (spec: object = {}) => ({
    metadata: { namespace: 'shop' },
    spec: { containers: [{ name: 'a' }], ...spec },
  });
  const fit = (scoringStrategy: object) => ({
    pluginConfig: [{ name: 'NodeResourcesFit', args: { scoringStrategy } }],
  });
  const shape = [
    { utilization: 0, score: 0 },
    { utilization: 100, score: 10 },
  ];

  test.each([
    [{ kind: 'KubeSchedulerConfiguration' }, ['empty']],
    [{ profiles: [fit({ type: 'MostAllocated' })] }, ['used']],
    [fit({ type: 'RequestedToCapacityRatio', requestedToCapacityRatio: { shape } }), ['used']],
    [{ plugins: { score: { disabled: [{ name: '*' }] } } }, ['empty', 'used']],
  ])('the profile %j prefers %j', async (document, best) => {
    const state = await halfFull();
    expect(placement(state, admittedPod(state, manifest()), schedulerProfilesOf(document)).best).toEqual(best);
  });

  test('a profile sets weights, turns filters off, and serves the pods that name it', async () => {
    const state = await halfFull();
    const pod = admittedPod(state, manifest({ schedulerName: 'lax', ...antiAffinity('web') }));
    const plugins = {
      multiPoint: { disabled: [{ name: 'InterPodAffinity' }], enabled: [{ name: 'TaintToleration', weight: 7 }] },
    };
    const lax = placement(state, pod, schedulerProfilesOf({ schedulerName: 'lax', plugins }));
    expect([lax.rejected, lax.caveats, lax.feasible[0]!.scores[0]]).toEqual([
      [],
      [],
      { plugin: 'TaintToleration', score: 700 },
    ]);
    expect(placement(state, pod)).toMatchObject({
      rejected: [{ name: 'used' }],
      caveats: [expect.stringContaining('"lax" has no profile')],
    });
  });

  test('a pod of the cluster is taken off its node for the question alone', async () => {
    const state = await halfFull();
    expect(placement(state, state.pods()[0]!).best).toEqual(['empty', 'used']);
    expect(placement(state, admittedPod(state, { spec: { template: manifest() } })).best).toEqual(['empty']);
  });

  test('required names have wordings of their own', async () => {
    const state = await halfFull();
    const named = (...names: string[]) => {
      const matchFields = names.map((name) => ({ key: 'metadata.name', operator: 'In', values: [name] }));
      const affinity = {
        nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchFields }] } },
      };
      return placement(state, admittedPod(state, manifest({ affinity }))).message;
    };
    expect(named('gone')).toContain("2 node(s) didn't satisfy plugin(s) [NodeAffinity].");
    expect(named('empty', 'used')).toBe('0/2 nodes are available: pod affinity terms conflict. not found');
  });

  test('what is no pod, and what is no profile, is refused', async () => {
    const state = await halfFull();
    expect(() => admittedPod(state, 'kind: Pod')).toThrow('no containers');
    expect(() => admittedPod(state, manifest({ priorityClassName: 'x' }))).toThrow('No PriorityClass "x"');
    expect(() => admittedPod(state, manifest({ resources: { limits: { cpu: 'two' } } }))).toThrow('no quantity of cpu');
    expect(() => schedulerProfilesOf({ kind: 'Pod' })).toThrow('KubeSchedulerConfiguration');
    expect(() => schedulerProfilesOf({ plugins: { score: { enabled: [{ name: 'Trimaran' }] } } })).toThrow(
      '"Trimaran"',
    );
  });
});

test('resilience tells what a zone takes down, and what would come back', async () => {
  const script = new Script();
  for (const zone of ['a', 'b']) script.node(zone, { zone });
  script.deployment('fine', { on: ['a', 'b'] });
  script.deployment('budgeted', { on: ['a', 'a', 'b'] });
  script.budget('budgeted', { minAvailable: 2 });
  script.deployment('small', { on: ['a'] });
  script.deployment('huge', { on: ['a'], memory: '20Gi' });
  script.deployment('ballast', { on: ['a', 'b'], memory: '10Gi' });
  script.deployment('pinned', { on: ['a'], spec: { nodeSelector: { [HOST]: 'a' } } });
  script.statefulSet('db', { on: ['b'] });
  script.daemonSet('agent', { on: ['a'] });
  const exposures = resilience((await script.history()).state, ZONE);
  expect(
    exposures.map((each) => [each.workload.name, each.domain, each.readyAfter, each.belowBudget, each.recovers]),
  ).toEqual([
    ['db', 'b', 0, false, 'NEVER'],
    ['pinned', 'a', 0, false, 'NEVER'],
    ['huge', 'a', 0, false, 'NEEDS_CAPACITY'],
    ['small', 'a', 0, false, 'YES'],
    ['budgeted', 'a', 1, true, 'YES'],
  ]);
});

test('resilience counts a node that is lost already', async () => {
  const script = new Script();
  const [a] = ['a', 'b', 'c'].map((zone) => script.node(zone, { zone }));
  script.statefulSet('db', { on: ['a'] });
  script.deployment('web', { on: ['a', 'b'] });
  script.wait(20);
  a!.freeze();
  script.wait(50);
  a!.unreachable();
  const exposures = resilience((await script.history()).state, ZONE);
  expect(exposures.map((each) => [each.workload.name, each.domain, each.alreadyLost, each.recovers])).toEqual([
    ['db', 'a', true, 'NEVER'],
    ['web', 'b', false, 'YES'],
  ]);
});
