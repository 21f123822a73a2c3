import type { GraphQLResolveInfo, GraphQLScalarType, GraphQLScalarTypeConfig } from 'graphql';
import type { ClusterParent, SimulatedClusterParent, CoverageParent, EditParent, FieldChangeParent, GapParent, EvidenceParent, NodeParent, PodParent, WorkloadParent, ChangeParent, FrameParent, NodeSampleParent } from '../parents/core.js';
import type { FindingParent, SuspectParent, DiagnosisParent } from '../parents/findings.js';
import type { EvictionCascadeParent, EvictionParent, OutageParent, SpreadHistoryParent, SpreadPointParent, ConcentrationParent } from '../parents/incidents.js';
import type { MapPodsParent, MapNodeParent, ClusterMapParent, SearchHitParent, CascadePartParent } from '../parents/overview.js';
import type { PlacementParent, PreemptionParent, MoveParent, StepResultParent, SimulationParent, ExposureParent, AgreementParent, DisagreementParent, ActionParent, PlanParent } from '../parents/simulation.js';
import type { Context } from '../../context.js';
export type Maybe<T> = T | null | undefined;
export type InputMaybe<T> = T;
export type Omit<T, K extends keyof T> = Pick<T, Exclude<keyof T, K>>;
export type RequireFields<T, K extends keyof T> = Omit<T, K> & { [P in K]-?: NonNullable<T[P]> };
/** All built-in and custom scalars, mapped to their actual values */
export type Scalars = {
  ID: { input: string; output: string; }
  String: { input: string; output: string; }
  Boolean: { input: boolean; output: boolean; }
  Int: { input: number; output: number; }
  Float: { input: number; output: number; }
  DateTime: { input: number; output: number; }
  JSON: { input: unknown; output: unknown; }
  SafeInt: { input: number; output: number; }
};

export type Action = {
  readonly kind: ActionKind;
  readonly move?: Maybe<Move>;
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
  readonly wave: Scalars['Int']['output'];
};

export type ActionKind =
  | 'AWAIT_FINISH'
  | 'AWAIT_HANDOVER'
  | 'AWAIT_READY'
  | 'CORDON'
  | 'EVICT'
  | 'MAINTAIN'
  | 'REPLACE_THEN_EVICT'
  | 'UNCORDON';

export type Agreement = {
  readonly bindings: Scalars['Int']['output'];
  readonly impossible: ReadonlyArray<Disagreement>;
  readonly predicted: Scalars['Int']['output'];
};

export type At =
  { readonly sequence: Scalars['SafeInt']['input']; readonly time?: never; }
  |  { readonly sequence?: never; readonly time: Scalars['DateTime']['input']; };

export type Balance = {
  readonly maxLoad: Scalars['Float']['output'];
  readonly meanLoad: Scalars['Float']['output'];
  readonly minLoad: Scalars['Float']['output'];
  readonly standardDeviation: Scalars['Float']['output'];
};

export type Basis =
  | 'REQUESTS'
  | 'USAGE';

export type CascadePage = {
  readonly items: ReadonlyArray<EvictionCascade>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};

export type CascadePart = {
  readonly cascade: EvictionCascade;
  readonly culprit: Scalars['Boolean']['output'];
};

export type Change = {
  readonly actor?: Maybe<Scalars['String']['output']>;
  readonly inferred: Scalars['Boolean']['output'];
  readonly listed: Scalars['Boolean']['output'];
  readonly object: Scalars['JSON']['output'];
  readonly patch?: Maybe<Scalars['JSON']['output']>;
  readonly sequence: Scalars['SafeInt']['output'];
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
  readonly time: Scalars['DateTime']['output'];
  readonly type: ChangeType;
};

export type ChangeFilter = {
  readonly exceptKinds?: InputMaybe<ReadonlyArray<Scalars['String']['input']>>;
  readonly kinds?: InputMaybe<ReadonlyArray<Scalars['String']['input']>>;
  readonly name?: InputMaybe<Scalars['String']['input']>;
  readonly namespace?: InputMaybe<Scalars['String']['input']>;
  readonly node?: InputMaybe<Scalars['String']['input']>;
};

export type ChangePage = {
  readonly items: ReadonlyArray<Change>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['SafeInt']['output'];
};

export type ChangeType =
  | 'ADDED'
  | 'DELETED'
  | 'MODIFIED';

export type Cluster = ClusterState & {
  readonly activity: ReadonlyArray<Scalars['Int']['output']>;
  readonly balance: Balance;
  readonly blindSpots: ReadonlyArray<Scalars['String']['output']>;
  readonly changes: ChangePage;
  readonly consolidationPlan: Plan;
  readonly coverage: Coverage;
  readonly diagnoses: DiagnosisPage;
  readonly diagnosis: Diagnosis;
  readonly diff: ChangePage;
  readonly down: DiagnosisPage;
  readonly drainPlan: Plan;
  readonly edits: EditPage;
  readonly evictionCascade?: Maybe<EvictionCascade>;
  readonly evictionCascades: CascadePage;
  readonly finding?: Maybe<Finding>;
  readonly findings: FindingPage;
  readonly ignoredSchedulerPlugins: ReadonlyArray<Scalars['String']['output']>;
  readonly map: ClusterMap;
  readonly name: Scalars['String']['output'];
  readonly namespaces: ReadonlyArray<Scalars['String']['output']>;
  readonly node?: Maybe<Node>;
  readonly nodes: NodePage;
  readonly object?: Maybe<Scalars['JSON']['output']>;
  readonly pastNodes: NodePage;
  readonly pastPods: PodPage;
  readonly placement: Placement;
  readonly pod?: Maybe<Pod>;
  readonly pods: PodPage;
  readonly postmortem: Scalars['String']['output'];
  readonly rebalancePlan: Plan;
  readonly resilience: ReadonlyArray<Exposure>;
  readonly schedulerAgreement: Agreement;
  readonly search: ReadonlyArray<SearchHit>;
  readonly sequence: Scalars['SafeInt']['output'];
  readonly spread: Spread;
  readonly spreadHistory: SpreadHistory;
  readonly time: Scalars['DateTime']['output'];
  readonly whatIf: Simulation;
  readonly workload?: Maybe<Workload>;
  readonly workloads: WorkloadPage;
};


