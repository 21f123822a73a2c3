import { expect, test } from 'vitest';
import { Dice } from '../../bench/histories/dice.js';
import { HOST, times, ZONE } from '../../bench/histories/stage.js';
import { stepsOf } from '../support/steps.js';

const { MemoryState, modelOf } = await import('../../services/kube/index.js');
const { Sandbox } = await import('../../services/simulator/index.js');

const POSITION = { sequence: 1, timeMs: 0 };
const IMAGES = ['common:1', 'rare:1', 'absent:1'];
const APPS = ['a', 'b', 'c', 'd'];

const sometimes = <Value>(dice: Dice, oneIn: number, value: Value) => (dice.below(oneIn) === 0 ? value : undefined);
const model = (object: object): any => modelOf(JSON.parse(JSON.stringify(object)), POSITION);

function anyNode(dice: Dice, index: number, sharesHostnames = false) {
  const name = `node-${index}`;
  const labels = {
    [HOST]: dice.below(20) ? `host-${sharesHostnames ? index >> 1 : index}` : undefined,
    [ZONE]: dice.pick(['z0', 'z1', 'z2', 'z0', 'z1', 'z2', undefined]),
    disk: sometimes(dice, 2, 'ssd'),
    serial: name,
  };
  const taints = sometimes(dice, 5, [{ key: 'spot', effect: dice.pick(['NoSchedule', 'PreferNoSchedule']) }]);
  const held = [dice.below(3) ? 'common:1' : undefined, sometimes(dice, 10, 'rare:1')].filter(Boolean);
  const status = {
    allocatable: { cpu: dice.pick(['2', '4']), memory: '8Gi', pods: '110' },
    images: held.map((image) => ({ names: [image], sizeBytes: 2e9 })),
  };
  const spec = { taints, unschedulable: sometimes(dice, 10, true) };
  return model({ apiVersion: 'v1', kind: 'Node', metadata: { name, uid: name, labels }, spec, status });
}

function anySpec(dice: Dice) {
  const term = () => ({
    topologyKey: dice.pick([HOST, ZONE, 'serial']),
    labelSelector: { matchLabels: { app: dice.pick(APPS) } },
  });
  const leaning = () => ({
    requiredDuringSchedulingIgnoredDuringExecution: sometimes(dice, 6, [term()]),
    preferredDuringSchedulingIgnoredDuringExecution: sometimes(dice, 6, [{ weight: 30, podAffinityTerm: term() }]),
  });
  const constraint = () => ({
    ...term(),
    maxSkew: 1 + dice.below(3),
    whenUnsatisfiable: dice.pick(['DoNotSchedule', 'ScheduleAnyway', 'ScheduleAnyway']),
    nodeTaintsPolicy: sometimes(dice, 2, 'Honor'),
  });
  const preference = { matchExpressions: [{ key: 'disk', operator: 'Exists' }] };
  const requests = { cpu: dice.pick(['100m', '1', '3']), memory: dice.pick(['1Gi', '3Gi']) };
  return {
    containers: [{ name: 'c', image: dice.pick(IMAGES), resources: { requests } }],
    nodeSelector: sometimes(dice, 5, { disk: 'ssd' }),
    tolerations: sometimes(dice, 3, [{ key: 'spot', operator: 'Exists' }]),
    topologySpreadConstraints: sometimes(dice, 2, times(1 + dice.below(2), constraint)),
    affinity: {
      podAffinity: leaning(),
      podAntiAffinity: leaning(),
      nodeAffinity: sometimes(dice, 4, {
        preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 5, preference }],
      }),
    },
  };
}

function podOf(name: string, app: string, spec: object) {
  const metadata = { name, uid: name, namespace: 'shop', labels: { app } };
  return model({ apiVersion: 'v1', kind: 'Pod', metadata, spec, status: { phase: 'Pending' } });
}

/** Each pod without constraints of its own is spread by the built-in ones, through its Service. */
function sandboxOf(nodes: any[]) {
  const state = new MemoryState();
  for (const node of nodes) state.put(node);
  for (const app of APPS)
    state.put(
      model({
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name: app, namespace: 'shop' },
        spec: { selector: { app } },
      }),
    );
  return new Sandbox(state);
}

test.each(times(30, (seed) => seed))('a shortlist gives the choice that scoring every node does, seed %i', (seed) => {
  const dice = new Dice(seed);
  const nodeCount = dice.pick([1, 7, 40, 130]);
  const nodeOf = (index: number) => anyNode(dice, index, seed % 5 === 0);
  const sandbox = sandboxOf(times(nodeCount, nodeOf));
  const specs = times(12, () => anySpec(dice));
  for (let turn = 0; turn < 200; turn++) {
    const pod = podOf(`pod-${turn}`, dice.pick(APPS), dice.pick(specs));
    const { best, feasibleCount } = sandbox.choose(pod);
    // A new sandbox has no table that could be out of date.
    const naive = new Sandbox(sandbox.state).decide(pod);
    expect([best, feasibleCount]).toEqual([naive.best, naive.feasible.length]);

    const { nodes } = sandbox.snapshot;
    if (best.length > 0) sandbox.put({ ...pod, nodeName: nodes[dice.pick(best)]!.name });
    const [index, other] = [dice.below(nodeCount), dice.pick(sandbox.state.pods())];
    const event = dice.below(12);
    if (event < 3 && other) sandbox.remove(other);
    if (event === 3) sandbox.setCordoned(nodes[index]!, !nodes[index]!.cordoned);
    if (event === 4) sandbox.put({ ...nodes[index]!, taints: nodeOf(index).taints });
    if (event === 5) sandbox.put(nodeOf(index));
  }
});

test('once its like has been placed, placing a pod makes no pass over the nodes', async () => {
  const [nodeCount, podCount] = [2000, 50];
  const dice = new Dice();
  const sandbox = sandboxOf(times(nodeCount, (index) => anyNode(dice, index)));
  const term = { labelSelector: { matchLabels: { app: 'a' } } };
  const spec = {
    containers: [{ name: 'c', image: 'common:1', resources: { requests: { cpu: '1' } } }],
    topologySpreadConstraints: ['DoNotSchedule', 'ScheduleAnyway'].map((whenUnsatisfiable) => ({
      ...term,
      topologyKey: ZONE,
      maxSkew: 1,
      whenUnsatisfiable,
    })),
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ ...term, topologyKey: HOST }] } },
  };
  const place = (index: number) => {
    const pod = podOf(`pod-${index}`, 'a', spec);
    sandbox.put({ ...pod, nodeName: sandbox.snapshot.nodes[sandbox.choose(pod).best[0]!]!.name });
  };
  times(2, (index) => place(podCount + index));
  const steps = await stepsOf(() => times(podCount, place));
  // Listing the nodes that tie is part of the answer.
  const others = [...steps].filter(([place]) => !/max-tree|standings|shortlist/.test(place));
  expect(others.filter(([, count]) => count > (podCount * nodeCount) / 10)).toEqual([]);
  expect(new Set(sandbox.state.pods().map(({ nodeName }) => nodeName)).size).toBe(podCount + 2);
});
