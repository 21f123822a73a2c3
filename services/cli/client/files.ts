import type { Thresholds } from '../../analysis/index.js';
import type { Clusters } from '../../api/index.js';
import { importPaths } from '../../ingester/index.js';
import { IN_MEMORY, SqliteLog } from '../../log/index.js';
import { Projector } from '../../projector/index.js';

/** Imports into memory, so that a question about a dump leaves nothing on disk. */
export async function clustersInFiles(
  paths: readonly string[],
  { cluster, thresholds }: { readonly cluster?: string; readonly thresholds?: Thresholds },
): Promise<Clusters & { close(): void }> {
  const logs = new Map<string, SqliteLog>();
  const openLog = (name: string): SqliteLog => {
    const log = logs.get(name) ?? SqliteLog.open(IN_MEMORY, name);
    logs.set(name, log);
    return log;
  };
  await importPaths(paths, { openLog, cluster });
  const projectors = new Map(
    [...logs].map(([name, log]) => [name, Projector.open({ path: IN_MEMORY, cluster: name, log, thresholds })]),
  );
  for (const projector of projectors.values()) projector.catchUp();
  return {
    names: (): string[] => [...logs.keys()].sort(),
    newest(name: string): ReturnType<Clusters['newest']> {
      const history = projectors.get(name)?.head();
      return history && { history, log: openLog(name) };
    },
    close(): void {
      for (const projector of projectors.values()) projector.close();
    },
  };
}
