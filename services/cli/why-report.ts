import { listOf } from '../kube/index.js';
import { findingsText, nameOf, paragraph, shortTime } from './finding-report.js';
import type {
  BlamedEditFragment,
  NamedFragment,
  ToldDiagnosisFragment,
  ToldFindingFragment,
  ToldPodFragment,
} from './generated/operations.js';
import type { Moment } from './parsers.js';
import { table } from './terminal.js';

/** What `twin why -o json` prints. */
export interface WhyAnswer {
  readonly cluster: string;
  readonly time: string;
  readonly since: Moment;
  /** What the fields beside `diagnosis` are about: for a pod, its workload. */
  readonly subject: NamedFragment;
  readonly diagnosis: ToldDiagnosisFragment;
  readonly desired?: number | null;
  readonly ready?: number;
  readonly findings: readonly ToldFindingFragment[];
  readonly outages: readonly { from: string; to: string | null; summary: string }[];
  readonly pods: readonly ToldPodFragment[];
  readonly edits: readonly { sequence: number; time: string; summary: string; actor: string | null }[];
}

const MOST_ROWS = 10;

function labelled(label: string, text: string | null | undefined): string[] {
  return text ? [paragraph(`${label}: ${text}`, '')] : [];
}

/** The answer in brief, for someone who reads no further. */
function briefOf({ verdict, since, summary, remedy, checked, caveats }: ToldDiagnosisFragment, name: string): string {
  const isClear = verdict === 'HEALTHY' || verdict === 'UNKNOWN';
  return [
    `${name}: ${verdict}${since ? ` since ${shortTime(since)}` : ''}`,
    ...summary.split(/(?<=\.) (?=[A-Z\d])/).map((sentence) => paragraph(sentence, '')),
    ...labelled('Remedy', remedy),
    ...labelled('Checked', isClear && checked.length > 0 ? `${checked.join('; ')}.` : undefined),
    ...caveats.flatMap((caveat) => labelled('Caveat', caveat)),
  ].join('\n');
}

function firstRows<Row>(rows: readonly Row[], verbose: boolean, textOf: (shown: readonly Row[]) => string): string {
  const shown = verbose ? rows : rows.slice(0, MOST_ROWS);
  if (rows.length === 0) return '';
  return shown.length < rows.length
    ? `${textOf(shown)}\n... and ${rows.length - shown.length} more (--verbose shows all)`
    : textOf(shown);
}

function editColumns<Row>(editOf: (row: Row) => BlamedEditFragment): Record<string, (row: Row) => string | null> {
  return {
    TIME: (row) => shortTime(editOf(row).time),
    OBJECT: (row) => nameOf(editOf(row).subject),
    BY: (row) => editOf(row).user ?? editOf(row).actor,
    EDIT: (row) => editOf(row).summary,
  };
}

function podsText(pods: readonly ToldPodFragment[], verbose: boolean): string {
  const troubled = pods.filter(({ health }) => verbose || !['SERVING', 'SUCCEEDED'].includes(health));
  // The living come first, where a cut list keeps them.
  const ordered = troubled.toSorted((a, b) => Number(a.health === 'FAILED') - Number(b.health === 'FAILED'));
  return firstRows(ordered, verbose, (shown) =>
    table(shown, {
      NAME: ({ name }) => name,
      NODE: ({ nodeName }) => nodeName,
      STATUS: ({ status }) => status,
      HEALTH: ({ health }) => health,
      WHY: ({ evidence }) => evidence[0]?.summary,
    }),
  );
}

function chainText({ chain }: ToldDiagnosisFragment, verbose: boolean): string {
  // The summary holds a chain of up to three.
  if (chain.length <= 3 && !verbose) return '';
  return chain
    .map(({ sequence, summary }, depth) =>
      paragraph(`${depth > 0 ? '-> ' : ''}${summary}${verbose ? ` (#${sequence})` : ''}`, ' '.repeat(depth)),
    )
    .join('\n');
}

function withSections(head: string, sections: Readonly<Record<string, string>>): string {
  return [head, ...Object.entries(sections).flatMap(([title, text]) => (text ? `== ${title} ==\n${text}` : []))].join(
    '\n\n',
  );
}

function headOf({ cluster, time, diagnosis }: WhyAnswer): string {
  return briefOf(diagnosis, `${nameOf(diagnosis.subject)} in cluster ${cluster} at ${shortTime(time)}`);
}

function editsSection({ recentEdits, subject }: ToldDiagnosisFragment, verbose: boolean): Record<string, string> {
  const title = `The last hour's edits of it and of what it ${subject.kind === 'Namespace' ? 'holds' : 'depends on'}`;
  return {
    [title]: firstRows(recentEdits, verbose, (shown) =>
      table(
        shown,
        editColumns((edit) => edit),
      ),
    ),
  };
}

export function explanationText(explanation: WhyAnswer, verbose: boolean): string {
  const { diagnosis, findings, outages, pods } = explanation;
  const ended = outages.filter(({ to }) => to).toReversed();
  const suspects = verbose || diagnosis.suspects.length > 1 ? diagnosis.suspects : [];
  return withSections(headOf(explanation), {
    'From the symptom to its cause': chainText(diagnosis, verbose),
    'Suspect edits, likeliest first': firstRows(suspects, verbose, (shown) =>
      table(shown, { ...editColumns<(typeof shown)[number]>(({ edit }) => edit), WHY: ({ reason }) => reason }),
    ),
    ...editsSection(diagnosis, verbose),
    [verbose ? 'Pods' : 'Pods that are not serving']: podsText(pods, verbose),
    'Open findings, causes first': findingsText(
      findings.filter(({ resolvedAt }) => !resolvedAt),
      verbose,
    ),
    'Earlier outages': firstRows(ended, verbose, (shown) =>
      shown.map(({ from, summary }) => `${shortTime(from)}\n${paragraph(summary, '  ')}`).join('\n'),
    ),
    'Earlier findings': findingsText(
      findings.filter(({ resolvedAt, kind }) => resolvedAt && kind !== 'OUTAGE'),
      verbose,
    ),
  });
}

/** Each failure is told once. What only fails because of it is named beneath. */
export function namespaceText(
  explanation: WhyAnswer,
  failing: readonly ToldDiagnosisFragment[],
  verbose: boolean,
): string {
  if (failing.length === 0) return explanationText(explanation, verbose);
  const { cluster, time, diagnosis } = explanation;
  const names = new Set(failing.map(({ subject }) => nameOf(subject)));
  const rootOf = ({ chain, subject }: ToldDiagnosisFragment): string =>
    chain.map((link) => nameOf(link.subject)).findLast((name) => names.has(name)) ?? nameOf(subject);
  const blocks = failing.flatMap((each) => {
    const name = nameOf(each.subject);
    const echoes = failing
      .filter((other) => other !== each && rootOf(other) === name)
      .map(({ subject }) => nameOf(subject));
    if (rootOf(each) !== name && echoes.length === 0 && !verbose) return [];
    return [
      briefOf(each, name),
      ...labelled('FAILING because of it', echoes.length > 0 && !verbose ? `${listOf(echoes, MOST_ROWS)}.` : undefined),
    ].join('\n');
  });
  const head = `${nameOf(diagnosis.subject)} in cluster ${cluster} at ${shortTime(time)}: ${failing.length} FAILING`;
  return withSections([head, ...blocks].join('\n\n'), editsSection(diagnosis, verbose));
}
