import type { Severity, Stage } from '../../kube/index.js';
import { SEVERITIES } from './finding.js';

export function after(startMs: number, seconds: number): number {
  return startMs + seconds * 1000;
}

/** Severities that only rise. One that is not due before a higher one is left out. */
export function rising(dueMs: Partial<Record<Severity, number | false>>): Stage[] {
  const stages: Stage[] = [];
  for (let rank = SEVERITIES.length - 1; rank >= 0; rank--) {
    const severity = SEVERITIES[rank] as Severity;
    const due = dueMs[severity];
    if (typeof due === 'number' && due < (stages[0]?.dueMs ?? Infinity)) stages.unshift({ severity, dueMs: due });
  }
  return stages;
}

export function severityAt(stages: readonly Stage[], timeMs: number): Severity | undefined {
  return stages.findLast(({ dueMs }) => dueMs <= timeMs)?.severity;
}

/**
 * The stages of a condition's next version. Nothing takes effect before now, and the first stage that has passed is
 * kept, so that each version alone tells when the finding opened.
 */
export function continued(previous: readonly Stage[], wanted: readonly Stage[], nowMs: number): Stage[] {
  const future = wanted.filter(({ dueMs }) => dueMs > nowMs);
  const severity = severityAt(wanted, nowMs);
  if (!severity) return future;
  const past = previous.filter(({ dueMs }) => dueMs <= nowMs);
  const isSame = past.at(-1)?.severity === severity;
  return [...(isSame ? past : [...past.slice(0, 1), { severity, dueMs: nowMs }]), ...future];
}
