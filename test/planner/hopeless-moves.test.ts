import { expect, test } from 'vitest';
import { rebalancePlan } from '../../services/planner/index.js';
import { Preferences } from '../../services/planner/preferences.js';
import { Sandbox } from '../../services/simulator/index.js';
import { HOST, Script, ZONE } from '../support/script/index.js';
import { stateOfScript } from './state.js';

function nodesIn(script: Script, zone: string, count: number): string[] {
  return Array.from({ length: count }, (_, at) => script.node(`${zone}${at}`, { zone }).name);
}

test.each([
  [12, /fits on no node that would be better$/],
  [13, /better; shop\/web-\S+ was not tried, after replicas on 12 nodes of its zone could not move$/],
])('a plan says which of %i replicas without a way out it has tried', (count, reason) => {
  const script = new Script();
  script.deployment('web', { on: nodesIn(script, 'a', count), memory: '8Gi' });
  script.deployment('ballast', { on: nodesIn(script, 'b', 1), memory: '30Gi' });
  const { moves, unresolved } = rebalancePlan(stateOfScript(script), { goals: ['SPREAD'] });
  expect([moves, unresolved.map((each) => each.reason)]).toEqual([[], [expect.stringMatching(reason)]]);
});

test('a pod that tolerates the taint of the only empty node moves, and one that does not is told why', () => {
  const script = new Script();
  const [plain, tolerant] = nodesIn(script, 'a', 2) as [string, string];
  script.node('gpu', { zone: 'a', taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
  script.deployment('web', { on: [plain, plain], memory: '15Gi' });
  const spec = { tolerations: [{ key: 'gpu', operator: 'Exists' }] };
  script.deployment('model', { on: [tolerant, tolerant], memory: '15Gi', spec });
  const { moves, unresolved } = rebalancePlan(stateOfScript(script), { goals: ['LOAD'] });
  expect(moves.map(({ from, to }) => [from, to])).toEqual([[tolerant, 'gpu']]);
  expect(unresolved).toHaveLength(1);

  const alone = new Script();
  alone.deployment('web', { on: [...nodesIn(alone, 'a', 1), 'a0'], memory: '15Gi' });
  alone.node('gpu', { zone: 'a', taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
  expect(rebalancePlan(stateOfScript(alone), { goals: ['LOAD'] }).unresolved[0]!.reason).toContain(
    'is kept by taints or selectors from every node that would stay below 80%',
  );
});

test("a replica's friction, worked out from one peer's, is what counting the others gives", () => {
  const script = new Script();
  const names = [...nodesIn(script, 'a', 3), ...nodesIn(script, 'b', 2)];
  const term = (topologyKey: string, weight: number) => ({
    weight,
    podAffinityTerm: { topologyKey, labelSelector: { matchLabels: { app: 'web' } } },
  });
  const podAntiAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [term(HOST, 7), term(ZONE, 100)] };
  script.deployment('web', { on: ['a0', 'a0', 'a0', 'a1', 'b0', 'b0'], spec: { affinity: { podAntiAffinity } } });
  const state = stateOfScript(script);
  const friction = new Preferences(new Sandbox(state)).frictionFor(state.pods()[0]!);
  for (const pod of state.pods()) {
    const others = state.pods().filter((other) => other !== pod);
    const counted = (name: string) =>
      others.reduce(
        (sum, { nodeName }) => sum + (nodeName === name ? 14 : 0) + (nodeName![0] === name[0] ? 200 : 0),
        0,
      );
    expect(names.map((name) => friction.of(pod)(state.node(name)!))).toEqual(names.map(counted));
  }
});
