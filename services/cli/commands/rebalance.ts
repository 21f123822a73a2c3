import { NO_PROGRESS, PLANNING_KINDS, type Planner, readCluster, USAGE_KINDS } from '../../executor/index.js';
import { type ClusterState, formatTime, messageOf } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import {
  type Balance,
  balance,
  DEFAULT_MAX_LOAD,
  DEFAULT_MAX_MOVES,
  type Plan,
  REBALANCE_GOALS,
  type RebalanceOptions,
  rebalancePlan,
} from '../../planner/index.js';
import { type Command, defineCommand, type Invocation } from '../command.js';
import { UsageError } from '../exit.js';
import { option } from '../option.js';
import { printResult, remark } from '../output.js';
import { choice, commaSeparated, duration, integer, share, text } from '../parsers.js';
import { apply, assumptionsOf, PLAN_OPTIONS, stopSignal } from '../plans/applying.js';
import { BALANCE_FIELDS, describePlan, PLAN_FIELDS, type PlanReport, reportOf } from '../plans/plan-report.js';
import { hasTwin, type Target, withTarget } from '../plans/target.js';
import { FILE_OPTIONS, withTwin } from '../reading.js';

const MOVES_PER_ROUND = 5;
const SHORTEST_INTERVAL_MS = 1000;

const OPTIONS = {
  goals: option('--goals <list>', 'what to mend', commaSeparated(choice(REBALANCE_GOALS)), 'rules,spread,load'),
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

const QUERY = `query ($cluster: String, $at: At, $options: RebalanceOptions, $basis: Basis) {
  cluster(name: $cluster, at: $at) {
    balance(basis: $basis) { ${BALANCE_FIELDS} }
    rebalancePlan(options: $options) { ${PLAN_FIELDS} after { balance(basis: $basis) { ${BALANCE_FIELDS} } } }
  }
}`;

interface Answer {
  readonly cluster: { balance: Balance; rebalancePlan: PlanReport & { after: { balance: Balance } } };
}

function wishesOf(options: Options): RebalanceOptions & { readonly maxMoves: number } {
  const { goals, basis, maxLoad, namespace, localData, downtime, every } = options;
  const maxMoves = options.maxMoves ?? (every === undefined ? DEFAULT_MAX_MOVES : MOVES_PER_ROUND);
  return { goals, basis, maxLoad, maxMoves, namespace, localData, downtime };
}

async function askTwin(invocation: Invocation<typeof OPTIONS>): Promise<void> {
  const { options, operands } = invocation;
  const variables = { options: wishesOf(options), basis: options.basis };
  const { cluster } = await withTwin(invocation, (twin) => twin.query<Answer>(QUERY, variables), operands);
  const { after, ...plan } = cluster.rebalancePlan;
  await printResult(
    options.output,
    { ...plan, balance: { before: cluster.balance, after: after.balance } },
    describePlan,
  );
}

async function actOn(target: Target, options: Options, kinds: readonly string[]): Promise<void> {
  const wishes = wishesOf(options);
  const planner: Planner = (state, progress) => {
    const left = { maxMoves: Math.max(wishes.maxMoves - progress.moves.length, 0), levelled: progress.levelled };
    return rebalancePlan(state, { ...wishes, ...left }, assumptionsOf(options, target, progress));
  };
  const show = (state: ClusterState, plan: Plan): Promise<void> => {
    const loads = { before: balance(state, options.basis), after: balance(plan.after, options.basis) };
    return printResult(options.output, { ...reportOf(plan), balance: loads }, describePlan);
  };
  if (!options.apply) return show(target.state, planner(target.state, NO_PROGRESS));
  const application = { kinds, planner, show, signal: stopSignal() };
  const { signal } = application;
  if (options.every === undefined) return apply(target, options, application);
  do {
    remark(`Round of ${formatTime(Date.now())}:`);
    // One bad round, or an API server that is away, must not end a run that is meant to last.
    await readCluster(target.client, kinds, signal)
      .then((state) => apply({ ...target, state }, options, application))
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
    'Keep the cluster level, a few moves at a time': 'twin rebalance --apply --yes --every 5m',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    if (options.every !== undefined && !(options.apply && options.yes && options.every >= SHORTEST_INTERVAL_MS))
      throw new UsageError('--every needs --apply and --yes, and a pause of at least 1s.');
    if (options.apply && operands.length > 0)
      throw new UsageError('--apply plans from the cluster itself, not from files.');
    if (!options.apply && (operands.length > 0 || hasTwin(invocation))) return askTwin(invocation);
    const kinds = options.basis === 'USAGE' ? [...PLANNING_KINDS, ...USAGE_KINDS] : PLANNING_KINDS;
    await withTarget(invocation, kinds, (target) => actOn(target, options, kinds));
  },
});

export default command;
