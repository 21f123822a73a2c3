import { NO_PROGRESS, type Planner, type Progress } from '../../executor/index.js';
import { type Basis, type ClusterState, InputError } from '../../kube/index.js';
import { type Assumptions, type Balance, balance, type Plan } from '../../planner/index.js';
import type { Client } from '../client/client.js';
import { EXIT, UsageError } from '../exit.js';
import { failOn } from '../fail-on.js';
import { type Option, option, toggle, type Values } from '../option.js';
import { printResult, remark } from '../output.js';
import { duration } from '../parsers.js';
import { withTwin } from '../reading.js';
import { type Application, apply } from './applying.js';
import { failuresIn, GATE_OPTIONS } from './plan-gate.js';
import { describePlan, type PlanReport, reportOf } from './plan-report.js';
import { hasTwin, TARGET_OPTIONS, type Target, type TargetInvocation } from './target.js';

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
  ...GATE_OPTIONS,
  ...TARGET_OPTIONS,
} as const;

export const OWNERLESS: Option<boolean> = toggle('--ownerless', 'also evict pods that nothing replaces');
export const LOSE_WORK: Option<boolean> = toggle(
  '--lose-work',
  'also evict pods that run to completion, such as those of Jobs, before they have finished',
);

type PlanOptions = Values<typeof PLAN_OPTIONS>;
type PlanInvocation = TargetInvocation & { readonly options: PlanOptions };

interface PlanAnswer {
  readonly cluster: {
    readonly balance?: Balance;
    readonly plan: PlanReport & { readonly after?: { readonly balance: Balance } };
  };
}

/** How a command plans from the cluster itself. */
export interface LivePlanning extends Pick<Application, 'kinds' | 'maintain' | 'signal'> {
  readonly planner: Planner;
  /** Throws to refuse to carry out a plan, the first or a later one. */
  readonly check?: (plan: Plan, progress: Progress) => void;
  /** By which to show the nodes' loads, if at all. */
  readonly basis?: Basis;
}

export function assumptionsOf(options: PlanOptions, target: Target, progress: Progress): Assumptions {
  const ignoredPlugins = [...new Set([...target.ignoredPlugins, ...progress.ignoredPlugins])];
  return { profiles: options.schedulerProfile, ignoredPlugins };
}

/** Whether the plan is to come from a twin or from files, and not from the cluster itself. */
export function asksTwin(invocation: PlanInvocation, files: readonly string[] = []): boolean {
  const { apply } = invocation.options;
  if (apply && files.length > 0) throw new UsageError('--apply plans from the cluster itself, not from files.');
  return !apply && (files.length > 0 || hasTwin(invocation));
}

export async function showTwinsPlan(
  invocation: PlanInvocation,
  ask: (twin: Client) => Promise<PlanAnswer>,
  files?: readonly string[],
): Promise<void> {
  const { options } = invocation;
  const show = async (twin: Client): Promise<void> => {
    const { balance: before, plan: answer } = (await ask(twin)).cluster;
    const { after, ...plan } = answer;
    await printResult(
      options.output,
      { ...plan, balance: before && after && { before, after: after.balance } },
      describePlan,
    );
    if (options.failOn) await failOn(twin, options, failuresIn(plan, options.failOn));
  };
  await withTwin(invocation, show, files);
}

/** Shows the plan for the cluster itself and, with `--apply`, carries it out. */
export async function showOrApply(target: Target, options: PlanOptions, planning: LivePlanning): Promise<void> {
  const { planner, check, basis } = planning;
  const review = async (state: ClusterState, plan: Plan): Promise<boolean> => {
    const loads = basis && { before: balance(state, basis), after: balance(plan.after, basis) };
    const report = { ...reportOf(plan), balance: loads };
    await printResult(options.output, report, describePlan);
    const met = failuresIn(report, options.failOn);
    if (met) {
      remark(`--fail-on: ${met}`);
      process.exitCode = EXIT.conditionMet;
    } else if (options.apply) check?.(plan, NO_PROGRESS);
    return !met;
  };
  const replanner: Planner = (state, progress) => {
    const plan = planner(state, progress);
    const met = failuresIn(reportOf(plan), options.failOn);
    if (met) throw new InputError(`Stopped, as the rest of the plan has come to meet --fail-on: ${met}.`);
    check?.(plan, progress);
    return plan;
  };
  if (options.apply) await apply(target, options, { ...planning, review, replanner });
  else await review(target.state, planner(target.state, NO_PROGRESS));
}
