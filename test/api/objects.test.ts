import { describe, expect, test } from 'vitest';
import { linesOf, RECORDINGS, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { twinOfLines, twinOfRecording } from '../support/twin.js';

const names = (page: any) => page.items.map((item: any) => item.name);

const PODS = `query ($time: DateTime!) {
  cluster(at: {time: $time}) { pods(first: 1000) { items { namespace name nodeName phase ready terminating } } }
}`;

test.each(RECORDINGS.filter((name) => truthOf(name).checkpoints))(
  "at every checkpoint of %s, pods equals the API server's own listing",
  async (name) => {
    const twin = await twinOfRecording(name);
    const byName = (a: any, b: any) => a.pod.localeCompare(b.pod);
    for (const { time, pods, label } of truthOf(name).checkpoints) {
      const answered = (await twin.query(PODS, { time })).cluster.pods.items.map(
        ({ namespace, name, nodeName, ...rest }: any) => ({ pod: `${namespace}/${name}`, node: nodeName, ...rest }),
      );
      expect(answered.sort(byName), label).toEqual(pods.map((pod: any) => ({ node: null, ...pod })).sort(byName));
    }
  },
);

test.each(RECORDINGS)(
  'pastPods of %s has each pod that was recorded, deleted if the recording says so',
  async (name) => {
    const lastLines = new Map(
      linesOf(name).flatMap((line) => (line.object.kind === 'Pod' ? [[line.object.metadata.uid, line]] : [])),
    );
    const { cluster } = await (await twinOfRecording(name)).query(
      '{ cluster { pastPods(first: 1000) { items { uid deletedAt } } } }',
    );
    expect(new Map(cluster.pastPods.items.map((pod: any) => [pod.uid, pod.deletedAt !== null]))).toEqual(
      new Map([...lastLines].map(([uid, line]) => [uid, line.type === 'DELETED'])),
    );
  },
);

describe('a small cluster', async () => {
  const script = new Script();
  const a = script.node('a', { zone: 'east', cpu: '2', memory: '4Gi' });
  const b = script.node('b', { zone: 'west' });
  const web = script.deployment('web', { on: ['a', 'b'], cpu: '500m', memory: '1Gi' });
  const first = script.pod('other/lone', { cpu: '100m', memory: '1Mi' }).bind('a').ready();
  script.wait(10);
  const whole = script.time;
  script.wait(10);
  const gone = web.pod('b').usage('300Mi');
  script.wait(1);
  gone.delete();
  b.remove();
  first.delete();
  script.wait(10);
  const afterwards = script.time;
  script.wait(1);
  script.pod('other/lone');
  a.cordon().pressure('Memory');
  const twin = await twinOfLines(script.wait(10).lines);
  const ask = async (fields: string, at = '') => (await twin.query(`{ cluster${at} { ${fields} } }`)).cluster;
  const atWhole = `(at: {time: "${whole}"})`;

  test('a node has its zone, its load and its state', async () => {
    const fields =
      'zone ready schedulable pressures requested { cpuMillis } utilization { cpu } used: utilization(basis: USAGE) { cpu }';
    expect((await ask(`node(name: "a") { ${fields} }`, atWhole)).node).toEqual({
      zone: 'east',
      ready: true,
      schedulable: true,
      pressures: [],
      requested: { cpuMillis: 600 },
      utilization: { cpu: 0.3 },
      used: null,
    });
    expect((await ask(`node(name: "a") { ${fields} }`)).node).toMatchObject({
      schedulable: false,
      pressures: ['MemoryPressure'],
    });
  });

  test('filters narrow pods and nodes, alone and together', async () => {
    const { one, two, three, none, west } = await ask(
      `one: pods(namespace: "other") { items { name } } two: pods(node: "a", namespace: "shop") { items { name } }
       three: pods(selector: "app in (web)") { totalCount } none: pods(health: [CRASHING]) { totalCount }
       west: nodes(selector: "topology.kubernetes.io/zone=west") { items { name } }`,
      atWhole,
    );
    expect([names(one), names(two), three.totalCount, none.totalCount, names(west)]).toEqual([
      ['lone'],
      [web.pod('a').name],
      2,
      0,
      ['b'],
    ]);
  });

  test('a workload is found by any of its spellings', async () => {
    for (const name of ['web', 'deploy/web', 'Deployment/web'])
      expect((await ask(`workload(namespace: "shop", name: "${name}") { kind desired ready }`)).workload).toEqual({
        kind: 'Deployment',
        desired: 2,
        ready: 1,
      });
    expect(await ask('workload(namespace: "shop", name: "sts/web") { kind }')).toEqual({ workload: null });
  });

  test('a deleted pod keeps its node, its workload, its usage and its manifest', async () => {
    const { pastPods } = await ask(`pastPods(node: "b") { items {
      name ready deletedAt usage { memoryBytes } workload { name } node { name zone deletedAt } manifest
    } }`);
    expect(pastPods.items).toMatchObject([
      {
        name: gone.name,
        ready: false,
        deletedAt: '2026-01-01T00:00:21.000Z',
        usage: { memoryBytes: 300 * 2 ** 20 },
        workload: { name: 'web' },
        node: { name: 'b', zone: 'west', deletedAt: '2026-01-01T00:00:21.000Z' },
        manifest: { kind: 'Pod', spec: { nodeName: 'b' } },
      },
    ]);
  });

  test('two pods of one name are told apart, with or without a namespace to look in', async () => {
    for (const where of ['name: "lone"', 'name: "lone", namespace: "other"']) {
      const { ever, lately } = await ask(`
        ever: pastPods(${where}) { items { nodeName timeline { items { summary } } } }
        lately: pastPods(${where}, since: {time: "${afterwards}"}) { totalCount }`);
      expect(ever.items.map((pod: any) => [pod.nodeName, pod.timeline.items.at(-1).summary])).toEqual([
        ['a', 'deleted from a'],
        [null, 'created'],
      ]);
      expect(lately.totalCount).toBe(1);
    }
  });

  test('pastNodes has the nodes that existed since a moment, and never sees the future', async () => {
    const { ever, lately } = await ask(
      `ever: pastNodes { items { name } } lately: pastNodes(since: {time: "${afterwards}"}) { items { name } }`,
    );
    expect([names(ever), names(lately)]).toEqual([['a', 'b'], ['a']]);
    expect((await ask('pastNodes(name: "b") { items { deletedAt } }', atWhole)).pastNodes.items).toEqual([
      { deletedAt: null },
    ]);
  });

  test('an object is given by any spelling of its kind, and is null when it is not there', async () => {
    expect(
      await ask(`deployment: object(kind: "deploy", namespace: "shop", name: "web") node: object(kind: "Node", name: "b")
        secret: object(kind: "Secret", namespace: "shop", name: "key")`),
    ).toMatchObject({ deployment: { kind: 'Deployment', spec: { replicas: 2 } }, node: null, secret: null });
  });

  test.each([
    ['pods(selector: "app in web") { totalCount }', /selector/i],
    ['pastPods(namespace: "none", selector: "=") { totalCount }', /selector/i],
    ['object(kind: "Pdo", name: "x")', /no kind "Pdo".*Pod/],
    ['object(kind: "Pod", name: "x")', /pass "namespace"/],
  ])('%s is refused with a reason', async (field, reason) => {
    const [error] = (await twin.response(`{ cluster { ${field} } }`)).errors;
    expect(error).toMatchObject({ message: expect.stringMatching(reason), extensions: { code: 'BAD_USER_INPUT' } });
  });

  test('null for an argument means that it was left out', async () => {
    const { pods } = await ask(
      'pods(first: null, namespace: null, selector: null, health: null) { items { name } }',
      '(at: null, name: null)',
    );
    expect(pods.items).toHaveLength(2);
  });
});

test.each(['memory-pressure', 'autoscaled'])("a node's history in %s equals asking at each position", async (name) => {
  const twin = await twinOfRecording(name);
  const fields =
    'ready schedulable pressures taints { key effect } requested { cpuMillis memoryBytes } usage { cpuMillis memoryBytes }';
  const { cluster } = await twin.query(
    `{ cluster { sequence pastNodes(first: 2) { items { name history { sequence ${fields} } } } } }`,
  );
  for (const node of cluster.pastNodes.items) {
    for (let at = 1; at <= cluster.sequence; at += 3) {
      const then = await twin.query(
        `query ($at: SafeInt!) { cluster(at: {sequence: $at}) { node(name: "${node.name}") { ${fields} } } }`,
        { at },
      );
      if (!then.cluster.node) continue;
      const { sequence, ...sample } = node.history.findLast((each: any) => each.sequence <= at);
      expect(sample, `sample ${sequence} at ${at}`).toEqual(then.cluster.node);
    }
  }
});
