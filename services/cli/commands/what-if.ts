import { countOf, kindNamed, listOf, workloadName } from '../../kube/index.js';
import { type Command, defineCommand, type Invocation } from '../command.js';
import { UsageError } from '../exit.js';
import { failOn, MAX_AGE } from '../fail-on.js';
import { type Step, WhatIfDocument, type WhatIfQuery } from '../generated/operations.js';
import { objectsInFiles } from '../manifest-files.js';
import { option, repeated } from '../option.js';
import { printResult } from '../output.js';
import { choice, commaSeparated, integer, selector, text } from '../parsers.js';
import { newNode } from '../plans/new-node.js';
import { bulleted, describeObstacle, nameOf } from '../plans/plan-report.js';
import { FILE_OPTIONS, READING_OPTIONS, withTwin } from '../reading.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';
import { table } from '../terminal.js';

/** Left to `-n` where no namespace is spelt. */
type InNamespace<Value> = Value & { readonly namespace?: string };

function podName(given: string): InNamespace<{ name: string }> {
  const [, namespace, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(given) ?? [];
  if (!name) throw new Error(`Expected NAMESPACE/POD or POD, not "${given}".`);
  return { namespace, name };
}

function scaling(given: string): InNamespace<{ workload: string; replicas: number }> {
  const [, path, replicas] = /^([^=]+)=([^=]+)$/.exec(given) ?? [];
  if (!path || !replicas)
    throw new Error(`Expected [NAMESPACE/]WORKLOAD=REPLICAS, such as shop/deploy/web=5; not "${given}".`);
  const parts = path.split('/');
  const namespace = parts.length > 2 || (parts.length === 2 && !kindNamed(parts[0] ?? '')) ? parts.shift() : undefined;
  return { namespace, workload: parts.join('/'), replicas: integer(0, 2 ** 31 - 1)(replicas) };
}

function growth(given: string): { pod: InNamespace<{ name: string }>; memory: string } {
  const [, pod, memory] = /^([^=]+)=([^=]+)$/.exec(given) ?? [];
  if (!pod || !memory) throw new Error(`Expected POD=MEMORY, such as shop/web-1=2Gi; not "${given}".`);
  return { pod: podName(pod), memory };
}

const STEP_OPTIONS = {
  filename: repeated('-f, --filename <path>', 'kubectl apply a file, a folder, or - for standard input', text),
  drain: repeated('--drain <node>', 'kubectl drain --ignore-daemonsets', text),
  forceDrain: repeated('--force-drain <node>', 'the same, with --force --delete-emptydir-data', text),
  cordon: repeated('--cordon <node>', 'cordon a node', text),
  uncordon: repeated('--uncordon <node>', 'uncordon a node', text),
  lose: repeated('--lose <selector>', 'the nodes with these labels fail', selector),
  addNode: repeated('--add-node <name=like>', 'a node joins, like another; ,label=value may follow', newNode),
  removeNode: repeated('--remove-node <node>', 'a node is deleted with its pods', text),
  evict: repeated('--evict <namespace/pod>', 'evict a pod through the Eviction API', podName),
  forceDelete: repeated('--force-delete <namespace/pod>', 'delete a pod with no grace period', podName),
  scale: repeated('--scale <namespace/workload=replicas>', 'scale a workload', scaling),
  grow: repeated('--grow <namespace/pod=memory>', "a pod's memory use rises to this, or by +this", growth),
} as const;

const FAILURES = ['outage', 'blocked', 'unschedulable', 'lost-work'] as const;

const OPTIONS = {
  ...STEP_OPTIONS,
  evictionThreshold: option('--eviction-threshold <amount>', "for --grow: the kubelet's, as 500Mi or 10%", text),
  namespace: option(
    '-n, --namespace <name>',
    'the namespace of pods, workloads and manifests without one',
    text,
    'default',
  ),
  failOn: option(
    '--fail-on <list>',
    `end with status 3 on any of ${FAILURES.join(',')}`,
    commaSeparated(choice(FAILURES)),
  ),
  maxAge: MAX_AGE,
  ...READING_OPTIONS,
  ...SIMULATION_OPTIONS,
  ...FILE_OPTIONS,
} as const;

type Report = WhatIfQuery['cluster']['whatIf'];
type StepReport = Report['steps'][number];

/** In the order of the command line. Files that follow one another are applied together. */
async function stepsOf({ options, flags }: Invocation<typeof OPTIONS>): Promise<Step[]> {
  const placed = <Value>(named: InNamespace<Value>): Value & { namespace: string } => ({
    ...named,
    namespace: named.namespace ?? options.namespace,
  });
  const { evictionThreshold } = options;
  const byFlag: Readonly<Record<string, Step[]>> = {
    drain: options.drain.map((drain) => ({ drain })),
    forceDrain: options.forceDrain.map((forceDrain) => ({ forceDrain })),
    cordon: options.cordon.map((cordon) => ({ cordon })),
    uncordon: options.uncordon.map((uncordon) => ({ uncordon })),
    lose: options.lose.map((loseNodes) => ({ loseNodes })),
    addNode: options.addNode.map((addNode) => ({ addNode })),
    removeNode: options.removeNode.map((removeNode) => ({ removeNode })),
    evict: options.evict.map((pod) => ({ evict: placed(pod) })),
    forceDelete: options.forceDelete.map((pod) => ({ forceDelete: placed(pod) })),
    scale: options.scale.map((scale) => ({ scale: placed(scale) })),
    grow: options.grow.map(({ pod, memory }) => ({ grow: { pod: placed(pod), memory, evictionThreshold } })),
  };
  const paths = options.filename.values();
  const given = flags.flatMap(({ name }): (Step | string)[] => {
    const next = name === 'filename' ? paths.next().value : byFlag[name]?.shift();
    return next === undefined ? [] : [next];
  });
  const steps: Step[] = [];
  let together: string[] = [];
  for (const [at, each] of given.entries()) {
    if (typeof each !== 'string') steps.push(each);
    else together.push(each);
    if (together.length > 0 && typeof given[at + 1] !== 'string') {
      steps.push({ apply: await objectsInFiles(together, options.namespace) });
      together = [];
    }
  }
  return steps;
}

function destinationOf({ to, alternatives, certain }: StepReport['moves'][number]): string | undefined {
  if (to === null) return undefined;
  const others = alternatives.length === 1 ? alternatives[0] : countOf(alternatives.length, 'other');
  return `${to}${alternatives.length > 0 ? ` or ${others}` : ''}${certain ? '' : ' (likely)'}`;
}

function outageName({ kind, namespace, name }: StepReport['outages'][number]): string {
  return `${namespace}/${workloadName({ kind, name })}`;
}

function describeStep({ summary, moves, blocked, lostWork, outages, rollouts }: StepReport, index: number): string {
  const moved = table(moves, {
    POD: ({ pod }) => nameOf(pod),
    FROM: ({ from }) => from,
    TO: destinationOf,
    WHY: ({ reason }) => reason.replace(/\. no new claims.*/, ''),
  });
  const details = [
    ...(moves.length > 0 ? [moved] : []),
    ...bulleted(
      'Workloads:',
      rollouts.map((rollout) => rollout.summary),
    ),
    ...bulleted('Work lost for good:', lostWork.map(describeObstacle)),
    ...bulleted('Blocked:', blocked.map(describeObstacle)),
    ...bulleted('Outage, until a replacement is ready:', outages.map(outageName)),
  ];
  return [`${index + 1}. ${summary}`, ...details.map((part) => part.replace(/^/gm, '   '))].join('\n');
}

function describe({ steps, caveats }: Report): string {
  return [...steps.map(describeStep), ...bulleted('Caveats:', caveats)].join('\n\n');
}

function whatFails({ steps }: Report, failures: readonly (typeof FAILURES)[number][]): string | undefined {
  const names = {
    outage: steps.flatMap(({ outages }) => outages.map(outageName)),
    blocked: steps.flatMap(({ blocked }) => blocked.map(({ subject }) => nameOf(subject))),
    unschedulable: steps.flatMap(({ unschedulable }) => unschedulable.map(({ pod }) => nameOf(pod))),
    'lost-work': steps.flatMap(({ lostWork }) => lostWork.map(({ subject }) => nameOf(subject))),
  };
  const met = failures.filter((failure) => names[failure].length > 0);
  return met.map((failure) => `${failure}: ${listOf([...new Set(names[failure])])}`).join('; ') || undefined;
}

const command: Command = defineCommand({
  description:
    'Simulate steps, in the order given: where each pod would go, what would block, and what would go down. ' +
    'Nothing is written to the cluster.',
  operands: { '[files...]': 'dumps or recordings to answer from, in place of a twin' },
  options: OPTIONS,
  examples: {
    'Two drains in a row': 'twin what-if --drain node-1 --drain node-2',
    'The loss of a zone, as of an hour ago': 'twin what-if --lose topology.kubernetes.io/zone=zone-b --at 1h',
    'Stop a pipeline before it drains': 'twin what-if --drain node-1 --fail-on outage,blocked,unschedulable',
    'Gate a release': 'helm template shop ./chart | twin what-if -n shop -f - --fail-on blocked,unschedulable',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    if ([...options.filename, ...operands].filter((path) => path === '-').length > 1)
      throw new UsageError('Standard input can be read only once.');
    const steps = await stepsOf(invocation);
    if (steps.length === 0) throw new UsageError('Give at least one step, such as --drain NODE or -f FILE.');
    await withTwin(
      invocation,
      async (twin) => {
        const { whatIf } = (await twin.query(WhatIfDocument, { steps })).cluster;
        await printResult(options.output, whatIf, describe);
        if (options.failOn) await failOn(twin, options, whatFails(whatIf, options.failOn));
      },
      operands,
    );
  },
});

export default command;
