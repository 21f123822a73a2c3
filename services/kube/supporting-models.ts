import { type CountOrPercent, countOrPercentOf } from './controller.js';
import { kindOf } from './kinds.js';
import {
  conditionOf,
  type Fields,
  fieldsOf,
  itemsOf,
  type Manifest,
  numberOf,
  textOf,
  unlessEmpty,
} from './manifest.js';
import { type Reason, reasonIn } from './pod.js';
import { type Metadata, modelWith, type Owner, type Position, type Recorded } from './recorded.js';
import { type Selector, selectorOf } from './selector.js';

export interface Namespace extends Recorded<'Namespace'>, Metadata {
  /** The true conditions of a namespace under deletion: what remains, and what failed. */
  readonly obstacles?: readonly Reason[];
}

export function namespaceOf(manifest: Manifest, position: Position): Namespace {
  const obstacles = itemsOf(fieldsOf(manifest.status).conditions)
    .filter(({ status }) => status === 'True')
    .map((condition) => reasonIn(condition, condition.type));
  return modelWith('Namespace', manifest, position, { obstacles: unlessEmpty(obstacles) });
}

export interface Budget extends Recorded<'PodDisruptionBudget'>, Metadata {
  readonly selector?: Selector;
  readonly minAvailable?: CountOrPercent;
  readonly maxUnavailable?: CountOrPercent;
  readonly alwaysAllowsUnhealthy?: true;
  /** What the disruption controller last wrote. Absent before its first pass. */
  readonly status?: BudgetStatus;
}

export interface BudgetStatus {
  readonly disruptionsAllowed: number;
  readonly currentHealthy: number;
  readonly desiredHealthy: number;
  readonly expectedPods: number;
  readonly disruptedPods?: readonly string[];
}

export function budgetOf(manifest: Manifest, position: Position): Budget {
  const spec = fieldsOf(manifest.spec);
  const status = fieldsOf(manifest.status);
  const selector = selectorOf(spec.selector);
  const disruptionsAllowed = numberOf(status.disruptionsAllowed);
  return modelWith('PodDisruptionBudget', manifest, position, {
    // Before policy/v1 an empty selector matched no pod.
    selector: manifest.apiVersion === 'policy/v1beta1' ? unlessEmpty(selector ?? []) : selector,
    minAvailable: countOrPercentOf(spec.minAvailable),
    maxUnavailable: countOrPercentOf(spec.maxUnavailable),
    alwaysAllowsUnhealthy: spec.unhealthyPodEvictionPolicy === 'AlwaysAllow' || undefined,
    status:
      disruptionsAllowed === undefined
        ? undefined
        : {
            disruptionsAllowed,
            currentHealthy: numberOf(status.currentHealthy) ?? 0,
            desiredHealthy: numberOf(status.desiredHealthy) ?? 0,
            expectedPods: numberOf(status.expectedPods) ?? 0,
            disruptedPods: unlessEmpty(Object.keys(fieldsOf(status.disruptedPods))),
          },
  });
}

export interface PriorityClass extends Recorded<'PriorityClass'>, Metadata {
  readonly value: number;
  readonly globalDefault: boolean;
  readonly neverPreempts?: true;
}

export function priorityClassOf(manifest: Manifest, position: Position): PriorityClass {
  return modelWith('PriorityClass', manifest, position, {
    value: numberOf(manifest.value) ?? 0,
    globalDefault: manifest.globalDefault === true,
    neverPreempts: manifest.preemptionPolicy === 'Never' || undefined,
  });
}

export interface Autoscaler extends Recorded<'HorizontalPodAutoscaler'>, Metadata {
  readonly target: Owner;
  readonly minReplicas: number;
  readonly maxReplicas?: number;
  /** Why it cannot scale as its metrics ask. Absent before its controller's first pass too. */
  readonly hindrance?: Reason;
  readonly hasStatus?: true;
}

function hindranceOf(status: Fields): Reason | undefined {
  const limit = conditionOf(status, 'ScalingLimited');
  const hindrance =
    [conditionOf(status, 'AbleToScale'), conditionOf(status, 'ScalingActive')].find(
      (each) => each?.status === 'False',
    ) ?? (limit?.status === 'True' && limit.reason === 'TooManyReplicas' ? limit : undefined);
  return hindrance && reasonIn(hindrance);
}

export function autoscalerOf(manifest: Manifest, position: Position): Autoscaler {
  const spec = fieldsOf(manifest.spec);
  const status = fieldsOf(manifest.status);
  const target = fieldsOf(spec.scaleTargetRef);
  return modelWith('HorizontalPodAutoscaler', manifest, position, {
    target: { kind: kindOf(target), name: textOf(target.name) ?? '' },
    minReplicas: numberOf(spec.minReplicas) ?? 1,
    maxReplicas: numberOf(spec.maxReplicas),
    hindrance: hindranceOf(status),
    hasStatus: itemsOf(status.conditions).length > 0 || undefined,
  });
}
