import { ignoredPlugins, type Thresholds } from '../analysis/index.js';
import type { History } from '../kube/index.js';
import { DEFAULT_PROFILES, type SchedulerProfiles } from '../simulator/index.js';
import type { Assumptions } from './plan.js';

export function assumptionsFrom(
  history: History,
  { concentrationShare, concentrationNamespacePods }: Thresholds,
  profiles: SchedulerProfiles = DEFAULT_PROFILES,
): Assumptions {
  return {
    profiles,
    concentrationShare,
    concentrationNamespacePods,
    ignoredPlugins: ignoredPlugins(history, profiles),
  };
}
