import {
  type Edit,
  formatDuration,
  type History,
  HOUR_MS,
  nodeRef,
  type Range,
  type Ref,
  uniqueRefs,
} from '../../kube/index.js';
import { nodeShifts, rangeOf } from '../disruptions/index.js';
import { titleOf } from '../findings/words.js';
import type { Dossier } from './dossier.js';
import { harmsOf } from './impact.js';
import { section, table } from './markdown.js';
import { groupOfVictim, type Story } from './stories.js';

const LOOKBACK_MS = HOUR_MS;
const MOST_OBJECTS = 50;
const MOST_EDITS = 12;

/** Its nodes, its culprits' workloads, and what it harmed. */
function objectsOf(dossier: Dossier, story: Story): Ref[] {
  const { cascades, findings } = story;
  const culprits = cascades.flatMap(({ culprit: pod, evictions: [first] }) =>
    pod && first ? groupOfVictim(dossier.history, { pod, sequence: first.sequence }) : [],
  );
  const nodes = [
    ...cascades.flatMap(({ nodeNames }) => nodeNames.map(nodeRef)),
    ...findings.flatMap(({ subject, related }) => [subject, ...related]).filter(({ kind }) => kind === 'Node'),
  ];
  const harmed = harmsOf(dossier, story).map(({ subject }) => subject);
  return uniqueRefs([nodes, culprits, harmed].flatMap((refs) => uniqueRefs(refs).slice(0, MOST_OBJECTS)));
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
export function editsOfStory(dossier: Dossier, story: Story, fromMs: number, toMs: number): Edit[] {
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

export function changedBeforehand(dossier: Dossier): string {
  const { history, incidents, clock, isSnapshot } = dossier;
  const edits = incidents.flatMap((story) => editsOfStory(dossier, story, story.beganMs - LOOKBACK_MS, story.beganMs));
  const rows = [...new Map(edits.map((edit) => [edit.sequence, edit])).values()]
    .sort((a, b) => a.sequence - b.sequence)
    .map((edit) => [clock(edit.timeMs), editWords(edit), authorOf(edit) ?? 'not recorded', String(edit.sequence)]);
  const seenMs = Math.min((incidents[0]?.beganMs ?? 0) - history.start.timeMs, LOOKBACK_MS);
  const otherwise =
    isSnapshot || seenMs <= 0
      ? 'Unknown: the record holds nothing from before it began.'
      : `No edit of a node or a workload involved is recorded in the ${formatDuration(seenMs)} before it began${seenMs < LOOKBACK_MS ? ', which is as far back as the record goes' : ''}.`;
  return section('What changed beforehand', [table(['Time', 'Change', 'By', 'Record'], rows)], otherwise);
}
