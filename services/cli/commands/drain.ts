import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { NO_PROGRESS, PLANNING_KINDS, type Planner, type Progress } from '../../executor/index.js';
import { InputError, listOf } from '../../kube/index.js';
import { type DrainOptions, drainPlan, nodesToDrain, type Plan } from '../../planner/index.js';
import { type Command, defineCommand, type Invocation } from '../command.js';
import { UsageError } from '../exit.js';
import { DrainPlanDocument } from '../generated/operations.js';
import { option, repeated, toggle } from '../option.js';
import { remark } from '../output.js';
import { integer, selector, text } from '../parsers.js';
import { stopSignal } from '../plans/applying.js';
import { newNode } from '../plans/new-node.js';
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

const OPTIONS = {
  selector: option('-l, --selector <selector>', 'drain the nodes with these labels', selector),
  run: option(
    '--run <command>',
    'with --apply: run this for each empty node, named in $NODE_NAME, then uncordon it',
    text,
  ),
  stayOut: toggle('--stay-out', 'the nodes do not come back; also meant by --apply without --run'),
  maxUnavailable: option('--max-unavailable <count>', 'how many nodes may be out at once', integer(1), '1'),
  addNode: repeated('--add-node <name=like>', 'without --apply: suppose that this node has joined', newNode),
  ownerless: OWNERLESS,
  loseWork: LOSE_WORK,
  ...PLAN_OPTIONS,
} as const;

type Options = Invocation<typeof OPTIONS>['options'];

function wishesOf({
  apply,
  run,
  stayOut,
  maxUnavailable,
  addNode,
  localData,
  downtime,
  ownerless,
  loseWork,
}: Options): DrainOptions {
  const comeBack = !stayOut && (!apply || run !== undefined);
  return { comeBack, maxUnavailable, newNodes: addNode, localData, downtime, ownerless, loseWork };
}

/** The node's name travels in the environment, never in the command's text. Its output goes to stderr. */
async function runFor(commandLine: string, nodeName: string, signal: AbortSignal): Promise<void> {
  remark(`Running the maintenance of ${nodeName}.`);
  const env = { ...process.env, NODE_NAME: nodeName };
  const child = spawn(commandLine, { shell: true, stdio: ['inherit', 2, 2], env, signal });
  const [status, killer] = await once(child, 'exit').catch(() => [null, 'an interruption']);
  if (status === 0) return;
  throw new InputError(
    `The maintenance of ${nodeName} ended with ${status === null ? killer : `status ${status}`}. ` +
      'That node stays cordoned, and no other is drained.',
  );
}

async function actOn(target: Target, options: Options, names: readonly string[]): Promise<void> {
  const wishes = wishesOf(options);
  const nodes = nodesToDrain(target.state, names, options.selector);
  const remaining = ({ maintained }: Progress): string[] => nodes.filter((name) => !maintained.includes(name));
  const planner: Planner = (state, progress) => {
    const carried = { returned: wishes.comeBack ? progress.maintained : [], levelled: progress.levelled };
    const left = remaining(progress).filter((name) => state.node(name));
    return drainPlan(state, left, { ...wishes, ...carried }, assumptionsOf(options, target, progress));
  };
  const check = ({ actions, unresolved }: Plan, progress: Progress): void => {
    const emptied = new Set(actions.flatMap(({ kind, subject }) => (kind === 'MAINTAIN' ? subject.name : [])));
    const stuck = remaining(progress).filter((name) => !emptied.has(name));
    if (stuck.length === 0) return;
    throw new InputError(
      progress === NO_PROGRESS
        ? `${listOf(stuck)} cannot be emptied, so the drain was not begun. Mend what is unresolved above, or see ` +
            '--local-data, --downtime and --ownerless.'
        : `Stopped, as ${listOf(stuck)} can no longer be drained. ${unresolved[0]?.reason ?? 'It is gone'}.`,
    );
  };
  const signal = stopSignal(target, options);
  const { run } = options;
  const maintain = run === undefined ? undefined : (name: string): Promise<void> => runFor(run, name, signal);
  await showOrApply(target, options, { kinds: PLANNING_KINDS, planner, check, maintain, signal });
}

const command: Command = defineCommand({
  description:
    'Plan how to take nodes out with no workload losing its last ready pod and no replicas piling up; with --apply, ' +
    'carry it out. It asks a twin, or else reads the cluster of the kubeconfig.',
  operands: { '[nodes...]': 'the nodes, in the order to drain them' },
  options: OPTIONS,
  examples: {
    'See how a rolling drain would go': 'twin drain node-1 node-2 node-3',
    'Empty one node, and leave it cordoned': 'twin drain node-1 --apply',
    'Patch a pool, node by node': `twin drain -l pool=web --apply --run 'ssh "$NODE_NAME" sudo ./patch-and-reboot'`,
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    if (operands.length === 0 && options.selector === undefined)
      throw new UsageError('Name the nodes to drain, or give -l.');
    if (options.apply && options.addNode.length > 0)
      throw new UsageError('--apply cannot add nodes. Let them join first, and leave out --add-node.');
    const variables = { nodes: operands, selector: options.selector, options: wishesOf(options) };
    if (asksTwin(invocation)) await showTwinsPlan(invocation, (twin) => twin.query(DrainPlanDocument, variables));
    else await withTarget(invocation, PLANNING_KINDS, (target) => actOn(target, options, operands));
    if (!options.apply && !options.stayOut && options.run === undefined)
      remark(
        '\nIn this plan each node comes back. --apply without --run leaves them cordoned: --stay-out shows that plan.',
      );
  },
});

export default command;
