import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { FOLD_VERSION } from './fold.js';
import { type Progress, Tables } from './tables.js';

/** Where a history is made that will take the place of the one at this path. */
export function nextPathOf(path: string): string {
  return path.replace(/(\.sqlite)?$/, '.next$1');
}

/** Where the history lies that answers about the present while none at this path can. */
export function interimPathOf(path: string): string {
  return path.replace(/(\.sqlite)?$/, '.interim$1');
}

/** Reads a history of any release without changing it. Undefined if the file is missing, or cannot be read like that. */
export function peek<Result>(path: string, read: (tables: Tables) => Result): Result | undefined {
  if (!existsSync(path)) return undefined;
  const database = new Sqlite(path, { readonly: true });
  try {
    return read(new Tables(database));
  } catch (error) {
    if (error instanceof Sqlite.SqliteError || error instanceof SyntaxError) return undefined;
    throw error;
  } finally {
    database.close();
  }
}

export function progressAt(path: string): Progress | undefined {
  return peek(path, (tables) => tables.progress());
}

export function isOfAnotherVersion(path: string): boolean {
  return (progressAt(path)?.foldVersion ?? FOLD_VERSION) !== FOLD_VERSION;
}
