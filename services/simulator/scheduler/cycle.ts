// Upstream: pkg/scheduler/schedule_one.go.
import type { Pod } from '../../kube/index.js';
import type { Attempt, Filter, Rejection, Scores } from './plugin.js';
import { PLUGINS } from './plugins/index.js';
import { recycleScratch } from './scratch.js';

const NOBODY: readonly Pod[] = [];

export interface PluginScores {
  readonly plugin: string;
  readonly weight: number;
  readonly scores: Scores;
}

/** One scheduling cycle, as numbers. Nodes are indexes into the snapshot. */
export interface Decision {
  readonly attempt: Attempt;
  readonly filters: readonly Filter[];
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

function siftBy(filter: Filter, nodes: Int32Array, count: number): number {
  if (filter.sift) return filter.sift(nodes, count);
  let kept = 0;
  for (let at = 0; at < count; at++) if (!filter(nodes[at] as number, NOBODY)) nodes[kept++] = nodes[at] as number;
  return kept;
}

function feasibleNodes(filters: readonly Filter[], nodeCount: number): Int32Array {
  const nodes = new Int32Array(nodeCount);
  for (let node = 0; node < nodeCount; node++) nodes[node] = node;
  return nodes.subarray(
    0,
    filters.reduce((count, filter) => siftBy(filter, nodes, count), nodeCount),
  );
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
  const feasible = feasibleNodes(filters, snapshot.nodes.length);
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
  return { attempt, filters, feasible, byPlugin, totals, best };
}
