import { describe, expect, test } from 'vitest';
import { podHealth } from '../../services/analysis/index.js';
import { Script, type ScriptedWorkload } from '../support/script/index.js';
import { alarms, brief, only, open } from './support.js';

function cluster(on = 'ab') {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: [...on], limit: '256Mi' });
  return { script: script.wait(60), web };
}

describe('a fault that passes', () => {
  function scaleUp() {
    const { script, web } = cluster();
    web.scale(10);
    const [pod] = [...'abababab'].map((node) => web.create().bind(node).unready());
    return { script, pod: pod! };
  }

  test('raises nothing in a slow scale-up, and a later one starts anew', async () => {
    const { script, pod } = scaleUp();
    pod.waiting('ErrImagePull');
    script.wait(12);
    pod.unready();
    expect(open(await script.wait(240).history()).map(brief)).toEqual(['INFO DEGRADED web']);
    pod.waiting('ErrImagePull');
    expect(alarms(await script.wait(170).history())).toEqual([]);
    expect(alarms(await script.wait(20).history())).toEqual(['CRITICAL DEGRADED web']);
  });

  test('keeps its age if it is back within a minute, and is critical only while it shows', async () => {
    const { script, pod } = scaleUp();
    pod.waiting('ErrImagePull');
    script.wait(160);
    pod.unready();
    expect(alarms(await script.wait(40).history())).toEqual([]);
    pod.waiting('ErrImagePull');
    expect(only(await script.history(), 'DEGRADED').severity).toBe('CRITICAL');
    pod.unready();
    expect(only(await script.history(), 'DEGRADED').severity).toBe('WARNING');
  });

  test('stays critical for a minute where capacity was lost', async () => {
    const { script, web } = cluster('ababababab');
    const pods = web.pods.slice(1).map((pod) => pod.waiting('CreateContainerError'));
    script.wait(200);
    for (const pod of pods) pod.unready();
    expect(only(await script.wait(50).history(), 'DEGRADED').severity).toBe('CRITICAL');
    expect(only(await script.wait(20).history(), 'DEGRADED').severity).toBe('WARNING');
  });
});

