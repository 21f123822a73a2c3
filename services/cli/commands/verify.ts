import { existsSync } from 'node:fs';
import { countOf, InputError, shellWord } from '../../kube/index.js';
import { DamagedLogError, DataFolder, type SqliteLogReader } from '../../log/index.js';
import { verifyHistory } from '../../projector/index.js';
import { type Command, defineCommand } from '../command.js';
import { toggle } from '../option.js';
import { OUTPUT, printResult } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { storedClusters } from '../stored-clusters.js';

interface Verdict {
  readonly cluster: string;
  readonly lastSequence: number | null;
  readonly logProblems: readonly string[];
  /** Null when the history was not compared. */
  readonly historyProblems: readonly string[] | null;
}

function verdictOn(folder: DataFolder, cluster: string, logOnly: boolean): Verdict {
  let log: SqliteLogReader | undefined;
  try {
    log = folder.readLog(cluster);
    const logProblems = log.problems();
    const verdict = { cluster, lastSequence: log.last()?.sequence ?? null, logProblems };
    if (logOnly || logProblems.length > 0) return { ...verdict, historyProblems: null };
    const path = folder.historyPath(cluster);
    return { ...verdict, historyProblems: existsSync(path) ? verifyHistory(log, path, cluster) : ['it is missing'] };
  } catch (error) {
    if (!(error instanceof DamagedLogError)) throw error;
    return { cluster, lastSequence: null, logProblems: [error.problem], historyProblems: null };
  } finally {
    log?.close();
  }
}

function isFaulty({ logProblems, historyProblems }: Verdict): boolean {
  return logProblems.length > 0 || Boolean(historyProblems?.length);
}

function describe({ cluster, lastSequence, logProblems, historyProblems }: Verdict, data: string): string {
  const indented = (lines: readonly string[]): string => lines.map((line) => `\n  ${line}`).join('');
  if (logProblems.length > 0) {
    return `${cluster}: the log is damaged${indented([...logProblems, "Restore the cluster's folder from a backup."])}`;
  }
  const sound = `${cluster}: the log is sound up to record ${lastSequence}`;
  if (!historyProblems) return sound;
  if (historyProblems.length === 0) return `${sound}, and the history agrees with it`;
  const remedy = `Stop the twin and run: twin rebuild --data ${shellWord(data)} --cluster ${shellWord(cluster)}`;
  return `${sound}, but the history is not${indented([...historyProblems, remedy])}`;
}

const command: Command = defineCommand({
  description:
    'Check every checksum of the log, then fold it again and compare the stored history with the result. ' +
    'It changes nothing, works while the twin runs, and ends with status 1 if it finds a fault.',
  options: {
    data: DATA,
    cluster: CLUSTER,
    logOnly: toggle('--log-only', 'skip the history, whose check takes as long as a rebuild'),
    output: OUTPUT,
  },
  examples: {
    'Check every cluster': 'twin verify --data /var/lib/twin',
    "Check one cluster's checksums": 'twin verify --data /var/lib/twin --cluster prod --log-only',
  },
  async run({ options }): Promise<void> {
    const folder = DataFolder.forReading(options.data);
    const verdicts = storedClusters(folder, options.cluster).map((name) => verdictOn(folder, name, options.logOnly));
    await printResult(options.output, verdicts, (all) => all.map((each) => describe(each, options.data)).join('\n'));
    const faulty = verdicts.filter(isFaulty).length;
    if (faulty > 0) throw new InputError(`${faulty} of ${countOf(verdicts.length, 'cluster')} failed the check.`);
  },
});

export default command;
