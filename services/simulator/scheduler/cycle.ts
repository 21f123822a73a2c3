// Upstream: pkg/scheduler/schedule_one.go.
import type { Pod } from '../../kube/index.js';
import type { Attempt, Filter, Rejection, Scores } from './plugin.js';
import { PLUGINS } from './plugins/index.js';
import { recycleScratch } from './scratch.js';

const NOBODY: readonly Pod[] = [];
/** Working memory of `feasibleNodes`. */
let found = new Int32Array(0);

export interface PluginScores {
  readonly plugin: string;
  readonly weight: number;
  readonly scores: Scores;
}

/** One scheduling cycle, as numbers. Nodes are indexes into the snapshot. */
export interface Decision {
  readonly attempt: Attempt;
  readonly filters: readonly Filter[];
  /** Equal for pods that every node judges alike. Absent when a verdict depends on other nodes. */
  readonly filterKey?: string;
  readonly feasible: Int32Array;
  /** Valid only until the next decision. */
  readonly byPlugin: readonly PluginScores[];
  /** In the order of `feasible`. */
  readonly totals: Int32Array;
  readonly best: readonly number[];
}

export function filtersFor(attempt: Attempt): Filter[] {
  const running = PLUGINS.filter(({ name }) => !attempt.profile.filtersOff.includes(name));
  const screens = running.map((plugin) => plugin.screen?.(attempt));
  return [...screens, ...running.map((plugin) => plugin.filter?.(attempt))].filter((filter) => filter !== undefined);
}

/** The first objection to a node, as if the pods `gone` had left it. */
export function rejectionOf(
  filters: readonly Filter[],
  node: number,
  gone: readonly Pod[] = NOBODY,
): Rejection | undefined {
  for (const filter of filters) {
    const rejection = filter(node, gone);
    if (rejection) return rejection;
  }
  return undefined;
}

function feasibleNodes({ snapshot }: Attempt, filters: readonly Filter[], sharedKey: string): Int32Array {
  const shared = filters.filter(({ key }) => key !== undefined);
  const own = filters.filter(({ key }) => key === undefined);
  const passes = snapshot.loads.read(sharedKey, (node) => Number(!rejectionOf(shared, node)));
  if (found.length < passes.length) found = new Int32Array(passes.length);
  const nodes = found;
  let count = 0;
  // Without a branch, which would be guessed wrong half the time.
  for (let node = 0; node < passes.length; node++) {
    nodes[count] = node;
    count += passes[node] as number;
  }
  return own.length === 0 ? nodes.slice(0, count) : nodes.subarray(0, count).filter((node) => !rejectionOf(own, node));
}

function totalsOf(byPlugin: readonly PluginScores[], count: number): Int32Array {
  let uniform = 0;
  for (const { weight, scores } of byPlugin) if (typeof scores === 'number') uniform += weight * scores;
  const totals = new Int32Array(count).fill(uniform);
  for (const { weight, scores } of byPlugin) {
    if (typeof scores === 'number') continue;
    for (let at = 0; at < count; at++) (totals[at] as number) += weight * (scores[at] as number);
  }
  return totals;
}

function topNodes(feasible: Int32Array, totals: Int32Array): number[] {
  let top = -1;
  for (let at = 0; at < totals.length; at++) if ((totals[at] as number) > top) top = totals[at] as number;
  const best: number[] = [];
  for (let at = 0; at < totals.length; at++) if (totals[at] === top) best.push(feasible[at] as number);
  return best;
}

/** Filters every node and scores all that pass. */
export function decide(attempt: Attempt): Decision {
  const { pod, snapshot, profile } = attempt;
  const filters = filtersFor(attempt);
  const sharedKey = filters.flatMap(({ key }) => key ?? []).join();
  const feasible = feasibleNodes(attempt, filters, sharedKey);
  const byPlugin: PluginScores[] = [];
  recycleScratch();
  for (const plugin of feasible.length > 0 ? PLUGINS : []) {
    const weight = profile.weights[plugin.name];
    const scores = weight ? plugin.score?.(attempt, feasible) : undefined;
    if (weight && scores !== undefined) byPlugin.push({ plugin: plugin.name, weight, scores });
  }
  const totals = totalsOf(byPlugin, feasible.length);
  // A node that preemption cleared for the pod is taken without a look at the others.
  const nominated = snapshot.indexOf(pod.nominatedNodeName);
  const best = nominated >= 0 && feasible.includes(nominated) ? [nominated] : topNodes(feasible, totals);
  const filterKey = filters.every(({ key }) => key !== undefined) ? sharedKey : undefined;
  return { attempt, filters, filterKey, feasible, byPlugin, totals, best };
}
