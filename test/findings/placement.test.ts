import { describe, expect, test } from 'vitest';
import { antiAffinity, HOST, Script, spreadConstraint, ZONE } from '../support/script/index.js';
import { brief, ever, names, only, open } from './support.js';

function threeZones() {
  const script = new Script();
  const nodes = ['a', 'b', 'c'].map((name) => script.node(name, { zone: `zone-${name}` }));
  return { script: script.wait(20), nodes };
}

describe('anti-affinity', () => {
  test('a pod created with nodeName bypassed the scheduler, and a snapshot cannot tell', async () => {
    const { script } = threeZones();
    script.statefulSet('db', { on: ['a', 'b'], spec: antiAffinity('db') });
    const intruder = script.pod('debug', { labels: { app: 'db' }, spec: { nodeName: 'a' } }).ready();
    const finding = only(await script.wait(40).history(), 'ANTI_AFFINITY_VIOLATED');
    expect([brief(finding), finding.cause, names(finding.related)]).toEqual([
      'WARNING ANTI_AFFINITY_VIOLATED a',
      'BYPASSED_SCHEDULER',
      ['db-0', 'debug'],
    ]);

    const dumped = only(await script.snapshot((kind) => kind === 'Pod'), 'ANTI_AFFINITY_VIOLATED');
    expect([dumped.severity, dumped.cause, dumped.caveats]).toEqual([
      'WARNING',
      undefined,
      [expect.stringContaining('cannot tell why')],
    ]);
    intruder.terminate();
    expect(open(await script.wait(5).history())).toEqual([]);
  });

  test('a rule over zones is one finding, also when a node is relabelled into the conflict', async () => {
    const { script, nodes } = threeZones();
    script.statefulSet('db', { on: ['a', 'b', 'c'], spec: antiAffinity('db', ZONE) });
    script.wait(60);
    nodes[0]!.label({ [ZONE]: 'zone-b' });
    const finding = only(await script.wait(40).history(), 'ANTI_AFFINITY_VIOLATED');
    expect([finding.cause, names(finding.related)]).toEqual(['DRIFT', ['db-0', 'db-1']]);
    nodes[0]!.label({ [ZONE]: 'zone-a' });
    expect(open(await script.wait(5).history())).toEqual([]);
  });

  test("a pod with no rule of its own breaks another's, but only in the namespaces that the rule reaches", async () => {
    const { script } = threeZones();
    script.node('a2', { zone: 'zone-a' });
    script.deployment('db', { on: ['a'], spec: antiAffinity('noisy', ZONE) });
    script.deployment('other/noisy', { on: ['a'] });
    expect(open(await script.wait(60).history()).map(brief)).toEqual(['INFO RULE_MATCHES_NOTHING db']);
    script.deployment('noisy', { on: ['a2'] });
    const finding = only(await script.wait(60).history(), 'ANTI_AFFINITY_VIOLATED');
    expect([finding.subject.name, finding.cause]).toEqual(['a2', 'SCHEDULER_IGNORED_RULE']);
  });
});

describe('spread constraints', () => {
  function spreadOverZones() {
    const { script, nodes } = threeZones();
    const web = script.deployment('web', { on: [...'abcabc'], spec: spreadConstraint('web') });
    return { script: script.wait(60), web, nodes };
  }

  test('a rollout leaves one skewed', async () => {
    const { script, web } = spreadOverZones();
    const old = web.pods;
    web.rollOut();
    // Each binding is allowed while the old pods count: the skew appears as they leave.
    for (const node of 'abc') web.run(node);
    for (const node of 'ab') web.run(node);
    old[0]!.delete();
    web.run('a');
    for (const pod of old.slice(1)) script.wait(10) && pod.delete();
    const finding = only(await script.wait(700).history(), 'SPREAD_VIOLATED');
    expect([brief(finding), finding.cause]).toEqual(['WARNING SPREAD_VIOLATED web', 'DRIFT']);
    expect(finding.summary).toMatch(/3 in zone-a, 2 in zone-b and 1 in zone-c.*rollout/);
    expect(finding.remedy).toContain('matchLabelKeys');
  });

  test('a scale-down leaves one skewed, with a domain empty', async () => {
    const { script, web } = spreadOverZones();
    web.scale(4);
    for (let count = 0; count < 2; count++) web.pod('c').delete();
    const finding = only(await script.wait(60).history(), 'SPREAD_VIOLATED');
    expect([brief(finding), finding.cause]).toEqual(['INFO SPREAD_VIOLATED web', 'DRIFT']);
    expect(finding.summary).toMatch(/0 in zone-c, a skew of 2 where 1 is allowed.*scale-down/);
    expect(only(await script.snapshot(), 'SPREAD_VIOLATED').cause).toBeUndefined();
  });

  test('the scheduler is blamed when its binding breaks one', async () => {
    const { script, web } = spreadOverZones();
    web.scale(8).run('a');
    web.run('a');
    expect(only(await script.wait(60).history(), 'SPREAD_VIOLATED').cause).toBe('SCHEDULER_IGNORED_RULE');
  });

  test('pods of other owners count, and a domain that could take no pod does not', async () => {
    const { script, nodes } = threeZones();
    nodes[2]!.cordon();
    script.deployment('canary', { on: ['b', 'b'], labels: { app: 'web' } });
    script.deployment('web', { on: ['a', 'a', 'a'], spec: spreadConstraint('web') });
    expect(open(await script.wait(60).history(), 'SPREAD_VIOLATED')).toEqual([]);
    nodes[2]!.uncordon();
    expect(only(await script.wait(60).history(), 'SPREAD_VIOLATED').summary).toContain(
      '3 in zone-a, 2 in zone-b and 0 in zone-c',
    );
  });

  test('a dump without nodes still shows a skew between the hosts that it names', async () => {
    const { script } = threeZones();
    script.deployment('web', { on: [...'aaab'], spec: spreadConstraint('web', HOST) });
    const finding = only(await script.wait(60).snapshot((kind) => kind === 'Pod'), 'SPREAD_VIOLATED');
    expect([finding.summary, finding.caveats.join()]).toEqual([
      expect.stringContaining('3 on a and 1 on b'),
      expect.stringContaining('Nodes were not recorded'),
    ]);
  });
});

