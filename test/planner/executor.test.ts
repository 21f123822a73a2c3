import { hostname } from 'node:os';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { leftoversIn, Patience, TemporaryChanges } from '../../services/executor/index.js';
import { liveModelOf } from '../../services/executor/live-cluster.js';
import { untilBack } from '../../services/executor/node-return.js';
import { ApiError } from '../../services/ingester/watch/client/api-error.js';
import { MemoryState } from '../../services/kube/index.js';

// Fake timers do not reach this module, so a pause moves the clock by itself.
vi.mock('node:timers/promises', () => ({ setTimeout: (pauseMs: number) => vi.advanceTimersByTimeAsync(pauseMs) }));

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const RUN = 'cluster-twin/changed-by';
const EXPIRY = 'cluster-twin/change-expires';

function merge(target: any, patch: any) {
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete target[key];
    else target[key] = typeof value === 'object' ? merge(target[key] ?? {}, value) : value;
  }
  return target;
}

describe('temporary changes', () => {
  function setUp(annotations = {}) {
    const node: any = { kind: 'Node', metadata: { name: 'a', annotations }, spec: {} };
    const pod: any = {
      kind: 'Pod',
      metadata: { namespace: 'shop', name: 'web', labels: { 'pod-template-hash': 'h' } },
    };
    const at = (path: string) => (path.includes('/pods/') ? pod : node);
    const client: any = {
      get: async (path: string) => structuredClone(at(path)),
      patch: async (path: string, patch: object) => merge(at(path), patch),
    };
    const leftovers = (object = node) => {
      const state = new MemoryState();
      state.put(liveModelOf(object));
      return leftoversIn(state);
    };
    return { node, pod, client, leftovers, changes: new TemporaryChanges(client, () => {}) };
  }

  test('hold off another machine for as long as their run lives, and leave no trace', async () => {
    const { node, pod, leftovers, changes } = setUp();
    await changes.cordon('a');
    await changes.release(liveModelOf(pod));
    await vi.advanceTimersByTimeAsync(30 * 60_000);
    changes.requireUnexpired();
    const fromAfar = [node, pod].map((each) =>
      merge(structuredClone(each), { metadata: { annotations: { [RUN]: 'pid 1 on elsewhere' } } }),
    );
    for (const each of fromAfar) expect(() => leftovers(each)).toThrow('Another run (pid 1 on elsewhere)');
    await changes.undoAll();
    await vi.advanceTimersByTimeAsync(120_000);
    expect([node.metadata.annotations, pod.metadata.annotations, node.spec]).toEqual([{}, {}, {}]);
    for (const each of fromAfar) expect(leftovers(each)).toHaveLength(1);
  });

  test('of a run killed on this machine are undone before they expire', async () => {
    const noSuchPid = 2 ** 30;
    const { node, leftovers, changes } = setUp({
      [RUN]: `pid ${noSuchPid} on ${hostname()}`,
      [EXPIRY]: new Date(100_000).toISOString(),
    });
    node.spec.unschedulable = true;
    await changes.undoLeftovers(leftovers());
    expect([node.metadata.annotations, node.spec]).toEqual([{}, {}]);
  });

  test("stop a run that slept past their expiry, which leaves its successor's cordon alone", async () => {
    const { node, changes } = setUp();
    await changes.cordon('a');
    vi.setSystemTime(10 * 60_000);
    node.metadata.annotations[RUN] = 'pid 1 on elsewhere';
    await vi.advanceTimersByTimeAsync(60_000);
    expect(() => changes.requireUnexpired()).toThrow('could not renew');
    await changes.undoAll();
    expect(node.spec.unschedulable).toBe(true);
  });
});

describe('after its maintenance a node is back', () => {
  /** Its kubelet is away between these seconds, and its clock is an hour ahead. */
  async function secondsUntilBack({ down = 8, up = 200, reboots = false, hasLease = true }) {
    const get = async (path: string) => {
      const now = Date.now() / 1000;
      const heard = now >= down && now < up ? down : now;
      if (path.includes('/leases/')) {
        if (!hasLease) throw new ApiError(403, {}, undefined);
        return { spec: { renewTime: new Date((3600 + Math.floor((heard + 5) / 10) * 10) * 1000).toISOString() } };
      }
      const conditions = [{ type: 'Ready', status: now - heard > 50 ? 'Unknown' : 'True' }];
      const nodeInfo = { bootID: reboots && now >= up ? 'new' : 'old' };
      return { kind: 'Node', metadata: { name: 'a' }, status: { conditions, nodeInfo } };
    };
    await untilBack({ get } as any, new Patience(600_000, new AbortController().signal), { name: 'a', bootId: 'old' });
    return Date.now() / 1000;
  }

  test.each([
    ['when it renews its Lease again, though it read Ready as it went down', {}, 200],
    ['at the first late renewal, if it never went down', { down: 999 }, 25],
    ['as soon as it has a new bootID', { down: 0, up: 5, reboots: true }, 5],
    ['without a Lease, when it is Ready again', { hasLease: false }, 200],
    ['without a Lease, when it has stayed Ready past the grace period', { hasLease: false, down: 999 }, 75],
  ])('%s', async (_, node, seconds) => {
    const waited = await secondsUntilBack(node);
    expect(waited).toBeGreaterThanOrEqual(seconds);
    expect(waited).toBeLessThan(seconds + 5);
  });

  test('never, if it stays away', async () => {
    await expect(secondsUntilBack({ up: 9999 })).rejects.toThrow('it stays cordoned');
  });
});
