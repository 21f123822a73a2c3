import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { drainPlan, GUARD_TAINT, guardVerdicts, rebalancePlan } from '../../services/planner/index.js';
import { Script } from '../support/script/index.js';
import { runTwin, scratchFolder } from '../support/twin.js';
import { stateOfScript, steps } from './state.js';

const ownedBy = (kind: string, name: string) => ({
  ownerReferences: [{ apiVersion: 'example.org/v1', kind, name, uid: name, controller: true }],
});

function twoNodes() {
  const script = new Script();
  script.nodes('a', 'b');
  return script;
}

describe('a pod that runs to completion', () => {
  const once = { restartPolicy: 'Never' };
  const starts: [string, (script: Script) => unknown][] = [
    ['a Job with no retry', (script) => script.job('load', { on: ['a'], controller: { backoffLimit: 0 } })],
    [
      'a custom resource',
      (script) =>
        script
          .pod('step', { spec: once, metadata: ownedBy('Workflow', 'etl') })
          .bind('a')
          .ready(),
    ],
    ['nobody', (script) => script.pod('debug', { spec: once }).bind('a').ready()],
  ];

  test.each(starts)('of %s is waited for, or else evicted with no wait for a replacement', (_, start) => {
    const script = twoNodes();
    start(script);
    const planned = (loseWork: boolean) => drainPlan(stateOfScript(script), ['a'], { comeBack: false, loseWork });
    expect([steps(planned(false)), planned(false).lostWork]).toEqual([['CORDON a', 'AWAIT_FINISH', 'MAINTAIN a'], []]);
    const { actions, lostWork, emptied } = planned(true);
    expect([steps(planned(true)), lostWork.length, emptied]).toEqual([['CORDON a', 'EVICT', 'MAINTAIN a'], 1, ['a']]);
    expect(actions[1]!.successor).toBeUndefined();
  });

  test('uses up the retry that the next eviction would have needed', () => {
    const script = twoNodes();
    script.job('load', { on: ['a', 'a'], controller: { backoffLimit: 1 } });
    const { moves, lostWork } = drainPlan(stateOfScript(script), ['a'], { loseWork: true });
    expect(moves.map(({ to }) => to)).toEqual(['b', undefined]);
    expect(lostWork[1]!.reason).toContain('fails Job shop/load');
  });
});

describe('a budget that guards a primary', () => {
  function planFor(replicaNodes: string[]) {
    const script = twoNodes();
    for (const [at, node] of ['a', ...replicaNodes].entries()) {
      const labels = { app: 'pg', role: at === 0 ? 'primary' : 'replica' };
      script
        .pod(`pg-${at}`, { metadata: { labels, ...ownedBy('Cluster', 'pg') } })
        .bind(node)
        .ready();
    }
    script.deployment('web', { on: ['a', 'b'] });
    script.budget('pg', { minAvailable: 1, selector: { matchLabels: { app: 'pg', role: 'primary' } } });
    return drainPlan(stateOfScript(script), ['a'], { comeBack: false });
  }

  test('is waited for after the cordon, and before any eviction', () => {
    const plan = planFor(['b']);
    expect([steps(plan).slice(0, 3), plan.emptied]).toEqual([['CORDON a', 'AWAIT_HANDOVER', 'EVICT'], ['a']]);
    expect(plan.caveats.join()).toContain('PodDisruptionBudget shop/pg: an operator is assumed');
  });

  test.each([[[]], [['a']]])('blocks when no replica elsewhere could take over: %j', (replicaNodes) => {
    expect(planFor(replicaNodes)).toMatchObject({ actions: [], unresolved: [{ subject: { name: 'pg' } }] });
  });
});

