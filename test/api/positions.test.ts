import { expect, test } from 'vitest';
import { historyOfLog, linesOf, logOfLines } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { twinOfClusters, twinOfLines, twinOfLog, twinOfRecording } from '../support/twin.js';

const twin = await twinOfRecording('rolling-drain');
const { cluster: newest } = await twin.query('{ cluster { sequence time coverage { from } } }');
const messageOf = async (query: string, variables?: object) =>
  (await twin.response(query, variables)).errors?.[0].message;
const later = (seconds: number) => new Date(Date.parse(newest.time) + seconds * 1000).toISOString();

test.each([
  ['{time: "2020-01-01T00:00:00Z"}', `runs from ${newest.coverage.from} (sequence 1) to ${newest.time}`],
  [`{sequence: ${newest.sequence + 1}}`, 'outside the log'],
  ['{sequence: 0}', 'outside the log'],
  ['{sequence: 1.5}', 'whole number'],
  ['{time: "2026-12-25T11:42:00"}', 'has no offset'],
  ['{time: "2027-02-30T11:42:00Z"}', 'not an RFC 3339 time'],
  ['{time: "yesterday"}', 'not an RFC 3339 time'],
  ['{time: "2026-12-25T11:42:00Z", sequence: 3}', 'exactly one'],
])('at: %s is refused with a reason', async (at, reason) => {
  expect(await messageOf(`{ cluster(at: ${at}) { name } }`)).toContain(reason);
});

test('a time in a variable is read alike, in any offset', async () => {
  const query = 'query ($time: DateTime!) { cluster(at: {time: $time}) { sequence } }';
  expect(await twin.query(query, { time: '2026-12-25T12:42:00+01:00' })).toEqual(
    await twin.query(query, { time: '2026-12-25T11:42:00Z' }),
  );
  expect(await messageOf(query, { time: '2026-12-25T11:42:00' })).toContain('has no offset');
});

test('a time over 15 s past the last record shows an open gap', async () => {
  const gapsAt = async (time: string) =>
    (await twin.query(`{ cluster(at: {time: "${time}"}) { coverage { gaps { from to } } } }`)).cluster.coverage.gaps;
  expect(await gapsAt(later(15))).toEqual([]);
  expect(await gapsAt(later(16))).toEqual([{ from: newest.time, to: null }]);
});

test('a "since" before the log means ever', async () => {
  const { cluster } = await twin.query(
    '{ cluster { a: changes(since: {time: "2020-01-01T00:00:00Z"}) { totalCount } b: changes { totalCount } } }',
  );
  expect(cluster.a).toEqual(cluster.b);
});

test('a cluster must be named when there are several, and a wrong name gets the right ones', async () => {
  const log = await logOfLines(linesOf('oom'));
  const history = historyOfLog(log);
  const several = await twinOfClusters({ names: () => ['east', 'west'], newest: () => ({ history, log }) });
  expect((await several.response('{ cluster { name } }')).errors[0].message).toBe(
    'Name a cluster: the log holds "east" and "west".',
  );
  expect(await messageOf('{ cluster(name: "prod") { name } }')).toBe(
    'No cluster "prod": the log holds "rolling-drain".',
  );
});

test('only a watching twin at its newest position reads the wall clock, and never for an import', async () => {
  const script = new Script();
  script.nodes('a');
  const blind = async (asked: typeof twin, at = '') =>
    (await asked.query(`{ cluster${at} { findings(kinds: [BLIND]) { totalCount } } }`)).cluster.findings.totalCount;
  const log = await logOfLines(script.wait(30).lines);
  const append = (body: object) => log.append([{ ...log.last()!, sequence: log.last()!.sequence + 1, ...body } as any]);
  await append({ type: 'WATCHING' });
  const watching = await twinOfLog(log, { watched: 'all' });
  expect(await blind(watching)).toBe(1);
  expect(await blind(watching, `(at: {sequence: ${log.last()!.sequence}})`)).toBe(0);
  expect(await blind(await twinOfLog(log, { watched: ['another'] }))).toBe(0);
  await append({ type: 'IMPORTED', digest: 'abc' });
  expect(await blind(await twinOfLog(log, { watched: 'all' }))).toBe(0);
});

test.each([
  ['pods(', 'name nodeName ready'],
  ['nodes(', 'name schedulable'],
  ['workloads(', 'name ready'],
  ['pastPods(', 'name deletedAt'],
  ['changes(', 'sequence'],
  ['changes(newestFirst: true, since: {sequence: 200},', 'sequence'],
  ['diff(since: {sequence: 200},', 'sequence summary'],
])('paging through %s) stays at the first position while the log grows', async (field, fields) => {
  const pageAt = async (sequence: number, first: number, after?: string) => {
    const query = `query ($after: String) { cluster(at: {sequence: ${sequence}}) {
      page: ${field} first: ${first}, after: $after) { totalCount items { ${fields} } pageInfo { endCursor hasNextPage } } } }`;
    return (await twin.query(query, { after })).cluster.page;
  };
  const whole = await pageAt(310, 10_000);
  const size = Math.ceil(whole.totalCount / 4);
  let page = await pageAt(310, size);
  const items = [...page.items];
  while (page.pageInfo.hasNextPage) {
    page = await pageAt(newest.sequence, size, page.pageInfo.endCursor);
    expect(page.totalCount).toBe(whole.totalCount);
    items.push(...page.items);
  }
  expect(items).toHaveLength(whole.totalCount);
  expect(items).toEqual(whole.items);
  expect(whole.items).not.toEqual((await pageAt(newest.sequence, 10_000)).items);
});

test('a cursor that is not one, belongs to another cluster or lies in the future is refused', async () => {
  const first = '{ cluster { pods(first: 1) { pageInfo { endCursor } } } }';
  const next = (at: string) => `query ($after: String) { cluster${at} { pods(after: $after) { totalCount } } }`;
  const own = (await twin.query(first)).cluster.pods.pageInfo.endCursor;
  const foreign = (await (await twinOfLines(linesOf('oom'))).query(first)).cluster.pods.pageInfo.endCursor;
  expect(await messageOf(next(''), { after: 'nonsense' })).toContain('not a cursor');
  expect(await messageOf(next(''), { after: foreign })).toContain('not a cursor');
  expect(await messageOf(next('(at: {sequence: 100})'), { after: own })).toContain(
    `belongs to sequence ${newest.sequence}`,
  );
});
