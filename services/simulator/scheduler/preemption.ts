// Upstream: pkg/scheduler/framework/preemption, and plugins/defaultpreemption.
import { type Budget, isTerminating, type Pod } from '../../kube/index.js';
import { budgetsOf } from '../budgets.js';
import type { Choice } from './cycle.js';
import { type Attempt, rejectionOf } from './plugin.js';
import { Tally } from './tally.js';

export interface Preemption {
  readonly nodeName: string;
  /** Most important first. */
  readonly victims: readonly Pod[];
}

/** How many of a budget's pods may go. */
export type Allowance = (budget: Budget) => number;

/** Either a way to make room, the reasons of each node for which there is none, or why the pod may not preempt. */
export type PreemptionOutcome =
  { readonly preemption: Preemption } | { readonly tally: Tally } | { readonly ineligible: string };

interface Candidate extends Preemption {
  /** Compared in order; the lower wins. */
  readonly costs: readonly number[];
}

const NOT_HELPFUL: readonly string[] = ['Preemption is not helpful for scheduling'];
const NO_VICTIMS: readonly string[] = ['No preemption victims found for incoming pod'];
/** Makes every priority positive, so that one more victim always costs more. */
const PRIORITY_OFFSET = 2 ** 31;
const FEWEST_CANDIDATES = 100;

/** A pod that has not started counts as starting now. */
function startMsOf(pod: Pod): number {
  return pod.startedAtMs ?? Number.MAX_SAFE_INTEGER;
}

function byImportance(a: Pod, b: Pod): number {
  return b.spec.priority - a.spec.priority || startMsOf(a) - startMsOf(b);
}

/** The pods whose loss, taken in this order, a budget would not cover. */
function beyondBudget({ snapshot }: Attempt, pods: readonly Pod[], allowance: Allowance): Pod[] {
  const left = new Map<Budget, number>();
  return pods.filter((pod) => {
    const budgets = budgetsOf(snapshot.state, pod).filter(
      ({ selector, status }) =>
        selector?.length && Object.keys(pod.labels).length > 0 && !status?.disruptedPods?.includes(pod.name),
    );
    for (const budget of budgets) left.set(budget, (left.get(budget) ?? allowance(budget)) - 1);
    return budgets.some((budget) => (left.get(budget) ?? 0) < 0);
  });
}

/** Starts with every lesser pod gone, and spares each that can stay: those under a budget first, then by importance. */
function candidateOn({ attempt, filters }: Choice, node: number, lesser: Pod[], allowance: Allowance): Candidate {
  const protectedPods = beyondBudget(attempt, lesser.sort(byImportance), allowance);
  let victims = lesser;
  for (const pod of new Set([...protectedPods, ...lesser])) {
    const others = victims.filter((victim) => victim !== pod);
    if (!rejectionOf(filters, node, others)) victims = others;
  }
  const [foremost = attempt.pod] = victims;
  const costs = [
    victims.filter((victim) => protectedPods.includes(victim)).length,
    foremost.spec.priority,
    victims.reduce((sum, { spec }) => sum + spec.priority + PRIORITY_OFFSET, 0),
    victims.length,
    -startMsOf(foremost),
  ];
  return { nodeName: attempt.snapshot.nodes[node]?.name ?? '', victims, costs };
}

function byCost(a: Candidate, b: Candidate): number {
  return a.costs.map((cost, at) => cost - (b.costs[at] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

function ineligibility({ attempt: { pod, snapshot }, filters }: Choice): string | undefined {
  if (pod.spec.neverPreempts) return 'not eligible due to preemptionPolicy=Never.';
  const nominated = snapshot.indexOf(pod.nominatedNodeName);
  const isLeaving = (other: Pod): boolean =>
    other.spec.priority < pod.spec.priority &&
    isTerminating(other) &&
    other.disruption?.reason === 'PreemptionByScheduler';
  return snapshot.podsByNode[nominated]?.some(isLeaving) && rejectionOf(filters, nominated)?.preemptable
    ? 'not eligible due to a terminating pod on the nominated node.'
    : undefined;
}

/** DefaultPreemption, over the nodes where it might help. Like the real one, it settles for a tenth of very many. */
export function preempt(choice: Choice, nodes: readonly number[], allowance: Allowance): PreemptionOutcome {
  const ineligible = ineligibility(choice);
  if (ineligible) return { ineligible };
  const { filters, attempt } = choice;
  const { snapshot, pod } = attempt;
  const tally = new Tally();
  tally.add(NOT_HELPFUL, snapshot.nodes.length - nodes.length);
  if (pod.spec.priority <= snapshot.priorityFloor) {
    tally.add(NO_VICTIMS, nodes.length);
    return { tally };
  }
  const candidates: Candidate[] = [];
  for (const node of nodes) {
    if (candidates.length >= Math.max(FEWEST_CANDIDATES, nodes.length / 10)) break;
    const lesser = snapshot.podsByNode[node]?.filter(({ spec }) => spec.priority < pod.spec.priority) ?? [];
    const reasons = lesser.length > 0 ? rejectionOf(filters, node, lesser)?.reasons : NO_VICTIMS;
    if (reasons) tally.add(reasons);
    else candidates.push(candidateOn(choice, node, lesser, allowance));
  }
  const [cheapest] = candidates.sort(byCost);
  return cheapest ? { preemption: { nodeName: cheapest.nodeName, victims: cheapest.victims } } : { tally };
}
