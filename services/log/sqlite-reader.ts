import type { Database } from 'better-sqlite3';
import type { Json, Position } from '../kube/index.js';
import { type DatabaseOptions, databaseBytes, migrationsFolder, openDatabase } from './database.js';
import { explained } from './errors.js';
import type { Baseline, LogReader } from './log.js';
import { problemsIn } from './problems.js';
import type { LogRecord } from './record.js';
import { Tables } from './tables.js';

export function openLogDatabase(path: string, options: DatabaseOptions): Database {
  try {
    return openDatabase(path, migrationsFolder('log'), options);
  } catch (error) {
    throw explained(error, path);
  }
}

/** Reads a log from any thread or process, beside its writer. Each call sees all that was committed before it. */
export class SqliteLogReader implements LogReader {
  protected readonly tables: Tables;
  private knownBaseline?: Baseline;
  private knownSurvivors?: { readonly upToSequence: number; readonly sequences: ReadonlySet<number> };

  protected constructor(database: Database) {
    this.tables = new Tables(database);
  }

  static openReadonly(path: string): SqliteLogReader {
    return new SqliteLogReader(openLogDatabase(path, { readonly: true }));
  }

  cluster(): string | undefined {
    return this.tables.together(() => this.tables.row<{ cluster: string }>('SELECT cluster FROM identity')?.cluster);
  }

  last(): Position | undefined {
    return this.tables.together(() => this.tables.last());
  }

  baseline(): Baseline | undefined {
    return this.tables.together(() => {
      const position = this.tables.positionOf('baseline');
      if (position?.sequence !== this.knownBaseline?.position.sequence) {
        this.knownBaseline = position && { position, ...this.tables.document<{ carried?: Json }>('baseline') };
      }
      return this.knownBaseline;
    });
  }

  read(afterSequence: number, limit: number): LogRecord[] {
    return this.tables.together(() => {
      for (let after = afterSequence; ; ) {
        const records = this.stored(after, limit);
        const kept = this.untrimmed(records);
        if (kept.length > 0 || records.length === 0) return kept;
        after = records.at(-1)?.sequence ?? after;
      }
    });
  }

  get(sequence: number): LogRecord | undefined {
    return this.tables.together(() => {
      if (sequence < 1) return undefined;
      const [record] = this.untrimmed(this.stored(sequence - 1, 1));
      return record?.sequence === sequence ? record : undefined;
    });
  }

  /** Reads everything, and lists what cannot be trusted. */
  problems(): string[] {
    // A trim beside it would otherwise look like damage.
    return this.tables.together(() => problemsIn(this.tables));
  }

  sizeBytes(): number {
    return databaseBytes(this.tables.database);
  }

  close(): void {
    this.tables.database.close();
  }

  /** Records that follow those in the tables. */
  protected unstored(_afterSequence: number, _limit: number): LogRecord[] {
    return [];
  }

  /** As they lie on the disk, with those that a trim under way has yet to remove. */
  protected stored(afterSequence: number, limit: number): LogRecord[] {
    const segment = this.tables.segmentAfter(afterSequence);
    const found: LogRecord[] = segment
      ? this.tables.blockOf(segment).read(afterSequence, limit)
      : this.tables.tailAfter(afterSequence, limit).map((line) => JSON.parse(line.text));
    const records = found.length > 0 ? found : this.unstored(afterSequence, limit);
    let previous = afterSequence;
    for (const { sequence } of records) {
      if (sequence > previous + 1 && !this.tables.maySkipTo(sequence)) {
        throw this.tables.damaged(`records ${previous + 1} to ${sequence - 1} are missing`);
      }
      previous = sequence;
    }
    return records;
  }

  /** A trim takes effect at once, while the records that it drops leave the disk step by step. */
  private untrimmed(records: LogRecord[]): LogRecord[] {
    const upToSequence = this.tables.positionOf('survivors')?.sequence ?? 0;
    if (upToSequence === 0) this.knownSurvivors = undefined;
    if ((records[0]?.sequence ?? Number.POSITIVE_INFINITY) > upToSequence) return records;
    if (this.knownSurvivors?.upToSequence !== upToSequence) {
      this.knownSurvivors = { upToSequence, sequences: new Set(this.tables.document<number[]>('survivors')) };
    }
    const { sequences } = this.knownSurvivors;
    return records.filter(({ sequence }) => sequence > upToSequence || sequences.has(sequence));
  }
}
