import {
  type ChangeType,
  countOf,
  type Edit,
  formatDuration,
  keyOf,
  listOf,
  qualifiedName,
  uniqueRefs,
} from '../../kube/index.js';
import { cascadeTitle, type EvictionCascade, lowered } from '../cascades/index.js';
import type { SpreadCause } from '../disruptions/index.js';
import type { Finding } from '../findings/index.js';
import { titleOf } from '../words.js';
import { authorOf } from './changes.js';
import { chiefSuspectOf, type Incident } from './diagnoses.js';
import type { Dossier } from './dossier.js';
import { harmsOf } from './impact.js';
import { namesOf } from './labels.js';
import { isBeside, isPrecondition, pileNodeOf, type Story, stillHolds } from './stories.js';

const OUTAGE_TRIGGERS: Partial<Record<SpreadCause, string>> = {
  ROLLOUT: 'A rollout',
  DELETED: 'The deletion of pods',
  READINESS: 'Failing pods',
};

const DEEDS: Readonly<Record<ChangeType, string>> = {
  ADDED: 'the creation',
  MODIFIED: 'an edit',
  DELETED: 'the deletion',
};
const MOST_CULPRITS = 4;

/** "The drain of node-3": what did the harm that `effectOf` counts. */
function triggerOf(story: Story): string {
  const {
    origins,
    blows,
    outages: [outage],
    findings,
  } = story;
  const [blow] = blows;
  const struckMs = blow?.startedAtMs ?? outage?.fromMs;
  const origin = origins.findLast(
    (each) => struckMs === undefined || (!isPrecondition(each) && !isBeside(story, each) && each.sinceMs <= struckMs),
  );
  const pile = origin && pileNodeOf(origin);
  if (pile)
    return `Pods of ${namesOf(
      origins.map(({ subject }) => subject),
      2,
    )} piled up on ${pile}`;
  if (origin) return origin.title;
  const fatal = blows.filter(({ outages }) => outages.length > 0);
  if (blow) return cascadeTitle(...(fatal.length > 0 ? fatal : blows));
  return outage ? (OUTAGE_TRIGGERS[outage.cause] ?? 'The loss of a last pod') : (findings[0] as Finding).title;
}

/** "evicted 2 pods, whose replacements displaced 3 more". */
export function evictionWords(cascades: readonly EvictionCascade[]): string {
  const evictions = cascades.flatMap((cascade) => cascade.evictions);
  const later = evictions.filter(({ depth }) => depth > 1).length;
  return `evicted ${countOf(evictions.length - later, 'pod')}${later > 0 ? `, whose replacements displaced ${later} more` : ''}`;
}

/** "took shop/checkout down for 20s", or nothing where no pod was lost. */
function effectOf({ outages, blows, down }: Story): string | undefined {
  if (!outages[0]) return blows.length > 0 ? evictionWords(blows) : undefined;
  const who = down.size === 1 ? qualifiedName(outages[0].subject) : `${down.size} workloads`;
  const often = down.size === 1 && outages.length > 1 ? ` ${outages.length} times` : '';
  if (outages.some(({ toMs, abandoned }) => toMs === undefined || abandoned)) return `took ${who} down${often}`;
  const longestMs = outages.reduce((most, { seconds }) => Math.max(most, seconds * 1000), 0);
  return `took ${who} down${often && `${often},`} for ${outages.length > 1 ? 'up to ' : ''}${formatDuration(longestMs)}`;
}

/** The edit that every diagnosis of an incident blames. */
function blamedEdit({ diagnoses, blows }: Incident): Edit | undefined {
  const [first, ...others] = diagnoses.map((diagnosis) => chiefSuspectOf(diagnosis)?.edit);
  return blows.length === 0 && others.every((edit) => edit?.sequence === first?.sequence) ? first : undefined;
}

function happeningOf(story: Story): string {
  return [triggerOf(story), effectOf(story)].filter(Boolean).join(' ');
}

export function headlineOf(incident: Incident): string {
  const edit = blamedEdit(incident);
  if (!edit || edit.timeMs > incident.beganMs) return happeningOf(incident);
  const isOwn = incident.diagnoses.some(({ subject }) => keyOf(subject) === keyOf(edit.subject));
  const own = edit.type === 'ADDED' ? 'it was created' : 'it was edited';
  const deed = isOwn && edit.type !== 'DELETED' ? own : `${DEEDS[edit.type]} of ${titleOf(edit.subject)}`;
  return `${happeningOf(incident)}, after ${deed}`;
}

