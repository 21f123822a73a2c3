import { expect, test } from 'vitest';
import { Dice } from '../../bench/histories/dice.js';
import { spreadViolations } from '../../services/analysis/index.js';
import { type ClusterState, MemoryState, type Pod } from '../../services/kube/index.js';
import { Safeguards } from '../../services/planner/safeguards.js';
import { Sandbox } from '../../services/simulator/index.js';
import { HOST, Script, ZONE } from '../support/script/index.js';
import { stateOfScript } from './state.js';

const WEB = { kind: 'Deployment', namespace: 'shop', name: 'web' };
const selecting = (app: string, topologyKey: string) => ({ topologyKey, labelSelector: { matchLabels: { app } } });

function clusterOf(dice: Dice) {
  const script = new Script();
  const names = Array.from({ length: 9 }, (_, at) => {
    const taints = dice.below(4) === 0 ? [{ key: 'closed', effect: 'NoSchedule' }] : [];
    return script.node(`n${at}`, { zone: dice.pick([...'abc']), taints }).name;
  });
  const some = (count: number) => Array.from({ length: count }, () => dice.pick(names));
  const even = { maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };
  const topologySpreadConstraints = [ZONE, HOST].map((key) => ({ ...even, ...selecting('web', key) }));
  script.deployment('web', { on: some(8), spec: { topologySpreadConstraints } });
  const terms = [selecting('web', dice.pick([ZONE, HOST])), selecting('near', ZONE)];
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } };
  script.deployment('near', { on: some(3), spec: { affinity } });
  return stateOfScript(script);
}

/** Counted afresh, on a state that has no views yet. */
function faultsIn(base: ClusterState, moved: Pod): number[] {
  const state = new MemoryState();
  for (const model of [...base.nodes(), ...base.list('Deployment'), ...base.list('ReplicaSet'), ...base.pods(), moved])
    state.put(model);
  const violations = spreadViolations(state, WEB);
  const excesses = [ZONE, HOST].map(
    (key) => violations.find((each) => each.constraint.topologyKey === key)?.excess() ?? 0,
  );
  const domainOf = ({ nodeName }: Pod, key: string) => state.node(nodeName)!.labels[key];
  const unmetOf = (pod: Pod) =>
    pod.spec.requiredAffinity?.filter(
      ({ selector, topologyKey }) =>
        !state
          .pods()
          .some(
            (other) =>
              other !== pod &&
              other.labels.app === selector![0]!.values[0] &&
              domainOf(other, topologyKey) === domainOf(pod, topologyKey),
          ),
    ).length ?? 0;
  return [...excesses, ...state.pods().map(unmetOf)];
}

test('a move is a breach exactly if making it leaves a constraint or an affinity worse off', () => {
  const dice = new Dice();
  const seen = new Set<string | undefined>();
  for (let round = 0; round < 25; round++) {
    const state = clusterOf(dice);
    expect(state.controller(WEB)).toBeDefined();
    const safeguards = new Safeguards(new Sandbox(state));
    for (const pod of state.pods()) {
      const [before, breachOn] = [faultsIn(state, pod), safeguards.forMoving(pod)];
      for (const { name: nodeName } of state.nodes()) {
        const isWorse = faultsIn(state, { ...pod, nodeName }).some((amount, at) => amount > before[at]!);
        expect(breachOn(nodeName), `${pod.name} to ${nodeName}`).toBe(isWorse ? 'OTHER_RULE' : undefined);
        seen.add(breachOn(nodeName));
      }
    }
  }
  expect(seen.size).toBe(2);
});