export type ClusterActivityArgs = {
  buckets?: InputMaybe<Scalars['Int']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterBalanceArgs = {
  basis?: InputMaybe<Basis>;
};


export type ClusterBlindSpotsArgs = {
  namespace?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterChangesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ChangeFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  newestFirst?: InputMaybe<Scalars['Boolean']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterConsolidationPlanArgs = {
  options?: InputMaybe<ConsolidationOptions>;
};


export type ClusterDiagnosesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  namespace: Scalars['String']['input'];
  verdicts?: InputMaybe<ReadonlyArray<Verdict>>;
};


export type ClusterDiagnosisArgs = {
  kind: Scalars['String']['input'];
  name: Scalars['String']['input'];
  namespace?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterDiffArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ChangeFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  since: At;
};


export type ClusterDownArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterDrainPlanArgs = {
  nodes?: InputMaybe<ReadonlyArray<Scalars['String']['input']>>;
  options?: InputMaybe<DrainOptions>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterEditsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ChangeFilter>;
  first?: InputMaybe<Scalars['Int']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterEvictionCascadeArgs = {
  id: Scalars['ID']['input'];
  since?: InputMaybe<At>;
};


export type ClusterEvictionCascadesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  causes?: InputMaybe<ReadonlyArray<DisruptionCause>>;
  first?: InputMaybe<Scalars['Int']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  node?: InputMaybe<Scalars['String']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterFindingArgs = {
  id: Scalars['ID']['input'];
};


export type ClusterFindingsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  kinds?: InputMaybe<ReadonlyArray<FindingKind>>;
  minSeverity?: InputMaybe<Severity>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterNodeArgs = {
  name: Scalars['String']['input'];
};


export type ClusterNodesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterObjectArgs = {
  kind: Scalars['String']['input'];
  name: Scalars['String']['input'];
  namespace?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterPastNodesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  name?: InputMaybe<Scalars['String']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterPastPodsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  name?: InputMaybe<Scalars['String']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  node?: InputMaybe<Scalars['String']['input']>;
  reversed?: InputMaybe<Scalars['Boolean']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
  since?: InputMaybe<At>;
  uid?: InputMaybe<Scalars['ID']['input']>;
};


export type ClusterPlacementArgs = {
  manifest?: InputMaybe<Scalars['JSON']['input']>;
  pod?: InputMaybe<PodName>;
};


export type ClusterPodArgs = {
  name: Scalars['String']['input'];
  namespace: Scalars['String']['input'];
};


export type ClusterPodsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  health?: InputMaybe<ReadonlyArray<PodHealth>>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  node?: InputMaybe<Scalars['String']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterPostmortemArgs = {
  finding?: InputMaybe<Scalars['ID']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterRebalancePlanArgs = {
  options?: InputMaybe<RebalanceOptions>;
};


export type ClusterResilienceArgs = {
  namespace?: InputMaybe<Scalars['String']['input']>;
  topologyKey?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterSchedulerAgreementArgs = {
  last?: InputMaybe<Scalars['Int']['input']>;
  since?: InputMaybe<At>;
};


export type ClusterSearchArgs = {
  allKinds?: InputMaybe<Scalars['Boolean']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  since?: InputMaybe<At>;
  text: Scalars['String']['input'];
};


export type ClusterSpreadArgs = {
  of: PodGroup;
  topologyKey?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterSpreadHistoryArgs = {
  of: PodGroup;
  since?: InputMaybe<At>;
  topologyKey?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterWhatIfArgs = {
  steps: ReadonlyArray<Step>;
};


export type ClusterWorkloadArgs = {
  name: Scalars['String']['input'];
  namespace: Scalars['String']['input'];
};


export type ClusterWorkloadsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
};

export type ClusterMap = {
  readonly health: ReadonlyArray<HealthCount>;
  readonly nodes: ReadonlyArray<MapNode>;
  readonly podCount: Scalars['Int']['output'];
  readonly unplaced: MapPods;
};

export type ClusterState = {
  readonly balance: Balance;
  readonly node?: Maybe<Node>;
  readonly nodes: NodePage;
  readonly placement: Placement;
  readonly pod?: Maybe<Pod>;
  readonly pods: PodPage;
  readonly spread: Spread;
  readonly workload?: Maybe<Workload>;
  readonly workloads: WorkloadPage;
};


export type ClusterStateBalanceArgs = {
  basis?: InputMaybe<Basis>;
};


export type ClusterStateNodeArgs = {
  name: Scalars['String']['input'];
};


export type ClusterStateNodesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterStatePlacementArgs = {
  manifest?: InputMaybe<Scalars['JSON']['input']>;
  pod?: InputMaybe<PodName>;
};


export type ClusterStatePodArgs = {
  name: Scalars['String']['input'];
  namespace: Scalars['String']['input'];
};


export type ClusterStatePodsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  health?: InputMaybe<ReadonlyArray<PodHealth>>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  node?: InputMaybe<Scalars['String']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterStateSpreadArgs = {
  of: PodGroup;
  topologyKey?: InputMaybe<Scalars['String']['input']>;
};


export type ClusterStateWorkloadArgs = {
  name: Scalars['String']['input'];
  namespace: Scalars['String']['input'];
};


export type ClusterStateWorkloadsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
};

export type Concentration = {
  readonly domain: Scalars['String']['output'];
  readonly evidence: ReadonlyArray<Evidence>;
  readonly from: Scalars['DateTime']['output'];
  readonly to?: Maybe<Scalars['DateTime']['output']>;
};

export type ConsolidationOptions = {
  readonly downtime?: InputMaybe<Scalars['Boolean']['input']>;
  readonly localData?: InputMaybe<Scalars['Boolean']['input']>;
  readonly loseWork?: InputMaybe<Scalars['Boolean']['input']>;
  readonly maxLoad?: InputMaybe<Scalars['Float']['input']>;
  readonly ownerless?: InputMaybe<Scalars['Boolean']['input']>;
  readonly selector?: InputMaybe<Scalars['String']['input']>;
  readonly survive?: InputMaybe<Scalars['String']['input']>;
};

export type Coverage = {
  readonly clockWarning?: Maybe<Scalars['String']['output']>;
  readonly from: Scalars['DateTime']['output'];
  readonly gaps: ReadonlyArray<Gap>;
  readonly kinds: ReadonlyArray<Scalars['String']['output']>;
  readonly namespaces?: Maybe<ReadonlyArray<Scalars['String']['output']>>;
  readonly omissions: ReadonlyArray<Omission>;
  readonly to: Scalars['DateTime']['output'];
};

export type Diagnosis = {
  readonly cascades: ReadonlyArray<CascadePart>;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly chain: ReadonlyArray<Evidence>;
  readonly checked: ReadonlyArray<Scalars['String']['output']>;
  readonly findings: ReadonlyArray<Finding>;
  readonly recentEdits: ReadonlyArray<Edit>;
  readonly remedy?: Maybe<Scalars['String']['output']>;
  readonly since?: Maybe<Scalars['DateTime']['output']>;
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
  readonly suspects: ReadonlyArray<Suspect>;
  readonly verdict: Verdict;
  readonly workload?: Maybe<Workload>;
};


export type DiagnosisCascadesArgs = {
  since?: InputMaybe<At>;
};


export type DiagnosisFindingsArgs = {
  since?: InputMaybe<At>;
};

export type DiagnosisPage = {
  readonly items: ReadonlyArray<Diagnosis>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};

export type Disagreement = {
  readonly nodeName: Scalars['String']['output'];
  readonly plugin: Scalars['String']['output'];
  readonly pod: Pod;
  readonly sequence: Scalars['SafeInt']['output'];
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

export type Domain = {
  readonly eligible: Scalars['Boolean']['output'];
  readonly name: Scalars['String']['output'];
  readonly pods: Scalars['Int']['output'];
  readonly ready: Scalars['Int']['output'];
};

export type DrainOptions = {
  readonly comeBack?: InputMaybe<Scalars['Boolean']['input']>;
  readonly downtime?: InputMaybe<Scalars['Boolean']['input']>;
  readonly localData?: InputMaybe<Scalars['Boolean']['input']>;
  readonly loseWork?: InputMaybe<Scalars['Boolean']['input']>;
  readonly maxUnavailable?: InputMaybe<Scalars['Int']['input']>;
  readonly newNodes?: InputMaybe<ReadonlyArray<NewNode>>;
  readonly ownerless?: InputMaybe<Scalars['Boolean']['input']>;
};

export type Edit = {
  readonly actor?: Maybe<Scalars['String']['output']>;
  readonly fields: ReadonlyArray<FieldChange>;
  readonly sequence: Scalars['SafeInt']['output'];
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
  readonly time: Scalars['DateTime']['output'];
  readonly type: ChangeType;
  readonly user?: Maybe<Scalars['String']['output']>;
};

export type EditPage = {
  readonly items: ReadonlyArray<Edit>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};

export type Eviction = {
  readonly cause: DisruptionCause;
  readonly causedBy?: Maybe<Eviction>;
  readonly depth: Scalars['Int']['output'];
  readonly memoryBytes?: Maybe<Scalars['SafeInt']['output']>;
  readonly message?: Maybe<Scalars['String']['output']>;
  readonly needless?: Maybe<Scalars['Boolean']['output']>;
  readonly nodeName: Scalars['String']['output'];
  readonly pod: Pod;
  readonly recoveredAt?: Maybe<Scalars['DateTime']['output']>;
  readonly replacement?: Maybe<Pod>;
  readonly sequence: Scalars['SafeInt']['output'];
  readonly time: Scalars['DateTime']['output'];
};

export type EvictionCascade = {
  readonly cause: DisruptionCause;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly culprit?: Maybe<Pod>;
  readonly depth: Scalars['Int']['output'];
  readonly endedAt?: Maybe<Scalars['DateTime']['output']>;
  readonly evictions: ReadonlyArray<Eviction>;
  readonly evidence: ReadonlyArray<Evidence>;
  readonly id: Scalars['ID']['output'];
  readonly nodeNames: ReadonlyArray<Scalars['String']['output']>;
  readonly outages: ReadonlyArray<Outage>;
  readonly rejectedAdmissions: Scalars['Int']['output'];
  readonly startedAt: Scalars['DateTime']['output'];
  readonly summary: Scalars['String']['output'];
};

export type Evidence = {
  readonly sequence: Scalars['SafeInt']['output'];
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
  readonly time: Scalars['DateTime']['output'];
};

export type Exposure = {
  readonly alreadyLost: Scalars['Boolean']['output'];
  readonly belowBudget: Scalars['Boolean']['output'];
  readonly domain: Scalars['String']['output'];
  readonly obstacle?: Maybe<Scalars['String']['output']>;
  readonly readyAfter: Scalars['Int']['output'];
  readonly readyBefore: Scalars['Int']['output'];
  readonly recovers: Recovery;
  readonly workload: Workload;
};

export type FieldChange = {
  readonly from?: Maybe<Scalars['JSON']['output']>;
  readonly hidden: Scalars['Boolean']['output'];
  readonly path: Scalars['String']['output'];
  readonly to?: Maybe<Scalars['JSON']['output']>;
};

export type Finding = {
  readonly affected: ReadonlyArray<Ref>;
  readonly cause?: Maybe<FindingCause>;
  readonly causedBy?: Maybe<Finding>;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly evidence: ReadonlyArray<Evidence>;
  readonly id: Scalars['ID']['output'];
  readonly kind: FindingKind;
  readonly openedAt: Scalars['DateTime']['output'];
  readonly related: ReadonlyArray<Ref>;
  readonly remedy?: Maybe<Scalars['String']['output']>;
  readonly resolvedAt?: Maybe<Scalars['DateTime']['output']>;
  readonly sequence: Scalars['SafeInt']['output'];
  readonly severity: Severity;
  readonly since: Scalars['DateTime']['output'];
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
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

export type FindingPage = {
  readonly items: ReadonlyArray<Finding>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};

export type Frame = {
  readonly change: Change;
  readonly cluster: Cluster;
};

export type Gap = {
  readonly from: Scalars['DateTime']['output'];
  readonly kinds: ReadonlyArray<Scalars['String']['output']>;
  readonly minor: Scalars['Boolean']['output'];
  readonly reason: Scalars['String']['output'];
  readonly to?: Maybe<Scalars['DateTime']['output']>;
};

export type Growth = {
  readonly evictionThreshold?: InputMaybe<Scalars['String']['input']>;
  readonly memory: Scalars['String']['input'];
  readonly pod: PodName;
};

export type HealthCount = {
  readonly count: Scalars['Int']['output'];
  readonly health: PodHealth;
};

export type MapNode = {
  readonly hostname?: Maybe<Scalars['String']['output']>;
  readonly name: Scalars['String']['output'];
  readonly pods: MapPods;
  readonly pressures: ReadonlyArray<Scalars['String']['output']>;
  readonly ready: Scalars['Boolean']['output'];
  readonly schedulable: Scalars['Boolean']['output'];
  readonly silent: Scalars['Boolean']['output'];
  readonly utilization?: Maybe<Utilization>;
  readonly zone?: Maybe<Scalars['String']['output']>;
};


export type MapNodeUtilizationArgs = {
  basis?: InputMaybe<Basis>;
};

export type MapPods = {
  readonly countIn: Scalars['Int']['output'];
  readonly health: ReadonlyArray<HealthCount>;
  readonly rows?: Maybe<Scalars['JSON']['output']>;
};


export type MapPodsCountInArgs = {
  namespace: Scalars['String']['input'];
  workload?: InputMaybe<Scalars['String']['input']>;
};


export type MapPodsRowsArgs = {
  mostPods?: InputMaybe<Scalars['Int']['input']>;
};

export type Move = {
  readonly alternatives: ReadonlyArray<Scalars['String']['output']>;
  readonly certain: Scalars['Boolean']['output'];
  readonly from?: Maybe<Scalars['String']['output']>;
  readonly pod: Pod;
  readonly reason: Scalars['String']['output'];
  readonly to?: Maybe<Scalars['String']['output']>;
};

export type NewNode = {
  readonly labels?: InputMaybe<Scalars['JSON']['input']>;
  readonly like: Scalars['String']['input'];
  readonly name: Scalars['String']['input'];
};

export type Node = {
  readonly allocatable: Resources;
  readonly deletedAt?: Maybe<Scalars['DateTime']['output']>;
  readonly evictionOrder: ReadonlyArray<Pod>;
  readonly history: ReadonlyArray<NodeSample>;
  readonly labels: Scalars['JSON']['output'];
  readonly manifest: Scalars['JSON']['output'];
  readonly name: Scalars['String']['output'];
  readonly pods: PodPage;
  readonly pressures: ReadonlyArray<Scalars['String']['output']>;
  readonly ready: Scalars['Boolean']['output'];
  readonly requested: Resources;
  readonly schedulable: Scalars['Boolean']['output'];
  readonly silent: Scalars['Boolean']['output'];
  readonly taints: ReadonlyArray<Taint>;
  readonly usage?: Maybe<Resources>;
  readonly utilization?: Maybe<Utilization>;
  readonly zone?: Maybe<Scalars['String']['output']>;
};


export type NodeHistoryArgs = {
  since?: InputMaybe<At>;
};


export type NodePodsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type NodeUtilizationArgs = {
  basis?: InputMaybe<Basis>;
};

export type NodePage = {
  readonly items: ReadonlyArray<Node>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};

export type NodeSample = {
  readonly pods: Scalars['Int']['output'];
  readonly pressures: ReadonlyArray<Scalars['String']['output']>;
  readonly ready: Scalars['Boolean']['output'];
  readonly requested: Resources;
  readonly schedulable: Scalars['Boolean']['output'];
  readonly sequence: Scalars['SafeInt']['output'];
  readonly taints: ReadonlyArray<Taint>;
  readonly time: Scalars['DateTime']['output'];
  readonly usage?: Maybe<Resources>;
};

export type Obstacle = {
  readonly reason: Scalars['String']['output'];
  readonly subject: Ref;
};

export type Omission = {
  readonly kind: Scalars['String']['output'];
  readonly reason: Scalars['String']['output'];
};

export type Outage = {
  readonly cause: SpreadCause;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly evidence: ReadonlyArray<Evidence>;
  readonly from: Scalars['DateTime']['output'];
  readonly phases?: Maybe<OutagePhases>;
  readonly seconds: Scalars['Float']['output'];
  readonly subject: Ref;
  readonly summary: Scalars['String']['output'];
  readonly to?: Maybe<Scalars['DateTime']['output']>;
};

export type OutagePhases = {
  readonly startingSeconds: Scalars['Float']['output'];
  readonly uncreatedSeconds: Scalars['Float']['output'];
  readonly unscheduledSeconds: Scalars['Float']['output'];
};

export type PageInfo = {
  readonly endCursor?: Maybe<Scalars['String']['output']>;
  readonly hasNextPage: Scalars['Boolean']['output'];
};

export type Placement = {
  readonly best: ReadonlyArray<Scalars['String']['output']>;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly feasible: ReadonlyArray<ScoredNode>;
  readonly message?: Maybe<Scalars['String']['output']>;
  readonly preemption?: Maybe<Preemption>;
  readonly rejected: ReadonlyArray<RejectedNode>;
};

export type Plan = {
  readonly actions: ReadonlyArray<Action>;
  readonly after: SimulatedCluster;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly downtime: ReadonlyArray<Obstacle>;
  readonly emptied: ReadonlyArray<Scalars['String']['output']>;
  readonly lostWork: ReadonlyArray<Obstacle>;
  readonly moves: ReadonlyArray<Move>;
  readonly unresolved: ReadonlyArray<Obstacle>;
};

export type PluginScore = {
  readonly plugin: Scalars['String']['output'];
  readonly score: Scalars['Int']['output'];
};

export type Pod = {
  readonly createdAt?: Maybe<Scalars['DateTime']['output']>;
  readonly deletedAt?: Maybe<Scalars['DateTime']['output']>;
  readonly evidence: ReadonlyArray<Evidence>;
  readonly health: PodHealth;
  readonly labels: Scalars['JSON']['output'];
  readonly manifest: Scalars['JSON']['output'];
  readonly name: Scalars['String']['output'];
  readonly namespace: Scalars['String']['output'];
  readonly node?: Maybe<Node>;
  readonly nodeName?: Maybe<Scalars['String']['output']>;
  readonly phase: Scalars['String']['output'];
  readonly priority: Scalars['Int']['output'];
  readonly qosClass: Scalars['String']['output'];
  readonly ready: Scalars['Boolean']['output'];
  readonly replacedBy?: Maybe<Pod>;
  readonly replaces?: Maybe<Pod>;
  readonly requests: Resources;
  readonly restarts: Scalars['Int']['output'];
  readonly status: Scalars['String']['output'];
  readonly terminating: Scalars['Boolean']['output'];
  readonly timeline: ChangePage;
  readonly uid: Scalars['ID']['output'];
  readonly usage?: Maybe<Resources>;
  readonly workload?: Maybe<Workload>;
};


export type PodTimelineArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
};

export type PodGroup = {
  readonly namespace: Scalars['String']['input'];
  readonly selector?: InputMaybe<Scalars['String']['input']>;
  readonly service?: InputMaybe<Scalars['String']['input']>;
  readonly workload?: InputMaybe<Scalars['String']['input']>;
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
  readonly name: Scalars['String']['input'];
  readonly namespace: Scalars['String']['input'];
};

export type PodPage = {
  readonly items: ReadonlyArray<Pod>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};

export type Preemption = {
  readonly nodeName: Scalars['String']['output'];
  readonly victims: ReadonlyArray<Pod>;
};

export type Query = {
  readonly cluster: Cluster;
  readonly clusters: ReadonlyArray<Cluster>;
  readonly now: Scalars['DateTime']['output'];
  readonly viewer: Viewer;
};


export type QueryClusterArgs = {
  at?: InputMaybe<At>;
  name?: InputMaybe<Scalars['String']['input']>;
};

export type Reach =
  | 'CLUSTER'
  | 'NAMESPACE';

export type RebalanceGoal =
  | 'LOAD'
  | 'PREFERENCES'
  | 'RULES'
  | 'SPREAD';

export type RebalanceOptions = {
  readonly basis?: InputMaybe<Basis>;
  readonly downtime?: InputMaybe<Scalars['Boolean']['input']>;
  readonly goals?: InputMaybe<ReadonlyArray<RebalanceGoal>>;
  readonly localData?: InputMaybe<Scalars['Boolean']['input']>;
  readonly maxLoad?: InputMaybe<Scalars['Float']['input']>;
  readonly maxMoves?: InputMaybe<Scalars['Int']['input']>;
  readonly namespace?: InputMaybe<Scalars['String']['input']>;
};

export type Recovery =
  | 'NEEDS_CAPACITY'
  | 'NEVER'
  | 'YES';

export type Ref = {
  readonly group?: Maybe<Scalars['String']['output']>;
  readonly kind: Scalars['String']['output'];
  readonly name: Scalars['String']['output'];
  readonly namespace?: Maybe<Scalars['String']['output']>;
};

export type RejectedNode = {
  readonly name: Scalars['String']['output'];
  readonly plugin: Scalars['String']['output'];
  readonly reason: Scalars['String']['output'];
};

export type Resources = {
  readonly cpuMillis: Scalars['SafeInt']['output'];
  readonly memoryBytes: Scalars['SafeInt']['output'];
};

export type RolloutResult = {
  readonly complete: Scalars['Boolean']['output'];
  readonly outdated: Scalars['Int']['output'];
  readonly ready: Scalars['Int']['output'];
  readonly summary: Scalars['String']['output'];
  readonly wanted: Scalars['Int']['output'];
  readonly workload: Ref;
};

export type Scale = {
  readonly namespace: Scalars['String']['input'];
  readonly replicas: Scalars['Int']['input'];
  readonly workload: Scalars['String']['input'];
};

export type ScoredNode = {
  readonly name: Scalars['String']['output'];
  readonly scores: ReadonlyArray<PluginScore>;
  readonly total: Scalars['Int']['output'];
};

export type SearchHit = {
  readonly deleted: Scalars['Boolean']['output'];
  readonly subject: Ref;
};

export type Severity =
  | 'CRITICAL'
  | 'INFO'
  | 'WARNING';

export type SimulatedCluster = ClusterState & {
  readonly balance: Balance;
  readonly map: ClusterMap;
  readonly node?: Maybe<Node>;
  readonly nodes: NodePage;
  readonly placement: Placement;
  readonly pod?: Maybe<Pod>;
  readonly pods: PodPage;
  readonly spread: Spread;
  readonly workload?: Maybe<Workload>;
  readonly workloads: WorkloadPage;
};


export type SimulatedClusterBalanceArgs = {
  basis?: InputMaybe<Basis>;
};


export type SimulatedClusterNodeArgs = {
  name: Scalars['String']['input'];
};


export type SimulatedClusterNodesArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type SimulatedClusterPlacementArgs = {
  manifest?: InputMaybe<Scalars['JSON']['input']>;
  pod?: InputMaybe<PodName>;
};


export type SimulatedClusterPodArgs = {
  name: Scalars['String']['input'];
  namespace: Scalars['String']['input'];
};


export type SimulatedClusterPodsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  health?: InputMaybe<ReadonlyArray<PodHealth>>;
  namespace?: InputMaybe<Scalars['String']['input']>;
  node?: InputMaybe<Scalars['String']['input']>;
  selector?: InputMaybe<Scalars['String']['input']>;
};


export type SimulatedClusterSpreadArgs = {
  of: PodGroup;
  topologyKey?: InputMaybe<Scalars['String']['input']>;
};


export type SimulatedClusterWorkloadArgs = {
  name: Scalars['String']['input'];
  namespace: Scalars['String']['input'];
};


export type SimulatedClusterWorkloadsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
  namespace?: InputMaybe<Scalars['String']['input']>;
};

export type Simulation = {
  readonly after: SimulatedCluster;
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly steps: ReadonlyArray<StepResult>;
};

export type Spread = {
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly domains: ReadonlyArray<Domain>;
  readonly maxShare: Scalars['Float']['output'];
  readonly occupiedDomains: Scalars['Int']['output'];
  readonly pods: Scalars['Int']['output'];
  readonly podsOutsideDomains: Scalars['Int']['output'];
  readonly ready: Scalars['Int']['output'];
  readonly skew: Scalars['Int']['output'];
  readonly topologyKey: Scalars['String']['output'];
};


export type SpreadDomainsArgs = {
  empty?: InputMaybe<ReadonlyArray<Scalars['String']['input']>>;
};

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

export type SpreadHistory = {
  readonly caveats: ReadonlyArray<Scalars['String']['output']>;
  readonly concentrations: ReadonlyArray<Concentration>;
  readonly outages: ReadonlyArray<Outage>;
  readonly points: ReadonlyArray<SpreadPoint>;
};


export type SpreadHistoryPointsArgs = {
  afterSequence?: InputMaybe<Scalars['SafeInt']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
};

export type SpreadPoint = {
  readonly cause: SpreadCause;
  readonly sequence: Scalars['SafeInt']['output'];
  readonly spread: Spread;
  readonly summary: Scalars['String']['output'];
  readonly time: Scalars['DateTime']['output'];
};

export type Step =
  { readonly addNode: NewNode; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply: Scalars['JSON']['input']; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon: Scalars['String']['input']; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain: Scalars['String']['input']; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict: PodName; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete: PodName; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain: Scalars['String']['input']; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow: Growth; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes: Scalars['String']['input']; readonly removeNode?: never; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode: Scalars['String']['input']; readonly scale?: never; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale: Scale; readonly uncordon?: never; }
  |  { readonly addNode?: never; readonly apply?: never; readonly cordon?: never; readonly drain?: never; readonly evict?: never; readonly forceDelete?: never; readonly forceDrain?: never; readonly grow?: never; readonly loseNodes?: never; readonly removeNode?: never; readonly scale?: never; readonly uncordon: Scalars['String']['input']; };

export type StepResult = {
  readonly after: SimulatedCluster;
  readonly blocked: ReadonlyArray<Obstacle>;
  readonly lostWork: ReadonlyArray<Obstacle>;
  readonly moves: ReadonlyArray<Move>;
  readonly outages: ReadonlyArray<Ref>;
  readonly rollouts: ReadonlyArray<RolloutResult>;
  readonly summary: Scalars['String']['output'];
  readonly unschedulable: ReadonlyArray<Move>;
};

export type Subscription = {
  readonly changes: Change;
  readonly findings: Finding;
  readonly replay: Frame;
};


export type SubscriptionChangesArgs = {
  after?: InputMaybe<Scalars['SafeInt']['input']>;
  cluster?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ChangeFilter>;
};


export type SubscriptionFindingsArgs = {
  after?: InputMaybe<Scalars['SafeInt']['input']>;
  cluster?: InputMaybe<Scalars['String']['input']>;
  minSeverity?: InputMaybe<Severity>;
};


export type SubscriptionReplayArgs = {
  cluster?: InputMaybe<Scalars['String']['input']>;
  filter?: InputMaybe<ChangeFilter>;
  from: At;
  speed?: InputMaybe<Scalars['Float']['input']>;
  to?: InputMaybe<At>;
};

export type Suspect = {
  readonly edit: Edit;
  readonly reason: Scalars['String']['output'];
};

export type Taint = {
  readonly effect: Scalars['String']['output'];
  readonly key: Scalars['String']['output'];
  readonly value?: Maybe<Scalars['String']['output']>;
};

export type Utilization = {
  readonly cpu: Scalars['Float']['output'];
  readonly memory: Scalars['Float']['output'];
  readonly pods: Scalars['Float']['output'];
};

export type Verdict =
  | 'CHANGING'
  | 'FAILING'
  | 'GONE'
  | 'HEALTHY'
  | 'IDLE'
  | 'UNKNOWN';

export type Viewer = {
  readonly clusters: ReadonlyArray<ViewerCluster>;
  readonly name?: Maybe<Scalars['String']['output']>;
};

export type ViewerCluster = {
  readonly name: Scalars['String']['output'];
  readonly namespaces?: Maybe<ReadonlyArray<Scalars['String']['output']>>;
};

export type Workload = {
  readonly desired?: Maybe<Scalars['Int']['output']>;
  readonly findings: ReadonlyArray<Finding>;
  readonly group?: Maybe<Scalars['String']['output']>;
  readonly kind: Scalars['String']['output'];
  readonly name: Scalars['String']['output'];
  readonly namespace: Scalars['String']['output'];
  readonly outages: ReadonlyArray<Outage>;
  readonly pods: PodPage;
  readonly ready: Scalars['Int']['output'];
  readonly spread: Spread;
};


export type WorkloadFindingsArgs = {
  since?: InputMaybe<At>;
};


export type WorkloadOutagesArgs = {
  since?: InputMaybe<At>;
};


export type WorkloadPodsArgs = {
  after?: InputMaybe<Scalars['String']['input']>;
  first?: InputMaybe<Scalars['Int']['input']>;
};


export type WorkloadSpreadArgs = {
  topologyKey?: InputMaybe<Scalars['String']['input']>;
};

export type WorkloadPage = {
  readonly items: ReadonlyArray<Workload>;
  readonly pageInfo: PageInfo;
  readonly totalCount: Scalars['Int']['output'];
};



export type ResolverTypeWrapper<T> = Promise<T> | T;


export type ResolverWithResolve<TResult, TParent, TContext, TArgs> = {
  resolve: ResolverFn<TResult, TParent, TContext, TArgs>;
};
export type Resolver<TResult, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> = ResolverFn<TResult, TParent, TContext, TArgs> | ResolverWithResolve<TResult, TParent, TContext, TArgs>;

export type ResolverFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => Promise<TResult> | TResult;

export type SubscriptionSubscribeFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => AsyncIterable<TResult> | Promise<AsyncIterable<TResult>>;

export type SubscriptionResolveFn<TResult, TParent, TContext, TArgs> = (
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => TResult | Promise<TResult>;

export interface SubscriptionSubscriberObject<TResult, TKey extends string, TParent, TContext, TArgs> {
  subscribe: SubscriptionSubscribeFn<{ [key in TKey]: TResult }, TParent, TContext, TArgs>;
  resolve?: SubscriptionResolveFn<TResult, { [key in TKey]: TResult }, TContext, TArgs>;
}

export interface SubscriptionResolverObject<TResult, TParent, TContext, TArgs> {
  subscribe: SubscriptionSubscribeFn<any, TParent, TContext, TArgs>;
  resolve: SubscriptionResolveFn<TResult, any, TContext, TArgs>;
}

export type SubscriptionObject<TResult, TKey extends string, TParent, TContext, TArgs> =
  | SubscriptionSubscriberObject<TResult, TKey, TParent, TContext, TArgs>
  | SubscriptionResolverObject<TResult, TParent, TContext, TArgs>;

export type SubscriptionResolver<TResult, TKey extends string, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> =
  | ((...args: any[]) => SubscriptionObject<TResult, TKey, TParent, TContext, TArgs>)
  | SubscriptionObject<TResult, TKey, TParent, TContext, TArgs>;

export type TypeResolveFn<TTypes, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>> = (
  parent: TParent,
  context: TContext,
  info: GraphQLResolveInfo
) => Maybe<TTypes> | Promise<Maybe<TTypes>>;

export type IsTypeOfResolverFn<T = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>> = (obj: T, context: TContext, info: GraphQLResolveInfo) => boolean | Promise<boolean>;

export type NextResolverFn<T> = () => Promise<T>;

export type DirectiveResolverFn<TResult = Record<PropertyKey, never>, TParent = Record<PropertyKey, never>, TContext = Record<PropertyKey, never>, TArgs = Record<PropertyKey, never>> = (
  next: NextResolverFn<TResult>,
  parent: TParent,
  args: TArgs,
  context: TContext,
  info: GraphQLResolveInfo
) => TResult | Promise<TResult>;




/** Mapping of interface types */
export type ResolversInterfaceTypes<_RefType extends Record<string, unknown>> = {
  ClusterState:
    | ( ClusterParent )
    | ( SimulatedClusterParent )
  ;
};

/** Mapping between all available schema types and the resolvers types */
export type ResolversTypes = {
  Action: ResolverTypeWrapper<ActionParent>;
  ActionKind: ActionKind;
  Agreement: ResolverTypeWrapper<AgreementParent>;
  At: At;
  Balance: ResolverTypeWrapper<Balance>;
  Basis: Basis;
  Boolean: ResolverTypeWrapper<Scalars['Boolean']['output']>;
  CascadePage: ResolverTypeWrapper<Omit<CascadePage, 'items'> & { items: ReadonlyArray<ResolversTypes['EvictionCascade']> }>;
  CascadePart: ResolverTypeWrapper<CascadePartParent>;
  Change: ResolverTypeWrapper<ChangeParent>;
  ChangeFilter: ChangeFilter;
  ChangePage: ResolverTypeWrapper<Omit<ChangePage, 'items'> & { items: ReadonlyArray<ResolversTypes['Change']> }>;
  ChangeType: ChangeType;
  Cluster: ResolverTypeWrapper<ClusterParent>;
  ClusterMap: ResolverTypeWrapper<ClusterMapParent>;
  ClusterState: ResolverTypeWrapper<ResolversInterfaceTypes<ResolversTypes>['ClusterState']>;
  Concentration: ResolverTypeWrapper<ConcentrationParent>;
  ConsolidationOptions: ConsolidationOptions;
  Coverage: ResolverTypeWrapper<CoverageParent>;
  DateTime: ResolverTypeWrapper<Scalars['DateTime']['output']>;
  Diagnosis: ResolverTypeWrapper<DiagnosisParent>;
  DiagnosisPage: ResolverTypeWrapper<Omit<DiagnosisPage, 'items'> & { items: ReadonlyArray<ResolversTypes['Diagnosis']> }>;
  Disagreement: ResolverTypeWrapper<DisagreementParent>;
  DisruptionCause: DisruptionCause;
  Domain: ResolverTypeWrapper<Domain>;
  DrainOptions: DrainOptions;
  Edit: ResolverTypeWrapper<EditParent>;
  EditPage: ResolverTypeWrapper<Omit<EditPage, 'items'> & { items: ReadonlyArray<ResolversTypes['Edit']> }>;
  Eviction: ResolverTypeWrapper<EvictionParent>;
  EvictionCascade: ResolverTypeWrapper<EvictionCascadeParent>;
  Evidence: ResolverTypeWrapper<EvidenceParent>;
  Exposure: ResolverTypeWrapper<ExposureParent>;
  FieldChange: ResolverTypeWrapper<FieldChangeParent>;
  Finding: ResolverTypeWrapper<FindingParent>;
  FindingCause: FindingCause;
  FindingKind: FindingKind;
  FindingPage: ResolverTypeWrapper<Omit<FindingPage, 'items'> & { items: ReadonlyArray<ResolversTypes['Finding']> }>;
  Float: ResolverTypeWrapper<Scalars['Float']['output']>;
  Frame: ResolverTypeWrapper<FrameParent>;
  Gap: ResolverTypeWrapper<GapParent>;
  Growth: Growth;
  HealthCount: ResolverTypeWrapper<HealthCount>;
  ID: ResolverTypeWrapper<Scalars['ID']['output']>;
  Int: ResolverTypeWrapper<Scalars['Int']['output']>;
  JSON: ResolverTypeWrapper<Scalars['JSON']['output']>;
  MapNode: ResolverTypeWrapper<MapNodeParent>;
  MapPods: ResolverTypeWrapper<MapPodsParent>;
  Move: ResolverTypeWrapper<MoveParent>;
  NewNode: NewNode;
  Node: ResolverTypeWrapper<NodeParent>;
  NodePage: ResolverTypeWrapper<Omit<NodePage, 'items'> & { items: ReadonlyArray<ResolversTypes['Node']> }>;
  NodeSample: ResolverTypeWrapper<NodeSampleParent>;
  Obstacle: ResolverTypeWrapper<Obstacle>;
  Omission: ResolverTypeWrapper<Omission>;
  Outage: ResolverTypeWrapper<OutageParent>;
  OutagePhases: ResolverTypeWrapper<OutagePhases>;
  PageInfo: ResolverTypeWrapper<PageInfo>;
  Placement: ResolverTypeWrapper<PlacementParent>;
  Plan: ResolverTypeWrapper<PlanParent>;
  PluginScore: ResolverTypeWrapper<PluginScore>;
  Pod: ResolverTypeWrapper<PodParent>;
  PodGroup: PodGroup;
  PodHealth: PodHealth;
  PodName: PodName;
  PodPage: ResolverTypeWrapper<Omit<PodPage, 'items'> & { items: ReadonlyArray<ResolversTypes['Pod']> }>;
  Preemption: ResolverTypeWrapper<PreemptionParent>;
  Query: ResolverTypeWrapper<Record<PropertyKey, never>>;
  Reach: Reach;
  RebalanceGoal: RebalanceGoal;
  RebalanceOptions: RebalanceOptions;
  Recovery: Recovery;
  Ref: ResolverTypeWrapper<Ref>;
  RejectedNode: ResolverTypeWrapper<RejectedNode>;
  Resources: ResolverTypeWrapper<Resources>;
  RolloutResult: ResolverTypeWrapper<RolloutResult>;
  SafeInt: ResolverTypeWrapper<Scalars['SafeInt']['output']>;
  Scale: Scale;
  ScoredNode: ResolverTypeWrapper<ScoredNode>;
  SearchHit: ResolverTypeWrapper<SearchHitParent>;
  Severity: Severity;
  SimulatedCluster: ResolverTypeWrapper<SimulatedClusterParent>;
  Simulation: ResolverTypeWrapper<SimulationParent>;
  Spread: ResolverTypeWrapper<Spread>;
  SpreadCause: SpreadCause;
  SpreadHistory: ResolverTypeWrapper<SpreadHistoryParent>;
  SpreadPoint: ResolverTypeWrapper<SpreadPointParent>;
  Step: Step;
  StepResult: ResolverTypeWrapper<StepResultParent>;
  String: ResolverTypeWrapper<Scalars['String']['output']>;
  Subscription: ResolverTypeWrapper<Record<PropertyKey, never>>;
  Suspect: ResolverTypeWrapper<SuspectParent>;
  Taint: ResolverTypeWrapper<Taint>;
  Utilization: ResolverTypeWrapper<Utilization>;
  Verdict: Verdict;
  Viewer: ResolverTypeWrapper<Viewer>;
  ViewerCluster: ResolverTypeWrapper<ViewerCluster>;
  Workload: ResolverTypeWrapper<WorkloadParent>;
  WorkloadPage: ResolverTypeWrapper<Omit<WorkloadPage, 'items'> & { items: ReadonlyArray<ResolversTypes['Workload']> }>;
};

/** Mapping between all available schema types and the resolvers parents */
export type ResolversParentTypes = {
  Action: ActionParent;
  Agreement: AgreementParent;
  At: At;
  Balance: Balance;
  Boolean: Scalars['Boolean']['output'];
  CascadePage: Omit<CascadePage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['EvictionCascade']> };
  CascadePart: CascadePartParent;
  Change: ChangeParent;
  ChangeFilter: ChangeFilter;
  ChangePage: Omit<ChangePage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Change']> };
  Cluster: ClusterParent;
  ClusterMap: ClusterMapParent;
  ClusterState: ResolversInterfaceTypes<ResolversParentTypes>['ClusterState'];
  Concentration: ConcentrationParent;
  ConsolidationOptions: ConsolidationOptions;
  Coverage: CoverageParent;
  DateTime: Scalars['DateTime']['output'];
  Diagnosis: DiagnosisParent;
  DiagnosisPage: Omit<DiagnosisPage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Diagnosis']> };
  Disagreement: DisagreementParent;
  Domain: Domain;
  DrainOptions: DrainOptions;
  Edit: EditParent;
  EditPage: Omit<EditPage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Edit']> };
  Eviction: EvictionParent;
  EvictionCascade: EvictionCascadeParent;
  Evidence: EvidenceParent;
  Exposure: ExposureParent;
  FieldChange: FieldChangeParent;
  Finding: FindingParent;
  FindingPage: Omit<FindingPage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Finding']> };
  Float: Scalars['Float']['output'];
  Frame: FrameParent;
  Gap: GapParent;
  Growth: Growth;
  HealthCount: HealthCount;
  ID: Scalars['ID']['output'];
  Int: Scalars['Int']['output'];
  JSON: Scalars['JSON']['output'];
  MapNode: MapNodeParent;
  MapPods: MapPodsParent;
  Move: MoveParent;
  NewNode: NewNode;
  Node: NodeParent;
  NodePage: Omit<NodePage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Node']> };
  NodeSample: NodeSampleParent;
  Obstacle: Obstacle;
  Omission: Omission;
  Outage: OutageParent;
  OutagePhases: OutagePhases;
  PageInfo: PageInfo;
  Placement: PlacementParent;
  Plan: PlanParent;
  PluginScore: PluginScore;
  Pod: PodParent;
  PodGroup: PodGroup;
  PodName: PodName;
  PodPage: Omit<PodPage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Pod']> };
  Preemption: PreemptionParent;
  Query: Record<PropertyKey, never>;
  RebalanceOptions: RebalanceOptions;
  Ref: Ref;
  RejectedNode: RejectedNode;
  Resources: Resources;
  RolloutResult: RolloutResult;
  SafeInt: Scalars['SafeInt']['output'];
  Scale: Scale;
  ScoredNode: ScoredNode;
  SearchHit: SearchHitParent;
  SimulatedCluster: SimulatedClusterParent;
  Simulation: SimulationParent;
  Spread: Spread;
  SpreadHistory: SpreadHistoryParent;
  SpreadPoint: SpreadPointParent;
  Step: Step;
  StepResult: StepResultParent;
  String: Scalars['String']['output'];
  Subscription: Record<PropertyKey, never>;
  Suspect: SuspectParent;
  Taint: Taint;
  Utilization: Utilization;
  Viewer: Viewer;
  ViewerCluster: ViewerCluster;
  Workload: WorkloadParent;
  WorkloadPage: Omit<WorkloadPage, 'items'> & { items: ReadonlyArray<ResolversParentTypes['Workload']> };
};

export type HeavyDirectiveArgs = { };

export type HeavyDirectiveResolver<Result, Parent, ContextType = Context, Args = HeavyDirectiveArgs> = DirectiveResolverFn<Result, Parent, ContextType, Args>;

export type ScopeDirectiveArgs = {
  of: Reach;
};

export type ScopeDirectiveResolver<Result, Parent, ContextType = Context, Args = ScopeDirectiveArgs> = DirectiveResolverFn<Result, Parent, ContextType, Args>;

export type ActionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Action'] = ResolversParentTypes['Action']> = {
  kind?: Resolver<ResolversTypes['ActionKind'], ParentType, ContextType>;
  move?: Resolver<Maybe<ResolversTypes['Move']>, ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  wave?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type AgreementResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Agreement'] = ResolversParentTypes['Agreement']> = {
  bindings?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  impossible?: Resolver<ReadonlyArray<ResolversTypes['Disagreement']>, ParentType, ContextType>;
  predicted?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type BalanceResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Balance'] = ResolversParentTypes['Balance']> = {
  maxLoad?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  meanLoad?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  minLoad?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  standardDeviation?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
};

export type CascadePageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['CascadePage'] = ResolversParentTypes['CascadePage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['EvictionCascade']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type CascadePartResolvers<ContextType = Context, ParentType extends ResolversParentTypes['CascadePart'] = ResolversParentTypes['CascadePart']> = {
  cascade?: Resolver<ResolversTypes['EvictionCascade'], ParentType, ContextType>;
  culprit?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
};

export type ChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Change'] = ResolversParentTypes['Change']> = {
  actor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  inferred?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  listed?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  object?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  patch?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  type?: Resolver<ResolversTypes['ChangeType'], ParentType, ContextType>;
};

export type ChangePageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ChangePage'] = ResolversParentTypes['ChangePage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Change']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
};

