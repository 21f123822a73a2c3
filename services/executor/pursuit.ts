import { opponentsOf } from '../analysis/index.js';
import { type ClusterState, InputError, type MemoryState } from '../kube/index.js';
import type { Levelled, Plan } from '../planner/index.js';
import { assumeUsage, footprintOf, shiftUsage } from '../simulator/index.js';
import { type CompletedMove, Execution, type Surroundings } from './execution.js';
import { PLANNING_KINDS, readCluster } from './live-cluster.js';

/** What a run has done and learnt so far, for the plan that takes over. */
export interface Progress {
  readonly moves: readonly CompletedMove[];
  readonly maintained: readonly string[];
  readonly levelled: readonly Levelled[];
  readonly ignoredPlugins: readonly string[];
}

export type Planner = (state: ClusterState, progress: Progress) => Plan;

export const NO_PROGRESS: Progress = { moves: [], maintained: [], levelled: [], ignoredPlugins: [] };

const MOST_SURPRISES = 3;
/** A run may make this many times the moves that were agreed to, and a few more, before it is taken to go in circles. */
const MOST_MOVES_PER_AGREED = 2;
const SPARE_MOVES = 5;

/** Measurements lag a minute behind a move, so a run keeps its first ones and books each move on them. */
function carryUsage(state: MemoryState, first: ClusterState, moves: readonly CompletedMove[]): void {
  for (const usage of [...first.list('NodeMetrics'), ...first.list('PodMetrics')]) state.put(usage);
  const cluster = { state, put: state.put.bind(state) };
  for (const { pod, replacement } of moves) {
    const footprint = footprintOf(state, pod);
    shiftUsage(cluster, pod.nodeName, footprint, -1);
    if (replacement) assumeUsage(cluster, replacement, footprint);
  }
}

function showsAffinityIgnored(state: ClusterState, { replacement }: CompletedMove): boolean {
  return replacement !== undefined && opponentsOf(state, replacement).length > 0;
}

/**
 * Carries a plan out, and plans again from the cluster's real state whenever it does something else.
 * However it ends, its temporary changes are undone.
 */
export async function pursue(
  surroundings: Surroundings,
  start: { readonly state: ClusterState; readonly plan: Plan },
  planner: Planner,
): Promise<{ readonly progress: Progress; readonly plan: Plan }> {
  const { client, changes, patience, report } = surroundings;
  const mostMoves = start.plan.moves.length * MOST_MOVES_PER_AGREED + SPARE_MOVES;
  let { plan } = start;
  let progress = NO_PROGRESS;
  let surprises = 0;
  try {
    for (let plans = 1; ; plans++) {
      const execution = new Execution(plan, surroundings);
      const deviation = await execution.run();
      const moves = [...progress.moves, ...execution.completed];
      const maintained = [...progress.maintained, ...execution.maintained];
      progress = { ...progress, moves, maintained, levelled: plan.levelled };
      if (!deviation) return { progress, plan };
      surprises += Number(deviation.isSurprise);
      if (surprises >= MOST_SURPRISES || Math.max(moves.length, plans) > mostMoves)
        throw new InputError(
          `Stopped: ${deviation.reason}, and the cluster has departed from the plan too often. ` +
            'If its scheduler is not the default one, describe it with --scheduler-profile.',
        );
      report(`${deviation.reason}. Planning again.`);
      const state = await readCluster(client, PLANNING_KINDS, patience.signal);
      carryUsage(state, start.state, moves);
      if (execution.completed.some((move) => showsAffinityIgnored(state, move)))
        progress = { ...progress, ignoredPlugins: ['InterPodAffinity'] };
      plan = planner(state, progress);
    }
  } finally {
    await changes.undoAll();
  }
}
