import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_THRESHOLDS, type Thresholds } from '../analysis/index.js';
import { messageOf, type Position } from '../kube/index.js';
import {
  type Block,
  codeOf,
  databaseBytes,
  IN_MEMORY,
  isCorruption,
  type LogReader,
  type LogRecord,
  migrationsFolder,
  openDatabase,
  removeDatabase,
} from '../log/index.js';
import { type FaultHandler, FOLD_VERSION, Fold } from './fold.js';
import { HeadTracker } from './history-reader.js';
import { HistoryStore } from './history-store.js';
import { MissingPartError } from './part-pages.js';
import type { RecordedHistory } from './recorded-history.js';
import type { Progress } from './tables.js';

export interface ProjectorOptions {
  readonly path: string;
  readonly cluster: string;
  readonly log: LogReader;
  /** Default: those that the history was folded with. Others than those make it start again. */
  readonly thresholds?: Thresholds;
  readonly onFault?: FaultHandler;
  /** Throws an UnusableHistoryError where it would empty the history: for one that is being read. */
  readonly neverEmpties?: boolean;
}

/** Its message completes "The history must be made again:". */
export class UnusableHistoryError extends Error {
  override readonly name: string = 'UnusableHistoryError';
}

/** Few enough to be folded before the garbage collector has to move them. */
const RECORDS_PER_READ = 100;
const RECORDS_PER_TRANSACTION = 20_000;

function warnOfFault(error: unknown, { sequence }: Position): void {
  process.emitWarning(`Record ${sequence} could not be examined: ${messageOf(error)}`);
}

function isDamage(error: unknown): boolean {
  const isMissingTable =
    error instanceof Error && error.name === 'SqliteError' && /no such (table|index|column)/.test(error.message);
  const isGarbled =
    error instanceof SyntaxError || error instanceof MissingPartError || codeOf(error) === 'Z_DATA_ERROR';
  return isCorruption(error) || isMissingTable || isGarbled;
}

/** The only writer of one cluster's history. Its owner holds the data folder's lock. */
export class Projector {
  private opened: HeadTracker | undefined;
  /** Loaded when the first record comes, and dropped when a transaction fails. */
  private fold: Fold | undefined;
  private thresholds: Thresholds;

  private constructor(private readonly options: ProjectorOptions) {
    this.thresholds = options.thresholds ?? DEFAULT_THRESHOLDS;
  }

  /** Folds nothing yet. A history that is damaged, or does not belong to this log, is emptied. */
  static open(options: ProjectorOptions): Projector {
    const projector = new Projector(options);
    const wasThere = existsSync(options.path);
    projector.unlessDamaged(() => {
      const progress = projector.store.tables.progress();
      // An empty file does not say which version made its tables.
      if (!progress && wasThere) projector.discard();
      if (!progress) return;
      projector.thresholds = options.thresholds ?? { ...DEFAULT_THRESHOLDS, ...progress.thresholds };
      const reason = projector.mismatchOf(progress);
      if (reason) projector.startAgain(reason);
    });
    return projector;
  }

  get path(): string {
    return this.options.path;
  }

  get store(): HistoryStore {
    return this.tracker.store;
  }

  /** The last record folded. A history that has been damaged meanwhile is emptied. */
  get position(): Position | undefined {
    return this.unlessDamaged(() => this.store.tables.progress()?.head);
  }

  head(): RecordedHistory | undefined {
    return this.tracker.head();
  }

  sizeBytes(): number {
    return databaseBytes(this.store.tables.database);
  }

  /** Folds what the log has beyond the head, and says how many records that was. */
  catchUp(mostRecords: number = Infinity): number {
    let folded = 0;
    const step = (): number =>
      this.transaction(() => this.foldFromLog(Math.min(mostRecords - folded, RECORDS_PER_TRANSACTION)));
    while (folded < mostRecords) {
      const count = this.unlessDamaged(step) ?? step();
      if (count === 0) break;
      folded += count;
    }
    return folded;
  }

