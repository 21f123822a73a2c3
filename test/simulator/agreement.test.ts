import { expect, test } from 'vitest';
import { schedulerAgreement } from '../../services/analysis/index.js';
import { antiAffinity, HOST, Script, spreadConstraint } from '../support/script/index.js';

async function impossibleIn(script: Script, last = 200) {
  return schedulerAgreement(await script.wait(10).history(), { last }).impossible.map(({ plugin }) => plugin);
}

test.each([
  [1, []],
  [60, ['TaintToleration']],
])('a taint that is lifted %i s after the binding leaves %j', async (seconds, plugins) => {
  const script = new Script();
  const node = script.node('a').taint('dedicated');
  script.wait(60).deployment('web', { on: ['a'] });
  script.wait(seconds);
  node.untaint('dedicated');
  expect(await impossibleIn(script)).toEqual(plugins);
});

test.each([
  [['a', 'a', 'b'], []],
  [
    ['a', 'a', 'a'],
    ['PodTopologySpread', 'PodTopologySpread'],
  ],
])('a burst of bindings written in the order %j leaves %j', async (on, plugins) => {
  const script = new Script();
  script.nodes('a', 'b');
  script.wait(60).deployment('web', { on, spec: spreadConstraint('web', HOST) });
  expect(await impossibleIn(script)).toEqual(plugins);
});

test('no skew excuses a shared node, even one that has just joined, and `last` counts from the newest', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  script.wait(1).deployment('db', { on: ['a', 'a', 'b'], spec: antiAffinity('db') });
  expect(await impossibleIn(script)).toEqual(['InterPodAffinity']);
  expect(await impossibleIn(script, 1)).toEqual([]);
});
