import { fieldsOf, HOSTNAME_LABEL, InputError, listOf, workloadName, ZONE_LABEL } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { NodeLabelsDocument, ResilienceDocument, type ResilienceQuery } from '../generated/operations.js';
import { option } from '../option.js';
import { printResult, remark } from '../output.js';
import { topologyKey } from '../parsers.js';
import { FILE_OPTIONS, NAMESPACE, READING_OPTIONS, withTwin } from '../reading.js';
import { SIMULATION_OPTIONS } from '../settings/simulation.js';
import { table } from '../terminal.js';

type Exposure = ResilienceQuery['cluster']['resilience'][number];

function describe(exposures: readonly Exposure[]): string {
  if (exposures.length === 0) return '';
  return table(exposures, {
    NAMESPACE: ({ workload }) => workload.namespace,
    WORKLOAD: ({ workload }) => workloadName(workload),
    'IF LOST': ({ domain, alreadyLost }) => (alreadyLost ? `${domain} (lost already)` : domain),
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
        const nodes = await twin.all(NodeLabelsDocument, {}, ({ cluster }) => cluster.nodes);
        const key = options.by ?? (nodes.some(({ zone }) => zone) ? ZONE_LABEL : HOSTNAME_LABEL);
        const isCarried = nodes.some(
          ({ zone, labels }) => key === HOSTNAME_LABEL || (key === ZONE_LABEL ? zone : key in fieldsOf(labels)),
        );
        if (!isCarried)
          throw new InputError(
            `Cannot tell: ${nodes.length > 0 ? `no node has the label ${key}` : 'no node was recorded'}.`,
          );
        const { cluster } = await twin.query(ResilienceDocument, { key, namespace: options.namespace });
        await printResult(options.output, cluster.resilience, describe);
        const lost = nodes.filter(({ ready }) => !ready).map(({ name }) => name);
        if (lost.length > 0) remark(`Not ready already, and counted as lost in every case: ${listOf(lost)}.`);
        if (cluster.resilience.length > 0) return;
        remark(
          twin.blindSpots.size > 0
            ? 'Cannot tell whether a workload would go down: the record lacks what would show it.'
            : `No workload would go down, or below its budget, with the nodes that share one value of ${key}.`,
        );
      },
      operands,
    );
  },
});

export default command;
