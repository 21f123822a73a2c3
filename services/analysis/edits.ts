import {
  type Change,
  type ChangeType,
  type ClusterState,
  type Edit,
  type FieldChange,
  type Gesture,
  type History,
  isController,
  isHandOrPipeline,
  isKubernetesItself,
  isScalingDown,
  itemsOf,
  type Manifest,
  MINUTE_MS,
  type Model,
  type Position,
  type Ref,
  refOf,
} from '../kube/index.js';

/** A change, with what the recorder saw of it. */
export interface Write {
  readonly change: Change;
  readonly object: Manifest;
  readonly fields: readonly FieldChange[];
  readonly actor?: string;
  readonly user?: string;
  readonly rollback?: boolean;
}

export type Deed = Omit<Edit, 'summary'>;

/** An object that is first seen this long after its creation was not created before our eyes. */
const OLDEST_CREATION_MS = 5 * MINUTE_MS;
const NEVER_EDITED: readonly string[] = ['Event', 'PodMetrics', 'NodeMetrics', 'NodeSilence'];
const KEPT_BY_CONTROLLERS: readonly string[] = [
  'CertificateSigningRequest',
  'ControllerRevision',
  'CSINode',
  'CSIStorageCapacity',
  'Endpoints',
  'EndpointSlice',
  'IPAddress',
  'ResourceSlice',
  'VolumeAttachment',
];
const MADE_FOR_EVERY_NAMESPACE: readonly string[] = [
  'ServiceAccount/default',
  'ConfigMap/kube-root-ca.crt',
  'ConfigMap/openshift-service-ca.crt',
  'ConfigMap/istio-ca-root-cert',
];
const AUTOSCALER = /^kube-controller-manager$|^k3s$|keda|autoscaler/;
const OPERATOR = /controller|operator|manager$|injector/;

/** Its writes are a controller's answers, unless they are known to be a person's. */
function isKeptByController({ change: { model }, object, fields, actor }: Write, type: ChangeType): boolean {
  if (itemsOf(object.metadata.ownerReferences).length > 0 && (model.kind !== 'Node' || type !== 'MODIFIED'))
    return true;
  if (KEPT_BY_CONTROLLERS.includes(model.kind) || MADE_FOR_EVERY_NAMESPACE.includes(`${model.kind}/${model.name}`))
    return true;
  if (type === 'ADDED' && model.kind === 'Node') return true;
  if (type !== 'MODIFIED') return 'pv.kubernetes.io/provisioned-by' in Object(object.metadata.annotations);
  // Network and storage agents keep notes on nodes, and operators on whatever they look after.
  const isAgent = model.kind === 'Node' || OPERATOR.test(actor ?? '');
  return isAgent && fields.every(({ path }) => /^metadata\.annotations|\.caBundle$/.test(path));
}

/** Exports of 0.1.0 name the newest manager. Kubernetes itself changes no workload, cordons no node and removes no label. */
function isMisattributed({ change: { model, before }, fields, actor }: Write): boolean {
  if (!before || !isKubernetesItself(actor)) return false;
  const isByPerson = ({ path, type }: FieldChange): boolean => type === 'removed' || path === 'spec.unschedulable';
  return isController(model) || (model.kind === 'Node' && fields.every(isByPerson));
}

function isDeleting(model: Model | undefined): boolean {
  return model !== undefined && 'deletionDueMs' in model && model.deletionDueMs !== undefined;
}

/** It goes because its namespace or its definition does, or because it has run its course. */
function followsFromAnother(history: History, model: Model): boolean {
  const { state } = history;
  if (model.kind === 'Pod' && (model.phase === 'Succeeded' || model.phase === 'Failed' || model.disruption))
    return true;
  if (isController(model) && model.finished) return true;
  const definition = model.kind.includes('.')
    ? state.list('CustomResourceDefinition').find(({ defines }) => defines?.kind === model.kind)
    : undefined;
  if (isDeleting(definition)) return true;
  if (model.namespace === undefined) return false;
  const namespace = state.get('Namespace', undefined, model.namespace);
  return namespace
    ? isDeleting(namespace)
    : history.lastSeen({ kind: 'Namespace', name: model.namespace }) !== undefined;
}

