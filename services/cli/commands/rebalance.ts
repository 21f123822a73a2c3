import { PLANNING_KINDS, type Planner, readCluster, USAGE_KINDS } from '../../executor/index.js';
import { formatTime, messageOf } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import {
  DEFAULT_MAX_LOAD,
  DEFAULT_MAX_MOVES,
  REBALANCE_GOALS,
  type RebalanceOptions,
  rebalancePlan,
} from '../../planner/index.js';
import { type Command, defineCommand, type Invocation } from '../command.js';
import { UsageError } from '../exit.js';
import { RebalancePlanDocument } from '../generated/operations.js';
import { option } from '../option.js';
import { remark } from '../output.js';
import { choice, commaSeparated, duration, integer, share, text } from '../parsers.js';
import { stopSignal } from '../plans/applying.js';
import { asksTwin, assumptionsOf, PLAN_OPTIONS, showOrApply, showTwinsPlan } from '../plans/planning.js';
import { type Target, withTarget } from '../plans/target.js';
import { FILE_OPTIONS } from '../reading.js';

const MOVES_PER_ROUND = 5;
const SHORTEST_INTERVAL_MS = 1000;

const OPTIONS = {
  goals: option(
    '--goals <list>',
    'what to mend, of rules, spread, load and preferences',
    commaSeparated(choice(REBALANCE_GOALS)),
    'rules,spread,load',
  ),
  basis: option('--basis <basis>', 'judge load by requests or by usage', choice(['REQUESTS', 'USAGE']), 'requests'),
  maxLoad: option('--max-load <share>', 'the most that a node should carry', share, String(DEFAULT_MAX_LOAD)),
  maxMoves: option(
    '--max-moves <count>',
    `the most moves: ${DEFAULT_MAX_MOVES}, or ${MOVES_PER_ROUND} in each round of --every`,
    integer(0),
  ),
  namespace: option('-n, --namespace <name>', 'move only pods of this namespace', text),
  every: option(
    '--every <duration>',
    'with --apply --yes: go on until stopped, with this pause between rounds',
    duration,
  ),
  ...PLAN_OPTIONS,
  ...FILE_OPTIONS,
} as const;

type Options = Invocation<typeof OPTIONS>['options'];

function wishesOf(options: Options): RebalanceOptions & { readonly maxMoves: number } {
  const { goals, basis, maxLoad, namespace, localData, downtime, every } = options;
  const maxMoves = options.maxMoves ?? (every === undefined ? DEFAULT_MAX_MOVES : MOVES_PER_ROUND);
  return { goals, basis, maxLoad, maxMoves, namespace, localData, downtime };
}

async function actOn(target: Target, options: Options, kinds: readonly string[]): Promise<void> {
  const wishes = wishesOf(options);
  const planner: Planner = (state, progress) => {
    const left = { maxMoves: Math.max(wishes.maxMoves - progress.moves.length, 0), levelled: progress.levelled };
    return rebalancePlan(state, { ...wishes, ...left }, assumptionsOf(options, target, progress));
  };
  const signal = stopSignal(target, options);
  const planning = { kinds, planner, basis: options.basis, signal };
  if (options.every === undefined) return showOrApply(target, options, planning);
  do {
    remark(`Round of ${formatTime(Date.now())}:`);
    // One bad round, or an API server that is away, must not end a run that is meant to last.
    await readCluster(target.client, kinds, signal)
      .then((state) => showOrApply({ ...target, state }, options, planning))
      .catch((error: unknown) => remark(messageOf(error)));
    await pause(options.every, signal);
  } while (!signal.aborted);
}

const command: Command = defineCommand({
  description:
    'Plan the fewest moves that mend broken placement rules, pile-ups and overloaded nodes, each with the node that ' +
    'the scheduler will pick; with --apply, carry them out. It asks a twin, or else reads the cluster of the kubeconfig.',
  operands: { '[files...]': 'dumps or recordings to answer from, in place of a twin' },
  options: OPTIONS,
  examples: {
    'See what it would do': 'twin rebalance --kubeconfig ~/.kube/config',
    'Level by measured usage': 'twin rebalance --basis usage --max-load 75% --apply',
    'Spread pods as they prefer, after a zone has come back': 'twin rebalance --goals preferences --apply',
    'Keep the cluster level, a few moves at a time': 'twin rebalance --apply --yes --every 5m',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    if (options.every !== undefined && !(options.apply && options.yes && options.every >= SHORTEST_INTERVAL_MS))
      throw new UsageError('--every needs --apply and --yes, and a pause of at least 1s.');
    if (options.every !== undefined && options.failOn)
      throw new UsageError('--every does not end, so it takes no --fail-on.');
    const variables = { options: wishesOf(options), basis: options.basis };
    if (asksTwin(invocation, operands))
      return showTwinsPlan(invocation, (twin) => twin.query(RebalancePlanDocument, variables), operands);
    const kinds = options.basis === 'USAGE' ? [...PLANNING_KINDS, ...USAGE_KINDS] : PLANNING_KINDS;
    await withTarget(invocation, kinds, (target) => actOn(target, options, kinds));
  },
});

export default command;
