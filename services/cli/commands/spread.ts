import type { PodGroup, Spread } from '../../analysis/index.js';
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
import { option, toggle } from '../option.js';
import { printResult } from '../output.js';
import { text } from '../parsers.js';
import { NAMESPACE, READING_OPTIONS, SELECTOR, SINCE, withTwin } from '../reading.js';
import { table } from '../terminal.js';

interface Point {
  readonly sequence: number;
  readonly time: string;
  readonly cause: string;
  readonly summary: string;
  readonly spread: Spread;
}

interface Past {
  readonly points: readonly Point[];
  readonly concentrations: readonly { readonly domain: string; readonly from: string; readonly to: string | null }[];
  readonly outages: readonly { readonly from: string; readonly summary: string; readonly caveats: readonly string[] }[];
  readonly caveats: readonly string[];
}

const SPREAD = '{ topologyKey pods ready podsOutsideDomains skew maxShare domains { name pods ready eligible } }';
const VARIABLES = '$cluster: String, $at: At, $of: PodGroup!, $topologyKey: String';
const NOW = `query (${VARIABLES}) {
  cluster(name: $cluster, at: $at) { spread(of: $of, topologyKey: $topologyKey) ${SPREAD} }
}`;
const PAST = `query (${VARIABLES}, $since: At) {
  cluster(name: $cluster, at: $at) { sequence spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
    concentrations { domain from to evidence { sequence time summary } }
    outages { from to seconds cause summary caveats phases { uncreatedSeconds unscheduledSeconds startingSeconds } }
    caveats
  } }
}`;
const POINTS = `query (${VARIABLES}, $since: At, $first: Int, $afterSequence: SafeInt) {
  cluster(name: $cluster, at: $at) { spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
    points(first: $first, afterSequence: $afterSequence) { sequence time cause summary spread ${SPREAD} }
  } }
}`;

const SHORT_KEYS = { node: HOSTNAME_LABEL, zone: ZONE_LABEL, region: REGION_LABEL };
/** Every point lists every domain, so a page holds fewer points on a large cluster. */
const DOMAINS_PER_PAGE = 20_000;
const MOST_POINTS_PER_PAGE = 500;
/** Past this many, empty domains are counted and not listed. */
const MOST_DOMAINS_SHOWN = 12;

function groupOf(operand: string | undefined, namespace: string, selector: string | undefined): PodGroup {
  if (operand === undefined) return { namespace, selector };
  if (selector !== undefined) throw new UsageError('Give a workload or a Service, or --selector, but not both.');
  const [, kind = '', name] = /^([^/]*)\/(.*)$/s.exec(operand) ?? [];
  return kindNamed(kind) === 'Service' ? { namespace, service: name } : { namespace, workload: operand };
}

function describeSpread({ topologyKey, domains, pods, ready, skew, maxShare, podsOutsideDomains }: Spread): string {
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
  const used = points.flatMap(({ spread }) =>
    spread.domains.filter(({ pods }) => pods > 0 || spread.domains.length <= MOST_DOMAINS_SHOWN),
  );
  const names = [...new Set(used.map(({ name }) => name))].sort();
  const isNarrow = names.length <= MOST_DOMAINS_SHOWN;
  const layout = ({ spread }: Point): string =>
    isNarrow
      ? names.map((name) => spread.domains.find((domain) => domain.name === name)?.pods ?? '-').join('/')
      : `${spread.pods} in ${spread.domains.filter(({ pods }) => pods > 0).length}, skew ${spread.skew}`;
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

async function pastOf(twin: Client, asked: Readonly<Record<string, unknown>>): Promise<Past> {
  type Answer<Part> = { cluster: { sequence: number; spreadHistory: Part } };
  const { cluster } = await twin.query<Answer<Omit<Past, 'points'>>>(PAST, asked);
  const points: Point[] = [];
  for (let first = 1; ; ) {
    const variables = { ...asked, at: { sequence: cluster.sequence }, first, afterSequence: points.at(-1)?.sequence };
    const page = (await twin.query<Answer<Pick<Past, 'points'>>>(POINTS, variables)).cluster.spreadHistory.points;
    points.push(...page);
    if (page.length < first) return { points, ...cluster.spreadHistory };
    const domains = page.at(-1)?.spread.domains.length ?? 0;
    first = Math.min(Math.ceil(DOMAINS_PER_PAGE / (domains + MOST_DOMAINS_SHOWN)), first * 10, MOST_POINTS_PER_PAGE);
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
      if (history || since) return printResult(output, await pastOf(twin, { ...asked, since }), describePast);
      const { cluster } = await twin.query<{ cluster: { spread: Spread } }>(NOW, asked);
      return printResult(output, cluster.spread, describeSpread);
    });
  },
});

export default command;
