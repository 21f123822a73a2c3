/** Internal type. DO NOT USE DIRECTLY. */
type Exact<T extends { [key: string]: unknown }> = { [K in keyof T]: T[K] };
/** Internal type. DO NOT USE DIRECTLY. */
export type Incremental<T> = T | { [P in keyof T]?: P extends ' $fragmentName' | '__typename' ? T[P] : never };
import type { DocumentTypeDecoration } from '@graphql-typed-document-node/core';
export type ActionKind =
  | 'AWAIT_FINISH'
  | 'AWAIT_HANDOVER'
  | 'AWAIT_READY'
  | 'CORDON'
  | 'EVICT'
  | 'MAINTAIN'
  | 'REPLACE_THEN_EVICT'
  | 'UNCORDON';

export type At =
  {   readonly sequence: number; readonly time?: never; }
  |  { readonly sequence?: never;   readonly time: string; };

export type Basis =
  | 'REQUESTS'
  | 'USAGE';

export type ChangeFilter = {
  readonly exceptKinds?: ReadonlyArray<string> | null | undefined;
  readonly kinds?: ReadonlyArray<string> | null | undefined;
  readonly name?: string | null | undefined;
  readonly namespace?: string | null | undefined;
  readonly node?: string | null | undefined;
};

export type ChangeType =
  | 'ADDED'
  | 'DELETED'
  | 'MODIFIED';

export type ConsolidationOptions = {
  readonly downtime?: boolean | null | undefined;
  readonly localData?: boolean | null | undefined;
  readonly loseWork?: boolean | null | undefined;
  readonly maxLoad?: number | null | undefined;
  readonly ownerless?: boolean | null | undefined;
  readonly selector?: string | null | undefined;
  readonly survive?: string | null | undefined;
};

export type DisruptionCause =
  | 'DISK_PRESSURE'
  | 'DRAIN'
  | 'EVICTION_API'
  | 'MEMORY_PRESSURE'
  | 'NODE_LOST'
  | 'PID_PRESSURE'
  | 'PREEMPTION'
  | 'SCALE_DOWN'
  | 'TAINT';

export type DrainOptions = {
  readonly comeBack?: boolean | null | undefined;
  readonly downtime?: boolean | null | undefined;
  readonly localData?: boolean | null | undefined;
  readonly loseWork?: boolean | null | undefined;
  readonly maxUnavailable?: number | null | undefined;
  readonly newNodes?: ReadonlyArray<NewNode> | null | undefined;
  readonly ownerless?: boolean | null | undefined;
};

export type FindingCause =
  | 'BYPASSED_SCHEDULER'
  | 'DRIFT'
  | 'FINALIZER'
  | 'KUBELET_SLOW'
  | 'NODE_UNREACHABLE'
  | 'NO_CONTROLLER'
  | 'SCHEDULER_IGNORED_RULE'
  | 'STATEFULSET_WAITS';

export type FindingKind =
  | 'ADMISSION_LOOP'
  | 'ANTI_AFFINITY_VIOLATED'
  | 'AUTOSCALER_HELD'
  | 'BLIND'
  | 'CONCENTRATED'
  | 'DEGRADED'
  | 'DRAIN_BLOCKED'
  | 'DRAIN_HELD'
  | 'EVICTION_CASCADE'
  | 'EVICTION_LOOP'
  | 'IMBALANCED'
  | 'JOB_FAILING'
  | 'NAMESPACE_BLOCKED'
  | 'NODE_FLAPPING'
  | 'NODE_FULL'
  | 'NODE_LOST'
  | 'NODE_OVERLOADED'
  | 'NODE_PRESSURE'
  | 'NOT_REPLACED'
  | 'NO_ENDPOINTS'
  | 'OOM_KILLED'
  | 'OUTAGE'
  | 'POD_FAILING'
  | 'RULE_MATCHES_NOTHING'
  | 'SPREAD_VIOLATED'
  | 'STALE_RUNNING'
  | 'STALLED'
  | 'STUCK_TERMINATING'
  | 'UNSCHEDULABLE';

export type Growth = {
  readonly evictionThreshold?: string | null | undefined;
  readonly memory: string;
  readonly pod: PodName;
};

export type NewNode = {
  readonly labels?: unknown;
  readonly like: string;
  readonly name: string;
};

export type PodGroup = {
  readonly namespace: string;
  readonly selector?: string | null | undefined;
  readonly service?: string | null | undefined;
  readonly workload?: string | null | undefined;
};

export type PodHealth =
  | 'CRASHING'
  | 'DOUBTFUL'
  | 'FAILED'
  | 'OOM_KILLED'
  | 'PENDING'
  | 'SERVING'
  | 'STARTING'
  | 'SUCCEEDED'
  | 'TERMINATING'
  | 'UNREADY';

export type PodName = {
  readonly name: string;
  readonly namespace: string;
};

export type RebalanceGoal =
  | 'LOAD'
  | 'PREFERENCES'
  | 'RULES'
  | 'SPREAD';

export type RebalanceOptions = {
  readonly basis?: Basis | null | undefined;
  readonly downtime?: boolean | null | undefined;
  readonly goals?: ReadonlyArray<RebalanceGoal> | null | undefined;
  readonly localData?: boolean | null | undefined;
  readonly maxLoad?: number | null | undefined;
  readonly maxMoves?: number | null | undefined;
  readonly namespace?: string | null | undefined;
};

export type Recovery =
  | 'NEEDS_CAPACITY'
  | 'NEVER'
  | 'YES';

export type Scale = {
  readonly namespace: string;
  readonly replicas: number;
  readonly workload: string;
};

export type Severity =
  | 'CRITICAL'
  | 'INFO'
  | 'WARNING';

export type SpreadCause =
  | 'DELETED'
  | 'DRAIN'
  | 'EVICTION_API'
  | 'NODES_CHANGED'
  | 'NODE_LOST'
  | 'NODE_PRESSURE'
  | 'PREEMPTION'
  | 'READINESS'
  | 'ROLLOUT'
  | 'SCALED'
  | 'SCALE_DOWN'
  | 'TAINT'
  | 'UNKNOWN';

export type Step =
  {   readonly addNode: NewNode; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never;   readonly apply: unknown; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never;   readonly cordon: string; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never;   readonly drain: string; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never;   readonly evict: PodName; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never;   readonly forceDelete: PodName; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never;   readonly forceDrain: string; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never;   readonly grow: Growth; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never;   readonly loseNodes: string; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never;   readonly removeNode: string; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never;   readonly scale: Scale; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never;   readonly uncordon: string; };

export type Verdict =
  | 'CHANGING'
  | 'FAILING'
  | 'GONE'
  | 'HEALTHY'
  | 'IDLE'
  | 'UNKNOWN';

export type ShownChangeFragment = { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly subject: { readonly kind: string, readonly group: string | null, readonly namespace: string | null, readonly name: string } };

export type ReplayEndQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
}>;


export type ReplayEndQuery = { readonly cluster: { readonly sequence: number, readonly time: string } };

export type ReplaySubscriptionVariables = Exact<{
  cluster?: string | null | undefined;
  from: At;
  to?: At | null | undefined;
  speed?: number | null | undefined;
  filter?: ChangeFilter | null | undefined;
}>;


export type ReplaySubscription = { readonly replay: { readonly change: { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly subject: { readonly kind: string, readonly group: string | null, readonly namespace: string | null, readonly name: string } } } };

