import { expect } from 'vitest';
import { type Diagnosis, diagnose, findingsAt, findSubject } from '../../services/analysis/index.js';
import { bareKind } from '../../services/kube/index.js';
import type { RecordedHistory } from '../../services/projector/index.js';

/** `why(history, 'deploy/web')`, in the namespace `shop` unless another is named. */
export function why(history: RecordedHistory, spelling: string, namespace = 'shop'): Diagnosis {
  const [kind, name = ''] = spelling.split('/');
  return diagnose(history, findSubject(history, kind, namespace, name));
}

/** `ConfigMap/settings`, likeliest first. */
export function blamed({ suspects }: Diagnosis): string[] {
  return suspects.map(({ edit: { subject } }) => `${bareKind(subject.kind)}/${subject.name}`);
}

/** One case of a truth file that the lab wrote beside its recording. */
export interface Case {
  fault: string;
  namespace: string;
  app: string;
  subject: string;
  verdict: string;
  causes: string[];
  actor?: string | null;
  says: string[];
  alerts: boolean;
}

export function expectTruth(
  history: RecordedHistory,
  { subject, namespace, verdict, causes, actor, says, alerts }: Case,
) {
  const diagnosis = why(history, subject, namespace);
  const { summary, chain, suspects, recentEdits } = diagnosis;
  expect(diagnosis.verdict, summary).toBe(verdict);
  if (causes.length > 0) expect(causes, summary).toContain(blamed(diagnosis)[0]);
  else expect(suspects).toEqual([]);
  if (actor === null) expect(suspects[0]?.edit.actor).toBeUndefined();
  else if (actor && causes.length > 0) expect(suspects[0]?.edit.actor?.slice(0, actor.length)).toBe(actor);
  const edits = verdict === 'HEALTHY' ? recentEdits.map((edit) => `${edit.subject.name} ${edit.summary}`) : [];
  for (const word of says) expect([summary, ...chain.map((link) => link.summary), ...edits].join('\n')).toContain(word);
  expect(summary.split(/(?<=\.) (?=[A-Z\d])/).length).toBeLessThanOrEqual(3);
  const warnings = findingsAt(history, {
    namespace,
    minSeverity: 'WARNING',
    since: verdict === 'HEALTHY' ? 0 : undefined,
  });
  if (alerts) expect(warnings).not.toEqual([]);
  else if (verdict === 'HEALTHY') expect(warnings.map((finding) => finding.summary)).toEqual([]);
}
