// Upstream: pkg/scheduler/apis/config/v1/{defaults,default_plugins}.go.
import type { PlacementRules, Pod, SpreadConstraint } from '../../kube/index.js';

export const DEFAULT_SCHEDULER_NAME = 'default-scheduler';

export interface WeightedResource {
  readonly name: string;
  readonly weight: number;
}

export interface ScoringStrategy {
  readonly type: 'LeastAllocated' | 'MostAllocated' | 'RequestedToCapacityRatio';
  readonly resources: readonly WeightedResource[];
  /** For RequestedToCapacityRatio: both from 0 to 100, by rising utilization. */
  readonly shape: readonly { readonly utilization: number; readonly score: number }[];
}

/** One profile of a KubeSchedulerConfiguration. Plain JSON, so that it can be sent to a thread. */
export interface SchedulerProfile {
  readonly schedulerName: string;
  /** Plugins whose filter does not run. DefaultPreemption among them turns preemption off. */
  readonly filtersOff: readonly string[];
  /** A plugin that is absent does not score. */
  readonly weights: Readonly<Record<string, number>>;
  readonly strategy: ScoringStrategy;
  readonly balancedResources: readonly string[];
  /** Extended resources, or their groups, that NodeResourcesFit does not check. */
  readonly ignoredResources: readonly string[];
  /** Absent for the scheduler's built-in ones. */
  readonly defaultConstraints?: readonly SpreadConstraint[];
  readonly hardPodAffinityWeight: number;
  /** Node affinity that applies to every pod of the profile. */
  readonly addedAffinity?: PlacementRules;
  /** 0 lets the scheduler choose by the size of the cluster. */
  readonly percentageOfNodesToScore: number;
}

export type SchedulerProfiles = readonly SchedulerProfile[];

export const DEFAULT_PROFILE: SchedulerProfile = {
  schedulerName: DEFAULT_SCHEDULER_NAME,
  filtersOff: [],
  weights: {
    TaintToleration: 3,
    NodeAffinity: 2,
    NodeResourcesFit: 1,
    PodTopologySpread: 2,
    InterPodAffinity: 2,
    NodeResourcesBalancedAllocation: 1,
    ImageLocality: 1,
  },
  strategy: {
    type: 'LeastAllocated',
    resources: [
      { name: 'cpu', weight: 1 },
      { name: 'memory', weight: 1 },
    ],
    shape: [],
  },
  balancedResources: ['cpu', 'memory'],
  ignoredResources: [],
  hardPodAffinityWeight: 1,
  percentageOfNodesToScore: 0,
};

export const DEFAULT_PROFILES: SchedulerProfiles = [DEFAULT_PROFILE];

/** Undefined when the pod names a scheduler that no profile describes. */
export function profileOf(profiles: SchedulerProfiles, pod: Pod): SchedulerProfile | undefined {
  const name = pod.spec.schedulerName ?? DEFAULT_SCHEDULER_NAME;
  const profile = profiles.find(({ schedulerName }) => schedulerName === name);
  return profile ?? (name === DEFAULT_SCHEDULER_NAME ? DEFAULT_PROFILE : undefined);
}

/** The same profiles with these plugins neither filtering nor scoring. */
export function withoutPlugins(profiles: SchedulerProfiles, plugins: readonly string[]): SchedulerProfiles {
  return profiles.map((profile) => ({
    ...profile,
    filtersOff: [...profile.filtersOff, ...plugins],
    weights: Object.fromEntries(Object.entries(profile.weights).filter(([name]) => !plugins.includes(name))),
  }));
}

const FEWEST_NODES_SCORED = 100;

/** The real scheduler stops looking once it has found this many feasible nodes. */
export function sampleSize({ percentageOfNodesToScore }: SchedulerProfile, nodeCount: number): number {
  const percentage = percentageOfNodesToScore || Math.max(50 - Math.floor(nodeCount / 125), 5);
  return Math.max(Math.floor((nodeCount * percentage) / 100), FEWEST_NODES_SCORED);
}
