import type { Deliveries } from '../alerter/index.js';
import type { WatchStatus } from '../ingester/index.js';

/** How one watched or followed cluster is doing. Plain data: it crosses threads. */
export interface ClusterStatus {
  readonly cluster: string;
  /** Why answers are not up to date. Absent when they are. */
  readonly problem?: string;
  /** Records that are in the log and cannot be queried yet. */
  readonly unprojected?: number;
  /** Absent for a cluster that comes through Kafka. */
  readonly watch?: WatchStatus;
}

export interface WriterStatus {
  readonly clusters: readonly ClusterStatus[];
  /** What keeps the twin from knowing which clusters there are. */
  readonly problem?: string;
  readonly deliveries: readonly Deliveries[];
}

export function obstaclesIn({ clusters, problem }: Omit<WriterStatus, 'deliveries'>): string[] {
  return [
    ...(problem ? [problem] : []),
    ...clusters.flatMap((status) => (status.problem ? `${status.cluster}: ${status.problem}` : [])),
  ];
}
