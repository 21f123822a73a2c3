import { type ConditionSpan, formatDuration, formatTime, type Gap, isMinorKind, listOf } from '../../../kube/index.js';
import type { Facts } from '../draft.js';
import { findingId } from '../examination.js';
import type { FoldedHistory } from '../finding.js';
import type { Case, Description, Rule } from '../rule.js';
import { after, rising } from '../stages.js';
import { DEFAULT_THRESHOLDS } from '../thresholds.js';

type BlindFacts = Facts & { readonly kinds: readonly string[]; readonly reason: string };

/** Without these the twin knows nothing. Without any other kind it only knows less. */
export function isVital({ kinds }: Pick<Gap, 'kinds'>): boolean {
  return kinds.includes('Pod') || kinds.includes('Node');
}

/** The watch of each kind fails and recovers by itself, but gaps that overlap are one incident. */
function merged(gaps: readonly Gap[]): Gap[] {
  const stretches: Gap[] = [];
  for (const gap of gaps.toSorted((a, b) => a.sequence - b.sequence)) {
    const last = stretches.at(-1);
    if (!last || (last.toMs ?? Infinity) < gap.fromMs) stretches.push(gap);
    else {
      const toMs = last.toMs === undefined || gap.toMs === undefined ? undefined : Math.max(last.toMs, gap.toMs);
      stretches[stretches.length - 1] = { ...last, toMs, kinds: [...new Set([...last.kinds, ...gap.kinds])] };
    }
  }
  return stretches;
}

function spanOf(history: FoldedHistory, gap: Gap): ConditionSpan<BlindFacts> {
  const { blindSeconds } = history.thresholds ?? DEFAULT_THRESHOLDS;
  const { fromMs, toMs, kinds, reason } = gap;
  const from = history.at(gap.sequence).position;
  const closed = toMs === undefined ? undefined : (history.positionFrom(toMs) ?? history.position);
  const condition = {
    kind: 'BLIND',
    subject: { kind: 'Cluster', name: history.cluster },
    id: findingId('BLIND', history.cluster, fromMs, String(isVital(gap))),
    onset: from,
    stages: rising({ INFO: fromMs, WARNING: isVital(gap) && after(fromMs, blindSeconds) }),
    facts: { sinceMs: fromMs, kinds, reason },
  };
  return { condition, from, until: closed && (closed.sequence < from.sequence ? from : closed) };
}

/**
 * BLIND is read from the coverage, not folded. With a wall clock, a log that has stopped growing counts as a gap too:
 * an ingester that died wrote no note about it.
 */
export function blindSpans(history: FoldedHistory, sinceMs: number, wallClockMs?: number): ConditionSpan[] {
  const { gaps } = history.coverage();
  const { sequence, timeMs } = history.position;
  const { blipSeconds, blindSeconds } = history.thresholds ?? DEFAULT_THRESHOLDS;
  const hasStopped = (wallClockMs ?? 0) >= after(timeMs, Math.min(blipSeconds, blindSeconds));
  const stop = { fromMs: timeMs, kinds: ['Node', 'Pod'], reason: 'nothing has been added to its log', sequence };
  const vital = merged([...gaps.filter(isVital), ...(hasStopped ? [stop] : [])]);
  const isWithinVital = (gap: Gap): boolean =>
    vital.some(({ fromMs, toMs = Infinity }) => fromMs <= gap.fromMs && (gap.toMs ?? Infinity) <= toMs);
  const lesser = merged(gaps.filter((gap) => !isVital(gap) && !gap.kinds.every(isMinorKind))).filter(
    (gap) => !isWithinVital(gap),
  );
  return [...vital, ...lesser].filter(({ toMs = Infinity }) => toMs >= sinceMs).map((gap) => spanOf(history, gap));
}

function describe({ subject, facts, onset, endMs }: Case<BlindFacts>): Description {
  const { sinceMs, kinds, reason } = facts;
  const missed = isVital(facts) ? 'changes' : `changes to ${listOf(kinds.filter((kind) => !isMinorKind(kind)))}`;
  const outcome = isVital(facts)
    ? `Its answers describe the cluster as of ${formatTime(sinceMs)}, and it cannot raise or resolve other findings.`
    : 'Answers that rest on them may be out of date.';
  return {
    summary: `The twin has received no ${missed} from cluster ${subject.name} for ${formatDuration(endMs - sinceMs)}: ${reason.replace(/\.$/, '')}. ${outcome}`,
    remedy:
      "Check that the twin's ingester runs and read its log. `kubectl get --raw /readyz` with its credentials tells a fault of the API server from one of access.",
    evidence: [{ ...onset, subject, summary: `the record has a gap from ${formatTime(sinceMs)}: ${reason}` }],
  };
}

export const blind: Rule<BlindFacts> = { kind: 'BLIND', title: () => 'The twin received no changes', describe };
