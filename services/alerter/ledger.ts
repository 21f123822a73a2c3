import {
  type Finding,
  type FoldedHistory,
  findingById,
  findingsAt,
  findingTransitions,
  SEVERITIES,
} from '../analysis/index.js';
import type { Severity } from '../kube/index.js';
import { type Alert, alertOf, type Notice } from './alert.js';
import { dueMsOf, type Routed, takes } from './route.js';

/** A change to what one receiver knows. Without a notice, only the words of a firing alert have changed. */
export interface Update {
  readonly receiver: string;
  readonly alert: Alert;
  readonly notice?: Notice;
}

interface Account extends Routed {
  readonly firing: Map<string, Alert>;
}

/** When a finding is looked at: the log as it was, and its clock, or the wall clock for BLIND. */
interface Moment {
  readonly history: FoldedHistory;
  readonly clockMs: number;
  readonly isReview?: boolean;
}

/** What a finding affects, and so its routes and its words, can change without a transition. */
const LEAST_REVIEW_MS = 30_000;
const REVIEW_SHARE_OF_AGE = 0.1;

function momentOf(history: FoldedHistory): Moment {
  return { history, clockMs: history.position.timeMs };
}

/** Decides what each receiver is told about one cluster. It does no input or output, so a backtest runs this very code. */
export class Ledger {
  private readonly accounts: readonly Account[];
  private readonly minSeverity: Severity;
  /** When to look again at each open finding that some route might take. */
  private readonly reviews = new Map<string, number>();
  private nextReviewMs: number = Infinity;
  private updates: Update[] = [];

  constructor(receivers: readonly Routed[], firingFor: (receiver: string) => readonly Alert[] = () => []) {
    this.accounts = receivers.map(({ name, routes }) => ({
      name,
      routes,
      firing: new Map(firingFor(name).map((alert) => [alert.id, alert])),
    }));
    const asked = receivers.flatMap(({ routes }) => routes.map(({ minSeverity }) => minSeverity));
    this.minSeverity = SEVERITIES.find((severity) => asked.includes(severity)) ?? 'CRITICAL';
  }

  /** Brings receivers to the state at this position, with no word of what began and ended on the way there. */
  jumpTo(history: FoldedHistory): Update[] {
    this.reviews.clear();
    const open = findingsAt(history, { minSeverity: this.minSeverity });
    this.reconcile(open, { ...momentOf(history), isReview: true }, (kind) => kind !== 'BLIND');
    return this.drain();
  }

  /** Tells of everything after the sequence, in order. BLIND is left to `checkSight` unless `withBlindness`. */
  walkTo(history: FoldedHistory, after: number, withBlindness: boolean = false): Update[] {
    for (const { sequence, finding } of findingTransitions(history, after, this.minSeverity)) {
      if (finding.kind === 'BLIND' && !withBlindness) continue;
      this.reviewUpTo(history, sequence - 1);
      this.see(finding.id, finding, momentOf(history.at(sequence)));
    }
    this.reviewUpTo(history, history.position.sequence);
    return this.drain();
  }

  /** A twin that receives nothing has no record to say so with, so this one kind goes by the wall clock. */
  checkSight(history: FoldedHistory, wallClockMs: number): Update[] {
    const open = findingsAt(history, { kinds: ['BLIND'], wallClockMs });
    this.reconcile(open, { history, clockMs: wallClockMs }, (kind) => kind === 'BLIND');
    return this.drain();
  }

  private reconcile(open: readonly Finding[], moment: Moment, concerns: (kind: string) => boolean): void {
    const ended = new Set(
      this.accounts.flatMap(({ firing }) => [...firing.values()].flatMap(({ id, kind }) => (concerns(kind) ? id : []))),
    );
    for (const finding of open.filter(({ kind }) => concerns(kind))) {
      ended.delete(finding.id);
      this.see(finding.id, finding, moment);
    }
    for (const id of ended) this.see(id, findingById(moment.history, id), moment);
  }

  private reviewUpTo(history: FoldedHistory, sequence: number): void {
    while (this.nextReviewMs <= history.position.timeMs) {
      const position = history.positionFrom(this.nextReviewMs);
      if (!position || position.sequence > sequence) return;
      const moment = { ...momentOf(history.at(position.sequence)), isReview: true };
      for (const [id, dueMs] of this.reviews)
        if (dueMs <= moment.clockMs) this.see(id, findingById(moment.history, id), moment);
      this.nextReviewMs = [...this.reviews.values()].reduce((least, dueMs) => Math.min(least, dueMs), Infinity);
    }
  }

  /** `finding` is absent when the history no longer has it, as after a rebuild with other thresholds. */
  private see(id: string, finding: Finding | undefined, moment: Moment): void {
    const isOpen = finding !== undefined && finding.resolvedAtMs === undefined;
    let reviewMs = Infinity;
    for (const account of this.accounts) {
      if (isOpen && account.routes.some((route) => takes(route, moment.history.cluster, finding)))
        reviewMs = Math.min(reviewMs, this.offer(account, finding, moment));
      else this.end(account, id, isOpen ? 'eased' : 'resolved', finding?.resolvedAtMs ?? moment.clockMs);
    }
    if (reviewMs === Infinity || finding?.kind === 'BLIND') this.reviews.delete(id);
    else {
      this.reviews.set(id, reviewMs);
      this.nextReviewMs = Math.min(this.nextReviewMs, reviewMs);
    }
  }

  /** Returns when to look at the finding again. An alert that fires goes on firing when its pods move elsewhere. */
  private offer({ name, routes, firing }: Account, finding: Finding, { history, clockMs, isReview }: Moment): number {
    const reviewMs =
      clockMs + Math.max(Math.ceil((clockMs - finding.openedAtMs) * REVIEW_SHARE_OF_AGE), LEAST_REVIEW_MS);
    const known = firing.get(finding.id);
    const dueMs = known ? clockMs : dueMsOf(routes, finding, history);
    if (dueMs > clockMs) return Math.min(dueMs, reviewMs);
    const isNews = known?.severity !== finding.severity;
    if (!isNews && !isReview) return reviewMs;
    const fresh = alertOf(finding, history.cluster, history.position);
    const alert = isNews ? fresh : { ...fresh, sequence: known?.sequence };
    const notice: Notice = { status: 'firing', alert, previousSeverity: known?.severity, timeMs: clockMs };
    firing.set(alert.id, alert);
    this.updates.push({ receiver: name, alert, notice: isNews ? notice : undefined });
    return reviewMs;
  }

  private end({ name, firing }: Account, id: string, status: 'resolved' | 'eased', timeMs: number): void {
    const alert = firing.get(id);
    if (!alert) return;
    firing.delete(id);
    this.updates.push({ receiver: name, alert, notice: { status, alert, timeMs } });
  }

  private drain(): Update[] {
    const { updates } = this;
    this.updates = [];
    return updates;
  }
}
