import { describe, expect, test } from 'vitest';
import { diagnosesIn, findingsAt, findingTransitions } from '../../services/analysis/index.js';
import { atTime, historyOfRecording, RECORDINGS, truthOf } from '../support/history.js';
import { type Case, expectTruth, why } from './support.js';

const everyday = await historyOfRecording('everyday');
const { healthyAt, cases }: { healthyAt: string; cases: Case[] } = truthOf('everyday');
const caseOf = (fault: string) => cases.find((each) => each.fault === fault)!;

describe('everyday faults', () => {
  // A scale to zero leaves no entry in managedFields, so the recording does not show that kubectl did it.
  test.each(cases)('$fault', (each) =>
    expectTruth(everyday, each.fault === 'scaled-to-zero' ? { ...each, actor: null } : each),
  );

  test('all is healthy beforehand, and each neighbour at the end', () => {
    const before = cases.flatMap(({ namespace }) => diagnosesIn(atTime(everyday, healthyAt), namespace));
    expect(before.length).toBe(4 * cases.length);
    const workers = cases
      .filter(({ verdict }) => verdict !== 'GONE')
      .map(({ namespace }) => why(everyday, 'deploy/worker', namespace));
    expect(
      [...before, ...workers].filter(({ verdict }) => verdict !== 'HEALTHY').map(({ summary }) => summary),
    ).toEqual([]);
  });

  test('a good rollout is CHANGING at each of its records, and then HEALTHY', () => {
    const { namespace, app } = caseOf('good-rollout');
    const [edit] = everyday
      .editsOf({ kind: 'Deployment', namespace, name: app })
      .filter(({ summary }) => summary.startsWith('image'));
    const changes = everyday.entries({ namespace }, { after: edit!.sequence - 1, limit: 200 });
    const verdicts = changes.map(({ sequence }) => why(everyday.at(sequence), `deploy/${app}`, namespace).verdict);
    expect([...new Set(verdicts)]).toEqual(['CHANGING', 'HEALTHY']);
  });

  test('the remedy fits the cause', () => {
    const remedyOf = (fault: string) => why(everyday, caseOf(fault).subject, caseOf(fault).namespace).remedy;
    expect(remedyOf('image-typo')).toContain('rollout undo');
    for (const fault of [
      'config-broken-then-restart',
      'webhook-down',
      'quota-reached',
      'node-label-removed',
      'cron-job-fails',
    ])
      expect(remedyOf(fault)).not.toContain('rollout undo');
    expect(remedyOf('config-broken-then-restart')).toContain('edit configmap/orders-config');
  });

  test('a Service and an Ingress lead to the same edit as what is behind them', () => {
    for (const fault of ['selector-typo', 'env-typo-with-recreate', 'node-label-removed']) {
      const { namespace, app } = caseOf(fault);
      for (const subject of [`svc/${app}`, `ing/${app}`])
        expectTruth(everyday, { ...caseOf(fault), namespace, subject });
    }
  });

  test('a healthy Deployment behind a broken Service says so, and lists the edit', () => {
    const { namespace, app } = caseOf('selector-typo');
    const { verdict, summary, recentEdits } = why(everyday, `deploy/${app}`, namespace);
    expect([verdict, summary]).toEqual([
      'HEALTHY',
      expect.stringContaining(`Warning: Service ${namespace}/${app} has no endpoints`),
    ]);
    expect(recentEdits.map((edit) => edit.summary)).toContain('selector.app profile → profile-v2');
  });

  test('a total outage in a Recreate rollout pages within a minute', () => {
    const { namespace } = caseOf('env-typo-with-recreate');
    const paged = findingTransitions(everyday, 0, 'CRITICAL').find(
      ({ finding }) => finding.subject.namespace === namespace && finding.severity === 'CRITICAL',
    )!;
    expect(paged.timeMs - paged.finding.sinceMs).toBeLessThan(60_000);
  });
});

test.each(RECORDINGS)('the resolved findings of %s speak in the past', async (name) => {
  const resolved = findingsAt(await historyOfRecording(name), { since: 0 }).filter(({ resolvedAtMs }) => resolvedAtMs);
  const own = resolved.map(({ summary }) => summary.replace(/“[^”]*”|\([^)]*\)/g, ''));
  expect(
    own.filter((summary) => /(?<!may |not |would )\b(is|are|has|have|cannot|keeps|holds|will)\b/.test(summary)),
  ).toEqual([]);
});
