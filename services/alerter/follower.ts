import type { FoldedHistory } from '../analysis/index.js';
import { MINUTE_MS, type Position } from '../kube/index.js';
import type { Ledger, Update } from './ledger.js';

/** Older than this, the newest record is the past. It also allows for the ingester's clock being another machine's. */
const PRESENT_MS = 60_000;
/** A watching twin writes every 5 s, so a longer stride means that it is catching up. */
const LONGEST_STRIDE_MS = 15_000;
const STILL_FOR_MS = 60_000;
const CATCHING_UP_FOR_MS = 5 * MINUTE_MS;

/**
 * Keeps a ledger at the present of one cluster. While the history is anywhere else (an import, a rebuild, a replica
 * that is catching up, a restart before its first list) nothing fires and nothing resolves; only BLIND may be raised.
 */
export class Follower {
  /** The last position that the ledger was brought to. Absent while the history is not at the present. */
  private followed: Position | undefined;
  /** BLIND takes its id from the newest record, so a log that moves but stays behind would raise a new one each time. */
  private blindSince: FoldedHistory | undefined;
  private lastSequence: number | undefined;
  private movedAtMs: number;
  private presentAtMs: number;

  constructor(
    private readonly ledger: Ledger,
    private readonly startedMs: number,
  ) {
    this.movedAtMs = startedMs;
    this.presentAtMs = startedMs;
  }

  advance(head: FoldedHistory, nowMs: number): Update[] {
    const { position } = head;
    if (position.sequence !== this.lastSequence) this.movedAtMs = nowMs;
    this.lastSequence = position.sequence;
    if (!this.isPresent(head, nowMs)) {
      this.followed = undefined;
      const hasHadItsChance = nowMs - this.movedAtMs >= STILL_FOR_MS || nowMs - this.presentAtMs >= CATCHING_UP_FOR_MS;
      if (hasHadItsChance) this.blindSince ??= head;
      return this.blindSince ? this.ledger.checkSight(this.blindSince, nowMs) : [];
    }
    const from = this.followed;
    this.followed = position;
    this.presentAtMs = nowMs;
    this.blindSince = undefined;
    const isStride = from && from.sequence <= position.sequence && position.timeMs - from.timeMs <= LONGEST_STRIDE_MS;
    const updates = isStride ? this.ledger.walkTo(head, from.sequence) : this.ledger.jumpTo(head);
    return updates.concat(this.ledger.checkSight(head, nowMs));
  }

  private isPresent(head: FoldedHistory, nowMs: number): boolean {
    if (head.position.timeMs < Math.max(this.startedMs, nowMs - PRESENT_MS)) return false;
    return !head
      .coverage()
      .gaps.some(({ toMs, kinds }) => toMs === undefined && (kinds.includes('Pod') || kinds.includes('Node')));
  }
}
