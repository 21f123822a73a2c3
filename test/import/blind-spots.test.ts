import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportLines } from '../../services/ingester/index.js';
import { runTwin, twinOfLog } from '../support/twin.js';
import { caseText, folderOf, labText, list, node, pod, Store, storeOf } from './support.js';

const spotsIn = async (store: Store, namespace?: string) =>
  (await store.ask(`blindSpots(namespace: ${JSON.stringify(namespace ?? null)})`)).blindSpots;
const saying = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));
const whole = list([node('n1'), pod('a'), pod('b')]);

test('a whole dump has none, but for a namespace that it lacks', async () => {
  const store = await storeOf(whole);
  expect([await spotsIn(store), await spotsIn(store, 'shop')]).toEqual([[], []]);
  expect(await spotsIn(store, 'shpo')).toEqual(saying('Namespace "shpo" does not exist'));
});

test('pods or nodes that were not recorded', async () => {
  expect(await spotsIn(await storeOf(list([node('n1')])))).toEqual(saying('Pods were not recorded'));
  expect(await spotsIn(await storeOf(list([pod('a')])))).toEqual(saying('Nodes were not recorded'));
});

test('a position inside the first list, and no later one', async () => {
  const store = await storeOf(whole);
  await store.stdin(list([pod('a', { version: 2, seconds: 60 }), pod('b', { version: 3 })]));
  const twin = await twinOfLog(store.log());
  const pods = store.records().filter(({ object }) => object?.kind === 'Pod');
  const counts = [];
  for (const { sequence } of pods)
    counts.push(
      (await twin.query(`{ cluster(at: {sequence: ${sequence}}) { blindSpots } }`)).cluster.blindSpots.length,
    );
  expect(counts).toEqual([1, 1, 0, 0]);
});

describe('a list that has lost its top', () => {
  const lines = labText('get-all.yaml').split('\n');
  const third = lines.flatMap((line, at) => (line.startsWith('- ') ? at : []))[2]!;
  test.each([
    ['between two objects', lines.slice(third)],
    ['inside an object', lines.slice(third - 3)],
    ['and its end', lines.slice(third - 3, lines.indexOf('kind: List'))],
  ])('%s says so, also once exported, until a whole one comes', async (_name, rest) => {
    const store = await storeOf(rest.join('\n'));
    expect(await spotsIn(store)).toEqual(saying('lost its top'));
    const copy = await storeOf([...exportLines(store.log(), 'default')].join('\n'));
    expect(await spotsIn(copy)).toEqual(saying('lost its top'));
    await store.stdin(lines.join('\n'));
    expect(await spotsIn(store)).toEqual([]);
  });

  test('deletes nothing', async () => {
    const store = await storeOf(lines.join('\n'));
    const before = [store.alive(), store.alive('Node')];
    await store.stdin(lines.slice(third).join('\n'));
    expect([store.alive(), store.alive('Node')]).toEqual(before);
  });
});

test('one page of a list, unless the last is there too', async () => {
  const page = (items: object[], more: string) => ({ kind: 'PodList', metadata: { continue: more }, items });
  const [alone, both] = [new Store(), new Store()];
  await alone.files({ nodes: list([node('n1')]), first: page([pod('a')], 'more') });
  await both.files({ nodes: list([node('n1')]), first: page([pod('a')], 'more'), last: page([pod('b')], '') });
  expect([await spotsIn(alone), await spotsIn(both)]).toEqual([saying('one page'), []]);
});

test('every answer in GraphQL carries them', async () => {
  const twin = await twinOfLog((await storeOf(caseText('pods-forbidden.json'))).log());
  const inOwnWords = [
    'whatIf(steps: [{drain: "infra-2"}]) { caveats }',
    'drainPlan(nodes: ["infra-2"]) { caveats }',
    'rebalancePlan { caveats }',
    'postmortem',
  ];
  const lists = ['findings', 'evictionCascades', 'pods', 'workloads'].map((field) => `${field} { totalCount }`);
  for (const field of [...inOwnWords, ...lists, 'resilience { domain }']) {
    const { data, extensions } = await twin.response(`{ cluster { ${field} } }`);
    expect(extensions, field).toEqual({ blindSpots: saying('Pods were not recorded') });
    if (inOwnWords.includes(field)) expect(JSON.stringify(data)).toContain('Pods were not recorded');
  }
});

test("--fail-on ends with status 1, and the command shows kubectl's error and what it passed over", async () => {
  const folder = folderOf({ forbidden: caseText('pods-forbidden.json'), whole });
  const drained = await runTwin(['what-if', join(folder, 'forbidden'), '--drain', 'infra-2', '--fail-on', 'outage']);
  expect(drained.status).toBe(1);
  for (const part of ['Passed over 1 line', 'User "ci" cannot list resource "pods"', 'Pods were not recorded'])
    expect(drained.stderr).toContain(part);
  const gate = (namespace: string) =>
    runTwin(['findings', join(folder, 'whole'), '-n', namespace, '--fail-on', 'critical']);
  expect([(await gate('shop')).status, (await gate('shpo')).status]).toEqual([0, 1]);
});
