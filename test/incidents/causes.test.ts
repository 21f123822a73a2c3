import { expect, test } from 'vitest';
import { evictionCascades, predecessorOf, replacementOf } from '../../services/analysis/index.js';
import { Script, type ScriptedPod } from '../support/script/index.js';
import { preempt } from './staging.js';

const identity = ({ manifest: { metadata } }: ScriptedPod) => metadata;

function cluster() {
  const script = new Script();
  const [a, b, c] = script.nodes('a', 'b', 'c');
  const web = script.deployment('web', { on: ['a', 'a', 'b', 'c'] });
  script.wait(600);
  const outline = async () =>
    evictionCascades(await script.wait(10).history()).map(({ cause, nodeNames, evictions }) => [
      cause,
      nodeNames.join(),
      evictions.length,
    ]);
  return { script, a, b, c, web, outline };
}

test('an eviction from a node in service is no drain, and each cordon is a drain of its own', async () => {
  const { script, a, web, outline } = cluster();
  web.pod('b').delete('EvictionByEvictionAPI');
  for (let round = 0; round < 2; round++) {
    script.wait(10);
    a.cordon();
    web.pod('a').delete('EvictionByEvictionAPI');
    script.wait(5);
    a.uncordon();
  }
  expect(await outline()).toEqual([
    ['EVICTION_API', 'b', 1],
    ['DRAIN', 'a', 1],
    ['DRAIN', 'a', 1],
  ]);
});

test('a cordon that is recorded just after its eviction still explains it', async () => {
  const { script, a, web, outline } = cluster();
  web.pod('a').delete('EvictionByEvictionAPI');
  script.wait(2);
  a.cordon();
  expect(await outline()).toEqual([['DRAIN', 'a', 1]]);
});

test('a scale-down and a rollout on a cordoned node are not evictions', async () => {
  const { script, a, web, outline } = cluster();
  a.cordon();
  web.pod('a').delete();
  script.wait(1);
  web.scale(3);
  script.wait(60);
  web.rollOut();
  web.pod('a').delete();
  expect(await outline()).toEqual([]);
});

test('a NoExecute taint of an operator is not a lost node', async () => {
  const { a, web, outline } = cluster();
  a.taint('example.com/maintenance', 'NoExecute');
  for (const pod of a.pods) pod.delete('DeletionByTaintManager');
  web.run('b');
  expect(await outline()).toEqual([['TAINT', 'a', 2]]);
});

test('nodes lost within a minute share a cascade, and one lost later has its own', async () => {
  const { script, a, b, c, outline } = cluster();
  for (const [node, waitSeconds] of [
    [a, 50],
    [b, 100],
    [c, 300],
  ] as const) {
    node.unreachable();
    script.wait(waitSeconds);
  }
  for (const pod of script.pods) pod.terminate('DeletionByTaintManager');
  expect(await outline()).toEqual([
    ['NODE_LOST', 'a,b', 3],
    ['NODE_LOST', 'c', 1],
  ]);
});

test('a node that dies under an old cordon is lost, and so is one deleted without notice', async () => {
  const { script, a, b, outline } = cluster();
  a.cordon();
  script.wait(600);
  a.unreachable();
  script.wait(300);
  for (const pod of a.pods) pod.terminate('DeletionByTaintManager');
  b.remove();
  script.wait(50);
  for (const pod of b.pods) pod.delete('DeletionByPodGC');
  expect(await outline()).toEqual([
    ['NODE_LOST', 'a', 2],
    ['NODE_LOST', 'b', 1],
  ]);
});

