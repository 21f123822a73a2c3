import { type ClusterState, type Pod, shellWord } from '../../kube/index.js';
import { evictionRefusal, isCritical, pinnedNodeOf, successionOf } from '../../simulator/index.js';
import { isBatch } from '../rules/concentration.js';

/** Why no plan would move it, and what a person can do. */
function refusalOf(state: ClusterState, pod: Pod): string | undefined {
  const succession = successionOf(state, pod);
  if (succession === 'NEVER' || isBatch(pod))
    return 'Nothing would replace these pods without loss, so no plan moves them: start them again elsewhere by hand.';
  if (succession === 'SAME_NODE' || pinnedNodeOf(state, pod))
    return 'These pods are tied to their node, so no plan moves them: change their template.';
  if (evictionRefusal(state, pod)?.permanent)
    return 'Their budget allows no eviction, so no plan moves them: let it allow one first.';
  return succession === 'UNKNOWN' || isCritical(pod)
    ? 'No plan moves pods that are system-critical or run by an operator: delete them one at a time, each when the last is ready.'
    : undefined;
}

function keepsLocalData({ spec }: Pod): boolean {
  return spec.volumeTypes?.some((type) => type === 'emptyDir' || type === 'hostPath') ?? false;
}

/** How to move some of these pods. It names `twin rebalance` only where that would take the job, and `does` follows it. */
export function movingAdvice(
  state: ClusterState,
  pods: readonly Pod[],
  namespace: string | undefined,
  does: string,
): string {
  const movable = pods.filter((pod) => !refusalOf(state, pod));
  const refusal = movable.length === 0 && pods[0] && refusalOf(state, pods[0]);
  if (refusal) return refusal;
  const losesData = movable.length > 0 && movable.every(keepsLocalData);
  const command = `twin rebalance${namespace === undefined ? '' : ` -n ${shellWord(namespace)}`}${losesData ? ' --local-data' : ''}`;
  return `\`${command}\` ${does}. Each move restarts a pod${losesData ? ', which loses what it keeps on its node' : ''}.`;
}
