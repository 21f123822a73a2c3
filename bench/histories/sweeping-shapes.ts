// Changes that pass over many nodes or many workloads.
import {
  apps,
  crash,
  EVEN,
  evenAmong,
  guard,
  release,
  resize,
  type Shape,
  unschedulablePod,
  web,
} from './shape-parts.js';
import { templateOf, times } from './stage.js';

export const SWEEPING_SHAPES = {
  rollout: {
    size: 200,
    about: 'a rollout of N replicas, one at a time',
    write(stage, n) {
      const { top, set: old, pods } = web(stage, n / 4, n, EVEN);
      stage.wait(60);
      const set = release(stage, top);
      for (const [index, pod] of pods.entries()) {
        stage.nowMs += 5000;
        resize(stage, [set], index + 1);
        resize(stage, [old], n - index - 1);
        stage.replace(pod, set);
      }
    },
  },
  scaleUp: {
    size: 300,
    about: 'N waiting replicas under spread constraints, each given a new node',
    write(stage, n) {
      const { top, set } = web(stage, 4, 4, EVEN);
      stage.wait(60);
      resize(stage, [top, set], n + 4);
      for (const [index, pod] of times(n, () => unschedulablePod(stage, set)).entries()) {
        stage.nowMs += 3000;
        const [{ metadata }] = stage.nodes(1, undefined, 4 + index);
        stage.edit(pod, { spec: { ...pod.spec, nodeName: metadata.name }, status: stage.running() });
      }
    },
  },
  upgrade: {
    size: 200,
    about: 'N nodes that are drained and replaced in turn',
    write(stage, n) {
      const { nodes, set, pods } = web(stage, n, n);
      guard(stage, 'shop', n);
      for (const [index, node] of nodes.entries()) {
        stage.wait(120);
        const [{ metadata }] = stage.nodes(1, undefined, n + index);
        stage.edit(node, { spec: { unschedulable: true } });
        stage.terminate(pods[index], 'EvictionByEvictionAPI');
        stage.newPod(set, metadata.name);
        for (const gone of [pods[index], node]) stage.write('DELETED', gone, 5000);
      }
    },
  },
  blackout: {
    size: 300,
    about: 'all N nodes lost and back, under spread constraints',
    write(stage, n) {
      const { nodes, pods } = web(stage, n, n, EVEN);
      for (const isUp of [false, true]) {
        stage.wait(600);
        for (const [index, node] of nodes.entries()) {
          stage.nowMs += 50;
          stage.reach(node, [pods[index]], isUp);
        }
      }
    },
  },
  zoneFlap: {
    size: 300,
    about: 'a zone lost and back, under N workloads with spread constraints',
    write(stage, n) {
      const nodes = stage.nodes(n);
      const podsByNode = nodes.map((): any[] => []);
      times(n, (index) => {
        const name = index ? `w${index}` : 'web';
        const { set } = stage.deployment(name, 3, evenAmong(name));
        for (const host of times(3, (step) => (index + step) % n)) podsByNode[host]!.push(stage.oldPod(set, host));
      });
      for (const isUp of [false, true]) {
        stage.wait(600);
        for (let host = 0; host < n; host += 3) {
          stage.nowMs += 50;
          stage.reach(nodes[host], podsByNode[host]!, isUp);
        }
      }
    },
  },
  wave: {
    size: 200,
    about: 'memory pressure that passes from node to node, evicting N replicas',
    write(stage, n) {
      const { nodes, set, pods } = web(stage, n / 2, n);
      stage.wait(60);
      for (const [index, node] of nodes.entries()) {
        stage.nowMs += 5000;
        stage.pressure(node);
        for (const pod of [pods[index], pods[index + n / 2]]) {
          stage.edit(pod, { status: stage.evictedStatus() }, 500);
          stage.newPod(set, `node-${(index + 1) % nodes.length}`);
        }
      }
    },
  },
  preemption: {
    size: 300,
    about: 'N replicas, each preempted',
    write(stage, n) {
      const { set, pods } = web(stage, n / 4, n);
      const urgent = stage.deployment('urgent', n, { priority: 1000 }).set;
      stage.wait(60);
      for (const victim of pods) {
        const { nodeName } = victim.spec;
        const pod = unschedulablePod(stage, urgent);
        stage.edit(pod, { status: { ...pod.status, nominatedNodeName: nodeName } });
        stage.terminate(victim, 'PreemptionByScheduler');
        unschedulablePod(stage, set);
        stage.write('DELETED', victim, 100);
        stage.edit(pod, { spec: { ...pod.spec, nodeName }, status: stage.running() });
      }
    },
  },
  backlog: {
    size: 100,
    about: 'N runs of a CronJob that all stay, failing to pull',
    write(stage, n) {
      const { length } = web(stage, n / 4, 2).nodes;
      const template = templateOf('tick', { restartPolicy: 'Never' });
      const spec = { schedule: '* * * * *', jobTemplate: { spec: { template } } };
      const owner = stage.add('batch/v1', 'CronJob', { name: 'tick', namespace: 'shop' }, { spec, status: {} });
      times(n, (index) => {
        stage.nowMs += 60_000;
        const metadata = { name: `tick-${29e6 + index}`, namespace: 'shop', owner, creationTimestamp: stage.stamp };
        const job = stage.add('batch/v1', 'Job', metadata, { spec: { template }, status: { active: 1 } });
        const pod = stage.pod(job, `node-${index % length}`, { phase: 'Pending', conditions: [] });
        crash(stage, pod, 'ImagePullBackOff');
      });
    },
  },
  sharedConfig: {
    size: 200,
    about: 'N workloads that crash when their one ConfigMap is deleted',
    write(stage, n) {
      const settings = stage.add('v1', 'ConfigMap', { name: 'all', namespace: 'shop' }, { data: { level: '0' } });
      const all = apps(stage, n, { volumes: [{ name: 'settings', configMap: { name: 'all' } }] });
      stage.write('DELETED', settings, 600_000);
      for (const pod of all.flatMap(({ pods }) => pods)) crash(stage, pod);
    },
  },
  noRoom: {
    size: 200,
    about: 'N workloads, each with a replica that fits nowhere',
    write(stage, n) {
      const all = apps(stage, n);
      stage.wait(600);
      for (const { top, set } of all) {
        resize(stage, [top, set], 3);
        unschedulablePod(stage, set);
      }
    },
  },
} satisfies Record<string, Shape>;
