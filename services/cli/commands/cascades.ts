import { DISRUPTION_CAUSES } from '../../analysis/index.js';
import { formatBytes, formatDuration, formatTime, qualifiedName } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { CascadesDocument, type CascadesQuery } from '../generated/operations.js';
import { option } from '../option.js';
import { printResult, remark } from '../output.js';
import { choice, commaSeparated, text } from '../parsers.js';
import { FILE_OPTIONS, NAMESPACE, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { type Cell, table } from '../terminal.js';

type Cascade = CascadesQuery['cluster']['evictionCascades']['items'][number];
type Eviction = Cascade['evictions'][number];

const MOST_ROWS = 30;

function outcomeOf({ replacement, recoveredAt, time }: Eviction): string {
  if (!replacement) return 'none';
  if (!replacement.nodeName) return 'not scheduled';
  const after = recoveredAt && formatDuration(Date.parse(recoveredAt) - Date.parse(time));
  return `${after ? `ready after ${after}` : 'not ready'} on ${replacement.nodeName}`;
}

function describe({ id, cause, startedAt, endedAt, depth, summary, evictions, outages, caveats }: Cascade): string {
  const columns: Record<string, (eviction: Eviction) => Cell> = {
    TIME: ({ time }) => time.slice(11, 19),
    POD: ({ pod }) => qualifiedName(pod),
    NODE: ({ nodeName }) => nodeName,
  };
  if (depth > 1) columns.DEPTH = (eviction): Cell => eviction.depth;
  if (evictions.some(({ memoryBytes }) => memoryBytes !== null))
    columns.MEMORY = ({ memoryBytes }): Cell => memoryBytes && formatBytes(memoryBytes);
  if (evictions.some(({ needless }) => needless !== null)) columns.NEEDLESS = ({ needless }): Cell => needless;
  columns.REPLACEMENT = outcomeOf;
  const body = [
    summary,
    '',
    ...table(evictions.slice(0, MOST_ROWS), columns).split('\n'),
    ...(evictions.length > MOST_ROWS ? [`and ${evictions.length - MOST_ROWS} more: -o json has them all`] : []),
    ...(outages.length + caveats.length > 0 ? [''] : []),
    ...outages.map((outage) => `Outage: ${outage.summary}`),
    ...caveats.map((caveat) => `Caveat: ${caveat}`),
  ];
  const heading = `${cause}  ${formatTime(Date.parse(startedAt))}  ${endedAt ? 'ended' : 'ongoing'}  ${id}`;
  return [heading, ...body.map((line) => line && `  ${line}`)].join('\n');
}

const command: Command = defineCommand({
  description: 'List eviction cascades, oldest first: the cause, the culprit, every pod lost and what became of it.',
  operands: { '[paths...]': 'answer from these dumps or recordings, without importing them' },
  options: {
    since: SINCE,
    namespace: NAMESPACE,
    node: option('--node <name>', 'only cascades that evicted from this node', text),
    cause: option(
      '--cause <causes>',
      'only these causes, as memory-pressure,preemption',
      commaSeparated(choice(DISRUPTION_CAUSES)),
    ),
    ...READING_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    'What was evicted in the last two hours': 'twin cascades --since 2h',
    'Memory pressure on one node': 'twin cascades --node worker-1 --cause memory-pressure',
    'From a recording': 'twin cascades demo/memory-pressure.jsonl.gz',
  },
  async run(invocation): Promise<void> {
    const { since, namespace, node, cause: causes, output } = invocation.options;
    const cascades = await withTwin(
      invocation,
      (twin) =>
        twin.all(CascadesDocument, { since, namespace, node, causes }, ({ cluster }) => cluster.evictionCascades),
      invocation.operands,
    );
    if (cascades.length === 0 && output === 'table') remark('No eviction cascades.');
    await printResult(output, cascades, (all) => all.map(describe).join('\n\n'));
  },
});

export default command;
