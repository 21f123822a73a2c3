import { InputError, messageOf } from '../kube/index.js';
import { DataFolder, isCorruption, OlderFormatError, type SqliteLogReader } from '../log/index.js';
import { HistoryReader } from '../projector/index.js';
import type { Clusters } from './context.js';

/** Reads a data folder beside whoever writes it. A cluster's files are opened when it is first asked about. */
export class FolderClusters implements Clusters {
  private readonly folder: DataFolder;
  private readonly opened = new Map<string, { reader: HistoryReader; log: SqliteLogReader }>();

  constructor(path: string) {
    this.folder = DataFolder.forReading(path);
  }

  names(): readonly string[] {
    return this.folder.clusters();
  }

  newest(name: string): ReturnType<Clusters['newest']> {
    const files = this.opened.get(name) ?? this.open(name);
    try {
      const history = files?.reader.head();
      return files && history && { history, log: files.log };
    } catch (error) {
      // The writer is creating the file at this moment.
      if (error instanceof OlderFormatError) return undefined;
      if (!isCorruption(error) && !/^no such table/.test(messageOf(error))) throw error;
      throw new InputError(`The history of cluster "${name}" is damaged. "twin rebuild" makes it again from the log.`);
    }
  }

  close(): void {
    for (const { reader, log } of this.opened.values()) {
      reader.close();
      log.close();
    }
    this.opened.clear();
  }

  private open(name: string): { reader: HistoryReader; log: SqliteLogReader } | undefined {
    if (!this.names().includes(name)) return undefined;
    const files = { reader: HistoryReader.open(this.folder.historyPath(name), name), log: this.folder.readLog(name) };
    this.opened.set(name, files);
    return files;
  }
}
