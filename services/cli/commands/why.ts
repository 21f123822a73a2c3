import { HOUR_MS, InputError, isoOf, kindNamed, listOf } from '../../kube/index.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { FINDING_FIELDS, fetchFindings, fetchPosition, type Named, type ToldFinding } from '../finding-report.js';
import { option, toggle } from '../option.js';
import { printResult } from '../output.js';
import { type Moment, text } from '../parsers.js';
import { FILE_OPTIONS, READING_OPTIONS, SINCE, withTwin } from '../reading.js';
import { type Explanation, explanationText, type ToldPod } from '../why-report.js';

const LOOK_BACK_MS = HOUR_MS;

const POD_FIELDS = 'fragment Judged on Pod { namespace name nodeName status health restarts evidence { summary } }';

const SEARCH = `query ($cluster: String, $at: At, $namespace: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    workloads(namespace: $namespace, first: 5000, after: $after) {
      items { kind namespace name }
      pageInfo { endCursor hasNextPage }
    }
  }
}`;

const WORKLOAD = `query ($cluster: String, $at: At, $since: At, $namespace: String!, $name: String!) {
  cluster(name: $cluster, at: $at) {
    workload(namespace: $namespace, name: $name) {
      kind namespace name desired ready
      pods(first: 10000) { items { ...Judged } }
      findings(since: $since) { ...Told }
      outages(since: $since) { from to seconds cause summary }
    }
  }
}
${POD_FIELDS}
${FINDING_FIELDS}`;

const EDITS = `query ($cluster: String, $at: At, $since: At, $filter: ChangeFilter) {
  cluster(name: $cluster, at: $at) {
    changes(since: $since, filter: $filter, newestFirst: true, first: 200) { items { sequence time type summary actor listed patch } }
  }
}`;

const NODE = `query ($cluster: String, $at: At, $name: String!) {
  cluster(name: $cluster, at: $at) { node(name: $name) { name pods(first: 1000) { items { ...Judged } } } }
}
${POD_FIELDS}`;

const POD = `query ($cluster: String, $at: At, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) {
    pastPods(namespace: $namespace, name: $name, first: 20) { items { ...Judged workload { kind name } } }
  }
}
${POD_FIELDS}`;

const NAMESAKES = `query ($cluster: String, $at: At, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) { node(name: $name) { name } pastPods(namespace: $namespace, name: $name) { totalCount } }
}`;

interface Question {
  readonly namespace?: string;
  readonly since: Moment;
}

type Answer = Omit<Explanation, 'cluster' | 'time' | 'since'>;
type Pods = { readonly items: readonly ToldPod[] };
type InCluster<Fields> = { readonly cluster: Fields };
type WorkloadAnswer = Named & Pick<Answer, 'desired' | 'ready' | 'findings' | 'outages'> & { readonly pods: Pods };
type Edit = Answer['edits'][number] & {
  readonly type: string;
  readonly listed: boolean;
  readonly patch: { path: string }[] | null;
};

function onlyNamespace(spelling: string, namespaces: readonly string[]): string | undefined {
  const distinct = [...new Set(namespaces)];
  if (distinct.length <= 1) return distinct[0];
  throw new InputError(`"${spelling}" exists in the namespaces ${listOf(distinct, 10)}. Choose one with -n.`);
}

async function workloadsIn(twin: Client, namespace: string | undefined): Promise<Named[]> {
  type Page = InCluster<{
    workloads: { items: Named[]; pageInfo: { endCursor: string | null; hasNextPage: boolean } };
  }>;
  return twin.all<Page, Named>(SEARCH, { namespace }, ({ cluster }) => cluster.workloads);
}

async function notFound(twin: Client, spelling: string, namespace: string | undefined): Promise<InputError> {
  const name = spelling.split('/').at(-1) ?? '';
  const all = await workloadsIn(twin, namespace);
  const near = all.filter((each) => each.name.includes(name) || name.includes(each.name));
  const names = (near.length > 0 ? near : all).map(
    (each) => `${each.kind.toLowerCase()}/${each.name}${namespace ? '' : ` (-n ${each.namespace})`}`,
  );
  const hint =
    names.length > 0 ? `There ${names.length === 1 ? 'is' : 'are'} ${listOf(names, 8)}.` : 'There are no workloads.';
  return new InputError(
    `No workload "${spelling}"${namespace ? ` in namespace "${namespace}"` : ''} at this position. ${hint} For one that was deleted, go back with --at.`,
  );
}

/** What people and pipelines did to it. Its controller's reports of status are left out. */
async function editsOf(twin: Client, { kind, namespace, name }: Named, since: Moment): Promise<Answer['edits']> {
  const filter = { kinds: [kind], namespace, name };
  const { cluster } = await twin.query<InCluster<{ changes: { items: Edit[] } }>>(EDITS, { since, filter });
  return cluster.changes.items
    .filter(({ type, listed, patch }) =>
      type === 'ADDED' ? !listed : patch?.some(({ path }) => path.startsWith('/spec/')),
    )
    .map(({ sequence, time, summary, actor }) => ({ sequence, time, summary, actor }))
    .reverse();
}

