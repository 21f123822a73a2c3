import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { recordingPath, truthOf } from '../support/history.js';
import { at, jsonLines, labPath, list, node, pod, Store, storeOf } from './support.js';

describe("the API server's audit log of a rolling drain", async () => {
  const [audited, watched] = [new Store(), new Store()];
  await audited.paths([labPath('rolling-drain.audit.log.gz')]);
  await watched.paths([recordingPath('rolling-drain')]);
  const truth = truthOf('rolling-drain');

  test.each(truth.checkpoints)('has the pods of "$label"', async ({ time, pods }: any) => {
    const { items } = (
      await audited.ask('pods { items { namespace name node: nodeName phase ready terminating } }', time)
    ).pods;
    const byName = (a: any, b: any) => a.pod.localeCompare(b.pod);
    const shown = items.map(({ namespace, name, ...rest }: any) => ({ pod: `${namespace}/${name}`, ...rest }));
    expect(shown.sort(byName)).toEqual(pods.map((each: any) => ({ ...each, node: each.node ?? null })).sort(byName));
  });

  test('has the spread history of the watch, and the outage that was measured', async () => {
    const fields = `spreadHistory(of: { namespace: "shop", workload: "checkout" }) {
      points { cause spread { domains { name pods ready } } } concentrations { domain } outages { from to cause } }`;
    const [{ spreadHistory: fromAudit }, { spreadHistory: fromWatch }] = [
      await audited.ask(fields),
      await watched.ask(fields),
    ];
    const drained = ({ points }: any) => points.slice(points.findIndex(({ cause }: any) => cause === 'DRAIN') - 1);
    expect(drained(fromAudit)).toEqual(drained(fromWatch));
    expect(fromAudit.concentrations).toEqual([{ domain: 'node-3' }]);
    expect(fromAudit.outages).toMatchObject([{ cause: 'DRAIN' }]);
    for (const end of ['from', 'to']) {
      expect(Math.abs(Date.parse(fromAudit.outages[0][end]) - Date.parse(truth.outage[end]))).toBeLessThan(1000);
    }
  });

  test('without its bodies, is refused with the policy that is needed', async () => {
    const lines = gunzipSync(readFileSync(labPath('rolling-drain.audit.log.gz')))
      .toString()
      .trim()
      .split('\n');
    const bare = lines.map((line) => ({
      ...JSON.parse(line),
      level: 'Metadata',
      requestObject: undefined,
      responseObject: undefined,
    }));
    await expect(storeOf(jsonLines(bare))).rejects.toThrow(/no response bodies.*level: RequestResponse/s);
  });
});

const OK = { kind: 'Status', status: 'Success' };

function request(
  seconds: number,
  verb: string,
  resource: string,
  name: string,
  responseObject: object,
  more: any = {},
) {
  const [plural, subresource] = resource.split('/');
  return {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    auditID: `${seconds}`,
    stage: 'ResponseComplete',
    verb,
    user: { username: 'dana' },
    objectRef: { resource: plural, subresource, namespace: 'shop', name },
    responseStatus: { code: 200 },
    responseObject,
    stageTimestamp: at(seconds),
    ...more,
  };
}
const created = (object = pod('a')) => request(1, 'create', 'pods', 'a', object);
const evicted = (more = {}) => request(2, 'create', 'pods/eviction', 'a', OK, more);
const binding = (seconds: number) =>
  request(seconds, 'create', 'pods/binding', 'a', OK, {
    requestObject: { metadata: { uid: 'uid-a' }, target: { name: 'n2' } },
  });
const ending = (grace: number, finalizers?: string[]) => ({
  deletionTimestamp: at(30),
  deletionGracePeriodSeconds: grace,
  finalizers,
});
const deleted = (metadata: object) => request(2, 'delete', 'pods', 'a', pod('a', { version: 2, metadata }));
const metadataOnly = (metadata: object) => ({
  kind: 'PartialObjectMetadata',
  metadata: pod('a', { version: 2, metadata }).metadata,
});

