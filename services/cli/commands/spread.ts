import type { PodGroup } from '../../analysis/index.js';
import {
  countOf,
  formatDuration,
  formatPercent,
  formatTime,
  HOSTNAME_LABEL,
  kindNamed,
  labelValue,
  REGION_LABEL,
  ZONE_LABEL,
} from '../../kube/index.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import {
  SpreadNowDocument,
  type SpreadNowQuery,
  SpreadPastDocument,
  type SpreadPastQuery,
  type SpreadPastQueryVariables,
  SpreadPointsDocument,
  type SpreadPointsQuery,
} from '../generated/operations.js';
import { option, toggle } from '../option.js';
import { printResult } from '../output.js';
import { text } from '../parsers.js';
import { NAMESPACE, READING_OPTIONS, SELECTOR, SINCE, withTwin } from '../reading.js';
import { table } from '../terminal.js';

type Point = SpreadPointsQuery['cluster']['spreadHistory']['points'][number];
type Past = SpreadPastQuery['cluster']['spreadHistory'] & { readonly points: readonly Point[] };

const SHORT_KEYS = { node: HOSTNAME_LABEL, zone: ZONE_LABEL, region: REGION_LABEL };
/** A point can list every domain, so a page holds fewer points on a large cluster. */
const DOMAINS_PER_PAGE = 100_000;
const MOST_POINTS_PER_PAGE = 10_000;
/** Past this many, empty domains are counted and not listed. */
const MOST_DOMAINS_SHOWN = 12;

function groupOf(operand: string | undefined, namespace: string, selector: string | undefined): PodGroup {
  if (operand === undefined) return { namespace, selector };
  if (selector !== undefined) throw new UsageError('Give a workload or a Service, or --selector, but not both.');
  const [, kind = '', name] = /^([^/]*)\/(.*)$/s.exec(operand) ?? [];
  return kindNamed(kind) === 'Service' ? { namespace, service: name } : { namespace, workload: operand };
}

function describeSpread(spread: SpreadNowQuery['cluster']['spread']): string {
  const { topologyKey, domains, pods, ready, skew, maxShare, podsOutsideDomains, caveats } = spread;
  const shown = domains.length > MOST_DOMAINS_SHOWN ? domains.filter((domain) => domain.pods > 0) : domains;
  const rows = table(shown, {
    DOMAIN: (domain) => domain.name,
    PODS: (domain) => domain.pods,
    READY: (domain) => domain.ready,
    ELIGIBLE: (domain) => domain.eligible,
  });
  const lines = shown.length > 0 ? [rows] : [];
  if (shown.length < domains.length) lines.push(`and ${countOf(domains.length - shown.length, 'empty domain')}`);
  const balance = maxShare > 0 ? ` Skew ${skew}; the fullest domain holds ${formatPercent(maxShare)}.` : '';
  const outside = podsOutsideDomains > 0 ? ` ${podsOutsideDomains} on nodes without the label ${topologyKey}.` : '';
  return [
    ...lines,
    ...(lines.length > 0 ? [''] : []),
    `${countOf(pods, 'pod')}, ${ready} ready.${balance}${outside}`,
    ...caveats.map((caveat) => `Caveat: ${caveat}`),
  ].join('\n');
}

function describePoints(all: readonly Point[]): string {
  // Nodes that come and go before the group exists are no part of its story.
  const points = all.slice(
    Math.max(
      all.findIndex(({ spread }) => spread.pods > 0),
      0,
    ),
  );
  const used = points.flatMap(({ spread: { domains = [] } }) =>
    domains.filter(({ pods }) => pods > 0 || domains.length <= MOST_DOMAINS_SHOWN),
  );
  const names = [...new Set(used.map(({ name }) => name))].sort();
  const isNarrow = names.length <= MOST_DOMAINS_SHOWN;
  const layout = ({ spread }: Point): string =>
    isNarrow
      ? names.map((name) => spread.domains?.find((domain) => domain.name === name)?.pods ?? '-').join('/')
      : `${spread.pods} in ${spread.occupiedDomains}, skew ${spread.skew}`;
  const rows = table(points, {
    TIME: ({ time }) => formatTime(Date.parse(time)),
    PODS: layout,
    READY: ({ spread }) => spread.ready,
    CAUSE: ({ cause }) => cause,
    CHANGE: ({ summary }) => summary,
  });
  return isNarrow && names.length > 0 ? `PODS is ${names.join('/')}\n\n${rows}` : rows;
}

