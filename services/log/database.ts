import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite, { type Database } from 'better-sqlite3';
import { MIB } from '../kube/index.js';
import { isCorruption, NewerFormatError, OlderFormatError } from './errors.js';

export interface DatabaseOptions {
  readonly readonly?: boolean;
  /** FULL survives a power cut. NORMAL, the default, survives a crash, and suits what can be made again. */
  readonly synchronous?: 'FULL' | 'NORMAL';
}

export const IN_MEMORY: string = ':memory:';

/** Every query thread has two readers for each cluster, and the system's cache serves them all. */
const READER_CACHE_KIBIBYTES = 2000;
const KEPT_JOURNAL_BYTES = 4 * MIB;

/** `migrations/NAME` of this package. */
export function migrationsFolder(name: string): string {
  return fileURLToPath(new URL(`../../migrations/${name}`, import.meta.url));
}

/** Opens a file whose format is the number of its migrations. A writer creates and upgrades it; a reader does neither. */
export function openDatabase(path: string, migrations: string, options: DatabaseOptions = {}): Database {
  const scripts = readdirSync(migrations)
    .filter((name) => /^\d+.*\.sql$/.test(name))
    .sort()
    .map((name) => join(migrations, name));
  if (!options.readonly && path !== IN_MEMORY) {
    createPrivately(path);
    // Closing a writable connection would fold a journal that a crash left into the file.
    if (existsSync(`${path}-wal`)) connect(path, scripts.length, true).database.close();
  }
  const { database, format } = connect(path, scripts.length, options.readonly ?? false);
  try {
    if (!options.readonly) prepareForWriting(database, format, scripts, options);
    else if (format < scripts.length) throw new OlderFormatError(path);
    else database.pragma(`cache_size = -${READER_CACHE_KIBIBYTES}`);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** SQLite gives its journal files the mode of the main file. */
export function createPrivately(path: string): void {
  // Closing any descriptor of a file drops this process's locks on it, so an existing file is left alone.
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, 'a', 0o600));
}

/** A snapshot of one moment, taken beside a running writer. */
export function copyDatabase(path: string, target: string): void {
  const database = new Sqlite(path, { readonly: true });
  try {
    database.pragma('synchronous = FULL');
    createPrivately(target);
    database.prepare('VACUUM INTO ?').run(target);
  } finally {
    database.close();
  }
}

export function removeDatabase(path: string): void {
  for (const suffix of ['-wal', '-shm', '']) rmSync(`${path}${suffix}`, { force: true });
}

/** Leaves the whole of a database in its main file, and no journal that another file of that name could take up. */
export function detachJournal(path: string): void {
  if (existsSync(`${path}-wal`) && existsSync(path)) {
    const database = new Sqlite(path);
    try {
      database.pragma('wal_checkpoint(TRUNCATE)');
    } catch (error) {
      if (!isCorruption(error)) throw error;
    } finally {
      database.close();
    }
  }
  for (const suffix of ['-wal', '-shm']) rmSync(`${path}${suffix}`, { force: true });
}

/** Neither may be open for writing. A kill leaves one or the other at `path`, whole; readers keep what they have open. */
export function replaceDatabase(path: string, successor: string): void {
  detachJournal(successor);
  detachJournal(path);
  renameSync(successor, path);
}

/** Hands free pages back to the file system; the file shrinks at the next checkpoint. */
export function releaseFreePages(database: Database): void {
  database.exec('PRAGMA incremental_vacuum');
}

export function databaseBytes(database: Database): number {
  const pages = Number(database.pragma('page_count', { simple: true }));
  return pages * Number(database.pragma('page_size', { simple: true }));
}

function connect(path: string, newestFormat: number, readonly: boolean): { database: Database; format: number } {
  const database = new Sqlite(path, { readonly });
  try {
    const format = Number(database.pragma('user_version', { simple: true }));
    if (format > newestFormat) throw new NewerFormatError(path, format, newestFormat);
    return { database, format };
  } catch (error) {
    database.close();
    throw error;
  }
}

function prepareForWriting(database: Database, format: number, scripts: string[], options: DatabaseOptions): void {
  if (format === 0) database.pragma('auto_vacuum = INCREMENTAL');
  database.pragma('journal_mode = WAL');
  database.pragma(`synchronous = ${options.synchronous ?? 'NORMAL'}`);
  database.pragma(`journal_size_limit = ${KEPT_JOURNAL_BYTES}`);
  if (format === scripts.length) return;
  database
    .transaction(() => {
      for (const script of scripts.slice(format)) database.exec(readFileSync(script, 'utf8'));
      database.pragma(`user_version = ${scripts.length}`);
    })
    .immediate();
}
