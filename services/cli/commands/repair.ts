import type { Thresholds } from '../../analysis/index.js';
import { formatTime, InputError, listOf, messageOf } from '../../kube/index.js';
import { type DamageSurvey, DataFolder, repairLog, surveyDamage } from '../../log/index.js';
import { progressAt, rebuildHistory, removeHistory } from '../../projector/index.js';
import { type Command, defineCommand } from '../command.js';
import { toggle } from '../option.js';
import { print, remark } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { storedClusters } from '../stored-clusters.js';
import { verdictOn } from '../verdict.js';

function lossesIn({ losses, isReplica }: DamageSurvey): string[] {
  const [first] = losses;
  if (!first) return ['No record is lost.'];
  const lines = losses.map(({ firstSequence, lastSequence, fromMs, toMs }) => {
    const from = fromMs === undefined ? 'the start' : formatTime(fromMs);
    return `Records ${firstSequence} to ${lastSequence} are lost, from ${from} to ${formatTime(toMs)}.`;
  });
  const outlook = isReplica
    ? `The log ends before record ${first.firstSequence}, and the server reads the rest from Kafka, as far as the topic holds it.`
    : 'That time becomes a gap. What last changed in it is missing or out of date until a watch lists the cluster again.';
  return [...lines, outlook];
}

function rebuild(folder: DataFolder, cluster: string, thresholds?: Thresholds): void {
  const log = folder.readLog(cluster);
  try {
    if (log.last()) rebuildHistory({ path: folder.historyPath(cluster), cluster, log, thresholds });
  } finally {
    log.close();
  }
}

async function mendLog(folder: DataFolder, cluster: string, survey: DamageSurvey): Promise<void> {
  const historyPath = folder.historyPath(cluster);
  const { start, thresholds } = progressAt(historyPath) ?? {};
  const beforeReplacing = (): void => removeHistory(historyPath);
  const aside = await repairLog({
    path: folder.logPath(cluster),
    cluster,
    survey,
    startMs: start?.timeMs,
    beforeReplacing,
  });
  rebuild(folder, cluster, thresholds);
  await print(`${cluster}: repaired. The damaged log is kept as ${aside}, which you may delete.`);
}

/** True if the cluster is sound afterwards. */
async function repair(folder: DataFolder, cluster: string, mayChange: boolean): Promise<boolean> {
  const { logProblems, historyProblems } = verdictOn(folder, cluster);
  if (logProblems.length > 0) {
    const survey = surveyDamage(folder.logPath(cluster));
    await print([`${cluster}: the log is damaged: ${listOf(logProblems)}.`, ...lossesIn(survey)].join('\n  '));
    if (mayChange) await mendLog(folder, cluster, survey);
  } else if (historyProblems?.length) {
    await print(`${cluster}: the log is sound, but the history is not: ${listOf(historyProblems)}. Nothing is lost.`);
    if (!mayChange) return false;
    rebuild(folder, cluster);
    await print(`${cluster}: repaired.`);
  } else {
    await print(`${cluster}: nothing to repair.`);
    return true;
  }
  return mayChange;
}

const command: Command = defineCommand({
  description:
    'Give up the records of a damaged log that cannot be read: keep the damaged file aside, note the loss as a gap, ' +
    'and make the history again. Without --yes it only says what would be lost. Stop the server first.',
  options: { data: DATA, cluster: CLUSTER, yes: toggle('-y, --yes', 'repair; without it nothing is changed') },
  examples: {
    'See what would be lost': 'twin repair --data /var/lib/twin',
    'Repair one cluster': 'twin repair --data /var/lib/twin --cluster prod --yes',
  },
  async run({ options: { data, cluster, yes } }): Promise<void> {
    const reading = DataFolder.forReading(data);
    const folder = yes ? DataFolder.forWriting(data) : reading;
    const unsound: string[] = [];
    for (const name of storedClusters(folder, cluster)) {
      try {
        if (!(await repair(folder, name, yes))) unsound.push(name);
      } catch (error) {
        unsound.push(name);
        remark(`${name}: ${messageOf(error)}`);
      }
    }
    folder.close();
    if (unsound.length === 0) return;
    if (yes) throw new InputError(`Could not repair ${listOf(unsound)}.`);
    throw new InputError('Nothing was changed. A backup may hold what is lost; if none does, add --yes.');
  },
});

export default command;