describe('a dump with only the unready pod', () => {
  function dump(replicas: number, readyReplicas: number) {
    const script = new Script();
    script.nodes('a', 'b');
    const web = script.deployment('web', { replicas, on: ['a'] });
    script.wait(60);
    web.edit(({ status }) => Object.assign(status, { readyReplicas }));
    web.pod().unready();
    return script.wait(600);
  }

  test('is no outage if the controller counts a ready pod that is missing', async () => {
    expect(open(await dump(2, 1).snapshot())).toEqual([]);
  });

  test('is no outage if the missing pod is that of an older ReplicaSet', async () => {
    const script = dump(1, 1);
    const ownerReferences = [{ apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', controller: true }];
    const metadata = { name: 'web-old', namespace: 'shop', ownerReferences };
    script.add({
      apiVersion: 'apps/v1',
      kind: 'ReplicaSet',
      metadata,
      spec: { replicas: 1 },
      status: { readyReplicas: 1 },
    });
    expect(open(await script.snapshot())).toEqual([]);
  });

  test.each([
    ['counts none ready', 2, 0],
    ['lags, and no pod is missing', 1, 1],
  ])('is an outage if the controller %s', async (_, replicas, readyReplicas) => {
    expect(only(await dump(replicas, readyReplicas).snapshot(), 'OUTAGE').severity).toBe('CRITICAL');
  });
});

test('a pile-up is no warning while most of its pods wait, and one that waits does not hide it', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.wait(20).deployment('web', { replicas: 6, on: ['a', 'a'] });
  const waiting = Array.from({ length: 4 }, () => web.create().unschedulable());
  expect(alarms(await script.wait(120).history())).toEqual([]);
  expect(open(await script.snapshot(), 'CONCENTRATED').map(brief)).toEqual(['INFO CONCENTRATED web']);
  web.scale(2);
  for (const pod of waiting) pod.delete();
  expect(open(await script.history(), 'CONCENTRATED').map(brief)).toEqual(['WARNING CONCENTRATED web']);
  web.scale(3).create().unschedulable();
  const found = open(await script.history(), 'CONCENTRATED');
  expect(found.map(brief)).toEqual(['WARNING CONCENTRATED web']);
  expect(found[0]!.remedy).toMatch(/^Make room/);
  expect(found[0]!.remedy).not.toContain('rebalance');
});

test('a crash loop ends the grace of a Recreate rollout', async () => {
  const script = new Script();
  script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b'], controller: { strategy: { type: 'Recreate' } } });
  script.wait(60);
  for (const pod of web.rollOut().pods) pod.delete();
  const next = web.create().bind('a').unready();
  expect(alarms(await script.wait(30).history())).toEqual([]);
  next.crash();
  expect(open(await script.wait(1).history(), 'OUTAGE').map(brief)).toEqual(['CRITICAL OUTAGE web']);
});

describe('OOM kills in one workload', () => {
  const fail = (job: ScriptedWorkload) => job.run('a').finish('Failed', 'OOMKilled');

  test("a Job's first failed attempt is no warning, and forty are one", async () => {
    const { script } = cluster();
    const job = script.job('report', { replicas: 1, limit: '100Mi' });
    fail(job);
    expect(open(await script.wait(5).history()).map(brief)).toEqual(['INFO OOM_KILLED report-0']);
    for (let attempt = 1; attempt < 40; attempt++) fail(job);
    expect(alarms(await script.wait(30).history())).toEqual(['WARNING OOM_KILLED report-1']);
    for (const history of [await script.history(), await script.snapshot()]) {
      const [first, ...rest] = open(history, 'OOM_KILLED');
      expect([first!.severity, first!.causedBy]).toEqual(['WARNING', undefined]);
      expect(first!.summary).toContain('39 other pods of its workload were killed');
      expect(rest.map(({ severity, causedBy }) => [severity, causedBy?.id])).toEqual(
        Array(39).fill(['INFO', first!.id]),
      );
    }
  });

  test('a pod that nothing retries warns at its first', async () => {
    const { script } = cluster();
    script.pod('once', { limit: '100Mi' }).bind('a').ready().finish('Failed', 'OOMKilled');
    expect(alarms(await script.wait(5).history())).toEqual(['WARNING OOM_KILLED once']);
  });

  test('one replica warns, and when it is gone the next to be killed', async () => {
    const { script, web } = cluster('abab');
    const warnings = async () =>
      open(await script.wait(10).history(), 'OOM_KILLED').flatMap((each) =>
        each.severity === 'INFO' ? [] : brief(each),
      );
    for (let round = 0; round < 3; round++) {
      script.wait(20);
      for (const pod of web.pods) pod.oomKill().ready();
    }
    expect(await warnings()).toEqual(['WARNING OOM_KILLED web-r1-0']);
    web.pod().delete();
    expect(await warnings()).toEqual([]);
    for (const pod of web.pods) pod.oomKill().ready();
    expect(await warnings()).toEqual(['WARNING OOM_KILLED web-r1-1']);
  });
});

describe.each(['terminated', 'running again'])('a dump of a container with many restarts that is %s', (state) => {
  function dump(runSeconds: number, reason: string) {
    const { script, web } = cluster();
    const pod = web.pod().ready();
    script.wait(runSeconds);
    pod.exit(5, reason);
    if (state !== 'terminated') pod.restart();
    return script.wait(8).snapshot();
  }

  test.each(['Error', 'OOMKilled'])('is no loop after a long run that ended with %s', async (reason) => {
    const history = await dump(3600, reason);
    expect(alarms(history)).toEqual([]);
    expect(
      open(history)
        .map(({ summary }) => summary)
        .join(),
    ).not.toContain('crash loop');
    if (reason === 'Error')
      expect(podHealth(history.state, history.state.pods()[0]!)).toBe(state === 'terminated' ? 'CRASHING' : 'UNREADY');
  });

  test('is a loop after a short run', async () => {
    const finding = only(await dump(20, 'Error'), 'DEGRADED');
    expect([finding.severity, finding.summary]).toEqual(['WARNING', expect.stringContaining('in a crash loop')]);
    expect(only(await dump(20, 'OOMKilled'), 'OOM_KILLED').severity).toBe('WARNING');
  });
});

test.each([
  [undefined, 'it has no node and no finalizer'],
  [['example.com/hold'], 'the finalizer example.com/hold holds it'],
])('a stuck pod without a node names none, with the finalizers %j', async (finalizers, why) => {
  const { script } = cluster();
  script.pod('unbound', { metadata: { finalizers } }).terminate('DeletionByTaintManager');
  script.wait(200);
  for (const history of [await script.history(), await script.snapshot()]) {
    const { summary, remedy, evidence, causedBy } = only(history, 'STUCK_TERMINATING');
    expect(summary).toContain(why);
    expect(JSON.stringify([summary, remedy, evidence])).not.toContain('undefined');
    expect(causedBy).toBeUndefined();
  }
});
