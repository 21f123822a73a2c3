import { z } from 'zod';
import { InputError } from '../../kube/index.js';
import { MOST_ITEMS } from './text.js';

type Given<Shape extends z.ZodRawShape> = z.infer<z.ZodObject<Shape>>;

/** A field of `Cluster`, and the variables that it declares beyond `$cluster` and `$at`. */
export interface Field {
  readonly declares: string;
  readonly selection: string;
}

/** A tool that is one GraphQL query. Its arguments are the query's variables, unless `variables` makes others. */
export interface QueryTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  readonly description: string;
  readonly input: Shape;
  field(given: Given<Shape>): Field;
  variables?(given: Given<Shape>): object;
}

function tool<Shape extends z.ZodRawShape>(definition: QueryTool<Shape>): QueryTool {
  return definition as unknown as QueryTool;
}

export const moment = (meaning: string): z.ZodType<string | number | undefined> =>
  z
    .union([z.string(), z.number()])
    .optional()
    .describe(`${meaning} An RFC 3339 time, a while ago such as "10m", or a sequence.`);
export const kind = z.string().describe('As kubectl spells it: deploy, svc, pod, certificates.cert-manager.io.');
export const namespace = z.string().optional().describe('Only this namespace.');
const since = moment('From this moment on.');
const podName = z.strictObject({ namespace: z.string(), name: z.string() });

const REF = '{ kind group namespace name }';
const POD = '{ namespace name }';
const EDIT = `{ sequence time type subject ${REF} summary actor user }`;
const OBSTACLE = `{ subject ${REF} reason }`;

const step = z
  .strictObject({
    cordon: z.string().describe('A node.'),
    uncordon: z.string().describe('A node.'),
    drain: z.string().describe('A node.'),
    forceDrain: z.string().describe('A node; ownerless and emptyDir pods go too.'),
    removeNode: z.string().describe('A node.'),
    loseNodes: z.string().describe('A label selector of the nodes that fail, as topology.kubernetes.io/zone=a.'),
    addNode: z.strictObject({ name: z.string(), like: z.string().describe('The node to copy.') }),
    evict: podName,
    forceDelete: podName,
    scale: z.strictObject({ namespace: z.string(), workload: z.string(), replicas: z.int() }),
    grow: z.strictObject({ pod: podName, memory: z.string().describe('As 2Gi or +500Mi.') }),
    apply: z.looseObject({}).describe('A manifest or a List.'),
  })
  .partial()
  .describe('Exactly one of these.');

const PLAN = `{ caveats downtime ${OBSTACLE} lostWork ${OBSTACLE} unresolved ${OBSTACLE} emptied actions { wave summary } }`;
const PLANS = {
  drain: {
    declares: '$nodes: [String!], $selector: String',
    selection: `drainPlan(nodes: $nodes, selector: $selector) ${PLAN}`,
  },
  rebalance: {
    declares: '$namespace: String, $maxLoad: Float',
    selection: `rebalancePlan(options: { namespace: $namespace, maxLoad: $maxLoad }) ${PLAN}`,
  },
  consolidate: {
    declares: '$selector: String, $maxLoad: Float',
    selection: `consolidationPlan(options: { selector: $selector, maxLoad: $maxLoad }) ${PLAN}`,
  },
} as const;

