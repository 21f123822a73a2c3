import { expect, test } from 'vitest';
import { RECORDINGS, truthOf } from '../support/history.js';
import { twinOfRecording } from '../support/twin.js';

const PLAN = `actions { kind wave subject { kind name } } moves { pod { name } from to alternatives certain }
  unresolved { subject { kind name } reason } caveats`;

test('new-node: six moves bring every node to 80% or less', async () => {
  const { newNode, neverEvictable } = truthOf('new-node');
  const { cluster } = await (await twinOfRecording('new-node')).query(`{ cluster {
    balance { maxLoad minLoad } rebalancePlan { ${PLAN} after { balance { maxLoad } } } } }`);
  const { moves, unresolved, after } = cluster.rebalancePlan;
  expect(cluster.balance.maxLoad).toBeGreaterThan(0.9);
  expect(moves.map(({ to, alternatives, certain }) => [to, alternatives, certain])).toEqual(
    Array(6).fill([newNode, [], true]),
  );
  expect(moves.filter(({ pod }) => neverEvictable.some((app) => pod.name.startsWith(app)))).toEqual([]);
  expect(after.balance.maxLoad).toBeLessThanOrEqual(0.8);
  expect(unresolved).toEqual([]);
});

test('new-node: a drain names the budget that would block for ever, and no maintenance is planned', async () => {
  const { cluster } = await (await twinOfRecording('new-node')).query(
    `{ cluster { drainPlan(nodes: ["node-1"]) { ${PLAN} } } }`,
  );
  expect(cluster.drainPlan.unresolved[0]).toEqual({
    subject: { kind: 'PodDisruptionBudget', name: 'nexus' },
    reason: expect.stringContaining('even with every pod ready'),
  });
  expect(cluster.drainPlan.actions.map(({ kind }) => kind)).not.toContain('MAINTAIN');
});

test('zone-outage: three moves restore 3/3/3', async () => {
  const { namespace, app, movesToRestore } = truthOf('zone-outage');
  const { cluster } = await (await twinOfRecording('zone-outage')).query(`{ cluster { rebalancePlan { ${PLAN} after {
    spread(of: {namespace: "${namespace}", workload: "${app}"}, topologyKey: "topology.kubernetes.io/zone") { domains { pods } }
  } } } }`);
  expect(cluster.rebalancePlan.moves).toHaveLength(movesToRestore);
  expect(cluster.rebalancePlan.after.spread.domains).toEqual(Array(3).fill({ pods: 3 }));
});

test('anti-affinity-ignored: two moves, with the node cordoned to which that scheduler would send them back', async () => {
  const { node, freeNodes, drift } = truthOf('anti-affinity-ignored');
  const { cluster } = await (await twinOfRecording('anti-affinity-ignored')).query(
    `{ cluster { ignoredSchedulerPlugins rebalancePlan { ${PLAN} } } }`,
  );
  const { actions, moves, unresolved } = cluster.rebalancePlan;
  expect(cluster.ignoredSchedulerPlugins).toEqual(['InterPodAffinity']);
  expect(moves.map(({ to }) => to).sort()).toEqual(freeNodes);
  expect(actions.filter(({ subject }) => subject.name === node).map(({ kind }) => kind)).toEqual([
    'CORDON',
    'UNCORDON',
  ]);
  expect([actions[0].wave, actions.at(-1).subject.name]).toEqual([1, node]);
  expect(unresolved.map(({ subject }) => subject.name)).toEqual([drift.node]);
});

test('rolling-drain: what-if from the first checkpoint foretells the pile-up and the outage, and a plan avoids both', async () => {
  const { checkpoints, namespace, app, concentratedOn } = truthOf('rolling-drain');
  const spread = `spread(of: {namespace: "${namespace}", workload: "${app}"}) { domains { name pods } }`;
  const { cluster } = await (
    await twinOfRecording('rolling-drain')
  ).query(`{ cluster(at: {time: "${checkpoints[0].time}"}) {
    whatIf(steps: [{drain: "node-1"}, {drain: "node-2"}, {uncordon: "node-1"}, {uncordon: "node-2"}, {drain: "node-3"}]) {
      steps { outages { name } blocked { reason } after { ${spread} } }
    }
    drainPlan(nodes: ["node-1", "node-2", "node-3"]) { ${PLAN} after { ${spread} } }
  } }`);
  const { steps } = cluster.whatIf;
  expect(steps[1].after.spread.domains).toContainEqual({ name: concentratedOn, pods: 3 });
  expect(steps.map(({ outages }) => outages)).toEqual([[], [], [], [], [{ name: app }]]);
  expect(steps.flatMap(({ blocked }) => blocked)).toEqual([]);
  expect(cluster.drainPlan.unresolved).toEqual([]);
  expect(cluster.drainPlan.after.spread.domains.map(({ pods }) => pods)).toEqual([1, 1, 1]);
});

test('stuck-terminating: losing the node replaces the Deployment pod alone', async () => {
  const { checkpoints, node, statefulPod, barePod } = truthOf('stuck-terminating');
  const { cluster } = await (
    await twinOfRecording('stuck-terminating')
  ).query(`{ cluster(at: {time: "${checkpoints[0].time}"}) {
    whatIf(steps: [{loseNodes: "kubernetes.io/hostname=${node}"}]) {
      steps { moves { pod { namespace name } to } blocked { subject { namespace name } } }
    } } }`);
  const [{ moves, blocked }] = cluster.whatIf.steps;
  const nameOf = ({ namespace, name }) => `${namespace}/${name}`;
  expect(blocked.map(({ subject }) => nameOf(subject))).toEqual([statefulPod]);
  expect(moves.map(({ pod, to }) => [nameOf(pod), to !== null])).toEqual([
    [barePod, false],
    [expect.stringMatching(/^billing\/api-/), true],
  ]);
});

test('preemption-chain: both preemptions are foretold', async () => {
  const { checkpoints, namespace, firstVictim } = truthOf('preemption-chain');
  const manifest = {
    metadata: { name: 'urgent', namespace },
    spec: {
      priorityClassName: 'high',
      nodeSelector: { gpu: 'yes' },
      containers: [{ name: 'a', resources: { requests: { memory: '12Gi' } } }],
    },
  };
  const { cluster } = await (await twinOfRecording('preemption-chain')).query(
    `query ($manifest: JSON) { cluster(at: {time: "${checkpoints[0].time}"}) {
      placement(manifest: $manifest) { best preemption { nodeName victims { name } } }
      whatIf(steps: [{removeNode: "gpu-1"}]) { steps { unschedulable { pod { name } } } }
    } }`,
    { manifest },
  );
  expect(cluster.placement).toEqual({ best: [], preemption: { nodeName: 'gpu-1', victims: [{ name: firstVictim }] } });
  expect(cluster.whatIf.steps[0].unschedulable).toHaveLength(truthOf('preemption-chain').secondVictims.length);
});

test.each(RECORDINGS)('%s: the scheduler did nothing impossible, unless it lacked a plugin', async (name) => {
  const { cluster } = await (await twinOfRecording(name)).query(
    '{ cluster { schedulerAgreement { bindings predicted impossible { plugin pod { name } } } } }',
  );
  const { bindings, predicted, impossible } = cluster.schedulerAgreement;
  const isIgnored = name === 'anti-affinity-ignored';

  expect(impossible.map(({ plugin }) => plugin)).toEqual(isIgnored ? ['InterPodAffinity', 'InterPodAffinity'] : []);
  expect(predicted).toBeGreaterThanOrEqual((bindings - impossible.length) * 0.9);
});