export type ChangesSubscriptionVariables = Exact<{
  cluster?: string | null | undefined;
  after?: number | null | undefined;
  filter?: ChangeFilter | null | undefined;
}>;


export type ChangesSubscription = { readonly changes: { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly subject: { readonly kind: string, readonly group: string | null, readonly namespace: string | null, readonly name: string } } };

export type RecordedKindsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
}>;


export type RecordedKindsQuery = { readonly cluster: { readonly coverage: { readonly kinds: ReadonlyArray<string> } } };

export type DiffQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since: At;
  filter?: ChangeFilter | null | undefined;
  patch: boolean;
  after?: string | null | undefined;
}>;


export type DiffQuery = { readonly cluster: { readonly diff: { readonly items: ReadonlyArray<{ readonly patch?: unknown, readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly subject: { readonly kind: string, readonly group: string | null, readonly namespace: string | null, readonly name: string } }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } } } };

export type EditsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  filter?: ChangeFilter | null | undefined;
  after?: string | null | undefined;
}>;


export type EditsQuery = { readonly cluster: { readonly edits: { readonly items: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly group: string | null, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } } } };

export type ClustersQueryVariables = Exact<{ [key: string]: never; }>;


export type ClustersQuery = { readonly clusters: ReadonlyArray<{ readonly name: string, readonly sequence: number, readonly time: string, readonly coverage: { readonly from: string, readonly to: string, readonly kinds: ReadonlyArray<string>, readonly gaps: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } }> };

export type NamedFragment = { readonly kind: string, readonly namespace: string | null, readonly name: string };

export type ToldFindingFragment = { readonly id: string, readonly kind: FindingKind, readonly severity: Severity, readonly cause: FindingCause | null, readonly summary: string, readonly remedy: string | null, readonly caveats: ReadonlyArray<string>, readonly since: string, readonly openedAt: string, readonly resolvedAt: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly related: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly affected: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly causedBy: { readonly id: string, readonly kind: FindingKind, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } } | null, readonly evidence: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> };

export type FindingsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  kinds?: ReadonlyArray<FindingKind> | FindingKind | null | undefined;
  least?: Severity | null | undefined;
  namespace?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type FindingsQuery = { readonly cluster: { readonly findings: { readonly items: ReadonlyArray<{ readonly id: string, readonly kind: FindingKind, readonly severity: Severity, readonly cause: FindingCause | null, readonly summary: string, readonly remedy: string | null, readonly caveats: ReadonlyArray<string>, readonly since: string, readonly openedAt: string, readonly resolvedAt: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly related: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly affected: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly causedBy: { readonly id: string, readonly kind: FindingKind, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } } | null, readonly evidence: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } } } };

export type FindingsEverQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  kinds?: ReadonlyArray<FindingKind> | FindingKind | null | undefined;
  least?: Severity | null | undefined;
  namespace?: string | null | undefined;
}>;


export type FindingsEverQuery = { readonly cluster: { readonly findings: { readonly totalCount: number } } };

export type PageEndFragment = { readonly endCursor: string | null, readonly hasNextPage: boolean };

export type PostmortemQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  namespace?: string | null | undefined;
  finding?: string | number | null | undefined;
}>;


export type PostmortemQuery = { readonly cluster: { readonly postmortem: string } };

export type CascadesQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  node?: string | null | undefined;
  namespace?: string | null | undefined;
  causes?: ReadonlyArray<DisruptionCause> | DisruptionCause | null | undefined;
  after?: string | null | undefined;
}>;


export type CascadesQuery = { readonly cluster: { readonly evictionCascades: { readonly items: ReadonlyArray<{ readonly id: string, readonly cause: DisruptionCause, readonly nodeNames: ReadonlyArray<string>, readonly startedAt: string, readonly endedAt: string | null, readonly depth: number, readonly rejectedAdmissions: number, readonly summary: string, readonly caveats: ReadonlyArray<string>, readonly culprit: { readonly namespace: string, readonly name: string } | null, readonly evictions: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly cause: DisruptionCause, readonly nodeName: string, readonly message: string | null, readonly depth: number, readonly memoryBytes: number | null, readonly needless: boolean | null, readonly recoveredAt: string | null, readonly pod: { readonly namespace: string, readonly name: string }, readonly replacement: { readonly name: string, readonly nodeName: string | null } | null }>, readonly outages: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly seconds: number, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly evidence: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string }> }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } } } };

export type ListedAtFragment = { readonly name: string, readonly time: string, readonly coverage: { readonly clockWarning: string | null, readonly gaps: ReadonlyArray<{ readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } };

export type ListedPodFragment = { readonly namespace: string, readonly name: string, readonly uid: string, readonly labels: unknown, readonly nodeName: string | null, readonly phase: string, readonly status: string, readonly health: PodHealth, readonly ready: boolean, readonly terminating: boolean, readonly restarts: number, readonly createdAt: string | null, readonly deletedAt: string | null, readonly requests: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly usage: { readonly cpuMillis: number, readonly memoryBytes: number } | null };

export type ListedNodeFragment = { readonly name: string, readonly zone: string | null, readonly labels: unknown, readonly ready: boolean, readonly schedulable: boolean, readonly pressures: ReadonlyArray<string>, readonly deletedAt: string | null, readonly taints: ReadonlyArray<{ readonly key: string, readonly value: string | null, readonly effect: string }>, readonly pods: { readonly totalCount: number }, readonly allocatable: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly requested: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly usage: { readonly cpuMillis: number, readonly memoryBytes: number } | null };

export type PodsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  health?: ReadonlyArray<PodHealth> | PodHealth | null | undefined;
  namespace?: string | null | undefined;
  node?: string | null | undefined;
  selector?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type PodsQuery = { readonly cluster: { readonly name: string, readonly time: string, readonly page: { readonly items: ReadonlyArray<{ readonly namespace: string, readonly name: string, readonly uid: string, readonly labels: unknown, readonly nodeName: string | null, readonly phase: string, readonly status: string, readonly health: PodHealth, readonly ready: boolean, readonly terminating: boolean, readonly restarts: number, readonly createdAt: string | null, readonly deletedAt: string | null, readonly requests: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly usage: { readonly cpuMillis: number, readonly memoryBytes: number } | null }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } }, readonly coverage: { readonly clockWarning: string | null, readonly gaps: ReadonlyArray<{ readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } } };

export type PastPodsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  namespace?: string | null | undefined;
  node?: string | null | undefined;
  selector?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type PastPodsQuery = { readonly cluster: { readonly name: string, readonly time: string, readonly page: { readonly items: ReadonlyArray<{ readonly namespace: string, readonly name: string, readonly uid: string, readonly labels: unknown, readonly nodeName: string | null, readonly phase: string, readonly status: string, readonly health: PodHealth, readonly ready: boolean, readonly terminating: boolean, readonly restarts: number, readonly createdAt: string | null, readonly deletedAt: string | null, readonly requests: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly usage: { readonly cpuMillis: number, readonly memoryBytes: number } | null }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } }, readonly coverage: { readonly clockWarning: string | null, readonly gaps: ReadonlyArray<{ readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } } };

export type NodesQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  selector?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type NodesQuery = { readonly cluster: { readonly name: string, readonly time: string, readonly page: { readonly items: ReadonlyArray<{ readonly name: string, readonly zone: string | null, readonly labels: unknown, readonly ready: boolean, readonly schedulable: boolean, readonly pressures: ReadonlyArray<string>, readonly deletedAt: string | null, readonly taints: ReadonlyArray<{ readonly key: string, readonly value: string | null, readonly effect: string }>, readonly pods: { readonly totalCount: number }, readonly allocatable: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly requested: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly usage: { readonly cpuMillis: number, readonly memoryBytes: number } | null }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } }, readonly coverage: { readonly clockWarning: string | null, readonly gaps: ReadonlyArray<{ readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } } };

export type PastNodesQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  selector?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type PastNodesQuery = { readonly cluster: { readonly name: string, readonly time: string, readonly page: { readonly items: ReadonlyArray<{ readonly name: string, readonly zone: string | null, readonly labels: unknown, readonly ready: boolean, readonly schedulable: boolean, readonly pressures: ReadonlyArray<string>, readonly deletedAt: string | null, readonly taints: ReadonlyArray<{ readonly key: string, readonly value: string | null, readonly effect: string }>, readonly pods: { readonly totalCount: number }, readonly allocatable: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly requested: { readonly cpuMillis: number, readonly memoryBytes: number }, readonly usage: { readonly cpuMillis: number, readonly memoryBytes: number } | null }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } }, readonly coverage: { readonly clockWarning: string | null, readonly gaps: ReadonlyArray<{ readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } } };

export type WorkloadsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  namespace?: string | null | undefined;
  after?: string | null | undefined;
}>;


