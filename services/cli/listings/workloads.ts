import { workloadName } from '../../kube/index.js';
import { type Action, defineCommand } from '../command.js';
import { NAMESPACE, READING_OPTIONS, withTwin } from '../reading.js';
import { fetchListing, MOMENT_FIELDS, PAGE_INFO, printListing } from './listing.js';

const WORKLOADS = `query ($cluster: String, $at: At, $namespace: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    ${MOMENT_FIELDS}
    page: workloads(namespace: $namespace, first: 5000, after: $after) {
      items { kind namespace name desired ready }
      ${PAGE_INFO}
    }
  }
}`;

interface ListedWorkload {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly desired: number | null;
  readonly ready: number;
}

export const workloads: Action = defineCommand({
  description: "List workloads: the top of each pod's chain of controllers.",
  aliases: ['workload'],
  options: { namespace: NAMESPACE, ...READING_OPTIONS },
  examples: { "A namespace's workloads an hour ago": 'twin get workloads -n shop --at 1h' },
  async run(invocation): Promise<void> {
    const { namespace, output } = invocation.options;
    const listing = await withTwin(invocation, (twin) => fetchListing<ListedWorkload>(twin, WORKLOADS, { namespace }));
    await printListing(output, listing, 'workloads', {
      NAMESPACE: (workload) => workload.namespace,
      NAME: workloadName,
      READY: ({ ready, desired }) => (desired === null ? ready : `${ready}/${desired}`),
    });
  },
});
