// Upstream: pkg/scheduler/schedule_one.go.
import { type Attempt, type Filter, rejectionOf, type Scorer, type Scores } from './plugin.js';
import { PLUGINS } from './plugins/index.js';
import { recycleScratch, scratch } from './scratch.js';

/** Working memory of `feasibleNodes`. */
let found = new Int32Array(0);

export interface PluginScores {
  readonly plugin: string;
  readonly weight: number;
  readonly scores: Scores;
}

export interface Judge {
  readonly plugin: string;
  readonly weight: number;
  readonly scorer: Scorer;
}

/** What one scheduling cycle comes to. Nodes are indexes into the snapshot. */
export interface Choice {
  readonly attempt: Attempt;
  readonly filters: readonly Filter[];
  /** Equal for pods that every node judges alike. Absent when a verdict depends on other nodes. */
  readonly filterKey?: string;
  readonly feasibleCount: number;
  /** In rising order. */
  readonly best: readonly number[];
}

/** A choice, with the figures of every feasible node. */
export interface Decision extends Choice {
  readonly feasible: Int32Array;
  /** Valid only until the next cycle. */
  readonly byPlugin: readonly PluginScores[];
  /** In the order of `feasible`. */
  readonly totals: Int32Array;
}

export function filtersFor(attempt: Attempt): Filter[] {
  const running = PLUGINS.filter(({ name }) => !attempt.profile.filtersOff.includes(name));
  const screens = running.map((plugin) => plugin.screen?.(attempt));
  return [...screens, ...running.map((plugin) => plugin.filter?.(attempt))].filter((filter) => filter !== undefined);
}

export function judgesOf(attempt: Attempt): Judge[] {
  const judges: Judge[] = [];
  for (const plugin of PLUGINS) {
    const weight = attempt.profile.weights[plugin.name];
    const scorer = weight ? plugin.scorer?.(attempt) : undefined;
    if (weight && scorer) judges.push({ plugin: plugin.name, weight, scorer });
  }
  return judges;
}

/** Stands for those of the filters that have a key. */
export function sharedKeyOf(filters: readonly Filter[]): string {
  return filters
    .map(({ key }) => key)
    .filter((key) => key !== undefined)
    .join();
}

export function filterKeyOf(filters: readonly Filter[]): string | undefined {
  return filters.every(({ key }) => key !== undefined) ? sharedKeyOf(filters) : undefined;
}

function feasibleNodes({ snapshot }: Attempt, filters: readonly Filter[]): Int32Array {
  const shared = filters.filter(({ key }) => key !== undefined);
  const own = filters.filter(({ key }) => key === undefined);
  const passes = snapshot.loads.read(sharedKeyOf(filters), (node) => Number(!rejectionOf(shared, node)));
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

function scoresOf({ snapshot }: Attempt, scorer: Scorer, feasible: Int32Array): Scores {
  if (!('key' in scorer)) return scorer.scoresOf({ nodes: feasible });
  const table = snapshot.loads.read(scorer.key, scorer.scoreOf);
  const scores = scratch(feasible.length);
  for (let at = 0; at < feasible.length; at++) scores[at] = table[feasible[at] as number] as number;
  return scores;
}

export function totalsOf(byPlugin: readonly Omit<PluginScores, 'plugin'>[], count: number): Int32Array {
  let uniform = 0;
  for (const { weight, scores } of byPlugin) if (typeof scores === 'number') uniform += weight * scores;
  const totals = new Int32Array(count).fill(uniform);
  for (const { weight, scores } of byPlugin) {
    if (typeof scores === 'number') continue;
    for (let at = 0; at < count; at++) (totals[at] as number) += weight * (scores[at] as number);
  }
  return totals;
}

export function topNodes(nodes: ArrayLike<number>, totals: Int32Array): number[] {
  let top = -1;
  for (let at = 0; at < totals.length; at++) if ((totals[at] as number) > top) top = totals[at] as number;
  const best: number[] = [];
  for (let at = 0; at < totals.length; at++) if (totals[at] === top) best.push(nodes[at] as number);
  return best;
}

/** Filters every node and scores all that pass. */
export function decide(attempt: Attempt, filters: readonly Filter[] = filtersFor(attempt)): Decision {
  const { pod, snapshot } = attempt;
  const feasible = feasibleNodes(attempt, filters);
  recycleScratch();
  const byPlugin = (feasible.length > 0 ? judgesOf(attempt) : []).map(({ plugin, weight, scorer }) => ({
    plugin,
    weight,
    scores: scoresOf(attempt, scorer, feasible),
  }));
  const totals = totalsOf(byPlugin, feasible.length);
  // A node that preemption cleared for the pod is taken without a look at the others.
  const nominated = snapshot.indexOf(pod.nominatedNodeName);
  const best = nominated >= 0 && feasible.includes(nominated) ? [nominated] : topNodes(feasible, totals);
  return {
    attempt,
    filters,
    filterKey: filterKeyOf(filters),
    feasibleCount: feasible.length,
    best,
    feasible,
    byPlugin,
    totals,
  };
}
