import type { PodChange } from './changes.js';
import type { FindingCause } from './finding.js';

/** Why a rule is broken, if this change broke it. Undefined where the twin did not see how the pod got there. */
export function causeOfBreach({ pod, was, listed, arrived }: PodChange): FindingCause | undefined {
  if (listed) return undefined;
  if (!arrived) return 'DRIFT';
  if (was) return 'SCHEDULER_IGNORED_RULE';
  // Only the scheduler's binding gives a pod that has not started the condition PodScheduled.
  return pod.phase === 'Pending' && pod.scheduledAtMs === undefined ? 'BYPASSED_SCHEDULER' : undefined;
}

export function breachText({ pod, was, now, arrived, relabelled }: PodChange): string {
  if (relabelled) return 'its labels changed';
  if (!arrived) return `${now ? 'stopped counting on' : 'deleted from'} ${pod.nodeName}`;
  return was ? `bound to ${pod.nodeName} by the scheduler` : `first seen already on ${pod.nodeName}`;
}

export const NO_CAUSE_CAVEAT: string =
  'The rule was already broken when the twin first saw these pods, so it cannot tell why.';