test('a lost node of 110 pods is one cascade, with its outages and a few pieces of evidence', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const apps = Array.from({ length: 110 }, (_, index) => script.deployment(`app-${index}`, { on: ['a'] }));
  script.wait(60);
  a.unreachable();
  script.wait(300);
  for (const app of apps) app.pod().terminate('DeletionByTaintManager') && app.run('b');
  const cascades = evictionCascades(await script.wait(10).history());
  expect(cascades.map(({ evictions, outages }) => [evictions.length, outages.length])).toEqual([[110, 110]]);
  expect(cascades[0]!.outages[0]).toMatchObject({ cause: 'NODE_LOST', phases: { uncreatedSeconds: 300 } });
  expect(cascades[0]!.evidence.length).toBeLessThan(25);
}, 60_000);

test('a preemption loop is one cascade', async () => {
  const script = new Script();
  script.nodes('a');
  const batch = script.deployment('batch', { on: ['a'], spec: { priority: 1 } });
  const urgent = script.deployment('urgent', { replicas: 1, spec: { priority: 1000 } });
  const preemptors: string[] = [];
  for (let round = 0; round < 200; round++) {
    const preemptor = preempt(script.wait(20), urgent, batch.pod());
    preemptors.push(preemptor.name);
    script.wait(10);
    preemptor.finish('Failed', 'Error').remove();
    batch.run('a');
  }
  const history = await script.wait(10).history();
  const cascades = evictionCascades(history);
  expect(cascades.map(({ evictions, depth, culprit }) => [evictions.length, depth, culprit?.name])).toEqual([
    [200, 1, preemptors[0]],
  ]);
  const since = cascades[0]!.evictions[190]!.sequence;
  expect(evictionCascades(history, { since }).map(({ id }) => id)).toEqual([cascades[0]!.id]);
}, 60_000);

test("a drain whose victim's replacement preempts is one cascade", async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  const api = script.deployment('api', { on: ['a'], spec: { priority: 1000 } });
  const batch = script.deployment('batch', { on: ['b'] });
  script.wait(60);
  a.cordon();
  api.pod().delete('EvictionByEvictionAPI');
  preempt(script, api, batch.pod());
  const cascades = evictionCascades(await script.wait(10).history());
  expect(cascades.map(({ cause, evictions }) => [cause, evictions.map((each) => [each.cause, each.depth])])).toEqual([
    [
      'DRAIN',
      [
        ['DRAIN', 1],
        ['PREEMPTION', 2],
      ],
    ],
  ]);
});

test('a cascade that crosses a gap says so', async () => {
  const { script, a, web } = cluster();
  a.cordon();
  web.pod('a').delete('EvictionByEvictionAPI');
  script.nowMs += 2 * 3_600_000;
  web.pod('a').delete('EvictionByEvictionAPI');
  expect(evictionCascades(await script.history())[0]!.caveats.join()).toMatch(/has a gap/);
});

test('replacements pair with losses in order, and scaling replaces nothing', async () => {
  const { script, web } = cluster();
  const surplus = web.pod('c');
  web.scale(3);
  surplus.delete();
  script.wait(10);
  const lost = [web.pod('a').delete(), web.pod('b').delete('EvictionByEvictionAPI')];
  const made = [web.run('c'), web.run('c')];
  script.wait(10);
  const extra = web.scale(4).run('a');
  const history = await script.wait(10).history();
  expect([...lost, surplus].map((pod) => replacementOf(history, identity(pod))?.last.model.name)).toEqual([
    made[0]!.name,
    made[1]!.name,
    undefined,
  ]);
  expect([...made, extra].map((pod) => predecessorOf(history, identity(pod))?.last.model.name)).toEqual([
    lost[0]!.name,
    lost[1]!.name,
    undefined,
  ]);
});

test("a StatefulSet's pod is replaced by its namesake, however long that takes", async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const database = script.statefulSet('db', { on: ['a', 'b'] });
  const stuck = database.pod('a').terminate('DeletionByTaintManager');
  script.wait(3 * 3600);
  stuck.remove();
  const next = database.run('b');
  const history = await script.history();
  expect(replacementOf(history, identity(stuck))?.last.model.uid).toBe(identity(next).uid);
  expect(predecessorOf(history, identity(next))?.last.model.uid).toBe(identity(stuck).uid);
});
