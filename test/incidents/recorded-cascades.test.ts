import { describe, expect, test } from 'vitest';
import { type EvictionCascade, evictionCascades } from '../../services/analysis/index.js';
import { parseQuantity } from '../../services/kube/index.js';
import { historyOfRecording, RECORDINGS, truthOf } from '../support/history.js';
import { historyOfAuditLog, historyWithout, historyWithoutDisruptionTarget, qualified, snapshotOf } from './sources.js';

const victims = ({ evictions }: EvictionCascade) => evictions.map(({ pod }) => pod.name);
const outline = (cascade: EvictionCascade) => [
  cascade.cause,
  cascade.nodeNames,
  victims(cascade).sort(),
  cascade.depth,
];

describe('memory-pressure', () => {
  const truth = truthOf('memory-pressure');
  const [episode] = truth.episodes;

  test.each([[[]], [['Event']], [['PodMetrics', 'NodeMetrics']], [['Event', 'PodMetrics', 'NodeMetrics', 'Lease']]])(
    "gives the kubelet's evictions, the culprit and the rejections, without %j",
    async (kinds) => {
      const cascades = evictionCascades(await historyWithout('memory-pressure', ...kinds));
      expect(cascades).toHaveLength(1);
      const cascade = cascades[0]!;
      expect(cascade.cause).toBe('MEMORY_PRESSURE');
      expect(cascade.evictions.map(({ pod }) => qualified(pod))).toEqual(episode.evicted.map(({ pod }: any) => pod));
      expect(cascade.evictions.map(({ memoryBytes }) => memoryBytes)).toEqual(
        episode.evicted.map(({ containers }: any) => parseQuantity(containers[0].usage)),
      );
      expect(qualified(cascade.culprit)).toBe(episode.culprit);
      expect(cascade.evictions.map(({ needless }) => needless)).toEqual([true, true, true, true, false]);
      expect(cascade.rejections.map(({ data }) => data.uid)).toEqual(truth.rejected.map(({ uid }: any) => uid));
      expect(cascade.caveats.length > 0).toBe(kinds.includes('PodMetrics'));
    },
  );

  test('keeps its id as it grows, names the culprit from the first eviction, and ends with the pressure', async () => {
    const history = await historyOfRecording('memory-pressure');
    const whole = evictionCascades(history)[0]!;
    for (const [index, { sequence }] of whole.evictions.entries()) {
      const [then] = evictionCascades(history.at(sequence));
      expect([then!.id, then!.evictions.length, then!.endedAtMs]).toEqual([whole.id, index + 1, undefined]);
      expect(qualified(then!.culprit)).toBe(episode.culprit);
    }
    expect(whole.endedAtMs).toBe(whole.evictions.at(-1)!.timeMs);
  });

  test('blames nobody while only the innocent have gone and there are no metrics', async () => {
    const history = await historyWithout('memory-pressure', 'PodMetrics', 'NodeMetrics');
    const [early] = evictionCascades(history.at(evictionCascades(history)[0]!.evictions[3]!.sequence));
    expect(early!.culprit).toBeUndefined();
    expect(early!.evictions.map(({ needless }) => needless)).toEqual([undefined, undefined, undefined, undefined]);
    expect(early!.caveats.join()).toMatch(/without pod metrics/);
  });

  test('a snapshot gives the evictions by their own timestamps, and invents no replacements or outages', async () => {
    const cascades = evictionCascades(await snapshotOf('memory-pressure', truth.recorded.to));
    expect(cascades).toHaveLength(1);
    const { evictions, culprit, rejectedAdmissions, outages, caveats } = cascades[0]!;
    expect(evictions.map(({ pod }) => qualified(pod))).toEqual(episode.evicted.map(({ pod }: any) => pod));
    for (const [index, { timeMs }] of evictions.entries())
      expect(Math.abs(timeMs - Date.parse(episode.evicted[index].time))).toBeLessThan(5000);
    // The last rejected pod was deleted before the snapshot.
    expect([qualified(culprit), rejectedAdmissions, outages]).toEqual([episode.culprit, truth.rejected.length - 1, []]);
    expect(evictions.filter(({ replacement }) => replacement)).toEqual([]);
    expect(caveats.join()).toMatch(/not watching/);
  });
});

test.each([[[]], [['Event']]])('preemption-chain is one cascade of depth 2, without %j', async (kinds) => {
  const truth = truthOf('preemption-chain');
  const cascades = evictionCascades(await historyWithout('preemption-chain', ...kinds));
  expect(cascades.map(outline)).toEqual([
    ['PREEMPTION', ['gpu-1', 'cpu-1'], [...truth.secondVictims, truth.firstVictim], 2],
  ]);
  const [first, ...rest] = cascades[0]!.evictions;
  expect(cascades[0]!.culprit?.name).toBe(truth.trigger);
  expect(first!.replacement?.name).toBe(truth.replacement);
  expect(rest.map(({ causedBy }) => causedBy?.pod.name)).toEqual(rest.map(() => truth.firstVictim));
  expect(rest.map(({ replacement }) => replacement?.name).sort()).toEqual(truth.pending);
});

