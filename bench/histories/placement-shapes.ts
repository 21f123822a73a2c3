// Pods that are in the wrong place, whether or not a plan can move them.
import { APART, EVEN, guard, requesting, type Shape, WEB, web } from './shape-parts.js';
import { HOST, type Stage, templateOf, times } from './stage.js';

/** Every third node is in it. */
function pileInFirstZone(stage: Stage, owner: any, replicas: number, nodeCount: number): void {
  times(replicas, (index) => stage.oldPod(owner, (index * 3) % nodeCount));
}

export const PLACEMENT_SHAPES = {
  piled: {
    size: 200,
    about: 'N replicas in one zone, behind a Service and a budget',
    write(stage, n) {
      const { length } = stage.nodes(Math.ceil(n / 10) * 3);
      const { set } = stage.deployment('web', n);
      guard(stage, 'shop', n);
      pileInFirstZone(stage, set, n, length);
    },
  },
  rooted: {
    size: 200,
    about: 'N replicas in one zone, and no room in the others',
    write(stage, n) {
      const { length } = stage.nodes(Math.ceil(n / 2) * 3);
      const { set } = stage.deployment('web', n);
      pileInFirstZone(stage, set, n, length);
      const ballast = stage.deployment('ballast', n, requesting('32')).set;
      times(length, (index) => index % 3 && stage.oldPod(ballast, index));
    },
  },
  stateful: {
    size: 200,
    about: 'N replicas of a StatefulSet in one zone, under a budget that allows no eviction',
    write(stage, n) {
      const { length } = stage.nodes(Math.ceil(n / 10) * 3);
      stage.deployment('web', 0);
      const spec = { replicas: n, selector: WEB, template: templateOf('web') };
      const status = { replicas: n, readyReplicas: n };
      const set = stage.add('apps/v1', 'StatefulSet', { name: 'db', namespace: 'shop' }, { spec, status });
      guard(stage, 'shop', n, 0);
      times(n, (index) => {
        const name = `db-${index}`;
        stage.oldPod(set, (index * 3) % length, {
          name,
          labels: { app: 'web', 'statefulset.kubernetes.io/pod-name': name },
        });
      });
    },
  },
  full: {
    size: 400,
    about: 'N workloads that overload their nodes, beside an empty pool that is tainted',
    write(stage, n) {
      stage.nodes(n / 2, (index) => (index < n / 4 ? {} : { taints: [{ key: 'gpu', effect: 'NoSchedule' }] }));
      times(n, (index) => {
        const { set } = stage.deployment(index ? `w${index}` : 'web', 2, requesting('3900m'));
        for (const step of [0, 1]) stage.oldPod(set, (index + step) % (n / 4));
      });
    },
  },
  together: {
    size: 200,
    about: 'N replicas that break their anti-affinity, with no node to spare',
    write: (stage, n) => web(stage, n / 2, n, APART),
  },
  heaped: {
    size: 40,
    about: 'N replicas that are bound to two nodes against their anti-affinity',
    write(stage, n) {
      stage.nodes(n);
      const { set } = stage.deployment('web', n, APART);
      stage.wait(60);
      times(n, (index) => stage.newPod(set, `node-${index % 2}`));
    },
  },
  skewed: {
    size: 200,
    about: 'N replicas in one zone, against their spread constraints',
    write(stage, n) {
      const { length } = stage.nodes((n / 4) * 3);
      const { set } = stage.deployment('web', n, EVEN);
      pileInFirstZone(stage, set, n, length);
    },
  },
  paired: {
    size: 200,
    about: 'N replicas in one zone, which a pod on every node wants beside it',
    write(stage, n) {
      const { length } = stage.nodes((n / 4) * 3);
      const terms = [{ topologyKey: HOST, labelSelector: WEB }];
      const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } };
      const [{ set }, workers] = [stage.deployment('web', n), stage.deployment('worker', length, { affinity })];
      pileInFirstZone(stage, set, n, length);
      times(length, (index) => stage.oldPod(workers.set, index));
    },
  },
} satisfies Record<string, Shape>;
