import { existsSync } from 'node:fs';
import { HOUR_MS, InputError, isoOf } from '../../kube/index.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { fetchPosition } from '../finding-report.js';
import {
  type NamedFragment,
  type ToldPodFragment,
  WhyBarePodDocument,
  WhyDocument,
  WhyEditsDocument,
  WhyNamespaceDocument,
  WhyNodePodsDocument,
} from '../generated/operations.js';
import { option, toggle, type Values } from '../option.js';
import { printResult } from '../output.js';
import { text } from '../parsers.js';
import { FILE_OPTIONS, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { explanationText, namespaceText, type WhyAnswer } from '../why-report.js';

const OPTIONS = {
  namespace: option(
    '-n, --namespace <name>',
    'needed with no subject, or where several namespaces have that name',
    text,
  ),
  since: { ...SINCE, description: 'how far to look back for findings and outages, spelt as --at; else an hour' },
  verbose: toggle('--verbose', 'show every suspect, edit, finding and pod, with evidence and ids'),
  ...READING_OPTIONS,
  ...FILE_OPTIONS,
} as const;
type Options = Values<typeof OPTIONS>;

/** Of a subject that is no workload and has none. */
async function podsOf(twin: Client, { kind, namespace, name }: NamedFragment): Promise<readonly ToldPodFragment[]> {
  if (kind === 'Node') return (await twin.query(WhyNodePodsDocument, { name })).cluster.node?.pods.items ?? [];
  return kind === 'Pod'
    ? (await twin.query(WhyBarePodDocument, { namespace, name })).cluster.pastPods.items.slice(-1)
    : [];
}

async function explain(twin: Client, spelling: string, options: Options): Promise<WhyAnswer> {
  const { name: cluster, time } = await fetchPosition(twin);
  const since = options.since ?? { time: isoOf(Date.parse(time) - HOUR_MS) };
  const slash = spelling.indexOf('/');
  const asked = {
    kind: spelling.slice(0, Math.max(slash, 0)),
    name: spelling.slice(slash + 1),
    namespace: options.namespace,
  };
  const { findings, workload, ...diagnosis } = (await twin.query(WhyDocument, { ...asked, since })).cluster.diagnosis;
  const { kind, namespace, name } = workload ?? diagnosis.subject;
  const subject = { kind, namespace, name };
  const told = { cluster, time, since, subject, diagnosis, findings };
  if (!workload) return { ...told, outages: [], pods: await podsOf(twin, subject), edits: [] };
  const { desired, ready, outages, pods } = workload;
  const isRecorded = desired !== null && !diagnosis.subject.group;
  const edited = isRecorded
    ? await twin.query(WhyEditsDocument, { since, filter: { kinds: [kind], namespace, name } })
    : undefined;
  return { ...told, desired, ready, outages, pods: pods.items, edits: edited?.cluster.edits.items.toReversed() ?? [] };
}

async function reportNamespace(twin: Client, namespace: string, options: Options): Promise<void> {
  const explanation = await explain(twin, `namespace/${namespace}`, options);
  const failing = await twin.all(WhyNamespaceDocument, { namespace }, ({ cluster }) => cluster.diagnoses);
  await printResult(options.output, { ...explanation, failing }, () =>
    namespaceText(explanation, failing, options.verbose),
  );
}

const command: Command = defineCommand({
  description: 'Say how any object is doing, since when, because of what, and which edit is to blame.',
  operands: {
    '[subject]': 'as deploy/web, svc/web, pod/web-1, node/node-3, or a name alone; without one, all that fails in -n',
    '[paths...]': 'dumps or recordings to answer from, with no data folder',
  },
  options: OPTIONS,
  examples: {
    'Answer the page': 'twin why deploy/checkout',
    'As it looked when the page came': 'twin why deploy/checkout -n shop --at 2026-03-01T03:12:00Z',
    'All that is failing in a namespace': 'twin why -n shop',
    'A node, with the evidence': 'twin why node/node-2 --verbose',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const [first, ...rest] = operands;
    const { namespace } = options;
    // A folder in the working directory may well be named after a workload, so alone it is taken for a subject.
    const isPath =
      first === '-' || (first !== undefined && /[./]/.test(first) && existsSync(first) && !/^\w+\/[-\w]+$/.test(first));
    if (first !== undefined && !(isPath && namespace)) {
      if (isPath && rest.length === 0)
        throw new InputError(`Name a subject before "${first}", as deploy/web, or a namespace with -n.`);
      const report = async (twin: Client): Promise<void> =>
        printResult(options.output, await explain(twin, first, options), (each) =>
          explanationText(each, options.verbose),
        );
      return withTwin(invocation, report, rest);
    }
    if (!namespace) throw new InputError('Name a subject, as deploy/web, or a namespace with -n.');
    await withTwin(invocation, (twin) => reportNamespace(twin, namespace, options), operands);
  },
});

export default command;
