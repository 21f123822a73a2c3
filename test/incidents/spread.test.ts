import { describe, expect, test } from 'vitest';
import { type Spread, SpreadHistory, spreadOf } from '../../services/analysis/index.js';
import { atTime, historyOfRecording, truthOf } from '../support/history.js';
import { HOST, Script, ZONE } from '../support/script/index.js';
import { historyOfAuditLog, historyWithout, snapshotOf } from './sources.js';

const layout = ({ domains }: Spread) => domains.map(({ pods }) => pods).join('/');
const WEB = { namespace: 'shop', workload: 'web' };

describe('rolling-drain', () => {
  const truth = truthOf('rolling-drain');
  const { namespace, app } = truth;
  const sources = {
    recording: () => historyOfRecording('rolling-drain'),
    'audit log': historyOfAuditLog,
    'pods and nodes alone': () => historyWithout('rolling-drain', 'Deployment', 'ReplicaSet', 'Event', 'Lease'),
  };

  test.each(Object.entries(sources))(
    'from the %s: two drains lead to one node, and the third to an outage',
    async (_, open) => {
      const history = await open();
      for (const of of [{ workload: app }, { service: app }, { selector: `app=${app}` }]) {
        const past = new SpreadHistory(history, { namespace, ...of });
        const points = past.points().filter(({ timeMs }) => timeMs >= Date.parse(truth.drains[0].time));
        const whole = points.filter(({ spread }) => spread.pods === truth.replicas);
        expect([...new Set(whole.map(({ spread }) => layout(spread)))]).toEqual(['1/1/1', '0/1/2', '0/0/3', '2/1/0']);
        expect(new Set(points.map(({ cause }) => cause))).toEqual(new Set(['DRAIN', 'NODES_CHANGED']));
        expect(past.concentrations().map(({ domain }) => domain)).toEqual([truth.concentratedOn]);
        const outages = past.outages();
        expect(outages.map(({ cause }) => cause)).toEqual(['DRAIN']);
        expect(Math.abs(outages[0]!.fromMs - Date.parse(truth.outage.from))).toBeLessThan(1000);
        expect(Math.abs(outages[0]!.toMs! - Date.parse(truth.outage.to))).toBeLessThan(1000);
        expect(outages[0]!.phases!.startingSeconds).toBeCloseTo(20, 0);
      }
      expect(new SpreadHistory(history, { namespace, workload: truth.guarded }).outages()).toEqual([]);
    },
  );

  test("the spread at each checkpoint is the API server's listing", async () => {
    const history = await sources.recording();
    for (const { time, pods } of truth.checkpoints) {
      const { domains } = spreadOf(atTime(history, time).state, { namespace });
      const listed = (name: string) => pods.filter((pod: any) => pod.node === name && !pod.terminating);
      expect(domains.map(({ name, pods, ready }) => [name, pods, ready])).toEqual(
        truth.drains.map(({ node }: any) => [
          node,
          listed(node).length,
          listed(node).filter((pod: any) => pod.ready).length,
        ]),
      );
    }
  });

  test('each point is the spread at its position, whether read whole or in pages', async () => {
    const history = await sources.recording();
    const past = new SpreadHistory(history, { namespace, service: app });
    const points = past.points();
    for (const { sequence, spread } of points.filter((point) => point.spread.pods > 0))
      expect(spread).toEqual(spreadOf(history.at(sequence).state, { namespace, selector: `app=${app}` }));
    const paged = past.points(7);
    while (paged.length < points.length) paged.push(...past.points(7, paged.at(-1)!.sequence));
    expect(paged).toEqual(points);
  });

  test('what began before `since` keeps its true start, and what ended before it is left out', async () => {
    const history = await sources.recording();
    const from = (time: number) =>
      new SpreadHistory(history, { namespace, workload: app }, undefined, history.positionAt(time)?.sequence);
    expect(from(Date.parse(truth.drains[2].time)).concentrations()).toEqual(from(0).concentrations());
    const midway = from(Date.parse(truth.outage.from) + 10_000);
    expect([midway.outages(), midway.concentrations()]).toEqual([from(0).outages(), []]);
  });

  test('a snapshot has one point, no past, and says so', async () => {
    const past = new SpreadHistory(await snapshotOf('rolling-drain', truth.checkpoints[3].time), {
      namespace,
      workload: app,
    });
    expect(past.points().map(({ spread, cause }) => [layout(spread), cause])).toEqual([['0/0/3', 'UNKNOWN']]);
    expect(past.outages()).toEqual([]);
    expect(past.caveats().join()).toMatch(/record begins/);
  });
});

