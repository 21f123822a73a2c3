import { type Finding, type FindingKind, findingsAt, findingTransitions } from '../../services/analysis/index.js';
import type { RecordedHistory } from '../../services/projector/index.js';

/** `WARNING NODE_LOST node-2`. */
export function brief({ severity, kind, subject }: Finding) {
  return `${severity} ${kind} ${subject.name}`;
}

export function open(history: RecordedHistory, ...kinds: FindingKind[]) {
  return findingsAt(history, { kinds: kinds.length > 0 ? kinds : undefined });
}

export function ever(history: RecordedHistory, ...kinds: FindingKind[]) {
  return findingsAt(history, { since: 0, kinds: kinds.length > 0 ? kinds : undefined });
}

/** The one open finding of a kind. */
export function only(history: RecordedHistory, kind: FindingKind) {
  const found = open(history, kind);
  if (found.length !== 1)
    throw new Error(`Expected one ${kind}, and found [${found.map(brief)}] among [${open(history).map(brief)}]`);
  return found[0]!;
}

/** Everything that would have paged someone. */
export function alarms(history: RecordedHistory) {
  const raised = findingTransitions(history, 0, 'WARNING').filter(({ type }) => type !== 'RESOLVED');
  return raised.map(({ finding }) => brief(finding));
}

export function names(refs: readonly { name: string }[]) {
  return refs.map(({ name }) => name).sort();
}
