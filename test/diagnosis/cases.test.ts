import { expect, test } from 'vitest';
import { findingsAt } from '../../services/analysis/index.js';
import { brief } from '../findings/support.js';
import { caseText, storeOf } from '../import/support.js';
import { historyOfLog } from '../support/history.js';
import { why } from './support.js';

const historyOf = async (name: string) => historyOfLog((await storeOf(caseText(name))).log());

// The right answers are model-labelled.
test.each([
  ['outage-and-degraded-twice.json', 'deploy/ledger', 'FAILING', /crash loop/],
  [
    'replacement-waits-on-volume.json',
    'deploy/store',
    'FAILING',
    /Multi-Attach.*Node w3 is lost.*still attached there/,
  ],
  [
    'deployment-alone-deadline-exceeded.json',
    'deploy/ledger',
    'FAILING',
    /0 of 2 pods ready.*ProgressDeadlineExceeded/,
  ],
  ['disk-pressure-pending.json', 'node/w1', 'FAILING', /DiskPressure for 13h 53m.*yard\/ledger is unschedulable/],
  ['static-pod-crash-loop.json', 'deploy/ledger', 'FAILING', /kube-scheduler-w1 is in a crash loop/],
  ['spread-rule-matches-nothing.json', 'deploy/ledger', 'HEALTHY', /selects app=ledger-api, which no pod has.*5\/1\/0/],
])('%s: why %s', async (name, subject, verdict, words) => {
  expect(why(await historyOf(name), subject, 'yard')).toMatchObject({ verdict, summary: expect.stringMatching(words) });
});

test.each([
  ['outage-and-degraded-twice.json', ['CRITICAL OUTAGE ledger'], /crash loop/],
  [
    'rollout-stuck-bad-image.json',
    ['WARNING STALLED ledger'],
    /cannot finish its rollout.*pull an image.*rollout undo/,
  ],
  [
    'rollout-antiaffinity-deadlock.json',
    ['WARNING UNSCHEDULABLE ledger'],
    /own old pods are in the way.*maxUnavailable/,
  ],
  [
    'drain-held-by-unready-sibling.json',
    ['WARNING DRAIN_HELD w1', 'WARNING STALLED ledger'],
    /held for 2h.*PodDisruptionBudget.*ledger-a1-p3/,
  ],
  ['two-budgets-one-pod.json', ['WARNING DRAIN_HELD w1'], /yard\/ledger and yard\/ledger-extra/],
  [
    'static-pod-crash-loop.json',
    ['WARNING DEGRADED ledger', 'WARNING POD_FAILING kube-scheduler-w1'],
    /kube-scheduler-w1 is in a crash loop/,
  ],
  ['evicted-and-back-loop.jsonl', ['WARNING EVICTION_LOOP ledger'], /4 evictions in 15m, each replacement back on w1/],
  [
    'service-selects-nothing.jsonl',
    ['CRITICAL NO_ENDPOINTS ledger'],
    /edit of Service yard\/ledger at 2026-05-04T10:01:00Z/,
  ],
  ['node-pod-slots-full.json', ['INFO NODE_FULL w1'], /All 4 pod slots/],
])('%s: findings', async (name, expected, words) => {
  const findings = findingsAt(await historyOf(name), { since: 0 });
  expect(findings.map(brief).sort()).toEqual(expected);
  const first = findings.find((finding) => brief(finding) === expected[0])!;
  expect(`${first.summary} ${first.remedy}`).toMatch(words);
  expect(findings.filter(({ id, causedBy }) => causedBy?.id === id)).toEqual([]);
});
