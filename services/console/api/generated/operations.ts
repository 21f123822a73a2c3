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
  {   sequence: number; time?: never; }
  |  { sequence?: never;   time: string; };

export type Basis =
  | 'REQUESTS'
  | 'USAGE';

export type ChangeFilter = {
  exceptKinds?: Array<string> | null | undefined;
  kinds?: Array<string> | null | undefined;
  name?: string | null | undefined;
  namespace?: string | null | undefined;
  node?: string | null | undefined;
};

export type ChangeType =
  | 'ADDED'
  | 'DELETED'
  | 'MODIFIED';

export type ConsolidationOptions = {
  downtime?: boolean | null | undefined;
  localData?: boolean | null | undefined;
  loseWork?: boolean | null | undefined;
  maxLoad?: number | null | undefined;
  ownerless?: boolean | null | undefined;
  selector?: string | null | undefined;
  survive?: string | null | undefined;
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
  comeBack?: boolean | null | undefined;
  downtime?: boolean | null | undefined;
  localData?: boolean | null | undefined;
  loseWork?: boolean | null | undefined;
  maxUnavailable?: number | null | undefined;
  newNodes?: Array<NewNode> | null | undefined;
  ownerless?: boolean | null | undefined;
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
  evictionThreshold?: string | null | undefined;
  memory: string;
  pod: PodName;
};

export type NewNode = {
  labels?: unknown;
  like: string;
  name: string;
};

export type PodGroup = {
  namespace: string;
  selector?: string | null | undefined;
  service?: string | null | undefined;
  workload?: string | null | undefined;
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
  name: string;
  namespace: string;
};

export type RebalanceGoal =
  | 'LOAD'
  | 'PREFERENCES'
  | 'RULES'
  | 'SPREAD';

export type RebalanceOptions = {
  basis?: Basis | null | undefined;
  downtime?: boolean | null | undefined;
  goals?: Array<RebalanceGoal> | null | undefined;
  localData?: boolean | null | undefined;
  maxLoad?: number | null | undefined;
  maxMoves?: number | null | undefined;
  namespace?: string | null | undefined;
};

export type Recovery =
  | 'NEEDS_CAPACITY'
  | 'NEVER'
  | 'YES';

export type Scale = {
  namespace: string;
  replicas: number;
  workload: string;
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
  {   addNode: NewNode; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never;   apply: unknown; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never;   cordon: string; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never;   drain: string; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never;   evict: PodName; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never;   forceDelete: PodName; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never;   forceDrain: string; grow?: never; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never;   grow: Growth; loseNodes?: never; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never;   loseNodes: string; removeNode?: never; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never;   removeNode: string; scale?: never; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never;   scale: Scale; uncordon?: never; }
  |  { addNode?: never; apply?: never; cordon?: never; drain?: never; evict?: never; forceDelete?: never; forceDrain?: never; grow?: never; loseNodes?: never; removeNode?: never; scale?: never;   uncordon: string; };

export type Verdict =
  | 'CHANGING'
  | 'FAILING'
  | 'GONE'
  | 'HEALTHY'
  | 'IDLE'
  | 'UNKNOWN';

export type EditFieldsFragment = { sequence: number, time: string, summary: string, actor: string | null, user: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, fields: Array<{ path: string, from: unknown, to: unknown, hidden: boolean }> };

export type DiagnosisLineFragment = { verdict: Verdict, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } };

export type DiagnosisQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  kind: string;
  namespace?: string | null | undefined;
  name: string;
}>;


export type DiagnosisQuery = { cluster: { diagnosis: { since: string | null, remedy: string | null, checked: Array<string>, caveats: Array<string>, verdict: Verdict, summary: string, chain: Array<{ sequence: number, time: string, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, suspects: Array<{ reason: string, edit: { sequence: number, time: string, summary: string, actor: string | null, user: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, fields: Array<{ path: string, from: unknown, to: unknown, hidden: boolean }> } }>, recentEdits: Array<{ sequence: number, time: string, summary: string, actor: string | null, user: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, fields: Array<{ path: string, from: unknown, to: unknown, hidden: boolean }> }>, findings: Array<{ id: string, kind: FindingKind, severity: Severity, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, cascades: Array<{ culprit: boolean, cascade: { id: string, cause: DisruptionCause, nodeNames: Array<string>, startedAt: string, endedAt: string | null } }>, workload: { kind: string, namespace: string, name: string, pods: { totalCount: number, items: Array<{ uid: string, namespace: string, name: string, nodeName: string | null, status: string, health: PodHealth, requests: { memoryBytes: number }, usage: { memoryBytes: number } | null }> } } | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } } } };

export type DiagnosesQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  namespace: string;
  verdicts?: Array<Verdict> | Verdict | null | undefined;
}>;


export type DiagnosesQuery = { cluster: { diagnoses: { totalCount: number, items: Array<{ verdict: Verdict, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> } } };

export type EditsQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  filter?: ChangeFilter | null | undefined;
  first: number;
}>;


export type EditsQuery = { cluster: { edits: { totalCount: number, items: Array<{ sequence: number, time: string, summary: string, actor: string | null, user: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, fields: Array<{ path: string, from: unknown, to: unknown, hidden: boolean }> }> } } };

export type FindingLineFragment = { id: string, kind: FindingKind, severity: Severity, summary: string, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, causedBy: { id: string } | null };

export type FindingsQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  namespace?: string | null | undefined;
}>;


export type FindingsQuery = { cluster: { time: string, down: { totalCount: number, items: Array<{ verdict: Verdict, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> }, open: { totalCount: number, items: Array<{ id: string, kind: FindingKind, severity: Severity, summary: string, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, causedBy: { id: string } | null }> }, serious: { totalCount: number, items: Array<{ id: string, kind: FindingKind, severity: Severity, summary: string, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, causedBy: { id: string } | null }> }, all: { totalCount: number, items: Array<{ id: string, kind: FindingKind, severity: Severity, summary: string, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string }, causedBy: { id: string } | null }> } } };

export type FindingDetailQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  id: string | number;
}>;


