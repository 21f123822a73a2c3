import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../kube/index.js';
import { DataFolder, isCorruption, OlderFormatError, type SqliteLogReader } from '../log/index.js';
import { HistoryReader, OtherVersionError, progressAt, rebuildHistory } from '../projector/index.js';
import type { Clusters } from './context.js';

interface Files {
  readonly reader: HistoryReader;
  readonly log: SqliteLogReader;
  readonly logFileId: bigint;
  /** A temporary folder with the history. */
  readonly scratch?: string;
}

/** Reads a data folder beside whoever writes it. A cluster's files are opened when it is first asked about. */
export class FolderClusters implements Clusters {
  private readonly folder: DataFolder;
  private readonly opened = new Map<string, Files>();

  /** With `onFolding`, a history that another version made is made again in a temporary file, which takes a while. */
  constructor(
    path: string,
    private readonly onFolding?: (cluster: string) => void,
  ) {
    this.folder = DataFolder.forReading(path);
  }

  names(): readonly string[] {
    return this.folder.clusters();
  }

  newest(name: string): ReturnType<Clusters['newest']> {
    try {
      const files = this.filesOf(name);
      const found = files?.reader.newest();
      return files && found && { ...found, log: files.log };
    } catch (error) {
      // The writer is creating the log at this moment.
      if (error instanceof OlderFormatError) return undefined;
      if (error instanceof OtherVersionError && this.onFolding) {
        this.onFolding(name);
        this.foldApart(name);
        return this.newest(name);
      }
      if (!isCorruption(error) && !/^no such table/.test(messageOf(error))) throw error;
      throw new InputError(`The history of cluster "${name}" is damaged. "twin rebuild" makes it again from the log.`);
    }
  }

  close(): void {
    for (const name of this.opened.keys()) this.forget(name);
  }

  private filesOf(name: string): Files | undefined {
    // The cluster's folder may have been removed and imported anew, or restored from a backup.
    const logFileId = statSync(this.folder.logPath(name), { bigint: true, throwIfNoEntry: false })?.ino;
    if (logFileId === undefined) return undefined;
    const known = this.opened.get(name);
    if (known?.logFileId === logFileId) return known;
    this.forget(name);
    const log = this.folder.readLog(name);
    const files = { reader: HistoryReader.open(this.folder.historyPath(name), name, log), log, logFileId };
    this.opened.set(name, files);
    return files;
  }

  private foldApart(cluster: string): void {
    const files = this.opened.get(cluster) as Files;
    const { log } = files;
    const scratch = mkdtempSync(join(tmpdir(), 'twin-history-'));
    const path = join(scratch, 'history.sqlite');
    files.reader.close();
    this.opened.set(cluster, { ...files, scratch, reader: HistoryReader.open(path, cluster, log) });
    const thresholds = progressAt(this.folder.historyPath(cluster))?.thresholds;
    rebuildHistory({ path, cluster, log, thresholds });
  }

  private forget(name: string): void {
    const files = this.opened.get(name);
    this.opened.delete(name);
    files?.reader.close();
    files?.log.close();
    if (files?.scratch) rmSync(files.scratch, { recursive: true, force: true });
  }
}
