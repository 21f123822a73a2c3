import {
  leftoversIn,
  NO_PROGRESS,
  Patience,
  type Planner,
  pursue,
  readCluster,
  type Surroundings,
  TemporaryChanges,
} from '../../executor/index.js';
import { type ClusterState, countOf, InputError, listOf, qualifiedName } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import type { Plan } from '../../planner/index.js';
import { remark } from '../output.js';
import { untilAskedToStop, untilHungUp } from '../signals.js';
import { Consent } from './consent.js';
import { bulleted, describeObstacle, reportOf } from './plan-report.js';
import type { Target } from './target.js';

/** For the controllers to take back a pod that a killed run had released. */
const SETTLING_MS = 2000;
const MARKED_KINDS: readonly string[] = ['Node', 'Pod'];

/**
 * With `--apply` it aborts at the first SIGINT, SIGTERM or SIGHUP, which then no longer ends the process: the caller
 * cleans up and returns.
 */
export function stopSignal({ client }: Pick<Target, 'client'>, { apply }: { readonly apply: boolean }): AbortSignal {
  const stopping = new AbortController();
  if (apply) void Promise.race([untilAskedToStop(), untilHungUp()]).then(() => stopping.abort());
  client.stopping = stopping.signal;
  return stopping.signal;
}

export interface Application extends Pick<Surroundings, 'maintain'> {
  readonly kinds: readonly string[];
  readonly planner: Planner;
  /** Shows the first plan, and says whether it may be carried out. */
  readonly review: (state: ClusterState, plan: Plan) => Promise<boolean>;
  /** Makes each later plan, or throws to refuse it. */
  readonly replanner: Planner;
  readonly signal: AbortSignal;
}

/** Undoes what killed runs left behind, if the person agrees. Returns the cluster as it is then. */
async function cleanUp(
  { client, name, state }: Target,
  { kinds, signal }: Application,
  consent: Consent | undefined,
): Promise<ClusterState> {
  let leftovers = leftoversIn(state);
  if (leftovers.length === 0) return state;
  const changes = leftovers.map(
    (each) => `${qualifiedName(each)} ${each.kind === 'Node' ? 'cordoned' : 'outside its ReplicaSet'}`,
  );
  remark(`A run that did not finish has left ${listOf(changes)}.`);
  if (consent) {
    await consent.require(`Undo that on "${name}" (${client.server}), and then plan?`, 'Nothing was changed.');
    leftovers = leftoversIn(await readCluster(client, MARKED_KINDS));
  }
  await new TemporaryChanges(client, remark).undoLeftovers(leftovers);
  await pause(SETTLING_MS, signal);
  return readCluster(client, kinds);
}

/** The plan to carry out, once it has been shown and agreed to. Undefined when there is nothing to do. */
async function agreeOnPlan(
  target: Target,
  application: Application,
  consent: Consent | undefined,
): Promise<{ readonly state: ClusterState; readonly plan: Plan } | undefined> {
  const { client, name } = target;
  const state = await cleanUp(target, application, consent);
  if (application.signal.aborted) throw new InputError('Interrupted.');
  const plan = application.planner(state, NO_PROGRESS);
  if (!(await application.review(state, plan)) || plan.actions.length === 0) return undefined;
  if (consent) {
    await consent.require(`Carry this out on "${name}" (${client.server})?`, 'The plan was not carried out.');
    // Another run may have begun while the person was reading.
    if (leftoversIn(await readCluster(client, MARKED_KINDS)).length > 0)
      throw new InputError('Another run has changed the cluster since this plan was made. Run the command again.');
  }
  return { state, plan };
}

/** Cleans up after any killed run, shows the plan, and carries it out. It asks before either write. */
export async function apply(
  target: Target,
  options: { readonly yes: boolean; readonly timeout: number },
  application: Application,
): Promise<void> {
  const { client } = target;
  const { replanner, maintain, signal } = application;
  const consent = options.yes ? undefined : new Consent(signal);
  const start = await agreeOnPlan(target, application, consent).finally(() => consent?.close());
  if (!start) return;
  const changes = new TemporaryChanges(client, remark);
  const surroundings = { client, changes, maintain, report: remark, patience: new Patience(options.timeout, signal) };
  const { progress, plan } = await pursue(surroundings, start, replanner).catch((error: unknown) => {
    throw signal.aborted && !(error instanceof InputError)
      ? new InputError('Interrupted. Temporary changes are undone.')
      : error;
  });
  const judged = progress.moves.filter(({ predicted }) => predicted.length > 0);
  const hits = judged.filter(({ predicted, replacement }) => predicted.includes(replacement?.nodeName ?? '')).length;
  remark(
    `Done: ${countOf(progress.moves.length, 'move')}, with ${hits} of ${judged.length} replacements on a predicted node.`,
  );
  if (start.plan.emptied.length > 0) remark(`Empty and cordoned: ${progress.maintained.join(', ')}.`);
  if (plan !== start.plan)
    for (const text of bulleted('Unresolved:', reportOf(plan).unresolved.map(describeObstacle))) remark(text);
}
