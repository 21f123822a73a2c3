import { isSpreadable, spreadViolations } from '../../analysis/index.js';
import { isEligible, type Node, type Pod, podsOf, type Ref, workloadName } from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import { type Balancer, byEaseOfMoving, type MoveRequest } from '../balancer.js';
import type { Draft } from '../draft.js';
import { replicaGroupsIn } from '../groups.js';
import { Preferences } from '../preferences.js';
import type { Wish } from '../relocation.js';
import { type Easing, easingOf } from './skew.js';

function hasPreferences({ spec }: Pod): boolean {
  return (
    spec.preferredAntiAffinity !== undefined || (spec.spreadConstraints?.some(({ required }) => !required) ?? false)
  );
}

/** More replicas than domains must share some. That is no fault until there is a place with less friction. */
function partingOf(draft: Draft, preferences: Preferences, workload: Ref): Easing[] {
  const { state } = draft;
  const carriers = podsOf(state, workload).filter((pod) => pod.spec.preferredAntiAffinity && isSpreadable(pod));
  const crowded = new Map<Pod, { readonly friction: number; readonly wish: Wish }>();
  for (const pod of carriers) {
    const home = state.node(pod.nodeName);
    const rank = preferences.frictionOf(pod);
    const friction = home ? rank(home) : 0;
    const accepts = (node: Node): boolean => rank(node) < friction;
    if (friction > 0 && state.nodes().some((node) => accepts(node) && isEligible(pod.spec, node)))
      crowded.set(pod, { friction, wish: { accepts, rank } });
  }
  if (crowded.size === 0) return [];
  const frictionOf = (pod: Pod): number => crowded.get(pod)?.friction ?? 0;
  return [
    {
      pods: byEaseOfMoving(draft, [...crowded.keys()]).sort((a, b) => frictionOf(b) - frictionOf(a)),
      wishFor: (pod): Wish => crowded.get(pod)?.wish ?? {},
      reason: 'pods are together against a preferred anti-affinity rule',
    },
  ];
}

/** A move for a preference keeps to the load limit, piles nothing up, and gives up no other preference. */
function requestsFor(balancer: Balancer, preferences: Preferences, workload: Ref): MoveRequest[] {
  const { draft } = balancer;
  const skews = spreadViolations(draft.state, workload, false).map((violation) => easingOf(draft, violation));
  return [...skews, ...partingOf(draft, preferences, workload)].map(({ pods, wishFor, reason }) => ({
    pods,
    reason,
    wishesFor: (pod): Wish[] => {
      const wish = { ...balancer.withRoom(pod, wishFor(pod)), passes: preferences.sparedBy(pod) };
      return [wish, { ...wish, rank: undefined }];
    },
  }));
}

function mendWorkload(balancer: Balancer, preferences: Preferences, subject: Ref): Obstacle[] {
  for (;;) {
    const obstacles: Obstacle[] = [];
    const hasMoved = requestsFor(balancer, preferences, subject).some((request) => {
      const obstacle = balancer.moveOne(request);
      if (obstacle) obstacles.push({ subject, reason: `${request.reason}: ${obstacle}` });
      return !obstacle;
    });
    if (!hasMoved) return obstacles;
  }
}

/** ScheduleAnyway constraints and preferred anti-affinity are met, as far as the other goals allow. */
export function mendPreferences(balancer: Balancer): Obstacle[] {
  const { draft, limits, preferences = new Preferences(draft.sandbox) } = balancer;
  return replicaGroupsIn(draft.sandbox, limits.namespace, hasPreferences).flatMap((workload) =>
    mendWorkload(balancer, preferences, workload),
  );
}

/** For a plan without the goal: names the first workload for which the goal would find a move. */
export function noteMendablePreference(balancer: Balancer): void {
  const { draft, limits } = balancer;
  const preferences = new Preferences(draft.sandbox);
  const workload = replicaGroupsIn(draft.sandbox, limits.namespace, hasPreferences).find((each) =>
    requestsFor(balancer, preferences, each).some((request) => typeof balancer.findMove(request) !== 'string'),
  );
  if (workload)
    draft.forecast.caveats.add(
      'The goal PREFERENCES (--goals preferences) would find moves, beginning with ' +
        `${workload.namespace}/${workloadName(workload)}, whose pods are not spread as they prefer.`,
    );
}
