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
  isCritical,
  mountsOf,
  pinnedNodeOf,
  type SchedulerProfiles,
  servingGroupOf,
  successionOf,
  unmodelledIn,
} from '../simulator/index.js';
import type { Permissions } from './plan.js';

/** A ReplicaSet lets go of a pod that loses this label, and starts another. */
export const TEMPLATE_HASH_LABEL = 'pod-template-hash';

const DESCHEDULER_EVICT = 'descheduler.alpha.kubernetes.io/evict';
const AUTOSCALER_EVICT = 'cluster-autoscaler.kubernetes.io/safe-to-evict';
const KARPENTER_KEEP = 'karpenter.sh/do-not-disrupt';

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
export function objectionToEviction(state: ClusterState, pod: Pod, permissions: Permissions): string | undefined {
  const optOut = optOutIn(pod.annotations);
  if (optOut) return `opts out of eviction with the annotation ${optOut}`;
  if (state.node(pod.nodeName)?.ready === false) return 'is on a node that does not answer, and would stay Terminating';
  if (!pod.owner && !permissions.ownerless) return 'has no controller, so nothing would replace it';
  if (pinnedNodeOf(state, pod)) return 'is tied to its node by spec.nodeName';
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
export function allowsSurge(state: ClusterState, pod: Pod): boolean {
  const [, above] = ownerChain(state, pod);
  const deployment = above?.kind === 'Deployment' ? state.controller(above) : undefined;
  if (!deployment || deployment.strategy === 'Recreate') return false;

  return (
    resolveCount(deployment.maxSurge ?? '25%', deployment.desired ?? 1, Math.ceil) > 0 &&
    mountsOf(state, pod).every(({ claim }) => claim?.accessModes.some((mode) => mode.endsWith('Many')))
  );
}