test('zone-outage goes from 3/3/3 to 4/0/5 through a lost zone, without an outage', async () => {
  const { namespace, app, frozenAt } = truthOf('zone-outage');
  const history = await historyOfRecording('zone-outage');
  const past = new SpreadHistory(
    history,
    { namespace, workload: app },
    ZONE,
    history.positionAt(Date.parse(frozenAt))!.sequence,
  );
  const points = past.points();
  expect([layout(points[0]!.spread), layout(points.at(-1)!.spread), points.at(-1)!.spread.skew]).toEqual([
    '3/3/3',
    '4/0/5',
    5,
  ]);
  expect(new Set(points.slice(1, -1).map(({ cause }) => cause))).toEqual(new Set(['NODE_LOST']));
  expect(past.outages()).toEqual([]);
});

test('healthy tells scaling, the rollout and the drain apart', async () => {
  const { namespace, app, checkpoints } = truthOf('healthy');
  const points = new SpreadHistory(await historyOfRecording('healthy'), { namespace, workload: app }).points().slice(1);
  const causes = checkpoints.map(({ time }: any, index: number) => {
    const within = points.filter(
      ({ timeMs }) => timeMs <= Date.parse(time) && timeMs > Date.parse(checkpoints[index - 1]?.time ?? 0),
    );
    return [...new Set(within.map(({ cause }) => cause))].filter((cause) => cause !== 'NODES_CHANGED');
  });
  expect(causes).toEqual([['SCALED'], ['ROLLOUT'], ['DRAIN'], ['SCALED']]);
});

test('domains are those that node selection allows, and skew counts only the eligible', async () => {
  const script = new Script();
  for (const name of ['a', 'b']) script.node(name, { labels: { pool: 'web' } });
  script.node('cordoned', { labels: { pool: 'web' } }).cordon();
  script.node('other');
  script.deployment('web', { on: ['a', 'a', 'b'], spec: { nodeSelector: { pool: 'web' } } });
  const { state } = await script.history();
  const spread = spreadOf(state, WEB);
  expect(spread.domains.map(({ name, eligible }) => [name, eligible])).toEqual([
    ['a', true],
    ['b', true],
    ['cordoned', false],
  ]);
  expect([spread.skew, spread.maxShare]).toEqual([1, 2 / 3]);
  expect(spreadOf(state, WEB, ZONE)).toMatchObject({
    domains: [],
    pods: 3,
    podsOutsideDomains: 3,
    skew: 0,
    maxShare: 0,
  });
});

test.each([
  [{ workload: 'web', service: 'web' }, /at most one/],
  [{ workload: 'wbe' }, /No workload "wbe".*deployment\/web/],
  [{ service: 'wbe' }, /No Service "wbe".*It has web/],
  [{ selector: 'app in web' }, /Bad selector/],
  [{ namespace: 'shpo' }, /No namespace "shpo".*shop/],
])('%j is refused with advice', async (of, message) => {
  const script = new Script();
  script.namespace('shop');
  script.deployment('web', { replicas: 1 });
  script.service('web');
  const { state } = await script.history();
  expect(() => spreadOf(state, { namespace: 'shop', ...of })).toThrow(message);
});

