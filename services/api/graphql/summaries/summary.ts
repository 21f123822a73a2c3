import { createPatch } from 'rfc6902';
import {
  type ChangeType,
  type Controller,
  countOf,
  describeFields,
  type FieldChange,
  type Fields,
  fieldsOf,
  formatBytes,
  isController,
  type KubeEvent,
  listOf,
  type Manifest,
  type Model,
  modelOf,
  type OtherObject,
  type Position,
  workloadName,
} from '../../../kube/index.js';
import { essenceOf } from '../manifests.js';
import { nodeChanged, nodeStanding } from './node.js';
import { addedAndRemoved, labelPhrases, moved, type Phrases, withReason } from './phrases.js';
import { podChanged, podStanding } from './pod.js';

export interface Described extends Position {
  readonly type: ChangeType;
  readonly object: Manifest;
  readonly previous?: Manifest;
  readonly fields?: readonly FieldChange[];
  readonly listed?: boolean;
  readonly inferred?: boolean;
}

const MOST_PHRASES = 4;
const LONGEST_SUMMARY = 300;

/** The phrases of the models tell of these. */
const TOLD_BY_MODELS = /^(?:metadata\.labels|spec\.(?:replicas|paused|suspend|unschedulable|taints)\b)/;

function controllerChanged(before: Controller, after: Controller): Phrases {
  const { failure, desired, readyReplicas } = after;
  return [
    moved(before.desired, desired, after.kind === 'DaemonSet' ? 'nodes wanted' : 'scaled'),
    before.readyReplicas !== readyReplicas &&
      `ready ${before.readyReplicas} → ${readyReplicas}${desired === undefined ? '' : ` of ${desired}`}`,
    before.paused !== after.paused && (after.paused ? 'paused' : 'resumed'),
    after.finished && !before.finished && 'finished',
    failure && failure.reason !== before.failure?.reason && withReason(failure.reason, failure.message),
  ];
}

function conditionPhrases(before: OtherObject, after: OtherObject): Phrases {
  const had = new Map(before.conditions?.map(({ type, status }) => [type, status]));
  return (after.conditions ?? []).map(
    ({ type, status, reason }) => had.get(type) !== status && `${type} is ${status}${reason ? ` (${reason})` : ''}`,
  );
}

function ownPhrases(before: Model, after: Model): Phrases {
  if (before.kind === 'Pod' && after.kind === 'Pod') return podChanged(before, after);
  if (before.kind === 'Node' && after.kind === 'Node') return nodeChanged(before, after);
  if (before.kind === 'PodDisruptionBudget' && after.kind === 'PodDisruptionBudget')
    return [moved(before.status?.disruptionsAllowed, after.status?.disruptionsAllowed, 'disruptions allowed')];
  if (before.kind === 'PersistentVolumeClaim' && after.kind === 'PersistentVolumeClaim')
    return [moved(before.phase, after.phase)];
  if ('apiVersion' in before && 'apiVersion' in after) return conditionPhrases(before, after);
  return isController(before) && isController(after) ? controllerChanged(before, after) : [];
}

function metadataPhrases(before: Model, after: Model): Phrases {
  if (!('labels' in before && 'labels' in after)) return [];
  return [
    ...addedAndRemoved('finalizer', before.finalizers, after.finalizers),
    ...labelPhrases(before.labels, after.labels),
    moved(before.owner?.name, after.owner?.name, 'owner'),
  ];
}

/** For a change that no phrase tells of. */
function changedFields(before: Manifest, after: Manifest): string {
  const paths = createPatch(essenceOf(before), essenceOf(after)).map(({ path }) =>
    path.split('/').slice(1, 3).join('.'),
  );
  if (paths.length === 0) return 'updated, with nothing of note changed';
  return `${listOf([...new Set(paths)])} changed`;
}

/** The counters in a controller's or a budget's status, which are most of what such objects change. */
function counterPhrases(before: Manifest, after: Manifest): Phrases {
  const [had, has] = [before, after].map(({ status }) => fieldsOf(essenceOf(status))) as [Fields, Fields];
  return Object.keys({ ...had, ...has }).map(
    (name) => typeof (had[name] ?? has[name]) === 'number' && moved(had[name] ?? 0, has[name] ?? 0, name),
  );
}

function joined(phrases: Phrases): string {
  const said = phrases.filter(Boolean);
  const rest = said.length > MOST_PHRASES + 1 ? said.splice(MOST_PHRASES).length : 0;
  return said.join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

function modified(previous: Manifest, change: Described, after: Model): string {
  const before = modelOf(previous, change);
  const isNowDeleting = change.object.metadata.deletionTimestamp && !previous.metadata.deletionTimestamp;
  const untold = change.fields?.filter(
    ({ path }) =>
      !TOLD_BY_MODELS.test(path) || (!isController(after) && after.kind !== 'Node' && path.startsWith('spec.')),
  );
  const phrases = [describeFields(untold ?? []), ...ownPhrases(before, after), ...metadataPhrases(before, after)];
  return (
    joined([Boolean(isNowDeleting) && 'terminating', ...phrases]) ||
    joined(counterPhrases(previous, change.object)) ||
    changedFields(previous, change.object)
  );
}

function standing(model: Model | undefined): Phrases {
  if (model?.kind === 'Pod') return podStanding(model);
  if (model?.kind === 'Node') return nodeStanding(model);
  return model && isController(model) && model.desired ? [`wants ${countOf(model.desired, 'pod')}`] : [];
}

function told({ reason, about, message, count }: KubeEvent): string {
  return `${reason} ${workloadName(about)}${count > 1 ? ` (${count} times)` : ''}: ${message}`;
}

function wordsFor(change: Described): string {
  const { type, previous, listed, inferred } = change;
  const model = modelOf(change.object, change);
  if (model?.kind === 'Event') return type === 'DELETED' ? 'expired' : told(model);
  if (model?.kind === 'NodeMetrics' || model?.kind === 'PodMetrics')
    return type === 'DELETED'
      ? 'no longer measured'
      : `uses ${model.cpuMillis}m cpu, ${formatBytes(model.memoryBytes)} memory`;
  if (type === 'DELETED') {
    const verb = inferred ? 'found gone' : 'deleted';
    return model?.kind === 'Pod' && model.nodeName ? `${verb} from ${model.nodeName}` : verb;
  }
  return previous ? modified(previous, change, model) : joined([listed ? 'first seen' : 'created', ...standing(model)]);
}

/** One line for a person. */
export function summaryOf(change: Described): string {
  const line = wordsFor(change).replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_SUMMARY ? `${line.slice(0, LONGEST_SUMMARY - 1)}…` : line;
}
