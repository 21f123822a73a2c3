// Incidents in which the workloads are as many as the nodes, and each has rules, a Service and a budget of its own.
import { evenAmong, release, resize, type Shape, unschedulablePod } from './shape-parts.js';
import { HOST, type Stage, times, ZONE } from './stage.js';

const REPLICAS = 3;

function apartAmong(app: string, topologyKey: string) {
  const term = { topologyKey, labelSelector: { matchLabels: { app } } };
  return { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
}

const RULES = [
  () => ({}),
  evenAmong,
  (app: string) => apartAmong(app, HOST),
  (app: string) => apartAmong(app, ZONE),
  (app: string) => apartAmong(`${app}-misspelt`, HOST),
];

/** Each workload has one replica in each zone, but for the last few. */
function fleet(stage: Stage, n: number, spare = 1) {
  const nodes = stage.nodes(n);
  const podsByNode = nodes.map((): { pod: any; set: any }[] => []);
  const workloads = times(n, (index) => {
    const name = index ? `w${index}` : 'web';
    const metadata = { name, namespace: 'shop' };
    const { top, set } = stage.deployment(name, REPLICAS, RULES[index % RULES.length]!(name));
    stage.add('v1', 'Service', metadata, { spec: { selector: { app: name } } });
    const status = {
      disruptionsAllowed: spare,
      currentHealthy: REPLICAS,
      desiredHealthy: REPLICAS - spare,
      expectedPods: REPLICAS,
    };
    const spec = { selector: { matchLabels: { app: name } }, minAvailable: REPLICAS - spare };
    stage.add('policy/v1', 'PodDisruptionBudget', metadata, { spec, status });
    const pods = times(REPLICAS, (step) => {
      const pod = stage.oldPod(set, (index + step) % n);
      podsByNode[(index + step) % n]!.push({ pod, set });
      return pod;
    });
    return { top, set, pods };
  });
  stage.wait(600);
  return { nodes, podsByNode, workloads };
}

export const FLEET_SHAPES = {
  fleetZone: {
    size: 160,
    about: 'a zone lost under N workloads, whose replacements wait until it is back',
    write(stage, n) {
      const { nodes, podsByNode } = fleet(stage, n);
      const zone = times(Math.ceil(n / 3), (index) => 3 * index);
      for (const host of zone)
        stage.reach(
          nodes[host],
          podsByNode[host]!.map(({ pod }) => pod),
          false,
        );
      stage.wait(300);
      const waiting = zone.map((host) =>
        podsByNode[host]!.map(({ pod, set }) => {
          stage.terminate(pod, 'DeletionByTaintManager');
          return unschedulablePod(stage, set);
        }),
      );
      stage.wait(600);
      for (const [index, host] of zone.entries()) {
        stage.reach(nodes[host], [], true);
        for (const { pod } of podsByNode[host]!) stage.write('DELETED', pod, 10);
        for (const pod of waiting[index]!)
          stage.edit(pod, { spec: { ...pod.spec, nodeName: `node-${host}` }, status: stage.running() }, 10);
      }
    },
  },
  fleetUpgrade: {
    size: 160,
    about: 'every node under N workloads drained and replaced',
    write(stage, n) {
      const { nodes, podsByNode } = fleet(stage, n);
      for (const [host, node] of nodes.entries()) {
        stage.wait(60);
        const [{ metadata }] = stage.nodes(1, undefined, 3 * n + host);
        stage.edit(node, { spec: { unschedulable: true } });
        for (const { pod, set } of podsByNode[host]!) {
          stage.terminate(pod, 'EvictionByEvictionAPI');
          stage.newPod(set, metadata.name);
          stage.write('DELETED', pod, 1000);
        }
        stage.write('DELETED', node, 5000);
      }
    },
  },
  fleetScaleUp: {
    size: 160,
    about: 'N workloads that each want another replica, which waits for a new node',
    write(stage, n) {
      const waiting = fleet(stage, n).workloads.map(({ top, set }) => {
        resize(stage, [top, set], REPLICAS + 1);
        return unschedulablePod(stage, set);
      });
      stage.wait(600);
      for (const [index, pod] of waiting.entries()) {
        const [{ metadata }] = stage.nodes(1, undefined, n + index);
        stage.edit(pod, { spec: { ...pod.spec, nodeName: metadata.name }, status: stage.running() }, 3000);
      }
    },
  },
  fleetPressure: {
    size: 160,
    about: 'memory pressure on a third of the nodes under N workloads',
    write(stage, n) {
      const { nodes, podsByNode } = fleet(stage, n);
      for (let host = 0; host < n; host += 3) {
        stage.nowMs += 2000;
        stage.pressure(nodes[host]);
        for (const { pod, set } of podsByNode[host]!) {
          stage.edit(pod, { status: stage.evictedStatus() }, 200);
          stage.newPod(set, `node-${(host + 4) % n}`);
        }
      }
    },
  },
  fleetHeld: {
    size: 160,
    about: 'a third of the nodes cordoned, under N budgets that allow no eviction',
    write(stage, n) {
      const { nodes } = fleet(stage, n, 0);
      for (let host = 0; host < n; host += 3) stage.edit(nodes[host], { spec: { unschedulable: true } }, 10_000);
      stage.wait(3000);
    },
  },
  fleetDeleted: {
    size: 160,
    about: 'N workloads deleted, whose Services and budgets stay',
    write(stage, n) {
      for (const { top, set, pods } of fleet(stage, n).workloads.slice(1)) {
        for (const gone of [top, set]) stage.write('DELETED', gone, 100);
        for (const pod of pods) stage.terminate(pod);
        for (const pod of pods) stage.write('DELETED', pod, 10);
      }
    },
  },
  fleetRelease: {
    size: 160,
    about: 'a release of all N workloads',
    write(stage, n) {
      for (const { top, set, pods } of fleet(stage, n).workloads) {
        stage.nowMs += 1000;
        const next = release(stage, top);
        resize(stage, [set], 0);
        for (const pod of pods) stage.replace(pod, next);
      }
    },
  },
} satisfies Record<string, Shape>;
