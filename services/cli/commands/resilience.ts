import { HOSTNAME_LABEL, labelValue, workloadName, ZONE_LABEL } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { option } from '../option.js';
import { printResult, remark } from '../output.js';
import { text } from '../parsers.js';
import { FILE_OPTIONS, NAMESPACE, READING_OPTIONS, withTwin } from '../reading.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';
import { table } from '../terminal.js';

const QUERY = `query ($cluster: String, $at: At, $key: String, $namespace: String) {
  cluster(name: $cluster, at: $at) {
    resilience(topologyKey: $key, namespace: $namespace) {
      workload { kind namespace name } domain readyBefore readyAfter belowBudget recovers obstacle
    }
  }
}`;

const LABELS = `query ($cluster: String, $at: At) {
  cluster(name: $cluster, at: $at) { nodes(first: 1000) { items { zone } } }
}`;

interface Exposure {
  readonly workload: { readonly kind: string; readonly namespace: string; readonly name: string };
  readonly domain: string;
  readonly readyBefore: number;
  readonly readyAfter: number;
  readonly belowBudget: boolean;
  readonly recovers: string;
  readonly obstacle: string | null;
}

function topologyKey(given: string): string {
  return labelValue({ zone: ZONE_LABEL, node: HOSTNAME_LABEL, host: HOSTNAME_LABEL }, given) ?? text(given);
}

function describe(exposures: readonly Exposure[]): string {
  if (exposures.length === 0) return '';
  return table(exposures, {
    NAMESPACE: ({ workload }) => workload.namespace,
    WORKLOAD: ({ workload }) => workloadName(workload),
    'IF LOST': ({ domain }) => domain,
    READY: ({ readyBefore, readyAfter }) => `${readyBefore} -> ${readyAfter}`,
    EFFECT: ({ readyAfter }) => (readyAfter === 0 ? 'outage' : 'below budget'),
    RECOVERS: ({ recovers }) => recovers.toLowerCase().replace('_', ' '),
    OBSTACLE: ({ obstacle }) => obstacle?.replace(/\. no new claims.*/, ''),
  });
}

const command: Command = defineCommand({
  description:
    'List the workloads that the loss of one zone or node would take down or below their budget, worst first.',
  operands: { '[files...]': 'dumps or recordings to answer from, in place of a twin' },
  options: {
    by: option(
      '--by <domain>',
      'zone, node, or a node label; by default zone, or node where there are no zones',
      topologyKey,
    ),
    namespace: NAMESPACE,
    ...READING_OPTIONS,
    ...SIMULATION_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    'What the loss of a zone would take down': 'twin resilience',
    'The same for each node, in one namespace': 'twin resilience --by node -n shop',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    await withTwin(
      invocation,
      async (twin) => {
        const hasZones = async (): Promise<boolean> =>
          (
            await twin.query<{ cluster: { nodes: { items: { zone: string | null }[] } } }>(LABELS)
          ).cluster.nodes.items.some(({ zone }) => zone);
        const key = options.by ?? ((await hasZones()) ? ZONE_LABEL : HOSTNAME_LABEL);
        const { cluster } = await twin.query<{ cluster: { resilience: Exposure[] } }>(QUERY, {
          key,
          namespace: options.namespace,
        });
        await printResult(options.output, cluster.resilience, describe);
        if (cluster.resilience.length === 0)
          remark(`No workload would go down, or below its budget, with the nodes that share one value of ${key}.`);
      },
      operands,
    );
  },
});

export default command;