describe('concentration', () => {
  test('a database on one node is a warning after 30 s, and again at once when a way out opens', async () => {
    const script = new Script();
    const [, b] = script.nodes('a', 'b');
    script.wait(20).statefulSet('db', { on: ['a', 'a', 'a'] });
    expect(open(await script.wait(29).history())).toEqual([]);
    expect(open(await script.wait(1).history()).map(brief)).toEqual(['WARNING CONCENTRATED db']);
    b.cordon();
    expect(open(await script.wait(60).history())).toEqual([]);
    b.uncordon();
    expect(open(await script.history()).map(brief)).toEqual(['WARNING CONCENTRATED db']);
  });

  test('a Service counts when its pods have several owners', async () => {
    const { script } = threeZones();
    const members = [1, 2, 3].map((index) =>
      script.deployment(`mongo-${index}`, { on: ['a'], labels: { app: 'mongo' } }),
    );
    script.service('mongo');
    script.service('mongo-headless', { app: 'mongo' });
    script.deployment('web', { on: ['b', 'b'] });
    script.service('web');
    const found = open(await script.wait(60).history());
    expect(found.map(({ subject, related }) => [subject.kind, subject.name, names(related)])).toEqual([
      ['Service', 'mongo', ['a']],
      ['Deployment', 'web', ['b']],
    ]);
    members[0]!.pod().delete();
    members[0]!.run('c');
    expect(open(await script.wait(5).history()).map(brief)).toEqual(['WARNING CONCENTRATED web']);
  });

  test('a namespace with 23 of 25 pods on one node', async () => {
    const { script } = threeZones();
    script.daemonSet('agent', { on: ['a', 'b', 'c'] });
    for (let index = 0; index < 25; index++) script.deployment(`app-${index}`, { on: [index < 2 ? 'b' : 'a'] });
    const finding = only(await script.wait(60).history(), 'CONCENTRATED');
    expect([brief(finding), finding.subject.kind, finding.summary]).toEqual([
      'WARNING CONCENTRATED shop',
      'Namespace',
      expect.stringContaining('23 of its 25 pods on node a'),
    ]);
  });

  test('one zone of several is worth knowing, and the only zone is not', async () => {
    const script = new Script();
    for (const name of ['a1', 'a2']) script.node(name, { zone: 'zone-a' });
    const web = script.deployment('web', { on: ['a1', 'a2'] });
    expect(ever(await script.wait(60).history())).toEqual([]);
    script.node('b1', { zone: 'zone-b' });
    web.scale(3).run('a1');
    const finding = only(await script.wait(900).history(), 'CONCENTRATED');
    expect([finding.severity, finding.summary]).toEqual(['INFO', expect.stringContaining('in zone zone-a')]);
  });

  test('without nodes it is no warning, as nobody knows where else the pods could go', async () => {
    const { script } = threeZones();
    script.deployment('web', { on: ['a', 'a'] });
    script.deployment('api', { on: ['b'] });
    expect(open(await script.wait(600).snapshot((kind) => kind === 'Pod')).map(brief)).toEqual([
      'INFO CONCENTRATED web',
    ]);
  });
});

test.each([{ maxUnavailable: 0 }, { minAvailable: 2 }, { minAvailable: '100%' }, { minAvailable: '51%' }])(
  'the budget %o can never allow a drain of two replicas, and is a warning once it holds one up',
  async (spec) => {
    const { script, nodes } = threeZones();
    script.deployment('web', { on: ['a', 'b'] });
    const budget = script.budget('web', spec);
    expect(open(await script.wait(2000).history()).map(brief)).toEqual(['INFO DRAIN_BLOCKED web']);
    nodes[0]!.cordon();
    const finding = only(await script.wait(900).history(), 'DRAIN_BLOCKED');
    expect([finding.severity, finding.summary]).toEqual(['WARNING', expect.stringContaining('on the cordoned node a')]);
    budget.edit((manifest) => Object.assign(manifest.spec, { minAvailable: undefined, maxUnavailable: 1 }));
    expect(open(await script.wait(5).history())).toEqual([]);
  },
);

test('a budget that is only used up for the moment blocks nothing for ever', async () => {
  const { script } = threeZones();
  const web = script.deployment('web', { on: ['a', 'b', 'c'] });
  script.budget('web', { minAvailable: 2 });
  script.wait(60);
  web.pod().unready();
  expect(ever(await script.wait(590).history())).toEqual([]);
});