export type ClusterResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Cluster'] = ResolversParentTypes['Cluster']> = {
  activity?: Resolver<ReadonlyArray<ResolversTypes['Int']>, ParentType, ContextType, RequireFields<ClusterActivityArgs, 'buckets'>>;
  balance?: Resolver<ResolversTypes['Balance'], ParentType, ContextType, RequireFields<ClusterBalanceArgs, 'basis'>>;
  blindSpots?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType, Partial<ClusterBlindSpotsArgs>>;
  changes?: Resolver<ResolversTypes['ChangePage'], ParentType, ContextType, RequireFields<ClusterChangesArgs, 'first' | 'newestFirst'>>;
  consolidationPlan?: Resolver<ResolversTypes['Plan'], ParentType, ContextType, Partial<ClusterConsolidationPlanArgs>>;
  coverage?: Resolver<ResolversTypes['Coverage'], ParentType, ContextType>;
  diagnoses?: Resolver<ResolversTypes['DiagnosisPage'], ParentType, ContextType, RequireFields<ClusterDiagnosesArgs, 'first' | 'namespace'>>;
  diagnosis?: Resolver<ResolversTypes['Diagnosis'], ParentType, ContextType, RequireFields<ClusterDiagnosisArgs, 'kind' | 'name'>>;
  diff?: Resolver<ResolversTypes['ChangePage'], ParentType, ContextType, RequireFields<ClusterDiffArgs, 'first' | 'since'>>;
  down?: Resolver<ResolversTypes['DiagnosisPage'], ParentType, ContextType, RequireFields<ClusterDownArgs, 'first'>>;
  drainPlan?: Resolver<ResolversTypes['Plan'], ParentType, ContextType, Partial<ClusterDrainPlanArgs>>;
  edits?: Resolver<ResolversTypes['EditPage'], ParentType, ContextType, RequireFields<ClusterEditsArgs, 'first'>>;
  evictionCascade?: Resolver<Maybe<ResolversTypes['EvictionCascade']>, ParentType, ContextType, RequireFields<ClusterEvictionCascadeArgs, 'id'>>;
  evictionCascades?: Resolver<ResolversTypes['CascadePage'], ParentType, ContextType, RequireFields<ClusterEvictionCascadesArgs, 'first'>>;
  finding?: Resolver<Maybe<ResolversTypes['Finding']>, ParentType, ContextType, RequireFields<ClusterFindingArgs, 'id'>>;
  findings?: Resolver<ResolversTypes['FindingPage'], ParentType, ContextType, RequireFields<ClusterFindingsArgs, 'first' | 'minSeverity'>>;
  ignoredSchedulerPlugins?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  map?: Resolver<ResolversTypes['ClusterMap'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  namespaces?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  node?: Resolver<Maybe<ResolversTypes['Node']>, ParentType, ContextType, RequireFields<ClusterNodeArgs, 'name'>>;
  nodes?: Resolver<ResolversTypes['NodePage'], ParentType, ContextType, RequireFields<ClusterNodesArgs, 'first'>>;
  object?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType, RequireFields<ClusterObjectArgs, 'kind' | 'name'>>;
  pastNodes?: Resolver<ResolversTypes['NodePage'], ParentType, ContextType, RequireFields<ClusterPastNodesArgs, 'first'>>;
  pastPods?: Resolver<ResolversTypes['PodPage'], ParentType, ContextType, RequireFields<ClusterPastPodsArgs, 'first' | 'reversed'>>;
  placement?: Resolver<ResolversTypes['Placement'], ParentType, ContextType, Partial<ClusterPlacementArgs>>;
  pod?: Resolver<Maybe<ResolversTypes['Pod']>, ParentType, ContextType, RequireFields<ClusterPodArgs, 'name' | 'namespace'>>;
  pods?: Resolver<ResolversTypes['PodPage'], ParentType, ContextType, RequireFields<ClusterPodsArgs, 'first'>>;
  postmortem?: Resolver<ResolversTypes['String'], ParentType, ContextType, Partial<ClusterPostmortemArgs>>;
  rebalancePlan?: Resolver<ResolversTypes['Plan'], ParentType, ContextType, Partial<ClusterRebalancePlanArgs>>;
  resilience?: Resolver<ReadonlyArray<ResolversTypes['Exposure']>, ParentType, ContextType, RequireFields<ClusterResilienceArgs, 'topologyKey'>>;
  schedulerAgreement?: Resolver<ResolversTypes['Agreement'], ParentType, ContextType, RequireFields<ClusterSchedulerAgreementArgs, 'last'>>;
  search?: Resolver<ReadonlyArray<ResolversTypes['SearchHit']>, ParentType, ContextType, RequireFields<ClusterSearchArgs, 'allKinds' | 'first' | 'text'>>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  spread?: Resolver<ResolversTypes['Spread'], ParentType, ContextType, RequireFields<ClusterSpreadArgs, 'of' | 'topologyKey'>>;
  spreadHistory?: Resolver<ResolversTypes['SpreadHistory'], ParentType, ContextType, RequireFields<ClusterSpreadHistoryArgs, 'of' | 'topologyKey'>>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  whatIf?: Resolver<ResolversTypes['Simulation'], ParentType, ContextType, RequireFields<ClusterWhatIfArgs, 'steps'>>;
  workload?: Resolver<Maybe<ResolversTypes['Workload']>, ParentType, ContextType, RequireFields<ClusterWorkloadArgs, 'name' | 'namespace'>>;
  workloads?: Resolver<ResolversTypes['WorkloadPage'], ParentType, ContextType, RequireFields<ClusterWorkloadsArgs, 'first'>>;
  __isTypeOf?: IsTypeOfResolverFn<ParentType, ContextType>;
};

