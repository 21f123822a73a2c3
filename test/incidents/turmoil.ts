import { Dice } from '../../bench/histories/dice.js';
import { Stage, templateOf, times, ZONE } from '../../bench/histories/stage.js';

const NODES = 12;
/** Within and beyond the skew of the watches, and long enough to cross hours. */
const PAUSES_MS = [0, 100, 1000, 2900, 3100, 20_000, 90_000, 600_000];

/** Some hours in which pods are evicted, rejected, preempted and scaled, and nodes are lost, in a seeded order. */
export function turmoil(seed: number, steps = 60): any[] {
  const dice = new Dice(seed);
  const stage = new Stage();
  const pause = () => {
    stage.nowMs += dice.pick(PAUSES_MS);
  };
  const anyNode = () => `node-${dice.below(NODES)}`;
  stage.namespace('shop');
  const nodes = stage.nodes(NODES);
  const spec = { replicas: 2, template: templateOf('db') };
  const db = stage.add('apps/v1', 'StatefulSet', { name: 'db', namespace: 'shop' }, { spec, status: {} });
  const urgent = ['fire', 'flood'].map((name) => stage.deployment(name, 50, { priority: 1000 }).set);
  const groups = [stage.deployment('web', 14), stage.deployment('lone', 1), { top: undefined, set: db }].map(
    ({ top, set }) => {
      const named = (index: number) => (top ? {} : { name: `db-${index}` });
      const pods = times(set.spec.replicas, (index) => stage.oldPod(set, dice.below(NODES), named(index)));
      return { top, set, pods };
    },
  );
  type Group = (typeof groups)[number];

  function refill({ top, set, pods }: Group, index: number): void {
    const named = top ? {} : { name: `db-${index}` };
    stage.write('DELETED', pods[index]);
    pause();
    while (dice.below(4) === 0) {
      const refused = stage.pod(set, anyNode(), { phase: 'Pending' }, named);
      stage.write('DELETED', stage.edit(refused, { status: stage.rejectedStatus() }, 50));
    }
    pods[index] = stage.pod(set, anyNode(), stage.running(), named);
  }

  function evict(group: Group, index: number): void {
    const pod = group.pods[index];
    const node = nodes.find(({ metadata }) => metadata.name === pod.spec.nodeName);
    stage.pressure(node);
    // Enough to make it the culprit.
    stage.edit(pod, { status: JSON.parse(JSON.stringify(stage.evictedStatus()).replaceAll('900Mi', '9Gi')) });
    refill(group, index);
    stage.pressure(node, false);
    pause();
    if (dice.below(2) === 0) evict(group, index);
  }

  function preempt(group: Group, index: number): void {
    const { nodeName } = group.pods[index].spec;
    const preemptor = stage.pod(dice.pick(urgent), undefined, { phase: 'Pending', nominatedNodeName: nodeName });
    stage.terminate(group.pods[index], 'PreemptionByScheduler');
    stage.edit(preemptor, { spec: { ...preemptor.spec, nodeName }, status: stage.running() }, 100);
    refill(group, index);
  }

  function lose(group: Group, index: number): void {
    const pod = group.pods[index];
    const node = nodes.find(({ metadata }) => metadata.name === pod.spec.nodeName);
    stage.reach(node, [pod], false);
    stage.terminate(pod, 'DeletionByTaintManager');
    refill(group, index);
    if (dice.below(3) > 0) stage.reach(node, [], true);
  }

  /** The pod's record may overtake the resize that explains it. */
  function scale(): void {
    const { top, set, pods } = groups[0]!;
    const step = pods.length > 8 ? dice.pick([1, -1]) : 1;
    const replicas = pods.length + step;
    const parts = [
      () => {
        for (const each of [top, set]) stage.editSpec(each, (wanted) => Object.assign(wanted, { replicas }));
      },
      () => (step > 0 ? pods.push(stage.newPod(set, anyNode())) : stage.write('DELETED', pods.pop())),
    ];
    for (const part of dice.below(2) === 0 ? parts : parts.reverse()) {
      part();
      stage.nowMs += dice.pick(PAUSES_MS.slice(0, 5));
    }
  }

  function renewNode(): void {
    const index = dice.below(NODES);
    stage.write('DELETED', nodes[index]);
    pause();
    [nodes[index]] = stage.nodes(1, undefined, index);
    nodes[index].metadata.labels[ZONE] = `z${dice.below(3)}`;
    stage.edit(nodes[index]);
  }

  stage.wait(60);
  times(steps, () => {
    const group = dice.pick(groups);
    dice.pick([evict, evict, preempt, lose, scale, scale, renewNode])(group, dice.below(group.pods.length));
    pause();
  });
  stage.wait(900);
  return stage.lines.map((line) => JSON.parse(line));
}
