import { describe, expect, test } from 'vitest';
import { causalChain, findingsAt, podHealth } from '../../services/analysis/index.js';
import { Script } from '../support/script/index.js';
import { alarms, brief, ever, names, only, open } from './support.js';

function cluster() {
  const script = new Script();
  const [a, b] = script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a', 'b', 'b'] });
  script.wait(60);
  return { script, a, b, web };
}

test('losing a node of 110 pods is a few findings with one root', async () => {
  const script = new Script();
  const [a] = script.nodes('a', 'b', 'c');
  const workloads = Array.from({ length: 110 }, (_, index) =>
    script.deployment(`app-${index}`, { on: ['a', 'b', 'c'], cpu: '10m', memory: '64Mi' }),
  );
  script.wait(60);
  a.freeze();
  script.wait(50);
  a.unreachable();
  script.wait(300);
  for (const workload of workloads) {
    workload.pod('a').terminate('DeletionByTaintManager');
    workload.run('b');
  }
  const history = await script.wait(200).history();
  expect(ever(history).map(brief)).toEqual([
    'WARNING NODE_LOST a',
    'WARNING STUCK_TERMINATING a',
    'INFO EVICTION_CASCADE a',
    'INFO STALE_RUNNING a',
  ]);
  expect(new Set(ever(history).map((each) => causalChain(each).at(-1)!.kind))).toEqual(new Set(['NODE_LOST']));
  expect(only(history, 'STUCK_TERMINATING').affected).toHaveLength(110);
});

describe('a lost node tells what will become of its pods', () => {
  test('by their own tolerations', async () => {
    const { script, a } = cluster();
    const tolerating = (tolerationSeconds?: number) => ({
      spec: { tolerations: [{ operator: 'Exists', tolerationSeconds }] },
    });
    script.deployment('quick', { on: ['a'], ...tolerating(20) });
    script.deployment('rooted', { on: ['a'], ...tolerating() });
    a.unreachable();
    const { summary } = only(await script.wait(200).history(), 'NODE_LOST');
    expect(summary).toContain('1 pod is overdue for eviction by 3m');
    expect(summary).toContain('1 pod will be evicted from 2026-01-01T00:06:00Z');
    expect(summary).toContain('1 pod tolerates this for ever');
  });

  test('when the control plane holds the taint back', async () => {
    const { script, a } = cluster();
    a.unreachable({ evicts: false });
    expect(only(await script.wait(600).history(), 'NODE_LOST').summary).toMatch(
      /overdue for eviction: it has no NoExecute taint/,
    );
  });
});

test('a drained node that stays dead is a warning in the end, and a snapshot dates it by its condition', async () => {
  const { script, a, web } = cluster();
  web.scale(2).pod('a').delete();
  a.cordon().unreachable();
  const lostAtMs = script.nowMs;
  expect(only(await script.wait(1700).history(), 'NODE_LOST').severity).toBe('INFO');
  script.wait(100);
  for (const history of [await script.history(), await script.snapshot()])
    expect(only(history, 'NODE_LOST')).toMatchObject({ severity: 'WARNING', sinceMs: lostAtMs });
});

test('a silent node that the control plane never notices becomes a warning', async () => {
  const { script, a } = cluster();
  a.freeze();
  expect(open(await script.wait(130).history()).map(brief)).toEqual(['WARNING STALE_RUNNING a']);
  a.thaw();
  expect(open(await script.wait(10).history())).toEqual([]);
});

test.each([
  ['Ready', 'False', 'PLEG is not healthy: pleg was last seen active 3m5s ago'],
  ['ContainerRuntimeUnhealthy', 'True', 'containerd is not responding'],
])('pods are doubtful when %s is %s', async (type, status, message) => {
  const { script, a } = cluster();
  a.condition(type, status, { message });
  const history = await script.wait(5).history();
  expect(history.state.pods().map((pod) => podHealth(history.state, pod))).toEqual(['DOUBTFUL', 'SERVING', 'SERVING']);
  expect(only(history, 'STALE_RUNNING').summary).toContain(message);
});

