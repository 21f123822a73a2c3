import { type ClusterState, type Pod, qualifiedName, shellWord } from '../../kube/index.js';
import {
  DEFAULT_PROFILE,
  evictionRefusal,
  hasLocalData,
  type Objection,
  objectionToBalancing,
  objectionToLeaving,
} from '../../simulator/index.js';

const BY_HAND = 'delete them one at a time, each when the last is ready.';

/** Why no plan moves the pods, and what a person can do. `why` is what the planner says of one of them. */
const ADVICE: Readonly<Record<Objection['ground'], (why: string) => string>> = {
  IRREPLACEABLE: () =>
    'Nothing would replace these pods without loss, so no plan moves them: start them again elsewhere by hand.',
  TIED: () => 'These pods are tied to their node, so no plan moves them: change their template.',
  DELICATE: () => `No plan moves pods that are system-critical or run by an operator: ${BY_HAND}`,
  UNPREDICTABLE: (why) => `No plan moves these pods: ${why}. To move them yourself, ${BY_HAND}`,
  OPTED_OUT: (why) => `No plan moves these pods: ${why}. Take that off first, if they may be restarted.`,
  UNSETTLED: (why) => `No plan moves these pods for now: ${why}.`,
};

function refusalOf(state: ClusterState, pod: Pod): string | undefined {
  // A finding does not know which profiles a plan will be given.
  const profiles = [{ ...DEFAULT_PROFILE, schedulerName: pod.spec.schedulerName ?? DEFAULT_PROFILE.schedulerName }];
  const objection = objectionToBalancing(state, pod, profiles) ?? objectionToLeaving(state, pod, false);
  if (objection) return ADVICE[objection.ground](`${qualifiedName(pod)} ${objection.reason}`);
  return evictionRefusal(state, pod)?.permanent
    ? 'Their budget allows no eviction, so no plan moves them: let it allow one first.'
    : undefined;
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
  const losesData = movable.length > 0 && movable.every((pod) => hasLocalData(state, pod));
  const needsProfile = movable.length > 0 && movable.every(({ spec }) => spec.schedulerName !== undefined);
  const command = `twin rebalance${namespace === undefined ? '' : ` -n ${shellWord(namespace)}`}${losesData ? ' --local-data' : ''}`;
  const proviso = needsProfile ? ', given their scheduler with `--scheduler-profile`' : '';
  return `\`${command}\` ${does}${proviso}. Each move restarts a pod${losesData ? ', which loses what it keeps on its node' : ''}.`;
}