export type WorkloadsQuery = { readonly cluster: { readonly name: string, readonly time: string, readonly page: { readonly items: ReadonlyArray<{ readonly kind: string, readonly namespace: string, readonly name: string, readonly desired: number | null, readonly ready: number }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } }, readonly coverage: { readonly clockWarning: string | null, readonly gaps: ReadonlyArray<{ readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } } };

export type ManifestQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  kind: string;
  namespace?: string | null | undefined;
  name: string;
}>;


export type ManifestQuery = { readonly cluster: { readonly time: string, readonly object: unknown } };

export type ShownPlanFragment = { readonly emptied: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly downtime: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly lostWork: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly actions: ReadonlyArray<{ readonly wave: number, readonly kind: ActionKind, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly moves: ReadonlyArray<{ readonly from: string | null, readonly to: string | null, readonly alternatives: ReadonlyArray<string>, readonly certain: boolean, readonly reason: string, readonly pod: { readonly namespace: string, readonly name: string } }>, readonly unresolved: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> };

export type NodeLoadsFragment = { readonly maxLoad: number, readonly minLoad: number, readonly meanLoad: number, readonly standardDeviation: number };

export type RebalancePlanQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  options?: RebalanceOptions | null | undefined;
  basis?: Basis | null | undefined;
}>;


export type RebalancePlanQuery = { readonly cluster: { readonly balance: { readonly maxLoad: number, readonly minLoad: number, readonly meanLoad: number, readonly standardDeviation: number }, readonly plan: { readonly emptied: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly after: { readonly balance: { readonly maxLoad: number, readonly minLoad: number, readonly meanLoad: number, readonly standardDeviation: number } }, readonly downtime: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly lostWork: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly actions: ReadonlyArray<{ readonly wave: number, readonly kind: ActionKind, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly moves: ReadonlyArray<{ readonly from: string | null, readonly to: string | null, readonly alternatives: ReadonlyArray<string>, readonly certain: boolean, readonly reason: string, readonly pod: { readonly namespace: string, readonly name: string } }>, readonly unresolved: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> } } };

export type DrainPlanQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  nodes?: ReadonlyArray<string> | string | null | undefined;
  selector?: string | null | undefined;
  options?: DrainOptions | null | undefined;
}>;


export type DrainPlanQuery = { readonly cluster: { readonly plan: { readonly emptied: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly downtime: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly lostWork: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly actions: ReadonlyArray<{ readonly wave: number, readonly kind: ActionKind, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly moves: ReadonlyArray<{ readonly from: string | null, readonly to: string | null, readonly alternatives: ReadonlyArray<string>, readonly certain: boolean, readonly reason: string, readonly pod: { readonly namespace: string, readonly name: string } }>, readonly unresolved: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> } } };

export type ConsolidationPlanQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  options?: ConsolidationOptions | null | undefined;
}>;


export type ConsolidationPlanQuery = { readonly cluster: { readonly balance: { readonly maxLoad: number, readonly minLoad: number, readonly meanLoad: number, readonly standardDeviation: number }, readonly plan: { readonly emptied: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly after: { readonly balance: { readonly maxLoad: number, readonly minLoad: number, readonly meanLoad: number, readonly standardDeviation: number } }, readonly downtime: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly lostWork: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly actions: ReadonlyArray<{ readonly wave: number, readonly kind: ActionKind, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly moves: ReadonlyArray<{ readonly from: string | null, readonly to: string | null, readonly alternatives: ReadonlyArray<string>, readonly certain: boolean, readonly reason: string, readonly pod: { readonly namespace: string, readonly name: string } }>, readonly unresolved: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> } } };

export type RecordedIdentityQueryVariables = Exact<{
  cluster?: string | null | undefined;
}>;


export type RecordedIdentityQuery = { readonly cluster: { readonly name: string, readonly ignoredSchedulerPlugins: ReadonlyArray<string>, readonly system: unknown, readonly nodes: { readonly items: ReadonlyArray<{ readonly manifest: unknown }> } } };

export type PositionQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
}>;


export type PositionQuery = { readonly cluster: { readonly name: string, readonly time: string } };

export type FreshnessQueryVariables = Exact<{
  cluster?: string | null | undefined;
}>;


export type FreshnessQuery = { readonly now: string, readonly cluster: { readonly name: string, readonly time: string, readonly coverage: { readonly gaps: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly kinds: ReadonlyArray<string>, readonly reason: string }> } } };

export type ResilienceQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  key?: string | null | undefined;
  namespace?: string | null | undefined;
}>;


export type ResilienceQuery = { readonly cluster: { readonly resilience: ReadonlyArray<{ readonly domain: string, readonly alreadyLost: boolean, readonly readyBefore: number, readonly readyAfter: number, readonly belowBudget: boolean, readonly recovers: Recovery, readonly obstacle: string | null, readonly workload: { readonly kind: string, readonly namespace: string, readonly name: string } }> } };

export type NodeLabelsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  after?: string | null | undefined;
}>;


export type NodeLabelsQuery = { readonly cluster: { readonly nodes: { readonly items: ReadonlyArray<{ readonly name: string, readonly zone: string | null, readonly ready: boolean, readonly labels: unknown }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } } } };

export type SpreadFiguresFragment = { readonly topologyKey: string, readonly pods: number, readonly ready: number, readonly podsOutsideDomains: number, readonly occupiedDomains: number, readonly skew: number, readonly maxShare: number };

export type SpreadDomainFragment = { readonly name: string, readonly pods: number, readonly ready: number, readonly eligible: boolean };

export type SpreadNowQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  of: PodGroup;
  topologyKey?: string | null | undefined;
}>;


