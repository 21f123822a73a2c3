import type { ClusterState, Pod, Ref } from '../kube/index.js';
import type { Move, Obstacle, SchedulerProfiles } from '../simulator/index.js';

export type ActionKind =
  | 'CORDON'
  | 'UNCORDON'
  | 'EVICT'
  | 'REPLACE_THEN_EVICT'
  | 'AWAIT_READY'
  | 'AWAIT_FINISH'
  | 'AWAIT_HANDOVER'
  | 'MAINTAIN';

export interface Action {
  readonly kind: ActionKind;
  readonly wave: number;
  readonly subject: Ref;
  readonly move?: Move;
  readonly summary: string;
  /** The simulated pod that an eviction brings about, or that is waited for. A later move may be of this pod. */
  readonly successor?: Pod;
  /** The pod whose end, or whose handover, is waited for. */
  readonly awaited?: Pod;
  /** A cordon that only steers a replacement, and that the plan lifts again. */
  readonly steers?: true;
  /** An eviction that is known to take a workload's last ready pod. */
  readonly interrupts?: boolean;
}

/** A workload that a plan has taken on, and leaves spread evenly. */
export interface Levelled {
  readonly workload: Ref;
  /** This many of its pods in one zone are even enough. */
  readonly mostPerZone: number;
  /** Its spread constraints held when it was taken on, and so must hold at the end. */
  readonly keptConstraints: boolean;
}

export interface Plan {
  /** What the plan leaves without a ready pod, for a while or for good. */
  readonly downtime: readonly Obstacle[];
  /** The pods that it stops before they have run to completion. */
  readonly lostWork: readonly Obstacle[];
  /** The nodes that it leaves empty and cordoned. */
  readonly emptied: readonly string[];
  readonly actions: readonly Action[];
  readonly moves: readonly Move[];
  readonly unresolved: readonly Obstacle[];
  readonly after: ClusterState;
  readonly caveats: readonly string[];
  /** A plan that takes over from this one should be given these. */
  readonly levelled: readonly Levelled[];
}

/** What a plan may do only when asked. */
export interface Permissions {
  /** Move pods with an emptyDir or hostPath volume, whose data stays behind. */
  readonly localData?: boolean;
  /** Evict a workload's last ready pod where no replacement can be started first. */
  readonly downtime?: boolean;
  /** Evict pods that nothing replaces. */
  readonly ownerless?: boolean;
  /** Evict pods that run to completion, in place of waiting for them. */
  readonly loseWork?: boolean;
}

/** What is known of the cluster beyond its state. */
export interface Assumptions {
  readonly profiles?: SchedulerProfiles;
  /** Plugins that the log shows the scheduler to do without. */
  readonly ignoredPlugins?: readonly string[];
  readonly concentrationShare?: number;
  readonly concentrationNamespacePods?: number;
}
