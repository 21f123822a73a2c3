import { describe, expect, test } from 'vitest';
import { createEngine, limitedCaller, rightKey } from '../../services/api/index.js';
import { answerKubernetes } from '../../services/api/kubernetes/answer.js';
import { answererFor } from '../../services/api/server/visit.js';
import { Desk, manifest } from '../edits/support.js';
import { EVERY_FIELD, walkOf } from '../support/schema-walk.js';
import { Script } from '../support/script/index.js';
import { twinOfClusters } from '../support/twin.js';
import { clusterOf, MARK, marksIn, teamIn } from './support.js';

const NEIGHBOUR = `${MARK}-ns`;
const codesOf = ({ errors = [] }: any) => errors.map(({ extensions }: any) => extensions.code);

/** A neighbour preempts the team's pod, and leaves its name wherever Kubernetes would put it. */
function crowdedCluster() {
  const script = new Script();
  const [a] = [script.node('a', { memory: '4Gi' }), script.node('b', { memory: '4Gi' })];
  for (const name of ['shop', 'bank', NEIGHBOUR]) script.namespace(name);
  script.add({ apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: `${MARK}-role` } });
  script.add({
    apiVersion: 'scheduling.k8s.io/v1',
    kind: 'PriorityClass',
    metadata: { name: `${MARK}-class` },
    value: 9,
  });
  const claimRef = { namespace: NEIGHBOUR, name: `${MARK}-claim` };
  script.add({ apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: `${MARK}-volume` }, spec: { claimRef } });
  const settings = script.add({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: 'settings', namespace: 'shop' },
    data: { colour: 'red' },
  });
  const web = script.deployment('shop/web', { replicas: 1, memory: '3Gi' });
  script.deployment('bank/ledger', { replicas: 1 }).run('b');
  const victim = web.run('a');
  const shun = {
    labelSelector: { matchExpressions: [{ key: 'app', operator: 'In', values: ['web', MARK] }] },
    namespaces: ['shop', NEIGHBOUR],
    topologyKey: 'kubernetes.io/hostname',
  };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [shun] } };
  script.statefulSet(`${NEIGHBOUR}/${MARK}-db`, { replicas: 1, spec: { affinity } }).run('b');
  script.budget(`${NEIGHBOUR}/${MARK}-db`, { minAvailable: 1 });
  script.wait(60);
  settings.edit(({ data }) => Object.assign(data, { colour: 'blue' }));
  const bully = script.pod(`${NEIGHBOUR}/${MARK}-bully`, {
    memory: '3Gi',
    spec: { priority: 9, priorityClassName: `${MARK}-class` },
  });
  bully.unschedulable().edit(({ status }) => Object.assign(status, { nominatedNodeName: 'a' }));
  const { name, namespace, uid } = victim.manifest.metadata;
  script.add({
    ...{
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: `${name}.1`, namespace },
      reason: 'Preempted',
      type: 'Normal',
    },
    involvedObject: { kind: 'Pod', name, namespace, uid },
    related: { kind: 'Pod', namespace: NEIGHBOUR, name: `${MARK}-bully` },
    message: `Preempted by ${NEIGHBOUR}/${MARK}-bully on node a`,
  });
  const message = `default-scheduler: preempting to accommodate a higher priority pod: ${NEIGHBOUR}/${MARK}-bully`;
  victim.terminate('PreemptionByScheduler', { message }).remove();
  bully.bind('a').ready();
  web
    .create()
    .unschedulable(
      "0/2 nodes are available: 1 Insufficient memory, 1 node(s) didn't satisfy existing pods anti-affinity rules.",
    );
  a.event('SystemOOM', `System OOM encountered, victim process: ${MARK}, pid: 7`);
  a.annotate({ owner: MARK });
  bully.oomKill();
  script.note({
    type: 'GAP',
    from: script.time,
    to: script.wait(30).time,
    kinds: ['Pod'],
    reason: `no right to ${NEIGHBOUR}`,
  });
  script.wait(900);
  return { lines: script.lines, pod: [...script.pods].find((each) => each.namespace === 'shop')!.name };
}

