import {
  leftoversIn,
  NO_PROGRESS,
  Patience,
  type Planner,
  type Progress,
  pursue,
  readCluster,
  type Surroundings,
  TemporaryChanges,
} from '../../executor/index.js';
import { type ClusterState, countOf, InputError, listOf, qualifiedName } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import type { Assumptions, Plan } from '../../planner/index.js';
import { option, toggle, type Values } from '../option.js';
import { remark } from '../output.js';
import { duration } from '../parsers.js';
import { untilAskedToStop, untilHungUp } from '../signals.js';
import { Consent } from './consent.js';
import { bulleted, describeObstacle, reportOf } from './plan-report.js';
import { TARGET_OPTIONS, type Target } from './target.js';

export const PLAN_OPTIONS = {
  localData: toggle('--local-data', 'also move pods with an emptyDir or hostPath volume, whose data stays behind'),
  downtime: toggle('--downtime', "also evict a workload's last ready pod where no replacement can start first"),
  yes: toggle('-y, --yes', 'with --apply: do not ask'),
  timeout: option(
    '--timeout <duration>',
    'with --apply: how long to wait for each eviction, pod or node',
    duration,
    '10m',
  ),
  ...TARGET_OPTIONS,
} as const;

type PlanOptions = Values<typeof PLAN_OPTIONS>;

/** For the controllers to take back a pod that a killed run had released. */
const SETTLING_MS = 2000;
const MARKED_KINDS: readonly string[] = ['Node', 'Pod'];

export function assumptionsOf(options: PlanOptions, target: Target, progress: Progress): Assumptions {
  const ignoredPlugins = [...new Set([...target.ignoredPlugins, ...progress.ignoredPlugins])];
  return { profiles: options.schedulerProfile, ignoredPlugins };
}

/** Aborts at the first SIGINT, SIGTERM or SIGHUP, which then no longer ends the process: the caller cleans up and returns. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void Promise.race([untilAskedToStop(), untilHungUp()]).then(() => stopping.abort());
  return stopping.signal;
}

export interface Application extends Pick<Surroundings, 'maintain'> {
  readonly kinds: readonly string[];
  readonly planner: Planner;
  readonly show: (state: ClusterState, plan: Plan) => Promise<void>;
  /** Throws to refuse a plan, the first or a later one. */
  readonly check?: (plan: Plan, progress: Progress) => void;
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
  await application.show(state, plan);
  application.check?.(plan, NO_PROGRESS);
  if (plan.actions.length === 0) return undefined;
  if (consent) {
    await consent.require(`Carry this out on "${name}" (${client.server})?`, 'The plan was not carried out.');
    // Another run may have begun while the person was reading.
    if (leftoversIn(await readCluster(client, MARKED_KINDS)).length > 0)
      throw new InputError('Another run has changed the cluster since this plan was made. Run the command again.');
  }
  return { state, plan };
}

/** Cleans up after any killed run, shows the plan, and carries it out. It asks before either write. */
export async function apply(target: Target, options: PlanOptions, application: Application): Promise<void> {
  const { client } = target;
  const { planner, check, maintain, signal } = application;
  const consent = options.yes ? undefined : new Consent(signal);
  const start = await agreeOnPlan(target, application, consent).finally(() => consent?.close());
  if (!start) return;
  const changes = new TemporaryChanges(client, remark);
  const surroundings = { client, changes, maintain, report: remark, patience: new Patience(options.timeout, signal) };
  const replanner: Planner = (later, progress) => {
    const plan = planner(later, progress);
    check?.(plan, progress);
    return plan;
  };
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
  if (plan !== start.plan)
    for (const text of bulleted('Unresolved:', reportOf(plan).unresolved.map(describeObstacle))) remark(text);
}
