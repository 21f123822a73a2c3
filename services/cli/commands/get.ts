import { type Command, defineCommand } from '../command.js';
import { KUBECTL_OPTIONS, listKinds } from '../listings/any-kind.js';
import { clusters } from '../listings/clusters.js';
import { ALL_NAMESPACES } from '../listings/listing.js';
import { nodes } from '../listings/nodes.js';
import { object } from '../listings/object.js';
import { pods } from '../listings/pods.js';
import { workloads } from '../listings/workloads.js';
import { option } from '../option.js';
import { text } from '../parsers.js';
import { NAMESPACE, READING_OPTIONS, SELECTOR, withTwin } from '../reading.js';

const anyKind = defineCommand({
  description: "List what a cluster holds now, or held at any moment: any recorded kind, in kubectl's columns.",
  operands: { '<kind>': 'as kubectl spells it: deploy, svc,ing, all or deploy/web', '[names...]': 'only these' },
  options: {
    namespace: NAMESPACE,
    allNamespaces: ALL_NAMESPACES,
    selector: SELECTOR,
    fieldSelector: option('--field-selector <selector>', 'only these fields, as type=Warning', text),
    ...READING_OPTIONS,
    ...KUBECTL_OPTIONS,
  },
  examples: {
    'The Deployments at 03:12, with their images': 'twin get deploy -n shop -o wide --at 03:12',
    'Warnings as they come': 'twin get events --field-selector type=Warning -w',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const namespace = options.allNamespaces ? undefined : options.namespace;
    await withTwin(invocation, (twin) => listKinds(twin, operands, { ...options, namespace }));
  },
});

const command: Command = { ...anyKind, commands: { nodes, pods, workloads, clusters, object } };

export default command;
