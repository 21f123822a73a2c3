import { expect, test } from 'vitest';
import { createEngine } from '../../services/api/index.js';
import { retain } from '../../services/projector/index.js';
import { linesOf, logOfLines, projectorOf } from '../support/history.js';
import { twinOfClusters } from '../support/twin.js';

const log = await logOfLines(linesOf('rolling-drain'));
const projector = projectorOf(log);
projector.catchUp();
const clusters = { names: () => ['test'], newest: () => ({ history: projector.head()!, log }) };
const twin = await twinOfClusters(clusters);
const engine = await createEngine(clusters);

const early = await twin.query('{ cluster(at: {sequence: 120}) { pods(first: 1) { pageInfo { endCursor } } } }');
const CHANGES = '{ items { sequence summary patch object } }';
const { cluster: whole } = await twin.query(`{ cluster { changes(first: 1000) ${CHANGES} } }`);
const start = (await retain(projector, log, { maxAgeMs: 60_000 }))!;
const kept = whole.changes.items.filter(({ sequence }: any) => sequence > start.sequence);

test('the changes that are kept read as before, in a page and in a replay', async () => {
  expect(start.sequence).toBeGreaterThan(120);
  expect((await twin.query(`{ cluster { changes(first: 1000) ${CHANGES} } }`)).cluster.changes.items).toEqual(kept);
  const frames = await twin.events(
    'subscription { replay(from: {sequence: 1}) { change { sequence summary patch object } } }',
  );
  expect(frames.map(({ data }) => data.replay.change)).toEqual(kept);
});

test.each([
  ['{ cluster(at: {sequence: 120}) { name } }', `(sequence ${start.sequence})`],
  ['{ cluster { diff(since: {sequence: 120}) { totalCount } } }', 'outside the log'],
  [`{ cluster { pods(after: "${early.cluster.pods.pageInfo.endCursor}") { totalCount } } }`, 'Retention has removed'],
  ['subscription { changes(after: 120) { sequence } }', 'Retention has removed'],
])('%s says that it is gone', async (query, reason) => {
  expect((await twin.response(query)).errors[0].message).toContain(reason);
});

test('a subscriber that retention overtook is told, and not moved on in silence', async () => {
  const cursor = { cluster: 'test', sequence: 120 };
  const { responses, feed } = await engine.answer({ query: 'subscription { changes { sequence } }', cursor });
  expect([responses, feed]).toEqual([[expect.stringContaining('Retention has removed')], undefined]);
});
