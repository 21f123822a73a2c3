import {
  type Fields,
  fieldsOf,
  InputError,
  isFields,
  itemsOf,
  numberOf,
  placementRulesOf,
  textOf,
  textsOf,
} from '../../kube/index.js';
import { PLUGINS } from './plugins/index.js';
import {
  DEFAULT_PROFILE,
  DEFAULT_SCHEDULER_NAME,
  type SchedulerProfile,
  type SchedulerProfiles,
  type ScoringStrategy,
} from './profile.js';

const PREEMPTION = 'DefaultPreemption';
const MODELLED: readonly string[] = [...PLUGINS.map(({ name }) => name), PREEMPTION];
const WITHOUT_BEARING: readonly string[] = [
  'PrioritySort',
  'SchedulingGates',
  'EBSLimits',
  'GCEPDLimits',
  'AzureDiskLimits',
  'DynamicResources',
  'DefaultBinder',
];
const STRATEGIES: readonly ScoringStrategy['type'][] = ['LeastAllocated', 'MostAllocated', 'RequestedToCapacityRatio'];
/** A shape's scores run from 0 to 10. */
const SHAPE_SCALE = 10;

function pluginsIn(list: unknown): { name: string; weight?: number }[] {
  return itemsOf(list).map((entry) => {
    const name = textOf(entry.name) ?? '';
    if (name !== '*' && !MODELLED.includes(name) && !WITHOUT_BEARING.includes(name))
      throw new InputError(`The simulator has no scheduler plugin "${name}". It has ${MODELLED.join(', ')}.`);
    return { name, weight: numberOf(entry.weight) };
  });
}

/** Applies the `disabled` and `enabled` lists of one extension point to weights by plugin name. */
function amended(weights: ReadonlyMap<string, number>, point: unknown): Map<string, number> {
  const result = new Map(weights);
  for (const { name } of pluginsIn(fieldsOf(point).disabled)) {
    if (name === '*') result.clear();
    else result.delete(name);
  }
  for (const { name, weight } of pluginsIn(fieldsOf(point).enabled)) result.set(name, weight || 1);
  return result;
}

function strategyOf({ type = 'LeastAllocated', resources, requestedToCapacityRatio }: Fields): ScoringStrategy {
  const known = STRATEGIES.find((name) => name === type);
  if (!known) throw new InputError(`Unknown scoringStrategy "${type}". Use one of ${STRATEGIES.join(', ')}.`);
  const shape = itemsOf(fieldsOf(requestedToCapacityRatio).shape).map(({ utilization, score }) => ({
    utilization: numberOf(utilization) ?? 0,
    score: (numberOf(score) ?? 0) * SHAPE_SCALE,
  }));
  if (known === 'RequestedToCapacityRatio' && shape.length === 0)
    throw new InputError('The scoringStrategy RequestedToCapacityRatio needs requestedToCapacityRatio.shape.');
  const listed = itemsOf(resources).map(({ name, weight }) => ({
    name: textOf(name) ?? '',
    weight: numberOf(weight) || 1,
  }));
  return { type: known, resources: listed.length > 0 ? listed : DEFAULT_PROFILE.strategy.resources, shape };
}

function profileFrom(profile: Fields, percentageOfNodesToScore: unknown): SchedulerProfile {
  const points = fieldsOf(profile.plugins);
  const defaults = new Map(MODELLED.map((name) => [name, DEFAULT_PROFILE.weights[name] ?? 1]));
  const everywhere = amended(defaults, points.multiPoint);
  const filtering = amended(everywhere, points.filter);
  const afterFiltering = amended(everywhere, points.postFilter);
  const argsOf = (plugin: string): Fields =>
    fieldsOf(itemsOf(profile.pluginConfig).find(({ name }) => name === plugin)?.args);
  const fit = argsOf('NodeResourcesFit');
  const spread = argsOf('PodTopologySpread');
  const balanced = itemsOf(argsOf('NodeResourcesBalancedAllocation').resources).map(({ name }) => textOf(name) ?? '');
  const { addedAffinity } = argsOf('NodeAffinity');
  return {
    schedulerName: textOf(profile.schedulerName) ?? DEFAULT_SCHEDULER_NAME,
    filtersOff: MODELLED.filter((name) => !(name === PREEMPTION ? afterFiltering : filtering).has(name)),
    weights: Object.fromEntries(amended(everywhere, points.score)),
    strategy: strategyOf(fieldsOf(fit.scoringStrategy)),
    balancedResources: balanced.length > 0 ? balanced : DEFAULT_PROFILE.balancedResources,
    ignoredResources: [...textsOf(fit.ignoredResources), ...textsOf(fit.ignoredResourceGroups)],
    defaultConstraints:
      spread.defaultingType === 'List'
        ? (placementRulesOf({ topologySpreadConstraints: spread.defaultConstraints }).spreadConstraints ?? [])
        : undefined,
    hardPodAffinityWeight: numberOf(argsOf('InterPodAffinity').hardPodAffinityWeight) ?? 1,
    addedAffinity: addedAffinity ? placementRulesOf({ affinity: { nodeAffinity: addedAffinity } }) : undefined,
    percentageOfNodesToScore: numberOf(profile.percentageOfNodesToScore ?? percentageOfNodesToScore) ?? 0,
  };
}

/** Reads a parsed KubeSchedulerConfiguration, or one entry of its `profiles` on its own. */
export function schedulerProfilesOf(document: unknown): SchedulerProfiles {
  const isWhole = isFields(document) && (document.kind === 'KubeSchedulerConfiguration' || 'profiles' in document);
  const isOneProfile =
    isFields(document) && ['plugins', 'pluginConfig', 'schedulerName'].some((key) => key in document);
  if (!isWhole && !isOneProfile)
    throw new InputError('A scheduler profile file holds a KubeSchedulerConfiguration, or one entry of its profiles.');
  const profiles = isWhole ? itemsOf(document.profiles) : [document];
  return (profiles.length > 0 ? profiles : [{}]).map((each) => profileFrom(each, document.percentageOfNodesToScore));
}