export type ClusterMapResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ClusterMap'] = ResolversParentTypes['ClusterMap']> = {
  health?: Resolver<ReadonlyArray<ResolversTypes['HealthCount']>, ParentType, ContextType>;
  nodes?: Resolver<ReadonlyArray<ResolversTypes['MapNode']>, ParentType, ContextType>;
  podCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  unplaced?: Resolver<ResolversTypes['MapPods'], ParentType, ContextType>;
};

export type ClusterStateResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ClusterState'] = ResolversParentTypes['ClusterState']> = {
  __resolveType: TypeResolveFn<'Cluster' | 'SimulatedCluster', ParentType, ContextType>;
};

export type ConcentrationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Concentration'] = ResolversParentTypes['Concentration']> = {
  domain?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  evidence?: Resolver<ReadonlyArray<ResolversTypes['Evidence']>, ParentType, ContextType>;
  from?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  to?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type CoverageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Coverage'] = ResolversParentTypes['Coverage']> = {
  clockWarning?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  from?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  gaps?: Resolver<ReadonlyArray<ResolversTypes['Gap']>, ParentType, ContextType>;
  kinds?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  namespaces?: Resolver<Maybe<ReadonlyArray<ResolversTypes['String']>>, ParentType, ContextType>;
  omissions?: Resolver<ReadonlyArray<ResolversTypes['Omission']>, ParentType, ContextType>;
  to?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export interface DateTimeScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['DateTime'], any> {
  name: 'DateTime';
}

