import { groupBy } from '../../../kube/index.js';
import { compareVersions } from '../../record/versions.js';
import type { Dump, DumpEntry } from './dump.js';
import { bundleOf } from './layouts.js';

/** These change by the second, so two versions of one say nothing about when their files were made. */
const RESTLESS_KINDS: ReadonlySet<string> = new Set(['Event', 'Lease', 'NodeMetrics', 'PodMetrics']);

function detailOf({ described }: DumpEntry): number {
  return ['in brief', 'in full', undefined].indexOf(described);
}

function compareEntries(a: DumpEntry, b: DumpEntry): number {
  return compareVersions(a.resourceVersion, b.resourceVersion) ?? a.pastMs - b.pastMs;
}

/** Negative if `a` holds older versions of objects that are in `b`, positive if newer, undefined if they agree. */
function conflict(a: Dump, b: Dump): number | undefined {
  if (a.entries.size > b.entries.size) {
    const order = conflict(b, a);
    return order && -order;
  }
  let order: number | undefined;
  for (const [key, entry] of a.entries) {
    const other = b.entries.get(key);
    if (!other || other.version === entry.version || other.described !== entry.described) continue;
    if (!RESTLESS_KINDS.has(entry.kind)) order = (order ?? 0) + Math.sign(compareEntries(entry, other));
  }
  return order;
}

function join(into: Dump, dump: Dump): void {
  for (const [key, entry] of dump.entries) {
    const rival = into.entries.get(key);
    const rank = rival && (detailOf(entry) - detailOf(rival) || compareEntries(entry, rival));
    if (rank === undefined || rank >= 0) into.entries.set(key, entry);
  }
  for (const change of dump.sequel) into.sequel.push(change);
  for (const fragment of dump.fragments) into.fragments.push(fragment);
  into.cover.addAll(dump.cover);
  into.pastMs = Math.max(into.pastMs, dump.pastMs);
}

/**
 * Joins dumps into as few snapshots as their conflicts allow, oldest first. Dumps come oldest first, and each goes to
 * the first snapshot after those that it is newer than.
 */
function settle(dumps: readonly Dump[]): Dump[] {
  const snapshots: Dump[] = [];
  for (const dump of dumps.toSorted((a, b) => a.pastMs - b.pastMs)) {
    const newest = snapshots.at(-1);
    const order = newest && conflict(dump, newest);
    if (newest && order === undefined) join(newest, dump);
    else snapshots.splice(order !== undefined && order < 0 ? -1 : snapshots.length, 0, dump);
  }
  return snapshots;
}

/** Files that lie closer together are joined first, so that folders named before and after stay whole. */
function byPlace(dumps: readonly Dump[], depth: number): Dump[] {
  const groups = groupBy(dumps, ({ file }) => file.split(/[/\\]/)[depth]);
  const isOneFile = dumps.every(({ file }) => file.split(/[/\\]/).length <= depth);
  if (isOneFile || depth > 64) return settle(dumps);
  return settle([...groups.values()].flatMap((group) => (group.length > 1 ? byPlace(group, depth + 1) : group)));
}

/** The dumps of one import are one snapshot, unless they hold different versions of the same objects. Uses them up. */
export function snapshotsOf(dumps: readonly Dump[]): Dump[] {
  // A collector reads some objects twice, minutes apart.
  const whole = [...groupBy(dumps, (dump) => bundleOf(dump.file) ?? dump).values()].map((parts) =>
    parts.reduce((into, part) => {
      join(into, part);
      return into;
    }),
  );
  return byPlace(whole, 0).filter(
    ({ entries, sequel, cover }) => entries.size + sequel.length + cover.kinds.length > 0,
  );
}
