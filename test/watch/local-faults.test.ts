import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { DiskFullError, WriterFencedError } from '../../services/log/index.js';
import { until } from '../support/waiting.js';
import { Rig } from './rig.js';

describe('a log that cannot be written', () => {
  test('pauses ingestion and says why, while history still answers, then recovers with a gap', async () => {
    const rig = await Rig.caughtUp();
    const { version } = rig.cluster;
    const pods = rig.history.state.pods().length;
    const append = vi.spyOn(rig.log, 'append').mockRejectedValue(new DiskFullError('log.sqlite', undefined));
    rig.cluster.churn(30);
    await until('the pause', () => rig.watch.status().paused && !rig.server.isWatched('Pod'));
    rig.cluster.churn(30);
    await until('some retries', () => append.mock.calls.length > 3);
    expect(rig.watch.status()).toMatchObject({ caughtUp: false, paused: expect.stringMatching(/disk is full/) });
    expect(rig.warnings.filter((warning) => /^Paused.*disk is full/.test(warning))).toHaveLength(1);
    expect(rig.history.state.pods()).toHaveLength(pods);

    append.mockRestore();
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps).toMatchObject([{ reason: expect.stringMatching(/disk is full/) }]);
    expect(rig.watch.status().paused).toBeUndefined();
  });

  test('hangs: that is a pause too, and the changes that it held up lie in a gap', async () => {
    const rig = await Rig.caughtUp({ timing: { stuckAppendMs: 1000 } });
    const { version } = rig.cluster;
    const append = rig.log.append.bind(rig.log);
    const release = new AbortController();
    vi.spyOn(rig.log, 'append').mockImplementation(async (records, versions) => {
      if (!release.signal.aborted) await once(release.signal, 'abort');
      return append(records, versions);
    });
    rig.cluster.churn(10);
    await until('the pause', () => rig.watch.status().paused && !rig.server.isWatched('Pod'));
    rig.cluster.churn(30);
    release.abort();
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps.at(-1)!.reason).toMatch(/append.*not finishing/);
  });

  test('ends the watcher when another writer has taken over', async () => {
    const rig = await Rig.caughtUp();
    vi.spyOn(rig.log, 'append').mockRejectedValue(new WriterFencedError('test'));
    rig.cluster.pod('late');
    await expect(rig.watch.done).rejects.toThrow(WriterFencedError);
  });

  test('holds the server back while it is slow, and is drained at shutdown', async () => {
    const rig = await Rig.caughtUp();
    const { version } = rig.cluster;
    const append = rig.log.append.bind(rig.log);
    const sizes: number[] = [];
    vi.spyOn(rig.log, 'append').mockImplementation(async (records, versions) => {
      sizes.push(records.length);
      await sleep(200);
      return append(records, versions);
    });
    for (let index = 0; index < 4000; index++) rig.cluster.pod('busy', 'node-0', { index: String(index) });
    await until('two appends', () => sizes.length > 2);
    await rig.stop();
    expect(rig.log.resumeVersion('Pod')).toBe(rig.changes('Pod').at(-1)!.object.metadata.resourceVersion);
    await rig.start();
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(Math.max(...sizes)).toBeLessThan(2000);
  });
});

