import { KubernetesClient, type Listed, linesOf, type Wanted } from '../../api/index.js';
import { groupBy, InputError } from '../../kube/index.js';
import type { Client } from '../client/client.js';
import { UsageError } from '../exit.js';
import { kubernetesAddressOf, SPEED } from '../kubernetes-address.js';
import { option, setting, toggle, type Values } from '../option.js';
import { print, printEvent, printResult, remark, warn } from '../output.js';
import { choice, type Moment } from '../parsers.js';
import { aligned } from '../terminal.js';
import { remarkIfPast } from './listing.js';

/** What turns a listing into kubectl's. */
export const KUBECTL_OPTIONS = {
  output: setting(
    option(
      '-o, --output <format>',
      "table, wide (all of kubectl's columns), json or yaml",
      choice(['table', 'wide', 'json', 'yaml']),
      'table',
    ),
  ),
  watch: toggle('-w, --watch', "go on with each change, in kubectl's columns; with --at, replay from then"),
  speed: SPEED,
} as const;

export interface Request extends Values<typeof KUBECTL_OPTIONS>, Pick<Wanted, 'namespace' | 'fieldSelector'> {
  readonly at?: Moment;
  readonly selector?: string;
}

/** `deploy web api`, `deploy,svc` or `deploy/web svc/web`. */
function namingIn(operands: readonly string[]): [spelling: string, names: readonly string[]][] {
  const [first = '', ...names] = operands;
  if (!operands.some((word) => word.includes('/'))) return [[first, names]];
  return operands.map((word) => {
    const [, spelling, name] = /^([^/]+)\/([^/]+)$/.exec(word) ?? [];
    if (spelling && name) return [spelling, [name]];
    throw new UsageError(`Write "deploy web api" or "deploy/web deploy/api". "${word}" does not fit.`);
  });
}

interface Section {
  readonly wanted: Wanted;
  readonly listed: Listed;
}

function isEmpty({ listed: { rows, items } }: Section): boolean {
  return (rows ?? items ?? []).length === 0;
}

/** One table for each kind, under its name where there are several. */
function tablesOf(sections: readonly Section[], isWide: boolean): string {
  const byKind = groupBy(sections, ({ wanted: { kind } }) => [kind.plural, kind.group].filter(Boolean).join('.'));
  const tables = [...byKind].flatMap(([name, parts]) => {
    const lines = parts.flatMap(({ wanted, listed }, index) =>
      linesOf(wanted, listed, isWide).slice(index > 0 ? 1 : 0),
    );
    return lines.length > 1 ? `${byKind.size > 1 ? `# ${name}\n` : ''}${aligned(lines).join('\n')}` : [];
  });
  return tables.join('\n\n');
}

async function follow(client: KubernetesClient, { wanted, listed }: Section, { output }: Request): Promise<void> {
  if (output === 'json' || output === 'yaml') {
    for (const item of listed.items ?? []) await printEvent(output, item, String);
    for await (const object of client.watch(wanted, listed)) await printEvent(output, object, String);
    return;
  }
  const lines = linesOf(wanted, listed, output === 'wide');
  await print(aligned(lines).join('\n'));
  const longer = (a: readonly string[], b: readonly string[]): string[] =>
    a.map((cell, column) => (cell.length > (b[column]?.length ?? 0) ? cell : (b[column] ?? '')));
  let widest = lines.reduce(longer);
  for await (const table of client.watch(wanted, listed)) {
    const [, row = []] = linesOf(wanted, table, output === 'wide');
    widest = longer(widest, row);
    await print(aligned([widest, row])[1] ?? '');
  }
}

/** Lists through the twin's Kubernetes API, so the columns are the ones that kubectl gets. */
export async function listKinds(twin: Client, operands: readonly string[], request: Request): Promise<void> {
  const { output, watch, at, namespace, selector: labelSelector, fieldSelector } = request;
  if (request.speed && !watch) throw new UsageError('--speed needs --watch.');
  const address = await kubernetesAddressOf(twin, { at, speed: request.speed ?? (watch && at ? 1 : undefined) });
  const client = new KubernetesClient(await twin.transport.kubernetes(), address.basePath);
  const asTable = output === 'table' || output === 'wide';
  const sections: Section[] = [];
  for (const [spelling, names] of namingIn(operands))
    for (const kind of await client.kinds(spelling))
      for (const name of names.length > 0 ? names : [undefined]) {
        const wanted = { kind, namespace, name, labelSelector, fieldSelector, asTable };
        sections.push({ wanted, listed: await client.list(wanted) });
      }
  if (asTable) remarkIfPast(address.cluster, address.time);
  for (const warning of client.warnings) warn(warning);
  if (watch && sections.length > 1) throw new UsageError('--watch follows one kind, or one object.');
  if (watch) return follow(client, sections[0] as Section, request);

  const missing = sections.find((section) => section.wanted.name && isEmpty(section))?.wanted;
  if (missing)
    throw new InputError(
      `No ${missing.kind.kind} "${missing.name}" in cluster "${address.cluster}" at ${address.time}.`,
    );
  if (!asTable)
    return printResult(
      output,
      { apiVersion: 'v1', kind: 'List', items: sections.flatMap(({ listed }) => listed.items) },
      String,
    );
  if (sections.every(isEmpty)) return remark('No resources found.');
  await print(tablesOf(sections, output === 'wide'));
}