export type DiagnosisResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Diagnosis'] = ResolversParentTypes['Diagnosis']> = {
  cascades?: Resolver<ReadonlyArray<ResolversTypes['CascadePart']>, ParentType, ContextType, Partial<DiagnosisCascadesArgs>>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  chain?: Resolver<ReadonlyArray<ResolversTypes['Evidence']>, ParentType, ContextType>;
  checked?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  findings?: Resolver<ReadonlyArray<ResolversTypes['Finding']>, ParentType, ContextType, Partial<DiagnosisFindingsArgs>>;
  recentEdits?: Resolver<ReadonlyArray<ResolversTypes['Edit']>, ParentType, ContextType>;
  remedy?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  since?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  suspects?: Resolver<ReadonlyArray<ResolversTypes['Suspect']>, ParentType, ContextType>;
  verdict?: Resolver<ResolversTypes['Verdict'], ParentType, ContextType>;
  workload?: Resolver<Maybe<ResolversTypes['Workload']>, ParentType, ContextType>;
};

export type DiagnosisPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['DiagnosisPage'] = ResolversParentTypes['DiagnosisPage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Diagnosis']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type DisagreementResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Disagreement'] = ResolversParentTypes['Disagreement']> = {
  nodeName?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  plugin?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  pod?: Resolver<ResolversTypes['Pod'], ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
};

