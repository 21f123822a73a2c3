import { Readable } from 'node:stream';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { listen } from '../../services/api/index.js';
import { Inbox } from '../../services/ingester/audit/inbox.js';
import { Recorder, type Write, writesInBatch } from '../../services/ingester/index.js';
import { auditRoute } from '../../services/server/audit-route.js';
import { at, Store } from './support.js';

const event = (more: object = {}) => ({
  stage: 'ResponseComplete',
  verb: 'patch',
  user: { username: 'dana' },
  userAgent: 'kubectl/v1.34.3',
  objectRef: { apiGroup: 'apps', resource: 'deployments', namespace: 'shop', name: 'web' },
  requestObject: { spec: { password: 'hunter2' } },
  stageTimestamp: at(1),
  ...more,
});
const batch = (...items: object[]) => JSON.stringify({ kind: 'EventList', apiVersion: 'audit.k8s.io/v1', items });
const writesIn = (...items: object[]) => writesInBatch(Readable.from([Buffer.from(batch(...items))]));

test.each<[string, object]>([
  ['a read', { verb: 'get' }],
  ['a refusal', { responseStatus: { code: 403 } }],
  ['a dry run', { requestURI: '/x?dryRun=All' }],
  ['an earlier stage', { stage: 'RequestReceived' }],
  ['a controller', { user: { username: 'system:serviceaccount:kube-system:deployment-controller' } }],
  ['a status', { objectRef: { resource: 'pods', subresource: 'status', name: 'a' } }],
])('%s is no write', async (_name, more) => {
  expect(await writesIn(event(), event(more))).toHaveLength(1);
});

describe('POST /audit/CLUSTER', async () => {
  const delivered: Write[] = [];
  const audit = auditRoute({
    token: 'audit',
    clusters: ['prod', 'down'],
    deliver: (cluster, writes) => cluster === 'prod' && delivered.push(...writes) >= 0,
  });
  const start = (routes: object) =>
    listen(
      { host: '127.0.0.1', port: 0, token: 'api', allowedHosts: [], onFault: console.error },
      { obstacles: () => [], metrics: async () => '', ...routes },
    );
  const [server, plain] = [await start({ audit }), await start({})];
  afterAll(() => Promise.all([server.close(), plain.close()]));
  const status = async (path: string, token: string, body?: string, { url } = server) =>
    (await fetch(url + path, { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${token}` }, body }))
      .status;

  test('delivers the writes, without their bodies', async () => {
    expect(await status('/audit/prod?timeout=30s', 'audit', batch(event()))).toBe(200);
    expect(delivered).toMatchObject([{ user: 'dana', verb: 'update', agent: 'kubectl', call: { name: 'web' } }]);
    expect(JSON.stringify(delivered)).not.toContain('hunter2');
  });

  test.each<[string, Parameters<typeof status>, number]>([
    ["the API's token", ['/audit/prod', 'api', batch()], 401],
    ['its token anywhere else', ['/metrics', 'audit'], 401],
    ['a GET', ['/audit/prod', 'audit'], 405],
    ['another cluster', ['/audit/other', 'audit', batch()], 404],
    ['a cluster that is not being watched', ['/audit/down', 'audit', batch()], 503],
    ['a cut batch', ['/audit/prod', 'audit', batch(event()).slice(0, -9)], 400],
    ['a twin without the flag', ['/audit/prod', 'audit', batch(), plain], 404],
  ])('refuses %s', async (_name, request, expected) => {
    expect(await status(...request)).toBe(expected);
  });
});

test('a batch past the limit is refused', async () => {
  await expect(writesIn(...Array(10_001).fill(event()))).rejects.toThrow(/over 10000 writes/);
});

test('writes wait for the first list, and are noted at a bounded rate, of recorded kinds only', async () => {
  const [write, secret] = await writesIn(
    event(),
    event({ objectRef: { resource: 'secrets', namespace: 'shop', name: 's' } }),
  );
  vi.useFakeTimers();
  const recorder = new Recorder(new Store().log());
  const [status, warn] = [{ caughtUp: false }, vi.fn()];
  const outlet = { recorder, appender: { submit() {} }, now: () => 1, status: () => status, warn };
  const inbox = new Inbox(outlet, { signal: new AbortController().signal });
  inbox.add([secret!, ...Array(25_000).fill(write)]);
  vi.advanceTimersByTime(1000);
  expect([recorder.pendingCount, warn.mock.calls.length]).toEqual([0, 1]);
  status.caughtUp = true;
  vi.advanceTimersByTime(1000);
  expect(recorder.pendingCount).toBe(999);
  vi.advanceTimersByTime(60_000);
  expect(recorder.pendingCount).toBe(19_999);
  vi.useRealTimers();
});