test('a filter by node finds the whole chain from either end', async () => {
  const history = await historyOfRecording('preemption-chain');
  const [whole] = evictionCascades(history).map(outline);
  for (const node of ['gpu-1', 'cpu-1']) expect(evictionCascades(history, { node }).map(outline)).toEqual([whole]);
  expect(evictionCascades(history, { namespace: 'other' })).toEqual([]);
  expect(evictionCascades(history, { causes: ['DRAIN'] })).toEqual([]);
});

describe('rolling-drain', () => {
  const truth = truthOf('rolling-drain');

  test('has a cascade for each drain, and the outage belongs to the last', async () => {
    const history = await historyOfRecording('rolling-drain');
    const cascades = evictionCascades(history);
    expect(cascades.map(({ cause, nodeNames }) => [cause, ...nodeNames])).toEqual(
      truth.drains.map(({ node }: any) => ['DRAIN', node]),
    );
    expect(cascades.map(({ outages }) => outages.map(({ subject }) => subject.name))).toEqual([[], [], [truth.app]]);
    const since = history.positionAt(Date.parse(truth.drains[2].time))!.sequence;
    expect(evictionCascades(history, { since }).map(({ id }) => id)).toEqual([cascades[2]!.id]);
  });

  test('its audit log gives the same cascades', async () => {
    const [watched, audited] = [await historyOfRecording('rolling-drain'), await historyOfAuditLog()];
    expect(evictionCascades(audited).map(outline)).toEqual(evictionCascades(watched).map(outline));
    for (const { evictions } of evictionCascades(audited))
      expect(evictions.filter(({ recoveredAtMs }) => recoveredAtMs === undefined)).toEqual([]);
  });
});

test('stuck-terminating is one cascade that lasts, in the recording and in a snapshot', async () => {
  const truth = truthOf('stuck-terminating');
  const stuck = truth.checkpoints.find(({ label }: any) => label === 'stuck');
  for (const history of [
    await historyOfRecording('stuck-terminating'),
    await snapshotOf('stuck-terminating', stuck.time),
  ]) {
    const cascades = evictionCascades(history);
    expect(cascades.map(({ cause, nodeNames, endedAtMs }) => [cause, nodeNames, endedAtMs])).toEqual([
      ['NODE_LOST', [truth.node], undefined],
    ]);
    expect(cascades[0]!.evictions.map(({ pod }) => qualified(pod)).sort()).toEqual(truth.victims);
  }
});

test('zone-outage is one cascade over both nodes', async () => {
  const truth = truthOf('zone-outage');
  const cascades = evictionCascades(await historyOfRecording('zone-outage'));
  expect(cascades.map(outline)).toEqual([['NODE_LOST', truth.nodes, truth.victims, 1]]);
  expect(cascades[0]!.outages).toEqual([]);
  expect(cascades[0]!.endedAtMs).toBeDefined();
});

test('autoscaled has two scale-downs and a lost node, each with its DaemonSet pod', async () => {
  const { removed, reclaimed } = truthOf('autoscaled');
  const expected = [...removed, reclaimed].map(({ node, pods }) => [
    node === reclaimed.node ? 'NODE_LOST' : 'SCALE_DOWN',
    [node],
    [expect.stringMatching(/^log-agent-/), ...pods],
    1,
  ]);
  expect(evictionCascades(await historyOfRecording('autoscaled')).map(outline)).toEqual(expected);
});

test('healthy has one drain, which took the running pods of its node and not the finished one', async () => {
  const { drained, checkpoints } = truthOf('healthy');
  const running = checkpoints[1].pods.filter(({ node, pod }: any) => node === drained && !pod.includes('log-agent'));
  expect(evictionCascades(await historyOfRecording('healthy')).map(outline)).toEqual([
    ['DRAIN', [drained], running.map(({ pod }: any) => pod.split('/')[1]).sort(), 1],
  ]);
});

test.each(['healthy', 'rolling-drain', 'preemption-chain', 'zone-outage', 'stuck-terminating'])(
  '%s gives the same cascades on a Kubernetes without DisruptionTarget',
  async (name) => {
    const expected = evictionCascades(await historyOfRecording(name)).map(outline);
    expect(evictionCascades(await historyWithoutDisruptionTarget(name)).map(outline)).toEqual(expected);
  },
);

test.each(RECORDINGS)('the evidence of %s is in the log', async (name) => {
  const history = await historyOfRecording(name);
  const cascades = evictionCascades(history);
  expect(cascades.length === 0).toBe(['anti-affinity-ignored', 'new-node'].includes(name));
  for (const { evidence } of cascades) {
    expect(evidence.length).toBeGreaterThan(1);
    for (const { sequence, timeMs, subject } of evidence)
      expect(history.change(sequence)).toMatchObject({ timeMs, model: { name: subject.name } });
  }
});