export type SpreadNowQuery = { readonly cluster: { readonly spread: { readonly caveats: ReadonlyArray<string>, readonly topologyKey: string, readonly pods: number, readonly ready: number, readonly podsOutsideDomains: number, readonly occupiedDomains: number, readonly skew: number, readonly maxShare: number, readonly domains: ReadonlyArray<{ readonly name: string, readonly pods: number, readonly ready: number, readonly eligible: boolean }> } } };

export type SpreadPastQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  of: PodGroup;
  topologyKey?: string | null | undefined;
  since?: At | null | undefined;
}>;


export type SpreadPastQuery = { readonly cluster: { readonly sequence: number, readonly spreadHistory: { readonly caveats: ReadonlyArray<string>, readonly concentrations: ReadonlyArray<{ readonly domain: string, readonly from: string, readonly to: string | null, readonly evidence: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string }> }>, readonly outages: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly seconds: number, readonly cause: SpreadCause, readonly summary: string, readonly caveats: ReadonlyArray<string>, readonly phases: { readonly uncreatedSeconds: number, readonly unscheduledSeconds: number, readonly startingSeconds: number } | null }> } } };

export type SpreadPointsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  of: PodGroup;
  topologyKey?: string | null | undefined;
  since?: At | null | undefined;
  first?: number | null | undefined;
  afterSequence?: number | null | undefined;
  withDomains: boolean;
  empty?: ReadonlyArray<string> | string | null | undefined;
}>;


export type SpreadPointsQuery = { readonly cluster: { readonly spreadHistory: { readonly points: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly cause: SpreadCause, readonly summary: string, readonly spread: { readonly topologyKey: string, readonly pods: number, readonly ready: number, readonly podsOutsideDomains: number, readonly occupiedDomains: number, readonly skew: number, readonly maxShare: number, readonly domains?: ReadonlyArray<{ readonly name: string, readonly pods: number, readonly ready: number, readonly eligible: boolean }> } }> } } };

export type SimulatedObstacleFragment = { readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } };

export type WhatIfQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  steps: ReadonlyArray<Step> | Step;
}>;


export type WhatIfQuery = { readonly cluster: { readonly whatIf: { readonly caveats: ReadonlyArray<string>, readonly steps: ReadonlyArray<{ readonly summary: string, readonly moves: ReadonlyArray<{ readonly from: string | null, readonly to: string | null, readonly alternatives: ReadonlyArray<string>, readonly certain: boolean, readonly reason: string, readonly pod: { readonly namespace: string, readonly name: string } }>, readonly blocked: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly lostWork: ReadonlyArray<{ readonly reason: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly outages: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly unschedulable: ReadonlyArray<{ readonly pod: { readonly namespace: string, readonly name: string } }>, readonly rollouts: ReadonlyArray<{ readonly wanted: number, readonly ready: number, readonly outdated: number, readonly complete: boolean, readonly summary: string, readonly workload: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> }> } } };

export type ToldPodFragment = { readonly namespace: string, readonly name: string, readonly nodeName: string | null, readonly status: string, readonly health: PodHealth, readonly restarts: number, readonly evidence: ReadonlyArray<{ readonly summary: string }> };

export type BlamedEditFragment = { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> };

export type ToldDiagnosisFragment = { readonly verdict: Verdict, readonly summary: string, readonly since: string | null, readonly remedy: string | null, readonly checked: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly subject: { readonly group: string | null, readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly chain: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly suspects: ReadonlyArray<{ readonly reason: string, readonly edit: { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> } }>, readonly recentEdits: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> }> };

export type WhyQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  kind: string;
  namespace?: string | null | undefined;
  name: string;
}>;


export type WhyQuery = { readonly cluster: { readonly diagnosis: { readonly verdict: Verdict, readonly summary: string, readonly since: string | null, readonly remedy: string | null, readonly checked: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly findings: ReadonlyArray<{ readonly id: string, readonly kind: FindingKind, readonly severity: Severity, readonly cause: FindingCause | null, readonly summary: string, readonly remedy: string | null, readonly caveats: ReadonlyArray<string>, readonly since: string, readonly openedAt: string, readonly resolvedAt: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly related: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly affected: ReadonlyArray<{ readonly kind: string, readonly namespace: string | null, readonly name: string }>, readonly causedBy: { readonly id: string, readonly kind: FindingKind, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } } | null, readonly evidence: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }> }>, readonly workload: { readonly kind: string, readonly namespace: string, readonly name: string, readonly desired: number | null, readonly ready: number, readonly pods: { readonly items: ReadonlyArray<{ readonly namespace: string, readonly name: string, readonly nodeName: string | null, readonly status: string, readonly health: PodHealth, readonly restarts: number, readonly evidence: ReadonlyArray<{ readonly summary: string }> }> }, readonly outages: ReadonlyArray<{ readonly from: string, readonly to: string | null, readonly seconds: number, readonly cause: SpreadCause, readonly summary: string }> } | null, readonly subject: { readonly group: string | null, readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly chain: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly suspects: ReadonlyArray<{ readonly reason: string, readonly edit: { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> } }>, readonly recentEdits: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> }> } } };

export type WhyEditsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  since?: At | null | undefined;
  filter?: ChangeFilter | null | undefined;
}>;


export type WhyEditsQuery = { readonly cluster: { readonly edits: { readonly items: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly actor: string | null }> } } };

export type WhyNodePodsQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  name: string;
}>;


export type WhyNodePodsQuery = { readonly cluster: { readonly node: { readonly pods: { readonly items: ReadonlyArray<{ readonly namespace: string, readonly name: string, readonly nodeName: string | null, readonly status: string, readonly health: PodHealth, readonly restarts: number, readonly evidence: ReadonlyArray<{ readonly summary: string }> }> } } | null } };

export type WhyBarePodQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  namespace?: string | null | undefined;
  name: string;
}>;


export type WhyBarePodQuery = { readonly cluster: { readonly pastPods: { readonly items: ReadonlyArray<{ readonly namespace: string, readonly name: string, readonly nodeName: string | null, readonly status: string, readonly health: PodHealth, readonly restarts: number, readonly evidence: ReadonlyArray<{ readonly summary: string }> }> } } };

export type WhyNamespaceQueryVariables = Exact<{
  cluster?: string | null | undefined;
  at?: At | null | undefined;
  namespace: string;
  after?: string | null | undefined;
}>;


export type WhyNamespaceQuery = { readonly cluster: { readonly diagnoses: { readonly items: ReadonlyArray<{ readonly verdict: Verdict, readonly summary: string, readonly since: string | null, readonly remedy: string | null, readonly checked: ReadonlyArray<string>, readonly caveats: ReadonlyArray<string>, readonly subject: { readonly group: string | null, readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly chain: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly summary: string, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string } }>, readonly suspects: ReadonlyArray<{ readonly reason: string, readonly edit: { readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> } }>, readonly recentEdits: ReadonlyArray<{ readonly sequence: number, readonly time: string, readonly type: ChangeType, readonly summary: string, readonly actor: string | null, readonly user: string | null, readonly subject: { readonly kind: string, readonly namespace: string | null, readonly name: string }, readonly fields: ReadonlyArray<{ readonly path: string, readonly from: unknown, readonly to: unknown, readonly hidden: boolean }> }> }>, readonly pageInfo: { readonly endCursor: string | null, readonly hasNextPage: boolean } } } };

