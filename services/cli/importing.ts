import type { Thresholds } from '../analysis/index.js';
import { type Destination, type ImportOptions, type ImportSummary, importPaths } from '../ingester/index.js';
import { DataFolder, KafkaLog, type KafkaSettings } from '../log/index.js';
import { Projector, rebuildIfFlawed, ThreadedProjector } from '../projector/index.js';

export type Settings = Omit<ImportOptions, 'open'>;

interface FolderSettings extends Settings {
  readonly thresholds?: Thresholds;
  /** This many clusters are folded on threads of their own, while the next lines are read. */
  readonly spareThreads?: number;
}

/** Imports into a data folder, folding as it goes, so that the folder can be asked when this resolves. */
export async function importIntoFolder(
  paths: readonly string[],
  dataDirectory: string,
  { thresholds, spareThreads = 0, ...settings }: FolderSettings = {},
): Promise<ImportSummary> {
  const folder = DataFolder.forWriting(dataDirectory);
  const opened: { close(): void }[] = [folder];
  const open = (cluster: string): Destination => {
    const log = folder.openLog(cluster);
    opened.push(log);
    const history = { path: folder.historyPath(cluster), cluster, thresholds };
    rebuildIfFlawed({ ...history, log });
    if (spareThreads-- > 0)
      return { log, follower: new ThreadedProjector(log, { ...history, logPath: folder.logPath(cluster) }) };
    const follower = Projector.open({ ...history, log });
    opened.push(follower);
    follower.catchUp();
    return { log, follower };
  };
  try {
    return await importPaths(paths, { ...settings, open });
  } finally {
    for (const each of opened.reverse()) each.close();
  }
}

export async function importIntoKafka(
  paths: readonly string[],
  kafka: KafkaSettings,
  settings: Settings,
): Promise<ImportSummary> {
  const logs: KafkaLog[] = [];
  const open = async (cluster: string): Promise<Destination> => {
    const log = await KafkaLog.open(kafka, cluster);
    logs.push(log);
    return { log };
  };
  try {
    return await importPaths(paths, { ...settings, open });
  } finally {
    for (const log of logs) await log.close();
  }
}
