import { conditionOf, type Fields, fieldsOf, itemsOf, numberOf, textOf, timeMsOf } from '../../kube/index.js';

/** When the deletion of an object was asked for. `deletionTimestamp` is when its grace ends. */
export function deletionAskedMs(metadata: Fields): number | undefined {
  const dueMs = timeMsOf(metadata.deletionTimestamp);
  const graceSeconds = numberOf(metadata.deletionGracePeriodSeconds);
  return dueMs === undefined || graceSeconds === undefined ? undefined : dueMs - Math.max(graceSeconds, 0) * 1000;
}

/** Bindings, evictions and deletions leave `managedFields` alone, so the manager before them did not make them. */
function hasLaterWrite(object: Fields, writtenAt: string): boolean {
  const status = fieldsOf(object.status);
  const { conditions } = status;
  if (Array.isArray(conditions) && conditions.length === 1 && conditionOf(status, 'PodScheduled')?.status === 'True') {
    return true;
  }
  const disruption = conditionOf(status, 'DisruptionTarget');
  const evictedMs =
    disruption?.reason === 'EvictionByEvictionAPI' ? timeMsOf(disruption.lastTransitionTime) : undefined;
  const unmanagedMs = deletionAskedMs(fieldsOf(object.metadata)) ?? evictedMs;
  return unmanagedMs !== undefined && unmanagedMs >= (timeMsOf(writtenAt) ?? 0);
}

/** The field manager that made this version, where the object shows it. */
export function actorOf(value: unknown): string | undefined {
  const object = fieldsOf(value);
  let latest: string | undefined;
  let latestTime = '';
  for (const { manager, time } of itemsOf(fieldsOf(object.metadata).managedFields)) {
    // These are whole seconds in UTC, so they compare as text.
    if ((textOf(time) ?? '') < latestTime) continue;
    latest = textOf(manager);
    latestTime = textOf(time) ?? '';
  }
  return latest === undefined || hasLaterWrite(object, latestTime) ? undefined : latest;
}
