import type { Deliveries } from '../alerter/index.js';
import type { WatchStatus } from '../ingester/index.js';

/** How one job is doing. Plain data: it crosses threads. */
export interface JobStatus {
  /** Why answers are not up to date. Absent when they are. */
  readonly problem?: string;
  /** Records that are in the log and cannot be queried yet. */
  readonly unprojected?: number;
  /** Absent for a cluster that comes through Kafka. */
  readonly watch?: WatchStatus;
  readonly deliveries?: readonly Deliveries[];
}

export interface ClusterStatus extends JobStatus {
  readonly cluster: string;
}

export interface ServerStatus {
  /** Those that are watched or followed. */
  readonly clusters: readonly ClusterStatus[];
  /** Those of the server as a whole. */
  readonly problems: readonly string[];
  readonly deliveries: readonly Deliveries[];
}

export function obstaclesIn({ clusters, problems }: ServerStatus): string[] {
  return [...problems, ...clusters.flatMap(({ cluster, problem }) => (problem ? `${cluster}: ${problem}` : []))];
}
