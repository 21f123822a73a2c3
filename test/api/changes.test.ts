import { applyPatch } from 'rfc6902';
import { expect, test } from 'vitest';
import { Script } from '../support/script/index.js';
import { twinOfLines, twinOfRecording } from '../support/twin.js';

function scene() {
  const script = new Script();
  const [a, b] = script.nodes('a', 'b');
  const web = script.deployment('web', { on: ['a'] });
  const pending = script.pod('late');
  script.wait(10);
  const since = `since: {time: "${script.time}"}`;
  script.wait(1);
  return { script, a, b, web, pod: web.pod('a'), pending, since };
}

test.each<[string, (parts: ReturnType<typeof scene>) => unknown]>([
  ['bound to b', ({ pending }) => pending.bind('b')],
  ['not scheduled: no room', ({ pending }) => pending.unschedulable('no\nroom')],
  ['cordoned', ({ a }) => a.cordon()],
  ['Ready → Unknown', ({ a }) => a.condition('Ready', 'Unknown')],
  ['MemoryPressure began', ({ a }) => a.condition('MemoryPressure', 'True')],
  ['taint spot:NoSchedule added', ({ a }) => a.taint('spot')],
  ['label tier=db added', ({ a }) => a.label({ tier: 'db' })],
  ['annotation note set to x', ({ a }) => a.annotate({ note: 'x' })],
  ['not ready', ({ pod }) => pod.unready()],
  ['terminating', ({ pod }) => pod.terminate()],
  ['deleted from a', ({ pod }) => pod.remove()],
  ['scaled 1 → 4', ({ web }) => web.scale(4)],
  ['Unhealthy node/a: probe failed', ({ a }) => a.event('Unhealthy', 'probe failed')],
  ['uses 100m cpu, 1Gi memory', ({ a }) => a.usage('1Gi')],
])('a change reads "%s"', async (summary, act) => {
  const parts = scene();
  act(parts);
  const { cluster } = await (await twinOfLines(parts.script.lines)).query(
    `{ cluster { changes(${parts.since}) { items { summary } } } }`,
  );
  expect(cluster.changes.items[0].summary).toBe(summary);
});

test.each(['healthy', 'oom'])('in %s, each patch leads from the previous version to this one', async (name) => {
  const { cluster } = await (await twinOfRecording(name)).query(
    '{ cluster { changes(first: 1000) { items { type subject { kind namespace name } summary patch object } } } }',
  );
  const versions = new Map<string, object>();
  for (const { type, subject, summary, patch, object } of cluster.changes.items) {
    const key = JSON.stringify(subject);
    expect(summary).toMatch(/^.{1,300}$/);
    if (type === 'ADDED') expect(patch).toBeNull();
    else {
      const patched = versions.get(key);
      applyPatch(patched, structuredClone(patch));
      expect(patched).toEqual(object);
    }
    versions.set(key, object);
  }
  expect(versions.size).toBeGreaterThan(20);
});

test('diff is the net difference: not what came and went, nor what changed back', async () => {
  const { script, a, b, pod, pending, since } = scene();
  a.label({ tier: 'db' }).edit((node) => delete node.metadata.labels.tier);
  b.cordon();
  script.pod('brief').bind('a').delete();
  script.pod('new').bind('a');
  pending.bind('a').ready();
  pod.delete();
  const twin = await twinOfLines(script.wait(1).lines);
  const { cluster } = await twin.query(
    `{ cluster { diff(${since}, filter: {kinds: ["pods", "no"]}) { items { type subject { name } summary } } } }`,
  );
  expect(cluster.diff.items.map((change: any) => `${change.type} ${change.subject.name}: ${change.summary}`)).toEqual([
    'MODIFIED b: cordoned',
    'ADDED new: created, on a',
    'MODIFIED late: bound to a, Pending → Running, ready',
    `DELETED ${pod.name}: deleted from a`,
  ]);
});

const drained = await twinOfRecording('rolling-drain');
const listed = async (where: string) =>
  (await drained.query(`{ cluster { changes(first: 1000, ${where}) { items { sequence summary } } } }`)).cluster.changes
    .items;

test.each(['', 'filter: {node: "node-2"}', 'filter: {kinds: ["Pod"], namespace: "shop"}'])(
  'the subscription to changes(%s) gives each change once, in order',
  async (filter) => {
    const events = await drained.events(`subscription { changes(after: 100, ${filter}) { sequence summary } }`);
    expect(events.length).toBeGreaterThan(10);
    expect(events.map(({ data }) => data.changes)).toEqual(await listed(`since: {sequence: 100}, ${filter}`));
  },
);

test('a subscription starts from now, and refuses a start past the end', async () => {
  expect(await drained.events('subscription { changes { sequence } }')).toEqual([]);
  const [{ errors }] = await drained.events('subscription { changes(after: 99999) { sequence } }');
  expect(errors[0].message).toContain('outside the log');
});

test('a replay gives each change from "from" to "to", with the cluster as it then was', async () => {
  const shown = 'sequence pods { items { name nodeName ready } }';
  const frames = await drained.events(`subscription {
    replay(from: {sequence: 200}, to: {sequence: 260}) { change { sequence summary } cluster { ${shown} } } }`);
  const expected = (await listed('since: {sequence: 199}')).filter(({ sequence }: any) => sequence <= 260);
  expect(frames.map(({ data }) => data.replay.change)).toEqual(expected);
  for (const { change, cluster } of frames.map(({ data }) => data.replay))
    expect({ cluster }).toEqual(await drained.query(`{ cluster(at: {sequence: ${change.sequence}}) { ${shown} } }`));
});

test('a replay at a speed gives no frame before it is due', async () => {
  const { script, a } = scene();
  const from = script.time;
  script.wait(20);
  a.cordon();
  const twin = await twinOfLines(script.lines);
  const beganMs = Date.now();
  const frames = await twin.events(
    `subscription { replay(from: {time: "${from}"}, speed: 50) { change { summary } } }`,
  );
  expect(frames[0].data.replay.change.summary).toBe('cordoned');
  expect(Date.now() - beganMs).toBeGreaterThanOrEqual(20_000 / 50);
});

test.each([
  ['from: {sequence: 200}, to: {sequence: 100}', 'later than "to"'],
  ['from: {time: "2030-01-01T00:00:00Z"}', 'outside the log'],
  ['from: {sequence: 1}, speed: -1', '"speed" must be'],
])('replay(%s) is refused', async (given, reason) => {
  expect(
    (await drained.events(`subscription { replay(${given}) { change { sequence } } }`))[0].errors[0].message,
  ).toContain(reason);
});
