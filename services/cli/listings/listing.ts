import { formatDuration, InputError, listOf } from '../../kube/index.js';
import type { Client, Paged, Variables } from '../client/client.js';
import { type Option, toggle } from '../option.js';
import { type Format, printResult, remark } from '../output.js';
import { type Cell, table } from '../terminal.js';

export const PAGE_INFO: string = 'pageInfo { endCursor hasNextPage }';

/** The moment that a listing shows. Ages count up to it, not up to the wall clock. */
export interface Moment {
  readonly name: string;
  readonly time: string;
  readonly coverage: {
    readonly clockWarning: string | null;
    readonly gaps: readonly { readonly to: string | null; readonly kinds: string[]; readonly reason: string }[];
  };
}

export const MOMENT_FIELDS: string = 'name time coverage { clockWarning gaps { to kinds reason } }';

export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly moment: Moment;
}

/** The document names its paged field `page`, and selects MOMENT_FIELDS beside it. */
export async function fetchListing<Item>(twin: Client, document: string, variables: Variables): Promise<Listing<Item>> {
  let moment: Moment | undefined;
  const items = await twin.all(document, variables, ({ cluster }: { cluster: Moment & { page: Paged<Item> } }) => {
    moment ??= cluster;
    return cluster.page;
  });
  return { items, moment: moment as Moment };
}

export function onlyNamed<Item extends { readonly name: string }>(
  { items, moment }: Listing<Item>,
  names: readonly string[],
  noun: string,
): Listing<Item> {
  const missing = names.filter((name) => !items.some((item) => item.name === name));
  if (missing.length > 0)
    throw new InputError(
      `No ${noun} ${listOf(missing.map((name) => `"${name}"`))} in cluster "${moment.name}" at ${moment.time}.`,
    );
  return { items: names.length > 0 ? items.filter(({ name }) => names.includes(name)) : items, moment };
}

export function ageAt({ time }: Moment, since: string | null): string | undefined {
  return since === null ? undefined : formatDuration(Date.parse(time) - Date.parse(since)).replace(' ', '');
}

export const ALL_NAMESPACES: Option<boolean> = toggle(
  '-A, --all-namespaces',
  'every namespace, which is the default; as in kubectl, it overrides -n',
);

const FRESH_MS = 60_000;

/** A table of a cluster looks like its present, so it says on stderr when it is not. */
export function remarkIfPast(cluster: string, time: string): void {
  if (Date.now() - Date.parse(time) > FRESH_MS) remark(`Cluster "${cluster}" as of ${time}.`);
}

export async function printListing<Item>(
  format: Format,
  { items, moment }: Listing<Item>,
  plural: string,
  columns: Readonly<Record<string, (item: Item) => Cell>>,
): Promise<void> {
  const gap = moment.coverage.gaps.find(
    ({ to, kinds }) => to === null && kinds.some((kind) => /^(Pod|Node)$/.test(kind)),
  );
  if (format === 'table') remarkIfPast(moment.name, moment.time);
  if (moment.coverage.clockWarning) remark(`warning: ${moment.coverage.clockWarning}`);
  if (gap) remark(`warning: this may be out of date: ${gap.reason}.`);
  if (format === 'table' && items.length === 0) remark(`No ${plural} found.`);
  else await printResult(format, items, () => table(items, columns));
}
