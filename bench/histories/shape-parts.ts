// What the shapes are made of.
import { HOST, type Stage, times, ZONE } from './stage.js';

export const WEB = { matchLabels: { app: 'web' } };
export const APART = {
  affinity: {
    podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: HOST, labelSelector: WEB }] },
  },
};
export const evenAmong = (app: string) => ({
  topologySpreadConstraints: [ZONE, HOST].map((topologyKey) => ({
    maxSkew: 1,
    topologyKey,
    whenUnsatisfiable: 'DoNotSchedule',
    labelSelector: { matchLabels: { app } },
  })),
});
export const EVEN = evenAmong('web');
export const RATHER_APART = {
  affinity: {
    podAntiAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 100, podAffinityTerm: { topologyKey: HOST, labelSelector: WEB } },
      ],
    },
  },
};

export const requesting = (cpu: string) => ({
  containers: [{ name: 'c', image: 'r/x:1', resources: { requests: { cpu } } }],
});

export function web(stage: Stage, nodeCount: number, replicas: number, podSpec: object = {}) {
  const nodes = stage.nodes(nodeCount);
  const { top, set } = stage.deployment('web', replicas, podSpec);
  const pods = times(replicas, (index) => stage.oldPod(set, index % nodeCount));
  return { nodes, top, set, pods };
}

export function guard(stage: Stage, namespace: string, pods: number, spare = 1): void {
  stage.add('v1', 'Service', { name: 'web', namespace }, { spec: { selector: WEB.matchLabels } });
  const status = { disruptionsAllowed: spare, currentHealthy: pods, desiredHealthy: pods - spare, expectedPods: pods };
  const spec = { selector: WEB, minAvailable: pods - spare };
  stage.add('policy/v1', 'PodDisruptionBudget', { name: 'web', namespace }, { spec, status });
}

export interface Shape {
  /** The smaller of the two sizes that the benchmark compares. */
  readonly size: number;
  readonly about: string;
  write(stage: Stage, n: number): void;
}

/** N Deployments of two replicas, on a quarter as many nodes. */
export function apps(stage: Stage, n: number, podSpec: object = {}) {
  const { length } = stage.nodes(n / 4);
  return times(n, (index) => {
    const { top, set } = stage.deployment(index ? `w${index}` : 'web', 2, podSpec);
    return { top, set, pods: times(2, (step) => stage.oldPod(set, (index + step) % length)) };
  });
}

export function crash(stage: Stage, pod: any, reason = 'CrashLoopBackOff'): void {
  pod.status.containerStatuses = [{ name: 'c', ready: false, restartCount: 3, state: { waiting: { reason } } }];
  stage.edit(stage.setCondition(pod, 'Ready', 'False'), {}, 20);
}

export function unschedulablePod(stage: Stage, owner: any): any {
  const message = '0/50 nodes are available: 50 Insufficient cpu.';
  const conditions = [{ ...stage.condition('PodScheduled', 'False', 'Unschedulable'), message }];
  return stage.edit(
    stage.pod(owner, undefined, { phase: 'Pending' }),
    { status: { phase: 'Pending', conditions } },
    50,
  );
}

export function resize(stage: Stage, owners: any[], replicas: number): void {
  for (const owner of owners) stage.editSpec(owner, (spec) => Object.assign(spec, { replicas }));
}

/** Returns the new ReplicaSet. */
export function release(stage: Stage, deployment: any): any {
  stage.editSpec(deployment, ({ template }) => Object.assign(template.spec.containers[0], { image: 'r/x:2' }));
  return stage.replicaSet(deployment);
}
