import { describe, expect, test } from 'vitest';
import { findingSteps } from '../../services/api/graphql/finding-feed.js';
import { recordedView } from '../../services/api/view.js';
import { historyOfLog, logOfLines, truthOf } from '../support/history.js';
import { Script } from '../support/script/index.js';
import { twinOfRecording } from '../support/twin.js';

describe('over GraphQL', async () => {
  const twin = await twinOfRecording('stuck-terminating');
  const truth = truthOf('stuck-terminating');

  test('findings are filtered and paged, and `since` adds the resolved ones', async () => {
    const ask = async (filter: string) =>
      (
        await twin.query(
          `{ cluster { findings(${filter}) { totalCount items { id subject { name } resolvedAt } pageInfo { endCursor } } } }`,
        )
      ).cluster.findings;
    expect((await ask('kinds: [NOT_REPLACED]')).items).toMatchObject([
      { subject: { name: 'one-off' }, resolvedAt: null },
    ]);
    const first = await ask('kinds: [NOT_REPLACED], since: {time: "2000-01-01T00:00:00Z"}, first: 1');
    const second = await ask(
      `kinds: [NOT_REPLACED], since: {sequence: 1}, first: 1, after: "${first.pageInfo.endCursor}"`,
    );
    expect([first.totalCount, second.items]).toMatchObject([
      2,
      [{ subject: { name: 'ledger-1' }, resolvedAt: expect.any(String) }],
    ]);
    expect((await ask('minSeverity: CRITICAL')).totalCount).toBe(0);

    const { cluster } = await twin.query(
      `{ cluster { found: finding(id: "${second.items[0].id}") { kind causedBy { causedBy { kind } } } none: finding(id: "x") { id } } }`,
    );
    expect(cluster).toEqual({
      found: { kind: 'NOT_REPLACED', causedBy: { causedBy: { kind: 'NODE_LOST' } } },
      none: null,
    });
  });

  test('a pod says why it is in doubt', async () => {
    const time = new Date(Date.parse(truth.frozenAt) + 35_000).toISOString();
    const { cluster } = await twin.query(
      `{ cluster(at: {time: "${time}"}) { pod(namespace: "billing", name: "ledger-1") { ready status health evidence { summary subject { name } } } } }`,
    );
    expect(cluster.pod).toEqual({
      ready: true,
      status: 'Running',
      health: 'DOUBTFUL',
      evidence: [{ summary: expect.stringContaining('no heartbeat'), subject: { name: truth.node } }],
    });
  });

  test('the subscription tells of a finding when it reaches the severity asked for, and when it ends', async () => {
    const story = async (more: string) =>
      (await twin.events(`subscription { findings(after: 0 ${more}) { kind severity subject { name } resolvedAt } }`))
        .map(({ data }) => data.findings)
        .filter(({ subject }) => subject.name === 'ledger-1')
        .map(({ severity, resolvedAt }) => (resolvedAt ? 'resolved' : severity));
    expect(await story('')).toEqual(['WARNING', 'resolved']);
    expect(await story('minSeverity: INFO')).toEqual(['INFO', 'WARNING', 'resolved']);
    expect(await twin.events('subscription { findings { id } }')).toEqual([]);
  });
});

test.each([true, false])(
  'a subscriber hears once of a twin that fell blind, and once of its recovery (gap noted: %s)',
  async (isNoted) => {
    const script = new Script();
    script.node('a');
    const from = script.wait(20).time;
    let cursor: { upTo: number; memo?: any } | undefined;
    const pull = async (nowMs: number) => {
      const log = await logOfLines(script.lines);
      const view = recordedView(historyOfLog(log), log, nowMs);
      const steps = [...findingSteps(view, cursor?.upTo ?? view.history.position.sequence, 'WARNING', cursor?.memo)];
      cursor = JSON.parse(JSON.stringify({ ...steps.at(-1), events: [] }));
      return steps.flatMap(({ events }) =>
        events.map(({ kind, resolvedAtMs }) => `${kind} ${resolvedAtMs ? 'resolved' : 'open'}`),
      );
    };
    const heard = [
      await pull(script.nowMs + 40_000),
      await pull(script.nowMs + 70_000),
      await pull(script.nowMs + 80_000),
    ];
    script.nowMs += 90_000;
    const gap = { type: 'GAP', kinds: ['Node', 'Pod'], reason: 'the twin was down', from };
    if (isNoted)
      script
        .note(gap)
        .wait(1)
        .note({ ...gap, to: script.time });
    heard.push(await pull(script.wait(1).nowMs), await pull(script.nowMs + 1000));
    expect(heard).toEqual([[], ['BLIND open'], [], ['BLIND resolved'], []]);
  },
);
