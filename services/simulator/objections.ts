// What keeps a plan from moving a pod. Findings ask too, so that no remedy names a plan that would refuse.
import { type ClusterState, directOwnerOf, isActive, type Labels, type Pod, podSetOf } from '../kube/index.js';
import { servingGroupOf } from './aftermath.js';
import { isCritical } from './kubelet.js';
import { pinnedNodeOf } from './placement.js';
import { answers } from './pod-life.js';
import type { SchedulerProfiles } from './scheduler/profile.js';
import { successionOf } from './succession.js';
import { unmodelledIn } from './unmodelled.js';
import { mountsOf } from './volumes.js';

export interface Objection {
  readonly ground: 'IRREPLACEABLE' | 'TIED' | 'DELICATE' | 'UNPREDICTABLE' | 'OPTED_OUT' | 'UNSETTLED';
  /** Follows the pod's name. */
  readonly reason: string;
}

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

export function hasLocalData(state: ClusterState, pod: Pod): boolean {
  const isDisposable =
    pod.annotations?.[DESCHEDULER_EVICT] !== undefined || pod.annotations?.[AUTOSCALER_EVICT] === 'true';
  if (isDisposable) return false;
  // A local volume with node affinity is no loss: the scheduler keeps the pod with it.
  return (
    (pod.spec.volumeTypes?.some((type) => type === 'emptyDir' || type === 'hostPath') ?? false) ||
    mountsOf(state, pod).some(({ volume }) => volume?.local && !volume.nodeTerms)
  );
}

function because(ground: Objection['ground'], reason: string): Objection {
  return { ground, reason };
}

/** Why the pod is not evicted, whatever the purpose. Its budget, its quota and its data are judged apart. */
export function objectionToLeaving(state: ClusterState, pod: Pod, mayBeLost: boolean): Objection | undefined {
  const optOut = optOutIn(pod.annotations);
  if (optOut) return because('OPTED_OUT', `opts out of eviction with the annotation ${optOut}`);
  if (!answers(state, pod.nodeName))
    return because('UNSETTLED', 'is on a node that does not answer, and would stay Terminating');
  if (!pod.owner && !mayBeLost) return because('IRREPLACEABLE', 'has no controller, so nothing would replace it');
  return pinnedNodeOf(state, pod) ? because('TIED', 'is tied to its node by spec.nodeName') : undefined;
}

/** Why the pod is not moved merely to improve the cluster. */
export function objectionToBalancing(
  state: ClusterState,
  pod: Pod,
  profiles: SchedulerProfiles,
): Objection | undefined {
  const succession = successionOf(state, pod);
  if (succession === 'SAME_NODE') return because('TIED', 'belongs to its node');
  const unknown = unmodelledIn(state, pod, profiles).find(({ trust }) => trust === 'NOTHING');
  if (unknown) return because('UNPREDICTABLE', `cannot be predicted (${unknown.reason})`);
  if (succession === 'NEVER') return because('IRREPLACEABLE', 'has no controller that would replace it');
  if (succession === 'UNKNOWN')
    return because('DELICATE', `is run by a ${pod.owner?.kind}, whose operator is not modelled`);
  if (isCritical(pod)) return because('DELICATE', 'is system-critical');
  const workload = servingGroupOf(state, pod);
  if (!workload) return because('IRREPLACEABLE', 'runs to completion, and would lose its work');
  const active = podSetOf(state, workload).where(isActive);
  if (active.by(directOwnerOf).get(directOwnerOf(pod)).size < active.size)
    return because('UNSETTLED', 'is part of a rollout that is under way');
  if (pod.phase !== 'Running') return because('UNSETTLED', 'is still starting');
  return state.node(pod.nodeName)?.annotations?.[KARPENTER_KEEP] === 'true'
    ? because('OPTED_OUT', `is on a node with the annotation ${KARPENTER_KEEP}`)
    : undefined;
}
