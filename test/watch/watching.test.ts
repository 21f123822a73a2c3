import { describe, expect, test } from 'vitest';
import { WrongClusterError } from '../../services/ingester/index.js';
import { RECORDED_KINDS } from '../../services/kube/index.js';
import { isObjectChange } from '../../services/log/index.js';
import { ScriptedCluster } from '../support/scripted-api-server/index.js';
import { until } from '../support/waiting.js';
import { Rig } from './rig.js';

const WATCHED_KINDS = RECORDED_KINDS.map(({ kind }) => kind).filter((kind) => !kind.endsWith('Metrics'));

describe('a first start', () => {
  test('lists every kind page by page before anything else is logged, then logs each change', async () => {
    const rig = await Rig.create();
    rig.server.pageSize = 4;
    rig.server.fault = ({ kind, isWatch }) => void (kind === 'Service' && !isWatch && rig.cluster.node('late'));
    await rig.start();
    await rig.caughtUp();
    const firstWatch = rig.server.requests.findIndex(({ isWatch }) => isWatch);
    const listed = new Set(rig.server.requests.slice(0, firstWatch).flatMap(({ kind }) => kind ?? []));
    expect([...listed].sort()).toEqual(WATCHED_KINDS.toSorted());
    const run = rig.records.findIndex((record) => !('listed' in record));
    expect(rig.records.slice(0, run).filter((record: any) => record.object.kind === 'Pod')).toHaveLength(
      rig.cluster.objects('Pod').length,
    );

    const version = rig.cluster.version;
    rig.cluster.churn(200);
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps).toEqual([]);
    expect(rig.history.coverage().kinds).toEqual(WATCHED_KINDS.toSorted());
  });

  test('shows no half cluster when it cannot list pods, and says why', async () => {
    const rig = await Rig.create();
    rig.server.fault = ({ kind }) => kind === 'Pod' && { status: 403 };
    await rig.start();
    await until('the reason', () => rig.watch.status().problem?.includes('403'));
    expect(rig.records.filter((record) => !('listed' in record))).toEqual([]);
    rig.server.fault = () => false;
    await rig.expectTruth();
  });

  test('writes nothing while the server is away', async () => {
    const rig = await Rig.create();
    await rig.server.goDown();
    await rig.start();
    await until('the reason', () => rig.watch.status().problem?.includes(`cannot reach ${rig.server.url}`));
    expect(rig.records).toEqual([]);
    await rig.server.comeUp();
    await rig.expectTruth();
    expect(rig.gaps).toEqual([]);
  });

  test('leaves out the kinds that are forbidden or absent, until they can be read', async () => {
    const rig = await Rig.create();
    rig.server.fault = ({ kind }) => (kind === 'Deployment' ? { status: 403 } : kind === 'CronJob' && { status: 404 });
    await rig.start();
    await rig.caughtUp();
    const leftOut = ['Deployment', 'CronJob', 'NodeMetrics', 'PodMetrics'];
    expect(rig.watch.status().leftOut.map(({ kind }) => kind)).toEqual(leftOut);
    expect(rig.history.coverage().kinds).toEqual(WATCHED_KINDS.filter((kind) => !leftOut.includes(kind)).sort());
    rig.server.fault = () => false;
    await until('full coverage', () => rig.history.coverage().kinds.length === WATCHED_KINDS.length);
    await rig.expectTruth();
    expect(rig.gaps).toEqual([]);
  });
});

describe('a quiet cluster', () => {
  test('moves the clock, resumes from bookmarks, and has no gap when the version of its Events ages out', async () => {
    const rig = await Rig.caughtUp({ timing: { watchMs: 1000 } });
    const { sequence } = rig.log.last()!;
    const aged = rig.log.resumeVersion('Event');
    rig.cluster.version += 1000;
    rig.server.fault = ({ kind, query }) =>
      kind === 'Event' && query.get('resourceVersion') === aged && { status: 410 };
    await until('a new list of Events', () => rig.log.resumeVersion('Event') === String(rig.cluster.version));
    await until('the bookmark', () => rig.log.resumeVersion('Pod') === String(rig.cluster.version));
    expect(new Set(rig.log.read(sequence, 100).map(({ type }) => type))).toEqual(new Set(['WATCHING']));
    await rig.expectTruth();
  });
});