  /** As `catchUp`, for records just appended: it spares reading them back. */
  follow(records: readonly LogRecord[]): void {
    this.followRun(records, records[0]?.sequence ?? 0, records.at(-1)?.sequence ?? 0);
  }

  /** As `follow`. Each record is parsed only when its turn has come. */
  followBlock(block: Block): void {
    this.followRun(block.records(), block.firstSequence, block.lastSequence);
  }

  /** Keeps all that `work` folds, or none if it throws. Commit the log inside it: history must never be ahead. */
  async atomically<Result>(work: () => Promise<Result>): Promise<Result> {
    const { database } = this.store.tables;
    database.exec('BEGIN IMMEDIATE');
    try {
      const result = await work();
      if (!database.inTransaction) return result;
      this.flush();
      database.exec('COMMIT');
      return result;
    } catch (error) {
      if (database.inTransaction) database.exec('ROLLBACK');
      this.dropMemory();
      throw error;
    }
  }

  rebuild(): number {
    this.startAgain('a rebuild was asked for');
    return this.catchUp();
  }

  close(): void {
    this.opened?.store.tables.database.close();
    this.opened = undefined;
    this.fold = undefined;
  }

  private get tracker(): HeadTracker {
    const { cluster, path, log } = this.options;
    this.opened ??= new HeadTracker(new HistoryStore(cluster, openDatabase(path, migrationsFolder('history')), log));
    return this.opened;
  }

  private mismatchOf({ foldVersion, thresholds, head, start }: Progress): string | undefined {
    const { log } = this.options;
    if (foldVersion !== FOLD_VERSION) return 'it was made by another version';
    if (!isDeepStrictEqual(thresholds, this.thresholds)) return 'the thresholds have changed';
    const baselineSequence = log.baseline()?.position.sequence ?? 0;
    if (baselineSequence > start.sequence || (baselineSequence > 0 && head.sequence < baselineSequence))
      return 'the log was trimmed';
    const last = log.last();
    const isAhead = !last || head.sequence > last.sequence || head.timeMs > last.timeMs;
    return isAhead || (head.sequence === last.sequence && head.timeMs !== last.timeMs)
      ? 'it does not match the log'
      : undefined;
  }

  private followRun(records: Iterable<LogRecord>, firstSequence: number, lastSequence: number): void {
    const isNext = firstSequence === (this.position?.sequence ?? 0) + 1;
    if (isNext) this.unlessDamaged(() => this.transaction(() => this.loadedFold().applyAll(records)));
    if ((this.position?.sequence ?? 0) < lastSequence) this.catchUp();
  }

  private foldFromLog(mostRecords: number): number {
    let folded = 0;
    while (folded < mostRecords) {
      const records = this.options.log.read(
        this.store.tables.progress()?.head.sequence ?? 0,
        Math.min(mostRecords - folded, RECORDS_PER_READ),
      );
      if (records.length === 0) break;
      this.loadedFold().applyAll(records);
      folded += records.length;
    }
    return folded;
  }

  private loadedFold(): Fold {
    const { log, onFault = warnOfFault } = this.options;
    this.fold ??= new Fold(this.store, { thresholds: this.thresholds, baseline: log.baseline(), onFault });
    return this.fold;
  }

  private transaction<Result>(work: () => Result): Result {
    const { tables } = this.store;
    try {
      if (tables.database.inTransaction) return work();
      return tables.write(() => {
        const result = work();
        this.flush();
        return result;
      });
    } catch (error) {
      this.dropMemory();
      throw error;
    }
  }

  private flush(): void {
    this.fold?.flush();
  }

  private dropMemory(): void {
    this.fold = undefined;
    this.opened &&= new HeadTracker(
      new HistoryStore(this.options.cluster, this.opened.store.tables.database, this.options.log),
    );
  }

  private unlessDamaged<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.startAgain(`it is damaged: ${messageOf(error)}`);
      return undefined;
    }
  }

  private startAgain(reason: string): void {
    this.close();
    if (this.options.neverEmpties) throw new UnusableHistoryError(reason);
    this.discard();
  }

  private discard(): void {
    this.close();
    if (this.path !== IN_MEMORY) removeDatabase(this.path);
  }
}