test('a node that cannot be emptied is left as it is, and the others are drained', () => {
  const script = twoNodes();
  script.node('c');
  script.deployment('web', { on: ['a', 'b', 'c'] });
  script.pod('bare').bind('a').ready();
  const plan = drainPlan(stateOfScript(script), ['a', 'b'], { comeBack: false });
  expect([plan.emptied, plan.moves.map(({ from }) => from), plan.after.node('a')!.cordoned]).toEqual([
    ['b'],
    ['b'],
    false,
  ]);
});

test.each([
  [1, 'only ready pod, and no replacement can be started first (exceeded quota'],
  [0, 'would get no replacement: exceeded quota'],
])('a quota of %i pods holds a workload of one', (pods, reason) => {
  const script = twoNodes();
  script.deployment('web', { on: ['a'] });
  const hard = { pods: `${pods}` };
  const metadata = { namespace: 'shop', name: 'cap' };
  script.add({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata,
    spec: { hard },
    status: { hard, used: { pods: '1' } },
  });
  expect(drainPlan(stateOfScript(script), ['a']).unresolved[0]!.reason).toContain(reason);
});

test('downtime is a field of the plan', () => {
  const script = twoNodes();
  script.statefulSet('db', { on: ['a'] });
  script.deployment('web', { on: ['a'] });
  script.pod('bare').bind('a').ready();
  const { downtime } = drainPlan(stateOfScript(script), ['a'], { downtime: true, ownerless: true });
  expect(downtime.map(({ subject }) => `${subject.kind} ${subject.name}`)).toEqual(['Pod bare', 'StatefulSet db']);
});

test('guard replaces or lifts the taint of version 0.1.0, and no plan fills a guarded node', () => {
  const script = new Script();
  const taints = [{ key: 'cluster-twin/memory-guard', effect: 'NoSchedule' }];
  script.node('full', { taints }).usage('31Gi');
  script.node('recovered', { taints }).usage('1Gi');
  script.node('guarded', { taints: [GUARD_TAINT] }).usage('30Gi');
  script.deployment('web', { on: ['full', 'full'], memory: '15Gi' });
  const state = stateOfScript(script);
  const verdicts = guardVerdicts(state, { limit: 0.85, maxShare: 1 });
  expect(verdicts.map(({ action, nodeName }) => `${action} ${nodeName}`)).toEqual([
    'TAINT full',
    'KEEP guarded',
    'LIFT recovered',
  ]);
  expect(rebalancePlan(state).moves).toEqual([]);
});

describe('the commands', () => {
  const CASES = join(import.meta.dirname, '../data/cases');

  test("give the scheduler's reason for every node, show no gain, and fail as asked", async () => {
    const data = join(scratchFolder(), 'data');
    await runTwin(['import', join(CASES, 'drain-reason-cut.jsonl.gz'), '--data', data]);
    const { status, stdout } = await runTwin([
      'drain',
      'new-3',
      '--stay-out',
      '--local-data',
      '--fail-on',
      'unresolved',
      '--data',
      data,
    ]);
    expect(status).toBe(3);
    expect(stdout).toContain(
      "1 Insufficient cpu, 1 node(s) were unschedulable, 2 node(s) had untolerated taint(s), 4 node(s) didn't match pod topology spread constraints)",
    );
    expect(stdout).not.toContain('Evict');
  });

  test('show downtime first', async () => {
    const script = twoNodes();
    script.statefulSet('db', { on: ['a'] });
    script.pod('bare').bind('b').ready();
    const input = script.lines.map((line) => JSON.stringify(line)).join('\n');
    const { status, stdout } = await runTwin(['consolidate', '-', '--downtime', '--fail-on', 'downtime'], { input });
    expect([status, stdout]).toEqual([
      3,
      expect.stringMatching(/^DOWNTIME:\n {2}- StatefulSet shop\/db: no pod is ready/),
    ]);
  });

  test.each([[['consolidate']], [['rebalance', '--fail-on', 'moves']]])(
    '%j passes nothing on a dump without pods',
    async (words) => {
      expect((await runTwin([...words, join(CASES, 'pods-forbidden.json')])).status).toBe(1);
    },
  );
});
