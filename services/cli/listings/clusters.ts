import { InputError } from '../../kube/index.js';
import { type Action, defineCommand } from '../command.js';
import { ClustersDocument, type ClustersQuery } from '../generated/operations.js';
import { OUTPUT, printResult, remark } from '../output.js';
import { SOURCE_OPTIONS, withTwin } from '../reading.js';
import { table } from '../terminal.js';

type ListedCluster = ClustersQuery['clusters'][number];

function gapsOf({ coverage: { gaps } }: ListedCluster): string {
  return `${gaps.length}${gaps.some(({ to }) => to === null) ? ', one open' : ''}`;
}

export const clusters: Action = defineCommand({
  description: 'List the clusters, with the stretch of time that each log covers.',
  aliases: ['cluster'],
  options: { ...SOURCE_OPTIONS, output: OUTPUT },
  examples: { 'What a data folder holds': 'twin get clusters --data twin-data' },
  async run(invocation): Promise<void> {
    const { output, cluster } = invocation.options;
    const { data, errors = [] } = await withTwin(invocation, (twin) => twin.response(ClustersDocument));
    const failures = errors.map(({ message }) => message).join('\n');
    if (!data) throw new InputError(failures);
    const listed = data.clusters.filter(({ name }) => (cluster ?? name) === name);
    if (listed.length === 0 && failures) throw new InputError(failures);
    if (listed.length === 0 && output === 'table') return remark('No clusters found.');
    await printResult(output, listed, () =>
      table(listed, {
        NAME: ({ name }) => name,
        FROM: ({ coverage }) => coverage.from,
        TO: ({ coverage }) => coverage.to,
        SEQUENCE: ({ sequence }) => sequence,
        GAPS: gapsOf,
      }),
    );
    if (failures && cluster === undefined) throw new InputError(failures);
  },
});
