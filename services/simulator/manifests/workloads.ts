import {
  type ClusterState,
  type Controller,
  controllersUnder,
  fieldsOf,
  formatSelector,
  InputError,
  isActive,
  keyOf,
  type Manifest,
  type Model,
  numberOf,
  type Pod,
  podsOf,
  qualifiedName,
  selectorOfLabels,
  workloadName,
} from '../../kube/index.js';
import { defaultedPod, refusalToCreate } from '../admission/admit.js';
import { placementMessage } from '../placement.js';
import { inventPod, removePod } from '../pod-life.js';
import type { Blueprint } from '../rollouts/blueprint.js';
import { REVISION_ANNOTATION, revisionOf } from '../rollouts/deployment.js';
import { REVISION_LABEL } from '../rollouts/rollout.js';
import type { Stage } from '../stage.js';
import { autoscalerFor, MOST_NEW_PODS } from '../steps/scale.js';
import { blueprintFrom } from './blueprint.js';
import { type TemplateChange, templateChange } from './template-change.js';

/** One workload of the manifests. */
export interface Applied<Of extends Model = Controller> {
  readonly manifest: Manifest;
  readonly model: Of;
  readonly hasHelpers: boolean;
}

function changeTo({ applied, manifestOf }: Stage, before: Controller, manifest: Manifest): TemplateChange {
  const recorded = applied.get(keyOf(before)) ?? manifestOf(before);
  return templateChange(fieldsOf(recorded?.spec).template, fieldsOf(manifest.spec).template);
}

function immutableFieldIn(before: Controller, after: Controller, change: TemplateChange): string | undefined {
  const selector = ({ selector = [] }: Controller): string => formatSelector(selector).split(',').sort().join();
  const claims = ({ claimTemplates = [] }: Controller): string =>
    claimTemplates.map(({ name, requestedBytes, className }) => [name, requestedBytes, className]).join();
  if (after.kind === 'Job') return change === 'CHANGED' ? 'spec.template' : undefined;
  if (after.kind !== 'ReplicationController' && before.selector && selector(before) !== selector(after))
    return 'spec.selector';
  if (claims(before) !== claims(after)) return 'spec.volumeClaimTemplates';
  return before.parallel === after.parallel ? undefined : 'spec.podManagementPolicy';
}

/** A manifest that names no count leaves it as it is, and an autoscaler keeps it within its bounds. */
function replicasOf({ aftermath }: Stage, { manifest, model }: Applied, before?: Controller): number | undefined {
  const replicas = numberOf(fieldsOf(manifest.spec).replicas) ?? before?.desired ?? model.desired;
  const autoscaler = autoscalerFor(aftermath.state, model);
  if (!autoscaler || !replicas) return replicas;
  const reason = 'a HorizontalPodAutoscaler is only taken to keep the replicas within its bounds';
  aftermath.forecast.caveats.addAbout(workloadName(model), reason);
  return Math.min(Math.max(replicas, autoscaler.minReplicas), autoscaler.maxReplicas ?? Infinity);
}

/** A Deployment goes back to a ReplicaSet of the same template, or else makes one. */
function startRevision(stage: Stage, applied: Applied, before: Controller | undefined): void {
  const { aftermath } = stage;
  const { sandbox, state } = aftermath;
  const { manifest, model, hasHelpers } = applied;
  const sets = controllersUnder(state, model);
  const annotations = { [REVISION_ANNOTATION]: String(Math.max(0, ...sets.map(revisionOf)) + 1) };
  const same = sets.find((set) => set.desired && changeTo(stage, set, manifest) === 'NONE');
  if (same) {
    sandbox.put({ ...same, annotations });
    return;
  }
  const hash = `sim${sandbox.nextSerial()}`;
  const labels = { 'pod-template-hash': hash };
  const set: Controller = {
    kind: 'ReplicaSet',
    namespace: model.namespace,
    name: `${model.name}-${hash}`,
    uid: `simulated-${hash}`,
    ...state.position,
    labels,
    annotations,
    owner: { kind: model.kind, name: model.name },
    desired: 0,
    readyReplicas: 0,
    selector: [...(model.selector ?? []), ...selectorOfLabels(labels)],
  };
  const template = blueprintFrom(aftermath, manifest, { labels, before, hasHelpers });
  const refusal = refusalToCreate(sandbox, set);
  if (refusal) aftermath.outcome.block(model, `cannot create a ReplicaSet: ${refusal}`);
  if (refusal && before) return;
  sandbox.put({ ...set, template: { ...template, refusal: refusal ?? template.refusal } as Blueprint });
  stage.applied.set(keyOf(set), manifest);
}

