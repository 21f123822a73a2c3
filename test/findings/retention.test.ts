import { expect, test } from 'vitest';
import type { Finding } from '../../services/analysis/index.js';
import { retain } from '../../services/projector/index.js';
import { historyOfLog, linesOf, logOfLines, projectorOf } from '../support/history.js';
import { open } from './support.js';

function essence({ id, kind, severity, cause, sinceMs, openedAtMs }: Finding) {
  return { id, kind, severity, cause, sinceMs, openedAtMs };
}

test.each([
  'stuck-terminating',
  'anti-affinity-ignored',
  'zone-outage',
  'oom',
  'memory-pressure',
  'preemption-chain',
  'new-node',
])('%s: open findings keep their id, age and cause when their beginning is trimmed away', async (name) => {
  const log = await logOfLines(linesOf(name));
  const projector = projectorOf(log);
  projector.catchUp();
  const before = open(projector.head()!).map(essence);
  const cut = await retain(projector, log, { maxAgeMs: 10_000 });
  expect(before.some(({ sinceMs }) => sinceMs < cut!.timeMs)).toBe(true);

  for (const history of [projector.head()!, historyOfLog(log)]) {
    const findings = open(history);
    expect(findings.map(essence)).toEqual(before);
    for (const { summary, evidence } of findings) {
      expect(summary).not.toMatch(/undefined|NaN|Infinity/);
      expect(evidence.length, summary).toBeGreaterThan(0);
      expect(evidence.filter(({ sequence }) => !log.get(sequence))).toEqual([]);
    }
  }
});
