import { DISRUPTION_CAUSES } from '../../analysis/index.js';
import { formatBytes, formatDuration, formatTime, qualifiedName } from '../../kube/index.js';
import { type Command, defineCommand } from '../command.js';
import { option } from '../option.js';
import { printResult, remark } from '../output.js';
import { choice, commaSeparated, text } from '../parsers.js';
import { FILE_OPTIONS, NAMESPACE, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { type Cell, table } from '../terminal.js';

interface Eviction {
  readonly time: string;
  readonly pod: { readonly namespace: string; readonly name: string };
  readonly nodeName: string;
  readonly depth: number;
  readonly memoryBytes: number | null;
  readonly needless: boolean | null;
  readonly replacement: { readonly nodeName: string | null } | null;
  readonly recoveredAt: string | null;
}

interface Cascade {
  readonly id: string;
  readonly cause: string;
  readonly startedAt: string;
  readonly endedAt: string | null;
  readonly depth: number;
  readonly summary: string;
  readonly evictions: readonly Eviction[];
  readonly outages: readonly { readonly summary: string }[];
  readonly caveats: readonly string[];
}

interface Answer {
  readonly cluster: {
    readonly evictionCascades: { items: Cascade[]; pageInfo: { endCursor: string | null; hasNextPage: boolean } };
  };
}

const DOCUMENT = `query ($cluster: String, $at: At, $since: At, $node: String, $namespace: String,
    $causes: [DisruptionCause!], $after: String) {
  cluster(name: $cluster, at: $at) {
    evictionCascades(since: $since, node: $node, namespace: $namespace, causes: $causes, first: 50, after: $after) {
      items {
        id cause nodeNames startedAt endedAt depth rejectedAdmissions summary caveats
        culprit { namespace name }
        evictions {
          sequence time cause nodeName message depth memoryBytes needless recoveredAt
          pod { namespace name } replacement { name nodeName }
        }
        outages { subject { kind namespace name } from to seconds summary }
        evidence { sequence time summary }
      }
      pageInfo { endCursor hasNextPage }
    }
  }
}`;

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
        twin.all(DOCUMENT, { since, namespace, node, causes }, ({ cluster }: Answer) => cluster.evictionCascades),
      invocation.operands,
    );
    if (cascades.length === 0 && output === 'table') remark('No eviction cascades.');
    await printResult(output, cascades, (all) => all.map(describe).join('\n\n'));
  },
});

export default command;
