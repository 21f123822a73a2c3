import { describe, expect, test } from 'vitest';
import { historyOfLog } from '../support/history.js';
import { at, caseText, folderOf, jsonLines, labText, lease, list, node, pod, Store, storeOf } from './support.js';

const timeMs = (seconds: number) => Date.parse(at(seconds));
const timeOf = async (content: object, options = {}) => (await storeOf(content, options)).log().last()?.timeMs;

describe("a snapshot's time", () => {
  test('is the newest moment that it shows as past', async () => {
    expect(await timeOf(list([pod('a', { seconds: 50 }), node('n1', { seconds: 70 })]))).toBe(timeMs(70));
  });

  test('is not a deadline', async () => {
    const metadata = { deletionTimestamp: at(3700), deletionGracePeriodSeconds: 3600, annotations: { time: at(9000) } };
    expect(await timeOf(pod('a', { metadata }))).toBe(timeMs(100));
  });

  test("does not follow one node's clock that runs ahead", async () => {
    const store = new Store();
    const { warnings } = await store.stdin(caseText('one-node-ahead.json'));
    expect(warnings).toEqual([expect.stringContaining('The clock of compute-2 seems to run ahead')]);
    const { time, findings } = await store.ask('time findings(minSeverity: WARNING) { items { kind } }');
    expect([time, findings.items]).toEqual(['2026-12-25T11:44:05.000Z', [{ kind: 'ANTI_AFFINITY_VIOLATED' }]]);
  });

  test.each<[string, object[], number]>([
    ['two clocks ahead', [0, 10, 20, 9000, 7000].map((seconds, n) => node(`n${n}`, { seconds })), 20],
    ['a clock that is behind', [0, 9000, 9010].map((seconds, n) => node(`n${n}`, { seconds })), 9010],
    ['the pods of a node ahead', [node('n0'), node('n1', { seconds: 9000 }), pod('a', { seconds: 8000 })], 0],
    ['the only pod that changed', [node('n0'), node('n1'), pod('a', { seconds: 8000 })], 8000],
    [
      'a clock that the API server confirms',
      [node('n0'), node('n1', { seconds: 9000 }), pod('a', { metadata: { creationTimestamp: at(8900) } })],
      9000,
    ],
  ])('is right with %s', async (_name, items, seconds) => {
    expect(await timeOf(list(items))).toBe(timeMs(seconds));
  });

  test("does not hide a fault by being the fault's own time", async () => {
    const store = new Store();
    const { warnings } = await store.stdin(caseText('namespace-stuck-alone.yaml'));
    expect(warnings).toEqual([expect.stringContaining('durations are a guess')]);
    expect((await store.ask('findings { items { kind summary } }')).findings.items).toEqual([
      { kind: 'NAMESPACE_BLOCKED', summary: expect.stringContaining('Discovery failed') },
    ]);
  });

  test('is not moved on where a heartbeat, a rollout or the present says that the fault is young', async () => {
    const ending = (ms: number) =>
      pod('a', {
        metadata: { deletionTimestamp: new Date(ms + 30_000).toISOString(), deletionGracePeriodSeconds: 30 },
      });
    expect(await timeOf(list([ending(timeMs(100))]))).toBe(timeMs(700));
    expect(await timeOf(list([ending(timeMs(100)), node('n1', { seconds: 20 })]))).toBe(timeMs(100));
    expect(await timeOf(list([ending(timeMs(100)), pod('b', { seconds: 99 })]))).toBe(timeMs(100));
    expect(await timeOf(list([ending(Date.now() - 5000)]))).toBeLessThanOrEqual(Date.now());
  });

  test('is what the user says', async () => {
    expect(await timeOf(pod('a'), { timeMs: timeMs(500) })).toBe(timeMs(500));
  });
});

