import {
  conditionOf,
  type Difference,
  type Fields,
  fieldsOf,
  isFields,
  itemsOf,
  numberOf,
  type PathStep,
  textOf,
  timeMsOf,
} from '../../kube/index.js';

/** The entries of `managedFields`: one for each manager, operation and subresource. */
export type Managers = readonly Fields[];

/** An entry's time is cut to whole seconds, and an event takes a moment to arrive. */
const FRESH_MS = 2000;

/** When the deletion of an object was asked for. `deletionTimestamp` is when its grace ends. */
export function deletionAskedMs(metadata: Fields): number | undefined {
  const dueMs = timeMsOf(metadata.deletionTimestamp);
  const graceSeconds = numberOf(metadata.deletionGracePeriodSeconds);
  return dueMs === undefined || graceSeconds === undefined ? undefined : dueMs - Math.max(graceSeconds, 0) * 1000;
}

/** They are most of an object's text, and the log does not hold them. */
export function takeManagers(value: unknown): Managers {
  const { metadata } = fieldsOf(value);
  if (!isFields(metadata) || metadata.managedFields === undefined) return [];
  // After `delete`, every later read of the metadata would be slow.
  const { managedFields, ...rest } = metadata;
  (value as Record<string, unknown>).metadata = rest;
  return itemsOf(managedFields);
}

function soleManagerOf(entries: Managers): string | undefined {
  const manager = entries[0]?.manager;
  return entries.every((entry) => entry.manager === manager) ? textOf(manager) : undefined;
}

function stampOf({ manager, subresource, time }: Fields): string {
  return `<${textOf(manager)} ${textOf(subresource) ?? ''} ${textOf(time)}>`;
}

/** What is remembered of a version's managers. */
export function stampsOf(managers: Managers): string {
  return managers.map(stampOf).join('');
}

/** The manager whose entry came, or whose time moved. A write that only removes fields moves none, unless it is an apply. */
export function restampedManager(managers: Managers, stampsBefore: string | undefined): string | undefined {
  return stampsBefore ? soleManagerOf(managers.filter((entry) => !stampsBefore.includes(stampOf(entry)))) : undefined;
}

/** Bindings, evictions and deletions leave `managedFields` alone, so the manager before them did not make them. */
function hasLaterWrite(object: Fields, writtenMs: number): boolean {
  const status = fieldsOf(object.status);
  const { conditions } = status;
  if (Array.isArray(conditions) && conditions.length === 1 && conditionOf(status, 'PodScheduled')?.status === 'True') {
    return true;
  }
  const disruption = conditionOf(status, 'DisruptionTarget');
  const evictedMs =
    disruption?.reason === 'EvictionByEvictionAPI' ? timeMsOf(disruption.lastTransitionTime) : undefined;
  const metadata = fieldsOf(object.metadata);
  const unmanagedMs = deletionAskedMs(metadata) ?? timeMsOf(metadata.deletionTimestamp) ?? evictedMs;
  return unmanagedMs !== undefined && unmanagedMs >= writtenMs;
}

/** Nobody, where two share the newest second, or one has no time, as after `kubectl scale`. */
export function newestManager(object: Fields, entries: Managers, sinceMs: number = 0): string | undefined {
  const times = entries.map(({ time }) => timeMsOf(time) ?? Number.NaN);
  const newestMs = times.reduce((a, b) => Math.max(a, b), 0);
  if (!(newestMs >= sinceMs) || hasLaterWrite(object, newestMs)) return undefined;
  return soleManagerOf(entries.filter((_, index) => times[index] === newestMs));
}

function writesStatus({ subresource, fieldsV1 }: Fields): boolean {
  return subresource === 'status' || 'f:status' in fieldsOf(fieldsV1);
}

export function creatorOf(managers: Managers): string | undefined {
  return soleManagerOf(managers.filter(({ subresource }) => !subresource));
}

/** For a second write of the status within one second, which moves no time. */
export function statusWriterOf(object: Fields, managers: Managers, timeMs: number): string | undefined {
  return newestManager(object, managers.filter(writesStatus), timeMs - FRESH_MS);
}

function childOf(set: Fields, step: PathStep): unknown {
  if (typeof step === 'string') return set[`f:${step}`];
  const names = (key: string): boolean => {
    try {
      return Object.entries(JSON.parse(key.slice(2))).every(
        ([field, value]) => (fieldsOf(step.item)[field] ?? value) === value,
      );
    } catch {
      return false;
    }
  };
  return Object.entries(set).find(([key]) => key.startsWith('k:') && key.includes(step.name) && names(key))?.[1];
}

/** How far an entry's set follows a path. It may end early, at a list or a mapping that is owned whole. */
function depthOwned({ fieldsV1 }: Fields, steps: readonly PathStep[]): number {
  let set = fieldsOf(fieldsV1);
  for (const [depth, step] of steps.entries()) {
    const child = childOf(set, step);
    if (!isFields(child)) return Object.keys(set).length === 0 ? depth : 0;
    set = child;
  }
  return steps.length;
}

export function ownersOf(managers: Managers, steps: readonly PathStep[]): Managers {
  const depths = managers.map((entry) => depthOwned(entry, steps));
  const deepest = depths.reduce((a, b) => Math.max(a, b), 1);
  return managers.filter((_, index) => depths[index] === deepest);
}

/** Whoever changes a field takes it from all others, so its owner wrote it. A removed field has no owner. */
export function writerOf(managers: Managers, differences: readonly Difference[]): string | undefined {
  return soleManagerOf(differences.flatMap(({ steps, to }) => (to === undefined ? [] : ownersOf(managers, steps))));
}