describe('the clock', () => {
  test('steps back an hour: times go on rising, and no gap or silence is made up', async () => {
    let stepMs = 0;
    const rig = await Rig.caughtUp({ wallClock: () => Date.now() + stepMs });
    rig.cluster.renewLease('node-0');
    const { timeMs } = rig.log.last()!;
    stepMs = -3_600_000;
    await sleep(100);
    rig.cluster.churn(30);
    await rig.expectTruth();
    expect(rig.log.last()!.timeMs).toBeGreaterThan(timeMs + 50);
    expect(rig.gaps).toEqual([]);
    await until('the warning', () => rig.warnings.some((warning) => /log's clock was .* ahead/.test(warning)));

    await rig.stop();
    rig.cluster.churn(30);
    await rig.start({ wallClock: () => Date.now() + stepMs });
    await rig.expectTruth();
    const times = rig.records.map((record) => record.timeMs);
    expect(times).toEqual(times.toSorted());
    expect(rig.gaps[0]!.toMs).toBeGreaterThanOrEqual(rig.gaps[0]!.fromMs);
    expect(rig.records.map(({ type }) => type)).not.toContain('NODE_SILENT');
  });

  test.each(['while it runs', 'at its start'])('is a day ahead for a moment, %s: the log is not', async (when) => {
    let stepMs = when === 'at its start' ? 86_400_000 : 0;
    const rig = await Rig.caughtUp({ wallClock: () => Date.now() + stepMs });
    stepMs = 86_400_000;
    rig.cluster.churn(30);
    await until('the warning', () => rig.warnings.some((warning) => /ahead of the API server's/.test(warning)));
    await rig.expectTruth();
    stepMs = 0;
    rig.cluster.churn(30);
    await rig.expectTruth();
    expect(rig.log.last()!.timeMs).toBeLessThan(Date.now() + 1000);
    expect(rig.records[0]!.timeMs).toBeGreaterThan(Date.now() - 300_000);
    expect(rig.gaps).toEqual([]);
  });

  test("is always two minutes ahead of the API server's: it is followed", async () => {
    const rig = await Rig.caughtUp({ wallClock: () => Date.now() + 120_000 });
    expect(rig.log.last()!.timeMs).toBeGreaterThan(Date.now() + 60_000);
    expect(rig.warnings.join()).not.toContain('clock');
  });

  test('jumps ahead, as after sleep: the stretch is a gap, and nodes are not blamed', async () => {
    let stepMs = 0;
    const rig = await Rig.create();
    rig.cluster.renewLease('node-0');
    rig.server.clock = () => Date.now() + stepMs;
    await rig.start({ wallClock: rig.server.clock });
    await rig.caughtUp();
    stepMs = 600_000;
    await until('the gap', () => rig.gaps.length > 0);
    await rig.expectTruth();
    expect(rig.gaps[0]!.toMs! - rig.gaps[0]!.fromMs).toBeGreaterThanOrEqual(600_000);
    expect(rig.records.map(({ type }) => type)).not.toContain('NODE_SILENT');
  });
});

describe('the stream', () => {
  const far = { namespace: 'shop', name: 'odd', resourceVersion: '999999999' };

  test('holds things that are unknown or malformed: they are passed over, and later changes are kept', async () => {
    const rig = await Rig.caughtUp();
    const { version } = rig.cluster;
    const strays = [
      { type: 'ADDED', object: { kind: 'Secret', metadata: far, data: { password: 'hunter2' } } },
      { type: 'ADDED', object: { kind: 'Widget', metadata: far } },
      { type: 'RENAMED', object: { kind: 'Pod', metadata: far } },
      { type: 'ADDED', object: { kind: 'Pod', metadata: { ...far, name: 7 } } },
      { type: 'MODIFIED', object: null },
      { type: 'BOOKMARK', object: {} },
      {},
    ];
    for (const stray of strays) rig.server.inject('Pod', `${JSON.stringify(stray)}\r\n\n`);
    rig.cluster.churn(30);
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.watch.status().counts.malformed).toBe(strays.length);
    expect(JSON.stringify(rig.records)).not.toContain('hunter2');
    expect(rig.gaps).toEqual([]);
  });

  test('holds objects whose fields have the wrong types: they are recorded, and the projector goes on', async () => {
    const rig = await Rig.caughtUp();
    const metadata = { namespace: 'shop', name: 'odd', labels: [1], ownerReferences: 'none', deletionTimestamp: {} };
    rig.cluster.put({ kind: 'Pod', metadata, spec: { containers: [null, 3], nodeName: 5 }, status: 'fine' });
    rig.cluster.put({ kind: 'Node', metadata: { name: 'odd' }, spec: { taints: {} }, status: { conditions: [[]] } });
    rig.cluster.put({ kind: 'Deployment', metadata, spec: { replicas: 'many', selector: true } });
    rig.cluster.churn(10);
    await rig.expectTruth();
  });

  test.each([
    ['is not JSON', '<html>Bad Gateway</html>\n'],
    ['never ends', 'x'.repeat(17 * 2 ** 20)],
  ])('holds a line that %s: it may have been a change, so a list follows', async (_, text) => {
    const rig = await Rig.caughtUp();
    rig.server.inject('Pod', text);
    rig.server.stall('Pod');
    rig.cluster.churn(30);
    await rig.expectTruth();
    expect(rig.gaps).toMatchObject([{ kinds: ['Pod'] }]);
  });
});

describe('node silence', () => {
  /** The wall clock runs 20 times as fast, and the nodes named in `alive` renew every 2 s of it. */
  async function fastRig() {
    const rig = await Rig.create();
    const startMs = Date.now();
    let aheadMs = 0;
    const wallClock = () => startMs + aheadMs;
    rig.server.clock = wallClock;
    const alive = new Set(['node-0', 'node-1']);
    const pass = async (seconds: number) => {
      for (let passed = 0; passed < seconds; passed += 2) {
        aheadMs += 2000;
        for (const node of alive) rig.cluster.renewLease(node, wallClock());
        await sleep(100);
      }
    };
    const notes = () => rig.records.flatMap((record) => ('node' in record ? `${record.type} ${record.node}` : []));
    await pass(2);
    await rig.start({ wallClock });
    await rig.caughtUp();
    return { rig, wallClock, alive, pass, notes };
  }

  test('is noted when renewals stop, even those of every node, and ends with the next one', async () => {
    const { rig, alive, pass, notes } = await fastRig();
    await pass(4);
    alive.clear();
    await pass(30);
    await expect.poll(() => notes().sort()).toEqual(['NODE_SILENT node-0', 'NODE_SILENT node-1']);
    alive.add('node-1');
    await pass(2);
    await expect.poll(() => notes().slice(2)).toEqual(['NODE_HEARD node-1']);
    await rig.expectTruth();
  });

  test('waits longer for a node whose Lease is longer', async () => {
    const { rig, wallClock, pass, notes } = await fastRig();
    rig.cluster.renewLease('node-2', wallClock(), 80);
    await pass(44);
    expect(notes()).toEqual([]);
    await pass(10);
    await expect.poll(notes).toEqual(['NODE_SILENT node-2']);
  });

  test('is not inferred from a stalled watch, nor from a restart', async () => {
    const { rig, wallClock, pass, notes } = await fastRig();
    rig.server.stall('Lease');
    await pass(40);
    await rig.stop();
    await pass(30);
    await rig.start({ wallClock });
    await rig.caughtUp();
    await pass(20);
    expect(notes()).toEqual([]);
    await rig.expectTruth();
  });
});
