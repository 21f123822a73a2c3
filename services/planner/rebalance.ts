import { type Basis, type ClusterState, InputError, nodeUsage } from '../kube/index.js';
import type { Obstacle } from '../simulator/index.js';
import { Balancer } from './balancer.js';
import { Draft } from './draft.js';
import { mendLoad } from './goals/load.js';
import { mendPreferences, noteMendablePreference } from './goals/preferences.js';
import { mendRules } from './goals/rules.js';
import { mendSpread } from './goals/spread.js';
import { DEFAULT_MAX_LOAD, isInService, Loads } from './loads.js';
import type { Assumptions, Levelled, Permissions, Plan } from './plan.js';
import { Preferences } from './preferences.js';

/** In the order in which they are gone through. A move for a preference often relieves a node too. */
export const REBALANCE_GOALS = ['RULES', 'SPREAD', 'PREFERENCES', 'LOAD'] as const;
export type RebalanceGoal = (typeof REBALANCE_GOALS)[number];

export interface RebalanceOptions extends Omit<Permissions, 'ownerless' | 'loseWork'> {
  readonly goals?: readonly RebalanceGoal[];
  readonly basis?: Basis;
  readonly maxLoad?: number;
  readonly maxMoves?: number;
  readonly namespace?: string;
  /** From a plan that this one takes over. */
  readonly levelled?: readonly Levelled[];
}

const DEFAULT_GOALS: readonly RebalanceGoal[] = ['RULES', 'SPREAD', 'LOAD'];
export const DEFAULT_MAX_MOVES = 100;
const MOST_MOVES = 10_000;

const MENDERS: Readonly<Record<RebalanceGoal, (balancer: Balancer) => Obstacle[]>> = {
  RULES: mendRules,
  SPREAD: mendSpread,
  PREFERENCES: mendPreferences,
  LOAD: mendLoad,
};

function noteUnmeasured({ state, forecast }: Draft): void {
  if (state.list('NodeMetrics').length === 0)
    throw new InputError('No usage was recorded: the cluster serves no metrics.k8s.io. Use the basis REQUESTS.');
  forecast.caveats.add('A replacement is assumed to use what the pod was last measured to use.');
  for (const node of state.nodes())
    if (isInService(node) && !nodeUsage(state, node.name))
      forecast.caveats.addAbout(node.name, 'not measured, so neither relieved nor filled');
}

/**
 * Rules outrank spread, spread load, and load preferences. A move never sets back a higher goal, and the goals are gone
 * through until none finds a move: so a plan that has been carried out leaves nothing for the next one.
 */
export function rebalancePlan(
  state: ClusterState,
  options: RebalanceOptions = {},
  assumptions: Assumptions = {},
): Plan {
  const {
    goals = DEFAULT_GOALS,
    basis = 'REQUESTS',
    maxLoad = DEFAULT_MAX_LOAD,
    maxMoves = DEFAULT_MAX_MOVES,
  } = options;
  if (maxMoves < 0 || maxMoves > MOST_MOVES)
    throw new InputError(`maxMoves must be from 0 to ${MOST_MOVES}, not ${maxMoves}.`);
  const draft = new Draft(state, assumptions, options.levelled);
  if (basis === 'USAGE') noteUnmeasured(draft);
  if (state.nodes().length === 0)
    draft.forecast.caveats.add('No node was recorded, so there is nowhere to move a pod.');
  const preferences = goals.includes('PREFERENCES') ? new Preferences(draft.sandbox) : undefined;
  const balancer = new Balancer(draft, new Loads(draft.sandbox, basis, maxLoad), { ...options, maxMoves }, preferences);
  for (;;) {
    const { moveCount } = draft;
    const unresolved = REBALANCE_GOALS.filter((goal) => goals.includes(goal)).flatMap((goal) =>
      MENDERS[goal](balancer),
    );
    if (draft.moveCount > moveCount) continue;
    if (!preferences) noteMendablePreference(balancer);
    return draft.finish(unresolved);
  }
}
