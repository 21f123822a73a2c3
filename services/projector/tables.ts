import type { Database, Statement } from 'better-sqlite3';
import type { Thresholds } from '../analysis/index.js';
import type { ChangeType, Position } from '../kube/index.js';

/** How far the fold has come. Written in the same transaction as its rows. */
export interface Progress {
  readonly foldVersion: number;
  readonly thresholds: Thresholds;
  readonly start: Position;
  readonly head: Position;
  /** Every kind that an object has had. */
  readonly kinds: readonly string[];
  /** Listed records after this sequence still wait for findings to be examined. */
  readonly examinedThrough: number;
  /** Some of it came from an import. */
  readonly imported?: true;
  /** Retention has moved `start`, and has yet to remove what lies before it. */
  readonly trimming?: true;
}

/** The codes in `records.type`. */
export const RECORD_TYPES = { ADDED: 0, MODIFIED: 1, DELETED: 2, NOTE: 3, COVERAGE: 4 } as const;
export const CHANGE_TYPES: readonly ChangeType[] = ['ADDED', 'MODIFIED', 'DELETED'];

/** Without the plus, SQLite plans the statement again at every run. */
export const SQL_LIMIT = 'LIMIT +@limit';

/** SQL for the rows of an object's records after its first. The arguments here are SQL too. */
export function laterRecordsOf(objectId: string): string {
  return `records INDEXED BY later_records WHERE object_id = ${objectId} AND object_id < sequence`;
}

/** SQL for the sequence of an object's last record up to another. A trim may have removed its first. */
export function lastRecordOf(objectId: string, upTo: string): string {
  return `coalesce(
    (SELECT max(sequence) FROM ${laterRecordsOf(objectId)} AND sequence <= ${upTo}),
    (SELECT sequence FROM records WHERE sequence = ${objectId} AND sequence <= ${upTo}))`;
}

/** One connection to a history file, with its statements cached. Rows are arrays, which are cheaper than objects. */
export class Tables {
  private readonly statements = new Map<string, Statement>();

  constructor(readonly database: Database) {}

  run(sql: string, ...parameters: unknown[]): { changes: number; lastInsertRowid: number | bigint } {
    return this.prepared(sql).run(...parameters);
  }

  row<Row extends unknown[]>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.prepared(sql).get(...parameters) as Row | undefined;
  }

  rows<Row extends unknown[]>(sql: string, ...parameters: unknown[]): Row[] {
    return this.prepared(sql).all(...parameters) as Row[];
  }

  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.rows<[Value]>(sql, ...parameters).map(([value]) => value);
  }

  /** Of a query that gives one JSON array: for many small values, that is cheaper than a row for each. */
  jsonList<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return JSON.parse(this.row<[string]>(sql, ...parameters)?.[0] ?? '[]');
  }

  /** For values that fill 64 bits, which a number would round. */
  wideColumn(sql: string, ...parameters: unknown[]): bigint[] {
    return (
      this.prepared(sql)
        .safeIntegers()
        .all(...parameters) as [bigint][]
    ).map(([value]) => value);
  }

  write<Result>(work: () => Result): Result {
    return this.database.inTransaction ? work() : this.database.transaction(work).immediate();
  }

  progress(): Progress | undefined {
    const row = this.row<[string]>('SELECT value FROM progress');
    return row && JSON.parse(row[0]);
  }

  saveProgress(progress: Progress): void {
    this.run('INSERT OR REPLACE INTO progress VALUES (1, ?)', JSON.stringify(progress));
  }

  private prepared(sql: string): Statement {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.database.prepare(sql);
      if (statement.reader) statement.raw();
      this.statements.set(sql, statement);
    }
    return statement;
  }
}
