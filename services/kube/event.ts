import { kindInfo, kindOf } from './kinds.js';
import { fieldsOf, type Manifest, numberOf, textOf, timeMsOf } from './manifest.js';
import { type Position, type Recorded, recordedOf } from './recorded.js';
import type { Ref } from './ref.js';

export interface KubeEvent extends Recorded<'Event'> {
  readonly about: Ref;
  /** Often absent, and for a node usually its name. */
  readonly aboutUid?: string;
  readonly warning: boolean;
  readonly reason: string;
  readonly message: string;
  readonly count: number;
  readonly firstSeenMs?: number;
  readonly lastSeenMs?: number;
  readonly reporter?: string;
  readonly host?: string;
}

/** These repeat what the objects' own status says, and are most of all Events. */
const ROUTINE_REASONS: ReadonlySet<string> = new Set([
  'Scheduled',
  'Pulling',
  'Pulled',
  'Created',
  'Started',
  'Killing',
  'SuccessfulCreate',
  'SuccessfulDelete',
  'ScalingReplicaSet',
  'Completed',
  'SawCompletedJob',
  'AddedInterface',
]);

export function isRoutine(event: KubeEvent): boolean {
  return !event.warning && ROUTINE_REASONS.has(event.reason);
}

/** Reads both core/v1 and events.k8s.io/v1. */
export function eventOf(manifest: Manifest, position: Position): KubeEvent {
  const involved = fieldsOf(manifest.involvedObject ?? manifest.regarding);
  const series = fieldsOf(manifest.series);
  const source = fieldsOf(manifest.source ?? manifest.deprecatedSource);
  const kind = kindOf(involved);
  const namespace = kindInfo(kind)?.namespaced === false ? undefined : textOf(involved.namespace);
  const firstSeenMs = timeMsOf(manifest.eventTime) ?? timeMsOf(manifest.metadata.creationTimestamp);
  return Object.assign(recordedOf('Event', manifest, position), {
    about: { kind, namespace, name: textOf(involved.name) ?? '' },
    aboutUid: textOf(involved.uid),
    warning: manifest.type === 'Warning',
    reason: textOf(manifest.reason) ?? '',
    message: textOf(manifest.message ?? manifest.note) ?? '',
    count: numberOf(series.count ?? manifest.count ?? manifest.deprecatedCount) ?? 1,
    firstSeenMs: timeMsOf(manifest.firstTimestamp ?? manifest.deprecatedFirstTimestamp) ?? firstSeenMs,
    lastSeenMs:
      timeMsOf(series.lastObservedTime) ??
      timeMsOf(manifest.lastTimestamp ?? manifest.deprecatedLastTimestamp) ??
      firstSeenMs,
    reporter: textOf(source.component) ?? textOf(manifest.reportingComponent ?? manifest.reportingController),
    host: textOf(source.host),
  });
}