function describePast({ points, concentrations, outages, caveats }: Past): string {
  const notes = [
    ...concentrations.map(({ domain, from, to }) => {
      const length = to ? `for ${formatDuration(Date.parse(to) - Date.parse(from))}` : 'and still are';
      return `Concentration: from ${formatTime(Date.parse(from))} all pods were in ${domain}, ${length}.`;
    }),
    ...outages.map(({ from, summary }) => `Outage: from ${formatTime(Date.parse(from))} ${summary}`),
    ...[...new Set([...caveats, ...outages.flatMap((outage) => outage.caveats)])].map((caveat) => `Caveat: ${caveat}`),
  ];
  return [describePoints(points), ...(notes.length > 0 ? ['', ...notes] : [])].join('\n');
}

/** A table of a wide spread shows no domains, so for it they are fetched only until it proves wide. */
async function pastOf(twin: Client, asked: SpreadPastQueryVariables, isForTable: boolean): Promise<Past> {
  const { cluster } = await twin.query(SpreadPastDocument, asked);
  const at = { sequence: cluster.sequence };
  const points: Point[] = [];
  for (let [first, withDomains] = [1, true]; ; ) {
    const variables = { ...asked, at, first, withDomains, afterSequence: points.at(-1)?.sequence };
    const page = (await twin.query(SpreadPointsDocument, variables)).cluster.spreadHistory.points;
    points.push(...page);
    if (page.length < first) return { points, ...cluster.spreadHistory };
    withDomains &&= !isForTable || page.every(({ spread }) => spread.occupiedDomains <= MOST_DOMAINS_SHOWN);
    const domains = page.at(-1)?.spread.domains?.length ?? 0;
    const fitting = Math.min(Math.ceil(DOMAINS_PER_PAGE / (domains + MOST_DOMAINS_SHOWN)), first * 30);
    first = withDomains ? fitting : MOST_POINTS_PER_PAGE;
  }
}

const command: Command = defineCommand({
  description:
    'Show how the pods of a workload, a Service, a selector or a namespace are spread over nodes or zones, and how ' +
    'they came to be.',
  operands: { '[group]': 'deploy/web, svc/web or a name alone; without it, the namespace or --selector' },
  options: {
    namespace: NAMESPACE,
    selector: SELECTOR,
    by: option('--by <key>', 'node, zone, region or any node label', text, 'node'),
    history: toggle('--history', 'show every change with its cause, concentrations and outages; --since implies it'),
    since: SINCE,
    ...READING_OPTIONS,
  },
  examples: {
    'Where the replicas are': 'twin spread deploy/checkout -n shop',
    'A Service by zone': 'twin spread svc/frontend -n web --by zone',
    'How they got there': 'twin spread deploy/checkout -n shop --history',
  },
  async run(invocation): Promise<void> {
    const { namespace = 'default', selector, by, history, since, output } = invocation.options;
    const asked = {
      of: groupOf(invocation.operands[0], namespace, selector),
      topologyKey: labelValue(SHORT_KEYS, by) ?? by,
    };
    await withTwin(invocation, async (twin) => {
      if (history || since)
        return printResult(output, await pastOf(twin, { ...asked, since }, output === 'table'), describePast);
      const { cluster } = await twin.query(SpreadNowDocument, asked);
      return printResult(output, cluster.spread, describeSpread);
    });
  },
});

export default command;
