import { antiAffinityConflicts, opponentsOf, type SpreadViolation, spreadViolations } from '../../analysis/index.js';
import { listOf, nodeRef, type Pod, qualifiedName, type Ref } from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import { type Balancer, byEaseOfMoving } from '../balancer.js';
import type { Wish } from '../relocation.js';
import { FailedSearches } from '../searches.js';
import { spreadersIn } from '../spreaders.js';
import { easingOf } from './skew.js';

const ASSUMED_ENFORCED =
  'Nothing recorded shows the scheduler to ignore anti-affinity, so the plan takes it to be enforced. If it is not, ' +
  'the pods may come back.';

/** A rule matters more than a concentration, which matters more than load. */
function wishesOf(balancer: Balancer, pod: Pod, wish: Wish): Wish[] {
  return balancer.preferringRoom(pod, [wish, { ...wish, mayConcentrate: true }]);
}

/** Moves the pod with the most opponents first, which takes the fewest moves. Returns why it could not finish. */
function separate(balancer: Balancer, conflicting: readonly Pod[], failed: FailedSearches): string | undefined {
  const { draft } = balancer;
  for (;;) {
    const present = conflicting.filter((pod) => draft.state.pod(pod.namespace, pod.name)?.uid === pod.uid);
    const opponents = new Map(present.map((pod) => [pod, opponentsOf(draft.state, pod).length]));
    const opposed = present.filter((pod) => opponents.get(pod));
    if (opposed.length === 0) return undefined;
    const newestFirst = opposed.sort((a, b) => (b.scheduledAtMs ?? 0) - (a.scheduledAtMs ?? 0));
    const pods = byEaseOfMoving(draft, newestFirst).sort((a, b) => (opponents.get(b) ?? 0) - (opponents.get(a) ?? 0));
    const wishesFor = (pod: Pod): Wish[] => wishesOf(balancer, pod, {});
    const obstacle = balancer.moveOne({
      pods,
      wishesFor,
      reason: 'breaks a required anti-affinity rule',
      mayInterrupt: true,
      failed,
    });
    if (!obstacle && !draft.sandbox.attempt(pods[0] as Pod).profile.filtersOff.includes('InterPodAffinity'))
      draft.forecast.caveats.add(ASSUMED_ENFORCED);
    if (obstacle)
      return `${listOf(opposed.map(qualifiedName))} stay together against a required anti-affinity rule: ${obstacle}`;
  }
}

function mendOnce(balancer: Balancer, violation: SpreadViolation): string | undefined {
  const { pods, wishFor, reason } = easingOf(balancer.draft, violation);
  const wishesFor = (pod: Pod): Wish[] => wishesOf(balancer, pod, wishFor(pod));
  const obstacle = balancer.moveOne({ pods, wishesFor, reason, mayInterrupt: true });
  return obstacle && `${reason}: ${obstacle}`;
}

/** Mends one workload's required spread constraints as far as it can. */
export function mendSpreadConstraints(balancer: Balancer, workload: Ref): Obstacle[] {
  for (;;) {
    const obstacles: Obstacle[] = [];
    const hasMoved = spreadViolations(balancer.draft.state, workload).some((violation) => {
      const reason = mendOnce(balancer, violation);
      if (reason) obstacles.push({ subject: workload, reason });
      return !reason;
    });
    if (!hasMoved) return obstacles;
  }
}

/** No broken anti-affinity rule or spread constraint. */
export function mendRules(balancer: Balancer): Obstacle[] {
  const { draft, limits } = balancer;
  const isInScope = (pod: Pod): boolean => limits.namespace === undefined || pod.namespace === limits.namespace;
  const conflicts = antiAffinityConflicts(draft.state).filter(({ pods }) => pods.some(isInScope));
  const failed = new FailedSearches(draft);
  return [
    ...conflicts.flatMap(({ pods }) => {
      const reason = separate(balancer, pods, failed);
      return reason ? [{ subject: nodeRef(pods[0]?.nodeName ?? ''), reason }] : [];
    }),
    ...spreadersIn(draft.sandbox, limits.namespace, true).flatMap((workload) =>
      mendSpreadConstraints(balancer, workload),
    ),
  ];
}
