import { listOf, nameOf, shortNameOf, wordsOf } from '../format.js';
import { groupKeyOf, type Place } from '../place.js';
import { SEVERITY_LOOKS, type Tone } from '../ui/looks.js';
import type { Session, Stretch } from './session.js';

export const LANES = ['Edits', 'Findings', 'Outages', 'Cascades', 'Gaps'] as const;

export interface Mark extends Stretch {
  readonly lane: (typeof LANES)[number];
  readonly label: string;
  readonly glyph?: string;
  readonly tone: Tone;
  /** What a click on it opens. Without `at`, the moment is that under the pointer. */
  readonly place: Place;
}

const NO_FILTER: Place = { from: undefined, show: undefined, kind: undefined, namespace: undefined, name: undefined };

/** Pages put open findings first, so many open ones of INFO would crowd out past outages: those are asked for apart. */
export function findingsIn<Finding extends { readonly id: string }>(
  pages?: Record<'serious' | 'all', { items: Finding[] }>,
): Finding[] {
  const both = [...(pages?.serious.items ?? []), ...(pages?.all.items ?? [])];
  return [...new Map(both.map((finding) => [finding.id, finding])).values()];
}

/** Within a lane, the worst come first. */
export function marksOf({ marks, head, stretch }: Session): Mark[] {
  const between = (from: string, to: string | null): Stretch => ({
    fromMs: Date.parse(from),
    toMs: to ? Date.parse(to) : stretch.toMs,
  });
  const findings = findingsIn(marks.data?.cluster).toSorted(
    (a, b) => SEVERITY_LOOKS[b.severity].rank - SEVERITY_LOOKS[a.severity].rank,
  );
  return [
    ...findings.map(({ id, kind, severity, subject, since, openedAt, resolvedAt }): Mark => {
      const { tone, glyph } = SEVERITY_LOOKS[severity];
      const common = { ...between(kind === 'OUTAGE' ? since : openedAt, resolvedAt), tone, glyph };
      return kind === 'OUTAGE'
        ? { ...common, lane: 'Outages', label: nameOf(subject), place: { view: 'map', workload: groupKeyOf(subject) } }
        : {
            ...common,
            lane: 'Findings',
            label: `${wordsOf(kind)} · ${shortNameOf(subject)}`,
            place: { view: 'findings', finding: id },
          };
    }),
    ...(marks.data?.cluster.evictionCascades.items ?? []).map(
      ({ id, cause, nodeNames, startedAt, endedAt }): Mark => ({
        ...between(startedAt, endedAt),
        lane: 'Cascades',
        label: `${wordsOf(cause)} · ${listOf(nodeNames)}`,
        tone: 'accent',
        place: { view: 'cascades', cascade: id, node: undefined, at: endedAt ?? undefined },
      }),
    ),
    ...(marks.data?.cluster.edits.items ?? []).map(
      ({ sequence, time, subject, summary }): Mark => ({
        ...between(time, time),
        lane: 'Edits',
        label: `${subject.kind} ${nameOf(subject)}: ${summary}`,
        tone: 'info',
        place: { view: 'changes', at: String(sequence), ...NO_FILTER },
      }),
    ),
    ...head.coverage.gaps.map(
      ({ from, to, kinds, reason }): Mark => ({
        ...between(from, to),
        lane: 'Gaps',
        label: `No record of ${listOf(kinds)}: ${reason}`,
        tone: 'muted',
        place: {},
      }),
    ),
  ].filter(({ fromMs, toMs }) => fromMs <= stretch.toMs && toMs >= stretch.fromMs);
}

/** Puts each mark in the first row where it overlaps nothing, and leaves out those that fit in none. */
export function rowsOf(marks: readonly Mark[], mostRows: number, leastWidthMs: number): Mark[][] {
  const endOf = ({ fromMs, toMs }: Mark): number => Math.max(toMs, fromMs + leastWidthMs);
  const rows: Mark[][] = [];
  for (const mark of marks) {
    const free = rows.find((row) => row.every((other) => endOf(other) <= mark.fromMs || endOf(mark) <= other.fromMs));
    if (free) free.push(mark);
    else if (rows.length < mostRows) rows.push([mark]);
  }
  return rows;
}

/** Where a time falls in a stretch, as a CSS percentage. */
export function offsetIn({ fromMs, toMs }: Stretch, timeMs: number): string {
  const share = toMs > fromMs ? (timeMs - fromMs) / (toMs - fromMs) : 1;
  return `${Math.min(Math.max(share, 0), 1) * 100}%`;
}

export function extentIn(stretch: Stretch, { fromMs, toMs }: Stretch): { left: string; width: string } {
  const left = offsetIn(stretch, fromMs);
  return { left, width: `calc(${offsetIn(stretch, toMs)} - ${left})` };
}