test("the doubt after a kernel's kill passes, and later the finding", async () => {
  const { script, a } = cluster();
  a.event('SystemOOM', 'System OOM encountered, victim process: java, pid: 7');
  expect(open(await script.wait(60).history()).map(brief)).toEqual(['WARNING OOM_KILLED a', 'INFO STALE_RUNNING a']);
  expect(open(await script.wait(90).history()).map(brief)).toEqual(['WARNING OOM_KILLED a']);
  expect(open(await script.wait(800).history())).toEqual([]);
});

test('exit code 137 is no OOM kill, and a kill at a limit is not the node running out', async () => {
  const { script, a } = cluster();
  script.pod('probe').bind('a').ready().crash('Error', 137).ready();
  script.pod('limited', { limit: '64Mi' }).bind('a').ready().oomKill().ready();
  a.event('OOMKilling', 'Memory cgroup out of memory: Killed process 7 (java)');
  expect(open(await script.wait(60).history()).map(brief)).toEqual(['INFO OOM_KILLED limited']);
});

test('a node that is full by usage is overloaded though nothing is requested, and hovering is one finding', async () => {
  const { script, a } = cluster();
  for (const memory of ['30Gi', '28700Mi', '30Gi', '28800Mi']) a.usage(memory) && script.wait(100);
  expect(alarms(await script.history())).toEqual(['WARNING NODE_OVERLOADED a']);
  expect(only(await script.history(), 'IMBALANCED').related).toEqual([{ kind: 'Node', name: 'b' }]);
  a.usage('10Gi');
  expect(open(await script.wait(5).history())).toEqual([]);
});

