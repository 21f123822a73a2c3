import { describe, expect, test } from 'vitest';
import type { ClusterState } from '../../services/kube/index.js';
import { consolidationPlan, rebalancePlan } from '../../services/planner/index.js';
import { antiAffinity, HOST, preferredAntiAffinity, Script, spreadConstraint, ZONE } from '../support/script/index.js';
import { stateOfScript } from './state.js';

/** Nodes a0, a1, b0 and so on, in the zones a, b and c. */
function zones(nodesEach: number) {
  const script = new Script();
  const names = [...'abc'].flatMap((zone) =>
    Array.from(
      { length: nodesEach },
      (_, at) => script.node(`${zone}${at}`, { zone, labels: { pool: `p${at}` } }).name,
    ),
  );
  return { script, names };
}

const byZone = (state: ClusterState, app: string) =>
  [...'abc'].map(
    (zone) => state.pods().filter(({ labels, nodeName }) => labels.app === app && nodeName![0] === zone).length,
  );

describe('after a zone has come back', () => {
  const softSpread = spreadConstraint('web', ZONE, { whenUnsatisfiable: 'ScheduleAnyway' });
  function sixSixNone(spec: object) {
    const { script } = zones(2);
    script.deployment('web', { on: ['a0', 'a1', 'b0', 'b1'].flatMap((node) => [node, node, node]), spec });
    return script;
  }

  test.each([softSpread, preferredAntiAffinity('web', ZONE)])('6/6/0 becomes 4/4/4 only when asked: %j', (spec) => {
    const state = stateOfScript(sixSixNone(spec));
    expect(rebalancePlan(state)).toMatchObject({
      moves: [],
      caveats: [expect.stringContaining('--goals preferences')],
    });
    const plan = rebalancePlan(state, { goals: ['PREFERENCES'] });
    expect([plan.moves.length, byZone(plan.after, 'web'), plan.unresolved]).toEqual([4, [4, 4, 4], []]);
    expect(rebalancePlan(plan.after).caveats).toEqual([]);
  });

  test('no node is taken above the load limit for it', () => {
    const script = sixSixNone(softSpread);
    script.deployment('ballast', { on: ['c0', 'c1'], memory: '25.5Gi' });
    const { moves, unresolved } = rebalancePlan(stateOfScript(script), { goals: ['PREFERENCES'] });
    expect([moves, unresolved[0]!.reason]).toEqual([[], expect.stringContaining('is 6, and 1 is preferred')]);
  });

  test('no pod leaves the nodes that it prefers', () => {
    const preference = { matchExpressions: [{ key: ZONE, operator: 'In', values: ['a', 'b'] }] };
    const nodeAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference }] };
    const state = stateOfScript(sixSixNone({ ...softSpread, affinity: { nodeAffinity } }));
    expect(rebalancePlan(state, { goals: ['PREFERENCES'] }).moves).toEqual([]);
  });
});

describe('consolidation', () => {
  function nineNodes(spec: object = {}) {
    const { script, names } = zones(3);
    script.deployment('web', { on: names, memory: '8Gi', spec });
    script.daemonSet('agent', { on: names });
    return script;
  }

  test('fills three nodes of nine to the limit, one in each zone where a rule asks for it', () => {
    const plan = consolidationPlan(stateOfScript(nineNodes(spreadConstraint('web'))));
    expect([plan.emptied.length, plan.moves.length, byZone(plan.after, 'web')]).toEqual([6, 6, [3, 3, 3]]);
    expect(plan.unresolved[0]!.reason).toMatch(
      /stays: its pods need room for 24Gi of memory, .* 2.7Gi of memory up to 80%/,
    );
  });

  test('keeps to the selector, the limit and anti-affinity', () => {
    const state = stateOfScript(nineNodes());
    expect(consolidationPlan(state, { selector: 'pool=p1' }).emptied).toEqual(['a1', 'b1', 'c1']);
    expect(consolidationPlan(state, { maxLoad: 0.6 }).emptied).toHaveLength(4);
    const apart = consolidationPlan(stateOfScript(nineNodes(antiAffinity('web'))));
    expect([apart.emptied, apart.unresolved[0]!.reason]).toEqual([
      [],
      expect.stringContaining("8 node(s) didn't match pod anti-affinity"),
    ]);
  });

  // A node takes three of the nine pods, so three nodes must outlive each loss.
  test.each([
    [ZONE, 5],
    [HOST, 4],
  ])('to survive the loss of a %s it keeps %i nodes', (survive, kept) => {
    expect(consolidationPlan(stateOfScript(nineNodes()), { survive }).unresolved).toHaveLength(kept);
  });

  test('refuses to survive a key that no node has', () => {
    expect(() => consolidationPlan(stateOfScript(nineNodes()), { survive: 'rack' })).toThrow('No node has the label');
  });

  test.each<[string, (script: Script) => unknown]>([
    ['has not finished', (script) => script.job('load', { on: ['x'] })],
    ['has no controller', (script) => script.pod('bare').bind('x').ready()],
    ['only ready pod', (script) => script.statefulSet('db', { on: ['x'] })],
    [
      'PodDisruptionBudget',
      (script) => [script.deployment('api', { on: ['x'] }), script.budget('api', { minAvailable: 1 })],
    ],
    [
      'runs the control plane',
      (script) => script.node('x', { labels: { 'node-role.kubernetes.io/control-plane': '' } }),
    ],
    [
      'volume of claim shop/data',
      (script) => {
        const required = { nodeSelectorTerms: [{ matchExpressions: [{ key: HOST, operator: 'In', values: ['x'] }] }] };
        const spec = { local: { path: '/data' }, nodeAffinity: { required } };
        script.add({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'disk' }, spec });
        const metadata = { namespace: 'shop', name: 'data' };
        script.add({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec: { volumeName: 'disk' } });
      },
    ],
  ])('says what holds a node: %s', (reason, hold) => {
    const script = new Script();
    script.nodes('x', 'y');
    hold(script);
    const { emptied, unresolved } = consolidationPlan(stateOfScript(script), { selector: `${HOST}=x` });
    expect([emptied, unresolved[0]!.reason]).toEqual([[], expect.stringContaining(reason)]);
  });
});
