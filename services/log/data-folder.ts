import { existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import Sqlite, { type Database } from 'better-sqlite3';
import { compareText, InputError, messageOf } from '../kube/index.js';
import { createPrivately } from './database.js';
import { codeOf, DamagedLogError, DataLockedError, NewerFormatError, OlderFormatError } from './errors.js';
import { encodedName } from './names.js';
import { SqliteLog } from './sqlite-log.js';
import { SqliteLogReader } from './sqlite-reader.js';

const LOG_FILE = 'log.sqlite';
const HISTORY_FILE = 'history.sqlite';
const LOCK_FILE = 'writer.lock';

/** The folder given with `--data`: one folder for each cluster, any number of readers, and one writing process. */
export class DataFolder {
  /** By folder name. A log that has a record always will. */
  private readonly listed = new Map<string, string>();
  private readonly opened = new Set<string>();

  private constructor(
    readonly path: string,
    private readonly lock?: Database,
  ) {}

  /** Takes no lock and creates nothing. */
  static forReading(path: string): DataFolder {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new InputError(`There is no data folder at ${resolve(path)}. "twin import" and "twin serve" make one.`);
    }
    return new DataFolder(resolve(path));
  }

  /** Creates the folder if need be, and holds its lock until `close`, or until the process ends in any way. */
  static forWriting(path: string): DataFolder {
    const folder = new DataFolder(resolve(path), lockFolder(resolve(path)));
    try {
      // Data from a later release is refused before anything is written beside it.
      folder.clusters();
      return folder;
    } catch (error) {
      folder.close();
      throw error;
    }
  }

  /** The clusters whose log has a record, in order of name. */
  clusters(): string[] {
    const folders = readdirSync(this.path).filter((name) => existsSync(join(this.path, name, LOG_FILE)));
    return folders.flatMap((folder) => this.clusterIn(folder) ?? []).sort(compareText);
  }

  logPath(cluster: string): string {
    return join(this.path, this.folderOf(cluster), LOG_FILE);
  }

  historyPath(cluster: string): string {
    return join(this.path, this.folderOf(cluster), HISTORY_FILE);
  }

  /** Creates the cluster if need be. The caller closes the log, before this folder. */
  openLog(cluster: string): SqliteLog {
    if (!this.lock) throw new Error('This data folder was opened for reading.');
    if (cluster === '') throw new InputError('The name of a cluster cannot be empty.');
    if (!existsSync(join(this.path, this.folderOf(cluster)))) this.opened.add(cluster);
    return SqliteLog.open(this.logPath(cluster), cluster);
  }

  readLog(cluster: string): SqliteLogReader {
    return SqliteLogReader.openReadonly(this.logPath(cluster));
  }

  /** Removes the clusters that it created and that got no record, and frees the lock. */
  close(): void {
    try {
      for (const folder of Array.from(this.opened, encodedName)) {
        const isEmpty = existsSync(join(this.path, folder, LOG_FILE)) && this.clusterIn(folder) === undefined;
        if (isEmpty) rmSync(join(this.path, folder), { recursive: true });
      }
    } finally {
      this.opened.clear();
      this.lock?.close();
    }
  }

  private folderOf(cluster: string): string {
    return this.listed.get(cluster) === cluster ? cluster : encodedName(cluster);
  }

  private clusterIn(folder: string): string | undefined {
    const cluster = this.listed.get(folder) ?? nameInLog(join(this.path, folder, LOG_FILE), folder);
    // A copy under another name, such as prod.old, is not a cluster.
    if (cluster === undefined || (cluster !== folder && encodedName(cluster) !== folder)) return undefined;
    this.listed.set(folder, cluster);
    return cluster;
  }
}

/** The folder's name stands in for that of a damaged log, so that the cluster is reported and not just missing. */
function nameInLog(path: string, folder: string): string | undefined {
  let log: SqliteLogReader | undefined;
  try {
    log = SqliteLogReader.openReadonly(path);
    return log.last() && log.cluster();
  } catch (error) {
    if (error instanceof DamagedLogError) return folder;
    // With one format so far, an older one is a log that is being created.
    if (error instanceof OlderFormatError || !existsSync(path)) return undefined;
    throw error instanceof NewerFormatError ? error : new InputError(`Cannot read ${path}: ${messageOf(error)}.`);
  } finally {
    log?.close();
  }
}

/** SQLite's exclusive lock is the operating system's, which ends with the process. */
function lockFolder(folder: string): Database {
  let lock: Database | undefined;
  try {
    createPrivately(join(folder, LOCK_FILE));
    lock = new Sqlite(join(folder, LOCK_FILE), { timeout: 250 });
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    lock?.close();
    if (codeOf(error) === 'SQLITE_BUSY') throw new DataLockedError(folder);
    throw new InputError(`Cannot write to the data folder ${folder}: ${messageOf(error)}.`);
  }
}
