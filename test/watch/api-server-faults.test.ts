import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { gapCaveats } from '../../services/kube/index.js';
import { diceOf } from '../support/scripted-api-server/index.js';
import { cleanUp, scratchFolder, twinOfLog } from '../support/twin.js';
import { until } from '../support/waiting.js';
import { Rig } from './rig.js';

const NO_BLIPS = { timing: { blipMs: 0 } };
const IMPATIENT = { timing: { watchMs: 1000, stallMarginMs: 700, answerMs: 2000, quietMs: 300 } };

afterAll(cleanUp);

async function findingsOf(rig: Rig) {
  const twin = await twinOfLog(rig.log);
  const { cluster } = await twin.query('{ cluster { findings { items { kind } } } }');
  return cluster.findings.items.map(({ kind }: any) => kind);
}

describe('the API server', () => {
  test('restarts: a gap, a caveat and BLIND while it lasts', async () => {
    const rig = await Rig.caughtUp(NO_BLIPS);
    await rig.server.goDown();
    const gap = await rig.openGap('Pod');
    expect(gap.reason).toMatch(/cannot reach/);
    expect(rig.watch.status()).toMatchObject({ caughtUp: false, problem: expect.stringMatching(/cannot reach/) });
    expect(await findingsOf(rig)).toContain('BLIND');
    rig.cluster.churn(50);
    rig.server.expire();
    await rig.server.comeUp();
    await rig.expectTruth();
    expect(rig.gaps).toHaveLength(1);
    expect(gapCaveats(rig.history, gap.fromMs, gap.fromMs + 1)).toHaveLength(1);
    expect(await findingsOf(rig)).not.toContain('BLIND');
  });

  test('cuts a watch in the middle of an event, and repeats itself: nothing is lost, and there is no gap', async () => {
    const rig = await Rig.caughtUp();
    const { version } = rig.cluster;
    rig.server.repeats = 30;
    for (let round = 0; round < 5; round++) {
      await until('the watch', () => rig.server.isWatched('Pod'));
      rig.cluster.churn(20);
      rig.server.inject('Pod', '{"type":"ADDED","obj');
      await sleep(10);
      rig.server.drop('Pod');
      rig.cluster.churn(20);
    }
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps).toEqual([]);
  });

  test('goes silent on one open watch: the gap reaches back to before the first change that was held up', async () => {
    const rig = await Rig.caughtUp(IMPATIENT);
    const { version } = rig.cluster;
    await until('the watch', () => rig.server.isWatched('Pod'));
    rig.server.stall('Pod');
    rig.cluster.churn(30);
    await sleep(200);
    const heldUpMs = Date.now();
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    const gap = rig.gaps.find(({ kinds }) => kinds.includes('Pod'))!;
    expect(gap.reason).toMatch(/silent/);
    expect(gap.fromMs).toBeLessThan(heldUpMs);
  });

  test('is behind a proxy that holds back every watch: the gap stays open, and lists keep the twin near', async () => {
    const rig = await Rig.caughtUp(IMPATIENT);
    rig.server.fault = ({ kind, isWatch }) => kind === 'Pod' && isWatch && 'silent';
    rig.server.drop('Pod');
    rig.cluster.pod('only-listed');
    await until('the pod', () => rig.history.state.pod('shop', 'only-listed'));
    await rig.openGap('Pod');
    expect(rig.watch.status().caughtUp).toBe(false);
    rig.server.fault = () => false;
    await rig.expectTruth();
  });

  test('goes silent altogether', async () => {
    const rig = await Rig.caughtUp({ timing: { ...IMPATIENT.timing, blipMs: 0 } });
    rig.server.fault = () => 'silent';
    rig.server.stall();
    rig.cluster.churn(30);
    expect((await rig.openGap('Pod')).reason).toMatch(/silent/);
    rig.server.fault = () => false;
    await rig.expectTruth();
  });

  test.each([401, 403, 429, 500])('answers %i to everything: one gap, and nothing is lost', async (status) => {
    const rig = await Rig.caughtUp(NO_BLIPS);
    const { version } = rig.cluster;
    rig.server.fault = () => ({ status });
    rig.server.drop();
    rig.cluster.churn(40);
    expect((await rig.openGap('Pod')).reason).toContain(String(status));
    rig.server.fault = () => false;
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps).toHaveLength(1);
  });

  test.each([{ status: 403 }, { status: 500 }, { status: 500, inStream: true }])(
    'fails one kind with %j: the gap concerns that kind alone',
    async (fault) => {
      const rig = await Rig.caughtUp({ timing: { blipMs: 50, longestRetryMs: 400 } });
      rig.server.fault = ({ kind, isWatch }) => kind === 'Deployment' && isWatch && fault;
      rig.server.drop('Deployment');
      await rig.openGap('Deployment');
      rig.cluster.churn(40);
      rig.cluster.pod('meanwhile');
      await until('the pod', () => rig.history.state.pod('shop', 'meanwhile'));
      expect(rig.watch.status().caughtUp).toBe(true);
      rig.server.fault = () => false;
      await rig.expectTruth();
      expect(rig.gaps.map(({ kinds }) => kinds)).toEqual([['Deployment']]);
    },
  );

  test('asks for a pause with Retry-After, and gets it', async () => {
    const rig = await Rig.caughtUp(NO_BLIPS);
    const asked: number[] = [];
    rig.server.fault = ({ kind, atMs }) =>
      kind === 'Pod' && asked.push(atMs) === 1 && { status: 429, retryAfterSeconds: 1 };
    rig.server.drop('Pod');
    rig.cluster.churn(20);
    await rig.expectTruth();
    expect(asked[1]! - asked[0]!).toBeGreaterThanOrEqual(1000);
  });

  test.each([429, 503])('answers %i to the check on contact alone: the watches stay open', async (status) => {
    const rig = await Rig.caughtUp({ timing: { blipMs: 0, checkMs: 50 } });
    const asked: number[] = [];
    const earlier = rig.server.requests.length;
    rig.server.fault = ({ kind, isWatch, atMs }) =>
      kind === 'Node' && !isWatch && asked.push(atMs) === 1 && { status, retryAfterSeconds: 1 };
    await until('the next checks', () => asked.length > 2);
    expect(asked[1]! - asked[0]!).toBeGreaterThanOrEqual(1000);
    expect(rig.server.requests.slice(earlier).filter(({ isWatch }) => isWatch)).toEqual([]);
    expect(rig.gaps).toEqual([]);
  });

  test('keeps failing, and is asked less and less often', async () => {
    const rig = await Rig.caughtUp({ timing: { firstRetryMs: 20, longestRetryMs: 10_000 } });
    const asked: number[] = [];
    rig.server.fault = ({ kind, atMs }) => kind === 'Pod' && asked.push(atMs) < 6 && { status: 500 };
    rig.server.drop('Pod');
    rig.cluster.churn(20);
    await rig.expectTruth();
    expect(asked[5]! - asked[4]!).toBeGreaterThanOrEqual(300);
  });

  test.each(['http', 'in-stream'] as const)('answers 410 (%s): a list, inside a gap', async (expiry) => {
    const rig = await Rig.caughtUp();
    rig.cluster.pod('goes');
    await rig.expectTruth();
    const { sequence } = rig.log.last()!;
    rig.server.expiry = expiry;
    rig.server.drop('Pod');
    rig.cluster.delete('Pod', 'shop', 'goes');
    rig.server.expire();
    await rig.expectTruth();
    expect(rig.log.read(sequence, 100).filter(({ type }) => type !== 'WATCHING')).toMatchObject([
      { type: 'GAP', kinds: ['Pod'], reason: expect.stringContaining('410') },
      { type: 'DELETED', inferred: true, object: { metadata: { name: 'goes' } } },
      { type: 'GAP', kinds: ['Pod'], toMs: expect.any(Number) },
    ]);
    expect(rig.watch.status().counts).toMatchObject({ gaps: 1, relists: 1 });
  });

  test('lets a continue token expire: the list begins again', async () => {
    const rig = await Rig.create();
    const [first] = rig.cluster.objects('Pod');
    rig.server.pageSize = 3;
    rig.server.fault = ({ kind, query }) => {
      if (kind !== 'Pod' || !query.has('continue')) return false;
      rig.server.fault = () => false;
      rig.cluster.delete('Pod', 'shop', first.metadata.name);
      rig.server.expire();
    };
    await rig.start();
    await rig.expectTruth();
    expect(rig.changes('Pod').filter(({ object }) => object.metadata.uid === first.metadata.uid)).toMatchObject([
      { type: 'ADDED' },
      { type: 'DELETED', inferred: true },
    ]);
  });

  test('is restored from a backup: the twin goes back with it', async () => {
    const rig = await Rig.caughtUp();
    const { version } = rig.cluster;
    rig.cluster.pod('lost');
    rig.cluster.node('node-lost');
    await rig.expectTruth();
    rig.server.serve(rig.cluster.restoredTo(version));
    await rig.expectTruth();
    expect(rig.gaps).toMatchObject([{ reason: expect.stringMatching(/backup/) }]);
  });

  test.each([1, 2, 3, 4])('drops, repeats, stalls and expires watches from seed %i', async (seed) => {
    const rig = await Rig.caughtUp(IMPATIENT);
    const dice = diceOf(seed);
    for (let round = 0; round < 30; round++) {
      rig.cluster.churn(5, dice);
      rig.server.misbehave(dice);
      rig.cluster.churn(5, dice);
      await sleep(dice() * 60);
      if (dice() < 0.1) await rig.stop().then(() => rig.start(IMPATIENT));
    }
    await rig.expectTruth();
  });
});

describe('credentials that rotate', () => {
  const PLUGIN = `console.log(JSON.stringify({ status: { token: require('fs').readFileSync(process.argv[1], 'utf8') } }))`;
  const users = {
    'a token file': (file: string) => ({ tokenFile: file }),
    'an exec plugin': (file: string) => ({ exec: { command: process.execPath, args: ['-e', PLUGIN, file] } }),
    'the kubeconfig itself': (_file: string, token: string) => ({ token }),
  };

  test.each(Object.entries(users))('in %s are picked up without a gap', async (_, userOf) => {
    const rig = await Rig.create();
    const file = join(scratchFolder(), 'token');
    const rotate = (token: string) => {
      writeFileSync(file, token);
      rig.server.writeKubeconfig(userOf(file, token));
      rig.server.token = token;
      rig.server.drop();
    };
    rotate('first');
    await rig.start();
    await rig.caughtUp();
    const { version } = rig.cluster;
    rotate('second');
    rig.cluster.churn(30);
    await rig.expectTruth();
    rig.expectEveryPodChangeAfter(version);
    expect(rig.gaps).toEqual([]);
  });
});