describe('beside a neighbour that preempts', async () => {
  const { lines, pod } = crowdedCluster();
  const cluster = await clusterOf(lines);
  const [team, operator] = [await cluster.as(teamIn('shop')), await cluster.as()];

  test('no field shows its name', async () => {
    const { queries, subscriptions } = walkOf({ namespace: 'shop', workload: 'web', pod, node: 'a' });
    for (const query of [...queries, ...subscriptions])
      expect(marksIn(JSON.stringify(await team.events(query))), query.slice(0, 120)).toEqual([]);
  });

  test('the team learns that a pod of another namespace was the culprit', async () => {
    const { cluster } = await team.query(
      '{ cluster { evictionCascades { items { summary culprit { priority labels } } } } }',
    );
    expect(cluster.evictionCascades.items).toEqual([
      {
        summary: expect.stringContaining('The culprit was a pod of another namespace'),
        culprit: { priority: 9, labels: {} },
      },
    ]);
  });

  test("the neighbour's room and rules still count in a placement", async () => {
    const query = `{ cluster { placement(pod: {namespace: "shop", name: "${pod}"}) { rejected { name plugin } } } }`;
    const answer = await team.query(query);
    expect(answer.cluster.placement.rejected).toEqual([
      { name: 'a', plugin: 'NodeResourcesFit' },
      { name: 'b', plugin: 'InterPodAffinity' },
    ]);
    expect(answer).toEqual(await operator.query(query));
  });

  test('listings hold its own objects alone', async () => {
    const { cluster } = await team.query(`{ cluster { namespaces pods { totalCount } pastPods { totalCount }
      workloads { items { name } } node(name: "b") { pods { totalCount } } map { podCount } search(text: "hidden") { deleted } } }`);
    expect(cluster).toEqual({
      ...{ namespaces: ['shop'], pods: { totalCount: 1 }, pastPods: { totalCount: 2 }, search: [] },
      ...{ workloads: { items: [{ name: 'web' }] }, node: { pods: { totalCount: 0 } }, map: { podCount: 1 } },
    });
  });

  test.each([
    'pods(namespace: "bank") { totalCount }',
    'pods(namespace: "absent") { totalCount }',
    'findings(namespace: "bank") { totalCount }',
    'edits(filter: {namespace: "bank"}) { totalCount }',
    'spread(of: {namespace: "bank"}) { pods }',
    'diagnosis(kind: "ns", name: "bank") { verdict }',
    'diagnosis(kind: "ClusterRole", name: "a") { verdict }',
    'object(kind: "Node", name: "a")',
    'placement(manifest: {kind: "Pod", metadata: {name: "a"}}) { best }',
    'whatIf(steps: [{apply: {kind: "List", items: [{kind: "Pod", metadata: {name: "a", namespace: "bank"}}]}}]) { caveats }',
    'whatIf(steps: [{evict: {namespace: "bank", name: "a"}}]) { caveats }',
    'whatIf(steps: [{drain: "a"}]) { caveats }',
    'drainPlan(nodes: ["a"]) { caveats }',
    'rebalancePlan { caveats }',
    'consolidationPlan { caveats }',
  ])('%s is refused, not answered with nothing', async (field) => {
    expect(codesOf(await team.response(`{ cluster { ${field} } }`))).toEqual(['FORBIDDEN']);
  });

  test.each([
    ['shop', 200],
    ['bank', 403],
  ])("kubectl's field selector for namespace %s gets %i", (namespace, status) => {
    const url = `/kube/test/api/v1/pods?fieldSelector=metadata.namespace%3D${namespace}`;
    const { head } = answerKubernetes(cluster.clusters, {}, { method: 'GET', url, caller: teamIn('shop') });
    expect(head?.status).toBe(status);
  });

  test('a stand-in cannot be asked about', async () => {
    const { cluster } = await team.query('{ cluster { node(name: "b") { evictionOrder { name } } } }');
    const [{ name }] = cluster.node.evictionOrder;
    const response = await team.response(`{ cluster { diagnosis(kind: "Pod", name: "${name}") { summary } } }`);
    expect(codesOf(response)).toEqual(['FORBIDDEN']);
  });

  test('with two namespaces it has both, and a postmortem needs one', async () => {
    const both = await cluster.as(teamIn('shop', 'bank'));
    expect((await both.query('{ cluster { pods { totalCount } } }')).cluster.pods.totalCount).toBe(2);
    expect((await both.response('{ cluster { postmortem } }')).errors[0].message).toMatch(
      /Name a namespace.*bank and shop/,
    );
  });

  test.each([
    ['one namespace', [{ name: 'shop' }]],
    ['the whole cluster', undefined],
  ])('with %s, a manifest and the values in an edit need the right to their kind', async (_name, namespaces) => {
    const engine = await createEngine(cluster.clusters);
    const ask = async (listable: string[], fields: string) => {
      const rights: Record<string, boolean> = {};
      const visitor = {
        caller: async () => limitedCaller('team', [{ namespaces, rights: { ...rights } }]),
        async decide(wanted: readonly any[]) {
          for (const right of wanted)
            rights[rightKey(right)] = listable.includes(right.plural) && right.namespace === 'shop';
          return true;
        },
      };
      return (await answererFor({ visitor, note() {} }, engine).answer({ query: `{ cluster { ${fields} } }` }))
        .responses[0];
    };
    for (const fields of [
      'object(kind: "cm", namespace: "shop", name: "settings")',
      'changes(filter: {kinds: ["cm"]}) { items { summary patch object } }',
      'diff(since: {sequence: 1}, filter: {kinds: ["cm"]}) { items { summary patch object } }',
      'edits(filter: {kinds: ["cm"]}) { items { summary fields { path from to } } }',
    ]) {
      expect(await ask(['configmaps'], fields)).toContain('colour');
      expect(await ask([], fields)).not.toMatch(/colour|blue/);
    }
  });
});

