import { statSync } from 'node:fs';
import { InputError, messageOf } from '../kube/index.js';
import { DataFolder, isCorruption, OlderFormatError, type SqliteLogReader } from '../log/index.js';
import { HistoryReader } from '../projector/index.js';
import type { Clusters } from './context.js';

interface Files {
  readonly reader: HistoryReader;
  readonly log: SqliteLogReader;
  readonly logFileId: bigint;
}

/** Reads a data folder beside whoever writes it. A cluster's files are opened when it is first asked about. */
export class FolderClusters implements Clusters {
  private readonly folder: DataFolder;
  private readonly opened = new Map<string, Files>();

  constructor(path: string) {
    this.folder = DataFolder.forReading(path);
  }

  names(): readonly string[] {
    return this.folder.clusters();
  }

  newest(name: string): ReturnType<Clusters['newest']> {
    const { reader, log } = this.filesOf(name);
    try {
      const history = reader.head();
      return history && { history, log };
    } catch (error) {
      // The writer is creating the file at this moment.
      if (error instanceof OlderFormatError) return undefined;
      if (!isCorruption(error) && !/^no such table/.test(messageOf(error))) throw error;
      throw new InputError(`The history of cluster "${name}" is damaged. "twin rebuild" makes it again from the log.`);
    }
  }

  close(): void {
    for (const name of this.opened.keys()) this.forget(name);
  }

  private filesOf(name: string): Files {
    // The cluster's folder may have been removed and imported anew, or restored from a backup.
    const logFileId = statSync(this.folder.logPath(name), { bigint: true }).ino;
    const known = this.opened.get(name);
    if (known?.logFileId === logFileId) return known;
    this.forget(name);
    const log = this.folder.readLog(name);
    const files = { reader: HistoryReader.open(this.folder.historyPath(name), name, log), log, logFileId };
    this.opened.set(name, files);
    return files;
  }

  private forget(name: string): void {
    const files = this.opened.get(name);
    this.opened.delete(name);
    files?.reader.close();
    files?.log.close();
  }
}
