import { describe, expect, test } from 'vitest';
import { Recorder, type RecorderOptions } from '../../services/ingester/index.js';
import { kindInfo } from '../../services/kube/index.js';
import { at, lease, node, pod, START_MS, Store } from './support.js';

const [PODS, LEASES] = [kindInfo('Pod')!, kindInfo('Lease')!];
const ms = (seconds: number) => START_MS + seconds * 1000;

function recording(options: RecorderOptions = { live: true }, store = new Store()) {
  const recorder = new Recorder(store.log(), options);
  const records = () => recorder.flush().then(() => store.records());
  const notes = async () =>
    (await records()).flatMap(({ type, node, timeMs }) =>
      node ? `${type} ${node} ${(timeMs - START_MS) / 1000}` : [],
    );
  return { store, recorder, records, notes };
}

describe('redaction', () => {
  const handler = () => ({
    exec: { command: ['hunter2'] },
    httpGet: { httpHeaders: [{ name: 'Auth', value: 'hunter2' }] },
  });
  const container = () => ({
    name: 'main',
    command: ['hunter2'],
    args: ['--password=hunter2'],
    env: [
      { name: 'PASSWORD', value: 'hunter2' },
      { name: 'KEY', valueFrom: { secretKeyRef: { name: 'keys' } } },
    ],
    livenessProbe: handler(),
    readinessProbe: handler(),
    startupProbe: handler(),
    lifecycle: { postStart: handler(), preStop: handler() },
  });
  const metadata = () => ({
    name: 'web',
    annotations: {
      'kubectl.kubernetes.io/last-applied-configuration': 'hunter2',
      embedded: '{"apiVersion":"v1","password":"hunter2"}',
      long: `hunter2${'é'.repeat(125)}`,
      team: 'payments',
    },
  });
  const template = () => ({
    metadata: metadata(),
    spec: { containers: [container()], initContainers: [container()], ephemeralContainers: [container()] },
  });
  const objects = () => [
    { kind: 'Pod', ...template() },
    { kind: 'Deployment', metadata: metadata(), spec: { template: template() } },
    { kind: 'StatefulSet', metadata: metadata(), spec: { volumeClaimTemplates: [{ metadata: metadata() }] } },
    {
      kind: 'CronJob',
      metadata: metadata(),
      spec: { jobTemplate: { metadata: metadata(), spec: { template: template() } } },
    },
    { kind: 'Secret', metadata: { name: 'keys' }, data: { key: 'top-secret' } },
    { kind: 'ConfigMap', metadata: { name: 'settings' }, data: { key: 'top-secret' } },
  ];

  test.each([false, true])('with keepLiterals %s', async (keepLiterals) => {
    const { recorder, records } = recording({ keepLiterals });
    for (const object of objects()) recorder.change(ms(0), 'ADDED', object);
    const text = JSON.stringify(await records());
    expect(await records()).toHaveLength(5);
    expect(text.includes('hunter2')).toBe(keepLiterals);
    expect(text).not.toContain('top-secret');
    for (const kept of ['payments', 'PASSWORD', 'secretKeyRef']) expect(text).toContain(kept);
  });
});

test('keeps the latest manager as the actor, stamps list items, and turns new Events into core ones', async () => {
  const { recorder, records } = recording();
  const managedFields = [
    { manager: 'kubelet', time: at(9) },
    { manager: 'helm', time: at(1) },
  ];
  recorder.listing(PODS).add(ms(0), { metadata: { name: 'a', namespace: 'shop', managedFields } });
  recorder.change(ms(0), 'ADDED', {
    apiVersion: 'events.k8s.io/v1',
    kind: 'Event',
    metadata: { name: 'e' },
    note: 'hi',
    regarding: { name: 'a' },
  });
  const [first, second] = await records();
  expect(first).toMatchObject({ actor: 'kubelet', listed: true });
  expect(first.object).toEqual({ kind: 'Pod', apiVersion: 'v1', metadata: { name: 'a', namespace: 'shop' } });
  expect(second.object).toMatchObject({ apiVersion: 'v1', message: 'hi', involvedObject: { name: 'a' } });
});

