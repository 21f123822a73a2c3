import { formatDuration, InputError, listOf } from '../../kube/index.js';
import type { Client, Operation, Paged } from '../client/client.js';
import type { ListedAtFragment } from '../generated/operations.js';
import { type Option, toggle } from '../option.js';
import { type Format, printResult, remark } from '../output.js';
import { type Cell, table } from '../terminal.js';

export interface Listing<Item> {
  readonly items: readonly Item[];
  readonly moment: ListedAtFragment;
}

export async function fetchListing<Item, Given extends object>(
  twin: Client,
  operation: Operation<{ readonly cluster: ListedAtFragment & { readonly page: Paged<Item> } }, Given>,
  variables: NoInfer<Given>,
): Promise<Listing<Item>> {
  let moment: ListedAtFragment | undefined;
  const items = await twin.all(operation, variables, ({ cluster }) => {
    moment ??= cluster;
    return cluster.page;
  });
  return { items, moment: moment as ListedAtFragment };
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

export function ageAt({ time }: ListedAtFragment, since: string | null): string | undefined {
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
