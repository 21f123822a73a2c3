import type { ImportSummary, Progress } from '../ingester/index.js';
import { countOf, formatBytes, formatDuration, formatPercent, formatTime } from '../kube/index.js';

const FIRST_PROGRESS_MS = 2000;
const TERMINAL_PROGRESS_MS = 250;
const LOGGED_PROGRESS_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

/** Shows on stderr how far a long import is: in place on a terminal, a line now and then elsewhere. */
export async function withProgress<Result>(
  work: (onProgress: (progress: Progress) => void) => Promise<Result>,
): Promise<Result> {
  const { stderr } = process;
  let dueMs = performance.now() + FIRST_PROGRESS_MS;
  let isShown = false;
  try {
    return await work(({ readBytes, totalBytes }) => {
      if (performance.now() < dueMs) return;
      dueMs = performance.now() + (stderr.isTTY ? TERMINAL_PROGRESS_MS : LOGGED_PROGRESS_MS);
      const share = totalBytes ? ` of ${formatBytes(totalBytes)} (${formatPercent(readBytes / totalBytes)})` : '';
      const text = `Importing: read ${formatBytes(readBytes)}${share}`;
      stderr.write(stderr.isTTY ? `${CLEAR_LINE}${text}` : `${text}\n`);
      isShown = true;
    });
  } finally {
    if (isShown && stderr.isTTY) stderr.write(CLEAR_LINE);
  }
}

function row(label: string, lines: readonly string[]): string[] {
  return lines.map((line, at) => `  ${(at === 0 ? label : '').padEnd(13)}${line}`);
}

export function passedOverLines({ passedOver }: ImportSummary): string[] {
  return passedOver.map(({ count, unit, reason, examples }) => {
    const names = examples.map((example) => example.split('/').slice(-2).join('/'));
    const shown = count > names.length && unit === 'file' ? [...names, '…'] : names;
    return `${countOf(count, unit)}: ${reason}${shown.length > 0 ? ` (${shown.join(', ')})` : ''}`;
  });
}

function spanOf({ fromMs, toMs }: ImportSummary['clusters'][number]): string {
  if (fromMs === toMs) return `at ${formatTime(toMs)}`;
  return `from ${formatTime(fromMs)} to ${formatTime(toMs)} (${formatDuration(toMs - fromMs)})`;
}

export function describeImport(summary: ImportSummary, nextCommands: readonly string[]): string {
  const added = summary.clusters.filter(({ alreadyImported }) => !alreadyImported);
  const headings = summary.clusters.map((cluster) =>
    cluster.alreadyImported
      ? `Cluster "${cluster.name}": this was already imported, so nothing was added.`
      : `Cluster "${cluster.name}": imported ${countOf(cluster.records, 'record')}, ${spanOf(cluster)}.`,
  );
  const files = Object.entries(summary.filesByFormat).map(([format, count]) => `${countOf(count, 'file')}: ${format}`);
  const kinds = Object.entries(summary.objectsByKind).sort(([, a], [, b]) => b - a);
  const details = [
    ...row('Read', files),
    ...row('Objects', kinds.length > 0 ? [kinds.map(([kind, count]) => `${count} ${kind}`).join(', ')] : []),
    ...row('Snapshots', summary.snapshots > 1 ? [`${summary.snapshots}, since the dumps hold different versions`] : []),
    ...row('Passed over', passedOverLines(summary)),
    ...row('Mind', summary.warnings),
  ];
  return [...headings, ...(added.length > 0 ? details : []), ...row('Next', nextCommands)].join('\n');
}