test('refuses odd objects without throwing', () => {
  const { recorder } = recording();
  const outcome = (object: unknown) => recorder.change(ms(0), 'ADDED', object);
  expect([null, 7, [], { kind: 'Pod' }, { kind: 'Pod', metadata: { name: 5 } }].map(outcome)).toEqual(
    Array(5).fill('malformed'),
  );
  expect(outcome({ ...node('n1'), apiVersion: 'longhorn.io/v1beta2' })).toBe('recorded');
  expect(outcome({ ...pod('a'), spec: JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`) })).toBe('too deep');
  expect(outcome({ ...pod('a'), spec: { containers: [null, 3, { env: 'x', lifecycle: [] }] } })).toBe('recorded');
});

test('drops repeats, replays and heartbeats, and never lets time go back', async () => {
  const { recorder, records } = recording();
  const versions = [5, 5, 7, 6].map((version) =>
    recorder.watched(PODS, ms(10 - version), 'MODIFIED', pod('a', { version })),
  );
  expect(versions).toEqual(['recorded', 'noise', 'recorded', 'noise']);
  expect(recorder.change(ms(0), 'ADDED', node('n1'))).toBe('recorded');
  expect(recorder.change(ms(0), 'MODIFIED', node('n1', { version: 2, seconds: 300 }))).toBe('noise');
  expect(recorder.change(ms(0), 'MODIFIED', { ...node('n1', { version: 3 }), spec: { unschedulable: true } })).toBe(
    'recorded',
  );
  expect(recorder.change(ms(0), 'DELETED', pod('never-seen'))).toBe('noise');
  expect((await records()).map(({ timeMs }) => timeMs)).toEqual(Array(4).fill(ms(5)));
});

test('a list after a restart records only what differs', async () => {
  const { store, recorder } = recording();
  for (const name of ['same', 'changed', 'reused', 'gone']) recorder.change(ms(0), 'ADDED', pod(name));
  await recorder.flush();
  const next = recording({ live: true }, store);
  const listing = next.recorder.listing(PODS);
  for (const item of [
    pod('same'),
    pod('changed', { version: 2 }),
    pod('reused', { metadata: { uid: 'other' } }),
    pod('new'),
  ]) {
    listing.add(ms(60), item);
  }
  listing.finish(ms(60));
  next.recorder.settle(ms(60));
  const added = (await next.records()).slice(4);
  expect(added.map(({ type, object, inferred }) => [type, object?.metadata.name, inferred].join(' ').trim())).toEqual([
    'MODIFIED changed',
    'DELETED reused true',
    'ADDED reused',
    'ADDED new',
    'DELETED gone true',
    'WATCHING',
  ]);
});

test('a failed append loses nothing, and its resume version waits for it', async () => {
  const { store, recorder } = recording();
  const log = store.log();
  log.append = () => Promise.reject(new Error('disk full'));
  recorder.watched(PODS, ms(0), 'ADDED', pod('a'));
  await expect(recorder.flush()).rejects.toThrow('disk full');
  expect(log.resumeVersion('Pod')).toBeUndefined();
  delete (log as any).append;
  recorder.watched(PODS, ms(1), 'ADDED', pod('b', { version: 2 }));
  await Promise.all([recorder.flush(), recorder.flush()]);
  expect(store.changes()).toEqual(['ADDED a', 'ADDED b']);
  expect(log.resumeVersion('Pod')).toBe('2');
});

test('usage is thinned, stamped with its pod, and deleted with it', async () => {
  const { store, recorder, records } = recording();
  const sample = (seconds: number, mebibytes: number) =>
    recorder.change(ms(seconds), 'MODIFIED', {
      kind: 'PodMetrics',
      metadata: { name: 'a', namespace: 'shop' },
      containers: [{ usage: { memory: `${mebibytes}Mi` } }],
    }) === 'recorded';
  expect(sample(0, 200)).toBe(false);
  recorder.change(ms(0), 'ADDED', pod('a'));
  const samples = [
    [0, 200],
    [15, 219],
    [30, 221],
    [200, 235],
    [330, 235],
    [1000, 236],
    [3930, 236],
    [21_930, 236],
  ] as const;
  expect(samples.map(([seconds, mebibytes]) => sample(seconds, mebibytes))).toEqual([
    true,
    false,
    true,
    false,
    true,
    false,
    false,
    true,
  ]);
  recorder.change(ms(22_000), 'DELETED', pod('a'));
  expect((await records())[1].object.metadata.annotations).toEqual({ 'cluster-twin/pod-uid': 'uid-a' });
  expect(store.alive('PodMetrics')).toEqual([]);
});

describe('silence on a live watch', () => {
  function cluster(skewSeconds = 0, store?: Store) {
    const made = recording({ live: true }, store);
    const listing = made.recorder.listing(LEASES);
    for (const name of ['a', 'b']) {
      made.recorder.change(ms(0), 'ADDED', node(name));
      listing.add(ms(0), lease(name, name === 'a' ? skewSeconds : 0));
    }
    listing.finish(ms(0));
    const renew = (name: string, seconds: number, seenSeconds = seconds) =>
      made.recorder.watched(
        LEASES,
        ms(seenSeconds),
        'MODIFIED',
        lease(name, seconds + (name === 'a' ? skewSeconds : 0)),
      );
    return { ...made, renew };
  }

  test("is confirmed by another node's renewal, and ended by its own", async () => {
    const { renew, notes } = cluster();
    for (const seconds of [10, 20, 30, 40]) renew('a', seconds);
    renew('b', 45);
    expect(await notes()).toEqual(['NODE_SILENT b 30', 'NODE_HEARD b 45']);
  });

  test.each([-600, 600])('does not follow from a clock that is %i s off', async (skewSeconds) => {
    const { renew, notes } = cluster(skewSeconds);
    for (const seconds of [10, 20, 30, 40, 50]) for (const name of ['b', 'a']) renew(name, seconds);
    expect(await notes()).toEqual([]);
  });

  test('does not follow from a watch that stalls and then catches up', async () => {
    const { renew, notes } = cluster();
    for (const seconds of [10, 20, 30, 40, 50, 60])
      for (const name of ['a', 'b']) renew(name, seconds, seconds > 20 ? 61 : seconds);
    expect(await notes()).toEqual([]);
  });

  test('needs a fresh read when nobody renews, survives a restart, and ends with the node', async () => {
    const { store, recorder, notes } = cluster();
    expect(recorder.overdueNodes(ms(24))).toEqual([]);
    expect(recorder.overdueNodes(ms(26))).toEqual(['a', 'b']);
    recorder.leaseRead(ms(26), lease('a', 20));
    recorder.leaseRead(ms(26), lease('b', 0));
    expect(await notes()).toEqual(['NODE_SILENT b 26']);
    const restarted = cluster(0, store);
    restarted.recorder.change(ms(90), 'DELETED', node('b'));
    expect(await restarted.notes()).toEqual(['NODE_SILENT b 26', 'NODE_HEARD b 90']);
  });
});