export type DomainResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Domain'] = ResolversParentTypes['Domain']> = {
  eligible?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  pods?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type EditResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Edit'] = ResolversParentTypes['Edit']> = {
  actor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  fields?: Resolver<ReadonlyArray<ResolversTypes['FieldChange']>, ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  type?: Resolver<ResolversTypes['ChangeType'], ParentType, ContextType>;
  user?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type EditPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['EditPage'] = ResolversParentTypes['EditPage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Edit']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type EvictionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Eviction'] = ResolversParentTypes['Eviction']> = {
  cause?: Resolver<ResolversTypes['DisruptionCause'], ParentType, ContextType>;
  causedBy?: Resolver<Maybe<ResolversTypes['Eviction']>, ParentType, ContextType>;
  depth?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  memoryBytes?: Resolver<Maybe<ResolversTypes['SafeInt']>, ParentType, ContextType>;
  message?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  needless?: Resolver<Maybe<ResolversTypes['Boolean']>, ParentType, ContextType>;
  nodeName?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  pod?: Resolver<ResolversTypes['Pod'], ParentType, ContextType>;
  recoveredAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  replacement?: Resolver<Maybe<ResolversTypes['Pod']>, ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export type EvictionCascadeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['EvictionCascade'] = ResolversParentTypes['EvictionCascade']> = {
  cause?: Resolver<ResolversTypes['DisruptionCause'], ParentType, ContextType>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  culprit?: Resolver<Maybe<ResolversTypes['Pod']>, ParentType, ContextType>;
  depth?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  endedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  evictions?: Resolver<ReadonlyArray<ResolversTypes['Eviction']>, ParentType, ContextType>;
  evidence?: Resolver<ReadonlyArray<ResolversTypes['Evidence']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  nodeNames?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  outages?: Resolver<ReadonlyArray<ResolversTypes['Outage']>, ParentType, ContextType>;
  rejectedAdmissions?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  startedAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type EvidenceResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Evidence'] = ResolversParentTypes['Evidence']> = {
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export type ExposureResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Exposure'] = ResolversParentTypes['Exposure']> = {
  alreadyLost?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  belowBudget?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  domain?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  obstacle?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  readyAfter?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  readyBefore?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  recovers?: Resolver<ResolversTypes['Recovery'], ParentType, ContextType>;
  workload?: Resolver<ResolversTypes['Workload'], ParentType, ContextType>;
};

export type FieldChangeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['FieldChange'] = ResolversParentTypes['FieldChange']> = {
  from?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
  hidden?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  path?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  to?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType>;
};

export type FindingResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Finding'] = ResolversParentTypes['Finding']> = {
  affected?: Resolver<ReadonlyArray<ResolversTypes['Ref']>, ParentType, ContextType>;
  cause?: Resolver<Maybe<ResolversTypes['FindingCause']>, ParentType, ContextType>;
  causedBy?: Resolver<Maybe<ResolversTypes['Finding']>, ParentType, ContextType>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  evidence?: Resolver<ReadonlyArray<ResolversTypes['Evidence']>, ParentType, ContextType>;
  id?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['FindingKind'], ParentType, ContextType>;
  openedAt?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  related?: Resolver<ReadonlyArray<ResolversTypes['Ref']>, ParentType, ContextType>;
  remedy?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  resolvedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  severity?: Resolver<ResolversTypes['Severity'], ParentType, ContextType>;
  since?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type FindingPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['FindingPage'] = ResolversParentTypes['FindingPage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Finding']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type FrameResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Frame'] = ResolversParentTypes['Frame']> = {
  change?: Resolver<ResolversTypes['Change'], ParentType, ContextType>;
  cluster?: Resolver<ResolversTypes['Cluster'], ParentType, ContextType>;
};

export type GapResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Gap'] = ResolversParentTypes['Gap']> = {
  from?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  kinds?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  minor?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  reason?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  to?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type HealthCountResolvers<ContextType = Context, ParentType extends ResolversParentTypes['HealthCount'] = ResolversParentTypes['HealthCount']> = {
  count?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  health?: Resolver<ResolversTypes['PodHealth'], ParentType, ContextType>;
};