export class TypedDocumentString<TResult, TVariables>
  extends String
  implements DocumentTypeDecoration<TResult, TVariables>
{
  __apiType?: NonNullable<DocumentTypeDecoration<TResult, TVariables>['__apiType']>;
  private value: string;
  public __meta__?: Record<string, any> | undefined;

  constructor(value: string, __meta__?: Record<string, any> | undefined) {
    super(value);
    this.value = value;
    this.__meta__ = __meta__;
  }

  override toString(): string & DocumentTypeDecoration<TResult, TVariables> {
    return this.value;
  }
}
export const ShownChangeFragmentDoc = new TypedDocumentString(`
    fragment ShownChange on Change {
  sequence
  time
  type
  subject {
    kind
    group
    namespace
    name
  }
  summary
  actor
}
    `, {"fragmentName":"ShownChange"}) as unknown as TypedDocumentString<ShownChangeFragment, unknown>;
export const NamedFragmentDoc = new TypedDocumentString(`
    fragment Named on Ref {
  kind
  namespace
  name
}
    `, {"fragmentName":"Named"}) as unknown as TypedDocumentString<NamedFragment, unknown>;
export const ToldFindingFragmentDoc = new TypedDocumentString(`
    fragment ToldFinding on Finding {
  id
  kind
  severity
  cause
  summary
  remedy
  caveats
  since
  openedAt
  resolvedAt
  subject {
    ...Named
  }
  related {
    ...Named
  }
  affected {
    ...Named
  }
  causedBy {
    id
    kind
    subject {
      ...Named
    }
  }
  evidence {
    sequence
    time
    summary
    subject {
      ...Named
    }
  }
}
    fragment Named on Ref {
  kind
  namespace
  name
}`, {"fragmentName":"ToldFinding"}) as unknown as TypedDocumentString<ToldFindingFragment, unknown>;
export const PageEndFragmentDoc = new TypedDocumentString(`
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
    `, {"fragmentName":"PageEnd"}) as unknown as TypedDocumentString<PageEndFragment, unknown>;
export const ListedAtFragmentDoc = new TypedDocumentString(`
    fragment ListedAt on Cluster {
  name
  time
  coverage {
    clockWarning
    gaps {
      to
      kinds
      reason
    }
  }
}
    `, {"fragmentName":"ListedAt"}) as unknown as TypedDocumentString<ListedAtFragment, unknown>;
export const ListedPodFragmentDoc = new TypedDocumentString(`
    fragment ListedPod on Pod {
  namespace
  name
  uid
  labels
  nodeName
  phase
  status
  health
  ready
  terminating
  restarts
  createdAt
  deletedAt
  requests {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}
    `, {"fragmentName":"ListedPod"}) as unknown as TypedDocumentString<ListedPodFragment, unknown>;
export const ListedNodeFragmentDoc = new TypedDocumentString(`
    fragment ListedNode on Node {
  name
  zone
  labels
  ready
  schedulable
  pressures
  taints {
    key
    value
    effect
  }
  deletedAt
  pods(first: 0) {
    totalCount
  }
  allocatable {
    cpuMillis
    memoryBytes
  }
  requested {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}
    `, {"fragmentName":"ListedNode"}) as unknown as TypedDocumentString<ListedNodeFragment, unknown>;
export const ShownPlanFragmentDoc = new TypedDocumentString(`
    fragment ShownPlan on Plan {
  downtime {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  lostWork {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  emptied
  actions {
    wave
    kind
    subject {
      kind
      namespace
      name
    }
    summary
  }
  moves {
    pod {
      namespace
      name
    }
    from
    to
    alternatives
    certain
    reason
  }
  unresolved {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  caveats
}
    `, {"fragmentName":"ShownPlan"}) as unknown as TypedDocumentString<ShownPlanFragment, unknown>;
export const NodeLoadsFragmentDoc = new TypedDocumentString(`
    fragment NodeLoads on Balance {
  maxLoad
  minLoad
  meanLoad
  standardDeviation
}
    `, {"fragmentName":"NodeLoads"}) as unknown as TypedDocumentString<NodeLoadsFragment, unknown>;
export const SpreadFiguresFragmentDoc = new TypedDocumentString(`
    fragment SpreadFigures on Spread {
  topologyKey
  pods
  ready
  podsOutsideDomains
  occupiedDomains
  skew
  maxShare
}
    `, {"fragmentName":"SpreadFigures"}) as unknown as TypedDocumentString<SpreadFiguresFragment, unknown>;
export const SpreadDomainFragmentDoc = new TypedDocumentString(`
    fragment SpreadDomain on Domain {
  name
  pods
  ready
  eligible
}
    `, {"fragmentName":"SpreadDomain"}) as unknown as TypedDocumentString<SpreadDomainFragment, unknown>;
export const SimulatedObstacleFragmentDoc = new TypedDocumentString(`
    fragment SimulatedObstacle on Obstacle {
  subject {
    kind
    namespace
    name
  }
  reason
}
    `, {"fragmentName":"SimulatedObstacle"}) as unknown as TypedDocumentString<SimulatedObstacleFragment, unknown>;
export const ToldPodFragmentDoc = new TypedDocumentString(`
    fragment ToldPod on Pod {
  namespace
  name
  nodeName
  status
  health
  restarts
  evidence {
    summary
  }
}
    `, {"fragmentName":"ToldPod"}) as unknown as TypedDocumentString<ToldPodFragment, unknown>;
export const BlamedEditFragmentDoc = new TypedDocumentString(`
    fragment BlamedEdit on Edit {
  sequence
  time
  type
  subject {
    ...Named
  }
  summary
  actor
  user
  fields {
    path
    from
    to
    hidden
  }
}
    fragment Named on Ref {
  kind
  namespace
  name
}`, {"fragmentName":"BlamedEdit"}) as unknown as TypedDocumentString<BlamedEditFragment, unknown>;
export const ToldDiagnosisFragmentDoc = new TypedDocumentString(`
    fragment ToldDiagnosis on Diagnosis {
  subject {
    ...Named
    group
  }
  verdict
  summary
  since
  chain {
    sequence
    time
    summary
    subject {
      ...Named
    }
  }
  suspects {
    reason
    edit {
      ...BlamedEdit
    }
  }
  recentEdits {
    ...BlamedEdit
  }
  remedy
  checked
  caveats
}
    fragment Named on Ref {
  kind
  namespace
  name
}
fragment BlamedEdit on Edit {
  sequence
  time
  type
  subject {
    ...Named
  }
  summary
  actor
  user
  fields {
    path
    from
    to
    hidden
  }
}`, {"fragmentName":"ToldDiagnosis"}) as unknown as TypedDocumentString<ToldDiagnosisFragment, unknown>;
export const ReplayEndDocument = new TypedDocumentString(`
    query ReplayEnd($cluster: String, $at: At) {
  cluster(name: $cluster, at: $at) {
    sequence
    time
  }
}
    `) as unknown as TypedDocumentString<ReplayEndQuery, ReplayEndQueryVariables>;