test('nodes are imbalanced only while the idle one could take the pods', async () => {
  const script = new Script();
  script.node('full');
  const idle = script.node('idle', { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
  for (const name of ['web', 'api']) script.deployment(name, { on: ['full'], memory: '15Gi' });
  expect(open(await script.wait(60).history(), 'IMBALANCED')).toEqual([]);
  idle.untaint('gpu');
  expect(brief(only(await script.wait(60).history(), 'IMBALANCED'))).toBe('INFO IMBALANCED full');
  script.deployment('other', { on: ['idle'], memory: '20Gi' });
  expect(open(await script.wait(5).history(), 'IMBALANCED')).toEqual([]);
});

describe('a pod stuck on a living node', () => {
  test('blames the kubelet, and holds back its StatefulSet', async () => {
    const { script } = cluster();
    script
      .statefulSet('db', { on: ['a', 'b', 'a'] })
      .pod()
      .terminate();
    const history = await script.wait(160).history();
    expect(open(history).map((each) => [brief(each), each.cause, each.causedBy?.kind])).toEqual([
      ['WARNING STUCK_TERMINATING db-0', 'KUBELET_SLOW', undefined],
      ['WARNING NOT_REPLACED db-0', 'STATEFULSET_WAITS', 'STUCK_TERMINATING'],
    ]);
  });

  test('is told with its node when many are, and by itself when the others only pass', async () => {
    const { script } = cluster();
    const pods = Array.from({ length: 17 }, (_, index) => script.pod(`worker-${index}`).bind('a').ready());
    pods[0]!.terminate();
    script.wait(300);
    for (const pod of pods.slice(1, 9)) pod.terminate();
    script.wait(20);
    for (const pod of pods.slice(1, 9)) pod.remove();
    expect(ever(await script.history(), 'STUCK_TERMINATING').map(brief)).toEqual([
      'WARNING STUCK_TERMINATING worker-0',
    ]);

    pods[0]!.remove();
    for (const pod of pods.slice(9)) pod.terminate();
    script.wait(300);
    for (const history of [await script.history(), await script.snapshot()]) {
      const finding = only(history, 'STUCK_TERMINATING');
      expect([brief(finding), finding.cause, finding.related.length]).toEqual([
        'WARNING STUCK_TERMINATING a',
        'KUBELET_SLOW',
        8,
      ]);
    }
  });

  test('has no cause in a dump without nodes', async () => {
    const { script, web } = cluster();
    web.pod().terminate();
    web.run('a');
    const finding = only(await script.wait(600).snapshot((kind) => kind === 'Pod'), 'STUCK_TERMINATING');
    expect([finding.severity, finding.cause]).toEqual(['WARNING', undefined]);
  });

  test('gets fresh time when its node comes back', async () => {
    const { script, a, web } = cluster();
    a.unreachable();
    const pod = web.pod('a').terminate('DeletionByTaintManager');
    script.wait(600);
    a.thaw();
    script.wait(10);
    pod.remove();
    expect(names(ever(await script.wait(60).history(), 'STUCK_TERMINATING').map(({ subject }) => subject))).toEqual([
      'a',
    ]);
  });
});

describe('evictions', () => {
  function crowded() {
    const script = new Script();
    const [a, b] = script.nodes('a', 'b', 'c');
    const apps = ['one', 'two', 'three'].map((name) => script.deployment(name, { on: ['a', 'b', 'c'] }));
    script.wait(60);
    return { script, a, b, apps };
  }

  test.each([
    ['Disk', 'ephemeral-storage', /^Disk pressure on a evicted 3 pods/, /ephemeral-storage limit/],
    ['PID', 'pids', /^PID pressure on a evicted 3 pods/, /podPidsLimit/],
    ['Memory', 'memory', /^Memory pressure on a evicted 3 pods/, /memory limit/],
  ] as const)(
    '%s pressure, reported after its first eviction, is one cascade',
    async (pressure, resource, summary, remedy) => {
      const { script, a, apps } = crowded();
      for (const [index, app] of apps.entries()) {
        app.pod('a').evictedByKubelet(resource);
        app.run('c');
        script.wait(5);
        if (index === 0) a.pressure(pressure);
      }
      const history = await script.history();
      expect(open(history).map(brief)).toEqual(['WARNING EVICTION_CASCADE a']);
      expect(only(history, 'EVICTION_CASCADE')).toMatchObject({
        summary: expect.stringMatching(summary),
        remedy: expect.stringMatching(remedy),
      });
      expect(brief(only(await script.snapshot(), 'EVICTION_CASCADE'))).toBe('WARNING EVICTION_CASCADE a');
      a.pressure(pressure, false);
      expect(open(await script.wait(340).history())).toEqual([]);
    },
  );

  test('pressure that follows a replacement to a second node stays with the node where it began', async () => {
    const { script, a, b, apps } = crowded();
    const leaky = script.deployment('leaky', { on: ['a'] });
    for (const [node, next] of [
      [a, 'b'],
      [b, 'c'],
    ] as const) {
      for (const memory of ['100Mi', '10Gi', '30Gi']) leaky.pod().usage(memory) && script.wait(20);
      node.pressure('Memory');
      apps[0]!.pod(node.name).evictedByKubelet();
      apps[0]!.run('c');
      leaky
        .pod()
        .evictedByKubelet(
          'memory',
          'Container leaky was using 31457280Ki, request is 256Mi, has larger consumption of memory. ',
        );
      leaky.run(next);
    }
    const finding = only(await script.wait(10).history(), 'EVICTION_CASCADE');
    expect([brief(finding), finding.summary]).toEqual([
      'WARNING EVICTION_CASCADE a',
      expect.stringContaining('2 more on b'),
    ]);
  });

  test("an eviction for a pod's own limit is no cascade", async () => {
    const { script, apps } = crowded();
    for (const app of apps) {
      const message = 'Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. ';
      app.pod('a').edit(({ status }) => Object.assign(status, { phase: 'Failed', reason: 'Evicted', message }));
      app.run('a');
    }
    expect(ever(await script.wait(60).history())).toEqual([]);
  });

  test('a preemption loop is one warning for the node, and one for its victim', async () => {
    const { script, apps } = crowded();
    const urgent = script.job('urgent', { spec: { priority: 1000 } });
    for (let round = 0; round < 12; round++) {
      const preemptor = urgent.create().edit(({ status }) => Object.assign(status, { nominatedNodeName: 'a' }));
      apps[0]!.pod('a').delete('PreemptionByScheduler');
      const replacement = apps[0]!.create().unschedulable();
      preemptor.bind('a').ready();
      script.wait(20);
      preemptor.finish();
      replacement.bind('a').ready();
      script.wait(70);
    }
    const history = await script.history();
    expect(ever(history).map(brief)).toEqual(['WARNING EVICTION_CASCADE a', 'WARNING EVICTION_LOOP one']);
    expect(only(history, 'EVICTION_LOOP').causedBy?.kind).toBe('EVICTION_CASCADE');
    expect(only(history, 'EVICTION_CASCADE').related.length).toBeGreaterThanOrEqual(12);
  });

  test.each([
    ['pinned', { nodeName: 'a' }, 1000],
    ['toleration', { tolerations: [{ operator: 'Exists' }] }, 20],
    ['taint arrived late', {}, 20],
  ])('a loop of rejections is one finding that says: %s', async (driver, spec, count) => {
    const { script, a } = crowded();
    a.pressure('Disk');
    const shipper = script.deployment('shipper', { replicas: 1, spec });
    for (let index = 0; index < count; index++) {
      const pod = shipper.create();
      (pod.nodeName ? pod : pod.bind('a')).rejected('The node had condition: [DiskPressure]. ');
      script.nowMs += 250;
    }
    const history = await script.wait(1).history();
    const finding = only(history, 'ADMISSION_LOOP');
    expect(finding.summary).toContain(driver);
    expect(finding.summary).toContain(`rejects: ${count} in`);
    expect(history.conditions({ id: finding.id, since: 0 }).length).toBeLessThan(20);
    expect(ever(history, 'EVICTION_CASCADE')).toEqual([]);
  });
});

describe('BLIND', () => {
  const gap = { type: 'GAP', kinds: ['Node', 'Pod'], reason: 'connection refused' };

  test('reads the wall clock only when given one', async () => {
    const { script } = cluster();
    const history = await script.history();
    const after = (seconds: number) => findingsAt(history, { wallClockMs: script.nowMs + seconds * 1000 });
    expect([open(history), after(10), after(40), after(70)].map((found) => found.map(brief))).toEqual([
      [],
      [],
      ['INFO BLIND test'],
      ['WARNING BLIND test'],
    ]);
    expect(after(40)[0]!.id).toBe(after(7000)[0]!.id);
  });

  test('lasts as long as a gap, in which no other finding falls due', async () => {
    const { script, b, web } = cluster();
    const leaving = web.scale(2).pod('b').terminate();
    script.node('c').unreachable();
    const from = script.wait(5).time;
    script.note({ ...gap, from });
    expect(open(await script.wait(600).history()).map(brief)).toEqual(['WARNING BLIND test', 'INFO NODE_LOST c']);

    leaving.remove();
    b.renew();
    script.note({ ...gap, from, to: script.time });
    const history = await script.wait(20).history();
    expect(alarms(history)).toEqual(['WARNING BLIND test', 'WARNING NODE_LOST c']);
    expect(only(history, 'NODE_LOST').caveats.join()).toContain('connection refused');
    expect(ever(history, 'BLIND', 'STUCK_TERMINATING').map((each) => [each.kind, each.resolvedAtMs])).toEqual([
      ['BLIND', script.nowMs - 20_000],
    ]);
  });

  test('is no warning when only metrics are missing', async () => {
    const { script } = cluster();
    script.note({ ...gap, kinds: ['NodeMetrics'], from: script.time });
    expect(open(await script.wait(600).history()).map(brief)).toEqual(['INFO BLIND test']);
  });
});
