import { copyFileSync, existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ALERTS_FILE, GENERATED_SECRET_FILE } from '../../alerter/index.js';
import { formatBytes, formatTime, InputError, listOf, messageOf, type Position } from '../../kube/index.js';
import { copyDatabase, DamagedLogError, DataFolder, explained, isCorruption, SqliteLog } from '../../log/index.js';
import { Projector } from '../../projector/index.js';
import { type Command, defineCommand } from '../command.js';
import { UsageError } from '../exit.js';
import { print, remark } from '../output.js';
import { CLUSTER, DATA } from '../settings/core.js';
import { storedClusters } from '../stored-clusters.js';

/** For the files that the twin can do without: it makes them again. */
function copyUnlessDamaged(path: string, target: string): void {
  try {
    if (existsSync(path)) copyDatabase(path, target);
  } catch (error) {
    if (!isCorruption(error)) throw error;
    rmSync(target, { force: true });
  }
}

/** Checks the copied log and folds what the copied history lacks, so that the copy answers queries as it is. */
function complete(source: DataFolder, logPath: string, historyPath: string, cluster: string): Position | undefined {
  const log = SqliteLog.open(logPath, cluster);
  let projector: Projector | undefined;
  try {
    const [problem] = log.problems();
    if (problem) throw new DamagedLogError(source.logPath(cluster), problem);
    projector = Projector.open({ path: historyPath, cluster, log });
    projector.catchUp();
    return log.last();
  } finally {
    projector?.close();
    log.close();
  }
}

/** The log gets its name last, so a backup that is cut short never passes for a cluster. */
function backUp(source: DataFolder, target: DataFolder, cluster: string): string {
  const logPath = target.logPath(cluster);
  const historyPath = target.historyPath(cluster);
  const partialPath = `${logPath}.partial`;
  try {
    // History first: it may be behind its log, but never ahead.
    copyUnlessDamaged(source.historyPath(cluster), historyPath);
    copyDatabase(source.logPath(cluster), partialPath);
    const { sequence = 0, timeMs = 0 } = complete(source, partialPath, historyPath, cluster) ?? {};
    renameSync(partialPath, logPath);
    const size = formatBytes(statSync(logPath).size + statSync(historyPath).size);
    return `${cluster}: copied up to record ${sequence} at ${formatTime(timeMs)}, ${size}`;
  } catch (error) {
    rmSync(dirname(logPath), { recursive: true, force: true });
    throw explained(error, isCorruption(error) ? source.logPath(cluster) : logPath);
  }
}

/** Without them, open alerts would never be resolved, and webhooks would be signed with another secret. */
function copyAlertState(source: string, target: string): void {
  copyUnlessDamaged(join(source, ALERTS_FILE), join(target, ALERTS_FILE));
  const secretPath = join(source, GENERATED_SECRET_FILE);
  if (existsSync(secretPath)) copyFileSync(secretPath, join(target, GENERATED_SECRET_FILE));
}

const command: Command = defineCommand({
  description:
    'Copy the data to a new folder, and check the copy. It works while the twin runs. ' +
    'The copy is a data folder: restore it by moving it into place, or use it with --data as it is.',
  operands: { '<folder>': 'where the copy goes; it must be new or empty' },
  options: { data: DATA, cluster: CLUSTER },
  examples: { 'Back up every cluster': 'twin backup /backups/twin-monday --data /var/lib/twin' },
  async run({ options, operands: [path = ''] }): Promise<void> {
    const source = DataFolder.forReading(options.data);
    const clusters = storedClusters(source, options.cluster);
    // A volume of its own comes with a lost+found.
    if (
      existsSync(path) &&
      (!statSync(path).isDirectory() || readdirSync(path).some((name) => name !== 'lost+found'))
    ) {
      throw new UsageError(`${path} is not an empty folder. A backup never overwrites anything: name a new one.`);
    }
    const target = DataFolder.forWriting(path);
    const failed: string[] = [];
    for (const cluster of clusters) {
      try {
        await print(backUp(source, target, cluster));
      } catch (error) {
        failed.push(cluster);
        remark(`${cluster}: ${messageOf(error)}`);
      }
    }
    if (options.cluster === undefined) copyAlertState(source.path, target.path);
    target.close();
    if (failed.length > 0) throw new InputError(`The backup lacks ${listOf(failed)}.`);
  },
});

export default command;
