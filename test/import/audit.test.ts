import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { recordingPath, truthOf } from '../support/history.js';
import { at, caseText, jsonLines, labPath, list, node, pod, Store, storeOf } from './support.js';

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

test('the user is named, bodies are redacted, and Secrets stay out', async () => {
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
  expect(records.flatMap(({ user }) => user ?? [])).toEqual(['dana', 'drainer']);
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
    'a subscription of CloudWatch',
    (events) =>
      events.map((message) => JSON.stringify({ messageType: 'DATA_MESSAGE', logEvents: [{ message }] })).join(''),
  ],
  ['CloudWatch, printed', (events) => ({ logEvents: events.map((message) => ({ id: '1', message })) })],
  ['Logs Insights, newest first', (events) => events.toReversed().map((event) => ({ '@message': JSON.parse(event) }))],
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

const podIn = (store: Store): any => store.log().lastVersion({ kind: 'Pod', namespace: 'shop', name: 'a' });
const unanswered = (seconds: number, verb: string, resource: string, requestObject?: object) =>
  request(seconds, verb, resource, verb === 'deletecollection' ? '' : 'a', undefined as any, { requestObject });

describe('a log without answers, as EKS writes it', () => {
  test("applies a kubelet's patch as the API server does", async () => {
    const before = pod('a');
    before.status = {
      phase: 'Pending',
      message: 'old',
      conditions: [
        { type: 'PodScheduled', status: 'True' },
        { type: 'Ready', status: 'False', reason: 'ContainersNotReady' },
        { type: 'DisruptionTarget', status: 'False' },
      ],
    };
    const status = {
      '$setElementOrder/conditions': [{ type: 'PodScheduled' }, { type: 'Ready' }],
      conditions: [
        { type: 'Ready', status: 'True', reason: null },
        { type: 'DisruptionTarget', $patch: 'delete' },
      ],
      phase: 'Running',
      message: null,
    };
    const patch = (uid: string, own: object) =>
      unanswered(2, 'patch', 'pods/status', { metadata: { uid }, status: own });
    const store = await storeOf(
      jsonLines([created(before), patch('uid-a', status), patch('other', { phase: 'Failed' })]),
    );
    expect(podIn(store).status).toEqual({
      phase: 'Running',
      conditions: [
        { type: 'PodScheduled', status: 'True' },
        { type: 'Ready', status: 'True' },
      ],
    });
  });

  test('empties one namespace, unless a selector narrows the request', async () => {
    const events = [created(), created(pod('b', { namespace: 'ops' }))];
    const emptied = unanswered(2, 'deletecollection', 'pods');
    expect((await storeOf(jsonLines([...events, emptied]))).changes().slice(2)).toEqual(['MODIFIED a']);
    const store = new Store();
    const { warnings } = await store.stdin(jsonLines([...events, { ...emptied, requestURI: '/pods?labelSelector=a' }]));
    expect([store.changes().length, warnings]).toEqual([2, [expect.stringContaining('as to pods')]]);
  });
});

test.each<[string, (events: string[]) => string | object]>([
  ['in a plain log', (events) => events.join('\n')],
  ['inside a wrapper', (events) => ({ logEvents: events.map((message) => ({ message })) })],
])('a cut entry %s is counted and passed over', async (_name, wrap) => {
  const [first, second] = [created(), evicted()].map((event) => JSON.stringify(event)) as [string, string];
  const store = new Store();
  const { passedOver, warnings } = await store.stdin(wrap([first.slice(0, 90), first, first.slice(0, -1), second]));
  expect(store.changes()).toEqual(['ADDED a', 'MODIFIED a']);
  expect(passedOver).toMatchObject([{ count: 2, reason: 'audit events that were cut short' }]);
  expect(warnings).toEqual([expect.stringContaining('holes')]);
});

describe('Google Cloud', () => {
  const entry = caseText('gke-audit-entry.yaml');
  const later = (resourceName: string, verb: string, code: number, cluster = 'demo') => ({
    protoPayload: {
      serviceName: 'k8s.io',
      methodName: `io.k8s.core.v1.pods.${verb}`,
      resourceName: `core/v1/namespaces/yard/pods/${resourceName}`,
      authenticationInfo: { principalEmail: 'dana@example.com' },
      status: { code },
    },
    resource: { labels: { cluster_name: cluster } },
    timestamp: '2026-05-04T10:05:00.5Z',
  });

  test('an entry as YAML gives its pod', async () => {
    const store = await storeOf(entry);
    expect(store.alive()).toEqual(['ledger-a1-p1']);
    expect(JSON.stringify(store.records())).not.toContain('@type');
  });

  test.each([
    ['YAML', (entries: object[]) => entries.map((each) => `---\n${stringify(each)}`).join('')],
    ['JSON', (entries: object[]) => entries],
    ['lines', jsonLines],
  ])('entries as %s, newest first, are put in order, and a refusal changes nothing', async (_name, form) => {
    const store = await storeOf(form([later('ledger-a1-p1/eviction', 'eviction.create', 0), parse(entry)]));
    expect(store.records().flatMap(({ user }) => user ?? [])[1]).toBe('dana@example.com');
    const refused = await storeOf(form([later('ledger-a1-p1', 'delete', 7), parse(entry)]));
    expect(refused.changes()).toEqual(['ADDED ledger-a1-p1']);
  });

  test('entries of two clusters are refused', async () => {
    await expect(storeOf([parse(entry), later('x', 'delete', 0, 'other')])).rejects.toThrow(/several clusters/);
  });
});

test('any kind is followed, and an edit names its user and who impersonated them', async () => {
  const widget = (version: string, size: number) => ({
    apiVersion: 'example.com/v1',
    kind: 'Widget',
    metadata: { name: 'w', namespace: 'shop', uid: 'w', resourceVersion: version },
    spec: { size },
  });
  const objectRef = { apiGroup: 'example.com', resource: 'widgets', namespace: 'shop', name: 'w' };
  const store = await storeOf(
    jsonLines([
      request(1, 'create', '', '', widget('1', 1), { objectRef }),
      request(2, 'patch', '', '', widget('2', 2), { objectRef, impersonatedUser: { username: 'lee' } }),
      request(3, 'delete', '', '', OK, { objectRef }),
    ]),
  );
  expect((await store.ask('edits { items { type user } }')).edits.items).toEqual([
    { type: 'DELETED', user: 'dana' },
    { type: 'MODIFIED', user: 'lee (impersonated by dana)' },
    { type: 'ADDED', user: 'dana' },
  ]);
});

test('a log is no all-clear, unless a dump or the birth of the cluster shows the quiet objects', async () => {
  const system = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'kube-system' } };
  const isPartial = async (files: Record<string, string | object>) => {
    const store = new Store();
    await store.files(files);
    return (await store.ask('blindSpots')).blindSpots.join().includes('quiet objects');
  };
  const log = jsonLines([created(), evicted()]);
  expect(await isPartial({ log })).toBe(true);
  expect(await isPartial({ log, dump: list([node('n1'), pod('b')]) })).toBe(false);
  expect(await isPartial({ log: jsonLines([request(0, 'create', 'namespaces', 'kube-system', system)]) + log })).toBe(
    false,
  );
});
