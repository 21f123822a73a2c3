import { expect, test } from 'vitest';
import { Dice } from '../../bench/histories/dice.js';
import { evenAmong } from '../../bench/histories/shape-parts.js';
import { HOST, Stage, times, ZONE } from '../../bench/histories/stage.js';
import { spreadViolations } from '../../services/analysis/rules/spread-constraints.js';
import { historyOfLog, logOfLines } from '../support/history.js';

const WORKLOADS = times(14, (index) => ({ kind: 'Deployment', namespace: 'shop', name: `w${index}` }));

/** A workload may count its own pods, another's, or both. */
function constraintOf(dice: Dice, name: string, topologyKey: string) {
  const other = dice.pick(WORKLOADS).name;
  const values = dice.pick([[name], [name], [other], [name, other]]);
  return {
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'DoNotSchedule',
    minDomains: dice.pick([undefined, undefined, 3, 5]),
    nodeTaintsPolicy: dice.pick(['Honor', 'Ignore']),
    labelSelector: { matchExpressions: [{ key: 'app', operator: 'In', values }] },
  };
}

function nodesChangingUnderConstraints(dice: Dice): string[] {
  const stage = new Stage();
  stage.namespace('shop');
  const nodes = stage.nodes(5);
  for (const { name } of WORKLOADS) {
    const keys = dice.pick([[HOST], [ZONE], [ZONE, HOST]]);
    const topologySpreadConstraints = keys.map((key) => constraintOf(dice, name, key));
    const { set } = stage.deployment(name, 9, { topologySpreadConstraints });
    times(2 + dice.below(8), () => stage.oldPod(set, dice.below(nodes.length)));
  }
  const gone = new Set();
  times(70, () => {
    stage.wait(60);
    const node = dice.pick(nodes);
    if (gone.delete(node)) return stage.write('ADDED', node);
    dice.pick<() => unknown>([
      () => stage.reach(node, [], false),
      () => stage.reach(node, [], true),
      () => stage.reach(node, [], true),
      () => stage.edit(node, { spec: { unschedulable: true } }),
      () => stage.edit(node, { spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } }),
      () =>
        stage.edit(node, {
          metadata: {
            ...node.metadata,
            labels: { [HOST]: node.metadata.name, [ZONE]: dice.pick(['z0', 'z1', 'z3', undefined]) },
          },
        }),
      () => gone.add(stage.write('DELETED', node)),
    ])();
  });
  stage.wait(60);
  return stage.lines;
}

test('as nodes change, SPREAD_VIOLATED holds for just the workloads that a fresh count finds skewed', async () => {
  const dice = new Dice();
  const seen = new Set<string>();
  for (let round = 0; round < 8; round++) {
    const lines = nodesChangingUnderConstraints(dice).map((line) => JSON.parse(line));
    const history = historyOfLog(await logOfLines(lines));
    for (let timeMs = history.start.timeMs + 119_000; timeMs < history.position.timeMs; timeMs += 60_000) {
      const then = history.at(history.positionAt(timeMs)!.sequence);
      const held = then.conditions().filter(({ condition }) => condition.kind === 'SPREAD_VIOLATED');
      const skewed = WORKLOADS.filter((group) => spreadViolations(then.state, group).length > 0).map(
        ({ name }) => name,
      );
      expect(held.map(({ condition }) => condition.subject.name).sort()).toEqual(skewed.sort());
      seen.add(skewed.join());
    }
  }
  expect(seen.size).toBeGreaterThan(100);
});

test('RULE_MATCHES_NOTHING ends when a pod that the rule means arrives, or a pod without the rule', async () => {
  const stage = new Stage();
  stage.nodes(3);
  const [, mended] = ['a', 'b', 'c'].map((name) => {
    const workload = stage.deployment(name, 1, evenAmong(`friend-of-${name}`));
    stage.oldPod(workload.set, 0);
    return workload;
  });
  stage.wait(60);
  stage.newPod(stage.deployment('friend-of-a', 1).set, 'node-1');
  stage.wait(60);
  stage.editSpec(mended!.top, ({ template }) => delete template.spec.topologySpreadConstraints);
  stage.newPod(stage.replicaSet(mended!.top), 'node-2');
  stage.wait(60);
  const history = historyOfLog(await logOfLines(stage.lines.map((line) => JSON.parse(line))));
  const idleAfter = (seconds: number) =>
    history
      .at(history.positionAt(history.start.timeMs + seconds * 1000)!.sequence)
      .conditions()
      .flatMap(({ condition }) => (condition.kind === 'RULE_MATCHES_NOTHING' ? condition.subject.name : []))
      .sort();
  expect([30, 90, 150].map(idleAfter)).toEqual([['a', 'b', 'c'], ['b', 'c'], ['c']]);
});
