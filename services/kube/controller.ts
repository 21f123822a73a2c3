import { type JobTerms, jobTermsOf } from './job.js';
import {
  type Fields,
  fieldsOf,
  isFields,
  itemsOf,
  type Manifest,
  numberOf,
  textMapOf,
  textOf,
  timeMsOf,
  unlessEmpty,
} from './manifest.js';
import { type Reason, reasonIn } from './pod.js';
import { type PodSpec, podSpecOf } from './pod-spec.js';
import { type Metadata, modelWith, type Position, type Recorded } from './recorded.js';
import { type Labels, type Selector, selectorOf, selectorOfLabels } from './selector.js';
import { type ClaimTerms, claimTermsOf } from './storage-models.js';

export const CONTROLLER_KINDS = [
  'Deployment',
  'StatefulSet',
  'DaemonSet',
  'ReplicaSet',
  'ReplicationController',
  'Job',
  'CronJob',
] as const;
export type ControllerKind = (typeof CONTROLLER_KINDS)[number];

/** A number of pods, or a percentage such as `25%`. */
export type CountOrPercent = number | string;

export interface PodTemplate {
  readonly labels: Labels;
  readonly nodeName?: string;
  readonly spec: PodSpec;
}

export interface Controller extends Recorded<ControllerKind>, Metadata {
  readonly namespace: string;
  /** `spec.replicas`, or the nodes that a DaemonSet wants to be on. Absent for Jobs and CronJobs. */
  readonly desired?: number;
  readonly readyReplicas: number;
  readonly updatedReplicas?: number;
  readonly generation?: number;
  readonly observedGeneration?: number;
  /** The `controller-revision-hash` that a StatefulSet gives its pods from the ordinal `partition` up. */
  readonly updateRevision?: string;
  readonly partition?: number;
  readonly firstOrdinal?: number;
  readonly claimTemplates?: readonly (ClaimTerms & { readonly name: string })[];
  readonly selector?: Selector;
  readonly template?: PodTemplate;
  /** RollingUpdate, Recreate or OnDelete. */
  readonly strategy?: string;
  readonly maxSurge?: CountOrPercent;
  readonly maxUnavailable?: CountOrPercent;
  /** A StatefulSet's `podManagementPolicy` is Parallel. */
  readonly parallel?: true;
  readonly paused?: true;
  /** A Job that is complete or has failed. */
  readonly finished?: true;
  readonly job?: JobTerms;
  /** ReplicaFailure (a quota, a webhook), a Job's failure, or else a rollout past its deadline. */
  readonly failure?: Reason;
  /** When a CronJob last started a run, and when the last one that succeeded ended. */
  readonly lastRunMs?: number;
  readonly lastSuccessMs?: number;
}

export function isControllerKind(kind: string): kind is ControllerKind {
  return (CONTROLLER_KINDS as readonly string[]).includes(kind);
}

export function countOrPercentOf(value: unknown): CountOrPercent | undefined {
  return numberOf(value) ?? textOf(value);
}

export function resolveCount(amount: CountOrPercent, total: number, round: (share: number) => number): number {
  return typeof amount === 'number' ? amount : round(((Number.parseInt(amount, 10) || 0) * total) / 100);
}

function templateOf(template: unknown): PodTemplate | undefined {
  if (!isFields(template)) return undefined;
  const spec = fieldsOf(template.spec);
  return {
    labels: textMapOf(fieldsOf(template.metadata).labels),
    nodeName: textOf(spec.nodeName),
    spec: podSpecOf(spec),
  };
}

function claimTemplateOf({ metadata, spec }: Fields): ClaimTerms & { name: string } {
  return { name: textOf(fieldsOf(metadata).name) ?? '', ...claimTermsOf(fieldsOf(spec)) };
}

function desiredOf(kind: ControllerKind, spec: Fields, status: Fields): number | undefined {
  if (kind === 'Job' || kind === 'CronJob') return undefined;
  return kind === 'DaemonSet' ? numberOf(status.desiredNumberScheduled) : (numberOf(spec.replicas) ?? 1);
}

function failureOf(conditions: readonly Fields[]): Reason | undefined {
  const failure =
    conditions.find(({ type, status }) => (type === 'ReplicaFailure' || type === 'Failed') && status === 'True') ??
    conditions.find(({ type, status }) => type === 'Progressing' && status === 'False');
  return failure && reasonIn(failure);
}

export function controllerModelOf(kind: ControllerKind, manifest: Manifest, position: Position): Controller {
  const spec = fieldsOf(manifest.spec);
  const status = fieldsOf(manifest.status);
  const strategy = fieldsOf(spec.strategy ?? spec.updateStrategy);
  const conditions = itemsOf(status.conditions);
  return modelWith(kind, manifest, position, {
    namespace: textOf(manifest.metadata.namespace) ?? 'default',
    desired: desiredOf(kind, spec, status),
    readyReplicas: numberOf(status.readyReplicas ?? status.numberReady) ?? 0,
    updatedReplicas: numberOf(status.updatedReplicas ?? status.updatedNumberScheduled),
    generation: numberOf(manifest.metadata.generation),
    observedGeneration: numberOf(status.observedGeneration),
    updateRevision: textOf(status.updateRevision),
    partition: numberOf(fieldsOf(strategy.rollingUpdate).partition) || undefined,
    firstOrdinal: numberOf(fieldsOf(spec.ordinals).start),
    claimTemplates: unlessEmpty(itemsOf(spec.volumeClaimTemplates).map(claimTemplateOf)),
    selector: kind === 'ReplicationController' ? selectorOfLabels(spec.selector) : selectorOf(spec.selector),
    template: templateOf(spec.template ?? fieldsOf(fieldsOf(spec.jobTemplate).spec).template),
    strategy: textOf(strategy.type),
    maxSurge: countOrPercentOf(fieldsOf(strategy.rollingUpdate).maxSurge),
    maxUnavailable: countOrPercentOf(fieldsOf(strategy.rollingUpdate).maxUnavailable),
    parallel: spec.podManagementPolicy === 'Parallel' || undefined,
    paused: spec.paused === true || spec.suspend === true || undefined,
    finished:
      conditions.some((each) => (each.type === 'Complete' || each.type === 'Failed') && each.status === 'True') ||
      undefined,
    job: kind === 'Job' ? jobTermsOf(spec, status) : undefined,
    failure: failureOf(conditions),
    lastRunMs: timeMsOf(status.lastScheduleTime),
    lastSuccessMs: timeMsOf(status.lastSuccessfulTime),
  });
}
