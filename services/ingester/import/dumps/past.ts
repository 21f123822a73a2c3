import { type Fields, fieldsOf, timeMsOf } from '../../../kube/index.js';
import { deletionAskedMs } from '../../record/actor.js';
import { MOST_NESTING } from '../../record/normalise.js';

/** Times of things that have happened. A certificate's expiry or a deletion's deadline is not among them. */
const PAST_FIELDS: ReadonlySet<string> = new Set([
  'creationTimestamp',
  'time',
  'lastTransitionTime',
  'lastHeartbeatTime',
  'lastUpdateTime',
  'lastProbeTime',
  'startTime',
  'completionTime',
  'startedAt',
  'finishedAt',
  'timeAdded',
  'renewTime',
  'lastScheduleTime',
  'lastScaleTime',
  'firstTimestamp',
  'lastTimestamp',
  'deprecatedLastTimestamp',
  'eventTime',
  'lastObservedTime',
  'timestamp',
]);
const NOT_SEARCHED: ReadonlySet<string> = new Set([
  'labels',
  'annotations',
  'fieldsV1',
  'template',
  'containers',
  'volumes',
  'nodeSelector',
  'selector',
]);

function newestIn(value: object, depth: number): number {
  let newestMs = 0;
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key];
    if (typeof item === 'string' && PAST_FIELDS.has(key)) newestMs = Math.max(newestMs, timeMsOf(item) ?? 0);
    else if (typeof item === 'object' && item && depth < MOST_NESTING && !NOT_SEARCHED.has(key)) {
      newestMs = Math.max(newestMs, newestIn(item, depth + 1));
    }
  }
  return newestMs;
}

/** The newest moment that an object shows as past, or 0. */
export function newestPastMs(object: Fields): number {
  return Math.max(newestIn(object, 0), deletionAskedMs(fieldsOf(object.metadata)) ?? 0);
}