function blameOf({ clock }: Dossier, incident: Incident): string | undefined {
  const edit = blamedEdit(incident);
  if (!edit) return undefined;
  const author = authorOf(edit);
  const deed = `${DEEDS[edit.type]} of ${titleOf(edit.subject)}${author ? ` by ${author}` : ''} at ${clock(edit.timeMs)}`;
  return `The likeliest cause is ${deed}${edit.type === 'MODIFIED' ? `: ${edit.summary}` : ''}.`;
}

function endOf({ outages, blows, findings }: Story): number {
  const recoveries = blows.flatMap(({ evictions }) =>
    evictions.map(({ recoveredAtMs, timeMs }) => recoveredAtMs ?? timeMs),
  );
  const ends = outages.length > 0 ? outages.map(({ toMs }) => toMs) : recoveries;
  const known = ends.length > 0 ? ends : findings.map(({ resolvedAtMs }) => resolvedAtMs);
  return known.reduce((latest: number, each = 0) => Math.max(latest, each), 0);
}

function abandonmentOf(dossier: Dossier, story: Story): string | undefined {
  const harms = harmsOf(dossier, story).filter(({ abandoned }) => abandoned);
  const subjects = uniqueRefs(harms.map(({ subject }) => subject));
  const when = subjects.length === 1 ? ` at ${dossier.clock(harms.at(-1)?.toMs ?? 0)}` : '';
  const who = `${namesOf(subjects)} did not recover: ${subjects.length > 1 ? 'they were' : 'it was'}`;
  return harms.length > 0 ? `${who} scaled to zero or deleted${when}.` : undefined;
}

function culpritsOf({ clock }: Dossier, { blows }: Story): string | undefined {
  const named = blows.flatMap(({ culprit, startedAtMs, nodeNames: [nodeName] }) =>
    culprit ? { name: qualifiedName(culprit), when: `on ${nodeName} at ${clock(startedAtMs)}` } : [],
  );
  const [first] = named;
  if (!first) return undefined;
  if (named.length === blows.length && named.every(({ name }) => name === first.name))
    return `The pod behind it was ${first.name}.`;
  const each = listOf(
    named.map(({ name, when }) => `${name} ${when}`),
    MOST_CULPRITS,
  );
  return `${named.length > 1 ? 'The culprits were' : 'One culprit is known:'} ${each}.`;
}

function statusOf({ clock, history, isSnapshot }: Dossier, story: Story, hasRecovered: boolean): string | undefined {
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
    return `${atEnd} ${open.length > 1 ? 'these were' : 'this was'} still open: ${listOf(open.map((each) => lowered(each.title)))}.`;
  if (story.blows.some(({ endedAtMs }) => endedAtMs === undefined)) return `${atEnd} its cause had not cleared.`;
  const endMs = endOf(story);
  return hasRecovered && endMs > story.beganMs ? `It was over at ${clock(endMs)}.` : undefined;
}

function preludeOf({ cascades, blows }: Story): string | undefined {
  const earlier = cascades.slice(0, cascades.length - blows.length);
  return earlier.length > 0 ? `It followed ${lowered(cascadeTitle(...earlier))}.` : undefined;
}

export function summaryOf(dossier: Dossier, story: Incident): string {
  const { outages, blows, beganMs } = story;
  const evicted = blows.reduce((sum, { evictions }) => sum + evictions.length, 0);
  const abandonment = abandonmentOf(dossier, story);
  const needless = blows.flatMap(({ evictions }) => evictions).filter((each) => each.needless).length;
  const wasSeen = blows.every(({ episodes }) => !episodes[0].losses[0].found);
  const time = dossier.clock(beganMs);
  return [
    effectOf(story) ? `From ${time}, ${lowered(happeningOf(story))}.` : `${happeningOf(story)}, from ${time}.`,
    preludeOf(story),
    blameOf(dossier, story),
    culpritsOf(dossier, story),
    outages.length > 0 &&
      evicted > 0 &&
      `${countOf(evicted, 'pod was', 'pods were')} evicted${needless > 0 ? `, ${needless} of them needlessly` : ''}.`,
    outages.length === 0 && evicted > 0 && wasSeen && 'No workload lost all its pods.',
    abandonment,
    statusOf(dossier, story, !abandonment),
  ]
    .filter(Boolean)
    .join(' ');
}