/** The template, and for those that tell versions apart by a label, its value. */
function revised({ aftermath }: Stage, applied: Applied, before?: Controller): Partial<Controller> {
  const { manifest, model, hasHelpers } = applied;
  const isLabelled = model.kind === 'StatefulSet' || model.kind === 'DaemonSet';
  const updateRevision = isLabelled ? `sim${aftermath.sandbox.nextSerial()}` : undefined;
  const labels = updateRevision ? { [REVISION_LABEL]: updateRevision } : undefined;
  return { updateRevision, template: blueprintFrom(aftermath, manifest, { labels, before, hasHelpers }) };
}

/** Its Jobs start later, so one of its pods is only tried. */
function tryCronJob({ aftermath }: Stage, { manifest, model, hasHelpers }: Applied): void {
  const { sandbox, outcome } = aftermath;
  sandbox.put(model);
  if (model.paused) return;
  const blueprint = blueprintFrom(aftermath, manifest, { hasHelpers });
  const pod = defaultedPod(sandbox, inventPod(sandbox, model.namespace, { kind: 'Job', name: model.name }, blueprint));
  const obstacle =
    blueprint.refusal ?? refusalToCreate(sandbox, pod) ?? blueprint.fault ?? placementMessage(sandbox.choose(pod));
  if (obstacle) outcome.block(model, `could not run a pod now: ${obstacle}`);
}

function imagesDiffer(state: ClusterState, model: Controller): boolean {
  const images = podsOf(state, model)
    .find(isActive)
    ?.spec.containers.map(({ image }) => image);
  return model.template?.spec.containers.some(({ image }) => !images?.includes(image)) ?? true;
}

/** Stores the controller and sets it to work. Says why, if the API server refuses it. */
export function applyController(stage: Stage, applied: Applied): string | undefined {
  const { aftermath, rollouts } = stage;
  const { sandbox, state, forecast } = aftermath;
  const { manifest, model } = applied;
  if (model.kind === 'CronJob') return void tryCronJob(stage, applied);
  const before = state.controller(model);
  const unseen = imagesDiffer(state, model) ? 'CHANGED' : 'UNKNOWN';
  const change = before ? changeTo(stage, before, manifest) : unseen;
  const immutable = before && immutableFieldIn(before, model, change);
  if (immutable) return `${immutable} cannot be changed`;
  const desired = replicasOf(stage, applied, before);
  if ((desired ?? model.job?.parallelism ?? 0) > (before?.desired ?? 0) + MOST_NEW_PODS)
    throw new InputError(`${qualifiedName(model)}: one workload may add at most ${MOST_NEW_PODS} pods.`);
  const rolls =
    change !== 'NONE' && !(before && (model.kind === 'Job' || (model.kind === 'Deployment' && model.paused)));
  if (rolls && change === 'UNKNOWN')
    forecast.caveats.addAbout(
      workloadName(model),
      'the template differs in nothing that was recorded, but its values (env, args) are not, so it is taken to roll',
    );
  const kept = before && {
    uid: before.uid,
    sequence: before.sequence,
    createdAtMs: before.createdAtMs,
    owner: before.owner,
    finished: before.finished,
    template: before.template,
    updateRevision: before.updateRevision,
  };
  if (rolls && model.kind === 'Deployment') startRevision(stage, applied, before);
  const revision =
    model.kind === 'Deployment' ? { template: model.template } : rolls && revised(stage, applied, before);
  const controller = { ...model, ...kept, ...revision, desired };
  sandbox.put(controller);
  rollouts.begin(aftermath, controller, controller, desired !== before?.desired);
  return undefined;
}

/** A pod that exists can change only in ways that do not move it. */
export function applyPod({ aftermath }: Stage, { manifest, model, hasHelpers }: Applied<Pod>): string | undefined {
  const { sandbox, state, arrivals, outcome } = aftermath;
  if (state.pod(model.namespace, model.name)) {
    aftermath.forecast.caveats.addAbout(qualifiedName(model), 'a change to a pod that exists is not modelled');
    return undefined;
  }
  const blueprint = blueprintFrom(aftermath, manifest, { hasHelpers });
  const pod = inventPod(sandbox, model.namespace, undefined, blueprint, model.name);
  const { fault } = blueprint;
  const refusal = blueprint.refusal ?? arrivals.admit({ pod, reason: 'created', isFaulty: fault !== undefined });
  if (fault && !refusal) outcome.block(pod, `does not become ready: ${fault}`);
  return refusal;
}

/** Helm deletes what an earlier run of a hook left, before it runs it again. */
export function removeEarlierRun({ aftermath: { sandbox, state } }: Stage, model: Controller | Pod): void {
  const pods = model.kind === 'Pod' ? [state.pod(model.namespace, model.name)] : podsOf(state, model);
  for (const pod of pods) if (pod) removePod(sandbox, pod);
  sandbox.remove(model);
}
