import { type Finding, findingById, findingsAt, findingTransitions, severityRank } from '../../analysis/index.js';
import type { Json, Severity } from '../../kube/index.js';
import type { FeedSteps } from '../feed.js';
import type { RecordedView } from '../view.js';

/** A subscription reads this many records at a time, so that catching up on a long past stays bounded. */
const RECORDS_PER_STEP = 20_000;

/** What a subscriber has heard of a BLIND finding, and the moment at which it looked so. */
type Told = { readonly severity: Severity; readonly sequence: number; readonly nowMs?: number };

/** BLIND also opens and rises by the wall clock, at no position. The log may tell of it later, or never. */
class Blindness {
  private readonly told: Map<string, Told>;

  constructor(memo: Json) {
    this.told = new Map(Object.entries((memo ?? {}) as Record<string, Told>));
  }

  get memo(): Json {
    return Object.fromEntries(this.told);
  }

  isNews({ kind, id, severity, sequence, resolvedAtMs }: Finding, nowMs?: number): boolean {
    if (kind !== 'BLIND') return true;
    const isWorse = severityRank(severity) > severityRank(this.told.get(id)?.severity);
    if (resolvedAtMs !== undefined) this.told.delete(id);
    else if (isWorse) this.told.set(id, { severity, sequence, nowMs });
    return isWorse || resolvedAtMs !== undefined;
  }

  byWallClock({ history, nowMs }: RecordedView, minSeverity: Severity): Finding[] {
    const open = findingsAt(history, { kinds: ['BLIND'], minSeverity, wallClockMs: nowMs });
    const ended = [...this.told].flatMap(([id, told]) => {
      const last = open.some((each) => each.id === id)
        ? undefined
        : findingById(history.at(told.sequence), id, told.nowMs);
      return last ? { ...last, resolvedAtMs: history.position.timeMs } : [];
    });
    return [...ended, ...open].filter((finding) => this.isNews(finding, nowMs));
  }
}

export function* findingSteps(
  newest: RecordedView,
  after: number,
  minSeverity: Severity,
  memo: Json,
): FeedSteps<Finding> {
  const { history } = newest;
  const head = history.position.sequence;
  const blindness = new Blindness(memo);
  for (let from = after; from < head; from += RECORDS_PER_STEP) {
    const upTo = Math.min(from + RECORDS_PER_STEP, head);
    const findings = findingTransitions(history.at(upTo), from, minSeverity).map(({ finding }) => finding);
    yield { events: findings.filter((finding) => blindness.isNews(finding)), upTo, memo: blindness.memo };
  }
  yield { events: blindness.byWallClock(newest, minSeverity), upTo: Math.max(head, after), memo: blindness.memo };
  return undefined;
}