export const ReplayDocument = new TypedDocumentString(`
    subscription Replay($cluster: String, $from: At!, $to: At, $speed: Float, $filter: ChangeFilter) {
  replay(cluster: $cluster, from: $from, to: $to, speed: $speed, filter: $filter) {
    change {
      ...ShownChange
    }
  }
}
    fragment ShownChange on Change {
  sequence
  time
  type
  subject {
    kind
    group
    namespace
    name
  }
  summary
  actor
}`) as unknown as TypedDocumentString<ReplaySubscription, ReplaySubscriptionVariables>;
export const ChangesDocument = new TypedDocumentString(`
    subscription Changes($cluster: String, $after: SafeInt, $filter: ChangeFilter) {
  changes(cluster: $cluster, after: $after, filter: $filter) {
    ...ShownChange
  }
}
    fragment ShownChange on Change {
  sequence
  time
  type
  subject {
    kind
    group
    namespace
    name
  }
  summary
  actor
}`) as unknown as TypedDocumentString<ChangesSubscription, ChangesSubscriptionVariables>;
export const RecordedKindsDocument = new TypedDocumentString(`
    query RecordedKinds($cluster: String, $at: At) {
  cluster(name: $cluster, at: $at) {
    coverage {
      kinds
    }
  }
}
    `) as unknown as TypedDocumentString<RecordedKindsQuery, RecordedKindsQueryVariables>;