async function explainWorkload(twin: Client, spelling: string, { namespace: given, since }: Question): Promise<Answer> {
  const [name, word] = spelling.split('/').reverse();
  const kind = word && kindNamed(word);
  const isMeant = (each: Named): boolean => each.name === name && (!kind || each.kind === kind);
  const namespace =
    given ??
    onlyNamespace(
      spelling,
      (await workloadsIn(twin, undefined)).filter(isMeant).map((each) => each.namespace ?? ''),
    );
  const answer = await twin.query<InCluster<{ workload: WorkloadAnswer | null }>>(WORKLOAD, {
    namespace: namespace ?? 'default',
    name: spelling,
    since,
  });
  const { workload } = answer.cluster;
  if (!workload) throw await notFound(twin, spelling, given);
  const { desired, ready, findings, outages, pods } = workload;
  const subject = { kind: workload.kind, namespace: workload.namespace, name: workload.name };
  return { subject, desired, ready, findings, outages, pods: pods.items, edits: await editsOf(twin, subject, since) };
}

/** The findings about an object, and all that they cause or are caused by. */
async function explainObject(twin: Client, subject: Named, pods: readonly ToldPod[], since: Moment): Promise<Answer> {
  const all = await fetchFindings(twin, { since, namespace: subject.namespace ?? undefined });
  const isSubject = ({ kind, namespace, name }: Named): boolean =>
    kind === subject.kind && namespace === subject.namespace && name === subject.name;
  const own = new Set<ToldFinding>(
    all.filter((each) => each.kind === 'BLIND' || [each.subject, ...each.related].some(isSubject)),
  );
  for (const { id, causedBy } of own)
    for (const other of all)
      if (other.id === causedBy?.id || (subject.kind === 'Node' && other.causedBy?.id === id)) own.add(other);
  return { subject, findings: all.filter((each) => own.has(each)), outages: [], pods, edits: [] };
}

async function explainNode(twin: Client, name: string, { since }: Question): Promise<Answer> {
  const { node } = (await twin.query<InCluster<{ node: { pods: Pods } | null }>>(NODE, { name })).cluster;
  if (!node)
    throw new InputError(
      `No node "${name}" at this position. "twin get nodes" lists them, and --at goes back to one that was deleted.`,
    );
  return explainObject(twin, { kind: 'Node', namespace: null, name }, node.pods.items, since);
}

async function explainPod(twin: Client, name: string, question: Question): Promise<Answer> {
  type Found = InCluster<{ pastPods: { items: (ToldPod & { workload: Named | null })[] } }>;
  const { items } = (await twin.query<Found>(POD, { namespace: question.namespace, name })).cluster.pastPods;
  const namespace = onlyNamespace(
    `pod/${name}`,
    items.map((pod) => pod.namespace),
  );
  const pod = items.at(-1);
  if (!pod || !namespace) throw new InputError(`No pod "${name}" in the log. "twin get pods" lists those that exist.`);
  if (pod.workload)
    return explainWorkload(twin, `${pod.workload.kind}/${pod.workload.name}`, { ...question, namespace });
  return explainObject(twin, { kind: 'Pod', namespace, name }, [pod], question.since);
}

/** A name pasted from a page may be that of a node or a pod, though a workload comes first. */
async function explainName(twin: Client, name: string, question: Question): Promise<Answer> {
  if ((await workloadsIn(twin, question.namespace)).some((each) => each.name === name))
    return explainWorkload(twin, name, question);
  type Found = InCluster<{ node: unknown; pastPods: { totalCount: number } }>;
  const { cluster } = await twin.query<Found>(NAMESAKES, { namespace: question.namespace, name });
  if (cluster.node) return explainNode(twin, name, question);
  return cluster.pastPods.totalCount > 0 ? explainPod(twin, name, question) : explainWorkload(twin, name, question);
}

async function explain(twin: Client, spelling: string, question: Question): Promise<Answer> {
  const [word = '', name] = spelling.split('/');
  if (name === undefined) return explainName(twin, word, question);
  const kind = kindNamed(word);
  if (kind === 'Node') return explainNode(twin, name, question);
  return kind === 'Pod' ? explainPod(twin, name, question) : explainWorkload(twin, spelling, question);
}

const command: Command = defineCommand({
  description: 'Say what is wrong with a workload, a pod or a node, since when, and because of what.',
  operands: {
    '<subject>': 'as deploy/web, sts/db, pod/web-1, node/node-3, or the name of a workload alone',
    '[paths...]': 'dumps or recordings to answer from, with no data folder',
  },
  options: {
    namespace: option('-n, --namespace <name>', 'needed only where several namespaces have that name', text),
    since: { ...SINCE, description: 'how far to look back, spelt as --at; else an hour' },
    verbose: toggle('--verbose', 'show every finding and pod, with remedies, evidence and ids'),
    ...READING_OPTIONS,
    ...FILE_OPTIONS,
  },
  examples: {
    'Answer the page': 'twin why deploy/checkout',
    'As it looked when the page came': 'twin why deploy/checkout -n shop --at 2026-03-01T03:12:00Z',
    'A node, with the evidence': 'twin why node/node-2 --verbose',
  },
  async run(invocation): Promise<void> {
    const { options, operands } = invocation;
    const [spelling = '', ...paths] = operands;
    const ask = async (twin: Client): Promise<void> => {
      const { name: cluster, time } = await fetchPosition(twin);
      const since = options.since ?? { time: isoOf(Date.parse(time) - LOOK_BACK_MS) };
      const answer = await explain(twin, spelling, { namespace: options.namespace, since });
      await printResult(options.output, { cluster, time, since, ...answer }, (each) =>
        explanationText(each, options.verbose),
      );
    };
    await withTwin(invocation, ask, paths);
  },
});

export default command;