export type FindingDetailQuery = { cluster: { time: string, finding: { cause: FindingCause | null, remedy: string | null, caveats: Array<string>, id: string, kind: FindingKind, severity: Severity, summary: string, since: string, openedAt: string, resolvedAt: string | null, causedBy: { id: string, kind: FindingKind, summary: string } | null, related: Array<{ kind: string, group: string | null, namespace: string | null, name: string }>, affected: Array<{ kind: string, group: string | null, namespace: string | null, name: string }>, evidence: Array<{ sequence: number, time: string, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, subject: { kind: string, group: string | null, namespace: string | null, name: string } } | null } };

export type VitalsQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
}>;


export type VitalsQuery = { cluster: { map: { health: Array<{ health: PodHealth, count: number }>, nodes: Array<{ ready: boolean, silent: boolean, schedulable: boolean }> } } };

export type OutageFieldsFragment = { from: string, to: string | null, seconds: number, cause: SpreadCause, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string }, phases: { uncreatedSeconds: number, unscheduledSeconds: number, startingSeconds: number } | null };

export type NodeSampleFieldsFragment = { sequence: number, time: string, ready: boolean, schedulable: boolean, pressures: Array<string>, pods: number, requested: { cpuMillis: number, memoryBytes: number }, usage: { cpuMillis: number, memoryBytes: number } | null };

export type CascadeLineFragment = { id: string, cause: DisruptionCause, nodeNames: Array<string>, startedAt: string, endedAt: string | null };

export type CascadesQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
}>;


export type CascadesQuery = { cluster: { evictionCascades: { items: Array<{ id: string, cause: DisruptionCause, nodeNames: Array<string>, startedAt: string, endedAt: string | null }> } } };

export type CascadeDetailQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  id: string | number;
}>;


export type CascadeDetailQuery = { cluster: { time: string, evictionCascade: { id: string, cause: DisruptionCause, nodeNames: Array<string>, startedAt: string, endedAt: string | null, depth: number, rejectedAdmissions: number, summary: string, caveats: Array<string>, culprit: { uid: string, namespace: string, name: string } | null, outages: Array<{ from: string, to: string | null, seconds: number, cause: SpreadCause, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string }, phases: { uncreatedSeconds: number, unscheduledSeconds: number, startingSeconds: number } | null }>, evidence: Array<{ sequence: number, time: string, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, evictions: Array<{ nodeName: string, sequence: number, time: string, message: string | null, memoryBytes: number | null, needless: boolean | null, recoveredAt: string | null, pod: { uid: string, namespace: string, name: string }, causedBy: { pod: { namespace: string, name: string } } | null, replacement: { uid: string, namespace: string, name: string, nodeName: string | null } | null }> } | null } };

export type NodeHistoryQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  name: string;
}>;


export type NodeHistoryQuery = { cluster: { time: string, pastNodes: { items: Array<{ deletedAt: string | null, allocatable: { cpuMillis: number, memoryBytes: number }, history: Array<{ sequence: number, time: string, ready: boolean, schedulable: boolean, pressures: Array<string>, pods: number, requested: { cpuMillis: number, memoryBytes: number }, usage: { cpuMillis: number, memoryBytes: number } | null }> }> } } };

export type SpreadOverTimeQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  of: PodGroup;
  topologyKey: string;
  first: number;
}>;


export type SpreadOverTimeQuery = { cluster: { time: string, spread: { pods: number, ready: number, skew: number, podsOutsideDomains: number, caveats: Array<string>, domains: Array<{ name: string, pods: number, ready: number, eligible: boolean }> }, spreadHistory: { caveats: Array<string>, points: Array<{ sequence: number, time: string, cause: SpreadCause, summary: string, spread: { pods: number, ready: number, skew: number, domains: Array<{ name: string, pods: number }> } }>, concentrations: Array<{ domain: string, from: string, to: string | null, evidence: Array<{ sequence: number, time: string, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> }>, outages: Array<{ from: string, to: string | null, seconds: number, cause: SpreadCause, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string }, phases: { uncreatedSeconds: number, unscheduledSeconds: number, startingSeconds: number } | null }> } } };

export type MapPodsFieldsFragment = { rows: unknown, chosen: number, health: Array<{ health: PodHealth, count: number }> };

export type NodeStateFragment = { name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string> };

export type ClusterMapQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  basis: Basis;
  namespace: string;
  workload?: string | null | undefined;
}>;


export type ClusterMapQuery = { cluster: { sequence: number, map: { podCount: number, health: Array<{ health: PodHealth, count: number }>, unplaced: { rows: unknown, chosen: number, health: Array<{ health: PodHealth, count: number }> }, nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { rows: unknown, chosen: number, health: Array<{ health: PodHealth, count: number }> } }> } } };

export type PodRowsFragment = { totalCount: number, items: Array<{ uid: string, namespace: string, name: string, nodeName: string | null, status: string, health: PodHealth, requests: { memoryBytes: number }, usage: { memoryBytes: number } | null }> };

export type PodPageQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  namespace: string;
  name: string;
  uid?: string | number | null | undefined;
  first: number;
}>;


export type PodPageQuery = { cluster: { bearers: { totalCount: number, items: Array<{ uid: string, createdAt: string | null }> }, pastPods: { items: Array<{ uid: string, labels: unknown, nodeName: string | null, status: string, health: PodHealth, restarts: number, qosClass: string, priority: number, createdAt: string | null, deletedAt: string | null, timeline: { totalCount: number, items: Array<{ sequence: number, time: string, type: ChangeType, summary: string, actor: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> }, workload: { kind: string, group: string | null, namespace: string, name: string } | null, requests: { cpuMillis: number, memoryBytes: number }, usage: { cpuMillis: number, memoryBytes: number } | null, replaces: { uid: string, namespace: string, name: string } | null, replacedBy: { uid: string, namespace: string, name: string } | null }> } } };

export type NodePageQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  name: string;
}>;


export type NodePageQuery = { cluster: { pastNodes: { items: Array<{ labels: unknown, zone: string | null, ready: boolean, silent: boolean, schedulable: boolean, pressures: Array<string>, deletedAt: string | null, taints: Array<{ key: string, value: string | null, effect: string }>, allocatable: { cpuMillis: number, memoryBytes: number }, requested: { cpuMillis: number, memoryBytes: number }, usage: { cpuMillis: number, memoryBytes: number } | null, pods: { totalCount: number, items: Array<{ uid: string, namespace: string, name: string, nodeName: string | null, status: string, health: PodHealth, requests: { memoryBytes: number }, usage: { memoryBytes: number } | null }> } }> } } };

