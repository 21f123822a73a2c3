import {
  DEFAULT_GRACE_SECONDS,
  type Fields,
  fieldsOf,
  formatTime,
  itemsOf,
  type Manifest,
  numberOf,
  textsOf,
  timeMsOf,
} from '../../kube/index.js';

export function isFinishedPod({ status }: Manifest): boolean {
  const { phase } = fieldsOf(status);
  return phase === 'Succeeded' || phase === 'Failed';
}

function hasFinalizers({ metadata, spec }: Manifest): boolean {
  return textsOf(metadata.finalizers).length + textsOf(fieldsOf(spec).finalizers).length > 0;
}

/** The API server removes an object that is in this state. */
export function isGone(object: Manifest): boolean {
  const { deletionTimestamp, deletionGracePeriodSeconds } = object.metadata;
  return timeMsOf(deletionTimestamp) !== undefined && !deletionGracePeriodSeconds && !hasFinalizers(object);
}

function graceSecondsOf(object: Manifest, options: Fields): number {
  const spec = fieldsOf(object.spec);
  if (object.kind !== 'Pod' || !spec.nodeName || isFinishedPod(object)) return 0;
  const seconds =
    numberOf(options.gracePeriodSeconds) ?? numberOf(spec.terminationGracePeriodSeconds) ?? DEFAULT_GRACE_SECONDS;
  return seconds < 0 ? 1 : Math.min(seconds, 2 ** 31);
}

/** The object as the API server leaves it when asked to delete it. A second request can only shorten the wait. */
export function markedForDeletion(object: Manifest, timeMs: number, options: Fields): Manifest {
  const graceSeconds = graceSecondsOf(object, options);
  if (graceSeconds >= (numberOf(object.metadata.deletionGracePeriodSeconds) ?? Infinity)) return object;
  const deletion = {
    deletionTimestamp: formatTime(timeMs + graceSeconds * 1000),
    deletionGracePeriodSeconds: graceSeconds,
  };
  return { ...object, metadata: { ...object.metadata, ...deletion } };
}

export function withCondition(pod: Manifest, condition: Fields, timeMs: number): Manifest {
  const status = fieldsOf(pod.status);
  const others = itemsOf(status.conditions).filter(({ type }) => type !== condition.type);
  const conditions = [...others, { ...condition, status: 'True', lastTransitionTime: formatTime(timeMs) }];
  return { ...pod, status: { ...status, conditions } };
}
