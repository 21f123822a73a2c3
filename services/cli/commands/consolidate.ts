import { NO_PROGRESS, PLANNING_KINDS, type Planner } from '../../executor/index.js';
import { InputError, listOf } from '../../kube/index.js';
import { type ConsolidationOptions, consolidationPlan, DEFAULT_MAX_LOAD } from '../../planner/index.js';
import { type Command, defineCommand, type Invocation } from '../command.js';
import { ConsolidationPlanDocument } from '../generated/operations.js';
import { option } from '../option.js';
import { selector, share, topologyKey } from '../parsers.js';
import { stopSignal } from '../plans/applying.js';
import {
  asksTwin,
  assumptionsOf,
  LOSE_WORK,
  OWNERLESS,
  PLAN_OPTIONS,
  showOrApply,
  showTwinsPlan,
} from '../plans/planning.js';
import { type Target, withTarget } from '../plans/target.js';
import { FILE_OPTIONS } from '../reading.js';

const OPTIONS = {
  selector: option('-l, --selector <selector>', 'only nodes with these labels may go', selector),
  maxLoad: option(
    '--max-load <share>',
    'the most that a remaining node may be given, by requests',
    share,
    String(DEFAULT_MAX_LOAD),
  ),
  survive: option(
    '--survive <domain>',
    'keep room for every pod after the loss of any one zone, node, or value of a node label',
    topologyKey,
  ),
  ownerless: OWNERLESS,
  loseWork: LOSE_WORK,
  ...PLAN_OPTIONS,
  ...FILE_OPTIONS,
} as const;

type Options = Invocation<typeof OPTIONS>['options'];

function wishesOf({
  selector,
  maxLoad,
  survive,
  localData,
  downtime,
  ownerless,
  loseWork,
}: Options): ConsolidationOptions {
  return { selector, maxLoad, survive, localData, downtime, ownerless, loseWork };
}

async function actOn(target: Target, options: Options): Promise<void> {
  let shown: readonly string[] = [];
  const planner: Planner = (state, progress) => {
    const agreed = progress === NO_PROGRESS ? undefined : shown.filter((name) => !progress.maintained.includes(name));
    const plan = consolidationPlan(state, { ...wishesOf(options), agreed }, assumptionsOf(options, target, progress));
    if (!agreed) shown = plan.emptied;
    else if (plan.emptied.length === 0 && plan.unresolved.length > 0)
      throw new InputError(`Stopped, as ${listOf(agreed)} can no longer be given up. ${plan.unresolved[0]?.reason}.`);
    return plan;
  };
  await showOrApply(target, options, {
    kinds: PLANNING_KINDS,
    planner,
    basis: 'REQUESTS',
    signal: stopSignal(target, options),
  });
}

const command: Command = defineCommand({
  description:
    'Find the most nodes that can be given up, and what holds each of the others; with --apply, empty them and leave ' +
    'them cordoned. No node is deleted. It asks a twin, or else reads the cluster of the kubeconfig.',
  operands: { '[files...]': 'dumps or recordings to answer from, in place of a twin' },
  options: OPTIONS,
  examples: {
    'See which nodes can go': 'twin consolidate',
    'Shrink one pool, and keep room for the loss of a zone': 'twin consolidate -l pool=web --survive zone --apply',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    if (asksTwin(invocation, operands))
      await showTwinsPlan(
        invocation,
        (twin) => twin.query(ConsolidationPlanDocument, { options: wishesOf(options) }),
        operands,
      );
    else await withTarget(invocation, PLANNING_KINDS, (target) => actOn(target, options));
  },
});

export default command;
