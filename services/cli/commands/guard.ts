import { type PersistentClient, readCluster, setGuardTaint } from '../../executor/index.js';
import type { ApiClient } from '../../ingester/index.js';
import { type ClusterState, formatPercent, InputError, messageOf } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import { GUARD_TAINT, type GuardOptions, type GuardVerdict, guardVerdicts } from '../../planner/index.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { option, toggle } from '../option.js';
import { printResult, remark } from '../output.js';
import { duration, share } from '../parsers.js';
import { stopSignal } from '../plans/applying.js';
import { TARGET_OPTIONS, withTarget } from '../plans/target.js';
import { table } from '../terminal.js';

const KINDS: readonly string[] = ['Node', 'NodeMetrics'];
const SHORTEST_INTERVAL_MS = 100;

const WORDS: Readonly<Record<GuardVerdict['action'], string>> = {
  TAINT: 'keep new pods off',
  KEEP: 'go on keeping new pods off',
  LIFT: 'let new pods on again',
  SPARE: 'leave open: too many nodes are guarded',
};

function memoryOf({ memoryShare }: GuardVerdict): string {
  return memoryShare === undefined ? 'not measured' : formatPercent(memoryShare);
}

function describe(verdicts: readonly GuardVerdict[]): string {
  if (verdicts.length === 0) return 'No node is above the limit.';
  return table(verdicts, { NODE: ({ nodeName }) => nodeName, MEMORY: memoryOf, ACTION: ({ action }) => WORDS[action] });
}

/** Keeps `guarded` to the nodes that bear the taint, from before each write, so that the end can lift them all. */
async function enforce(
  client: ApiClient,
  state: ClusterState,
  options: GuardOptions,
  guarded: Set<string>,
): Promise<void> {
  // Lifting comes first, so that the share of guarded nodes is never exceeded in between.
  const verdicts = guardVerdicts(state, options).sort(
    (a, b) => Number(b.action === 'LIFT') - Number(a.action === 'LIFT'),
  );
  for (const verdict of verdicts) {
    const { nodeName, action } = verdict;
    if (action === 'TAINT' || action === 'KEEP') guarded.add(nodeName);
    if (action !== 'TAINT' && action !== 'LIFT') continue;
    await setGuardTaint(client, nodeName, action === 'TAINT');
    if (action === 'LIFT') guarded.delete(nodeName);
    remark(`${nodeName} (memory ${memoryOf(verdict)}): ${WORDS[action]}.`);
  }
}

async function keepGuard(
  client: PersistentClient,
  first: ClusterState,
  options: GuardOptions & { readonly every: number; readonly apply: boolean },
): Promise<void> {
  const signal = stopSignal({ client }, options);
  const guarded = new Set<string>();
  remark(`Guarding nodes above ${formatPercent(options.limit)} of their memory, until stopped.`);
  try {
    await enforce(client, first, options, guarded);
    for (await pause(options.every, signal); !signal.aborted; await pause(options.every, signal))
      await readCluster(client, KINDS)
        .then((state) => enforce(client, state, options, guarded))
        .catch((error: unknown) => remark(`Will try again: ${messageOf(error)}`));
  } finally {
    await Promise.all([...guarded].map((name) => setGuardTaint(client, name, false)));
  }
  remark('Stopped. No node is guarded any more.');
}

const { at: _at, schedulerProfile: _schedulerProfile, ...CLUSTER_OPTIONS } = TARGET_OPTIONS;

const command: Command = defineCommand({
  description:
    `Show the nodes whose measured memory is above a limit. With --apply, steer new pods away from them with a ` +
    `${GUARD_TAINT.effect} taint, until they recover or the command is stopped.`,
  options: {
    limit: option('--limit <share>', "the share of a node's allocatable memory", share, '0.85'),
    maxShare: option('--max-share <share>', 'never guard more than this share of the nodes', share, '0.5'),
    every: option('--every <duration>', 'with --apply: how often to measure', duration, '10s'),
    once: toggle('--once', 'with --apply: set and lift taints once, and leave them so'),
    ...CLUSTER_OPTIONS,
  },
  examples: {
    'See which nodes it would guard': 'twin guard',
    'Guard until stopped': 'twin guard --apply --limit 90% --max-share 25%',
  },
  async run({ options, flags }): Promise<void> {
    if (options.every < SHORTEST_INTERVAL_MS) throw new UsageError('--every must be at least 100ms.');
    const invocation = { flags, options: { ...options, at: undefined, schedulerProfile: undefined } };
    await withTarget(invocation, [...KINDS, 'Namespace'], async ({ client, state }) => {
      // Without metrics every taint is lifted, so that those of a killed run do not outlast them.
      if (options.apply && (options.once || !state.covers('NodeMetrics')))
        await enforce(client, state, options, new Set());
      if (!state.covers('NodeMetrics'))
        throw new InputError(
          `${client.server} serves no metrics.k8s.io to these credentials. Is metrics-server installed?`,
        );
      if (options.apply && !options.once) await keepGuard(client, state, options);
      else await printResult(options.output, guardVerdicts(state, options), describe);
    });
  },
});

export default command;