export const QUERY_TOOLS: Readonly<Record<string, QueryTool>> = {
  diagnose: tool({
    description:
      'Say whether one object has what it wants and, if not, why, since when, and which edit probably caused it. Start here.',
    input: {
      kind,
      namespace: z.string().optional().describe('Absent for a kind without namespaces.'),
      name: z.string(),
    },
    field: () => ({
      declares: '$kind: String!, $namespace: String, $name: String!',
      selection: `diagnosis(kind: $kind, namespace: $namespace, name: $name) {
        subject ${REF} verdict summary since remedy chain { time subject ${REF} summary } suspects { reason edit ${EDIT} }
        checked recentEdits ${EDIT} caveats
      }`,
    }),
  }),
  findings: tool({
    description:
      'List what is wrong, worst first. Findings wait for thresholds, so none does not mean healthy: use diagnose for one object.',
    input: {
      namespace,
      since: moment('Also those resolved after this moment.'),
      minSeverity: z.enum(['INFO', 'WARNING', 'CRITICAL']).optional(),
    },
    field: () => ({
      declares: '$namespace: String, $since: At, $minSeverity: Severity',
      selection: `findings(namespace: $namespace, since: $since, minSeverity: $minSeverity, first: ${MOST_ITEMS}) {
        totalCount items { id severity kind subject ${REF} summary remedy since resolvedAt caveats }
      }`,
    }),
  }),
  edits: tool({
    description: 'List what people and pipelines created, changed and deleted, newest first.',
    input: { namespace, kind: kind.optional(), name: z.string().optional(), since },
    field: () => ({
      declares: '$filter: ChangeFilter, $since: At',
      selection: `edits(filter: $filter, since: $since, first: ${MOST_ITEMS}) { totalCount items ${EDIT} }`,
    }),
    variables: ({ namespace, kind, name }) => ({ filter: { namespace, name, kinds: kind && [kind] } }),
  }),
  cascades: tool({
    description: 'List evictions by root cause, with the culprit and the outages that followed.',
    input: { namespace, node: z.string().optional(), since },
    field: () => ({
      declares: '$namespace: String, $node: String, $since: At',
      selection: `evictionCascades(namespace: $namespace, node: $node, since: $since, first: ${MOST_ITEMS}) {
        totalCount items { cause nodeNames startedAt endedAt summary culprit ${POD} outages { summary } caveats }
      }`,
    }),
  }),
  spread: tool({
    description:
      "Show how a workload's pods are spread over nodes or zones, and when they were all in one place or all down.",
    input: {
      namespace: z.string(),
      workload: z.string().optional().describe('As deploy/web. Give this, service or selector.'),
      service: z.string().optional(),
      selector: z.string().optional(),
      topologyKey: z.string().optional().describe('A node label. Default: kubernetes.io/hostname.'),
      since,
    },
    field: () => ({
      declares: '$of: PodGroup!, $topologyKey: String, $since: At',
      selection: `spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) { outages { summary } concentrations { domain from to } caveats }
        spread(of: $of, topologyKey: $topologyKey) { topologyKey pods ready skew domains { name pods ready eligible } }`,
    }),
    variables: ({ namespace, workload, service, selector }) => ({ of: { namespace, workload, service, selector } }),
  }),
  what_if: tool({
    description:
      'Simulate drains, failures, scaling, new nodes or a manifest, one step after another. Nothing is changed.',
    input: { steps: z.array(step).min(1) },
    field: () => ({
      declares: '$steps: [Step!]!',
      selection: `whatIf(steps: $steps) { caveats steps {
        summary outages ${REF} blocked ${OBSTACLE} lostWork ${OBSTACLE} rollouts { summary }
        unschedulable { pod ${POD} reason } moves { pod ${POD} from to certain }
      } }`,
    }),
  }),
  plan: tool({
    description:
      'Plan pod moves: to drain nodes, to rebalance, or to give up nodes. Only a person can apply a plan, with the twin command.',
    input: {
      goal: z.enum(['drain', 'rebalance', 'consolidate']),
      nodes: z.array(z.string()).optional().describe('For drain.'),
      selector: z.string().optional().describe('Of nodes, for drain and consolidate.'),
      namespace: z.string().optional().describe('For rebalance.'),
      maxLoad: z
        .number()
        .optional()
        .describe('For rebalance and consolidate: the share that a node may carry. Default: 0.8.'),
    },
    field({ goal, nodes, selector, namespace, maxLoad }): Field {
      const plan = PLANS[goal];
      for (const [name, value] of Object.entries({ nodes, selector, namespace, maxLoad }))
        if (value !== undefined && !plan.declares.includes(`$${name}:`))
          throw new InputError(`The goal "${goal}" takes no "${name}".`);
      return plan;
    },
  }),
  postmortem: tool({
    description: 'Write up what happened between "since" and "at", in Markdown: impact, root cause and timeline.',
    input: {
      namespace,
      since,
      finding: z.string().optional().describe('Only the incident of the finding with this id.'),
    },
    field: () => ({
      declares: '$namespace: String, $since: At, $finding: ID',
      selection: 'postmortem(namespace: $namespace, since: $since, finding: $finding)',
    }),
  }),
};
