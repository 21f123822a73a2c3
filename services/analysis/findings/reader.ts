import {
  type ConditionSpan,
  gapCaveats,
  groupBy,
  type History,
  keyOf,
  once,
  type Position,
  partitionPoint,
  qualifiedName,
  type Ref,
  type Severity,
  uniqueRefs,
} from '../../kube/index.js';
import { sharedAt } from '../disruptions/recall.js';
import { type CourseStep, Courses, spansById } from './course.js';
import type { Facts } from './draft.js';
import type { Held } from './examination.js';
import { type Finding, type FindingKind, type FoldedHistory, severityRank } from './finding.js';
import { RULES } from './kinds/index.js';
import { inThePast } from './past-tense.js';
import type { Case, Description, Lead, Rule, Traits } from './rule.js';
import { severityAt } from './stages.js';

const RULES_BY_KIND: ReadonlyMap<string, Rule> = new Map(RULES.map((rule) => [rule.kind, rule]));
const MOST_EVIDENCE = 12;
const LOOK_BACK_MS = 60_000;

/** A finding before it is put into words. */
interface Sighting {
  readonly condition: Held<Facts>;
  readonly severity: Severity;
  /** Where it is described. */
  readonly sequence: number;
  readonly resolvedAtMs?: number;
}

export function traitsOf({ kind }: Pick<Finding, 'kind'>): Traits {
  return RULES_BY_KIND.get(kind) ?? {};
}

function worstOf(steps: readonly CourseStep[]): CourseStep | undefined {
  return steps.reduce<CourseStep | undefined>(
    (worst, step) => (severityRank(step.severity) > severityRank(worst?.severity) ? step : worst),
    undefined,
  );
}

function isRetained(history: FoldedHistory, { sequence }: Position): boolean {
  return sequence >= history.start.sequence || history.change(sequence) !== undefined;
}

/** Makes the findings of one position from the fold's conditions. */
export class FindingReader {
  private readonly bySubject = new Map<string, { since: number; byKind: Map<string, () => Finding[]> }>();

  constructor(
    private readonly history: FoldedHistory,
    private readonly wallClockMs: number = 0,
    private readonly courses: Courses = new Courses(history),
  ) {}

  /** Those that are open, or that resolved after `since`. */
  findingsOf(spans: readonly ConditionSpan[], since: number): Finding[] {
    return [...spansById(spans).values()].flatMap((own) => this.findingOf(own, since) ?? []);
  }

  /** From the spans of one id, of which the last must be there. */
  findingOf(spans: readonly ConditionSpan[], since: number): Finding | undefined {
    const last = spans.at(-1);
    const sighting = last && (last.until ? this.resolvedSighting(spans, since) : this.openSighting(last));
    return sighting && this.worded(sighting, spans);
  }

  private clockFor({ kind }: Pick<Held<Facts>, 'kind'>): number {
    return Math.max(this.history.position.timeMs, kind === 'BLIND' ? this.wallClockMs : 0);
  }

  private openSighting(span: ConditionSpan): Sighting | undefined {
    const condition = span.condition as Held<Facts>;
    const severity = severityAt(this.courses.stagesOf(span), this.clockFor(condition));
    return severity && { condition, severity, sequence: this.history.position.sequence };
  }

  private wholeCourse(spans: readonly ConditionSpan[]): CourseStep[] {
    const { id, kind } = (spans[0] as ConditionSpan).condition;
    const { start, position } = this.history;
    const steps = this.courses.stepsOf(
      kind === 'BLIND' ? spans : this.history.conditions({ id, since: start.sequence }),
    );
    // The courses may be those of a later position.
    return steps.filter((step) => step.position.sequence <= position.sequence);
  }

  private resolvedSighting(spans: readonly ConditionSpan[], since: number): Sighting | undefined {
    const steps = this.wholeCourse(spans);
    const lastShown = steps.findLastIndex(({ severity }) => severity);
    const [last, end] = steps.slice(lastShown);
    const worst = worstOf(steps);
    if (!worst?.severity || !last || !end || end.position.sequence <= since) return undefined;
    const fades = RULES_BY_KIND.get(last.condition.kind)?.fades;
    const sequence = fades ? worst.position.sequence : end.position.sequence - 1;
    return {
      condition: (fades ? worst : last).condition,
      severity: worst.severity,
      sequence,
      resolvedAtMs: end.position.timeMs,
    };
  }

