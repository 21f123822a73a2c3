import { type ClusterState, isReady, ownerChain, type Pod, podSetOf, type Ref, resolveCount } from '../kube/index.js';
import {
  hasLocalData,
  mountsOf,
  objectionToLeaving,
  refusalToCreate,
  removePod,
  type Sandbox,
  servingGroupOf,
  successionOf,
  successorOf,
} from '../simulator/index.js';
import type { Permissions } from './plan.js';

/** A ReplicaSet lets go of a pod that loses this label, and starts another. */
export const TEMPLATE_HASH_LABEL = 'pod-template-hash';

/** Why no plan may evict the pod, its budget aside. Each reason follows the pod's name. */
export function objectionToEviction(sandbox: Sandbox, pod: Pod, permissions: Permissions): string | undefined {
  const { state } = sandbox;
  const mayBeLost = permissions.ownerless || (permissions.loseWork && pod.spec.restartPolicy !== undefined);
  const objection = objectionToLeaving(state, pod, mayBeLost ?? false);
  if (objection) return objection.reason;
  const refusal = successionOf(state, pod) !== 'NEVER' && refusalOfSuccessor(sandbox, pod, 'AFTER');
  if (refusal) return `would get no replacement: ${refusal}`;
  return hasLocalData(state, pod) && !permissions.localData
    ? 'keeps data on its node (emptyDir or hostPath)'
    : undefined;
}

/** The workload of which this is the only ready pod. */
export function lastReadyOf(state: ClusterState, pod: Pod): Ref | undefined {
  const group = isReady(pod) ? servingGroupOf(state, pod) : undefined;
  const ready = group && podSetOf(state, group).where(isReady);
  return ready && ready.size <= 1 && ready.list().every(({ uid }) => uid === pod.uid) ? group : undefined;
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
