import { existsSync } from 'node:fs';
import { DamagedLogError, type DataFolder, type SqliteLogReader } from '../log/index.js';
import { isOfAnotherVersion, verifyHistory } from '../projector/index.js';

export interface Verdict {
  readonly cluster: string;
  readonly lastSequence: number | null;
  readonly logProblems: readonly string[];
  /** Null when the history was not compared, as one that another version made cannot be. */
  readonly historyProblems: readonly string[] | null;
}

export function verdictOn(folder: DataFolder, cluster: string, logOnly: boolean = false): Verdict {
  let log: SqliteLogReader | undefined;
  try {
    log = folder.readLog(cluster);
    const logProblems = log.problems();
    const verdict = { cluster, lastSequence: log.last()?.sequence ?? null, logProblems };
    const path = folder.historyPath(cluster);
    if (logOnly || logProblems.length > 0 || isOfAnotherVersion(path)) return { ...verdict, historyProblems: null };
    return { ...verdict, historyProblems: existsSync(path) ? verifyHistory(log, path, cluster) : ['it is missing'] };
  } catch (error) {
    if (!(error instanceof DamagedLogError)) throw error;
    return { cluster, lastSequence: null, logProblems: [error.problem], historyProblems: null };
  } finally {
    log?.close();
  }
}
