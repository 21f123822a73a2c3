import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  NO_PROGRESS,
  Patience,
  type Planner,
  type Progress,
  pursue,
  readCluster,
  type Surroundings,
  TemporaryChanges,
} from '../../executor/index.js';
import { type ClusterState, countOf, InputError } from '../../kube/index.js';
import type { Assumptions, Plan } from '../../planner/index.js';
import { option, toggle, type Values } from '../option.js';
import { remark } from '../output.js';
import { duration } from '../parsers.js';
import { untilAskedToStop } from '../signals.js';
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

export function assumptionsOf(options: PlanOptions, target: Target, progress: Progress): Assumptions {
  const ignoredPlugins = [...new Set([...target.ignoredPlugins, ...progress.ignoredPlugins])];
  return { profiles: options.schedulerProfile, ignoredPlugins };
}

/** Aborts at the first SIGINT or SIGTERM, which then no longer ends the process: the caller cleans up and returns. */
export function stopSignal(): AbortSignal {
  const stopping = new AbortController();
  void untilAskedToStop().then(() => stopping.abort());
  return stopping.signal;
}

/** False when it was cut short by the signal. */
export function pause(durationMs: number, signal: AbortSignal): Promise<boolean> {
  return sleep(durationMs, true, { signal }).catch(() => false);
}

async function confirm({ name, client }: Target, signal: AbortSignal): Promise<void> {
  remark(`\nCarry this out on "${name}" (${client.server})? Type yes:`);
  const lines = createInterface({ input: process.stdin, signal });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!/^y(es)?$/i.test(String(value).trim()))
    throw new InputError('The plan was not carried out. --yes skips the question.');
}

export interface Application extends Pick<Surroundings, 'maintain'> {
  readonly kinds: readonly string[];
  readonly planner: Planner;
  readonly show: (state: ClusterState, plan: Plan) => Promise<void>;
  /** Throws to refuse a plan, the first or a later one. */
  readonly check?: (plan: Plan, progress: Progress) => void;
  readonly signal: AbortSignal;
}

/** Cleans up after any killed run, shows the plan, asks, and carries it out. */
export async function apply(target: Target, options: PlanOptions, application: Application): Promise<void> {
  const { client } = target;
  const { kinds, planner, show, check, maintain, signal } = application;
  const changes = new TemporaryChanges(client, remark);
  const hasCleaned = (await changes.undoLeftovers(target.state)) && (await pause(SETTLING_MS, signal));
  const state = hasCleaned ? await readCluster(client, kinds) : target.state;
  const first = planner(state, NO_PROGRESS);
  await show(state, first);
  check?.(first, NO_PROGRESS);
  if (first.actions.length === 0) return;
  if (!options.yes) await confirm(target, signal);
  const surroundings = { client, changes, maintain, report: remark, patience: new Patience(options.timeout, signal) };
  const replanner: Planner = (later, progress) => {
    const plan = planner(later, progress);
    check?.(plan, progress);
    return plan;
  };
  const { progress, plan } = await pursue(surroundings, { state, plan: first }, replanner).catch((error: unknown) => {
    throw signal.aborted && !(error instanceof InputError)
      ? new InputError('Interrupted. Temporary changes are undone.')
      : error;
  });
  const judged = progress.moves.filter(({ predicted }) => predicted.length > 0);
  const hits = judged.filter(({ predicted, replacement }) => predicted.includes(replacement?.nodeName ?? '')).length;
  remark(
    `Done: ${countOf(progress.moves.length, 'move')}, with ${hits} of ${judged.length} replacements on a predicted node.`,
  );
  if (plan !== first)
    for (const text of bulleted('Unresolved:', reportOf(plan).unresolved.map(describeObstacle))) remark(text);
}