export const DiffDocument = new TypedDocumentString(`
    query Diff($cluster: String, $at: At, $since: At!, $filter: ChangeFilter, $patch: Boolean!, $after: String) {
  cluster(name: $cluster, at: $at) {
    diff(since: $since, filter: $filter, first: 1000, after: $after) {
      items {
        ...ShownChange
        patch @include(if: $patch)
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment ShownChange on Change {
  sequence
  time
  type
  subject {
    kind
    group
    namespace
    name
  }
  summary
  actor
}
fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}`) as unknown as TypedDocumentString<DiffQuery, DiffQueryVariables>;
export const EditsDocument = new TypedDocumentString(`
    query Edits($cluster: String, $at: At, $since: At, $filter: ChangeFilter, $after: String) {
  cluster(name: $cluster, at: $at) {
    edits(since: $since, filter: $filter, first: 1000, after: $after) {
      items {
        sequence
        time
        type
        subject {
          kind
          group
          namespace
          name
        }
        summary
        actor
        user
        fields {
          path
          from
          to
          hidden
        }
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}`) as unknown as TypedDocumentString<EditsQuery, EditsQueryVariables>;
export const ClustersDocument = new TypedDocumentString(`
    query Clusters {
  clusters {
    name
    sequence
    time
    coverage {
      from
      to
      kinds
      gaps {
        from
        to
        kinds
        reason
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ClustersQuery, ClustersQueryVariables>;
export const FindingsDocument = new TypedDocumentString(`
    query Findings($cluster: String, $at: At, $since: At, $kinds: [FindingKind!], $least: Severity, $namespace: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    findings(
      since: $since
      kinds: $kinds
      minSeverity: $least
      namespace: $namespace
      first: 500
      after: $after
    ) {
      items {
        ...ToldFinding
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment Named on Ref {
  kind
  namespace
  name
}
fragment ToldFinding on Finding {
  id
  kind
  severity
  cause
  summary
  remedy
  caveats
  since
  openedAt
  resolvedAt
  subject {
    ...Named
  }
  related {
    ...Named
  }
  affected {
    ...Named
  }
  causedBy {
    id
    kind
    subject {
      ...Named
    }
  }
  evidence {
    sequence
    time
    summary
    subject {
      ...Named
    }
  }
}
fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}`) as unknown as TypedDocumentString<FindingsQuery, FindingsQueryVariables>;
export const FindingsEverDocument = new TypedDocumentString(`
    query FindingsEver($cluster: String, $at: At, $kinds: [FindingKind!], $least: Severity, $namespace: String) {
  cluster(name: $cluster, at: $at) {
    findings(
      since: {sequence: 0}
      kinds: $kinds
      minSeverity: $least
      namespace: $namespace
    ) {
      totalCount
    }
  }
}
    `) as unknown as TypedDocumentString<FindingsEverQuery, FindingsEverQueryVariables>;
export const PostmortemDocument = new TypedDocumentString(`
    query Postmortem($cluster: String, $at: At, $since: At, $namespace: String, $finding: ID) {
  cluster(name: $cluster, at: $at) {
    postmortem(since: $since, namespace: $namespace, finding: $finding)
  }
}
    `) as unknown as TypedDocumentString<PostmortemQuery, PostmortemQueryVariables>;
export const CascadesDocument = new TypedDocumentString(`
    query Cascades($cluster: String, $at: At, $since: At, $node: String, $namespace: String, $causes: [DisruptionCause!], $after: String) {
  cluster(name: $cluster, at: $at) {
    evictionCascades(
      since: $since
      node: $node
      namespace: $namespace
      causes: $causes
      first: 50
      after: $after
    ) {
      items {
        id
        cause
        nodeNames
        startedAt
        endedAt
        depth
        rejectedAdmissions
        summary
        caveats
        culprit {
          namespace
          name
        }
        evictions {
          sequence
          time
          cause
          nodeName
          message
          depth
          memoryBytes
          needless
          recoveredAt
          pod {
            namespace
            name
          }
          replacement {
            name
            nodeName
          }
        }
        outages {
          subject {
            kind
            namespace
            name
          }
          from
          to
          seconds
          summary
        }
        evidence {
          sequence
          time
          summary
        }
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}`) as unknown as TypedDocumentString<CascadesQuery, CascadesQueryVariables>;
export const PodsDocument = new TypedDocumentString(`
    query Pods($cluster: String, $at: At, $health: [PodHealth!], $namespace: String, $node: String, $selector: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    ...ListedAt
    page: pods(
      health: $health
      namespace: $namespace
      node: $node
      selector: $selector
      first: 5000
      after: $after
    ) {
      items {
        ...ListedPod
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
fragment ListedAt on Cluster {
  name
  time
  coverage {
    clockWarning
    gaps {
      to
      kinds
      reason
    }
  }
}
fragment ListedPod on Pod {
  namespace
  name
  uid
  labels
  nodeName
  phase
  status
  health
  ready
  terminating
  restarts
  createdAt
  deletedAt
  requests {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}`) as unknown as TypedDocumentString<PodsQuery, PodsQueryVariables>;
export const PastPodsDocument = new TypedDocumentString(`
    query PastPods($cluster: String, $at: At, $since: At, $namespace: String, $node: String, $selector: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    ...ListedAt
    page: pastPods(
      since: $since
      namespace: $namespace
      node: $node
      selector: $selector
      first: 5000
      after: $after
    ) {
      items {
        ...ListedPod
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
fragment ListedAt on Cluster {
  name
  time
  coverage {
    clockWarning
    gaps {
      to
      kinds
      reason
    }
  }
}
fragment ListedPod on Pod {
  namespace
  name
  uid
  labels
  nodeName
  phase
  status
  health
  ready
  terminating
  restarts
  createdAt
  deletedAt
  requests {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}`) as unknown as TypedDocumentString<PastPodsQuery, PastPodsQueryVariables>;
export const NodesDocument = new TypedDocumentString(`
    query Nodes($cluster: String, $at: At, $selector: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    ...ListedAt
    page: nodes(selector: $selector, first: 5000, after: $after) {
      items {
        ...ListedNode
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
fragment ListedAt on Cluster {
  name
  time
  coverage {
    clockWarning
    gaps {
      to
      kinds
      reason
    }
  }
}
fragment ListedNode on Node {
  name
  zone
  labels
  ready
  schedulable
  pressures
  taints {
    key
    value
    effect
  }
  deletedAt
  pods(first: 0) {
    totalCount
  }
  allocatable {
    cpuMillis
    memoryBytes
  }
  requested {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}`) as unknown as TypedDocumentString<NodesQuery, NodesQueryVariables>;
export const PastNodesDocument = new TypedDocumentString(`
    query PastNodes($cluster: String, $at: At, $since: At, $selector: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    ...ListedAt
    page: pastNodes(since: $since, selector: $selector, first: 5000, after: $after) {
      items {
        ...ListedNode
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
fragment ListedAt on Cluster {
  name
  time
  coverage {
    clockWarning
    gaps {
      to
      kinds
      reason
    }
  }
}
fragment ListedNode on Node {
  name
  zone
  labels
  ready
  schedulable
  pressures
  taints {
    key
    value
    effect
  }
  deletedAt
  pods(first: 0) {
    totalCount
  }
  allocatable {
    cpuMillis
    memoryBytes
  }
  requested {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}`) as unknown as TypedDocumentString<PastNodesQuery, PastNodesQueryVariables>;
export const WorkloadsDocument = new TypedDocumentString(`
    query Workloads($cluster: String, $at: At, $namespace: String, $after: String) {
  cluster(name: $cluster, at: $at) {
    ...ListedAt
    page: workloads(namespace: $namespace, first: 5000, after: $after) {
      items {
        kind
        namespace
        name
        desired
        ready
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
fragment ListedAt on Cluster {
  name
  time
  coverage {
    clockWarning
    gaps {
      to
      kinds
      reason
    }
  }
}`) as unknown as TypedDocumentString<WorkloadsQuery, WorkloadsQueryVariables>;
export const ManifestDocument = new TypedDocumentString(`
    query Manifest($cluster: String, $at: At, $kind: String!, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) {
    time
    object(kind: $kind, namespace: $namespace, name: $name)
  }
}
    `) as unknown as TypedDocumentString<ManifestQuery, ManifestQueryVariables>;
export const RebalancePlanDocument = new TypedDocumentString(`
    query RebalancePlan($cluster: String, $at: At, $options: RebalanceOptions, $basis: Basis) {
  cluster(name: $cluster, at: $at) {
    balance(basis: $basis) {
      ...NodeLoads
    }
    plan: rebalancePlan(options: $options) {
      ...ShownPlan
      after {
        balance(basis: $basis) {
          ...NodeLoads
        }
      }
    }
  }
}
    fragment ShownPlan on Plan {
  downtime {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  lostWork {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  emptied
  actions {
    wave
    kind
    subject {
      kind
      namespace
      name
    }
    summary
  }
  moves {
    pod {
      namespace
      name
    }
    from
    to
    alternatives
    certain
    reason
  }
  unresolved {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  caveats
}
fragment NodeLoads on Balance {
  maxLoad
  minLoad
  meanLoad
  standardDeviation
}`) as unknown as TypedDocumentString<RebalancePlanQuery, RebalancePlanQueryVariables>;
export const DrainPlanDocument = new TypedDocumentString(`
    query DrainPlan($cluster: String, $at: At, $nodes: [String!], $selector: String, $options: DrainOptions) {
  cluster(name: $cluster, at: $at) {
    plan: drainPlan(nodes: $nodes, selector: $selector, options: $options) {
      ...ShownPlan
    }
  }
}
    fragment ShownPlan on Plan {
  downtime {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  lostWork {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  emptied
  actions {
    wave
    kind
    subject {
      kind
      namespace
      name
    }
    summary
  }
  moves {
    pod {
      namespace
      name
    }
    from
    to
    alternatives
    certain
    reason
  }
  unresolved {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  caveats
}`) as unknown as TypedDocumentString<DrainPlanQuery, DrainPlanQueryVariables>;
export const ConsolidationPlanDocument = new TypedDocumentString(`
    query ConsolidationPlan($cluster: String, $at: At, $options: ConsolidationOptions) {
  cluster(name: $cluster, at: $at) {
    balance {
      ...NodeLoads
    }
    plan: consolidationPlan(options: $options) {
      ...ShownPlan
      after {
        balance {
          ...NodeLoads
        }
      }
    }
  }
}
    fragment ShownPlan on Plan {
  downtime {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  lostWork {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  emptied
  actions {
    wave
    kind
    subject {
      kind
      namespace
      name
    }
    summary
  }
  moves {
    pod {
      namespace
      name
    }
    from
    to
    alternatives
    certain
    reason
  }
  unresolved {
    subject {
      kind
      namespace
      name
    }
    reason
  }
  caveats
}
fragment NodeLoads on Balance {
  maxLoad
  minLoad
  meanLoad
  standardDeviation
}`) as unknown as TypedDocumentString<ConsolidationPlanQuery, ConsolidationPlanQueryVariables>;
export const RecordedIdentityDocument = new TypedDocumentString(`
    query RecordedIdentity($cluster: String) {
  cluster(name: $cluster) {
    name
    ignoredSchedulerPlugins
    system: object(kind: "Namespace", name: "kube-system")
    nodes(first: 50) {
      items {
        manifest
      }
    }
  }
}
    `) as unknown as TypedDocumentString<RecordedIdentityQuery, RecordedIdentityQueryVariables>;
export const PositionDocument = new TypedDocumentString(`
    query Position($cluster: String, $at: At) {
  cluster(name: $cluster, at: $at) {
    name
    time
  }
}
    `) as unknown as TypedDocumentString<PositionQuery, PositionQueryVariables>;
export const FreshnessDocument = new TypedDocumentString(`
    query Freshness($cluster: String) {
  now
  cluster(name: $cluster) {
    name
    time
    coverage {
      gaps {
        from
        to
        kinds
        reason
      }
    }
  }
}
    `) as unknown as TypedDocumentString<FreshnessQuery, FreshnessQueryVariables>;
export const ResilienceDocument = new TypedDocumentString(`
    query Resilience($cluster: String, $at: At, $key: String, $namespace: String) {
  cluster(name: $cluster, at: $at) {
    resilience(topologyKey: $key, namespace: $namespace) {
      workload {
        kind
        namespace
        name
      }
      domain
      alreadyLost
      readyBefore
      readyAfter
      belowBudget
      recovers
      obstacle
    }
  }
}
    `) as unknown as TypedDocumentString<ResilienceQuery, ResilienceQueryVariables>;
export const NodeLabelsDocument = new TypedDocumentString(`
    query NodeLabels($cluster: String, $at: At, $after: String) {
  cluster(name: $cluster, at: $at) {
    nodes(first: 1000, after: $after) {
      items {
        name
        zone
        ready
        labels
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}`) as unknown as TypedDocumentString<NodeLabelsQuery, NodeLabelsQueryVariables>;
export const SpreadNowDocument = new TypedDocumentString(`
    query SpreadNow($cluster: String, $at: At, $of: PodGroup!, $topologyKey: String) {
  cluster(name: $cluster, at: $at) {
    spread(of: $of, topologyKey: $topologyKey) {
      ...SpreadFigures
      domains {
        ...SpreadDomain
      }
      caveats
    }
  }
}
    fragment SpreadFigures on Spread {
  topologyKey
  pods
  ready
  podsOutsideDomains
  occupiedDomains
  skew
  maxShare
}
fragment SpreadDomain on Domain {
  name
  pods
  ready
  eligible
}`) as unknown as TypedDocumentString<SpreadNowQuery, SpreadNowQueryVariables>;
export const SpreadPastDocument = new TypedDocumentString(`
    query SpreadPast($cluster: String, $at: At, $of: PodGroup!, $topologyKey: String, $since: At) {
  cluster(name: $cluster, at: $at) {
    sequence
    spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
      concentrations {
        domain
        from
        to
        evidence {
          sequence
          time
          summary
        }
      }
      outages {
        from
        to
        seconds
        cause
        summary
        caveats
        phases {
          uncreatedSeconds
          unscheduledSeconds
          startingSeconds
        }
      }
      caveats
    }
  }
}
    `) as unknown as TypedDocumentString<SpreadPastQuery, SpreadPastQueryVariables>;
export const SpreadPointsDocument = new TypedDocumentString(`
    query SpreadPoints($cluster: String, $at: At, $of: PodGroup!, $topologyKey: String, $since: At, $first: Int, $afterSequence: SafeInt, $withDomains: Boolean!, $empty: [String!]) {
  cluster(name: $cluster, at: $at) {
    spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
      points(first: $first, afterSequence: $afterSequence) {
        sequence
        time
        cause
        summary
        spread {
          ...SpreadFigures
          domains(empty: $empty) @include(if: $withDomains) {
            ...SpreadDomain
          }
        }
      }
    }
  }
}
    fragment SpreadFigures on Spread {
  topologyKey
  pods
  ready
  podsOutsideDomains
  occupiedDomains
  skew
  maxShare
}
fragment SpreadDomain on Domain {
  name
  pods
  ready
  eligible
}`) as unknown as TypedDocumentString<SpreadPointsQuery, SpreadPointsQueryVariables>;
export const WhatIfDocument = new TypedDocumentString(`
    query WhatIf($cluster: String, $at: At, $steps: [Step!]!) {
  cluster(name: $cluster, at: $at) {
    whatIf(steps: $steps) {
      steps {
        summary
        moves {
          pod {
            namespace
            name
          }
          from
          to
          alternatives
          certain
          reason
        }
        blocked {
          ...SimulatedObstacle
        }
        lostWork {
          ...SimulatedObstacle
        }
        outages {
          kind
          namespace
          name
        }
        unschedulable {
          pod {
            namespace
            name
          }
        }
        rollouts {
          workload {
            kind
            namespace
            name
          }
          wanted
          ready
          outdated
          complete
          summary
        }
      }
      caveats
    }
  }
}
    fragment SimulatedObstacle on Obstacle {
  subject {
    kind
    namespace
    name
  }
  reason
}`) as unknown as TypedDocumentString<WhatIfQuery, WhatIfQueryVariables>;
export const WhyDocument = new TypedDocumentString(`
    query Why($cluster: String, $at: At, $since: At, $kind: String!, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) {
    diagnosis(kind: $kind, namespace: $namespace, name: $name) {
      ...ToldDiagnosis
      findings(since: $since) {
        ...ToldFinding
      }
      workload {
        kind
        namespace
        name
        desired
        ready
        pods(first: 10000) {
          items {
            ...ToldPod
          }
        }
        outages(since: $since) {
          from
          to
          seconds
          cause
          summary
        }
      }
    }
  }
}
    fragment Named on Ref {
  kind
  namespace
  name
}
fragment ToldFinding on Finding {
  id
  kind
  severity
  cause
  summary
  remedy
  caveats
  since
  openedAt
  resolvedAt
  subject {
    ...Named
  }
  related {
    ...Named
  }
  affected {
    ...Named
  }
  causedBy {
    id
    kind
    subject {
      ...Named
    }
  }
  evidence {
    sequence
    time
    summary
    subject {
      ...Named
    }
  }
}
fragment ToldPod on Pod {
  namespace
  name
  nodeName
  status
  health
  restarts
  evidence {
    summary
  }
}
fragment BlamedEdit on Edit {
  sequence
  time
  type
  subject {
    ...Named
  }
  summary
  actor
  user
  fields {
    path
    from
    to
    hidden
  }
}
fragment ToldDiagnosis on Diagnosis {
  subject {
    ...Named
    group
  }
  verdict
  summary
  since
  chain {
    sequence
    time
    summary
    subject {
      ...Named
    }
  }
  suspects {
    reason
    edit {
      ...BlamedEdit
    }
  }
  recentEdits {
    ...BlamedEdit
  }
  remedy
  checked
  caveats
}`) as unknown as TypedDocumentString<WhyQuery, WhyQueryVariables>;
export const WhyEditsDocument = new TypedDocumentString(`
    query WhyEdits($cluster: String, $at: At, $since: At, $filter: ChangeFilter) {
  cluster(name: $cluster, at: $at) {
    edits(since: $since, filter: $filter, first: 200) {
      items {
        sequence
        time
        summary
        actor
      }
    }
  }
}
    `) as unknown as TypedDocumentString<WhyEditsQuery, WhyEditsQueryVariables>;
export const WhyNodePodsDocument = new TypedDocumentString(`
    query WhyNodePods($cluster: String, $at: At, $name: String!) {
  cluster(name: $cluster, at: $at) {
    node(name: $name) {
      pods(first: 1000) {
        items {
          ...ToldPod
        }
      }
    }
  }
}
    fragment ToldPod on Pod {
  namespace
  name
  nodeName
  status
  health
  restarts
  evidence {
    summary
  }
}`) as unknown as TypedDocumentString<WhyNodePodsQuery, WhyNodePodsQueryVariables>;
export const WhyBarePodDocument = new TypedDocumentString(`
    query WhyBarePod($cluster: String, $at: At, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) {
    pastPods(namespace: $namespace, name: $name, first: 1000) {
      items {
        ...ToldPod
      }
    }
  }
}
    fragment ToldPod on Pod {
  namespace
  name
  nodeName
  status
  health
  restarts
  evidence {
    summary
  }
}`) as unknown as TypedDocumentString<WhyBarePodQuery, WhyBarePodQueryVariables>;
export const WhyNamespaceDocument = new TypedDocumentString(`
    query WhyNamespace($cluster: String, $at: At, $namespace: String!, $after: String) {
  cluster(name: $cluster, at: $at) {
    diagnoses(namespace: $namespace, verdicts: [FAILING], first: 100, after: $after) {
      items {
        ...ToldDiagnosis
      }
      pageInfo {
        ...PageEnd
      }
    }
  }
}
    fragment Named on Ref {
  kind
  namespace
  name
}
fragment PageEnd on PageInfo {
  endCursor
  hasNextPage
}
fragment BlamedEdit on Edit {
  sequence
  time
  type
  subject {
    ...Named
  }
  summary
  actor
  user
  fields {
    path
    from
    to
    hidden
  }
}
fragment ToldDiagnosis on Diagnosis {
  subject {
    ...Named
    group
  }
  verdict
  summary
  since
  chain {
    sequence
    time
    summary
    subject {
      ...Named
    }
  }
  suspects {
    reason
    edit {
      ...BlamedEdit
    }
  }
  recentEdits {
    ...BlamedEdit
  }
  remedy
  checked
  caveats
}`) as unknown as TypedDocumentString<WhyNamespaceQuery, WhyNamespaceQueryVariables>;