import { expect, test } from 'vitest';
import { rebalancePlan } from '../../services/planner/index.js';
import { Script } from '../support/script/index.js';
import { alarms, brief, ever, only, open } from './support.js';

function stage(on = [...'abcab']) {
  const script = new Script();
  const nodes = script.nodes('a', 'b', 'c');
  const web = script.deployment('web', { on });
  return { script: script.wait(120), nodes, web };
}

test('one pod of five that keeps crashing warns after ten minutes, however well its siblings start', async () => {
  const { script, web } = stage();
  web.pod().crash();
  for (let replicas = 6; replicas < 11; replicas++) {
    script.wait(115);
    web.scale(replicas).run('abc'[replicas % 3]!);
  }
  expect(open(await script.history())).toEqual([]);
  expect(open(await script.wait(30).history()).map(brief)).toEqual(['WARNING STALLED web']);
});

test('the way back from an outage raises no DEGRADED, and the outage keeps its reason', async () => {
  const { script, web } = stage([...'abca']);
  const broken = web.pods.map((pod) => pod.crash());
  script.wait(400);
  web.rollOut();
  const starting = broken.map((pod) => {
    pod.delete();
    return web.create().bind(pod.nodeName!).waiting();
  });
  for (const pod of starting) {
    script.wait(40);
    pod.ready();
  }
  const findings = ever(await script.wait(120).history());
  expect(findings.map(brief)).toEqual(['CRITICAL OUTAGE web']);
  expect(findings[0]!.summary).toContain('4 pods were in a crash loop');
});

test('a Service warns when its pods are relabelled away, and not when they are scaled away', async () => {
  const { script, web } = stage(['a', 'b']);
  script.service('web');
  script.service('unused');
  script.wait(60);
  for (const pod of web.scale(0).pods) pod.delete();
  expect(open(await script.wait(700).history()).map(brief)).toEqual(['INFO NO_ENDPOINTS unused']);
  const pods = [web.scale(2).run('a'), web.run('b')];
  script.wait(60);
  web.edit(({ spec }) => Object.assign(spec.template.metadata.labels, { app: 'shop-web' }));
  for (const pod of pods) pod.label({ app: 'shop-web' });
  const [finding] = open(await script.wait(40).history());
  expect([brief(finding!), finding!.summary]).toEqual([
    'CRITICAL NO_ENDPOINTS web',
    expect.stringContaining('edit of Deployment shop/web'),
  ]);
});

test('a CronJob warns at its second failed run, and a good run ends that', async () => {
  const script = new Script();
  const cronJob = script.add({
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: { namespace: 'shop', name: 'report' },
    spec: {},
  });
  script.node('a');
  const run = (type: string) => {
    const job = script.wait(60).job(`report-${script.nowMs}`, { metadata: {} });
    job.edit(({ metadata }) => Object.assign(metadata, { ownerReferences: [cronJob.ownerReference] }));
    job
      .create()
      .bind('a')
      .finish(type === 'Failed' ? 'Failed' : 'Succeeded', 'Error');
    job.edit(({ status }) =>
      Object.assign(status, {
        conditions: [{ type, status: 'True', reason: 'BackoffLimitExceeded', lastTransitionTime: script.stamp }],
      }),
    );
    return script.wait(5).history();
  };
  expect(open(await run('Failed')).map(brief)).toEqual(['INFO JOB_FAILING report']);
  expect(only(await run('Failed'), 'JOB_FAILING')).toMatchObject({
    severity: 'WARNING',
    summary: expect.stringContaining('2 runs in a row'),
  });
  expect(open(await run('Complete'))).toEqual([]);
});

test('a node that keeps going away warns once, though no absence lasts', async () => {
  const { script, nodes } = stage();
  for (let round = 0; round < 5; round++) {
    nodes[2].unreachable({ evicts: false });
    script.wait(40);
    for (const pod of nodes[2].thaw().pods) pod.ready();
    script.wait(120);
  }
  expect(alarms(await script.history())).toEqual(['WARNING NODE_FLAPPING c']);
  expect(open(await script.wait(900).history())).toEqual([]);
});

test('an autoscaler at its limit is worth knowing', async () => {
  const { script } = stage();
  script.add({
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { namespace: 'shop', name: 'web' },
    spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, maxReplicas: 5 },
    status: { conditions: [{ type: 'ScalingLimited', status: 'True', reason: 'TooManyReplicas' }] },
  });
  expect(only(await script.wait(200).history(), 'AUTOSCALER_HELD')).toMatchObject({
    severity: 'INFO',
    summary: expect.stringContaining('limit of 5'),
  });
});

test.each([
  [{}, '`twin rebalance -n shop`'],
  [{ volumes: [{ name: 'cache', emptyDir: {} }] }, '`twin rebalance -n shop --local-data`'],
  [{ priority: 2_000_000_000 }, 'No plan moves pods that are system-critical'],
])('the remedy for a pile-up of %j names no command that would refuse', async (spec, words) => {
  const script = new Script();
  script.nodes('a', 'b');
  script.deployment('web', { on: ['a', 'a', 'a'], spec });
  expect(only(await script.wait(90).history(), 'CONCENTRATED').remedy).toContain(words);
});

test.each([
  [{}, undefined],
  [{ 'karpenter.sh/do-not-disrupt': 'true' }, 'karpenter.sh/do-not-disrupt'],
  [{ 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'false' }, 'safe-to-evict'],
  [{ 'descheduler.alpha.kubernetes.io/prefer-no-eviction': '' }, 'prefer-no-eviction'],
  [{ 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' }, undefined],
])('with the annotations %j, a remedy names a plan only if that moves a pod', async (annotations, optOut) => {
  const script = new Script();
  script.nodes('a', 'b');
  for (const pod of script.deployment('web', { on: ['a', 'a', 'a'] }).pods) pod.annotate(annotations);
  const history = await script.wait(90).history();
  expect(only(history, 'CONCENTRATED').remedy).toContain(optOut ?? '`twin rebalance -n shop`');
  expect(rebalancePlan(history.state).moves.length).toBe(optOut ? 0 : 1);
});
