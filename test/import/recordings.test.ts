import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { exportLines } from '../../services/ingester/index.js';
import { linesOf, RECORDINGS, recordingPath, truthOf } from '../support/history.js';
import { at, jsonLines, lease, node, pod, START_MS, Store, storeOf, tarOf } from './support.js';

const line = (seconds: number, type: string, object: object, more = {}) => ({
  time: at(seconds),
  type,
  object,
  ...more,
});
const added = (seconds: number, name: string, more = {}) => line(seconds, 'ADDED', pod(name), more);
const exported = (store: Store, slice = {}) => [...exportLines(store.log(), 'default', slice)].join('\n');

describe('notes', () => {
  test('the opening burst is listed and ends with a note, and the clock moves every 5 s', async () => {
    const records = (await storeOf(jsonLines([added(0, 'a'), added(0, 'b'), added(12, 'c')]))).records();
    expect(records.map(({ type, listed, timeMs }) => [type, listed ?? false, (timeMs - START_MS) / 1000])).toEqual([
      ['ADDED', true, 0],
      ['ADDED', true, 0],
      ['WATCHING', false, 0],
      ['WATCHING', false, 5],
      ['WATCHING', false, 10],
      ['ADDED', false, 12],
      ['IMPORTED', false, 12],
    ]);
  });

  test('a silence of over an hour is a gap', async () => {
    const store = await storeOf(jsonLines([added(0, 'a'), added(3600, 'b'), added(7201, 'c')]));
    expect((await store.ask('coverage { gaps { from to } }')).coverage.gaps).toEqual([
      { from: at(3600), to: at(7201) },
    ]);
  });

  test('a node is silent 25 s after its last renewal, and only where there are Leases', async () => {
    const renewals = [line(0, 'ADDED', lease('n1', 0)), line(10, 'MODIFIED', lease('n1', 10))];
    const silences = async (leases: object[]) =>
      (await storeOf(jsonLines([line(0, 'ADDED', node('n1')), ...leases, added(100, 'a')])))
        .records()
        .filter((record) => record.node);
    expect(await silences(renewals)).toMatchObject([
      { type: 'NODE_SILENT', timeMs: START_MS + 35_000, lastHeardMs: START_MS + 10_000 },
    ]);
    expect(await silences([])).toEqual([]);
  });
});

describe('a bad line is named, and nothing is kept', () => {
  const good = Array.from({ length: 1200 }, (_, n) => added(100, `p${n}`));
  test.each([
    ['garbage', 'this line is not JSON'],
    ['{"time": "2026-03-01T00:02:00Z", "type": "ADD', 'not valid JSON'],
    ['{"time": "2026-03-01T00:02:00Z", "object": {', 'not valid JSON'],
    ['{"time": "2026-03-01T00:02:00Z",, "type": "ADDED"}', 'not valid JSON'],
    ['42', 'this line is not JSON'],
    ['[1, 2]', 'this line is not JSON'],
    ['# a comment > with a prompt in it', 'this line is not JSON'],
    ['kind: Pod', 'this line is not JSON'],
    [JSON.stringify({ ...added(0, 'x'), time: '2026-03-01 00:02:00' }), 'RFC 3339'],
    [JSON.stringify({ ...added(0, 'x'), time: undefined }), '"time" is missing'],
    [JSON.stringify({ ...added(0, 'x'), type: 'CHANGED' }), '"type" must be'],
    [JSON.stringify({ ...added(0, 'x'), object: undefined }), 'needs "object"'],
    [JSON.stringify(line(0, 'ADDED', { kind: 'Pod' })), 'metadata.name'],
  ])('%s', async (bad, message) => {
    const store = await storeOf(jsonLines([added(0, 'first')]));
    const before = store.records();
    const importing = store.files({ 'night.jsonl': `${jsonLines(good)}${bad}\n${jsonLines([added(200, 'last')])}` });
    await expect(importing).rejects.toThrow('night.jsonl:1201: ');
    await expect(importing).rejects.toThrow(message);
    expect(store.records()).toEqual(before);
  });

  test('in every cluster', async () => {
    const store = new Store();
    const lines = [added(0, 'a', { cluster: 'east' }), added(1, 'b', { cluster: 'west' })];
    await expect(store.stdin(`${jsonLines([...lines, ...good])}oops`, {}, 999)).rejects.toThrow('stdin:1203');
    expect([...store.logs.values()].map((log) => log.last())).toEqual([undefined, undefined, undefined]);
  });
});

test('lines go to the cluster that they name, with their actor', async () => {
  const store = await storeOf(jsonLines([added(0, 'a', { cluster: 'east', actor: 'ci' }), added(1, 'b')]), {
    cluster: 'west',
  });
  expect([store.alive('Pod', 'east'), store.alive('Pod', 'west')]).toEqual([['a'], ['b']]);
  expect(store.records('east')[0].actor).toBe('ci');
});

