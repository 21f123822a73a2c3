import { countOf, InputError, shellWord } from '../../kube/index.js';
import { DataFolder } from '../../log/index.js';
import { type Command, defineCommand } from '../command.js';
import { toggle } from '../option.js';
import { OUTPUT, printResult } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { storedClusters } from '../stored-clusters.js';
import { type Verdict, verdictOn } from '../verdict.js';

function isFaulty({ logProblems, historyProblems }: Verdict): boolean {
  return logProblems.length > 0 || Boolean(historyProblems?.length);
}

function describe({ cluster, lastSequence, logProblems, historyProblems }: Verdict, data: string): string {
  const indented = (lines: readonly string[]): string => lines.map((line) => `\n  ${line}`).join('');
  const target = `--data ${shellWord(data)} --cluster ${shellWord(cluster)}`;
  if (logProblems.length > 0) {
    const remedy = `Restore the cluster's folder from a backup, or give those records up: twin repair ${target}`;
    return `${cluster}: the log is damaged${indented([...logProblems, remedy])}`;
  }
  const sound = `${cluster}: the log is sound up to record ${lastSequence}`;
  if (!historyProblems) return sound;
  if (historyProblems.length === 0) return `${sound}, and the history agrees with it`;
  const remedy = `Stop the twin and run: twin rebuild ${target}`;
  return `${sound}, but the history is not${indented([...historyProblems, remedy])}`;
}

const command: Command = defineCommand({
  description:
    'Check every checksum of the log, then build a fresh history and compare the stored one with it. ' +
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