  /** A subject's findings of one kind from a sequence on, and perhaps earlier ones, by their start. */
  private findingsLike(kind: FindingKind, subject: Ref, since: number): readonly Finding[] {
    let known = this.bySubject.get(keyOf(subject));
    if (!known || known.since > since) {
      // Twice as far back each time, so that many symptoms of one subject read its past once.
      const from = known ? Math.min(since, 2 * known.since - this.history.position.sequence) : since;
      const spans = groupBy(this.history.conditions({ subject, since: from }), ({ condition }) => condition.kind);
      const sorted = (own: ConditionSpan[]): Finding[] =>
        this.findingsOf(own, from).sort((a, b) => a.sinceMs - b.sinceMs);
      known = { since: from, byKind: new Map([...spans].map(([each, own]) => [each, once(() => sorted(own))])) };
      this.bySubject.set(keyOf(subject), known);
    }
    return known.byKind.get(kind)?.() ?? [];
  }

  /** A cause counts if it was open at any time from shortly before the onset of its symptom. */
  private causeAmong(leads: readonly Lead[], onset: Position, openedBy: number): Finding | undefined {
    const fromMs = onset.timeMs - LOOK_BACK_MS;
    const since = (this.history.positionAt(fromMs) ?? this.history.start).sequence;
    for (const [kind, subject] of leads) {
      const findings = this.findingsLike(kind, typeof subject === 'function' ? subject() : subject, since);
      const found = findings[partitionPoint(findings, ({ sinceMs }) => sinceMs <= openedBy) - 1];
      if (found && (found.resolvedAtMs ?? Infinity) > fromMs) return found;
    }
    return undefined;
  }

  private worded(
    { condition, severity, sequence, resolvedAtMs }: Sighting,
    spans: readonly ConditionSpan[],
  ): Finding | undefined {
    const rule = RULES_BY_KIND.get(condition.kind);
    if (!rule) return undefined;
    const { subject, facts, onset } = condition;
    const { history } = this;
    const endMs = resolvedAtMs ?? this.clockFor(condition);
    const then = (): History => sharedAt(history, sequence);
    const held = (): Case => ({ history: then(), state: then().state, subject, facts, onset, endMs, asked: history });
    const words = once((): Description => rule.describe(held()));
    const peak = once(() => worstOf(this.wholeCourse(spans))?.severity);
    const causedBy = once(() => this.causeAmong(words().leads ?? [], onset, endMs));
    const gaps = (): string[] => (rule.kind === 'BLIND' ? [] : gapCaveats(this.history, facts.sinceMs, endMs));
    return {
      id: condition.id,
      kind: condition.kind as FindingKind,
      severity,
      subject,
      title: rule.title(qualifiedName(subject), subject),
      cause: facts.cause,
      sinceMs: facts.sinceMs,
      openedAtMs: condition.stages[0]?.dueMs ?? onset.timeMs,
      resolvedAtMs,
      sequence,
      get peakSeverity(): Severity {
        return severityRank(peak()) > severityRank(severity) ? (peak() as Severity) : severity;
      },
      get related(): Ref[] {
        return uniqueRefs(words().related ?? []);
      },
      get affected(): Ref[] {
        return uniqueRefs(words().affected ?? []);
      },
      get causedBy(): Finding | undefined {
        return causedBy();
      },
      get summary(): string {
        return resolvedAtMs === undefined ? words().summary : inThePast(words().summary);
      },
      get remedy(): string | undefined {
        return words().remedy;
      },
      get evidence(): Finding['evidence'] {
        const distinct = new Map(
          words()
            .evidence.filter((each) => isRetained(history, each))
            .map((each) => [`${each.sequence} ${each.summary}`, each]),
        );
        return [...distinct.values()].slice(0, MOST_EVIDENCE).sort((a, b) => a.sequence - b.sequence);
      },
      get caveats(): string[] {
        return [...new Set([...(words().caveats ?? []), ...gaps()])];
      },
    };
  }
}
