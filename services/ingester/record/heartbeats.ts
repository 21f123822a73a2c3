import { fieldsOf, type Manifest, numberOf, timeMsOf } from '../../kube/index.js';

const USUAL_LEASE_SECONDS = 40;
/** A kubelet renews four times in a Lease's duration, so every 10 s by default. */
const RENEWALS_PER_LEASE = 4;
const SILENT_AFTER_RENEWALS = 2.5;
/** After a start or a gap, a node gets this long to be heard. */
const GRACE_RENEWALS = 1.5;
const DRIFT_PER_RENEWAL_MS = 1000;

export interface Heartbeat {
  readonly node: string;
  /** By the node's clock, which may be wrong: compared with our own only until a renewal has been seen. */
  readonly renewedAtMs: number;
  readonly heardMs: number;
  readonly periodMs: number;
  /** Our clock minus the node's, at the promptest recent delivery. */
  readonly offsetMs?: number;
  dueMs: number;
}

export function renewedAtOf(lease: Manifest): number | undefined {
  return timeMsOf(fieldsOf(lease.spec).renewTime);
}

/** Never less than the usual: a few seconds without a renewal are a hiccup, however short the Lease. */
function renewalPeriodMsOf(lease: Manifest): number {
  const seconds = Math.max(numberOf(fieldsOf(lease.spec).leaseDurationSeconds) ?? 0, USUAL_LEASE_SECONDS);
  return (seconds * 1000) / RENEWALS_PER_LEASE;
}

export function silentAfterMsOf(lease: Manifest): number {
  return renewalPeriodMsOf(lease) * SILENT_AFTER_RENEWALS;
}

/** When each node that is not silent last renewed its Lease, and so when it will count as silent. */
export class Heartbeats {
  /** Every renewal made before this time has been delivered. */
  soundUntilMs: number = 0;
  /** No node is due before this time. */
  earliestDueMs: number = Infinity;

  private readonly byNode: Map<string, Heartbeat> = new Map();

  /** A Lease from a watch or, when `isRead`, from a list or a fresh read. Whether it shows that the node is alive. */
  see(lease: Manifest, renewedAtMs: number, timeMs: number, isRead: boolean): boolean {
    const node = lease.metadata.name;
    const periodMs = renewalPeriodMsOf(lease);
    const silentAfterMs = silentAfterMsOf(lease);
    const last = this.byNode.get(node);
    if (last?.renewedAtMs === renewedAtMs) return false;
    if (!last || isRead) {
      const heardMs = Math.min(renewedAtMs, timeMs);
      const dueMs = Math.max(heardMs + silentAfterMs, timeMs + periodMs * GRACE_RENEWALS);
      this.set({ node, renewedAtMs, heardMs, periodMs, dueMs });
      return last !== undefined && timeMs - heardMs < silentAfterMs;
    }
    // A renewal that arrives late, from a stalled watch, vouches only for the time at which it was made.
    const offsetMs = Math.min(timeMs - renewedAtMs, (last.offsetMs ?? Infinity) + DRIFT_PER_RENEWAL_MS);
    if (last.offsetMs !== undefined) this.soundUntilMs = Math.max(this.soundUntilMs, renewedAtMs + offsetMs);
    this.set({ node, renewedAtMs, heardMs: timeMs, periodMs, offsetMs, dueMs: timeMs + silentAfterMs });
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
    for (const heartbeat of this.byNode.values()) {
      heartbeat.dueMs = Math.max(heartbeat.dueMs, timeMs + heartbeat.periodMs * GRACE_RENEWALS);
    }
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
