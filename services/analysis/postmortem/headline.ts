import { countOf, formatDuration, listOf, qualifiedName, uniqueRefs } from '../../kube/index.js';
import { cascadeTitle } from '../cascades/index.js';
import type { SpreadCause } from '../disruptions/index.js';
import type { Finding } from '../findings/index.js';
import type { Dossier } from './dossier.js';
import { findingTitle, lowered, namesOf } from './labels.js';
import { isBeside, isPrecondition, pileNodeOf, type Story, stillHolds } from './stories.js';

const OUTAGE_TRIGGERS: Partial<Record<SpreadCause, string>> = {
  ROLLOUT: 'A rollout',
  DELETED: 'The deletion of pods',
  READINESS: 'Failing pods',
};

/** "The drain of node-3": what a story began with. */
function triggerOf({ origins, blows: [blow], outages: [outage], findings }: Story): string {
  const origin = origins.findLast((each) => !blow || (!isPrecondition(each) && each.sinceMs <= blow.startedAtMs));
  const pile = origin && pileNodeOf(origin);
  if (pile)
    return `Pods of ${namesOf(
      origins.map(({ subject }) => subject),
      2,
    )} piled up on ${pile}`;
  if (origin) return findingTitle(origin);
  if (blow) return cascadeTitle(blow);
  return outage ? (OUTAGE_TRIGGERS[outage.cause] ?? 'The loss of a last pod') : findingTitle(findings[0] as Finding);
}

function evictedIn({ blows }: Story): number {
  return blows.reduce((sum, { evictions }) => sum + evictions.length, 0);
}

/** "took shop/checkout down for 20s", or nothing where no pod was lost. */
function effectOf(story: Story): string | undefined {
  const { outages } = story;
  if (!outages[0]) return evictedIn(story) > 0 ? `evicted ${countOf(evictedIn(story), 'pod')}` : undefined;
  const subjects = uniqueRefs(outages.map(({ subject }) => subject));
  const who = subjects.length === 1 ? qualifiedName(outages[0].subject) : `${subjects.length} workloads`;
  if (outages.some(({ toMs }) => toMs === undefined)) return `took ${who} down`;
  const longestMs = outages.reduce((most, { seconds }) => Math.max(most, seconds * 1000), 0);
  return `took ${who} down for ${outages.length > 1 ? 'up to ' : ''}${formatDuration(longestMs)}`;
}

export function headlineOf(story: Story): string {
  return [triggerOf(story), effectOf(story)].filter(Boolean).join(' ');
}

function endOf({ outages, blows, findings }: Story): number {
  const recoveries = blows.flatMap(({ evictions }) =>
    evictions.map(({ recoveredAtMs, timeMs }) => recoveredAtMs ?? timeMs),
  );
  const ends = outages.length > 0 ? outages.map(({ toMs }) => toMs) : recoveries;
  const known = ends.length > 0 ? ends : findings.map(({ resolvedAtMs }) => resolvedAtMs);
  return known.reduce((latest: number, each = 0) => Math.max(latest, each), 0);
}

function statusOf({ clock, history, isSnapshot }: Dossier, story: Story): string | undefined {
  const atEnd = isSnapshot
    ? 'When the snapshot was taken,'
    : `When this record ends, at ${clock(history.position.timeMs)},`;
  const down = story.outages.filter(({ toMs }) => toMs === undefined).map(({ subject }) => subject);
  if (down.length > 0) return `${atEnd} ${namesOf(down)} still had no ready pod.`;
  const open = story.findings.filter(
    (each) => stillHolds(each) && !isBeside(story, each) && each.kind !== 'STALE_RUNNING',
  );
  if (open.length > 0 && !effectOf(story)) return `${atEnd} it was not resolved.`;
  if (open.length > 0)
    return `${atEnd} ${open.length > 1 ? 'these were' : 'this was'} still open: ${listOf(open.map((each) => lowered(findingTitle(each))))}.`;
  if (story.blows.some(({ endedAtMs }) => endedAtMs === undefined)) return `${atEnd} its cause had not cleared.`;
  const endMs = endOf(story);
  return endMs > story.beganMs ? `It was over at ${clock(endMs)}.` : undefined;
}

function preludeOf({ cascades, blows }: Story): string | undefined {
  const earlier = cascades.filter((cascade) => !blows.includes(cascade));
  if (earlier.length > 1 && earlier.every(({ cause }) => cause === 'DRAIN'))
    return `It followed the drains of ${listOf(earlier.flatMap(({ nodeNames }) => nodeNames))}.`;
  return earlier.length > 0
    ? `It followed ${listOf(earlier.map((cascade) => lowered(cascadeTitle(cascade))))}.`
    : undefined;
}

export function summaryOf(dossier: Dossier, story: Story): string {
  const { outages, blows, beganMs } = story;
  const evicted = evictedIn(story);
  const culprit = blows.find((cascade) => cascade.culprit)?.culprit;
  const needless = blows.flatMap(({ evictions }) => evictions).filter((each) => each.needless).length;
  const wasSeen = blows.every(({ episodes }) => !episodes[0].losses[0].found);
  const time = dossier.clock(beganMs);
  return [
    effectOf(story) ? `From ${time}, ${lowered(headlineOf(story))}.` : `${headlineOf(story)}, from ${time}.`,
    preludeOf(story),
    culprit && `The pod behind it was ${qualifiedName(culprit)}.`,
    outages.length > 0 &&
      evicted > 0 &&
      `${countOf(evicted, 'pod was', 'pods were')} evicted${needless > 0 ? `, ${needless} of them needlessly` : ''}.`,
    outages.length === 0 && evicted > 0 && wasSeen && 'No workload lost all its pods.',
    statusOf(dossier, story),
  ]
    .filter(Boolean)
    .join(' ');
}