describe('a restart', () => {
  test('resumes from the stored versions, and records the time away as one gap', async () => {
    const rig = await Rig.caughtUp();
    await rig.stop();
    const { version } = rig.cluster;
    const stoppedMs = rig.log.last()!.timeMs;
    rig.cluster.churn(60);
    await rig.start();
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps).toMatchObject([{ fromMs: stoppedMs, reason: 'the twin was not running' }]);
    expect(rig.gaps[0]!.toMs).toBeGreaterThanOrEqual(rig.changes('Pod').at(-1)!.timeMs);
  });

  test('after the history has expired, logs only what differs, in one run inside the gap', async () => {
    const rig = await Rig.caughtUp();
    rig.cluster.pod('stays');
    rig.cluster.pod('goes');
    const old = rig.cluster.pod('reborn');
    await rig.expectTruth();
    await rig.stop();
    const { sequence } = rig.log.last()!;
    rig.cluster.delete('Pod', 'shop', 'goes');
    rig.cluster.delete('Pod', 'shop', 'reborn');
    const reborn = rig.cluster.pod('reborn', 'node-3');
    rig.cluster.node('node-3');
    rig.server.expire();
    await rig.start();
    await rig.expectTruth();
    expect(rig.log.read(sequence, 100).filter(({ type }) => type !== 'WATCHING')).toMatchObject([
      { type: 'GAP' },
      { type: 'ADDED', listed: true, object: { metadata: { name: 'node-3' } } },
      { type: 'DELETED', inferred: true, object: { metadata: { uid: old.metadata.uid } } },
      { type: 'ADDED', listed: true, object: { metadata: { uid: reborn.metadata.uid } } },
      { type: 'DELETED', inferred: true, object: { metadata: { name: 'goes' } } },
      { type: 'GAP', toMs: expect.any(Number) },
    ]);
  });

  test('closes the gap that the last run left open', async () => {
    const rig = await Rig.caughtUp({ timing: { blipMs: 0 } });
    await rig.server.goDown();
    const { fromMs } = await rig.openGap('Pod');
    await rig.stop();
    await rig.server.comeUp();
    await rig.start();
    await rig.expectTruth();
    expect(rig.gaps).toMatchObject([{ fromMs }]);
  });
});

describe('another cluster at the same address', () => {
  test('is refused at start, with the log untouched', async () => {
    const rig = await Rig.caughtUp();
    await rig.stop();
    const before = rig.records;
    rig.server.serve(new ScriptedCluster());
    await rig.start();
    await expect(rig.watch.done).rejects.toThrow(/not the cluster that was recorded.*kube-system.*--data/);
    expect(rig.records).toEqual(before);
  });

  test('is refused while running', async () => {
    const rig = await Rig.caughtUp();
    const before = rig.records.filter(isObjectChange);
    const other = new ScriptedCluster();
    other.churn(500);
    rig.server.serve(other);
    await expect(rig.watch.done).rejects.toThrow(WrongClusterError);
    expect(rig.records.filter(isObjectChange)).toEqual(before);
  });

  test('is told by its kubernetes Service where namespaces are forbidden', async () => {
    const rig = await Rig.create();
    const service = { kind: 'Service', metadata: { namespace: 'default', name: 'kubernetes' } };
    rig.server.fault = ({ kind }) => kind === 'Namespace' && { status: 403 };
    rig.cluster.put(service);
    await rig.start();
    await rig.caughtUp();
    rig.server.serve(new ScriptedCluster());
    rig.cluster.put(service);
    await expect(rig.watch.done).rejects.toThrow(/default\/kubernetes/);
  });
});

describe('metrics', () => {
  const sample = (memory: string) => ({
    NodeMetrics: [{ metadata: { name: 'node-0' }, usage: { cpu: '1', memory } }],
    PodMetrics: [{ metadata: { namespace: 'shop', name: 'web' }, containers: [{ usage: { cpu: '5m', memory } }] }],
  });

  test('are polled where served, with a gap of their own while the metrics server is down', async () => {
    const rig = await Rig.create();
    const { uid } = rig.cluster.pod('web').metadata;
    rig.server.metrics = sample('100Mi');
    await rig.start({ timing: { blipMs: 0 } });
    await rig.caughtUp();
    const usage = () => rig.history.state.get('PodMetrics', 'shop', 'web');
    expect(usage()).toMatchObject({ podUid: uid, memoryBytes: 100 * 2 ** 20 });

    rig.server.fault = ({ kind }) => kind?.endsWith('Metrics') && { status: 503 };
    await rig.openGap('PodMetrics');
    await rig.openGap('NodeMetrics');
    expect(rig.watch.status().caughtUp).toBe(true);
    rig.server.metrics = sample('300Mi');
    rig.server.fault = () => false;
    await rig.expectTruth();
    expect(rig.changes('PodMetrics')).toHaveLength(2);
    expect(new Set(rig.gaps.flatMap(({ kinds }) => kinds))).toEqual(new Set(['NodeMetrics', 'PodMetrics']));

    rig.server.metrics = undefined;
    await until('metrics to be left out', () => !rig.history.coverage().kinds.includes('PodMetrics'));
    expect(usage()).toBeUndefined();
    await rig.expectTruth();
  });
});
