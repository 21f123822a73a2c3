import type { Evidence, History, Ref, Severity } from '../../kube/index.js';
import type { Thresholds } from './thresholds.js';

/** Causes before their symptoms, which is also the order of findings that are equally severe. */
export const FINDING_KINDS = [
  'BLIND',
  'NODE_LOST',
  'NODE_FLAPPING',
  'NODE_PRESSURE',
  'NODE_OVERLOADED',
  'NODE_FULL',
  'OOM_KILLED',
  'EVICTION_CASCADE',
  'STALE_RUNNING',
  'ADMISSION_LOOP',
  'EVICTION_LOOP',
  'POD_FAILING',
  'STUCK_TERMINATING',
  'NOT_REPLACED',
  'NAMESPACE_BLOCKED',
  'ANTI_AFFINITY_VIOLATED',
  'SPREAD_VIOLATED',
  'RULE_MATCHES_NOTHING',
  'CONCENTRATED',
  'UNSCHEDULABLE',
  'DEGRADED',
  'OUTAGE',
  'STALLED',
  'JOB_FAILING',
  'NO_ENDPOINTS',
  'AUTOSCALER_HELD',
  'IMBALANCED',
  'DRAIN_BLOCKED',
  'DRAIN_HELD',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

export type FindingCause =
  | 'NODE_UNREACHABLE'
  | 'FINALIZER'
  | 'KUBELET_SLOW'
  | 'SCHEDULER_IGNORED_RULE'
  | 'BYPASSED_SCHEDULER'
  | 'DRIFT'
  | 'NO_CONTROLLER'
  | 'STATEFULSET_WAITS';

export const SEVERITIES: readonly Severity[] = ['INFO', 'WARNING', 'CRITICAL'];

export function severityRank(severity: Severity | undefined): number {
  return severity ? SEVERITIES.indexOf(severity) : -1;
}

export function isAtLeast(severity: Severity | undefined, least: Severity): boolean {
  return severityRank(severity) >= severityRank(least);
}

/** The fields from `peakSeverity` on are worked out when first read: sort, filter and page before reading them. */
export interface Finding {
  readonly id: string;
  readonly kind: FindingKind;
  /** Once resolved: the highest that it reached. */
  readonly severity: Severity;
  readonly subject: Ref;
  /** A heading, such as "The loss of node-1". */
  readonly title: string;
  readonly cause?: FindingCause;
  /** When the condition began to hold. */
  readonly sinceMs: number;
  /** When it had held for long enough to count. */
  readonly openedAtMs: number;
  readonly resolvedAtMs?: number;

  readonly peakSeverity: Severity;
  readonly related: readonly Ref[];
  /** Tops of owner chains. */
  readonly affected: readonly Ref[];
  readonly causedBy?: Finding;
  readonly summary: string;
  readonly remedy?: string;
  readonly evidence: readonly Evidence[];
  readonly caveats: readonly string[];
  /** The position that its words describe: the one asked about, or one at which a resolved finding held. */
  readonly sequence: number;
}

export interface FindingTransition {
  readonly type: 'OPENED' | 'SEVERITY_CHANGED' | 'RESOLVED';
  readonly sequence: number;
  readonly timeMs: number;
  readonly severityBefore?: Severity;
  /** As it was at `sequence`. */
  readonly finding: Finding;
}

/** A recorded history knows the thresholds that it was folded with. Any other gets the defaults. */
export type FoldedHistory = History & { readonly thresholds?: Thresholds };
