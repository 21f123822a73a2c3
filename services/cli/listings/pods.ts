import { NODE } from '../change-list.js';
import { type Action, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { type ListedPodFragment, PastPodsDocument, PodsDocument } from '../generated/operations.js';
import { option } from '../option.js';
import { choice, commaSeparated } from '../parsers.js';
import { NAMESPACE, READING_OPTIONS, SELECTOR, SINCE, withTwin } from '../reading.js';
import { KUBECTL_OPTIONS, listKinds } from './any-kind.js';
import { ALL_NAMESPACES, ageAt, fetchListing, onlyNamed, printListing } from './listing.js';

const HEALTHS = [
  'SERVING',
  'PENDING',
  'STARTING',
  'UNREADY',
  'CRASHING',
  'OOM_KILLED',
  'DOUBTFUL',
  'TERMINATING',
  'SUCCEEDED',
  'FAILED',
] as const;

export const pods: Action = defineCommand({
  description:
    "List pods, of every namespace unless -n names one. STATUS is kubectl's; HEALTH is what the evidence says.",
  aliases: ['pod', 'po'],
  operands: { '[names...]': 'only these pods' },
  options: {
    namespace: NAMESPACE,
    allNamespaces: ALL_NAMESPACES,
    selector: SELECTOR,
    node: NODE,
    health: option('--health <healths>', 'only these, as doubtful,crashing', commaSeparated(choice(HEALTHS))),
    since: { ...SINCE, description: 'also the pods that were deleted after this moment, as last seen' },
    ...READING_OPTIONS,
    ...KUBECTL_OPTIONS,
  },
  examples: {
    'What ran on a node ten minutes ago': 'twin get pods --node node-3 --at 10m',
    'Pods that look fine to kubectl, and are not': 'twin get pods --health doubtful',
    "A day's pods, deleted ones too": 'twin get pods -n shop -l app=web --since 24h',
  },
  async run(invocation): Promise<void> {
    const { since, selector, node, health, output, allNamespaces } = invocation.options;
    const namespace = allNamespaces ? undefined : invocation.options.namespace;
    if (output === 'wide' || invocation.options.watch) {
      if (since || health) throw new UsageError('--since and --health do not go with -o wide or --watch.');
      const request = { ...invocation.options, namespace, fieldSelector: node && `spec.nodeName=${node}` };
      return withTwin(invocation, (twin) => listKinds(twin, ['pods', ...invocation.operands], request));
    }
    const { items, moment } = await withTwin(invocation, (twin) =>
      since
        ? fetchListing(twin, PastPodsDocument, { since, namespace, selector, node })
        : fetchListing(twin, PodsDocument, { health, namespace, selector, node }),
    );
    const listing = { items: items.filter((pod) => health?.includes(pod.health) ?? true), moment };
    await printListing(output, onlyNamed(listing, invocation.operands, 'pod'), 'pods', {
      ...(namespace === undefined && { NAMESPACE: (pod: ListedPodFragment) => pod.namespace }),
      NAME: (pod) => pod.name,
      READY: (pod) => pod.ready,
      STATUS: (pod) => pod.status,
      HEALTH: (pod) => (pod.deletedAt ? undefined : pod.health),
      RESTARTS: (pod) => pod.restarts,
      AGE: (pod) => ageAt(moment, pod.createdAt),
      NODE: (pod) => pod.nodeName,
      ...(since && { DELETED: (pod: ListedPodFragment) => pod.deletedAt }),
    });
  },
});
