// Fetches and prints `twin spread --history`.
import { formatDuration, formatTime } from '../kube/index.js';
import type { Client } from './client/client.js';
import {
  SpreadPastDocument,
  type SpreadPastQuery,
  type SpreadPastQueryVariables,
  SpreadPointsDocument,
  type SpreadPointsQuery,
  type SpreadPointsQueryVariables,
} from './generated/operations.js';
import { table } from './terminal.js';

type Point = SpreadPointsQuery['cluster']['spreadHistory']['points'][number];
type Past = SpreadPastQuery['cluster']['spreadHistory'] & { readonly points: readonly Point[] };

/** A point can list every domain, so a page holds fewer points on a large cluster. */
const DOMAINS_PER_PAGE = 100_000;
const MOST_POINTS_PER_PAGE = 10_000;
/** Past this many, empty domains are counted and not listed. */
export const MOST_DOMAINS_SHOWN = 12;

/** Nodes that come and go before the group exists are no part of its story. */
function toldOf(all: readonly Point[]): Point[] {
  const start = all.findIndex(({ spread }) => spread.pods > 0);
  return all.slice(Math.max(start, 0));
}

function columnsOf(points: readonly Point[]): string[] {
  const used = points.flatMap(({ spread: { domains = [] } }) =>
    domains.filter(({ pods }) => pods > 0 || domains.length <= MOST_DOMAINS_SHOWN),
  );
  return [...new Set(used.map(({ name }) => name))].sort();
}

function describePoints(all: readonly Point[]): string {
  const points = toldOf(all);
  const names = columnsOf(points);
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

export function describePast({ points, concentrations, outages, caveats }: Past): string {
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

/** Which domains a page of points lists. */
type Detail = Pick<SpreadPointsQueryVariables, 'withDomains' | 'empty'>;

/** Page by page. `next` chooses each page's detail from the page before. */
async function pointsOf(
  twin: Client,
  asked: SpreadPastQueryVariables,
  detail: Detail,
  next: (page: readonly Point[], detail: Detail) => Detail = (): Detail => detail,
): Promise<{ points: Point[]; detail: Detail }> {
  const points: Point[] = [];
  for (let first = 1; ; ) {
    const variables = { ...asked, ...detail, first, afterSequence: points.at(-1)?.sequence };
    const page = (await twin.query(SpreadPointsDocument, variables)).cluster.spreadHistory.points;
    points.push(...page);
    if (page.length < first) return { points, detail };
    detail = next(page, detail);
    const domains = page.at(-1)?.spread.domains?.length ?? 0;
    const fitting = Math.min(Math.ceil(DOMAINS_PER_PAGE / (domains + MOST_DOMAINS_SHOWN)), first * 30);
    first = detail.withDomains ? fitting : MOST_POINTS_PER_PAGE;
  }
}

/** A table shows no domains of a wide spread, and of a large cluster only those that the pods have used. */
function detailForTable(page: readonly Point[], { withDomains, empty }: Detail): Detail {
  const isLarge = page.some(({ spread: { domains = [] } }) => domains.length > MOST_DOMAINS_SHOWN);
  return {
    withDomains: withDomains && page.every(({ spread }) => spread.occupiedDomains <= MOST_DOMAINS_SHOWN),
    empty: isLarge ? [] : empty,
  };
}

export async function pastOf(twin: Client, given: SpreadPastQueryVariables, isForTable: boolean): Promise<Past> {
  const { cluster } = await twin.query(SpreadPastDocument, given);
  const asked = { ...given, at: { sequence: cluster.sequence } };
  const { points, detail } = await pointsOf(
    twin,
    asked,
    { withDomains: true },
    isForTable ? detailForTable : undefined,
  );
  const columns = columnsOf(toldOf(points));
  if (!detail.empty || columns.length > MOST_DOMAINS_SHOWN) return { points, ...cluster.spreadHistory };
  // Only now is it known of which domains the table must tell whether they were empty or gone.
  const again = await pointsOf(twin, asked, { withDomains: true, empty: columns });
  return { points: again.points, ...cluster.spreadHistory };
}
