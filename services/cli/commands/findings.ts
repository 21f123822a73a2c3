import { FINDING_KINDS, isAtLeast, SEVERITIES } from '../../analysis/index.js';
import { countOf, type Severity } from '../../kube/index.js';
import type { Client } from '../client/client.js';
import { type Command, defineCommand } from '../command.js';
import { failOn, MAX_AGE } from '../fail-on.js';
import { fetchPosition, findingsText, shortTime, tallyOf } from '../finding-report.js';
import { FindingsDocument, FindingsEverDocument, type FindingsEverQueryVariables } from '../generated/operations.js';
import { option, toggle, type Values } from '../option.js';
import { printResult, remark } from '../output.js';
import { choice, commaSeparated } from '../parsers.js';
import { FILE_OPTIONS, NAMESPACE, READING_OPTIONS, SINCE, withTwin } from '../reading.js';

const OPTIONS = {
  namespace: NAMESPACE,
  since: SINCE,
  kind: option('--kind <kinds>', 'only these kinds, as node-lost,outage', commaSeparated(choice(FINDING_KINDS))),
  severity: option(
    '--severity <least>',
    'only from this severity up: info, warning or critical',
    choice(SEVERITIES),
    'info',
  ),
  verbose: toggle('--verbose', 'show every finding, with its remedy, evidence and id'),
  failOn: option(
    '--fail-on <severity>',
    'exit with status 3 if an open finding is this severe, or worse',
    choice(SEVERITIES),
  ),
  maxAge: MAX_AGE,
  ...READING_OPTIONS,
  ...FILE_OPTIONS,
} as const;

/** Someone who brings a recording wants to know what happened in it, not only how it ends. */
async function earlierHint(twin: Client, filter: FindingsEverQueryVariables, shown: number): Promise<string> {
  const { cluster } = await twin.query(FindingsEverDocument, filter);
  const resolved = cluster.findings.totalCount - shown;
  return resolved > 0 ? ` ${resolved} more resolved earlier: add --since 0 to see them.` : '';
}

async function report(twin: Client, options: Values<typeof OPTIONS>, isFromFiles: boolean): Promise<void> {
  const { namespace, since, kind: kinds, severity, verbose, output } = options;
  const least = options.failOn && isAtLeast(severity, options.failOn) ? options.failOn : severity;
  const all = await twin.all(FindingsDocument, { since, kinds, least, namespace }, ({ cluster }) => cluster.findings);
  const findings = all.filter((finding) => isAtLeast(finding.severity, severity));
  await printResult(output, findings, (each) => findingsText(each, verbose));
  if (output === 'table') {
    const { name, time } = await fetchPosition(twin);
    const hint =
      isFromFiles && !since ? await earlierHint(twin, { kinds, least: severity, namespace }, findings.length) : '';
    const tally = findings.length > 0 ? `\n${tallyOf(findings)}` : `No ${since ? '' : 'open '}findings`;
    remark(`${tally} in cluster ${name} at ${shortTime(time)}.${hint}`);
  }
  if (!options.failOn) return;
  const threshold: Severity = options.failOn;
  const met = all.filter((finding) => !finding.resolvedAt && isAtLeast(finding.severity, threshold));
  await failOn(
    twin,
    options,
    met.length > 0 ? `${countOf(met.length, 'open finding is', 'open findings are')} ${threshold} or worse` : undefined,
  );
}

const command: Command = defineCommand({
  description: 'List what is wrong, worst first, with each symptom beneath its cause.',
  operands: { '[paths...]': 'dumps or recordings to answer from, with no data folder' },
  options: OPTIONS,
  examples: {
    'What is wrong now': 'twin findings',
    'What went wrong in one namespace during the night': 'twin findings -n shop --since 12h',
    'Straight from a dump': 'twin findings support-bundle.tar.gz',
    'Stop a pipeline before it drains': 'twin findings --server http://localhost:4000 --fail-on warning',
  },
  run: (invocation) =>
    withTwin(
      invocation,
      (twin) => report(twin, invocation.options, invocation.operands.length > 0),
      invocation.operands,
    ),
});

export default command;
