import { expect, test } from 'vitest';
import { evictionCascades } from '../../services/analysis/index.js';
import { atTime } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { evictForMemory, grow } from './staging.js';

function cluster() {
  const script = new Script();
  const [a, b] = ['a', 'b'].map((name) => script.node(name, { memory: '8Gi' }));
  const [small, hog] = ['small', 'hog'].map((name) => script.deployment(name, { on: ['a'] }));
  script.wait(7200);
  return { script, a: a!, b: b!, small: small!, hog: hog! };
}

test('a culprit that survives is found by its growth, not by its size', async () => {
  const { script, a, small, hog } = cluster();
  script
    .deployment('database', { on: ['a'] })
    .pod()
    .usage('5Gi');
  small.pod().usage('300Mi');
  script.wait(600);
  grow(script, hog.pod(), 200, 700, 1200, 1700);
  evictForMemory(small.pod(), 300);
  a.pressure('Memory');
  const [cascade] = evictionCascades(await script.wait(60).history());
  expect(cascade!.culprit?.name).toBe(hog.pod().name);
  expect(cascade!.evictions.map(({ needless }) => needless)).toEqual([true]);
  expect(cascade!.summary).toContain('grew from 200Mi to 1.7Gi');
});

test('a newcomer is not blamed for a slow leak', async () => {
  const { script, a, small, hog } = cluster();
  grow(script, hog.pod(), 200, 600, 1000, 1400, 1700, 2000, 2250);
  script
    .deployment('newcomer', { on: ['a'] })
    .pod()
    .usage('700Mi');
  evictForMemory(small.pod(), 300);
  a.pressure('Memory');
  expect(evictionCascades(await script.wait(60).history())[0]!.culprit?.name).toBe(hog.pod().name);
});

test('an eviction is not needless when the culprit alone would not have been enough', async () => {
  const { script, a, small, hog } = cluster();
  hog.pod().usage('10Mi');
  grow(script.wait(60), hog.pod(), 440);
  evictForMemory(small.pod(), 300, 490);
  a.pressure('Memory');
  const [cascade] = evictionCascades(await script.wait(60).history());
  expect([cascade!.culprit?.name, cascade!.evictions[0]!.needless]).toEqual([hog.pod().name, false]);
});

test('no pod is blamed when all were flat and within reason', async () => {
  const { script, a, small, hog } = cluster();
  small.pod().usage('300Mi');
  grow(script, hog.pod(), 400, 400, 400);
  evictForMemory(small.pod(), 300);
  a.pressure('Memory');
  const [cascade] = evictionCascades(await script.wait(60).history());
  expect([cascade!.culprit, cascade!.evictions[0]!.needless]).toEqual([undefined, undefined]);
  expect(cascade!.caveats.join()).toMatch(/gone to the system/);
});

test('a condition that arrives after its eviction belongs to it, and its return is a new cascade', async () => {
  const { script, a, small, hog } = cluster();
  evictForMemory(small.pod(), 300);
  const beforeCondition = script.wait(7).time;
  script.wait(1);
  a.pressure('Memory');
  evictForMemory(hog.pod(), 4000);
  script.wait(40);
  a.pressure('Memory', false);
  const returned = hog.run('a');
  script.wait(20);
  evictForMemory(returned, 4000);
  a.pressure('Memory');
  const history = await script.wait(5).history();
  const cascades = evictionCascades(history);
  expect(cascades.map(({ evictions, endedAtMs }) => [evictions.length, endedAtMs !== undefined])).toEqual([
    [2, true],
    [1, false],
  ]);
  expect(
    evictionCascades(atTime(history, beforeCondition)).map(({ id, cause, endedAtMs }) => [id, cause, endedAtMs]),
  ).toEqual([[cascades[0]!.id, 'MEMORY_PRESSURE', undefined]]);
});

