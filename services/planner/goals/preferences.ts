import { isSpreadable, spreadViolations } from '../../analysis/index.js';
import {
  groupBy,
  HOSTNAME_LABEL,
  isEligible,
  labelValue,
  type Node,
  type Pod,
  podsOf,
  type Ref,
  workloadName,
} from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import { type Balancer, byEaseOfMoving, type MoveRequest } from '../balancer.js';
import type { Draft } from '../draft.js';
import { replicaGroupsIn } from '../groups.js';
import { type Friction, Preferences } from '../preferences.js';
import type { Wish } from '../relocation.js';
import { type Easing, easingOf } from './skew.js';

function hasPreferences({ spec }: Pod): boolean {
  return (
    spec.preferredAntiAffinity !== undefined || (spec.spreadConstraints?.some(({ required }) => !required) ?? false)
  );
}

/** Of the nodes that differ only by host in the eyes of the pod's rules, the one with the least friction. */
function calmestNodes(nodes: readonly Node[], { spec }: Pod, { ofNewcomer }: Friction): Node[] {
  const keys = spec.preferredAntiAffinity?.map(({ term }) => term.topologyKey).filter((key) => key !== HOSTNAME_LABEL);
  const eligible = nodes.filter((node) => isEligible(spec, node));
  const alike = groupBy(eligible, ({ labels }) => JSON.stringify(keys?.map((key) => labelValue(labels, key))));
  return [...alike.values()].map((group) => group.reduce((a, b) => (ofNewcomer(b) < ofNewcomer(a) ? b : a)));
}

/** More replicas than domains must share some. That is no fault until there is a place with less friction. */
function partingOf(draft: Draft, preferences: Preferences, workload: Ref): Easing[] {
  const { state } = draft;
  const carriers = podsOf(state, workload).filter((pod) => pod.spec.preferredAntiAffinity && isSpreadable(pod));
  const crowded = new Map<Pod, { readonly friction: number; readonly wish: Wish }>();
  for (const peers of groupBy(carriers, ({ labels, spec }) => JSON.stringify([labels, spec])).values()) {
    const frictions = preferences.frictionFor(peers[0]);
    let calmest: Node[] | undefined;
    for (const pod of peers) {
      const home = state.node(pod.nodeName);
      const rank = frictions.of(pod);
      const friction = home ? rank(home) : 0;
      if (friction === 0) continue;
      const accepts = (node: Node): boolean => rank(node) < friction;
      calmest ??= calmestNodes(state.nodes(), pod, frictions);
      if (calmest.some(accepts)) crowded.set(pod, { friction, wish: { accepts, rank } });
    }
  }
  if (crowded.size === 0) return [];
  const frictionOf = (pod: Pod): number => crowded.get(pod)?.friction ?? 0;
  return [
    {
      pods: byEaseOfMoving(
        draft,
        carriers.filter((pod) => crowded.has(pod)),
      ).sort((a, b) => frictionOf(b) - frictionOf(a)),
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
