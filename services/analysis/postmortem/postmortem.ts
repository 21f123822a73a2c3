import { formatTime } from '../../kube/index.js';
import { blindSpots } from '../blind-spots.js';
import { type Finding, type FoldedHistory, severityRank, traitsOf } from '../findings/index.js';
import { blindSpotsOf } from './blind-spots.js';
import { cascadeFactors } from './cascade-factors.js';
import { changedBeforehand, namespaceDeletions } from './changes.js';
import { type Dossier, dossierOf, type PostmortemScope } from './dossier.js';
import type { Factor } from './factor.js';
import { findingFactors } from './finding-factors.js';
import { headlineOf, summaryOf } from './headline.js';
import { impactTable } from './impact.js';
import { bullets, capped, led, section, text, withCommands } from './markdown.js';
import { OUTAGE_FACTORS } from './outage-factors.js';
import { rootCauseOf } from './root-cause.js';
import { isPrecondition, type Story } from './stories.js';
import { timelineTable } from './timeline.js';

const MOST_BULLETS = 12;

function list(items: readonly (string | undefined)[]): string {
  const unique = [...new Set(items.filter((item) => item !== undefined))];
  return bullets(capped(unique, MOST_BULLETS, (count) => `And ${count} more.`));
}

function openItems(stories: readonly Story[]): string {
  const open = stories
    .flatMap(({ findings }) => findings)
    .filter(({ resolvedAtMs }) => resolvedAtMs === undefined)
    .sort((a, b) => severityRank(b.severity) - severityRank(a.severity));
  const mendable = new Set<string | undefined>(open.flatMap(({ id, kind }) => (kind === 'EVICTION_CASCADE' ? [] : id)));
  // Mending the cause mends a symptom, a cascade's lessons are told above, and a packed node may be meant.
  const isMoot = ({ kind, causedBy, severity }: Finding): boolean =>
    kind === 'EVICTION_CASCADE' ||
    (kind === 'NODE_OVERLOADED' && severity === 'INFO') ||
    (traitsOf({ kind }).isSymptom === true && mendable.has(causedBy?.id));
  return list(
    open
      .filter((each) => !isMoot(each))
      .map((each) => led(`${each.title}.`, each.remedy ? withCommands(each.remedy) : text(each.summary))),
  );
}

interface Aside {
  readonly timeMs: number;
  readonly summary: string;
}

function asideOf({ beganMs, cascades, findings, outages }: Story): Aside {
  const [part] = [...cascades, ...findings, ...outages];
  return { timeMs: beganMs, summary: part?.summary ?? '' };
}

function asideList({ clock }: Dossier, asides: readonly Aside[]): string {
  return list(
    asides.toSorted((a, b) => a.timeMs - b.timeMs).map(({ timeMs, summary }) => `${clock(timeMs)}: ${text(summary)}`),
  );
}

function routineList(dossier: Dossier): string {
  const deletions = dossier.isFocused ? [] : namespaceDeletions(dossier);
  return asideList(dossier, [...dossier.routine.filter(isWorthKnowing).map(asideOf), ...deletions]);
}

/** What passed by itself without harm is not worth a reader's time. */
function isWorthKnowing({ cascades, findings }: Story): boolean {
  return cascades.length > 0 || findings.some(({ resolvedAtMs }) => resolvedAtMs === undefined);
}

/** The lessons of what came first stand first. */
function factorsOf(dossier: Dossier, story: Story): Factor[] {
  const finders = [cascadeFactors, ...OUTAGE_FACTORS];
  const beganAsFinding = story.origins.some((origin) => !isPrecondition(origin));
  return (beganAsFinding ? [findingFactors, ...finders] : [...finders, findingFactors]).flatMap((find) =>
    find(dossier, story),
  );
}

function incidentSections(dossier: Dossier): string[] {
  const { incidents, lesserIncidents } = dossier;
  const factorsByStory = incidents.map((story) => factorsOf(dossier, story));
  const factors = factorsByStory.flat();
  const causes = incidents.flatMap((story, index) => [
    incidents.length > 1 ? `### ${text(headlineOf(story))}` : '',
    ...rootCauseOf(dossier, story, factorsByStory[index] ?? []).map(text),
  ]);
  const summaries = incidents.map((story, index) =>
    index === 0 ? text(summaryOf(dossier, story)) : led('Separately:', text(summaryOf(dossier, story))),
  );
  return [
    section('Summary', summaries),
    section('Impact', [impactTable(dossier)], 'No workload lost a pod.'),
    section('Root cause', causes),
    changedBeforehand(dossier),
    section('Timeline', [timelineTable(dossier)]),
    section(
      'What made it worse',
      [list(factors.map(({ worse }) => worse && text(worse)))],
      'Nothing that the record shows.',
    ),
    section(
      'What would have prevented it',
      [list(factors.map(({ prevention }) => prevention && withCommands(prevention)))],
      'The record shows no missing safeguard.',
    ),
    section('Still open', [openItems([...incidents, ...lesserIncidents])]),
    section('Other incidents in this period', [asideList(dossier, lesserIncidents.map(asideOf))]),
    section('Also in this period', [routineList(dossier)]),
  ];
}

function quietSections(dossier: Dossier): string[] {
  const routine = dossier.routine.filter(isWorthKnowing);
  const unseen = blindSpots(dossier.history, dossier.namespace);
  const verdict = dossier.isSnapshot
    ? 'Nothing in this snapshot is of severity WARNING or above.'
    : 'No outage was found, no pod was evicted for pressure or preempted, and nothing reached the severity WARNING.';
  return [
    section('Summary', [verdict, unseen.length > 0 ? text(`That is no all-clear. ${unseen.join(' ')}`) : '']),
    section('Worth knowing', [routineList(dossier)]),
    section('Still open', [openItems(routine)]),
  ];
}

/** What happened in a stretch of the log, as a Markdown document for a review. */
export function postmortemOf(history: FoldedHistory, scope: PostmortemScope = {}): string {
  const dossier = dossierOf(history, scope);
  const [main] = dossier.incidents;
  const toMs = history.position.timeMs;
  const period = dossier.isSnapshot
    ? `as of ${formatTime(toMs)}`
    : `from ${formatTime(dossier.fromMs)} to ${formatTime(toMs)}`;
  const place = `Cluster ${history.cluster}${scope.namespace === undefined ? '' : `, namespace ${scope.namespace}`}`;
  const legend = main
    ? ' A record is a sequence in the log: `twin get pods --at RECORD` shows the cluster at that moment.'
    : '';
  const blocks = [
    `# Postmortem: ${main ? text(headlineOf(main)) : 'no incident found'}`,
    `${text(`${place}, ${period}.`)} Times are UTC.${legend}`,
    ...(main ? incidentSections(dossier) : quietSections(dossier)),
    section('Gaps in the record', [bullets(blindSpotsOf(dossier).map(text))]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
