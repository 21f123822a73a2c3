import { workloadName } from '../../kube/index.js';
import { type Action, defineCommand } from '../command.js';
import { WorkloadsDocument } from '../generated/operations.js';
import { NAMESPACE, READING_OPTIONS, withTwin } from '../reading.js';
import { fetchListing, printListing } from './listing.js';

export const workloads: Action = defineCommand({
  description: "List workloads: the top of each pod's chain of controllers.",
  aliases: ['workload'],
  options: { namespace: NAMESPACE, ...READING_OPTIONS },
  examples: { "A namespace's workloads an hour ago": 'twin get workloads -n shop --at 1h' },
  async run(invocation): Promise<void> {
    const { namespace, output } = invocation.options;
    const listing = await withTwin(invocation, (twin) => fetchListing(twin, WorkloadsDocument, { namespace }));
    await printListing(output, listing, 'workloads', {
      NAMESPACE: (workload) => workload.namespace,
      NAME: workloadName,
      READY: ({ ready, desired }) => (desired === null ? ready : `${ready}/${desired}`),
    });
  },
});
