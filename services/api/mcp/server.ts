import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { stringify } from 'yaml';
import { z } from 'zod';
import { type At, type Fields, InputError, listOf, parseMoment } from '../../kube/index.js';
import { basePathOf } from '../kubernetes/address.js';
import { KubernetesClient, linesOf } from '../kubernetes/client.js';
import type { KubernetesApi } from '../kubernetes/protocol.js';
import { FAULT_MESSAGE, type Question } from '../question.js';
import { MOST_ITEMS, type Report, reportOf, textOf } from './text.js';
import { type Field, kind, moment, namespace, QUERY_TOOLS } from './tools.js';

/** The tools know a twin only through its other two doors, so they can see and do no more than those allow. */
export interface McpSource {
  graphql(question: Question, abandoned: AbortSignal): Promise<string>;
  readonly kubernetes: KubernetesApi;
  onFault(error: unknown): void;
  /** For a call that names none. */
  readonly cluster?: string;
  readonly at?: At;
}

interface Call {
  readonly source: McpSource;
  readonly cluster?: string;
  readonly at?: At;
  readonly signal: AbortSignal;
}

const { name, version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8'));
const INSTRUCTIONS =
  'A read-only record of Kubernetes clusters. Every tool can be asked about a past moment, with "at". Pass on the caveats of an answer.';
const READ_ONLY = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false } as const;
const POSITION = {
  cluster: z.string().optional().describe('Needed where the twin has several; the error then lists them.'),
  at: moment('Default: the newest.'),
};
const GET = {
  kind,
  namespace,
  name: z.string().optional().describe('With it, the whole manifest; without it, a table.'),
  selector: z.string().optional().describe('Labels, as app=web.'),
  fieldSelector: z.string().optional().describe('As spec.nodeName=node-3, or involvedObject.name=web for events.'),
};

function momentIn(given: unknown): At | undefined {
  return given === undefined ? undefined : parseMoment(String(given));
}

/** The cluster's name, position and the field; and what makes any answer there doubtful. */
async function query(
  { source, cluster, at, signal }: Call,
  field?: Field,
  variables?: object,
): Promise<[Fields, caveats: string[]]> {
  const document = `query Mcp($cluster: String, $at: At, ${field?.declares ?? ''}) {
    cluster(name: $cluster, at: $at) { cluster: name time sequence coverage { gaps { from to kinds reason } } ${field?.selection ?? ''} }
  }`;
  const question = { query: document, operationName: 'Mcp', variables: { ...variables, cluster, at } };
  const { data, errors, extensions } = JSON.parse(await source.graphql(question, signal));
  if (errors) throw new InputError(errors.map(({ message }: Error) => message).join('\n'));
  const { coverage, ...answer } = data.cluster;
  const gaps = (coverage.gaps as { from: string; to: string | null; kinds: string[]; reason: string }[])
    .filter(({ to }) => to === null)
    .map(({ from, kinds, reason }) => `${listOf(kinds)}: not recorded since ${from} (${reason}).`);
  return [answer, [...(extensions?.blindSpots ?? []), ...gaps]];
}

async function get(call: Call, given: z.infer<z.ZodObject<typeof GET>>): Promise<Report> {
  const [{ cluster, time, sequence }] = await query(call);
  const position = call.at && 'time' in call.at ? call.at.time : call.at && Number(sequence);
  const client = new KubernetesClient(call.source.kubernetes, basePathOf(String(cluster), position), call.signal);
  const parts = [`cluster: ${cluster}\ntime: ${time}`];
  const cuts: string[] = [];
  for (const named of await client.kinds(given.kind)) {
    const wanted = {
      ...given,
      kind: named,
      labelSelector: given.selector,
      limit: 2 * MOST_ITEMS,
      asTable: !given.name,
    };
    const listed = await client.list(wanted);
    if (listed.metadata.continue) cuts.push(`There are more than ${wanted.limit} ${named.plural}.`);
    if ((listed.rows ?? listed.items)?.length === 0) parts.push(`No such ${named.plural}.`);
    else if (listed.items) parts.push(listed.items.map((item) => stringify(item, { lineWidth: 0 })).join('---\n'));
    else
      parts.push(
        [
          `${named.plural}:`,
          ...linesOf(wanted, listed, true).map((cells) => cells.join(' | ').replace(/\s+/g, ' ')),
        ].join('\n'),
      );
  }
  return { body: parts.join('\n\n'), caveats: [...client.warnings], cuts };
}

export function createMcpServer(source: McpSource): McpServer {
  const server = new McpServer({ name, version }, { instructions: INSTRUCTIONS });

  function offer(
    toolName: string,
    description: string,
    input: z.ZodRawShape,
    answer: (call: Call, given: Fields) => Promise<Report>,
  ): void {
    // Strict: an argument that was misspelt must not widen the question unnoticed.
    const inputSchema = z.strictObject({ ...input, ...POSITION });
    server.registerTool(
      toolName,
      { description, inputSchema, annotations: READ_ONLY },
      async (given, { signal }): Promise<CallToolResult> => {
        try {
          const call = {
            source,
            signal,
            cluster: given.cluster ?? source.cluster,
            at: momentIn(given.at) ?? source.at,
          };
          return { content: [{ type: 'text', text: textOf(await answer(call, given)) }] };
        } catch (error) {
          if (!(error instanceof InputError)) source.onFault(error);
          const body = error instanceof InputError ? error.message : FAULT_MESSAGE;
          return { isError: true, content: [{ type: 'text', text: textOf({ caveats: [], body }) }] };
        }
      },
    );
  }

  for (const [toolName, tool] of Object.entries(QUERY_TOOLS))
    offer(toolName, tool.description, tool.input, async (call, given) => {
      const variables = { ...given, ...tool.variables?.(given), since: momentIn(given.since) };
      const [answer, caveats] = await query(call, tool.field(given), variables);
      const report = reportOf(answer);
      return { ...report, caveats: [...caveats, ...report.caveats] };
    });
  offer(
    'get',
    "List objects of any recorded kind in kubectl's wide columns, or show one manifest.",
    GET,
    (call, given) => get(call, given as z.infer<z.ZodObject<typeof GET>>),
  );
  return server;
}
