import { isMinorKind } from '../../kube/index.js';
import type { GapNote, LogWriter, Note } from '../../log/index.js';
import type { LogClock } from './clock.js';
import type { Feed, Outage } from './feed.js';
import type { Feeds } from './feeds.js';
import type { Timing } from './timing.js';

const NOT_RUNNING = 'the twin was not running';
const THEN = '; then ';
const LEAST_TICKS_BETWEEN_COVERAGES = 4;

type Interrupted = Feed & { outage: Outage };

/** Turns the state of the feeds into the notes that say what the log covers. */
export class CoverageKeeper {
  private gaps: GapNote[];
  /** The last note on coverage, as JSON. */
  private covered: string | undefined;
  private comparedMs = -Infinity;
  /** Findings are examined at the first note, so there is none until a whole cluster has been listed. */
  hasWholeCluster: boolean;
  openedCount: number = 0;

  /** Takes up the gaps that an earlier run left open, and counts the time since that run as an outage. */
  constructor(
    private readonly feeds: Feeds,
    log: LogWriter,
    private readonly timing: Timing,
    private readonly clock: LogClock,
  ) {
    const notes = log.notesInForce();
    const coverage = notes.find((note) => note.type === 'COVERAGE');
    const kinds = coverage?.kinds;
    this.gaps = notes.filter((note) => note.type === 'GAP');
    this.covered = JSON.stringify(coverage);
    this.hasWholeCluster = kinds !== undefined;
    const last = log.last();
    if (!last) return;
    for (const feed of feeds.all) {
      feed.isCovered = kinds?.includes(feed.name) === true;
      feed.isExpected = feed.isCovered || feed.isRequired || log.knownOf(feed.name).length > 0;
      if (feed.isExpected) feed.interrupt({ sinceMs: last.timeMs, reason: NOT_RUNNING, isCertain: true });
    }
  }

  hasOpenGap(feed: Feed): boolean {
    return this.gaps.some(({ kinds }) => kinds.includes(feed.name));
  }

  /** The notes that bring the log up to date with the feeds. */
  notes(nowMs: number): Note[] {
    if (!this.hasWholeCluster) return [];
    const down = this.feeds.all.filter((feed): feed is Interrupted => feed.isExpected && feed.outage !== undefined);
    const earlier = this.gaps;
    this.gaps = [];
    const revisions = earlier.flatMap((gap) => this.revise(gap, down, nowMs));
    return [...revisions, ...this.open(down, nowMs), ...this.coverage()];
  }

  /** A gap ends for all its kinds at once. Those that are still down go on in a gap of their own. */
  private revise(gap: GapNote, down: readonly Interrupted[], nowMs: number): GapNote[] {
    const remaining = down.filter(({ name }) => gap.kinds.includes(name));
    const isWhole = new Set(remaining.map(({ name }) => name)).size === gap.kinds.length;
    // Hundreds of kinds that come back one by one must not make a gap each.
    const isYoung = gap.kinds.every(isMinorKind) && nowMs - gap.fromMs < this.timing.minorGraceMs;
    if (remaining.some((feed) => feed.isRecovering) || (isYoung && remaining.length > 0 && !isWhole)) {
      this.gaps.push(gap);
      return [];
    }
    const [first] = remaining;
    if (first && isWhole) {
      const [cause = ''] = gap.reason.split(THEN);
      const { reason: latest } = first.outage;
      const reason = latest === cause ? gap.reason : cause + THEN + latest;
      this.gaps.push({ ...gap, reason });
      return reason === gap.reason ? [] : [{ ...gap, reason }];
    }
    for (const feed of remaining) feed.outage = { ...feed.outage, sinceMs: nowMs, isCertain: true };
    return [{ ...gap, toMs: nowMs }];
  }

  private open(down: readonly Interrupted[], nowMs: number): GapNote[] {
    const byReason = new Map<string, GapNote>();
    for (const feed of down) {
      const { sinceMs, reason, isCertain } = feed.outage;
      if (this.hasOpenGap(feed) || (!isCertain && nowMs - sinceMs < this.timing.blipMs)) continue;
      const { fromMs = sinceMs, kinds = [] } = byReason.get(reason) ?? {};
      const all = [...new Set(kinds).add(feed.name)];
      byReason.set(reason, { type: 'GAP', fromMs: Math.min(fromMs, sinceMs), kinds: all, reason });
    }
    this.gaps.push(...byReason.values());
    this.openedCount += byReason.size;
    return [...byReason.values()];
  }

  private coverage(): Note[] {
    const isTooSoon = performance.now() - this.comparedMs < this.timing.tickMs * LEAST_TICKS_BETWEEN_COVERAGES;
    if (isTooSoon || this.feeds.isStarting) return [];
    this.comparedMs = performance.now();
    const kinds = this.feeds.coveredKinds();
    const note: Note = { type: 'COVERAGE', kinds, ...this.feeds.recording(), clockWarning: this.clock.notice() };
    const json = JSON.stringify(note);
    if (json === this.covered) return [];
    this.covered = json;
    return [note];
  }
}
