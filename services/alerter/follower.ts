import type { FoldedHistory } from '../analysis/index.js';
import { DAY_MS, type Gap, MINUTE_MS, type Position } from '../kube/index.js';
import type { Ledger, Update } from './ledger.js';

/** Older than this, the newest record is the past. It also allows for the ingester's clock being another machine's. */
const PRESENT_MS = 60_000;
/** A watching twin writes every 5 s, so a longer stride means that it is catching up. */
const LONGEST_STRIDE_MS = 15_000;
const STILL_FOR_MS = 60_000;
const CATCHING_UP_FOR_MS = 5 * MINUTE_MS;
/** As long as a notice may wait in a queue. */
const OLDEST_NEWS_MS = 3 * DAY_MS;

function isVital({ kinds }: Gap): boolean {
  return kinds.includes('Pod') || kinds.includes('Node');
}

/** The stretches since a time in which pods and nodes were seen. The last one ends at the head. */
function seenStretches(head: FoldedHistory, sinceMs: number): [from: number, to: number][] {
  const sequenceAt = (timeMs: number): number => (head.positionAt(timeMs) ?? head.start).sequence;
  const stretches: [number, number][] = [];
  let fromMs = sinceMs;
  for (const gap of head.coverage().gaps.filter(isVital)) {
    if (gap.fromMs > fromMs) stretches.push([sequenceAt(fromMs), Math.min(sequenceAt(gap.fromMs), gap.sequence - 1)]);
    fromMs = Math.max(fromMs, gap.toMs ?? Infinity);
  }
  return [...stretches, [sequenceAt(fromMs), head.position.sequence]];
}

/**
 * Keeps a ledger at the present of one cluster. While the history is anywhere else (an import, a replica that is
 * catching up, a restart before its first list) nothing fires and nothing resolves; only BLIND may be raised. Back at
 * the present, it tells of what it missed.
 */
export class Follower {
  /** The last position that the ledger was brought to, and in which fold. Absent while that is not the present. */
  private followed: (Position & { readonly fold: string }) | undefined;
  /** BLIND takes its id from the newest record, so a log that moves but stays behind would raise a new one each time. */
  private blindSince: FoldedHistory | undefined;
  private lastSequence: number | undefined;
  private movedAtMs: number;
  private presentAtMs: number;

  constructor(
    private readonly ledger: Ledger,
    private readonly startedMs: number,
    /** The time of the log up to which receivers have been told. Without it, the past is no news. */
    public followedMs?: number,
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
    // A history that was made again may hold other findings at the same sequences.
    const fold = JSON.stringify([head.start, head.thresholds]);
    const isStride =
      from?.fold === fold && from.sequence <= position.sequence && position.timeMs - from.timeMs <= LONGEST_STRIDE_MS;
    const updates = isStride ? this.ledger.walkTo(head, from.sequence) : this.catchUp(head, nowMs);
    this.followed = { ...position, fold };
    this.followedMs = position.timeMs;
    this.presentAtMs = nowMs;
    this.blindSince = undefined;
    return updates.concat(this.ledger.checkSight(head, nowMs));
  }

  /** It jumps over gaps: the clock runs on in one, and so brings findings due that the next list takes back. */
  private catchUp(head: FoldedHistory, nowMs: number): Update[] {
    const sinceMs = Math.max(this.followedMs ?? head.position.timeMs, nowMs - OLDEST_NEWS_MS);
    return seenStretches(head, sinceMs).flatMap(([from, to]) => [
      ...this.ledger.jumpTo(head.at(from)),
      ...(to > from ? this.ledger.walkTo(head.at(to), from) : []),
    ]);
  }

  private isPresent(head: FoldedHistory, nowMs: number): boolean {
    if (head.position.timeMs < Math.max(this.startedMs, nowMs - PRESENT_MS)) return false;
    return !head.coverage().gaps.some((gap) => gap.toMs === undefined && isVital(gap));
  }
}
