import { fieldsOf, type Manifest, timeMsOf } from '../../kube/index.js';

export const SILENT_AFTER_MS = 25_000;
/** A kubelet renews every 10 s. After a start or a gap it gets that long, and half again, to be heard. */
const GRACE_MS = 15_000;
const DRIFT_PER_RENEWAL_MS = 1000;

export interface Heartbeat {
  readonly node: string;
  /** By the node's clock, which may be wrong: compared with our own only until a renewal has been seen. */
  readonly renewedAtMs: number;
  readonly heardMs: number;
  /** Our clock minus the node's, at the promptest recent delivery. */
  readonly offsetMs?: number;
  dueMs: number;
}

export function renewedAtOf(lease: Manifest): number | undefined {
  return timeMsOf(fieldsOf(lease.spec).renewTime);
}

/** When each node that is not silent last renewed its Lease, and so when it will count as silent. */
export class Heartbeats {
  /** Every renewal made before this time has been delivered. */
  soundUntilMs: number = 0;
  /** No node is due before this time. */
  earliestDueMs: number = Infinity;

  private readonly byNode: Map<string, Heartbeat> = new Map();

  /** A Lease from a watch or, when `isRead`, from a list or a fresh read. Whether it shows that the node is alive. */
  see(node: string, renewedAtMs: number, timeMs: number, isRead: boolean): boolean {
    const last = this.byNode.get(node);
    if (last?.renewedAtMs === renewedAtMs) return false;
    if (!last || isRead) {
      const heardMs = Math.min(renewedAtMs, timeMs);
      this.set({ node, renewedAtMs, heardMs, dueMs: Math.max(heardMs + SILENT_AFTER_MS, timeMs + GRACE_MS) });
      return last !== undefined && timeMs - heardMs < SILENT_AFTER_MS;
    }
    // A renewal that arrives late, from a stalled watch, vouches only for the time at which it was made.
    const offsetMs = Math.min(timeMs - renewedAtMs, (last.offsetMs ?? Infinity) + DRIFT_PER_RENEWAL_MS);
    if (last.offsetMs !== undefined) this.soundUntilMs = Math.max(this.soundUntilMs, renewedAtMs + offsetMs);
    this.set({ node, renewedAtMs, heardMs: timeMs, offsetMs, dueMs: timeMs + SILENT_AFTER_MS });
    return true;
  }

  of(node: string): Heartbeat | undefined {
    return this.byNode.get(node);
  }

  forget(node: string): void {
    this.byNode.delete(node);
  }

  /** While the API server was away from us it may have been away from the kubelets too. */
  giveGrace(timeMs: number): void {
    for (const heartbeat of this.byNode.values()) heartbeat.dueMs = Math.max(heartbeat.dueMs, timeMs + GRACE_MS);
  }

  /** Soonest first. Set `dueMs` to infinity on those that have been dealt with. */
  dueBy(timeMs: number): Heartbeat[] {
    if (timeMs < this.earliestDueMs) return [];
    const due: Heartbeat[] = [];
    this.earliestDueMs = Infinity;
    for (const heartbeat of this.byNode.values()) {
      this.earliestDueMs = Math.min(this.earliestDueMs, heartbeat.dueMs);
      if (heartbeat.dueMs <= timeMs) due.push(heartbeat);
    }
    return due.sort((a, b) => a.dueMs - b.dueMs);
  }

  private set(heartbeat: Heartbeat): void {
    this.byNode.set(heartbeat.node, heartbeat);
    this.earliestDueMs = Math.min(this.earliestDueMs, heartbeat.dueMs);
  }
}
