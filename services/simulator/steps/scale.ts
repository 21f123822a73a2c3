import {
  type Autoscaler,
  type ClusterState,
  InputError,
  isActive,
  podsOf,
  qualifiedName,
  type Ref,
  requireWorkload,
  workloadName,
} from '../../kube/index.js';
import type { Stage } from '../stage.js';

export interface Scale {
  readonly namespace: string;
  readonly workload: string;
  readonly replicas: number;
}

export const MOST_NEW_PODS = 10_000;
const UNSCALABLE_KINDS: readonly string[] = ['DaemonSet', 'Job', 'CronJob'];

export function autoscalerFor(state: ClusterState, { kind, namespace, name }: Ref): Autoscaler | undefined {
  return state
    .list('HorizontalPodAutoscaler', namespace)
    .find(({ target }) => target.kind === kind && target.name === name);
}

export function scale({ aftermath, rollouts }: Stage, { namespace, workload: spelling, replicas }: Scale): string {
  const { state, sandbox } = aftermath;
  const workload = requireWorkload(state, namespace, spelling);
  if (UNSCALABLE_KINDS.includes(workload.kind))
    throw new InputError(`A ${workload.kind} has no replica count. Scale a Deployment, StatefulSet or ReplicaSet.`);
  const before = podsOf(state, workload).filter(isActive).length;
  if (replicas < 0 || replicas > before + MOST_NEW_PODS)
    throw new InputError(`The replicas of ${workloadName(workload)} must be from 0 to ${before + MOST_NEW_PODS}.`);
  if (autoscalerFor(state, workload))
    aftermath.forecast.caveats.addAbout(qualifiedName(workload), 'a HorizontalPodAutoscaler may undo the scaling');
  const controller = state.controller(workload);
  if (controller) sandbox.put({ ...controller, desired: replicas });
  rollouts.begin(aftermath, workload, { ...controller, desired: replicas }, controller?.desired !== replicas);
  return `Scaled ${namespace}/${workloadName(workload)} from ${before} to ${replicas}`;
}