export type ChangesQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  filter?: ChangeFilter | null | undefined;
  first: number;
}>;


export type ChangesQuery = { cluster: { changes: { items: Array<{ sequence: number, time: string, type: ChangeType, summary: string, actor: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, pageInfo: { hasNextPage: boolean } } } };

export type ChangeDetailQueryVariables = Exact<{
  cluster: string;
  sequence: number;
}>;


export type ChangeDetailQuery = { cluster: { changes: { items: Array<{ object: unknown }> } } };

export type ObjectAtQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  kind: string;
  namespace?: string | null | undefined;
  name: string;
}>;


export type ObjectAtQuery = { cluster: { object: unknown } };

export type LoadsFragment = { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> };

export type MoveFieldsFragment = { from: string | null, to: string | null, alternatives: Array<string>, certain: boolean, reason: string, pod: { namespace: string, name: string } };

export type ObstacleFieldsFragment = { reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } };

export type PlanFieldsFragment = { emptied: Array<string>, caveats: Array<string>, downtime: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, lostWork: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, actions: Array<{ kind: ActionKind, wave: number, summary: string }>, moves: Array<{ from: string | null, to: string | null, alternatives: Array<string>, certain: boolean, reason: string, pod: { namespace: string, name: string } }>, unresolved: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, after: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> } } };

export type NodeChoicesQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
}>;


export type NodeChoicesQuery = { cluster: { map: { nodes: Array<{ name: string, hostname: string | null, zone: string | null }> } } };

export type ResilienceQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  topologyKey: string;
}>;


export type ResilienceQuery = { cluster: { resilience: Array<{ domain: string, readyBefore: number, readyAfter: number, belowBudget: boolean, recovers: Recovery, workload: { kind: string, group: string | null, namespace: string, name: string } }> } };

export type WhatIfQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  steps: Array<Step> | Step;
  basis: Basis;
}>;


export type WhatIfQuery = { cluster: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> }, whatIf: { caveats: Array<string>, steps: Array<{ summary: string, moves: Array<{ from: string | null, to: string | null, alternatives: Array<string>, certain: boolean, reason: string, pod: { namespace: string, name: string } }>, blocked: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, lostWork: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, rollouts: Array<{ complete: boolean, summary: string, workload: { kind: string, group: string | null, namespace: string | null, name: string } }>, outages: Array<{ kind: string, group: string | null, namespace: string | null, name: string }> }>, after: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> } } } } };

export type DrainPlanQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  nodes: Array<string> | string;
  options: DrainOptions;
  basis: Basis;
}>;


export type DrainPlanQuery = { cluster: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> }, plan: { emptied: Array<string>, caveats: Array<string>, downtime: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, lostWork: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, actions: Array<{ kind: ActionKind, wave: number, summary: string }>, moves: Array<{ from: string | null, to: string | null, alternatives: Array<string>, certain: boolean, reason: string, pod: { namespace: string, name: string } }>, unresolved: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, after: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> } } } } };

export type RebalancePlanQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  basis: Basis;
  options: RebalanceOptions;
}>;


export type RebalancePlanQuery = { cluster: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> }, plan: { emptied: Array<string>, caveats: Array<string>, downtime: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, lostWork: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, actions: Array<{ kind: ActionKind, wave: number, summary: string }>, moves: Array<{ from: string | null, to: string | null, alternatives: Array<string>, certain: boolean, reason: string, pod: { namespace: string, name: string } }>, unresolved: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, after: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> } } } } };

export type ConsolidationPlanQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  basis: Basis;
  options: ConsolidationOptions;
}>;


export type ConsolidationPlanQuery = { cluster: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> }, plan: { emptied: Array<string>, caveats: Array<string>, downtime: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, lostWork: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, actions: Array<{ kind: ActionKind, wave: number, summary: string }>, moves: Array<{ from: string | null, to: string | null, alternatives: Array<string>, certain: boolean, reason: string, pod: { namespace: string, name: string } }>, unresolved: Array<{ reason: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }>, after: { map: { nodes: Array<{ name: string, zone: string | null, ready: boolean, schedulable: boolean, silent: boolean, pressures: Array<string>, utilization: { cpu: number, memory: number } | null, pods: { health: Array<{ health: PodHealth, count: number }> } }> } } } } };

export type RefFieldsFragment = { kind: string, group: string | null, namespace: string | null, name: string };

export type EvidenceFieldsFragment = { sequence: number, time: string, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } };

export type ChangeLineFragment = { sequence: number, time: string, type: ChangeType, summary: string, actor: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } };

export type ClustersQueryVariables = Exact<{ [key: string]: never; }>;


export type ClustersQuery = { viewer: { clusters: Array<{ name: string, namespaces: Array<string> | null }> }, clusters: Array<{ name: string }> };

export type HeadQueryVariables = Exact<{
  cluster: string;
}>;


export type HeadQuery = { now: string, cluster: { name: string, sequence: number, time: string, coverage: { from: string, clockWarning: string | null, kinds: Array<string>, gaps: Array<{ from: string, to: string | null, kinds: Array<string>, reason: string, minor: boolean }> } } };

export type NewChangesSubscriptionVariables = Exact<{
  cluster: string;
}>;


export type NewChangesSubscription = { changes: { sequence: number } };

export type MomentQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  filter?: ChangeFilter | null | undefined;
}>;


export type MomentQuery = { cluster: { sequence: number, time: string, changes: { items: Array<{ sequence: number, time: string, type: ChangeType, summary: string, actor: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> } } };

export type SightQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  namespace?: string | null | undefined;
  withNamespaces: boolean;
}>;


export type SightQuery = { cluster: { blindSpots: Array<string>, namespaces?: Array<string> } };

export type NextChangeQueryVariables = Exact<{
  cluster: string;
  after: number;
  filter?: ChangeFilter | null | undefined;
}>;


