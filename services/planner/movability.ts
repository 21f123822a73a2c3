import {
  type ClusterState,
  isActive,
  isReady,
  type Labels,
  ownerChain,
  type Pod,
  podsOf,
  type Ref,
  resolveCount,
} from '../kube/index.js';
import {
  answers,
  isCritical,
  mountsOf,
  pinnedNodeOf,
  refusalToCreate,
  removePod,
  type Sandbox,
  type SchedulerProfiles,
  servingGroupOf,
  successionOf,
  successorOf,
  unmodelledIn,
} from '../simulator/index.js';
import type { Permissions } from './plan.js';

/** A ReplicaSet lets go of a pod that loses this label, and starts another. */
export const TEMPLATE_HASH_LABEL = 'pod-template-hash';

const DESCHEDULER_EVICT = 'descheduler.alpha.kubernetes.io/evict';
const AUTOSCALER_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
export const KARPENTER_KEEP = 'karpenter.sh/do-not-disrupt';

/** Each annotation that asks for a pod to be left alone, and the values that mean so. */
const OPT_OUTS: readonly (readonly [annotation: string, isMeant: (value: string) => boolean])[] = [
  ['descheduler.alpha.kubernetes.io/prefer-no-eviction', (value): boolean => value !== 'false'],
  [DESCHEDULER_EVICT, (value): boolean => value === 'false'],
  [KARPENTER_KEEP, (value): boolean => value !== 'false'],
  ['karpenter.sh/do-not-evict', (value): boolean => value === 'true'],
  [AUTOSCALER_EVICT, (value): boolean => value === 'false'],
];

function optOutIn(annotations: Labels = {}): string | undefined {
  return OPT_OUTS.find(([name, isMeant]) => annotations[name] !== undefined && isMeant(annotations[name]))?.[0];
}

function hasLocalData(state: ClusterState, pod: Pod): boolean {
  const isDisposable =
    pod.annotations?.[DESCHEDULER_EVICT] !== undefined || pod.annotations?.[AUTOSCALER_EVICT] === 'true';
  if (isDisposable) return false;
  // A local volume with node affinity is no loss: the scheduler keeps the pod with it.
  return (
    (pod.spec.volumeTypes?.some((type) => type === 'emptyDir' || type === 'hostPath') ?? false) ||
    mountsOf(state, pod).some(({ volume }) => volume?.local && !volume.nodeTerms)
  );
}

/** Why no plan may evict the pod, its budget aside. Each reason follows the pod's name. */
export function objectionToEviction(sandbox: Sandbox, pod: Pod, permissions: Permissions): string | undefined {
  const { state } = sandbox;
  const optOut = optOutIn(pod.annotations);
  if (optOut) return `opts out of eviction with the annotation ${optOut}`;
  if (!answers(state, pod.nodeName)) return 'is on a node that does not answer, and would stay Terminating';
  const mayBeLost = permissions.ownerless || (permissions.loseWork && pod.spec.restartPolicy !== undefined);
  if (!pod.owner && !mayBeLost) return 'has no controller, so nothing would replace it';
  if (pinnedNodeOf(state, pod)) return 'is tied to its node by spec.nodeName';
  const refusal = successionOf(state, pod) !== 'NEVER' && refusalOfSuccessor(sandbox, pod, 'AFTER');
  if (refusal) return `would get no replacement: ${refusal}`;
  return hasLocalData(state, pod) && !permissions.localData
    ? 'keeps data on its node (emptyDir or hostPath)'
    : undefined;
}

/** Why the pod is not moved merely to improve the cluster. */
export function objectionToBalancing(state: ClusterState, pod: Pod, profiles: SchedulerProfiles): string | undefined {
  const succession = successionOf(state, pod);
  if (succession === 'SAME_NODE') return 'belongs to its node';
  const unknown = unmodelledIn(state, pod, profiles).find(({ trust }) => trust === 'NOTHING');
  if (unknown) return `cannot be predicted (${unknown.reason})`;
  if (succession === 'NEVER') return 'has no controller that would replace it';
  if (succession === 'UNKNOWN') return `is run by a ${pod.owner?.kind}, whose operator is not modelled`;
  if (isCritical(pod)) return 'is system-critical';
  const workload = servingGroupOf(state, pod);
  if (!workload) return 'runs to completion, and would lose its work';
  if (podsOf(state, workload).some((other) => isActive(other) && other.owner?.name !== pod.owner?.name))
    return 'is part of a rollout that is under way';
  if (pod.phase !== 'Running') return 'is still starting';
  return state.node(pod.nodeName)?.annotations?.[KARPENTER_KEEP] === 'true'
    ? `is on a node with the annotation ${KARPENTER_KEEP}`
    : undefined;
}

/** The workload of which this is the only ready pod. */
export function lastReadyOf(state: ClusterState, pod: Pod): Ref | undefined {
  const group = isReady(pod) ? servingGroupOf(state, pod) : undefined;
  return group && !podsOf(state, group).some((other) => other.uid !== pod.uid && isReady(other)) ? group : undefined;
}

/** Whether its owner already lets a second copy run beside the pod, as every rollout shows. */
function allowsSurge(state: ClusterState, pod: Pod): boolean {
  const [, above] = ownerChain(state, pod);
  const deployment = above?.kind === 'Deployment' ? state.controller(above) : undefined;
  if (!deployment || deployment.strategy === 'Recreate') return false;
  return (
    resolveCount(deployment.maxSurge ?? '25%', deployment.desired ?? 1, Math.ceil) > 0 &&
    mountsOf(state, pod).every(({ claim }) => claim?.accessModes.some((mode) => mode.endsWith('Many')))
  );
}

/** For a workload's last ready pod: why evicting it means downtime. Undefined when its replacement can start first. */
export function objectionToSurge(sandbox: Sandbox, pod: Pod): string | undefined {
  const objection = "is its workload's only ready pod, and no replacement can be started first";
  if (!allowsSurge(sandbox.state, pod)) return objection;
  const refusal = refusalOfSuccessor(sandbox, pod, 'BESIDE');
  return refusal && `${objection} (${refusal})`;
}

/** What admission says to the pod's replacement, while the pod is still there or once it has gone. */
export function refusalOfSuccessor(sandbox: Sandbox, pod: Pod, when: 'BESIDE' | 'AFTER'): string | undefined {
  const isGoverned = ['ResourceQuota', 'LimitRange'].some((kind) => sandbox.state.list(kind, pod.namespace).length > 0);
  if (!isGoverned) return undefined;
  const rollBack = sandbox.checkpoint();
  const successor = successorOf(sandbox, pod);
  if (when === 'AFTER') removePod(sandbox, pod);
  const refusal = refusalToCreate(sandbox, successor);
  rollBack();
  return refusal;
}
