import { formatPercent, isActive, type Node, nodeRef, type Pod } from '../../kube/index.js';
import type { Obstacle } from '../../simulator/index.js';
import { type Balancer, byEaseOfMoving } from '../balancer.js';
import { isInService } from '../loads.js';
import type { Wish } from '../relocation.js';
import { FailedSearches } from '../searches.js';
import { isSearchable, type Shift, shortestReliefs } from './shortest-relief.js';
import { Vacancies } from './vacancies.js';

interface Candidate {
  readonly pod: Pod;
  /** What is left of the node's excess without it, rounded so that pods of about one size compare equal. */
  readonly left: number;
  readonly size: number;
}

const PRECISION = 1000;
const MOST_UNSTEERED_TRIES = 8;

/** Those that take most off the excess first and, of those that take it all, the smallest. */
function candidatesOn({ draft, loads }: Balancer, index: number): Candidate[] {
  const excess = loads.excessOf(index);
  const { cpu = 1, memory = 1 } = (draft.sandbox.snapshot.nodes[index] as Node).allocatable;
  const pods = draft.sandbox.snapshot.podsByNode[index]?.filter(isActive) ?? [];
  const siblings = (pod: Pod): number => pods.filter(({ owner }) => owner?.name === pod.owner?.name).length;
  return byEaseOfMoving(
    draft,
    pods.toSorted((a, b) => siblings(b) - siblings(a)),
  )
    .flatMap((pod) => {
      const weight = loads.weightOf(pod);
      const left = weight ? loads.excessOf(index, weight) : excess;
      if (!weight || left >= excess) return [];
      const size = Math.ceil(Math.max(weight.cpuMillis / cpu, weight.memoryBytes / memory) * PRECISION);
      return [{ pod, size, left: Math.ceil(left * PRECISION) }];
    })
    .sort((a, b) => a.left - b.left || a.size - b.size);
}

function relieve(
  balancer: Balancer,
  index: number,
  vacancies: Vacancies,
  failed: FailedSearches,
  state: string,
): string | undefined {
  const { loads } = balancer;
  if (balancer.exhaustion) return balancer.exhaustion;
  if (vacancies.isEmpty) return `no other node is below ${formatPercent(loads.limit)}`;
  const wishesFor = (pod: Pod): Wish[] | string => {
    const refusal = vacancies.refusalOf(pod);
    if (refusal) return refusal;
    const wish = balancer.withRoom(pod, {});
    return balancer.preferences ? [balancer.sparingPreferences(pod, wish), wish] : [wish];
  };
  const candidates = candidatesOn(balancer, index);
  const equals = candidates.filter(({ left }) => left === candidates[0]?.left).slice(0, MOST_UNSTEERED_TRIES);
  const tryThese = (those: readonly Candidate[], mostCordons?: number): string | undefined =>
    balancer.moveOne({ pods: those.map(({ pod }) => pod), wishesFor, reason: state, mostCordons, failed });
  return tryThese(equals, 0) && tryThese(candidates);
}

function describeLoad({ loads, draft }: Balancer, index: number): string {
  const { name } = draft.sandbox.snapshot.nodes[index] as Node;
  const { cpu = 0, memory = 0 } = loads.sharesOf(index) ?? {};
  const how = loads.basis === 'USAGE' ? 'in use' : 'requested';
  return `${name} has ${formatPercent(Math.max(cpu, memory))} of its ${cpu > memory ? 'cpu' : 'memory'} ${how}`;
}

/** Always the fullest node gives up a pod, so a plan that is cut short has helped the worst. */
function relieveFullest(balancer: Balancer): Obstacle[] {
  const { loads, draft } = balancer;
  const { nodes } = draft.sandbox.snapshot;
  const inService = nodes.flatMap((node, index) => (isInService(node) ? index : []));
  const byLoad = (a: number, b: number): number => loads.loadOf(a) - loads.loadOf(b) || b - a;
  /** The fullest is last. */
  const overloaded = inService.filter((index) => loads.excessOf(index) > 0).sort(byLoad);
  const vacancies = new Vacancies(loads, nodes, inService);
  const failed = new FailedSearches(draft);
  const obstacles: Obstacle[] = [];
  for (let index = overloaded.pop(); index !== undefined; index = overloaded.pop()) {
    const { name } = nodes[index] as Node;
    const state = describeLoad(balancer, index);
    const obstacle = relieve(balancer, index, vacancies, failed, state);
    const relieved = index;
    if (obstacle) obstacles.push({ subject: nodeRef(name), reason: `${state}: ${obstacle}` });
    else if (loads.excessOf(index) === 0) vacancies.add(index);
    else overloaded.splice(overloaded.findLastIndex((other) => byLoad(other, relieved) < 0) + 1, 0, index);
  }
  return obstacles;
}

/** Whether the scheduler and the rules allow every one of the moves. */
function follow(balancer: Balancer, shifts: readonly Shift[]): boolean {
  return shifts.every(({ pod, from, to }) => {
    const isOverloaded = balancer.loads.excessOf(from) > 0;
    const reason = isOverloaded ? describeLoad(balancer, from) : 'makes room for a pod of an overloaded node';
    const wish = balancer.withRoom(pod, { accepts: (_, index) => index === to });
    return !balancer.moveOne({ pods: [pod], wishesFor: () => [balancer.sparingPreferences(pod, wish)], reason });
  });
}

/** No node above the limit. With pods of mixed sizes, a search can beat relieving the fullest node first. */
export function mendLoad(balancer: Balancer): Obstacle[] {
  const { draft, limits } = balancer;
  if (isSearchable(draft.sandbox)) {
    const lastMove = balancer.trial((trial) =>
      relieveFullest(trial).length > 0 ? limits.maxMoves : trial.draft.moveCount - 1,
    );
    for (const shifts of shortestReliefs(balancer, lastMove - draft.moveCount))
      if (balancer.trial((trial) => follow(trial, shifts)) && follow(balancer, shifts)) break;
  }
  return relieveFullest(balancer);
}