export interface JsonScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['JSON'], any> {
  name: 'JSON';
}

export type MapNodeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['MapNode'] = ResolversParentTypes['MapNode']> = {
  hostname?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  pods?: Resolver<ResolversTypes['MapPods'], ParentType, ContextType>;
  pressures?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  schedulable?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  silent?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  utilization?: Resolver<Maybe<ResolversTypes['Utilization']>, ParentType, ContextType, RequireFields<MapNodeUtilizationArgs, 'basis'>>;
  zone?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type MapPodsResolvers<ContextType = Context, ParentType extends ResolversParentTypes['MapPods'] = ResolversParentTypes['MapPods']> = {
  countIn?: Resolver<ResolversTypes['Int'], ParentType, ContextType, RequireFields<MapPodsCountInArgs, 'namespace'>>;
  health?: Resolver<ReadonlyArray<ResolversTypes['HealthCount']>, ParentType, ContextType>;
  rows?: Resolver<Maybe<ResolversTypes['JSON']>, ParentType, ContextType, RequireFields<MapPodsRowsArgs, 'mostPods'>>;
};

export type MoveResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Move'] = ResolversParentTypes['Move']> = {
  alternatives?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  certain?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  from?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  pod?: Resolver<ResolversTypes['Pod'], ParentType, ContextType>;
  reason?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  to?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type NodeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Node'] = ResolversParentTypes['Node']> = {
  allocatable?: Resolver<ResolversTypes['Resources'], ParentType, ContextType>;
  deletedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  evictionOrder?: Resolver<ReadonlyArray<ResolversTypes['Pod']>, ParentType, ContextType>;
  history?: Resolver<ReadonlyArray<ResolversTypes['NodeSample']>, ParentType, ContextType, Partial<NodeHistoryArgs>>;
  labels?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  manifest?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  pods?: Resolver<ResolversTypes['PodPage'], ParentType, ContextType, RequireFields<NodePodsArgs, 'first'>>;
  pressures?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  requested?: Resolver<ResolversTypes['Resources'], ParentType, ContextType>;
  schedulable?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  silent?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  taints?: Resolver<ReadonlyArray<ResolversTypes['Taint']>, ParentType, ContextType>;
  usage?: Resolver<Maybe<ResolversTypes['Resources']>, ParentType, ContextType>;
  utilization?: Resolver<Maybe<ResolversTypes['Utilization']>, ParentType, ContextType, RequireFields<NodeUtilizationArgs, 'basis'>>;
  zone?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type NodePageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['NodePage'] = ResolversParentTypes['NodePage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Node']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type NodeSampleResolvers<ContextType = Context, ParentType extends ResolversParentTypes['NodeSample'] = ResolversParentTypes['NodeSample']> = {
  pods?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  pressures?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  requested?: Resolver<ResolversTypes['Resources'], ParentType, ContextType>;
  schedulable?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  taints?: Resolver<ReadonlyArray<ResolversTypes['Taint']>, ParentType, ContextType>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  usage?: Resolver<Maybe<ResolversTypes['Resources']>, ParentType, ContextType>;
};

export type ObstacleResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Obstacle'] = ResolversParentTypes['Obstacle']> = {
  reason?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
};

export type OmissionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Omission'] = ResolversParentTypes['Omission']> = {
  kind?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  reason?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type OutageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Outage'] = ResolversParentTypes['Outage']> = {
  cause?: Resolver<ResolversTypes['SpreadCause'], ParentType, ContextType>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  evidence?: Resolver<ReadonlyArray<ResolversTypes['Evidence']>, ParentType, ContextType>;
  from?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  phases?: Resolver<Maybe<ResolversTypes['OutagePhases']>, ParentType, ContextType>;
  seconds?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  to?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
};

export type OutagePhasesResolvers<ContextType = Context, ParentType extends ResolversParentTypes['OutagePhases'] = ResolversParentTypes['OutagePhases']> = {
  startingSeconds?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  uncreatedSeconds?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  unscheduledSeconds?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
};

export type PageInfoResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PageInfo'] = ResolversParentTypes['PageInfo']> = {
  endCursor?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  hasNextPage?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
};

export type PlacementResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Placement'] = ResolversParentTypes['Placement']> = {
  best?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  feasible?: Resolver<ReadonlyArray<ResolversTypes['ScoredNode']>, ParentType, ContextType>;
  message?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  preemption?: Resolver<Maybe<ResolversTypes['Preemption']>, ParentType, ContextType>;
  rejected?: Resolver<ReadonlyArray<ResolversTypes['RejectedNode']>, ParentType, ContextType>;
};

export type PlanResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Plan'] = ResolversParentTypes['Plan']> = {
  actions?: Resolver<ReadonlyArray<ResolversTypes['Action']>, ParentType, ContextType>;
  after?: Resolver<ResolversTypes['SimulatedCluster'], ParentType, ContextType>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  downtime?: Resolver<ReadonlyArray<ResolversTypes['Obstacle']>, ParentType, ContextType>;
  emptied?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  lostWork?: Resolver<ReadonlyArray<ResolversTypes['Obstacle']>, ParentType, ContextType>;
  moves?: Resolver<ReadonlyArray<ResolversTypes['Move']>, ParentType, ContextType>;
  unresolved?: Resolver<ReadonlyArray<ResolversTypes['Obstacle']>, ParentType, ContextType>;
};

export type PluginScoreResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PluginScore'] = ResolversParentTypes['PluginScore']> = {
  plugin?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  score?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type PodResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Pod'] = ResolversParentTypes['Pod']> = {
  createdAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  deletedAt?: Resolver<Maybe<ResolversTypes['DateTime']>, ParentType, ContextType>;
  evidence?: Resolver<ReadonlyArray<ResolversTypes['Evidence']>, ParentType, ContextType>;
  health?: Resolver<ResolversTypes['PodHealth'], ParentType, ContextType>;
  labels?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  manifest?: Resolver<ResolversTypes['JSON'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  namespace?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  node?: Resolver<Maybe<ResolversTypes['Node']>, ParentType, ContextType>;
  nodeName?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  phase?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  priority?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  qosClass?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  replacedBy?: Resolver<Maybe<ResolversTypes['Pod']>, ParentType, ContextType>;
  replaces?: Resolver<Maybe<ResolversTypes['Pod']>, ParentType, ContextType>;
  requests?: Resolver<ResolversTypes['Resources'], ParentType, ContextType>;
  restarts?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  status?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  terminating?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  timeline?: Resolver<ResolversTypes['ChangePage'], ParentType, ContextType, RequireFields<PodTimelineArgs, 'first'>>;
  uid?: Resolver<ResolversTypes['ID'], ParentType, ContextType>;
  usage?: Resolver<Maybe<ResolversTypes['Resources']>, ParentType, ContextType>;
  workload?: Resolver<Maybe<ResolversTypes['Workload']>, ParentType, ContextType>;
};

export type PodPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['PodPage'] = ResolversParentTypes['PodPage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Pod']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type PreemptionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Preemption'] = ResolversParentTypes['Preemption']> = {
  nodeName?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  victims?: Resolver<ReadonlyArray<ResolversTypes['Pod']>, ParentType, ContextType>;
};

export type QueryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Query'] = ResolversParentTypes['Query']> = {
  cluster?: Resolver<ResolversTypes['Cluster'], ParentType, ContextType, Partial<QueryClusterArgs>>;
  clusters?: Resolver<ReadonlyArray<ResolversTypes['Cluster']>, ParentType, ContextType>;
  now?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
  viewer?: Resolver<ResolversTypes['Viewer'], ParentType, ContextType>;
};

export type RefResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Ref'] = ResolversParentTypes['Ref']> = {
  group?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  namespace?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type RejectedNodeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RejectedNode'] = ResolversParentTypes['RejectedNode']> = {
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  plugin?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  reason?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type ResourcesResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Resources'] = ResolversParentTypes['Resources']> = {
  cpuMillis?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  memoryBytes?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
};

export type RolloutResultResolvers<ContextType = Context, ParentType extends ResolversParentTypes['RolloutResult'] = ResolversParentTypes['RolloutResult']> = {
  complete?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  outdated?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  wanted?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  workload?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
};

export interface SafeIntScalarConfig extends GraphQLScalarTypeConfig<ResolversTypes['SafeInt'], any> {
  name: 'SafeInt';
}

export type ScoredNodeResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ScoredNode'] = ResolversParentTypes['ScoredNode']> = {
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  scores?: Resolver<ReadonlyArray<ResolversTypes['PluginScore']>, ParentType, ContextType>;
  total?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type SearchHitResolvers<ContextType = Context, ParentType extends ResolversParentTypes['SearchHit'] = ResolversParentTypes['SearchHit']> = {
  deleted?: Resolver<ResolversTypes['Boolean'], ParentType, ContextType>;
  subject?: Resolver<ResolversTypes['Ref'], ParentType, ContextType>;
};

export type SimulatedClusterResolvers<ContextType = Context, ParentType extends ResolversParentTypes['SimulatedCluster'] = ResolversParentTypes['SimulatedCluster']> = {
  balance?: Resolver<ResolversTypes['Balance'], ParentType, ContextType, RequireFields<SimulatedClusterBalanceArgs, 'basis'>>;
  map?: Resolver<ResolversTypes['ClusterMap'], ParentType, ContextType>;
  node?: Resolver<Maybe<ResolversTypes['Node']>, ParentType, ContextType, RequireFields<SimulatedClusterNodeArgs, 'name'>>;
  nodes?: Resolver<ResolversTypes['NodePage'], ParentType, ContextType, RequireFields<SimulatedClusterNodesArgs, 'first'>>;
  placement?: Resolver<ResolversTypes['Placement'], ParentType, ContextType, Partial<SimulatedClusterPlacementArgs>>;
  pod?: Resolver<Maybe<ResolversTypes['Pod']>, ParentType, ContextType, RequireFields<SimulatedClusterPodArgs, 'name' | 'namespace'>>;
  pods?: Resolver<ResolversTypes['PodPage'], ParentType, ContextType, RequireFields<SimulatedClusterPodsArgs, 'first'>>;
  spread?: Resolver<ResolversTypes['Spread'], ParentType, ContextType, RequireFields<SimulatedClusterSpreadArgs, 'of' | 'topologyKey'>>;
  workload?: Resolver<Maybe<ResolversTypes['Workload']>, ParentType, ContextType, RequireFields<SimulatedClusterWorkloadArgs, 'name' | 'namespace'>>;
  workloads?: Resolver<ResolversTypes['WorkloadPage'], ParentType, ContextType, RequireFields<SimulatedClusterWorkloadsArgs, 'first'>>;
  __isTypeOf?: IsTypeOfResolverFn<ParentType, ContextType>;
};

