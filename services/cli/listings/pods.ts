import { NODE } from '../change-list.js';
import { type Action, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { option } from '../option.js';
import { choice, commaSeparated } from '../parsers.js';
import { NAMESPACE, READING_OPTIONS, SELECTOR, SINCE, withTwin } from '../reading.js';
import { KUBECTL_OPTIONS, listKinds } from './any-kind.js';
import { ALL_NAMESPACES, ageAt, fetchListing, MOMENT_FIELDS, onlyNamed, PAGE_INFO, printListing } from './listing.js';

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

function documentOf(withDeleted: boolean): string {
  return `query ($cluster: String, $at: At, ${withDeleted ? '$since: At' : '$health: [PodHealth!]'}, $namespace: String, $node: String, $selector: String, $after: String) {
    cluster(name: $cluster, at: $at) {
      ${MOMENT_FIELDS}
      page: ${withDeleted ? 'pastPods(since: $since' : 'pods(health: $health'}, namespace: $namespace, node: $node, selector: $selector, first: 5000, after: $after) {
        items {
          namespace name uid labels nodeName phase status health ready terminating restarts createdAt deletedAt
          requests { cpuMillis memoryBytes } usage { cpuMillis memoryBytes }
        }
        ${PAGE_INFO}
      }
    }
  }`;
}

interface ListedPod {
  readonly namespace: string;
  readonly name: string;
  readonly nodeName: string | null;
  readonly status: string;
  readonly health: (typeof HEALTHS)[number];
  readonly ready: boolean;
  readonly restarts: number;
  readonly createdAt: string | null;
  readonly deletedAt: string | null;
}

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
      fetchListing<ListedPod>(twin, documentOf(since !== undefined), { since, namespace, selector, node, health }),
    );
    const listing = { items: items.filter((pod) => health?.includes(pod.health) ?? true), moment };
    await printListing(output, onlyNamed(listing, invocation.operands, 'pod'), 'pods', {
      ...(namespace === undefined && { NAMESPACE: (pod: ListedPod) => pod.namespace }),
      NAME: (pod) => pod.name,
      READY: (pod) => pod.ready,
      STATUS: (pod) => pod.status,
      HEALTH: (pod) => (pod.deletedAt ? undefined : pod.health),
      RESTARTS: (pod) => pod.restarts,
      AGE: (pod) => ageAt(moment, pod.createdAt),
      NODE: (pod) => pod.nodeName,
      ...(since && { DELETED: (pod: ListedPod) => pod.deletedAt }),
    });
  },
});
