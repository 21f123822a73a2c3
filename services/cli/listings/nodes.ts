import { formatPercent } from '../../kube/index.js';
import { type Action, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { type ListedNodeFragment, NodesDocument, PastNodesDocument } from '../generated/operations.js';
import { READING_OPTIONS, SELECTOR, SINCE, withTwin } from '../reading.js';
import { KUBECTL_OPTIONS, listKinds } from './any-kind.js';
import { fetchListing, onlyNamed, printListing } from './listing.js';

function statusOf({ ready, schedulable, pressures, deletedAt }: ListedNodeFragment): string {
  if (deletedAt) return 'Deleted';
  return [ready ? 'Ready' : 'NotReady', ...(schedulable ? [] : ['SchedulingDisabled']), ...pressures].join(',');
}

function shareOf(
  basis: 'requested' | 'usage',
  resource: 'cpuMillis' | 'memoryBytes',
): (node: ListedNodeFragment) => string | undefined {
  return ({ [basis]: amounts, allocatable }) =>
    amounts && allocatable[resource] > 0 ? formatPercent(amounts[resource] / allocatable[resource]) : undefined;
}

export const nodes: Action = defineCommand({
  description: 'List nodes, with what their pods request and, where it was measured, what they use.',
  aliases: ['node', 'no'],
  operands: { '[names...]': 'only these nodes' },
  options: {
    selector: SELECTOR,
    since: { ...SINCE, description: 'also the nodes that were deleted after this moment, as last seen' },
    ...READING_OPTIONS,
    ...KUBECTL_OPTIONS,
  },
  examples: {
    'The nodes at one moment': 'twin get nodes --at 2026-03-01T14:05:00Z',
    'Every node of the last week, reclaimed ones too': 'twin get nodes --since 7d',
  },
  async run(invocation): Promise<void> {
    const { since, selector, output } = invocation.options;
    if (output === 'wide' || invocation.options.watch) {
      if (since) throw new UsageError('--since does not go with -o wide or --watch.');
      return withTwin(invocation, (twin) => listKinds(twin, ['nodes', ...invocation.operands], invocation.options));
    }
    const listing = await withTwin(invocation, (twin) =>
      since
        ? fetchListing(twin, PastNodesDocument, { since, selector })
        : fetchListing(twin, NodesDocument, { selector }),
    );
    const isMeasured = listing.items.some(({ usage }) => usage);
    await printListing(output, onlyNamed(listing, invocation.operands, 'node'), 'nodes', {
      NAME: (node) => node.name,
      STATUS: statusOf,
      ZONE: (node) => node.zone,
      PODS: (node) => node.pods.totalCount,
      'CPU REQUESTED': shareOf('requested', 'cpuMillis'),
      'MEMORY REQUESTED': shareOf('requested', 'memoryBytes'),
      ...(isMeasured && { 'CPU USED': shareOf('usage', 'cpuMillis'), 'MEMORY USED': shareOf('usage', 'memoryBytes') }),
      ...(since && { DELETED: (node: ListedNodeFragment) => node.deletedAt }),
    });
  },
});