describe('outages', () => {
  function cluster() {
    const script = new Script();
    script.nodes('a', 'b');
    const web = script.deployment('web', { on: ['a', 'b'] });
    script.wait(600);
    const outages = async (of: any = WEB) => new SpreadHistory(await script.wait(60).history(), of).outages();
    return { script, web, outages };
  }

  test('a Recreate rollout is one, with its phases', async () => {
    const { script, web, outages } = cluster();
    web.rollOut();
    for (const pod of web.pods) pod.delete();
    script.wait(3);
    const next = web.create();
    script.wait(4);
    next.bind('a');
    script.wait(5);
    next.ready();
    expect(await outages()).toMatchObject([
      { cause: 'ROLLOUT', seconds: 12, phases: { uncreatedSeconds: 3, unscheduledSeconds: 4, startingSeconds: 5 } },
    ]);
  });

  test('crashing is one, and it lasts', async () => {
    const { web, outages } = cluster();
    for (const pod of web.pods) pod.crash();
    expect(await outages()).toMatchObject([{ cause: 'READINESS', toMs: undefined, seconds: 60, phases: undefined }]);
  });

  test.each([
    [0, []],
    [4, []],
    [30, [30]],
  ])('scaling to zero %i s after the last pod went leaves %j', async (waitSeconds, seconds) => {
    const { script, web, outages } = cluster();
    for (const pod of web.pods) pod.delete();
    script.wait(waitSeconds);
    web.scale(0);
    expect((await outages()).map((outage) => outage.seconds)).toEqual(seconds);
  });

  test('a deleted workload has a history, and its deletion is none', async () => {
    const { web, outages } = cluster();
    web.remove();
    for (const pod of web.pods) pod.delete();
    expect(await outages()).toEqual([]);
  });

  test('Jobs and bare pods have none', async () => {
    const { script, outages } = cluster();
    const pods = [script.job('tools/report', { on: ['a'] }).pod(), script.pod('tools/shell').bind('a').ready()];
    script.wait(10);
    for (const pod of pods) pod.unready();
    expect(await outages({ namespace: 'tools' })).toEqual([]);
  });
});

test('a pile-up of under five seconds is no concentration', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'a', 'b'] });
  for (const seconds of [4, 6]) {
    script.wait(60);
    web.pod('b').delete();
    script.wait(seconds);
    web.run('b');
  }
  const concentrations = new SpreadHistory(await script.wait(60).history(), WEB).concentrations();
  expect(concentrations.map(({ domain, fromMs, toMs }) => [domain, toMs! - fromMs])).toEqual([['a', 6000]]);
});

test('a pod that replaces one deleted before it had a node says so plainly', async () => {
  const script = new Script();
  script.nodes('a');
  const web = script.deployment('web', { replicas: 1 });
  const pending = web.create();
  script.wait(60);
  pending.delete();
  const next = web.create().bind('a');
  const last = new SpreadHistory(await script.history(), WEB).points().at(-1)!;
  expect([last.cause, last.summary]).toEqual([
    'DELETED',
    `${next.name} bound to a, in place of ${pending.name}, deleted`,
  ]);
});

test('pods on a silent node count as ready, with a caveat', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b');
  script.deployment('web', { on: ['a', 'a', 'b'] });
  const of = { namespace: 'shop', workload: 'web' };
  expect(spreadOf((await script.wait(60).history()).state, of).caveats).toEqual([]);
  a.freeze();
  const history = await script.wait(45).history();
  const spread = spreadOf(history.state, of);
  expect(spread.ready).toBe(3);
  expect(spread.caveats).toEqual([expect.stringMatching(/^2 pods on a \(silent since .*may not be serving/)]);
  expect(new SpreadHistory(history, of).caveats()).toContain(spread.caveats[0]);
});

test('a spread by zone is the same from one node of each zone as from all of them, at every record', async () => {
  const script = new Script();
  const [a1, a2, b1, c1] = ['a1', 'a2', 'b1', 'c1'].map((name) => script.node(name, { zone: name[0] }));
  script.deployment('web', { on: ['a1', 'b1'] });
  script.deployment('picky', { on: ['a2'], spec: { nodeSelector: { [HOST]: 'a2' } } });
  const start = (await script.wait(10).history()).position.sequence;
  a1!.cordon();
  a2!.taint('special');
  c1!.label({ [ZONE]: 'd' });
  script.node('e1', { zone: 'e' }).remove();
  a1!.uncordon();
  b1!.unreachable();
  const history = await script.wait(10).history();
  for (let sequence = start; sequence <= history.position.sequence; sequence++)
    for (const workload of ['web', 'picky']) {
      const [then, of] = [history.at(sequence), { namespace: 'shop', workload }];
      expect(spreadOf(then.state, of, ZONE, then).domains).toEqual(spreadOf(then.state, of, ZONE).domains);
    }
});
