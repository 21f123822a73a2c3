import { spawn } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TWIN_MAIN } from '../test/support/twin.js';
import { type HistoryName, historyFile, IDLE_HOURS, WORK_FOLDER } from './histories/histories.js';
import { folderMegabytes, peakMegabytesIn, percentile, REPORT_USAGE, report, runNode } from './measure.js';

const PARSE_BY_LINES = `
  const input = require('node:fs').createReadStream(process.argv[1]);
  (async () => { for await (const line of require('node:readline').createInterface({ input })) JSON.parse(line); })();`;

const folderOf = (name: HistoryName) => join(WORK_FOLDER, `${name}-data`);

async function importAfresh(name: HistoryName) {
  const file = await historyFile(name);
  rmSync(folderOf(name), { recursive: true, force: true });
  return runNode([REPORT_USAGE, TWIN_MAIN, 'import', file, '--data', folderOf(name), '--cluster', name]);
}

/** The folder that the import figures left, or else a new one. */
export async function importedFolder(name: HistoryName): Promise<string> {
  if (!existsSync(folderOf(name))) await importAfresh(name);
  return folderOf(name);
}

async function gzipMegabytes(file: string): Promise<number> {
  let bytes = 0;
  for await (const chunk of spawn('gzip', ['-6', '-c', file]).stdout) bytes += chunk.length;
  return bytes / 1e6;
}

export async function importFigures(name: HistoryName): Promise<void> {
  const file = await historyFile(name);
  const runs: { parseMs: number; ms: number; stderr: string }[] = [];
  while (runs.length < (name === 'usual' ? 3 : 1)) {
    runs.push({ parseMs: (await runNode(['-e', PARSE_BY_LINES, file])).ms, ...(await importAfresh(name)) });
  }
  const medianSeconds = (field: 'ms' | 'parseMs') =>
    percentile(
      runs.map((run) => run[field] / 1000),
      0.5,
    );
  report(`import, ${name}`, medianSeconds('ms'), 's', ['`JSON.parse` by lines', medianSeconds('parseMs')]);
  report(`peak memory importing, ${name}`, Math.max(...runs.map(({ stderr }) => peakMegabytesIn(stderr))), 'MB');
  report(`data folder, ${name}`, folderMegabytes(folderOf(name)), 'MB', ['`gzip -6`', await gzipMegabytes(file)]);
}

export async function idleFigures(): Promise<void> {
  for (const name of ['idleStart', 'idle'] as const) await importAfresh(name);
  const grownMegabytes = folderMegabytes(folderOf('idle')) - folderMegabytes(folderOf('idleStart'));
  report('growth of an idle cluster', (grownMegabytes * 24) / IDLE_HOURS, 'MB a day');
}
