import { countOf, formatDuration, listOf } from '../kube/index.js';
import { findingsText, type Named, nameOf, paragraph, shortTime, type ToldFinding } from './finding-report.js';
import type { Moment } from './parsers.js';
import { table } from './terminal.js';

export interface ToldPod {
  readonly namespace: string;
  readonly name: string;
  readonly nodeName: string | null;
  readonly status: string;
  readonly health: string;
  readonly restarts: number;
  readonly evidence: readonly { readonly summary: string }[];
}

export interface Explanation {
  readonly cluster: string;
  readonly time: string;
  readonly since: Moment;
  readonly subject: Named;
  readonly desired?: number | null;
  readonly ready?: number;
  readonly findings: readonly ToldFinding[];
  readonly outages: readonly { from: string; to: string | null; summary: string }[];
  readonly pods: readonly ToldPod[];
  readonly edits: readonly { sequence: number; time: string; summary: string; actor: string | null }[];
}

const MOST_ROWS = 10;

/** A resolved cause may be older than what was asked for: the chain then ends before it. */
function rootOf(finding: ToldFinding, all: readonly ToldFinding[]): ToldFinding {
  const chain = new Set([finding]);
  for (const { causedBy } of chain) for (const cause of all) if (cause.id === causedBy?.id) chain.add(cause);
  return [...chain].at(-1) ?? finding;
}

function firstSentence({ summary }: ToldFinding): string {
  return summary.split(/(?<=\.) (?=[A-Z\d])/)[0] ?? summary;
}

/** The symptom nearest to the subject: an outage, else the last of the most severe, as causes come first. */
function chiefOf(open: readonly ToldFinding[]): ToldFinding | undefined {
  return (
    open.find(({ kind, severity }) => kind === 'BLIND' && severity !== 'INFO') ??
    open.find(({ kind }) => kind === 'OUTAGE') ??
    open.findLast(({ severity }) => severity === 'CRITICAL') ??
    open.find(({ kind }) => kind === 'DEGRADED') ??
    open.findLast(({ severity }) => severity === 'WARNING')
  );
}

function countsText({ desired, ready, pods }: Explanation): string {
  const serving = pods.filter(({ health }) => health === 'SERVING').length;
  if (ready === undefined) return `${serving} of ${countOf(pods.length, 'pod')} serving`;
  const counts =
    typeof desired === 'number' ? `${ready} of ${countOf(desired, 'pod')} ready` : `${countOf(ready, 'pod')} ready`;
  return serving < ready ? `${counts}, ${ready - serving} of them in doubt` : counts;
}

/** The answer in brief, for someone who reads no further. */
function verdictOf({ time, findings, outages, pods }: Explanation): string {
  const open = findings.filter(({ resolvedAt }) => !resolvedAt);
  const chief = chiefOf(open);
  if (chief) {
    const root = rootOf(chief, findings);
    const lines = [
      `What: ${root === chief ? chief.summary : firstSentence(chief)}`,
      `Since: ${shortTime(chief.since)}`,
      ...(root === chief ? [] : [`Root cause: ${firstSentence(root)}`]),
    ];
    return lines.map((line) => paragraph(line, '')).join('\n');
  }
  const ended = outages.findLast(({ to }) => to)?.to;
  const past = ended
    ? ` Its last outage ended ${formatDuration(Date.parse(time) - Date.parse(ended))} before this.`
    : '';
  if (open.length > 0)
    return `No warning is open, but see ${listOf([...new Set(open.map(({ kind }) => kind))])} below.${past}`;
  const isTroubled = pods.some(({ health }) => !['SERVING', 'SUCCEEDED'].includes(health));
  return `${isTroubled ? 'No finding is open, but some pods are not serving.' : 'Nothing is wrong with it now.'}${past}`;
}

function newest<Row>(rows: readonly Row[], verbose: boolean, textOf: (shown: readonly Row[]) => string): string {
  const shown = verbose ? rows : rows.slice(-MOST_ROWS);
  if (rows.length === 0) return '';
  return shown.length < rows.length
    ? `${textOf(shown)}\n... and ${rows.length - shown.length} more (--verbose shows all)`
    : textOf(shown);
}

function podsText(pods: readonly ToldPod[], verbose: boolean): string {
  const troubled = pods.filter(({ health }) => verbose || !['SERVING', 'SUCCEEDED'].includes(health));
  // The living come last, where a cut list keeps them.
  const ordered = troubled.toSorted((a, b) => Number(b.health === 'FAILED') - Number(a.health === 'FAILED'));
  return newest(ordered, verbose, (shown) =>
    table(shown, {
      NAME: ({ name }) => name,
      NODE: ({ nodeName }) => nodeName,
      STATUS: ({ status }) => status,
      HEALTH: ({ health }) => health,
      WHY: ({ evidence }) => evidence[0]?.summary,
    }),
  );
}

export function explanationText(explanation: Explanation, verbose: boolean): string {
  const { cluster, time, subject, findings, outages, pods, edits } = explanation;
  const open = findings.filter(({ resolvedAt }) => !resolvedAt);
  const resolved = findings.filter(({ resolvedAt, kind }) => resolvedAt && kind !== 'OUTAGE');
  const ended = outages.filter(({ to }) => to);
  const sections = {
    'Open findings, causes first': findingsText(open, verbose),
    [verbose ? 'Pods' : 'Pods that are not serving']: podsText(pods, verbose),
    'Earlier outages': newest(ended, verbose, (shown) =>
      shown.map(({ from, summary }) => `${shortTime(from)}\n${paragraph(summary, '  ')}`).join('\n'),
    ),
    'Earlier findings': findingsText(resolved, verbose),
    'Changes to its spec': newest(edits, verbose, (shown) =>
      table(shown, {
        TIME: (edit) => shortTime(edit.time),
        BY: ({ actor }) => actor,
        CHANGE: ({ summary }) => summary,
      }),
    ),
  };
  const head = `${nameOf(subject)} in cluster ${cluster} at ${shortTime(time)}: ${countsText(explanation)}.\n${verdictOf(explanation)}`;
  return [head, ...Object.entries(sections).flatMap(([title, text]) => (text ? `== ${title} ==\n${text}` : []))].join(
    '\n\n',
  );
}
