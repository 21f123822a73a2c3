export interface ThresholdInfo {
  readonly default: number;
  /** A share lies between 0 and 1. A count is a whole number of at least 1. */
  readonly unit: 'seconds' | 'share' | 'count';
  readonly description: string;
}

function seconds(value: number, description: string): ThresholdInfo {
  return { default: value, unit: 'seconds', description };
}

function share(value: number, description: string): ThresholdInfo {
  return { default: value, unit: 'share', description };
}

function count(value: number, description: string): ThresholdInfo {
  return { default: value, unit: 'count', description };
}

export const THRESHOLDS = {
  blipSeconds: seconds(30, 'Most conditions are not reported at all until they have held for this long.'),
  blindSeconds: seconds(60, 'BLIND is a warning after this long without changes to pods or nodes arriving.'),
  nodeLostSeconds: seconds(180, 'NODE_LOST is a warning after a node has not been ready for this long.'),
  nodeMaintenanceSeconds: seconds(1800, 'The same for a node that was drained first, or that has never been ready.'),
  staleRunningSeconds: seconds(120, 'STALE_RUNNING is a warning after a dead node has passed as Ready for this long.'),
  overloadShare: share(0.9, 'A node is overloaded above this share of its allocatable cpu or memory.'),
  overloadSeconds: seconds(300, 'NODE_OVERLOADED by usage is a warning after this long.'),
  idleShare: share(0.5, 'For IMBALANCED, a node has room below this share of cpu and memory requested.'),
  oomSeconds: seconds(900, 'OOM_KILLED stays open for this long after the last kill.'),
  cascadeEvictions: count(2, 'EVICTION_CASCADE under node pressure is a warning from this many evictions.'),
  preemptionEvictions: count(10, 'EVICTION_CASCADE by preemption or a taint is a warning from this many evictions.'),
  admissionRejections: count(5, 'ADMISSION_LOOP opens at this many rejected pods of one workload.'),
  quietSeconds: seconds(300, 'EVICTION_CASCADE and ADMISSION_LOOP resolve after this long without another pod lost.'),
  stuckSeconds: seconds(120, 'STUCK_TERMINATING is a warning this long after the grace period has ended.'),
  namespaceSeconds: seconds(600, 'NAMESPACE_BLOCKED is a warning this long after deletion was asked for.'),
  antiAffinitySeconds: seconds(30, 'ANTI_AFFINITY_VIOLATED is a warning after this long.'),
  spreadSeconds: seconds(600, 'SPREAD_VIOLATED is a warning after this long.'),
  concentrationShare: share(0.85, 'A group is concentrated with this share of its pods in one domain.'),
  concentrationSeconds: seconds(30, 'CONCENTRATED on one node is a warning once the pile-up is this old.'),
  concentrationNamespacePods: count(10, 'A namespace with fewer pods than this is never concentrated.'),
  outageSeconds: seconds(5, 'OUTAGE opens after this long, and is critical at once with several replicas.'),
  singleOutageSeconds: seconds(120, 'OUTAGE of a workload with one replica is critical after this long.'),
  recreateSeconds: seconds(600, 'OUTAGE in a rollout that stops every pod first is critical after this long.'),
  degradedShare: share(0.5, 'A workload is degraded with this share of its wanted pods ready, or less.'),
  degradedSeconds: seconds(180, 'DEGRADED is a warning after this long when pods crash or cannot be made.'),
  slowStartSeconds: seconds(600, 'The same when pods are only waiting or starting, counted from the last progress.'),
  stalledSeconds: seconds(600, 'STALLED, JOB_FAILING and NO_ENDPOINTS are warnings after this long.'),
  pressureSeconds: seconds(600, 'NODE_PRESSURE is a warning after this long.'),
  flapLosses: count(3, 'NODE_FLAPPING opens when a node has stopped being ready this many times.'),
  evictionRounds: count(3, 'EVICTION_LOOP opens when this many replacements in a row were evicted in their turn.'),
  recurrenceSeconds: seconds(900, 'NODE_FLAPPING and EVICTION_LOOP forget after this long without another loss.'),
  unschedulableSeconds: seconds(600, 'UNSCHEDULABLE is a warning after a pod has waited for this long.'),
  unschedulableJobSeconds: seconds(3600, 'The same for pods that run to completion, which often queue.'),
  drainBlockedSeconds: seconds(900, 'DRAIN_BLOCKED and DRAIN_HELD are warnings after a drain has been held this long.'),
} as const satisfies Record<string, ThresholdInfo>;

export type ThresholdName = keyof typeof THRESHOLDS;
export type Thresholds = Readonly<Record<ThresholdName, number>>;

export const DEFAULT_THRESHOLDS: Thresholds = Object.fromEntries(
  Object.entries(THRESHOLDS).map(([name, info]) => [name, info.default]),
) as Thresholds;
