import type { Thresholds } from '../../analysis/index.js';
import type { Clusters } from '../../api/index.js';
import { type Destination, importPaths } from '../../ingester/index.js';
import { IN_MEMORY, SqliteLog } from '../../log/index.js';
import { Projector } from '../../projector/index.js';
import { passedOverLines, withProgress } from '../import-report.js';
import { remark, warn } from '../output.js';

/** Imports into memory, so that a question about a dump leaves nothing on disk. */
export async function clustersInFiles(
  paths: readonly string[],
  { cluster, thresholds }: { readonly cluster?: string; readonly thresholds?: Thresholds },
): Promise<Clusters & { close(): void }> {
  const opened = new Map<string, { log: SqliteLog; follower: Projector }>();
  const open = (name: string): Destination => {
    const log = SqliteLog.open(IN_MEMORY, name);
    const destination = { log, follower: Projector.open({ path: IN_MEMORY, cluster: name, log, thresholds }) };
    opened.set(name, destination);
    return destination;
  };
  const summary = await withProgress((onProgress) => importPaths(paths, { open, cluster, onProgress }));
  for (const line of passedOverLines(summary)) remark(`Passed over ${line}`);
  for (const warning of summary.warnings) warn(warning);
  return {
    names: (): string[] => [...opened.keys()].sort(),
    newest(name: string): ReturnType<Clusters['newest']> {
      const { log, follower } = opened.get(name) ?? {};
      const history = follower?.head();
      return log && history && { history, log };
    },
    close(): void {
      for (const { follower } of opened.values()) follower.close();
    },
  };
}
