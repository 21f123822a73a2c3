import { type Edit, groupBy, listOf, qualifiedName } from '../../kube/index.js';
import { lowered } from '../cascades/index.js';
import type { Finding, FindingKind } from '../findings/index.js';
import type { Outage } from '../spread/index.js';
import { cascadeMoments, type Happening, TOGETHER_MS } from './cascade-moments.js';
import { authorOf, editsOfStory, editWords, suspectsOf } from './changes.js';
import type { Incident } from './diagnoses.js';
import type { Dossier } from './dossier.js';
import { table } from './markdown.js';
import { isBeside, isPrecondition, type Story, stillHolds } from './stories.js';

const MOST_ROWS = 40;
const MOST_AT_ONCE = 4;
const SHOWN_WITHIN_MS = 5000;
/** Cascades and outages tell of these in their own words. */
const TOLD_ELSEWHERE: readonly FindingKind[] = ['OUTAGE', 'EVICTION_CASCADE', 'ADMISSION_LOOP', 'STALE_RUNNING'];

function outageMoments({ subject: workload, onset, toMs = 0, abandoned, evidence: [, ready] }: Outage): Happening[] {
  const subject = qualifiedName(workload);
  return [
    { ...onset, subject, what: 'went down' },
    ...(ready ? [{ ...ready, subject, what: 'had a ready pod again' }] : []),
    ...(abandoned ? [{ timeMs: toMs, subject, what: 'was scaled to zero or deleted, still without a ready pod' }] : []),
  ];
}

/** Takes moments in order. */
function withSubjectsJoined(moments: readonly Happening[]): Happening[] {
  const latest = new Map<string, Happening>();
  const runs = groupBy(moments, (moment) => {
    const first = moment.subject === undefined ? undefined : latest.get(moment.what);
    if (first && moment.timeMs - first.timeMs <= TOGETHER_MS) return first;
    latest.set(moment.what, moment);
    return moment;
  });
  return [...runs].map(([first, run]) => {
    const subjects = [...new Set(run.flatMap(({ subject }) => subject ?? []))].sort();
    const what = subjects.length > 1 ? first.what.replace(/^was /, 'were ') : first.what;
    return { ...first, what: `${listOf(subjects)} ${what}`.trimStart() };
  });
}

function findingMoments({ history }: Dossier, finding: Finding, cites: boolean): Happening[] {
  const { sinceMs, resolvedAtMs, evidence, kind } = finding;
  const title = finding.title;
  // Objects carry whole seconds, so the record that shows it dates it better.
  const shown = evidence.find(({ timeMs }) => timeMs >= sinceMs && timeMs - sinceMs <= SHOWN_WITHIN_MS);
  const at = (timeMs: number): Omit<Happening, 'what'> => ({
    timeMs,
    sequence: timeMs < history.start.timeMs ? undefined : history.positionAt(timeMs)?.sequence,
  });
  const onset = shown ? { timeMs: shown.timeMs, sequence: shown.sequence } : at(sinceMs);
  const trigger =
    cites && shown
      ? ` (${`${title} ${shown.summary}`.includes(shown.subject.name) ? '' : `${qualifiedName(shown.subject)}: `}${shown.summary})`
      : '';
  const hasEnd = resolvedAtMs !== undefined && kind !== 'OOM_KILLED' && (cites || !isPrecondition(finding));
  return [
    { ...onset, what: `${title}${trigger}` },
    ...(hasEnd ? [{ ...at(resolvedAtMs), what: `Resolved: ${lowered(title)}` }] : []),
  ];
}

function storyMoments(dossier: Dossier, story: Incident): Happening[] {
  const { cascades, blows, outages, findings, origins } = story;
  const nodeNames = new Set(cascades.flatMap((cascade) => cascade.nodeNames));
  const isTold = (finding: Finding): boolean =>
    finding.subject.kind === 'Node' && finding.kind === 'NODE_LOST'
      ? nodeNames.has(finding.subject.name)
      : TOLD_ELSEWHERE.includes(finding.kind) || isBeside(story, finding);
  const isOnlyFindings = cascades.length + outages.length === 0;
  return [
    ...cascades.flatMap((cascade) => cascadeMoments(dossier, cascade, outages.length > 0 || !blows.includes(cascade))),
    ...outages.flatMap(outageMoments),
    ...findings
      .filter((each) => !isTold(each) || (isOnlyFindings && origins.includes(each)))
      .flatMap((each) =>
        findingMoments(dossier, each, isOnlyFindings && story.diagnoses.length === 0 && origins.includes(each)),
      ),
  ];
}

function isMereNote({ type, fields }: Edit): boolean {
  return type === 'MODIFIED' && fields.every(({ path }) => path.startsWith('metadata.annotations'));
}

export function timelineTable(dossier: Dossier): string {
  const { incidents, clock } = dossier;
  const own = incidents.flatMap((story) => storyMoments(dossier, story));
  const sequences = new Set(own.map(({ sequence }) => sequence));
  const lastMs = own.reduce((latest, { timeMs }) => Math.max(latest, timeMs), 0);
  const endMs = ({ findings }: Story): number => (findings.some(stillHolds) ? Infinity : lastMs);
  const editsOf = (incident: Incident): Edit[] => [
    ...suspectsOf(incident).flatMap(({ edit, role }) => (role === 'DOUBTFUL' ? [] : edit)),
    ...editsOfStory(dossier, incident, incident.beganMs + 1, endMs(incident)).filter(
      (edit) => !sequences.has(edit.sequence) && !isMereNote(edit),
    ),
  ];
  const responses = [...new Map(incidents.flatMap(editsOf).map((edit) => [edit.sequence, edit])).values()].map(
    (edit): Happening => {
      const author = authorOf(edit);
      return {
        timeMs: edit.timeMs,
        sequence: edit.sequence,
        what: `${editWords(edit)}${author ? ` (${author})` : ''}`,
      };
    },
  );
  const moments = [...own, ...responses];
  moments.sort((a, b) => a.timeMs - b.timeMs || (a.sequence ?? 0) - (b.sequence ?? 0));
  const rows = [
    ...groupBy(withSubjectsJoined(moments), ({ timeMs, sequence }) => `${timeMs} ${sequence}`).values(),
  ].map((same) => {
    const [{ timeMs, sequence }] = same;
    return [
      clock(timeMs),
      [...new Set(same.map(({ what }, index) => (index === 0 ? what : lowered(what))))]
        .slice(0, MOST_AT_ONCE)
        .join('; '),
      String(sequence ?? ''),
    ];
  });
  const skipped = rows.length - MOST_ROWS;
  if (skipped > 1) rows.splice(MOST_ROWS - MOST_ROWS / 4, skipped, ['…', `${skipped} more`, '']);
  return table(['Time', 'What happened', 'Record'], rows);
}