export type NextChangeQuery = { cluster: { changes: { items: Array<{ sequence: number }> } } };

export type MarkedFindingsFragment = { totalCount: number, items: Array<{ id: string, kind: FindingKind, severity: Severity, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> };

export type MarksQueryVariables = Exact<{
  cluster: string;
  since?: At | null | undefined;
  at?: At | null | undefined;
}>;


export type MarksQuery = { cluster: { time: string, activity: Array<number>, serious: { totalCount: number, items: Array<{ id: string, kind: FindingKind, severity: Severity, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> }, all: { totalCount: number, items: Array<{ id: string, kind: FindingKind, severity: Severity, since: string, openedAt: string, resolvedAt: string | null, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> }, evictionCascades: { totalCount: number, items: Array<{ id: string, cause: DisruptionCause, nodeNames: Array<string>, startedAt: string, endedAt: string | null }> }, edits: { totalCount: number, items: Array<{ sequence: number, time: string, summary: string, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> } } };

export type SearchQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  text: string;
  since?: At | null | undefined;
}>;


export type SearchQuery = { cluster: { search: Array<{ deleted: boolean, subject: { kind: string, group: string | null, namespace: string | null, name: string } }> } };

export type WorkloadsQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  after?: string | null | undefined;
}>;


export type WorkloadsQuery = { cluster: { workloads: { items: Array<{ kind: string, namespace: string, name: string }>, pageInfo: { endCursor: string | null, hasNextPage: boolean } } } };

export type PostmortemQueryVariables = Exact<{
  cluster: string;
  at?: At | null | undefined;
  since?: At | null | undefined;
  namespace?: string | null | undefined;
  finding?: string | number | null | undefined;
}>;


export type PostmortemQuery = { cluster: { time: string, postmortem: string } };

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
export const RefFieldsFragmentDoc = new TypedDocumentString(`
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
    `, {"fragmentName":"RefFields"}) as unknown as TypedDocumentString<RefFieldsFragment, unknown>;
export const EditFieldsFragmentDoc = new TypedDocumentString(`
    fragment EditFields on Edit {
  sequence
  time
  subject {
    ...RefFields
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
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"EditFields"}) as unknown as TypedDocumentString<EditFieldsFragment, unknown>;
export const DiagnosisLineFragmentDoc = new TypedDocumentString(`
    fragment DiagnosisLine on Diagnosis {
  subject {
    ...RefFields
  }
  verdict
  summary
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"DiagnosisLine"}) as unknown as TypedDocumentString<DiagnosisLineFragment, unknown>;
export const FindingLineFragmentDoc = new TypedDocumentString(`
    fragment FindingLine on Finding {
  id
  kind
  severity
  subject {
    ...RefFields
  }
  causedBy {
    id
  }
  summary
  since
  openedAt
  resolvedAt
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"FindingLine"}) as unknown as TypedDocumentString<FindingLineFragment, unknown>;
export const OutageFieldsFragmentDoc = new TypedDocumentString(`
    fragment OutageFields on Outage {
  subject {
    ...RefFields
  }
  from
  to
  seconds
  cause
  summary
  phases {
    uncreatedSeconds
    unscheduledSeconds
    startingSeconds
  }
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"OutageFields"}) as unknown as TypedDocumentString<OutageFieldsFragment, unknown>;
export const NodeSampleFieldsFragmentDoc = new TypedDocumentString(`
    fragment NodeSampleFields on NodeSample {
  sequence
  time
  ready
  schedulable
  pressures
  pods
  requested {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}
    `, {"fragmentName":"NodeSampleFields"}) as unknown as TypedDocumentString<NodeSampleFieldsFragment, unknown>;
export const CascadeLineFragmentDoc = new TypedDocumentString(`
    fragment CascadeLine on EvictionCascade {
  id
  cause
  nodeNames
  startedAt
  endedAt
}
    `, {"fragmentName":"CascadeLine"}) as unknown as TypedDocumentString<CascadeLineFragment, unknown>;
export const MapPodsFieldsFragmentDoc = new TypedDocumentString(`
    fragment MapPodsFields on MapPods {
  health {
    health
    count
  }
  chosen: countIn(namespace: $namespace, workload: $workload)
  rows
}
    `, {"fragmentName":"MapPodsFields"}) as unknown as TypedDocumentString<MapPodsFieldsFragment, unknown>;
export const PodRowsFragmentDoc = new TypedDocumentString(`
    fragment PodRows on PodPage {
  totalCount
  items {
    uid
    namespace
    name
    nodeName
    status
    health
    requests {
      memoryBytes
    }
    usage {
      memoryBytes
    }
  }
}
    `, {"fragmentName":"PodRows"}) as unknown as TypedDocumentString<PodRowsFragment, unknown>;
export const ObstacleFieldsFragmentDoc = new TypedDocumentString(`
    fragment ObstacleFields on Obstacle {
  subject {
    ...RefFields
  }
  reason
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"ObstacleFields"}) as unknown as TypedDocumentString<ObstacleFieldsFragment, unknown>;
export const MoveFieldsFragmentDoc = new TypedDocumentString(`
    fragment MoveFields on Move {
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
    `, {"fragmentName":"MoveFields"}) as unknown as TypedDocumentString<MoveFieldsFragment, unknown>;
export const NodeStateFragmentDoc = new TypedDocumentString(`
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}
    `, {"fragmentName":"NodeState"}) as unknown as TypedDocumentString<NodeStateFragment, unknown>;
export const LoadsFragmentDoc = new TypedDocumentString(`
    fragment Loads on ClusterMap {
  nodes {
    ...NodeState
    utilization(basis: $basis) {
      cpu
      memory
    }
    pods {
      health {
        health
        count
      }
    }
  }
}
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}`, {"fragmentName":"Loads"}) as unknown as TypedDocumentString<LoadsFragment, unknown>;
export const PlanFieldsFragmentDoc = new TypedDocumentString(`
    fragment PlanFields on Plan {
  downtime {
    ...ObstacleFields
  }
  lostWork {
    ...ObstacleFields
  }
  emptied
  actions {
    kind
    wave
    summary
  }
  moves {
    ...MoveFields
  }
  unresolved {
    ...ObstacleFields
  }
  after {
    map {
      ...Loads
    }
  }
  caveats
}
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}
fragment Loads on ClusterMap {
  nodes {
    ...NodeState
    utilization(basis: $basis) {
      cpu
      memory
    }
    pods {
      health {
        health
        count
      }
    }
  }
}
fragment MoveFields on Move {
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
fragment ObstacleFields on Obstacle {
  subject {
    ...RefFields
  }
  reason
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"PlanFields"}) as unknown as TypedDocumentString<PlanFieldsFragment, unknown>;
export const EvidenceFieldsFragmentDoc = new TypedDocumentString(`
    fragment EvidenceFields on Evidence {
  sequence
  time
  subject {
    ...RefFields
  }
  summary
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"EvidenceFields"}) as unknown as TypedDocumentString<EvidenceFieldsFragment, unknown>;
export const ChangeLineFragmentDoc = new TypedDocumentString(`
    fragment ChangeLine on Change {
  sequence
  time
  type
  subject {
    ...RefFields
  }
  summary
  actor
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"ChangeLine"}) as unknown as TypedDocumentString<ChangeLineFragment, unknown>;
export const MarkedFindingsFragmentDoc = new TypedDocumentString(`
    fragment MarkedFindings on FindingPage {
  totalCount
  items {
    id
    kind
    severity
    subject {
      ...RefFields
    }
    since
    openedAt
    resolvedAt
  }
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`, {"fragmentName":"MarkedFindings"}) as unknown as TypedDocumentString<MarkedFindingsFragment, unknown>;
export const DiagnosisDocument = new TypedDocumentString(`
    query Diagnosis($cluster: String!, $at: At, $since: At, $kind: String!, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) {
    diagnosis(kind: $kind, namespace: $namespace, name: $name) {
      ...DiagnosisLine
      since
      chain {
        ...EvidenceFields
      }
      suspects {
        edit {
          ...EditFields
        }
        reason
      }
      recentEdits {
        ...EditFields
      }
      remedy
      checked
      caveats
      findings(since: $since) {
        id
        kind
        severity
        subject {
          ...RefFields
        }
        resolvedAt
      }
      cascades(since: $since) {
        culprit
        cascade {
          ...CascadeLine
        }
      }
      workload {
        kind
        namespace
        name
        pods {
          ...PodRows
        }
      }
    }
  }
}
    fragment EditFields on Edit {
  sequence
  time
  subject {
    ...RefFields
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
fragment DiagnosisLine on Diagnosis {
  subject {
    ...RefFields
  }
  verdict
  summary
}
fragment CascadeLine on EvictionCascade {
  id
  cause
  nodeNames
  startedAt
  endedAt
}
fragment PodRows on PodPage {
  totalCount
  items {
    uid
    namespace
    name
    nodeName
    status
    health
    requests {
      memoryBytes
    }
    usage {
      memoryBytes
    }
  }
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment EvidenceFields on Evidence {
  sequence
  time
  subject {
    ...RefFields
  }
  summary
}`) as unknown as TypedDocumentString<DiagnosisQuery, DiagnosisQueryVariables>;
export const DiagnosesDocument = new TypedDocumentString(`
    query Diagnoses($cluster: String!, $at: At, $namespace: String!, $verdicts: [Verdict!]) {
  cluster(name: $cluster, at: $at) {
    diagnoses(namespace: $namespace, verdicts: $verdicts, first: 200) {
      totalCount
      items {
        ...DiagnosisLine
      }
    }
  }
}
    fragment DiagnosisLine on Diagnosis {
  subject {
    ...RefFields
  }
  verdict
  summary
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<DiagnosesQuery, DiagnosesQueryVariables>;
export const EditsDocument = new TypedDocumentString(`
    query Edits($cluster: String!, $at: At, $since: At, $filter: ChangeFilter, $first: Int!) {
  cluster(name: $cluster, at: $at) {
    edits(since: $since, filter: $filter, first: $first) {
      totalCount
      items {
        ...EditFields
      }
    }
  }
}
    fragment EditFields on Edit {
  sequence
  time
  subject {
    ...RefFields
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
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<EditsQuery, EditsQueryVariables>;
export const FindingsDocument = new TypedDocumentString(`
    query Findings($cluster: String!, $at: At, $since: At, $namespace: String) {
  cluster(name: $cluster, at: $at) {
    time
    down(namespace: $namespace, first: 5) {
      totalCount
      items {
        ...DiagnosisLine
      }
    }
    open: findings(namespace: $namespace, first: 100) {
      totalCount
      items {
        ...FindingLine
      }
    }
    serious: findings(
      since: $since
      namespace: $namespace
      minSeverity: WARNING
      first: 150
    ) {
      totalCount
      items {
        ...FindingLine
      }
    }
    all: findings(since: $since, namespace: $namespace, first: 150) {
      totalCount
      items {
        ...FindingLine
      }
    }
  }
}
    fragment DiagnosisLine on Diagnosis {
  subject {
    ...RefFields
  }
  verdict
  summary
}
fragment FindingLine on Finding {
  id
  kind
  severity
  subject {
    ...RefFields
  }
  causedBy {
    id
  }
  summary
  since
  openedAt
  resolvedAt
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<FindingsQuery, FindingsQueryVariables>;
export const FindingDetailDocument = new TypedDocumentString(`
    query FindingDetail($cluster: String!, $at: At, $id: ID!) {
  cluster(name: $cluster, at: $at) {
    time
    finding(id: $id) {
      ...FindingLine
      cause
      remedy
      caveats
      causedBy {
        id
        kind
        summary
      }
      related {
        ...RefFields
      }
      affected {
        ...RefFields
      }
      evidence {
        ...EvidenceFields
      }
    }
  }
}
    fragment FindingLine on Finding {
  id
  kind
  severity
  subject {
    ...RefFields
  }
  causedBy {
    id
  }
  summary
  since
  openedAt
  resolvedAt
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment EvidenceFields on Evidence {
  sequence
  time
  subject {
    ...RefFields
  }
  summary
}`) as unknown as TypedDocumentString<FindingDetailQuery, FindingDetailQueryVariables>;
export const VitalsDocument = new TypedDocumentString(`
    query Vitals($cluster: String!, $at: At) {
  cluster(name: $cluster, at: $at) {
    map {
      health {
        health
        count
      }
      nodes {
        ready
        silent
        schedulable
      }
    }
  }
}
    `) as unknown as TypedDocumentString<VitalsQuery, VitalsQueryVariables>;
export const CascadesDocument = new TypedDocumentString(`
    query Cascades($cluster: String!, $at: At, $since: At) {
  cluster(name: $cluster, at: $at) {
    evictionCascades(since: $since, first: 1000) {
      items {
        ...CascadeLine
      }
    }
  }
}
    fragment CascadeLine on EvictionCascade {
  id
  cause
  nodeNames
  startedAt
  endedAt
}`) as unknown as TypedDocumentString<CascadesQuery, CascadesQueryVariables>;
export const CascadeDetailDocument = new TypedDocumentString(`
    query CascadeDetail($cluster: String!, $at: At, $id: ID!) {
  cluster(name: $cluster, at: $at) {
    time
    evictionCascade(id: $id) {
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
        uid
        namespace
        name
      }
      outages {
        ...OutageFields
      }
      evidence {
        ...EvidenceFields
      }
      evictions {
        pod {
          uid
          namespace
          name
        }
        nodeName
        sequence
        time
        message
        causedBy {
          pod {
            namespace
            name
          }
        }
        memoryBytes
        needless
        replacement {
          uid
          namespace
          name
          nodeName
        }
        recoveredAt
      }
    }
  }
}
    fragment OutageFields on Outage {
  subject {
    ...RefFields
  }
  from
  to
  seconds
  cause
  summary
  phases {
    uncreatedSeconds
    unscheduledSeconds
    startingSeconds
  }
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment EvidenceFields on Evidence {
  sequence
  time
  subject {
    ...RefFields
  }
  summary
}`) as unknown as TypedDocumentString<CascadeDetailQuery, CascadeDetailQueryVariables>;
export const NodeHistoryDocument = new TypedDocumentString(`
    query NodeHistory($cluster: String!, $at: At, $since: At, $name: String!) {
  cluster(name: $cluster, at: $at) {
    time
    pastNodes(name: $name, since: $since) {
      items {
        deletedAt
        allocatable {
          cpuMillis
          memoryBytes
        }
        history(since: $since) {
          ...NodeSampleFields
        }
      }
    }
  }
}
    fragment NodeSampleFields on NodeSample {
  sequence
  time
  ready
  schedulable
  pressures
  pods
  requested {
    cpuMillis
    memoryBytes
  }
  usage {
    cpuMillis
    memoryBytes
  }
}`) as unknown as TypedDocumentString<NodeHistoryQuery, NodeHistoryQueryVariables>;
export const SpreadOverTimeDocument = new TypedDocumentString(`
    query SpreadOverTime($cluster: String!, $at: At, $since: At, $of: PodGroup!, $topologyKey: String!, $first: Int!) {
  cluster(name: $cluster, at: $at) {
    time
    spread(of: $of, topologyKey: $topologyKey) {
      pods
      ready
      skew
      podsOutsideDomains
      caveats
      domains {
        name
        pods
        ready
        eligible
      }
    }
    spreadHistory(of: $of, topologyKey: $topologyKey, since: $since) {
      points(first: $first) {
        sequence
        time
        cause
        summary
        spread {
          pods
          ready
          skew
          domains(empty: []) {
            name
            pods
          }
        }
      }
      concentrations {
        domain
        from
        to
        evidence {
          ...EvidenceFields
        }
      }
      outages {
        ...OutageFields
      }
      caveats
    }
  }
}
    fragment OutageFields on Outage {
  subject {
    ...RefFields
  }
  from
  to
  seconds
  cause
  summary
  phases {
    uncreatedSeconds
    unscheduledSeconds
    startingSeconds
  }
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment EvidenceFields on Evidence {
  sequence
  time
  subject {
    ...RefFields
  }
  summary
}`) as unknown as TypedDocumentString<SpreadOverTimeQuery, SpreadOverTimeQueryVariables>;
export const ClusterMapDocument = new TypedDocumentString(`
    query ClusterMap($cluster: String!, $at: At, $basis: Basis!, $namespace: String!, $workload: String) {
  cluster(name: $cluster, at: $at) {
    sequence
    map {
      podCount
      health {
        health
        count
      }
      unplaced {
        ...MapPodsFields
      }
      nodes {
        ...NodeState
        utilization(basis: $basis) {
          cpu
          memory
        }
        pods {
          ...MapPodsFields
        }
      }
    }
  }
}
    fragment MapPodsFields on MapPods {
  health {
    health
    count
  }
  chosen: countIn(namespace: $namespace, workload: $workload)
  rows
}
fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}`) as unknown as TypedDocumentString<ClusterMapQuery, ClusterMapQueryVariables>;
export const PodPageDocument = new TypedDocumentString(`
    query PodPage($cluster: String!, $at: At, $namespace: String!, $name: String!, $uid: ID, $first: Int!) {
  cluster(name: $cluster, at: $at) {
    bearers: pastPods(
      namespace: $namespace
      name: $name
      reversed: true
      first: 500
    ) {
      totalCount
      items {
        uid
        createdAt
      }
    }
    pastPods(
      namespace: $namespace
      name: $name
      uid: $uid
      reversed: true
      first: 1
    ) {
      items {
        uid
        timeline(first: $first) {
          totalCount
          items {
            ...ChangeLine
          }
        }
        labels
        nodeName
        workload {
          kind
          group
          namespace
          name
        }
        status
        health
        restarts
        qosClass
        priority
        requests {
          cpuMillis
          memoryBytes
        }
        usage {
          cpuMillis
          memoryBytes
        }
        createdAt
        deletedAt
        replaces {
          uid
          namespace
          name
        }
        replacedBy {
          uid
          namespace
          name
        }
      }
    }
  }
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment ChangeLine on Change {
  sequence
  time
  type
  subject {
    ...RefFields
  }
  summary
  actor
}`) as unknown as TypedDocumentString<PodPageQuery, PodPageQueryVariables>;
export const NodePageDocument = new TypedDocumentString(`
    query NodePage($cluster: String!, $at: At, $name: String!) {
  cluster(name: $cluster, at: $at) {
    pastNodes(name: $name) {
      items {
        labels
        zone
        ready
        silent
        schedulable
        pressures
        taints {
          key
          value
          effect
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
        deletedAt
        pods {
          ...PodRows
        }
      }
    }
  }
}
    fragment PodRows on PodPage {
  totalCount
  items {
    uid
    namespace
    name
    nodeName
    status
    health
    requests {
      memoryBytes
    }
    usage {
      memoryBytes
    }
  }
}`) as unknown as TypedDocumentString<NodePageQuery, NodePageQueryVariables>;
export const ChangesDocument = new TypedDocumentString(`
    query Changes($cluster: String!, $at: At, $since: At, $filter: ChangeFilter, $first: Int!) {
  cluster(name: $cluster, at: $at) {
    changes(since: $since, filter: $filter, newestFirst: true, first: $first) {
      items {
        ...ChangeLine
      }
      pageInfo {
        hasNextPage
      }
    }
  }
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment ChangeLine on Change {
  sequence
  time
  type
  subject {
    ...RefFields
  }
  summary
  actor
}`) as unknown as TypedDocumentString<ChangesQuery, ChangesQueryVariables>;
export const ChangeDetailDocument = new TypedDocumentString(`
    query ChangeDetail($cluster: String!, $sequence: SafeInt!) {
  cluster(name: $cluster, at: {sequence: $sequence}) {
    changes(newestFirst: true, first: 1) {
      items {
        object
      }
    }
  }
}
    `) as unknown as TypedDocumentString<ChangeDetailQuery, ChangeDetailQueryVariables>;
export const ObjectAtDocument = new TypedDocumentString(`
    query ObjectAt($cluster: String!, $at: At, $kind: String!, $namespace: String, $name: String!) {
  cluster(name: $cluster, at: $at) {
    object(kind: $kind, namespace: $namespace, name: $name)
  }
}
    `) as unknown as TypedDocumentString<ObjectAtQuery, ObjectAtQueryVariables>;
export const NodeChoicesDocument = new TypedDocumentString(`
    query NodeChoices($cluster: String!, $at: At) {
  cluster(name: $cluster, at: $at) {
    map {
      nodes {
        name
        hostname
        zone
      }
    }
  }
}
    `) as unknown as TypedDocumentString<NodeChoicesQuery, NodeChoicesQueryVariables>;
export const ResilienceDocument = new TypedDocumentString(`
    query Resilience($cluster: String!, $at: At, $topologyKey: String!) {
  cluster(name: $cluster, at: $at) {
    resilience(topologyKey: $topologyKey) {
      workload {
        kind
        group
        namespace
        name
      }
      domain
      readyBefore
      readyAfter
      belowBudget
      recovers
    }
  }
}
    `) as unknown as TypedDocumentString<ResilienceQuery, ResilienceQueryVariables>;
export const WhatIfDocument = new TypedDocumentString(`
    query WhatIf($cluster: String!, $at: At, $steps: [Step!]!, $basis: Basis!) {
  cluster(name: $cluster, at: $at) {
    map {
      ...Loads
    }
    whatIf(steps: $steps) {
      steps {
        summary
        moves {
          ...MoveFields
        }
        blocked {
          ...ObstacleFields
        }
        lostWork {
          ...ObstacleFields
        }
        rollouts {
          workload {
            ...RefFields
          }
          complete
          summary
        }
        outages {
          ...RefFields
        }
      }
      after {
        map {
          ...Loads
        }
      }
      caveats
    }
  }
}
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}
fragment Loads on ClusterMap {
  nodes {
    ...NodeState
    utilization(basis: $basis) {
      cpu
      memory
    }
    pods {
      health {
        health
        count
      }
    }
  }
}
fragment MoveFields on Move {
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
fragment ObstacleFields on Obstacle {
  subject {
    ...RefFields
  }
  reason
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<WhatIfQuery, WhatIfQueryVariables>;
export const DrainPlanDocument = new TypedDocumentString(`
    query DrainPlan($cluster: String!, $at: At, $nodes: [String!]!, $options: DrainOptions!, $basis: Basis!) {
  cluster(name: $cluster, at: $at) {
    map {
      ...Loads
    }
    plan: drainPlan(nodes: $nodes, options: $options) {
      ...PlanFields
    }
  }
}
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}
fragment Loads on ClusterMap {
  nodes {
    ...NodeState
    utilization(basis: $basis) {
      cpu
      memory
    }
    pods {
      health {
        health
        count
      }
    }
  }
}
fragment MoveFields on Move {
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
fragment ObstacleFields on Obstacle {
  subject {
    ...RefFields
  }
  reason
}
fragment PlanFields on Plan {
  downtime {
    ...ObstacleFields
  }
  lostWork {
    ...ObstacleFields
  }
  emptied
  actions {
    kind
    wave
    summary
  }
  moves {
    ...MoveFields
  }
  unresolved {
    ...ObstacleFields
  }
  after {
    map {
      ...Loads
    }
  }
  caveats
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<DrainPlanQuery, DrainPlanQueryVariables>;
export const RebalancePlanDocument = new TypedDocumentString(`
    query RebalancePlan($cluster: String!, $at: At, $basis: Basis!, $options: RebalanceOptions!) {
  cluster(name: $cluster, at: $at) {
    map {
      ...Loads
    }
    plan: rebalancePlan(options: $options) {
      ...PlanFields
    }
  }
}
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}
fragment Loads on ClusterMap {
  nodes {
    ...NodeState
    utilization(basis: $basis) {
      cpu
      memory
    }
    pods {
      health {
        health
        count
      }
    }
  }
}
fragment MoveFields on Move {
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
fragment ObstacleFields on Obstacle {
  subject {
    ...RefFields
  }
  reason
}
fragment PlanFields on Plan {
  downtime {
    ...ObstacleFields
  }
  lostWork {
    ...ObstacleFields
  }
  emptied
  actions {
    kind
    wave
    summary
  }
  moves {
    ...MoveFields
  }
  unresolved {
    ...ObstacleFields
  }
  after {
    map {
      ...Loads
    }
  }
  caveats
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<RebalancePlanQuery, RebalancePlanQueryVariables>;
export const ConsolidationPlanDocument = new TypedDocumentString(`
    query ConsolidationPlan($cluster: String!, $at: At, $basis: Basis!, $options: ConsolidationOptions!) {
  cluster(name: $cluster, at: $at) {
    map {
      ...Loads
    }
    plan: consolidationPlan(options: $options) {
      ...PlanFields
    }
  }
}
    fragment NodeState on MapNode {
  name
  zone
  ready
  schedulable
  silent
  pressures
}
fragment Loads on ClusterMap {
  nodes {
    ...NodeState
    utilization(basis: $basis) {
      cpu
      memory
    }
    pods {
      health {
        health
        count
      }
    }
  }
}
fragment MoveFields on Move {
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
fragment ObstacleFields on Obstacle {
  subject {
    ...RefFields
  }
  reason
}
fragment PlanFields on Plan {
  downtime {
    ...ObstacleFields
  }
  lostWork {
    ...ObstacleFields
  }
  emptied
  actions {
    kind
    wave
    summary
  }
  moves {
    ...MoveFields
  }
  unresolved {
    ...ObstacleFields
  }
  after {
    map {
      ...Loads
    }
  }
  caveats
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<ConsolidationPlanQuery, ConsolidationPlanQueryVariables>;
export const ClustersDocument = new TypedDocumentString(`
    query Clusters {
  viewer {
    clusters {
      name
      namespaces
    }
  }
  clusters {
    name
  }
}
    `) as unknown as TypedDocumentString<ClustersQuery, ClustersQueryVariables>;
export const HeadDocument = new TypedDocumentString(`
    query Head($cluster: String!) {
  now
  cluster(name: $cluster) {
    name
    sequence
    time
    coverage {
      from
      clockWarning
      kinds
      gaps {
        from
        to
        kinds
        reason
        minor
      }
    }
  }
}
    `) as unknown as TypedDocumentString<HeadQuery, HeadQueryVariables>;
export const NewChangesDocument = new TypedDocumentString(`
    subscription NewChanges($cluster: String!) {
  changes(cluster: $cluster) {
    sequence
  }
}
    `) as unknown as TypedDocumentString<NewChangesSubscription, NewChangesSubscriptionVariables>;
export const MomentDocument = new TypedDocumentString(`
    query Moment($cluster: String!, $at: At, $filter: ChangeFilter) {
  cluster(name: $cluster, at: $at) {
    sequence
    time
    changes(newestFirst: true, first: 2, filter: $filter) {
      items {
        ...ChangeLine
      }
    }
  }
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment ChangeLine on Change {
  sequence
  time
  type
  subject {
    ...RefFields
  }
  summary
  actor
}`) as unknown as TypedDocumentString<MomentQuery, MomentQueryVariables>;
export const SightDocument = new TypedDocumentString(`
    query Sight($cluster: String!, $at: At, $namespace: String, $withNamespaces: Boolean!) {
  cluster(name: $cluster, at: $at) {
    blindSpots(namespace: $namespace)
    namespaces @include(if: $withNamespaces)
  }
}
    `) as unknown as TypedDocumentString<SightQuery, SightQueryVariables>;
export const NextChangeDocument = new TypedDocumentString(`
    query NextChange($cluster: String!, $after: SafeInt!, $filter: ChangeFilter) {
  cluster(name: $cluster) {
    changes(since: {sequence: $after}, first: 1, filter: $filter) {
      items {
        sequence
      }
    }
  }
}
    `) as unknown as TypedDocumentString<NextChangeQuery, NextChangeQueryVariables>;
export const MarksDocument = new TypedDocumentString(`
    query Marks($cluster: String!, $since: At, $at: At) {
  cluster(name: $cluster, at: $at) {
    time
    activity(since: $since, buckets: 160)
    serious: findings(since: $since, minSeverity: WARNING, first: 500) {
      ...MarkedFindings
    }
    all: findings(since: $since, first: 300) {
      ...MarkedFindings
    }
    evictionCascades(since: $since, first: 200) {
      totalCount
      items {
        ...CascadeLine
      }
    }
    edits(since: $since, first: 300) {
      totalCount
      items {
        sequence
        time
        subject {
          ...RefFields
        }
        summary
      }
    }
  }
}
    fragment CascadeLine on EvictionCascade {
  id
  cause
  nodeNames
  startedAt
  endedAt
}
fragment RefFields on Ref {
  kind
  group
  namespace
  name
}
fragment MarkedFindings on FindingPage {
  totalCount
  items {
    id
    kind
    severity
    subject {
      ...RefFields
    }
    since
    openedAt
    resolvedAt
  }
}`) as unknown as TypedDocumentString<MarksQuery, MarksQueryVariables>;
export const SearchDocument = new TypedDocumentString(`
    query Search($cluster: String!, $at: At, $text: String!, $since: At) {
  cluster(name: $cluster, at: $at) {
    search(text: $text, since: $since, allKinds: true) {
      subject {
        ...RefFields
      }
      deleted
    }
  }
}
    fragment RefFields on Ref {
  kind
  group
  namespace
  name
}`) as unknown as TypedDocumentString<SearchQuery, SearchQueryVariables>;
export const WorkloadsDocument = new TypedDocumentString(`
    query Workloads($cluster: String!, $at: At, $after: String) {
  cluster(name: $cluster, at: $at) {
    workloads(first: 1000, after: $after) {
      items {
        kind
        namespace
        name
      }
      pageInfo {
        endCursor
        hasNextPage
      }
    }
  }
}
    `) as unknown as TypedDocumentString<WorkloadsQuery, WorkloadsQueryVariables>;
export const PostmortemDocument = new TypedDocumentString(`
    query Postmortem($cluster: String!, $at: At, $since: At, $namespace: String, $finding: ID) {
  cluster(name: $cluster, at: $at) {
    time
    postmortem(since: $since, namespace: $namespace, finding: $finding)
  }
}
    `) as unknown as TypedDocumentString<PostmortemQuery, PostmortemQueryVariables>;