/** A list also brings what was there before the record began, or before its kind was recorded. */
function isCreation(history: History, { model, timeMs, listed }: Change): boolean {
  const { createdAtMs } = model;
  if (!listed) return timeMs - (createdAtMs ?? timeMs) < OLDEST_CREATION_MS;
  if (createdAtMs === undefined || createdAtMs <= history.start.timeMs) return false;
  const then = history.positionAt(Math.min(createdAtMs, timeMs - 1));
  return then !== undefined && history.at(then.sequence).coverage().kinds.includes(model.kind);
}

function isAutoscaled(state: ClusterState, { kind, namespace, name }: Model): boolean {
  if (!state.covers('HorizontalPodAutoscaler')) return true;
  return state
    .list('HorizontalPodAutoscaler', namespace)
    .some(({ target }) => target.kind === kind && target.name === name);
}

function gestureOf(
  state: ClusterState,
  { change, fields, actor, user, rollback }: Write,
  type: ChangeType,
): Gesture | undefined {
  const { model } = change;
  if (type === 'DELETED' && model.kind === 'Node' && isScalingDown(model)) return 'autoscale';
  if (type !== 'MODIFIED') return undefined;
  if (fields.every(({ path }) => path === 'spec.replicas')) {
    const isByAutoscaler = AUTOSCALER.test(actor ?? '') || AUTOSCALER.test(user ?? '');
    return isByAutoscaler && isAutoscaled(state, model) ? 'autoscale' : 'scale';
  }
  if (rollback) return 'rollback';
  const isRestart = ({ path, type }: FieldChange): boolean =>
    /annotations.*restart(?:ed)?At\]?$/.test(path) && type !== 'removed';
  return fields.every(isRestart) ? 'restart' : undefined;
}

const UNSEEN_CHANGE: FieldChange = { path: 'spec.template.spec', type: 'changed', hidden: true, unsure: true };

/** A log or an export of 0.1.0 does not say that a hidden value changed. Only the generation tells. */
function isEditedUnseen({ change: { model, before }, fields }: Write): boolean {
  return (
    fields.length === 0 &&
    before !== undefined &&
    isController(model) &&
    isController(before) &&
    !model.owner &&
    (model.generation ?? 0) > (before.generation ?? Infinity)
  );
}

/** What a person or a pipeline did in this write. Undefined for a status, and for a controller's answer. */
export function deedOf(seen: Write, history: History): Deed | undefined {
  const write = isEditedUnseen(seen) ? { ...seen, fields: [UNSEEN_CHANGE] } : seen;
  const { change, fields, user } = write;
  const { model, before, sequence, timeMs } = change;
  const isDeletion = change.type === 'DELETED' || isDeleting(model);
  if (NEVER_EDITED.includes(model.kind) || isDeleting(before)) return undefined;
  if (isDeletion ? !before : before && fields.length === 0) return undefined;

  const type = isDeletion ? 'DELETED' : change.type;
  const gesture = gestureOf(history.state, write, type);
  const isAutoscaling = gesture === 'autoscale' && model.kind !== 'ReplicaSet';
  // A deletion leaves no trace in managedFields.
  const actor = isDeletion || (!isAutoscaling && isMisattributed(write)) ? undefined : write.actor;
  const isByHand = isHandOrPipeline(actor, user);
  const isAnswer =
    isKubernetesItself(actor) ||
    isKubernetesItself(user) ||
    (!isByHand && isKeptByController({ ...write, actor }, type));
  if (isAnswer && !isAutoscaling) return undefined;
  if (type === 'ADDED' && !isCreation(history, change)) return undefined;
  if (isDeletion && !isByHand && followsFromAnother(history, model)) return undefined;
  return {
    sequence,
    timeMs,
    type,
    subject: refOf(model),
    actor,
    user,
    fields: isDeletion ? [] : fields,
    gesture,
    listed: change.listed || undefined,
  };
}

/** The deletion of an owned object, such as a Deployment's pod, looks like its controller's work. Only a request tells. */
export function deedOfRequest(
  { sequence, timeMs, subject, verb, user }: Position & { subject: Ref; verb: string; user: string },
  history: History,
): Deed | undefined {
  const model = verb === 'delete' && isHandOrPipeline(undefined, user) ? history.lastSeen(subject)?.model : undefined;
  if (!model || !('owner' in model) || !model.owner) return undefined;
  return { sequence, timeMs, type: 'DELETED', subject: refOf(model), user, fields: [] };
}
