import { type ConditionSpan, compareText, type Position, type Severity } from '../../kube/index.js';
import { sharedAt } from '../disruptions/recall.js';
import { Courses, spansById } from './course.js';
import { FINDING_KINDS, type FindingTransition, type FoldedHistory, isAtLeast } from './finding.js';
import { spansSince } from './queries.js';
import { FindingReader } from './reader.js';
import { severityAt } from './stages.js';

/** The spans of one id as a history that ends at `sequence` has them. */
function cutAt(spans: readonly ConditionSpan[], sequence: number): ConditionSpan[] {
  return spans
    .filter(({ from }) => from.sequence <= sequence)
    .map((span) => (span.until && span.until.sequence > sequence ? { ...span, until: undefined } : span));
}

function severityOf(
  courses: Courses,
  spans: readonly ConditionSpan[],
  { sequence, timeMs }: Position,
): Severity | undefined {
  const last = cutAt(spans, sequence).at(-1);
  return last && !last.until ? severityAt(courses.stagesOf(last), timeMs) : undefined;
}

function inLogOrder(a: FindingTransition, b: FindingTransition): number {
  const rank = ({ finding }: FindingTransition): number => FINDING_KINDS.indexOf(finding.kind);
  return a.sequence - b.sequence || rank(a) - rank(b) || compareText(a.finding.id, b.finding.id);
}

/**
 * Each time that a finding opened, changed severity or resolved, after the sequence `after` and up to the position.
 * `minSeverity` keeps those of findings that had reached it by then, so that whoever hears of one also hears of its end.
 */
export function findingTransitions(
  history: FoldedHistory,
  after: number,
  minSeverity: Severity = 'INFO',
): FindingTransition[] {
  if (after >= history.position.sequence) return [];
  const then = after < history.start.sequence ? undefined : history.at(after);
  const next = history.at(after + 1).position;
  const courses = new Courses(history);
  const coursesThen = then && new Courses(then);
  const transitions: FindingTransition[] = [];
  for (const spans of spansById(spansSince(history, Math.max(after, history.start.sequence))).values()) {
    let severityBefore = then && coursesThen && severityOf(coursesThen, spans, then.position);
    const [first] = spans;
    const isSteady = first && spans.length === 1 && !first.until && first.from.sequence <= after;
    if (isSteady && severityBefore === severityOf(courses, spans, history.position)) continue;
    const later = courses.stepsOf(spans).flatMap(({ position }) => (position.sequence > next.sequence ? position : []));
    for (const position of [next, ...later]) {
      if (severityOf(courses, spans, position) === severityBefore) continue;
      const finding = new FindingReader(sharedAt(history, position.sequence), 0, courses).findingOf(
        cutAt(spans, position.sequence),
        0,
      );
      if (!finding) continue;
      const isResolved = finding.resolvedAtMs !== undefined;
      const type = isResolved ? 'RESOLVED' : severityBefore ? 'SEVERITY_CHANGED' : 'OPENED';
      if (isAtLeast(finding.peakSeverity, minSeverity))
        transitions.push({ type, ...position, severityBefore, finding });
      severityBefore = isResolved ? undefined : finding.severity;
    }
  }
  return transitions.sort(inLogOrder);
}