test("a neighbour's service account is not named for its edit of a node, but is for one of the team's own", async () => {
  const desk = new Desk();
  const user = `system:serviceaccount:${NEIGHBOUR}:${MARK}-bot`;
  for (const unschedulable of [undefined, true])
    desk.write(manifest('Node', 'a', { spec: { unschedulable } }), undefined, { user });
  desk.write(manifest('ConfigMap', 'settings'), undefined, { user });
  const history = await desk.history();
  const clusters = { names: () => ['test'], newest: () => ({ history, log: desk.log }) };
  const team = await twinOfClusters(clusters, {}, teamIn('shop'));
  const usersOf = async (kind: string) => {
    const { cluster } = await team.query(`{ cluster { edits(filter: {kinds: ["${kind}"]}, first: 1) { items { user } }
      changes(filter: {kinds: ["${kind}"]}, first: 1) { items { actor } } } }`);
    return [cluster.edits.items[0].user, cluster.changes.items[0].actor];
  };
  const standIn = expect.stringMatching(/^system:serviceaccount:hidden~\w+:hidden~\w+$/);
  expect(await usersOf('Node')).toEqual([standIn, standIn]);
  expect(await usersOf('ConfigMap')).toEqual([user, user]);
});

test('a field that declares no scope is refused to a limited caller alone', async () => {
  const { confined } = await import('../../services/api/graphql/reach.js');
  const { field } = EVERY_FIELD.find(({ id }) => id === 'Pod.name')!;
  const resolve: any = confined({ name: 'Pod' } as any, field as any, undefined, () => 'answered');
  expect(resolve({}, {}, { caller: {} })).toBe('answered');
  expect(() => resolve({}, {}, { caller: teamIn('shop') })).toThrow(/whole cluster/);
});

describe('a namespace that was deleted and made again', () => {
  function remade({ isSeen }: { isSeen: boolean }) {
    const script = new Script();
    script.nodes('a');
    const namespace = script.namespace('shop');
    const old = script.deployment(`shop/${MARK}`, { replicas: 1 });
    const pod = old.run('a');
    script.wait(60);
    pod.evictedByKubelet();
    old.scale(2);
    const then = script.wait(300).time;
    if (isSeen) for (const object of [pod, old, namespace]) object.remove();
    const createdAtMs = script.wait(60).nowMs;
    if (isSeen) script.namespace('shop');
    if (isSeen) script.deployment('shop/web', { replicas: 1 }).run('a');
    return { lines: script.wait(60).lines, then, createdAtMs };
  }

  test.each([true, false])("does not open the old one's history (the twin saw it happen: %s)", async (isSeen) => {
    const { lines, then, createdAtMs } = remade({ isSeen });
    const cluster = await clusterOf(lines);
    const namespaces = [{ name: 'shop', createdAtMs: isSeen ? undefined : createdAtMs }];
    const team = await cluster.as(limitedCaller('team', [{ namespaces }]));
    const { queries, subscriptions } = walkOf({ namespace: 'shop', workload: 'web', pod: 'web', node: 'a' });
    const earlier = queries.map((query) => query.replace('{ cluster {', `{ cluster(at: {time: "${then}"}) {`));
    for (const query of [...queries, ...earlier, ...subscriptions])
      expect(marksIn(JSON.stringify(await team.events(query))), query.slice(0, 120)).toEqual([]);
    const { cluster: seen } = await team.query(`{ cluster { pastPods { totalCount }
      edits(filter: {kinds: ["deploy"]}, first: 1) { totalCount } old: pod(namespace: "shop", name: "${MARK}-1") { name } } }`);
    expect(seen).toEqual({
      pastPods: { totalCount: Number(isSeen) },
      edits: { totalCount: Number(isSeen) },
      old: null,
    });
  });
});
