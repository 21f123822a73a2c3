import { expect, test } from 'vitest';
import { Script } from '../support/script/index.js';
import { twinOfLines, twinOfRecording } from '../support/twin.js';

const names = (items: any[]) => items.map(({ subject }) => `${subject.kind}/${subject.name}`);

test('a workload is down from the first second of its outage, before a finding opens', async () => {
  const twin = await twinOfRecording('rolling-drain');
  const downAt = async (clock: string, namespace?: string) => {
    const { cluster } = await twin.query(
      'query ($time: DateTime!, $namespace: String) { cluster(at: {time: $time}) { down(namespace: $namespace) { items { subject { kind name } } } } }',
      { time: `2026-12-25T${clock}Z`, namespace },
    );
    return names(cluster.down.items);
  };
  expect(await downAt('11:43:05')).toEqual([]);
  expect(await downAt('11:43:10')).toEqual(['Deployment/checkout']);
  expect(await downAt('11:43:10', 'default')).toEqual([]);
});

test('a silent node is down while its conditions say Ready', async () => {
  const { cluster } = await (await twinOfRecording('oom')).query(
    '{ cluster(at: {time: "2026-12-25T11:52:18Z"}) { node(name: "worker-3") { ready silent } down { items { subject { kind name } } } } }',
  );
  expect(cluster.node).toEqual({ ready: true, silent: true });
  expect(names(cluster.down.items)).toEqual(['Node/worker-3']);
});

test('nothing that was scaled to zero or has finished is down', async () => {
  const { cluster } = await (await twinOfRecording('healthy')).query('{ cluster { down { totalCount } } }');
  expect(cluster.down.totalCount).toBe(0);
});

test('a culprit is told from a victim, and neither uses memory once evicted', async () => {
  const twin = await twinOfRecording('memory-pressure');
  const partsOf = async (kind: string, name: string) =>
    (
      await twin.query(
        'query ($kind: String!, $name: String!) { cluster { diagnosis(kind: $kind, name: $name) { cascades { culprit } } } }',
        { kind, name },
      )
    ).cluster.diagnosis.cascades;
  expect(await partsOf('pod', 'leaky-686845c96b-rlhqb')).toEqual([{ culprit: true }]);
  expect(await partsOf('deploy', 'leaky')).toEqual([{ culprit: true }]);
  expect(await partsOf('deploy', 'search')).toEqual([{ culprit: false }]);
  expect(await partsOf('deploy', 'payments')).toEqual([]);
  const { cluster } = await twin.query(
    '{ cluster { pod(namespace: "shop", name: "leaky-686845c96b-rlhqb") { usage { memoryBytes } } } }',
  );
  expect(cluster.pod.usage).toBeNull();
});

test('search reaches every kind on request, and a deleted namespace is still named', async () => {
  const { cluster } = await (await twinOfRecording('everyday')).query(
    '{ cluster { namespaces few: search(text: "team-3/orders-config") { deleted } all: search(text: "team-3/orders-config", allKinds: true) { subject { kind name } } } }',
  );
  expect([cluster.few, names(cluster.all)]).toEqual([[], ['ConfigMap/orders-config']]);
  expect(cluster.namespaces).toEqual(expect.arrayContaining(['team-1', 'team-7']));
});

test('without Namespace objects, the pods name the namespaces', async () => {
  const script = new Script();
  script.nodes('a');
  script.deployment('web', { on: ['a'] });
  const lines = script.lines.filter(({ object }: any) => object?.kind === 'Pod');
  expect((await (await twinOfLines(lines)).query('{ cluster { namespaces } }')).cluster.namespaces).toEqual(['shop']);
});
