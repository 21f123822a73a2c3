import {
  countOf,
  type Edit,
  formatDuration,
  groupBy,
  type History,
  HOUR_MS,
  isActive,
  nodeRef,
  type Range,
  type Ref,
  scopes,
  uniqueRefs,
} from '../../kube/index.js';
import type { Suspect } from '../diagnosis/index.js';
import { nodeShifts, rangeOf } from '../disruptions/index.js';
import { titleOf } from '../words.js';
import type { Incident } from './diagnoses.js';
import type { Dossier } from './dossier.js';
import { harmsOf } from './impact.js';
import { section, table } from './markdown.js';
import { groupOfVictim } from './stories.js';

const LOOKBACK_MS = HOUR_MS;
const MOST_OBJECTS = 50;
const MOST_EDITS = 12;

export function suspectsOf({ diagnoses }: Incident): Suspect[] {
  return diagnoses.flatMap(({ suspects }) => suspects);
}

/** Its nodes, its culprits' workloads, what it harmed, and what the suspect edits changed. */
function objectsOf(dossier: Dossier, story: Incident): Ref[] {
  const { cascades, findings } = story;
  const culprits = cascades.flatMap(({ culprit: pod, evictions: [first] }) =>
    pod && first ? groupOfVictim(dossier.history, { pod, sequence: first.sequence }) : [],
  );
  const nodes = [
    ...cascades.flatMap(({ nodeNames }) => nodeNames.map(nodeRef)),
    ...findings.flatMap(({ subject, related }) => [subject, ...related]).filter(({ kind }) => kind === 'Node'),
  ];
  const harmed = harmsOf(dossier, story).map(({ subject }) => subject);
  const suspected = suspectsOf(story).map(({ edit }) => edit.subject);
  return uniqueRefs([nodes, culprits, harmed, suspected].flatMap((refs) => uniqueRefs(refs).slice(0, MOST_OBJECTS)));
}

/** A node that registers itself is nobody's edit, but a change all the same. */
function joiningsOf(history: History, subject: Ref, range: Range): Edit[] {
  return (subject.kind === 'Node' ? nodeShifts(history, subject.name, range) : [])
    .filter(({ before, listed }) => !before && !listed)
    .map(({ sequence, timeMs, type, actor }) => ({
      sequence,
      timeMs,
      type,
      actor,
      subject,
      summary: 'joined',
      fields: [],
    }));
}

/** The latest edits of what an incident involves, oldest first. */
export function editsOfStory(dossier: Dossier, story: Incident, fromMs: number, toMs: number): Edit[] {
  const { history } = dossier;
  const range = { ...rangeOf(history, fromMs, toMs), limit: MOST_EDITS, newestFirst: true };
  const edits = objectsOf(dossier, story).flatMap((ref) => [
    ...joiningsOf(history, ref, range),
    ...history.editsOf(ref, range),
  ]);
  return [...new Map(edits.map((edit) => [edit.sequence, edit])).values()]
    .sort((a, b) => a.sequence - b.sequence)
    .slice(-MOST_EDITS);
}

export function editWords({ subject, summary }: Edit): string {
  return `${titleOf(subject)}: ${summary}`;
}

export function authorOf({ user, actor }: Edit): string | undefined {
  return user && actor ? `${user} with ${actor}` : (user ?? actor);
}

/** Suspects, likeliest first. Harmless edits would look guilty beside them, so those stand only where evictions or nothing is to blame. */
function changesBefore(dossier: Dossier, incident: Incident): { edit: Edit; reason?: string }[] {
  const { beganMs, blows } = incident;
  const suspects = suspectsOf(incident);
  const others =
    suspects.length > 0 && blows.length === 0 ? [] : editsOfStory(dossier, incident, beganMs - LOOKBACK_MS, beganMs);
  return [...suspects, ...others.map((edit) => ({ edit }))];
}

export function changedBeforehand(dossier: Dossier): string {
  const { history, incidents, clock, isSnapshot } = dossier;
  const changes = incidents.flatMap((incident) => changesBefore(dossier, incident));
  const hasSuspects = changes.some(({ reason }) => reason);
  const rows = [...groupBy(changes, ({ edit }) => edit.sequence).values()].map(
    ([{ edit, reason = 'Not a suspect.' }]) => [
      clock(edit.timeMs),
      editWords(edit),
      authorOf(edit) ?? 'not recorded',
      ...(hasSuspects ? [reason] : []),
      String(edit.sequence),
    ],
  );
  const seenMs = Math.min((incidents[0]?.beganMs ?? 0) - history.start.timeMs, LOOKBACK_MS);
  const otherwise =
    isSnapshot || seenMs <= 0
      ? 'Unknown: the record holds nothing from before it began.'
      : `No edit of a node or a workload involved is recorded in the ${formatDuration(seenMs)} before it began${seenMs < LOOKBACK_MS ? ', which is as far back as the record goes' : ''}.`;
  return section(
    'What changed beforehand',
    [table(['Time', 'Change', 'By', ...(hasSuspects ? ['Why it is suspect'] : []), 'Record'], rows)],
    otherwise,
  );
}

/** Their pods are no loss, but a reader who misses them must be told where they went. */
export function namespaceDeletions({ history, fromMs, namespace }: Dossier): { timeMs: number; summary: string }[] {
  const { after } = rangeOf(history, fromMs);
  return history
    .lastSeenIn(scopes.kind('Namespace'), after)
    .filter(
      ({ model, type }) => (namespace ?? model.name) === model.name && (type === 'DELETED' || model.deletionDueMs),
    )
    .flatMap(({ model }) => history.editsOf(model, { after, limit: 1, newestFirst: true }))
    .flatMap((edit) => {
      const pods = history
        .at(edit.sequence - 1)
        .state.pods(edit.subject.name)
        .filter(isActive).length;
      const author = authorOf(edit);
      const summary = `${titleOf(edit.subject)} was deleted${author ? ` by ${author}` : ''}, and with it ${countOf(pods, 'pod')}.`;
      return edit.type === 'DELETED' && pods > 0 ? { timeMs: edit.timeMs, summary } : [];
    });
}