describe('a later snapshot', () => {
  const first = () => storeOf(list([node('n1'), pod('a'), pod('b'), pod('agent', { namespace: 'ops' })]));
  const later = pod('a', { version: 2, seconds: 600 });

  test('becomes changes after a gap, and deletes only where it covers', async () => {
    const store = await first();
    await store.stdin(list([later, pod('c')]));
    expect(store.changes().slice(3)).toEqual(['MODIFIED a', 'ADDED c', 'DELETED b']);
    expect([store.alive(), store.alive('Node')]).toEqual([['a', 'agent', 'c'], ['n1']]);
    expect((await store.ask('coverage { gaps { from to } }')).coverage.gaps).toEqual([{ from: at(0), to: at(600) }]);
  });

  test.each<[string, object, object]>([
    ['with --partial', list([later]), { partial: true }],
    ['that is a single object', later, {}],
    ['that is one page of a list', { kind: 'PodList', metadata: { continue: 'more' }, items: [later] }, {}],
  ])('%s deletes nothing', async (_name, content, options) => {
    const store = await first();
    await store.stdin(content, options);
    expect(store.alive()).toEqual(['a', 'agent', 'b']);
  });

  test('of all namespaces also empties those that it lacks', async () => {
    const store = await first();
    await store.stdin(list([later, pod('x', { namespace: 'new' })]));
    expect(store.alive()).toEqual(['a', 'x']);
  });

  test('is compared by content where versions were not changed', async () => {
    const store = await first();
    await store.stdin(list([pod('a', { nodeName: 'n2' }), pod('b')]), { timeMs: timeMs(60) });
    expect(store.changes().slice(3)).toEqual(['MODIFIED a']);
  });

  test('from describe keeps the manifests that are known, and drops pods that left its nodes', async () => {
    const store = await storeOf(labText('get-nodes-pods.json'));
    await store.stdin(
      labText('describe-nodes.txt')
        .replace(/^ {2}core +canary.*\n/m, '')
        .replace('(2 in total)', '(1 in total)'),
    );
    expect(store.changes().slice(7)).toEqual(['DELETED canary']);
    expect(store.changes('Node').filter((change) => change.startsWith('DELETED'))).toEqual([]);
  });

  test('adds nothing twice, and is refused when it is older', async () => {
    const store = await first();
    await store.stdin(list([later]));
    const before = store.records();
    await store.stdin(list([later]));
    await expect(store.stdin(list([pod('z')]))).rejects.toThrow(/older than the end.*--time/s);
    expect(store.records()).toEqual(before);
  });
});

describe('the dumps of one call', () => {
  const [before, after] = [list([pod('a'), pod('b')]), list([pod('a', { version: 2, seconds: 600 })])];

  test('are one snapshot while they agree', async () => {
    const store = new Store();
    const summary = await store.files({ nodes: list([node('n1', { seconds: 90 })]), pods: before, again: pod('a') });
    expect(summary.snapshots).toBe(1);
    expect(new Set(store.records().map((record) => record.timeMs))).toEqual(new Set([timeMs(90)]));
  });

  test.each([
    ['files, newest first', { new: after, old: before }],
    [
      'one paste',
      { paste: `$ k get pods\n${JSON.stringify(before, null, 1)}\n$ k get pods\n${JSON.stringify(after, null, 1)}` },
    ],
  ])('are put in order when they differ: %s', async (_name, files) => {
    const store = new Store();
    await store.files(files);
    expect(store.changes()).toEqual(['ADDED a', 'ADDED b', 'MODIFIED a', 'DELETED b']);
  });

  test('stay with their folder', async () => {
    const store = new Store();
    const files = {
      'before/pods': before,
      'before/nodes': list([node('n1', { seconds: 30 })]),
      'after/pods': after,
      'after/nodes': list([node('n2')]),
    };
    await store.paths([folderOf(files)]);
    const nodes = store.records().filter(({ object }) => object?.kind === 'Node');
    expect(nodes.map(({ type, object, timeMs }) => [type, object.metadata.name, timeMs])).toEqual([
      ['ADDED', 'n1', timeMs(30)],
      ['ADDED', 'n2', timeMs(600)],
      ['DELETED', 'n1', timeMs(600)],
    ]);
  });
});

