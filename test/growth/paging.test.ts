import { expect, test } from 'vitest';
import { linesOfShape } from '../../bench/histories/shapes.js';
import { stepsOf } from '../support/steps.js';

const { twinOfLines } = await import('../support/twin.js');

const twin = await twinOfLines(linesOfShape('spells', 12).map((line) => JSON.parse(line)));

/** Yields the ids of one page after another. */
async function* pagesOf(list: string, first: number): AsyncGenerator<string[]> {
  const query = `query ($after: String) { cluster {
    list: ${list}, first: ${first}, after: $after) { totalCount items { id } pageInfo { endCursor hasNextPage } } } }`;
  for (let after: string | undefined, hasNextPage = true; hasNextPage; ) {
    const { items, pageInfo } = (await twin.query(query, { after })).cluster.list;
    yield items.map(({ id }: any) => id);
    ({ endCursor: after, hasNextPage } = pageInfo);
  }
}

async function idsOf(list: string, first: number): Promise<string[]> {
  const ids = [];
  for await (const page of pagesOf(list, first)) ids.push(...page);
  return ids;
}

test.each([
  ['findings(since: {sequence: 0}', 'findingsAt'],
  ['evictionCascades(since: {sequence: 0}', 'evictionCascades'],
])('the pages of %s) make their list once', async (list, maker) => {
  const whole = await idsOf(list, 1000);
  expect(whole.length).toBeGreaterThanOrEqual(12);
  const steps = await stepsOf(async () => expect(await idsOf(list, 2)).toEqual(whole));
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