test('recordings are merged by time, also from inside an archive', async () => {
  const many = (parity: number) =>
    jsonLines(Array.from({ length: 3000 }, (_, n) => added((2 * n + parity) / 100, `p${2 * n + parity}`)));
  const store = await storeOf(gzipSync(await tarOf({ 'even.jsonl': many(0), 'odd.jsonl.gz': gzipSync(many(1)) })));
  expect(store.changes()).toEqual(Array.from({ length: 6000 }, (_, n) => `ADDED p${n}`));
});

test('the same input adds nothing, however it is packed, and an older one is refused', async () => {
  const text = jsonLines([added(10, 'a'), added(20, 'b')]);
  const store = await storeOf(text);
  await store.stdin(jsonLines([added(500, 'c')]));
  const before = store.records();
  expect((await store.files({ 'again.gz': gzipSync(text) })).clusters).toMatchObject([
    { alreadyImported: true, records: 0 },
  ]);
  await expect(store.stdin(jsonLines([added(15, 'd')]))).rejects.toThrow(/older than the end of the log.*--cluster/s);
  expect(store.records()).toEqual(before);
  expect((await store.ask('coverage { gaps { from to } }')).coverage.gaps).toEqual([{ from: at(20), to: at(500) }]);
});

describe('export', () => {
  test.each(RECORDINGS)('of %s imports as the same records', async (name) => {
    const store = new Store();
    await store.paths([recordingPath(name)]);
    const copy = await storeOf(exported(store), { cluster: 'copy' });
    expect(copy.records('copy').slice(0, -1)).toEqual(store.records());
  });

  test('of a slice starts with what was alive, and with the silence in force', async () => {
    const store = await storeOf(jsonLines(linesOf('zone-outage')));
    const silent = store.records().findLast(({ type }) => type === 'NODE_SILENT');
    const since = new Date(silent.timeMs + 10_000).toISOString();
    const { time: end } = truthOf('zone-outage').checkpoints.at(-1);
    const slice = await storeOf(exported(store, { since: { time: since }, at: { time: end } }));
    const fields = 'coverage { kinds } nodes { items { name ready } } pods { items { name nodeName health } }';
    expect(JSON.stringify(await store.ask(fields, since))).toContain('DOUBTFUL');
    for (const time of [since, end]) expect(await slice.ask(fields, time)).toEqual(await store.ask(fields, time));
    expect(slice.records()[0].timeMs).toBeGreaterThanOrEqual(silent.timeMs);
    expect(slice.records().at(-1).timeMs).toBeLessThanOrEqual(Date.parse(end));
  });

  test('says when the log begins if the slice ends before it', async () => {
    const store = await storeOf(jsonLines([added(10, 'a')]));
    expect(() => exported(store, { at: { time: at(0) } })).toThrow('begins at 2026-03-01T00:00:10Z');
  });
});

test('a manager is not named for what leaves managedFields alone', async () => {
  const { name } = linesOf('rolling-drain').find(({ type }) => type === 'DELETED').object.metadata;
  const store = await storeOf(jsonLines(linesOf('rolling-drain')));
  const versions = store.records().filter(({ object }) => object?.kind === 'Pod' && object.metadata.name === name);
  const first = (test: (object: any) => unknown) => versions.find(({ object }) => test(object)).actor;
  expect([first(() => true), first(({ status }) => status.phase === 'Running')]).toEqual([
    'kube-controller-manager',
    'kubelet',
  ]);
  expect(first(({ spec }) => spec.nodeName)).toBeUndefined();
  expect(first(({ status }) => JSON.stringify(status).includes('DisruptionTarget'))).toBeUndefined();
  expect(first(({ metadata }) => metadata.deletionTimestamp)).toBeUndefined();
  expect(versions.at(-1)).not.toHaveProperty('actor');
});

describe('a later recording', () => {
  const first = () => storeOf(jsonLines([line(0, 'ADDED', node('n1')), added(0, 'kept'), added(0, 'gone')]));
  const relist = jsonLines([added(600, 'kept'), added(600, 'new'), added(630, 'newer')]);

  test('that lists again shows what went in between, for the kinds that it lists', async () => {
    const store = await first();
    await store.stdin(relist);
    expect([store.alive(), store.alive('Node')]).toEqual([['kept', 'new', 'newer'], ['n1']]);
    expect(store.records().find(({ type }) => type === 'DELETED')).toMatchObject({
      inferred: true,
      timeMs: START_MS + 600_000,
    });
  });

  test('that only goes on, or is partial, deletes nothing', async () => {
    const store = await first();
    await store.stdin(jsonLines([added(300, 'new')]));
    await store.stdin(relist, { partial: true });
    expect(store.alive()).toEqual(['gone', 'kept', 'new', 'newer']);
  });
});