describe('the output of --watch is a history', () => {
  const ending = (seconds: number, grace: number) => ({
    deletionTimestamp: at(seconds + grace),
    deletionGracePeriodSeconds: grace,
  });
  const events: [string, object][] = [
    ['ADDED', pod('a')],
    ['MODIFIED', pod('a', { version: 2, metadata: ending(20, 30) })],
    ['ADDED', pod('b', { version: 3, seconds: 21 })],
    ['DELETED', pod('a', { version: 4, metadata: ending(25, 0) })],
  ];
  test.each([
    ['with events', events.map(([type, object]) => ({ type, object }))],
    ['without', events.map(([, object]) => object)],
  ])('%s', async (_name, lines) => {
    const store = await storeOf(jsonLines(lines));
    expect(store.changes()).toEqual(['ADDED a', 'MODIFIED a', 'ADDED b', 'DELETED a']);
    expect(store.records().flatMap((record) => (record.object ? record.timeMs : []))).toEqual(
      [0, 20, 21, 25].map(timeMs),
    );
  });
});

test('a snapshot declares the kinds that it covers, empty ones too', async () => {
  const store = new Store();
  await store.files({
    pods: list([pod('a')]),
    'shop/replicasets.json': { kind: 'ReplicaSetList', apiVersion: 'apps/v1', items: [] },
  });
  expect((await store.ask('coverage { kinds }')).coverage.kinds.sort()).toEqual(['Pod', 'ReplicaSet']);
});

test('a Lease in a dump is stale only beside the others, and a later dump can end the silence', async () => {
  const dump = (...renewals: number[]) =>
    list(renewals.flatMap((seconds, n) => [node(`n${n}`), lease(`n${n}`, seconds)]));
  const silent = (store: Store) =>
    store
      .log()
      .notesInForce()
      .flatMap((note) => (note.type === 'NODE_SILENT' ? note.node : []));
  expect(silent(await storeOf(dump(100, 95, 4000)))).toEqual([]);
  expect(silent(await storeOf(dump(100, 95), { timeMs: timeMs(900) }))).toEqual([]);
  const store = await storeOf(dump(100, 95, 40));
  expect(silent(store)).toEqual(['n2']);
  await store.stdin(dump(200, 195, 199));
  expect(silent(store)).toEqual([]);
});

test('a dump of another cluster is refused, where both sides have the uid', async () => {
  const system = (uid?: string) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system', uid } });
  const store = await storeOf(list([system('one'), pod('a')]));
  const later = (uid?: string) => store.stdin(list([system(uid), pod('b', { seconds: 60 })]));
  await expect(later('two')).rejects.toThrow(/not the cluster .*uid two, not one.*--cluster/);
  expect(store.alive()).toEqual(['a']);
  await later(undefined);
  await later('one');
  expect(store.alive()).toEqual(['b']);
});

describe('kinds beyond the workloads', () => {
  const thing = (apiVersion: string, kind: string, name: string, namespace: string) => ({
    apiVersion,
    kind,
    metadata: { name, namespace, uid: name, creationTimestamp: at(0) },
  });
  const settings = thing('v1', 'ConfigMap', 'settings', 'shop');
  const coverOf = (store: Store) => {
    const history = historyOfLog(store.log());
    return [history.coverage().kinds.includes('ConfigMap'), history.state.covers('ConfigMap')];
  };

  test('prove an absence only where a list of them was dumped', async () => {
    expect(coverOf(await storeOf(list([pod('a')])))).toEqual([false, false]);
    const store = await storeOf(jsonLines([pod('a'), settings]));
    expect(coverOf(store)).toEqual([true, false]);
    await store.stdin(list([pod('a'), settings]));
    expect(coverOf(store)).toEqual([true, true]);
  });

  test('are deleted only in the namespace that a later list is of', async () => {
    const widget = (name: string, namespace: string) => thing('example.com/v1', 'Widget', name, namespace);
    const store = await storeOf(list([widget('a', 'shop'), widget('b', 'shop'), widget('c', 'ops'), settings]));
    const none = { kind: 'ConfigMapList', apiVersion: 'v1', metadata: { selfLink: '/api/v1/configmaps' }, items: [] };
    await store.files({ widgets: list([widget('a', 'shop')]), none });
    expect([store.alive('Widget.example.com'), store.alive('ConfigMap')]).toEqual([['a', 'c'], []]);
  });
});