export type SimulationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Simulation'] = ResolversParentTypes['Simulation']> = {
  after?: Resolver<ResolversTypes['SimulatedCluster'], ParentType, ContextType>;
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  steps?: Resolver<ReadonlyArray<ResolversTypes['StepResult']>, ParentType, ContextType>;
};

export type SpreadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Spread'] = ResolversParentTypes['Spread']> = {
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  domains?: Resolver<ReadonlyArray<ResolversTypes['Domain']>, ParentType, ContextType, Partial<SpreadDomainsArgs>>;
  maxShare?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  occupiedDomains?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  pods?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  podsOutsideDomains?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  ready?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  skew?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  topologyKey?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type SpreadHistoryResolvers<ContextType = Context, ParentType extends ResolversParentTypes['SpreadHistory'] = ResolversParentTypes['SpreadHistory']> = {
  caveats?: Resolver<ReadonlyArray<ResolversTypes['String']>, ParentType, ContextType>;
  concentrations?: Resolver<ReadonlyArray<ResolversTypes['Concentration']>, ParentType, ContextType>;
  outages?: Resolver<ReadonlyArray<ResolversTypes['Outage']>, ParentType, ContextType>;
  points?: Resolver<ReadonlyArray<ResolversTypes['SpreadPoint']>, ParentType, ContextType, RequireFields<SpreadHistoryPointsArgs, 'first'>>;
};

export type SpreadPointResolvers<ContextType = Context, ParentType extends ResolversParentTypes['SpreadPoint'] = ResolversParentTypes['SpreadPoint']> = {
  cause?: Resolver<ResolversTypes['SpreadCause'], ParentType, ContextType>;
  sequence?: Resolver<ResolversTypes['SafeInt'], ParentType, ContextType>;
  spread?: Resolver<ResolversTypes['Spread'], ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  time?: Resolver<ResolversTypes['DateTime'], ParentType, ContextType>;
};

export type StepResultResolvers<ContextType = Context, ParentType extends ResolversParentTypes['StepResult'] = ResolversParentTypes['StepResult']> = {
  after?: Resolver<ResolversTypes['SimulatedCluster'], ParentType, ContextType>;
  blocked?: Resolver<ReadonlyArray<ResolversTypes['Obstacle']>, ParentType, ContextType>;
  lostWork?: Resolver<ReadonlyArray<ResolversTypes['Obstacle']>, ParentType, ContextType>;
  moves?: Resolver<ReadonlyArray<ResolversTypes['Move']>, ParentType, ContextType>;
  outages?: Resolver<ReadonlyArray<ResolversTypes['Ref']>, ParentType, ContextType>;
  rollouts?: Resolver<ReadonlyArray<ResolversTypes['RolloutResult']>, ParentType, ContextType>;
  summary?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  unschedulable?: Resolver<ReadonlyArray<ResolversTypes['Move']>, ParentType, ContextType>;
};

export type SubscriptionResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Subscription'] = ResolversParentTypes['Subscription']> = {
  changes?: SubscriptionResolver<ResolversTypes['Change'], "changes", ParentType, ContextType, Partial<SubscriptionChangesArgs>>;
  findings?: SubscriptionResolver<ResolversTypes['Finding'], "findings", ParentType, ContextType, RequireFields<SubscriptionFindingsArgs, 'minSeverity'>>;
  replay?: SubscriptionResolver<ResolversTypes['Frame'], "replay", ParentType, ContextType, RequireFields<SubscriptionReplayArgs, 'from' | 'speed'>>;
};

export type SuspectResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Suspect'] = ResolversParentTypes['Suspect']> = {
  edit?: Resolver<ResolversTypes['Edit'], ParentType, ContextType>;
  reason?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
};

export type TaintResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Taint'] = ResolversParentTypes['Taint']> = {
  effect?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  key?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  value?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type UtilizationResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Utilization'] = ResolversParentTypes['Utilization']> = {
  cpu?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  memory?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
  pods?: Resolver<ResolversTypes['Float'], ParentType, ContextType>;
};

export type ViewerResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Viewer'] = ResolversParentTypes['Viewer']> = {
  clusters?: Resolver<ReadonlyArray<ResolversTypes['ViewerCluster']>, ParentType, ContextType>;
  name?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
};

export type ViewerClusterResolvers<ContextType = Context, ParentType extends ResolversParentTypes['ViewerCluster'] = ResolversParentTypes['ViewerCluster']> = {
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  namespaces?: Resolver<Maybe<ReadonlyArray<ResolversTypes['String']>>, ParentType, ContextType>;
};

export type WorkloadResolvers<ContextType = Context, ParentType extends ResolversParentTypes['Workload'] = ResolversParentTypes['Workload']> = {
  desired?: Resolver<Maybe<ResolversTypes['Int']>, ParentType, ContextType>;
  findings?: Resolver<ReadonlyArray<ResolversTypes['Finding']>, ParentType, ContextType, Partial<WorkloadFindingsArgs>>;
  group?: Resolver<Maybe<ResolversTypes['String']>, ParentType, ContextType>;
  kind?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  name?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  namespace?: Resolver<ResolversTypes['String'], ParentType, ContextType>;
  outages?: Resolver<ReadonlyArray<ResolversTypes['Outage']>, ParentType, ContextType, Partial<WorkloadOutagesArgs>>;
  pods?: Resolver<ResolversTypes['PodPage'], ParentType, ContextType, RequireFields<WorkloadPodsArgs, 'first'>>;
  ready?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
  spread?: Resolver<ResolversTypes['Spread'], ParentType, ContextType, RequireFields<WorkloadSpreadArgs, 'topologyKey'>>;
};

export type WorkloadPageResolvers<ContextType = Context, ParentType extends ResolversParentTypes['WorkloadPage'] = ResolversParentTypes['WorkloadPage']> = {
  items?: Resolver<ReadonlyArray<ResolversTypes['Workload']>, ParentType, ContextType>;
  pageInfo?: Resolver<ResolversTypes['PageInfo'], ParentType, ContextType>;
  totalCount?: Resolver<ResolversTypes['Int'], ParentType, ContextType>;
};

export type Resolvers<ContextType = Context> = {
  Action?: ActionResolvers<ContextType>;
  Agreement?: AgreementResolvers<ContextType>;
  Balance?: BalanceResolvers<ContextType>;
  CascadePage?: CascadePageResolvers<ContextType>;
  CascadePart?: CascadePartResolvers<ContextType>;
  Change?: ChangeResolvers<ContextType>;
  ChangePage?: ChangePageResolvers<ContextType>;
  Cluster?: ClusterResolvers<ContextType>;
  ClusterMap?: ClusterMapResolvers<ContextType>;
  ClusterState?: ClusterStateResolvers<ContextType>;
  Concentration?: ConcentrationResolvers<ContextType>;
  Coverage?: CoverageResolvers<ContextType>;
  DateTime?: GraphQLScalarType;
  Diagnosis?: DiagnosisResolvers<ContextType>;
  DiagnosisPage?: DiagnosisPageResolvers<ContextType>;
  Disagreement?: DisagreementResolvers<ContextType>;
  Domain?: DomainResolvers<ContextType>;
  Edit?: EditResolvers<ContextType>;
  EditPage?: EditPageResolvers<ContextType>;
  Eviction?: EvictionResolvers<ContextType>;
  EvictionCascade?: EvictionCascadeResolvers<ContextType>;
  Evidence?: EvidenceResolvers<ContextType>;
  Exposure?: ExposureResolvers<ContextType>;
  FieldChange?: FieldChangeResolvers<ContextType>;
  Finding?: FindingResolvers<ContextType>;
  FindingPage?: FindingPageResolvers<ContextType>;
  Frame?: FrameResolvers<ContextType>;
  Gap?: GapResolvers<ContextType>;
  HealthCount?: HealthCountResolvers<ContextType>;
  JSON?: GraphQLScalarType;
  MapNode?: MapNodeResolvers<ContextType>;
  MapPods?: MapPodsResolvers<ContextType>;
  Move?: MoveResolvers<ContextType>;
  Node?: NodeResolvers<ContextType>;
  NodePage?: NodePageResolvers<ContextType>;
  NodeSample?: NodeSampleResolvers<ContextType>;
  Obstacle?: ObstacleResolvers<ContextType>;
  Omission?: OmissionResolvers<ContextType>;
  Outage?: OutageResolvers<ContextType>;
  OutagePhases?: OutagePhasesResolvers<ContextType>;
  PageInfo?: PageInfoResolvers<ContextType>;
  Placement?: PlacementResolvers<ContextType>;
  Plan?: PlanResolvers<ContextType>;
  PluginScore?: PluginScoreResolvers<ContextType>;
  Pod?: PodResolvers<ContextType>;
  PodPage?: PodPageResolvers<ContextType>;
  Preemption?: PreemptionResolvers<ContextType>;
  Query?: QueryResolvers<ContextType>;
  Ref?: RefResolvers<ContextType>;
  RejectedNode?: RejectedNodeResolvers<ContextType>;
  Resources?: ResourcesResolvers<ContextType>;
  RolloutResult?: RolloutResultResolvers<ContextType>;
  SafeInt?: GraphQLScalarType;
  ScoredNode?: ScoredNodeResolvers<ContextType>;
  SearchHit?: SearchHitResolvers<ContextType>;
  SimulatedCluster?: SimulatedClusterResolvers<ContextType>;
  Simulation?: SimulationResolvers<ContextType>;
  Spread?: SpreadResolvers<ContextType>;
  SpreadHistory?: SpreadHistoryResolvers<ContextType>;
  SpreadPoint?: SpreadPointResolvers<ContextType>;
  StepResult?: StepResultResolvers<ContextType>;
  Subscription?: SubscriptionResolvers<ContextType>;
  Suspect?: SuspectResolvers<ContextType>;
  Taint?: TaintResolvers<ContextType>;
  Utilization?: UtilizationResolvers<ContextType>;
  Viewer?: ViewerResolvers<ContextType>;
  ViewerCluster?: ViewerClusterResolvers<ContextType>;
  Workload?: WorkloadResolvers<ContextType>;
  WorkloadPage?: WorkloadPageResolvers<ContextType>;
};

export type DirectiveResolvers<ContextType = Context> = {
  heavy?: HeavyDirectiveResolver<any, any, ContextType>;
  scope?: ScopeDirectiveResolver<any, any, ContextType>;
};
