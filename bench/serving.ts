import { type Server, startTwin, TWIN_MAIN } from '../test/support/twin.js';
import { until } from '../test/support/waiting.js';
import type { HistoryName } from './histories/histories.js';
import { importedFolder } from './importing.js';
import { cpuMillisecondsOf, medianOf, peakMegabytesIn, REPORT_USAGE, report, runNode } from './measure.js';
import { diagnosisMs, nodeQueryMs, planMs, QUESTIONS_A_FIGURE, spreadQueryMs, zoneLossMs } from './questions.js';

export async function serve(words: string[]): Promise<Server> {
  const twin = await startTwin(['serve', ...words], { env: { NODE_OPTIONS: REPORT_USAGE } });
  await until('the twin to be ready', async () => (await fetch(`${twin.url}/readyz`)).ok);
  return twin;
}

export async function serveImported(name: HistoryName): Promise<Server> {
  return serve(['--data', await importedFolder(name), '--no-watch', '--query-timeout', '5m']);
}

async function startMs(name: HistoryName): Promise<number> {
  await importedFolder(name);
  const startedAt = performance.now();
  const twin = await serveImported(name);
  await twin.query('{ cluster { sequence } }');
  const ms = performance.now() - startedAt;
  await twin.stop();
  return ms;
}

/** The first size is the baseline of the others. */
export async function servingFigures(names: HistoryName[]): Promise<void> {
  const usual = new Map<string, number>();
  for (const name of names) {
    const compare = (figure: string, ms: number) => {
      report(`${figure}, ${name}`, ms, 'ms', usual.has(figure) ? [names[0]!, usual.get(figure)!] : undefined);
      if (!usual.has(figure)) usual.set(figure, ms);
    };
    compare('start until the first answer', await medianOf(5, () => startMs(name)));
    const twin = await serveImported(name);
    const cpuMsOf = async (ask: typeof nodeQueryMs) => {
      const before = cpuMillisecondsOf(twin.child.pid!);
      await ask(twin, name);
      return (cpuMillisecondsOf(twin.child.pid!) - before) / QUESTIONS_A_FIGURE;
    };
    const listingMs = await cpuMsOf(nodeQueryMs);
    compare("CPU of a node's pods at a past time", listingMs);
    compare("CPU of a workload's spread at a past time", await cpuMsOf(spreadQueryMs));
    const diagnosingMs = await cpuMsOf(diagnosisMs);
    compare('CPU of a diagnosis at a past time', diagnosingMs);
    report(`the same against a listing, ${name}`, diagnosingMs, 'ms', ["a node's pods", listingMs]);
    if (name !== 'month') compare('a plan of 100 moves', await planMs(twin));
    if (name !== 'month') compare('`whatIf` of losing a zone', await zoneLossMs(twin));
    report(`peak memory serving these, ${name}`, peakMegabytesIn((await twin.stop()).stderr), 'MB');
  }
}

export async function commandFigures(): Promise<void> {
  const twin = await serveImported('usual');
  const medianMs = (words: string[]) => medianOf(11, async () => (await runNode(words)).ms);
  const bare: [string, number] = ['`node -e 0`', await medianMs(['-e', '0'])];
  report('`twin --help`', await medianMs([TWIN_MAIN, '--help']), 'ms', bare);
  report(
    '`twin get nodes --server`, 300 nodes',
    await medianMs([TWIN_MAIN, 'get', 'nodes', '--server', twin.url]),
    'ms',
    bare,
  );
  await twin.stop();
}
