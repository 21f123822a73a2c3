import { countOf, formatTime, qualifiedName, type Severity } from '../kube/index.js';
import type { Client } from './client/client.js';
import { type NamedFragment, PositionDocument, type ToldFindingFragment } from './generated/operations.js';

export async function fetchPosition(twin: Client): Promise<{ name: string; time: string }> {
  return (await twin.query(PositionDocument)).cluster;
}

/** Beyond this, findings of one kind under one cause are counted and not shown. */
const MOST_ALIKE = 5;
const WIDEST_LINE = 120;

export function nameOf({ kind, namespace, name }: NamedFragment): string {
  return `${kind.toLowerCase()} ${qualifiedName({ namespace: namespace ?? undefined, name })}`;
}

export function shortTime(time: string): string {
  return formatTime(Date.parse(time));
}

/** Only on a terminal, and never inside a `command`, so that grep and copying both work. */
export function paragraph(text: string, indent: string): string {
  const width = process.stdout.isTTY ? Math.min(process.stdout.columns, WIDEST_LINE) : Infinity;
  const lines: string[] = [];
  for (const word of text.match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines.join('\n');
}

function findingText(finding: ToldFindingFragment, isUrgent: boolean, verbose: boolean, indent: string): string {
  const { id, kind, severity, subject, summary, remedy, caveats, since, resolvedAt, causedBy, evidence } = finding;
  const when = resolvedAt ? `${shortTime(since)} to ${shortTime(resolvedAt)}` : `since ${shortTime(since)}`;
  const rank = resolvedAt ? `resolved ${severity}` : severity;
  const paragraphs = [
    summary,
    indent === '' && causedBy && `Caused by: ${causedBy.kind} of ${nameOf(causedBy.subject)}`,
    isUrgent && remedy && `Remedy: ${remedy}`,
    ...(isUrgent ? caveats.map((caveat) => `Caveat: ${caveat}`) : []),
    ...(verbose
      ? evidence.map((each) => `#${each.sequence} ${shortTime(each.time)} ${nameOf(each.subject)}: ${each.summary}`)
      : []),
  ];
  const head = `${indent}${indent && '-> '}${[rank, kind, nameOf(subject), when, ...(verbose ? [`id ${id}`] : [])].join('  ')}`;
  return [head, ...paragraphs.flatMap((each) => (each ? paragraph(each, `${indent}${indent && ' '}  `) : []))].join(
    '\n',
  );
}

/** A cause that is only INFO by itself is still the thing to mend when its symptoms are worse. */
function needsAction(
  { id, severity, resolvedAt }: ToldFindingFragment,
  symptomsOf: ReadonlyMap<string, ToldFindingFragment[]>,
): boolean {
  return (
    !resolvedAt &&
    (severity !== 'INFO' || (symptomsOf.get(id) ?? []).some((symptom) => needsAction(symptom, symptomsOf)))
  );
}

function branches(
  findings: readonly ToldFindingFragment[],
  symptomsOf: ReadonlyMap<string, ToldFindingFragment[]>,
  verbose: boolean,
  indent: string,
): string[] {
  const counts = new Map<string, number>();
  const shown = findings.filter(({ id, kind, severity }) => {
    const count = (counts.get(`${severity} ${kind}`) ?? 0) + 1;
    const isShown = verbose || count <= MOST_ALIKE || symptomsOf.has(id) || (indent === '' && severity !== 'INFO');
    if (count <= MOST_ALIKE || !isShown) counts.set(`${severity} ${kind}`, count);
    return isShown;
  });
  const blocks = shown.map((finding) =>
    [
      findingText(finding, verbose || needsAction(finding, symptomsOf), verbose, indent),
      ...branches(symptomsOf.get(finding.id) ?? [], symptomsOf, verbose, `${indent}  `),
    ].join('\n'),
  );
  const rest = [...counts].filter(([, count]) => count > MOST_ALIKE);
  return [
    ...blocks,
    ...rest.map(([alike, count]) => `${indent}... and ${count - MOST_ALIKE} more ${alike} (--verbose shows all)`),
  ];
}

/** Each root cause with its symptoms beneath it. The incident that holds the first finding comes first. */
export function findingsText(findings: readonly ToldFindingFragment[], verbose: boolean): string {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const causeOf = ({ causedBy }: ToldFindingFragment): ToldFindingFragment | undefined => byId.get(causedBy?.id ?? '');
  const roots = new Set<ToldFindingFragment>();
  const symptomsOf = new Map<string, ToldFindingFragment[]>();
  for (const finding of findings) {
    const chain = [finding];
    for (let cause = causeOf(finding); cause && !chain.includes(cause); cause = causeOf(cause)) chain.push(cause);
    const isInLoop = causeOf(chain.at(-1) ?? finding) !== undefined;
    const [, cause] = chain;
    roots.add(isInLoop ? finding : (chain.at(-1) ?? finding));
    if (!cause || isInLoop) continue;
    const symptoms = symptomsOf.get(cause.id) ?? [];
    if (symptoms.push(finding) === 1) symptomsOf.set(cause.id, symptoms);
  }
  return branches([...roots], symptomsOf, verbose, '').join('\n\n');
}

/** `1 critical, 2 warnings, 3 info, 4 resolved`. */
export function tallyOf(findings: readonly ToldFindingFragment[]): string {
  const open = (severity: Severity): number =>
    findings.filter((each) => !each.resolvedAt && each.severity === severity).length;
  const counts = [
    countOf(open('CRITICAL'), 'critical', 'critical'),
    countOf(open('WARNING'), 'warning'),
    countOf(open('INFO'), 'info', 'info'),
    countOf(findings.filter(({ resolvedAt }) => resolvedAt).length, 'resolved', 'resolved'),
  ];
  return counts.filter((text) => !text.startsWith('0 ')).join(', ');
}
