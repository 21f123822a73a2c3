import { expect, test } from 'vitest';
import { linesOfShape } from '../../bench/histories/shapes.js';
import { stepsOf } from '../support/steps.js';

const { clusterOf, teamIn } = await import('../access/support.js');

const cluster = await clusterOf(linesOfShape('spells', 12).map((line) => JSON.parse(line)));
const twins = { operator: await cluster.as(), team: await cluster.as(teamIn('shop')) };

/** Yields the ids of one page after another. */
async function* pagesOf(list: string, first: number, twin = twins.operator): AsyncGenerator<string[]> {
  const query = `query ($after: String) { cluster {
    list: ${list}, first: ${first}, after: $after) { totalCount items { id } pageInfo { endCursor hasNextPage } } } }`;
  for (let after: string | undefined, hasNextPage = true; hasNextPage; ) {
    const { items, pageInfo } = (await twin.query(query, { after })).cluster.list;
    yield items.map(({ id }: any) => id);
    ({ endCursor: after, hasNextPage } = pageInfo);
  }
}

async function idsOf(list: string, first: number, twin = twins.operator): Promise<string[]> {
  const ids = [];
  for await (const page of pagesOf(list, first, twin)) ids.push(...page);
  return ids;
}

test.each([
  ['findings(since: {sequence: 0}', 'operator', 'findingsAt'],
  ['findings(since: {sequence: 0}', 'team', 'findingsAt'],
  ['evictionCascades(since: {sequence: 0}', 'operator', 'evictionCascades'],
] as const)('the pages of %s) make their list once for the %s', async (list, caller, maker) => {
  const whole = await idsOf(list, 1000, twins[caller]);
  expect(whole.length).toBeGreaterThanOrEqual(12);
  const steps = await stepsOf(async () => expect(await idsOf(list, 2, twins[caller])).toEqual(whole));
  const calls = [...steps].filter(([place]) => place.startsWith('analysis/') && place.includes(` ${maker}@`));
  expect(calls.map(([, count]) => count)).toEqual([expect.toSatisfy((count) => count < whole.length / 2)]);
});

test('two lists that are paged in turn do not mix', async () => {
  const lists = [0, 4000].map((sequence) => `findings(since: {sequence: ${sequence}}`);
  const readers = lists.map((list) => ({ pages: pagesOf(list, 2), ids: [] as string[] }));
  for (let turn = 0; turn < 12; turn++)
    for (const { pages, ids } of readers) ids.push(...((await pages.next()).value ?? []));
  expect(readers.map(({ ids }) => ids)).toEqual([await idsOf(lists[0]!, 1000), await idsOf(lists[1]!, 1000)]);
  expect(readers[0]!.ids.length).toBeGreaterThan(readers[1]!.ids.length);
  expect(readers[1]!.ids.length).toBeGreaterThan(2);
});

test("a cursor does not open another caller's list", async () => {
  const query = `query ($after: String) { cluster { evictionCascades(since: {sequence: 0}, first: 2, after: $after) {
    items { summary } pageInfo { endCursor } } } }`;
  const stranger = await cluster.as(teamIn('elsewhere'));
  for (const twin of Object.values(twins)) {
    const after = (await twin.query(query)).cluster.evictionCascades.pageInfo.endCursor;
    expect((await stranger.query(query, { after })).cluster.evictionCascades.items).toEqual([]);
    expect((await twin.query(query, { after })).cluster.evictionCascades.items).toHaveLength(2);
  }
});