test.each<[string, object[], string | undefined]>([
  ['a binding places the pod', [created(pod('a', { nodeName: null })), binding(2)], 'n2'],
  ['so does one logged before its pod', [binding(0), created(pod('a', { nodeName: null }))], 'n2'],
  ['an eviction starts its end', [created(), evicted()], 'n1 terminating'],
  [
    'an eviction without grace ends it',
    [created(), evicted({ requestObject: { deleteOptions: { gracePeriodSeconds: 0 } } })],
    undefined,
  ],
  ['an unbound pod is evicted at once', [created(pod('a', { nodeName: null })), evicted()], undefined],
  ['a refused eviction does nothing', [created(), evicted({ responseStatus: { code: 429 } })], 'n1'],
  ['nor does a dry run', [created(), evicted({ requestObject: { deleteOptions: { dryRun: ['All'] } } })], 'n1'],
  ['nor one asked for in the address', [created(), evicted({ requestURI: '/eviction?dryRun=All' })], 'n1'],
  ['nor an earlier stage', [created(), evicted({ stage: 'RequestReceived' })], 'n1'],
  ['a graceful deletion leaves it terminating', [created(), deleted(ending(30))], 'n1 terminating'],
  ['so does a finalizer', [created(), deleted(ending(0, ['keep']))], 'n1 terminating'],
  [
    'until it is removed',
    [
      created(),
      deleted(ending(0, ['keep'])),
      request(3, 'patch', 'pods', 'a', pod('a', { version: 2, metadata: ending(0) })),
    ],
    undefined,
  ],
  [
    'a late answer does not bring it back',
    [created(), deleted(ending(0)), request(3, 'patch', 'pods/status', 'a', pod('a'))],
    undefined,
  ],
  [
    'nor undo a newer one',
    [created(), deleted(ending(30)), request(3, 'patch', 'pods/status', 'a', pod('a'))],
    'n1 terminating',
  ],
  [
    'the garbage collector is answered with metadata alone',
    [created(), request(2, 'delete', 'pods', 'a', metadataOnly(ending(30)))],
    'n1 terminating',
  ],
  [
    'also when it removes the last finalizer',
    [created(), request(2, 'patch', 'pods', 'a', metadataOnly(ending(0)))],
    undefined,
  ],
  ['a Status answers a deletion', [created(), request(2, 'delete', 'pods', 'a', OK)], undefined],
  [
    'a collection is deleted with grace',
    [created(), request(2, 'deletecollection', 'pods', '', { kind: 'PodList', items: [pod('a')] })],
    'n1 terminating',
  ],
  [
    'a list shows a pod from before the log',
    [request(1, 'list', 'pods', '', { kind: 'PodList', items: [pod('a')] })],
    'n1',
  ],
])('%s', async (_name, events, expected) => {
  const last = (await storeOf(jsonLines(events)))
    .log()
    .lastVersion({ kind: 'Pod', namespace: 'shop', name: 'a' }) as any;
  expect(last && `${last.spec.nodeName}${last.metadata.deletionTimestamp ? ' terminating' : ''}`).toBe(expected);
});

test('the actor is the user, bodies are redacted, and Secrets stay out', async () => {
  const object = pod('a');
  object.spec.containers[0].env = [{ name: 'PASSWORD', value: 'hunter2' }];
  const secret = request(1, 'create', 'secrets', 's', {
    kind: 'Secret',
    metadata: { name: 's' },
    data: { key: 'hunter2' },
  });
  const records = (
    await storeOf(jsonLines([secret, created(object), evicted({ user: { username: 'drainer' } })]))
  ).records();
  expect(records.flatMap(({ actor }) => actor ?? [])).toEqual(['dana', 'drainer']);
  expect(JSON.stringify(records)).not.toContain('hunter2');
});

test('a dump gives an audit log the objects that it only names', async () => {
  const store = new Store();
  await store.files({ 'audit.log': jsonLines([evicted()]), 'before.json': list([node('n1'), pod('a')]) });
  expect(store.changes()).toEqual(['ADDED a', 'MODIFIED a']);
});

test.each<[string, (events: string[]) => string | object]>([
  [
    'CloudWatch',
    (events) => ({ events: events.map((message) => ({ logStreamName: 'audit', message })), searchedLogStreams: [] }),
  ],
  [
    'Azure Monitor',
    (events) => jsonLines(events.map((log) => ({ category: 'kube-audit', time: at(0), properties: { log } }))),
  ],
  ['a log shipper', (events) => jsonLines(events.map((log) => ({ log })))],
  ['a prefix on each line', (events) => events.map((event) => `master-0 ${event}\n`).join('')],
  [
    'an EventList from a webhook',
    (events) => ({ kind: 'EventList', apiVersion: 'audit.k8s.io/v1', items: events.map((event) => JSON.parse(event)) }),
  ],
])('wrapped by %s', async (_name, wrap) => {
  const store = await storeOf(wrap([created(), evicted()].map((event) => JSON.stringify(event))));
  expect(store.changes()).toEqual(['ADDED a', 'MODIFIED a']);
});
