import type { ConditionSpan, Gap, History, Position, Severity, Stage } from '../../kube/index.js';
import { groupBy } from '../../kube/index.js';
import type { Facts } from './draft.js';
import type { Held } from './examination.js';
import { isVital } from './kinds/blind.js';
import { severityAt } from './stages.js';

/** After a gap, the lists that show what really happened arrive within this time. */
const CATCH_UP_MS = 15_000;

/** From this position on, a finding has this severity. Without one it is not shown. */
export interface CourseStep {
  readonly position: Position;
  readonly severity?: Severity;
  readonly condition: Held<Facts>;
}

/** Turns the spans of conditions into what was shown of them, and when. */
export class Courses {
  private readonly gaps: readonly Gap[];

  constructor(private readonly history: History) {
    this.gaps = history.coverage().gaps.filter(isVital);
  }

  /** The twin cannot know that something lasted while it was not looking: what falls due in a gap waits for its end. */
  stagesOf({ condition, from, until }: ConditionSpan): readonly Stage[] {
    if (this.gaps.length === 0 || condition.kind === 'BLIND') return condition.stages;
    return condition.stages.flatMap((stage) => {
      const { dueMs } = stage;
      const gap =
        dueMs > from.timeMs && this.gaps.find(({ fromMs, toMs = Infinity }) => fromMs < dueMs && dueMs <= toMs);
      if (!gap) return stage;
      const { toMs = Infinity } = gap;
      return (until?.timeMs ?? Infinity) > toMs + CATCH_UP_MS ? { ...stage, dueMs: toMs } : [];
    });
  }

  /** For the spans of one id, oldest first. Each step differs from the one before in severity or in version. */
  stepsOf(spans: readonly ConditionSpan[]): CourseStep[] {
    const steps = new Map<number, CourseStep>();
    for (const span of spans) {
      const { from, until } = span;
      const condition = span.condition as Held<Facts>;
      const stages = this.stagesOf(span);
      const dues = stages.flatMap(({ dueMs }) => (dueMs > from.timeMs && this.history.positionFrom(dueMs)) || []);
      for (const position of [from, ...dues])
        if (position.sequence < (until?.sequence ?? Infinity))
          steps.set(position.sequence, { position, condition, severity: severityAt(stages, position.timeMs) });
      if (until) steps.set(until.sequence, { position: until, condition });
    }
    return [...steps.values()];
  }
}

export function spansById(spans: readonly ConditionSpan[]): Map<string, ConditionSpan[]> {
  return groupBy(spans, ({ condition }) => condition.id);
}