test.each([true, false])('pressure follows a replacement to a second node (metrics: %s)', async (hasMetrics) => {
  const { script, a, b, small, hog } = cluster();
  const neighbour = script.deployment('neighbour', { on: ['b'] });
  const first = hog.pod();
  if (hasMetrics) grow(script, first, 200, 3000, 6000);
  evictForMemory(small.pod(), 300);
  a.pressure('Memory');
  evictForMemory(first, 6000);
  small.run('b');
  const second = hog.run('b');
  if (hasMetrics) grow(script, second, 200, 3000, 6000);
  script.wait(5);
  evictForMemory(neighbour.pod(), 300);
  b.pressure('Memory');
  const cascades = evictionCascades(await script.wait(60).history());
  expect(cascades.map(({ nodeNames, depth, culprit }) => [nodeNames, depth, culprit?.name])).toEqual([
    [['a', 'b'], 2, first.name],
  ]);
  expect(cascades[0]!.evictions.at(-1)!.causedBy?.pod.name).toBe(first.name);
});

test("a drain's victim that overloads its new node joins the drain; one that leaks an hour later does not", async () => {
  for (const [waitSeconds, expected] of [
    [30, ['DRAIN']],
    [3000, ['DRAIN', 'MEMORY_PRESSURE']],
  ] as const) {
    const { script, a, b, hog } = cluster();
    const neighbour = script.deployment('neighbour', { on: ['b'] });
    a.cordon();
    hog.pod().delete('EvictionByEvictionAPI');
    const moved = hog.run('b').usage('200Mi');
    grow(script.wait(waitSeconds), moved, 6000);
    evictForMemory(neighbour.pod(), 300);
    b.pressure('Memory');
    expect(evictionCascades(await script.wait(5).history()).map(({ cause }) => cause)).toEqual(expected);
  }
});

test('disk pressure names the pod that filled the disk, and PID pressure names nobody', async () => {
  const { script, a, b, small, hog } = cluster();
  const forker = script.deployment('forker', { on: ['b'] });
  const culprit = hog.pod().name;
  for (const [pod, used] of [
    [small.pod(), '20Ki'],
    [hog.pod(), '9000000Ki'],
  ] as const) {
    pod.evictedByKubelet(
      'ephemeral-storage',
      `Threshold quantity: 10Gi, available: 9Gi. Container app was using ${used}, request is 0, has larger consumption of ephemeral-storage. `,
    );
    script.wait(3);
  }
  a.pressure('Disk');
  forker.pod().evictedByKubelet('pids', 'Threshold quantity: 100, available: 12. ');
  b.pressure('PID');
  const [disk, pids] = evictionCascades(await script.wait(60).history());
  expect([disk!.cause, disk!.culprit?.name]).toEqual(['DISK_PRESSURE', culprit]);
  expect(disk!.evictions.map(({ needless, memoryBytes }) => [needless, memoryBytes])).toEqual([
    [true, undefined],
    [false, undefined],
  ]);
  expect([pids!.cause, pids!.nodeNames, pids!.culprit]).toEqual(['PID_PRESSURE', ['b'], undefined]);
});

test.each([
  'Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ',
  'Container small exceeded its local ephemeral storage limit "1Gi". ',
  'Usage of EmptyDir volume "cache" exceeds the limit "1Gi". ',
])("an eviction for a pod's own limit is no cascade, even under pressure: %s", async (message) => {
  const { script, a, small } = cluster();
  a.pressure('Disk');
  small.pod().edit(({ status }) => Object.assign(status, { phase: 'Failed', reason: 'Evicted', message }));
  expect(evictionCascades(await script.wait(60).history())).toEqual([]);
});

test('thousands of rejections are counted, and the replacement is the pod that was admitted', async () => {
  const { script, a, small } = cluster();
  evictForMemory(small.pod(), 300);
  a.pressure('Memory');
  for (let count = 0; count < 2000; count++) {
    small.create().bind('a').rejected().remove();
    if (count % 4 === 0) script.wait(1);
  }
  a.pressure('Memory', false);
  const admitted = small.run('a');
  const cascades = evictionCascades(await script.wait(60).history());
  expect(cascades.map(({ evictions, rejectedAdmissions }) => [evictions.length, rejectedAdmissions])).toEqual([
    [1, 2000],
  ]);
  expect(cascades[0]!.evictions[0]!.replacement?.name).toBe(admitted.name);
  expect(cascades[0]!.outages.map(({ seconds, cause }) => [seconds, cause])).toEqual([[500, 'NODE_PRESSURE']]);
}, 120_000);
