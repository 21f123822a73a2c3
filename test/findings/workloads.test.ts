import { expect, test } from 'vitest';
import { findingsOfWorkload, findingTransitions } from '../../services/analysis/index.js';
import { atTime } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { alarms, brief, ever, names, only, open } from './support.js';

function tenReplicas() {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: [...'ababababab'], limit: '256Mi' });
  script.wait(60);
  return { script, web };
}

test('nine of ten replicas in a crash loop are one finding, which says so', async () => {
  const { script, web } = tenReplicas();
  const crashing = web.pods.slice(1);
  for (let round = 0; round < 5; round++) {
    for (const pod of crashing) pod.crash();
    script.wait(60);
  }
  const history = await script.history();
  expect(open(history).map(brief)).toEqual(['CRITICAL DEGRADED web']);
  expect(only(history, 'DEGRADED').summary).toMatch(
    /1 of 10 pods ready.*9 pods are in a crash loop \(container web exited with code 1/,
  );
  expect(only(history, 'DEGRADED').remedy).toContain('`kubectl -n shop logs web-r1-1 -c web --previous`');
  expect(brief(only(await script.snapshot(), 'DEGRADED'))).toBe('CRITICAL DEGRADED web');

  for (const pod of crashing) pod.ready();
  expect(open(await script.wait(5).history())).toEqual([]);
});

test('a crash loop with no readiness probe is one outage, not one for each crash', async () => {
  const script = new Script();
  script.node('a');
  const pod = script.deployment('web', { on: ['a'] }).pod();
  script.wait(20);
  for (const backOffSeconds of [10, 20, 40, 80, 160, 300, 300]) {
    pod.crash();
    script.wait(backOffSeconds);
    pod.ready();
    script.wait(3);
  }
  const history = await script.wait(90).history();
  expect(alarms(history)).toEqual(['CRITICAL OUTAGE web']);
  expect(open(history)).toEqual([]);
});

test('a first deployment with a bad image is degraded, and no outage', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.wait(20).deployment('web', { replicas: 2 });
  for (const node of 'ab') web.create().bind(node).waiting('ImagePullBackOff', 'Back-off pulling image "web:typo"');
  const history = await script.wait(200).history();
  expect(open(history).map(brief)).toEqual(['WARNING DEGRADED web']);
  expect(only(history, 'DEGRADED').summary).toMatch(/2 pods are unable to pull an image.*web:typo/);
});

test('a quota that refuses pods is named', async () => {
  const { script, web } = tenReplicas();
  const failure = {
    type: 'ReplicaFailure',
    status: 'True',
    reason: 'FailedCreate',
    message: 'exceeded quota: compute',
  };
  web.scale(40).edit(({ status }) => Object.assign(status, { conditions: [failure] }));
  const finding = only(await script.wait(200).history(), 'DEGRADED');
  expect(finding.summary).toMatch(/10 of 40.*30 pods are refused by the API server \(“exceeded quota: compute”\)/);
  expect(finding.severity).not.toBe('INFO');
});

test('pods that never finish starting are a warning in the end, with the Event that says why', async () => {
  const script = new Script();
  script.node('a');
  script
    .wait(20)
    .deployment('web', { replicas: 1 })
    .create()
    .bind('a')
    .waiting()
    .event('FailedMount', 'secret "tls" not found');
  expect(only(await script.wait(500).history(), 'DEGRADED').severity).toBe('INFO');
  const finding = only(await script.wait(120).history(), 'DEGRADED');
  expect([finding.severity, finding.summary]).toEqual([
    'WARNING',
    expect.stringContaining('FailedMount: “secret "tls" not found”'),
  ]);
});

test('an outage by OOM kills leads to them', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b'], limit: '256Mi' });
  script.wait(60);
  for (const pod of web.pods) pod.oomKill();
  const history = await script.wait(400).history();
  expect(open(history).map(brief)).toEqual([
    'CRITICAL OUTAGE web',
    'INFO OOM_KILLED web-r1-0',
    'INFO OOM_KILLED web-r1-1',
  ]);
  expect(only(history, 'OUTAGE').causedBy!.summary).toContain('at its limit of 256Mi');
  expect(brief(only(await script.snapshot(), 'OUTAGE'))).toBe('CRITICAL OUTAGE web');
});

test('a single replica that stays down, and a Recreate rollout that does not come back, are critical in the end', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const single = script.deployment('single', { on: ['a'] });
  const recreated = script.deployment('recreated', { on: ['a', 'b'], controller: { strategy: { type: 'Recreate' } } });
  script.wait(60);
  single.pod().unready();
  for (const pod of recreated.rollOut().pods) pod.delete();
  const raised = findingTransitions(await script.wait(700).history(), 0, 'WARNING');
  expect(raised.map(({ finding, timeMs }) => [brief(finding), (timeMs - finding.sinceMs) / 1000])).toEqual([
    ['CRITICAL OUTAGE single', 120],
    ['CRITICAL OUTAGE recreated', 600],
  ]);
});

test('a pod that fits nowhere is a warning after ten minutes, unless a gate holds it', async () => {
  const script = new Script();
  script.node('a');
  script.wait(20).pod('big', { memory: '64Gi' }).unschedulable();
  script.pod('gated').condition('PodScheduled', 'False', { reason: 'SchedulingGated' });
  const history = await script.wait(610).history();
  expect(open(history).map(brief)).toEqual(['WARNING UNSCHEDULABLE big']);
  expect(only(history, 'UNSCHEDULABLE').remedy).toContain('lower its request of 64Gi');
});

test("under an operator's resource each Deployment has its own findings, and the resource has them all", async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Shop', name: 'main', uid: 'shop', controller: true }];
  const [web] = ['web', 'api'].map((name) =>
    script.deployment(name, { on: ['a', 'b'] }).edit(({ metadata }) => Object.assign(metadata, { ownerReferences })),
  );
  script.wait(60);
  for (const pod of web!.pods) pod.unready();
  const history = await script.wait(20).history();
  const of = (kind: string, name: string) => findingsOfWorkload(history, { kind, namespace: 'shop', name }).map(brief);
  expect([of('Shop.example.com', 'main'), of('Deployment', 'web'), of('Deployment', 'api')]).toEqual([
    ['CRITICAL OUTAGE web'],
    ['CRITICAL OUTAGE web'],
    [],
  ]);
  expect(names(only(history, 'OUTAGE').affected)).toEqual(['main']);
});

test('an annotation silences the kinds that it names, until it is removed', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'a'], limit: '1Gi' });
  script.wait(60);
  web.pod().oomKill().ready();
  const moments = [script.wait(10).time];
  for (const value of ['CONCENTRATED', 'concentrated, oom-killed', '*', undefined]) {
    script.wait(1);
    web.annotate(value ? { 'cluster-twin/ignore': value } : {});
    moments.push(script.wait(10).time);
  }
  const history = await script.history();
  const both = ['CONCENTRATED', 'OOM_KILLED'];
  expect(moments.map((time) => open(atTime(history, time)).map(({ kind }) => kind))).toEqual([
    both,
    ['OOM_KILLED'],
    [],
    [],
    both,
  ]);
  expect(ever(history, 'CONCENTRATED')).toHaveLength(2);
});

test('thresholds move the moment of a warning', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  script.wait(20).deployment('web', { on: ['a', 'a'] });
  script.wait(100);
  const severityWith = async (concentrationSeconds: number) =>
    only(await script.history({ thresholds: { concentrationSeconds } }), 'CONCENTRATED').severity;
  expect([await severityWith(100), await severityWith(101)]).toEqual(['WARNING', 'INFO']);
});
