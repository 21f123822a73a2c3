// Histories in the shapes that incidents give. Each grows with one number, and has the Deployment shop/web.
import { Dice } from './dice.js';
import { FLEET_SHAPES } from './fleet-shapes.js';
import { PLACEMENT_SHAPES } from './placement-shapes.js';
import { APART, crash, EVEN, guard, RATHER_APART, release, type Shape, unschedulablePod, web } from './shape-parts.js';
import { START_MS, Stage, templateOf, times } from './stage.js';
import { SWEEPING_SHAPES } from './sweeping-shapes.js';

/** Each of n replicas is replaced once. */
function turnover(stage: Stage, n: number, nodeCount: number, podSpec: object = {}, cordons = 0): void {
  const { nodes, set, pods } = web(stage, nodeCount, n, podSpec);
  for (const node of nodes.slice(0, cordons)) stage.edit(node, { spec: { unschedulable: true } });
  stage.wait(60);
  for (const pod of pods) {
    stage.nowMs += 100;
    stage.replace(pod, set);
  }
}

export const SHAPES = {
  ...PLACEMENT_SHAPES,
  ...SWEEPING_SHAPES,
  ...FLEET_SHAPES,
  plain: {
    size: 500,
    about: 'N replicas, each replaced once',
    write: (stage, n) => turnover(stage, n, Math.ceil(n / 10)),
  },
  spread: {
    size: 500,
    about: 'the same, under spread constraints',
    write: (stage, n) => turnover(stage, n, Math.ceil(n / 10), EVEN),
  },
  anti: { size: 240, about: 'the same, one to a node', write: (stage, n) => turnover(stage, n, n, APART) },
  soft: {
    size: 500,
    about: 'the same, sharing nodes though they would rather not',
    write: (stage, n) => turnover(stage, n, Math.ceil(n / 4), RATHER_APART),
  },
  guarded: {
    size: 500,
    about: 'the same, behind a Service and a budget',
    write(stage, n) {
      guard(stage, 'shop', n);
      turnover(stage, n, Math.ceil(n / 10));
    },
  },
  blocked: {
    size: 500,
    about: 'the same, while a budget that allows no eviction holds a drain',
    write(stage, n) {
      guard(stage, 'shop', n, 0);
      turnover(stage, n, Math.ceil(n / 10), {}, 1);
    },
  },
  evictedLying: {
    size: 1000,
    about: 'N evicted pods found on one node',
    write(stage, n) {
      const { set } = web(stage, 5, 3);
      times(n, (index) => stage.pod(set, 'node-0', index % 10 ? stage.rejectedStatus() : stage.evictedStatus()));
    },
  },
  admission: {
    size: 2000,
    about: 'N pods rejected by one kubelet',
    write(stage, n) {
      const [node] = stage.nodes(5);
      const { set } = stage.deployment('web', 3, { nodeName: 'node-0' });
      times(2, () => stage.oldPod(set, 0));
      stage.wait(60);
      stage.pressure(node);
      times(n, () => {
        stage.nowMs += 200;
        stage.edit(stage.pod(set, 'node-0', { phase: 'Pending' }), { status: stage.rejectedStatus() }, 20);
      });
    },
  },
  cron: {
    size: 500,
    about: 'N runs of a CronJob',
    write(stage, n) {
      web(stage, 5, 2);
      const template = templateOf('tick', { restartPolicy: 'Never' });
      const spec = { schedule: '* * * * *', jobTemplate: { spec: { template } } };
      const owner = stage.add('batch/v1', 'CronJob', { name: 'tick', namespace: 'shop' }, { spec, status: {} });
      const kept: any[][] = [];
      times(n, (index) => {
        stage.nowMs = START_MS + (index + 1) * 60_000;
        const metadata = { name: `tick-${29e6 + index}`, namespace: 'shop', owner, creationTimestamp: stage.stamp };
        const job = stage.add('batch/v1', 'Job', metadata, { spec: { template, completions: 1 }, status: {} });
        const pod = stage.newPod(job, `node-${index % 5}`);
        const conditions = [stage.condition('Ready', 'False', 'PodCompleted')];
        stage.edit(pod, { status: { phase: 'Succeeded', conditions } }, 10_000);
        if (kept.push([job, pod]) > 3) for (const object of kept.shift()!) stage.write('DELETED', object);
      });
    },
  },
  pending: {
    size: 1000,
    about: 'N pods that fit nowhere',
    write(stage, n) {
      stage.nodes(50);
      const { set } = stage.deployment('web', n + 5);
      times(5, (index) => stage.oldPod(set, index));
      stage.wait(60);
      times(n, () => unschedulablePod(stage, set));
    },
  },
  flap: {
    size: 100,
    about: 'a node that is lost N times',
    write(stage, n) {
      const { nodes, pods } = web(stage, 5, 10);
      const struck = [pods[0], pods[5], stage.oldPod(stage.deployment('one', 1).set, 0)];
      times(n, () => {
        stage.nowMs += 120_000;
        stage.reach(nodes[0], struck, false);
        stage.nowMs += 200_000;
        stage.reach(nodes[0], struck, true);
      });
    },
  },
  restart: {
    size: 100,
    about: 'a lone replica that is killed for memory N times',
    write(stage, n) {
      const [pod] = web(stage, 5, 1).pods;
      const report = (ready: boolean, container: object) => {
        pod.status.containerStatuses = [{ name: 'c', ready, ...container }];
        stage.edit(stage.setCondition(pod, 'Ready', ready ? 'True' : 'False'));
      };
      times(n, (restartCount) => {
        const startedAt = stage.stamp;
        stage.nowMs += 90_000;
        const lastState = { terminated: { exitCode: 137, reason: 'OOMKilled', startedAt, finishedAt: stage.stamp } };
        report(false, { restartCount, lastState, state: { waiting: { reason: 'CrashLoopBackOff' } } });
        stage.nowMs += 300_000;
        report(true, { restartCount: restartCount + 1, lastState, state: { running: { startedAt: stage.stamp } } });
      });
    },
  },
  spaces: {
    size: 200,
    about: 'N namespaces, a fifth with broken anti-affinity',
    write(stage, n) {
      const nodeCount = Math.ceil(n / 10);
      stage.nodes(nodeCount);
      times(n, (index) => {
        const namespace = index === 0 ? 'shop' : `t${index}`;
        if (index > 0) stage.namespace(namespace);
        const { set } = stage.deployment('web', 2, APART, namespace);
        guard(stage, namespace, 2);
        for (const step of [0, index % 5 ? 1 : 0]) stage.oldPod(set, (index + step) % nodeCount);
      });
    },
  },
  cascade: {
    size: 300,
    about: 'a lost zone with N pods',
    write(stage, n) {
      const nodes = stage.nodes(Math.ceil(n / 30) * 3);
      const lost = times(n / 2, (index) => {
        const { set } = stage.deployment(index ? `w${index}` : 'web', 3);
        stage.oldPod(set, (index * 3 + 1) % nodes.length);
        return times(2, (step) => ({ set, pod: stage.oldPod(set, ((index * 2 + step) * 3) % nodes.length) }));
      }).flat();
      stage.wait(60);
      for (const node of nodes.filter((_, index) => index % 3 === 0)) stage.reach(node, [], false);
      for (const { pod } of lost) stage.edit(stage.setCondition(pod, 'Ready', 'False'));
      stage.wait(300);
      for (const [index, { set, pod }] of lost.entries()) {
        stage.terminate(pod, 'DeletionByTaintManager');
        stage.newPod(set, `node-${(index * 3 + 2) % nodes.length}`);
      }
    },
  },
  pressure: {
    size: 300,
    about: 'N evictions in one spell of memory pressure',
    write(stage, n) {
      const { nodes, set, pods } = web(stage, 5, 10);
      stage.wait(60);
      stage.pressure(nodes[0]);
      times(n, () => {
        stage.nowMs += 20_000;
        stage.edit(pods[0], { status: stage.evictedStatus() });
        pods[0] = stage.newPod(set, 'node-0');
      });
    },
  },
  spells: {
    size: 100,
    about: 'N spells of memory pressure, an hour apart',
    write(stage, n) {
      const { nodes, set, pods } = web(stage, 5, 10);
      times(n, () => {
        stage.wait(3300);
        stage.pressure(nodes[0]);
        stage.write('DELETED', stage.edit(pods[0], { status: stage.evictedStatus() }));
        stage.wait(300);
        stage.pressure(nodes[0], false);
        pods[0] = stage.newPod(set, 'node-0');
      });
    },
  },
  evictionLoop: {
    size: 200,
    about: 'a pod that is evicted and comes back N times',
    write(stage, n) {
      const { set, pods } = web(stage, 5, 3);
      times(n, () => {
        stage.wait(120);
        pods[0] = stage.replace(pods[0], set, 'EvictionByEvictionAPI');
      });
    },
  },
  starved: {
    size: 300,
    about: 'N replicas, each killed for memory three times',
    write(stage, n) {
      const { pods } = web(stage, Math.ceil(n / 10), n);
      times(3, (round) => {
        stage.wait(120);
        for (const pod of pods) {
          const lastState = { terminated: { exitCode: 137, reason: 'OOMKilled', finishedAt: stage.stamp } };
          const state = { waiting: { reason: 'CrashLoopBackOff' } };
          pod.status.containerStatuses = [{ name: 'c', ready: false, restartCount: round, lastState, state }];
          stage.edit(stage.setCondition(pod, 'Ready', 'False'), {}, 10);
        }
      });
    },
  },
  crowded: {
    size: 200,
    about: 'N workloads with Services in one namespace, each losing its pod',
    write(stage, n) {
      const { length } = stage.nodes(Math.ceil(n / 10));
      const apps = times(n, (index) => {
        const name = index ? `w${index}` : 'web';
        const { set } = stage.deployment(name, 1);
        stage.add('v1', 'Service', { name, namespace: 'shop' }, { spec: { selector: { app: name } } });
        return { set, pod: stage.oldPod(set, index % length) };
      });
      for (const { set, pod } of apps) {
        stage.wait(10);
        stage.replace(pod, set);
      }
    },
  },
  annot: {
    size: 60,
    about: 'N pods with an annotation of 200 kB',
    write(stage, n) {
      stage.nodes(n / 4);
      const { set } = stage.deployment('web', n);
      const dice = new Dice();
      times(n, (index) => stage.oldPod(set, index % (n / 4), { annotations: { big: dice.word(10).repeat(20_000) } }));
    },
  },
  edits: {
    size: 500,
    about: 'N edits of a Deployment and its ConfigMap, then a crash',
    write(stage, n) {
      const volumes = [{ name: 'settings', configMap: { name: 'web' } }];
      const { top, pods } = web(stage, 5, 2, { volumes });
      const settings = stage.add('v1', 'ConfigMap', { name: 'web', namespace: 'shop' }, { data: { level: '0' } });
      times(n, (index) => {
        stage.edit(settings, { data: { level: String(index + 1) } }, 60_000);
        stage.editSpec(top, (spec) => Object.assign(spec, { minReadySeconds: index }));
      });
      for (const pod of pods) crash(stage, pod);
    },
  },
  custom: {
    size: 1000,
    about: 'N custom resources, each edited and then failing',
    write(stage, n) {
      web(stage, 5, 2);
      const widgets = times(n, (index) => {
        const rest = { spec: { size: 1 }, status: { conditions: [stage.condition('Ready', 'True')] } };
        return stage.add('example.com/v1', 'Widget', { name: `widget-${index}`, namespace: 'shop' }, rest);
      });
      stage.wait(60);
      for (const widget of widgets) {
        stage.editSpec(widget, (spec) => spec.size++);
        stage.edit(stage.setCondition(widget, 'Ready', 'False', 'TooLarge'), {}, 100);
      }
    },
  },
  stuckRollout: {
    size: 400,
    about: 'a rollout of N replicas whose new pods keep failing to pull',
    write(stage, n) {
      const { top, set: old, pods } = web(stage, Math.ceil(n / 10), n);
      guard(stage, 'shop', n);
      stage.wait(60);
      const set = release(stage, top);
      stage.editSpec(set, (spec) => Object.assign(spec, { replicas: n / 2 }));
      stage.editSpec(old, (spec) => Object.assign(spec, { replicas: n - n / 4 }));
      for (const pod of pods.slice(0, n / 4)) stage.write('DELETED', pod, 10);
      const stuck = times(n / 2, (index) => stage.pod(set, pods[index].spec.nodeName, { phase: 'Pending' }));
      const conditions = [stage.condition('PodScheduled', 'True'), stage.condition('Ready', 'False')];
      times(6, (round) => {
        stage.wait(150);
        const state = { waiting: { reason: round % 2 ? 'ImagePullBackOff' : 'ErrImagePull', message: 'not found' } };
        const containerStatuses = [{ name: 'c', ready: false, restartCount: 0, state }];
        for (const pod of stuck) stage.edit(pod, { status: { phase: 'Pending', conditions, containerStatuses } }, 5);
      });
    },
  },
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;
export const SHAPE_NAMES = Object.keys(SHAPES) as ShapeName[];

/** Watch events, one JSON text each. `n` is a multiple of four. */
export function linesOfShape(name: ShapeName, n: number): string[] {
  const stage = new Stage();
  stage.namespace('shop');
  SHAPES[name].write(stage, n);
  stage.wait(900);
  return stage.lines;
}
