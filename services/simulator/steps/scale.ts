import {
  type ClusterState,
  type Controller,
  controllersUnder,
  InputError,
  isActive,
  type Pod,
  type PodTemplate,
  podsOf,
  qualifiedName,
  type Ref,
  requireWorkload,
  workloadName,
} from '../../kube/index.js';
import type { Aftermath } from '../aftermath.js';
import { lossOf } from '../move.js';
import { pinnedNodeOf } from '../placement.js';
import { footprintOf, inventPod, removePod } from '../pod-life.js';
import { scaleDownOrder } from '../scale-down-order.js';

export interface Scale {
  readonly namespace: string;
  readonly workload: string;
  readonly replicas: number;
}

const MOST_NEW_PODS = 10_000;
const UNSCALABLE_KINDS: readonly string[] = ['DaemonSet', 'Job', 'CronJob'];

function ordinalOf({ name }: Pod): number {
  return Number(name.slice(name.lastIndexOf('-') + 1));
}

function revisionOf({ annotations }: Controller): number {
  return Number(annotations?.['deployment.kubernetes.io/revision']) || 0;
}

/** The controller that makes the workload's new pods. */
function makerOf(state: ClusterState, workload: Ref): Controller | undefined {
  const newest = controllersUnder(state, workload).sort((a, b) => revisionOf(b) - revisionOf(a));
  return newest[0] ?? state.controller(workload);
}

function addPods(aftermath: Aftermath, workload: Ref, pods: readonly Pod[], count: number): void {
  const { state, sandbox } = aftermath;
  const maker = makerOf(state, workload);
  const model = pods.find(({ owner }) => owner?.name === maker?.name) ?? pods[0];
  let template: PodTemplate | undefined = model ? { ...model, nodeName: pinnedNodeOf(state, model) } : maker?.template;
  if (!template) throw new InputError(`Neither a pod nor the template of ${workloadName(workload)} was recorded.`);
  const owner = model?.owner ?? maker;
  if (workload.kind === 'StatefulSet' && template.spec.claimNames) {
    aftermath.forecast.caveats.addAbout(qualifiedName(workload), 'the volumes of new replicas are not modelled');
    template = { ...template, spec: { ...template.spec, claimNames: undefined } };
  }
  const taken = new Set(podsOf(state, workload).map(ordinalOf));
  for (let ordinal = 0, added = 0; added < count; ordinal++) {
    const name = workload.kind === 'StatefulSet' ? `${workload.name}-${ordinal}` : undefined;
    if (name && taken.has(ordinal)) continue;
    const pod = inventPod(
      sandbox,
      workload.namespace ?? '',
      owner && { kind: owner.kind, name: owner.name },
      template,
      name,
    );
    aftermath.create(pod, 'scaled up', model && footprintOf(state, model));
    added++;
  }
}

function removePods(aftermath: Aftermath, workload: Ref, pods: readonly Pod[], count: number): void {
  const order =
    workload.kind === 'StatefulSet'
      ? pods.toSorted((a, b) => ordinalOf(b) - ordinalOf(a))
      : scaleDownOrder(pods, pods, aftermath.state.position.timeMs);
  for (const pod of order.slice(0, count)) {
    removePod(aftermath.sandbox, pod);
    aftermath.moves.push(lossOf(pod, 'scaled down'));
  }
}

export function scale(aftermath: Aftermath, { namespace, workload: spelling, replicas }: Scale): string {
  const { state, sandbox } = aftermath;
  const workload = requireWorkload(state, namespace, spelling);
  if (UNSCALABLE_KINDS.includes(workload.kind))
    throw new InputError(`A ${workload.kind} has no replica count. Scale a Deployment, StatefulSet or ReplicaSet.`);
  const pods = podsOf(state, workload).filter(isActive);
  if (replicas < 0 || replicas > pods.length + MOST_NEW_PODS)
    throw new InputError(`The replicas of ${workloadName(workload)} must be from 0 to ${pods.length + MOST_NEW_PODS}.`);
  const isOwnTarget = ({ target }: { target: Ref }): boolean =>
    target.kind === workload.kind && target.name === workload.name;
  if (state.list('HorizontalPodAutoscaler', namespace).some(isOwnTarget))
    aftermath.forecast.caveats.addAbout(qualifiedName(workload), 'a HorizontalPodAutoscaler may undo the scaling');
  for (const controller of [state.controller(workload), makerOf(state, workload)])
    if (controller) sandbox.put({ ...controller, desired: replicas });
  if (replicas > pods.length) addPods(aftermath, workload, pods, replicas - pods.length);
  else removePods(aftermath, workload, pods, pods.length - replicas);
  aftermath.settle();
  return `Scaled ${namespace}/${workloadName(workload)} from ${pods.length} to ${replicas}`;
}
