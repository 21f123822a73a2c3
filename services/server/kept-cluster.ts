import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Thresholds } from '../analysis/index.js';
import { formatTime, messageOf } from '../kube/index.js';
import { DataFolder, type LogRecord, removeDatabase, SqliteLog } from '../log/index.js';
import {
  type FoundHistory,
  findHistory,
  makeInterim,
  type Projector,
  type ProjectorOptions,
  Renewal,
  type Retention,
  retain,
  retentionFor,
  UnusableHistoryError,
} from '../projector/index.js';
import type { JobContext } from './job.js';

export interface Keeping {
  readonly dataPath: string;
  readonly thresholds?: Thresholds;
  readonly retention: Retention;
}

/** Between two such steps the thread serves its watches. */
const RECORDS_PER_STEP = 1000;
/** A log of this many records is folded in a moment, so nothing need answer meanwhile. */
const SHORT_LOG_RECORDS = 10_000;

/** One cluster's log with the history that follows it. Nothing that befalls the history stops the log. */
export class KeptCluster {
  readonly log: SqliteLog;
  private readonly options: ProjectorOptions;
  private found: FoundHistory = {};
  /** Kept here, so that a status report never reads a history that may be failing. */
  private projectedSequence = 0;
  private renewedSequence = 0;
  private readonly failures = new Map<'written' | 'made again', string>();
  private projecting: Promise<void> | undefined;
  /** A trim moves the start of the log, so it and a renewal take turns. */
  private upkeep: Promise<void> | undefined;

  constructor(
    cluster: string,
    private readonly keeping: Keeping,
    private readonly context: Pick<JobContext, 'logger' | 'signal' | 'noteProjected'>,
  ) {
    const folder = DataFolder.forReading(keeping.dataPath);
    this.log = SqliteLog.open(folder.logPath(cluster), cluster);
    this.options = {
      path: folder.historyPath(cluster),
      cluster,
      log: this.log,
      thresholds: keeping.thresholds,
      onFault: (err, { sequence }): void => context.logger.error({ err, sequence }, 'A record could not be examined.'),
    };
    try {
      this.find();
    } catch (error) {
      this.log.close();
      throw error;
    }
  }

  get unprojected(): number {
    return (this.log.last()?.sequence ?? 0) - this.projectedSequence;
  }

  get needsRenewal(): boolean {
    return this.found.flaw !== undefined;
  }

  get problem(): string | undefined {
    const [failure] = this.failures.values();
    if (failure) return failure;
    const end = this.log.last()?.sequence;
    if (this.needsRenewal) return `its history is being made again, and is at record ${this.renewedSequence} of ${end}`;
    if (this.unprojected > 2 * RECORDS_PER_STEP) return `${this.unprojected} records are still to be projected`;
    return end === undefined ? 'nothing has been recorded yet' : undefined;
  }

  /** For records just appended. */
  follow(records: readonly LogRecord[]): void {
    if (this.unprojected === records.length) this.project((projector) => projector.follow(records));
    else void this.catchUp();
  }

  catchUp(): Promise<void> {
    this.projecting ??= this.projectRest().finally(() => {
      this.projecting = undefined;
    });
    return this.projecting;
  }

  /** Resolves when some history answers, or none can. */
  makeAnswerable(): Promise<void> {
    return this.inTurn(async () => {
      if (this.needsRenewal && this.isShort) await this.renew();
      await this.bridge();
    });
  }

  /** Makes the history again if it must, and applies retention. The default limits are only for a live cluster. */
  keepUp(isLive: boolean): Promise<void> {
    return this.inTurn(async () => {
      if (!this.isShort) await this.bridge();
      if (this.needsRenewal) await this.renew();
      await this.bridge();
      await this.catchUp();
      if (!this.context.signal.aborted) await this.trim(isLive);
    });
  }

  async close(): Promise<void> {
    await this.upkeep;
    await this.projecting;
    this.found.projector?.close();
    this.log.close();
  }

  private get isShort(): boolean {
    return (this.log.last()?.sequence ?? 0) <= SHORT_LOG_RECORDS;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    this.upkeep = (this.upkeep ?? Promise.resolve()).then(work);
    return this.upkeep;
  }

  private find(): void {
    this.found.projector?.close();
    this.found = findHistory({ ...this.options, thresholds: this.found.thresholds ?? this.options.thresholds });
    this.projectedSequence = 0;
    this.project(() => {});
  }

  private async projectRest(): Promise<void> {
    const step = (projector: Projector): void => {
      if (projector.catchUp(RECORDS_PER_STEP) === 0) throw new Error('the log ends early');
    };
    while (this.unprojected > 0 && this.project(step) && !this.context.signal.aborted) await nextTurn();
  }

  private project(projection: (projector: Projector) => void): boolean {
    const { projector } = this.found;
    if (!projector) return false;
    try {
      projection(projector);
      this.projectedSequence = projector.position?.sequence ?? 0;
      this.failures.delete('written');
      this.context.noteProjected(this.options.cluster, this.projectedSequence);
      return true;
    } catch (error) {
      if (!(error instanceof UnusableHistoryError)) this.noteFailure('written', error);
      else {
        removeDatabase(projector.path);
        this.found = { flaw: error.message, thresholds: this.found.thresholds };
      }
      return false;
    }
  }

  /** While no history can answer, one of the present alone does. */
  private async bridge(): Promise<void> {
    const { projector, thresholds } = this.found;
    if (projector || this.context.signal.aborted) return;
    try {
      await makeInterim({ ...this.options, thresholds }, this.log, this.context.signal);
      this.find();
    } catch (error) {
      this.noteFailure('made again', error);
    }
  }

  private async renew(): Promise<void> {
    const { logger, signal } = this.context;
    if (!this.failures.has('made again')) logger.info(`Making the history again from the log: ${this.found.flaw}.`);
    let renewal: Renewal | undefined;
    try {
      renewal = new Renewal({ ...this.options, thresholds: this.found.thresholds });
      while (renewal.projector.catchUp(RECORDS_PER_STEP) === RECORDS_PER_STEP) {
        this.renewedSequence = renewal.projector.position?.sequence ?? 0;
        await nextTurn();
        if (signal.aborted) return;
      }
      this.found.projector?.close();
      renewal.finish();
      this.failures.delete('made again');
      this.find();
      logger.info('The new history is in place.');
    } catch (error) {
      this.noteFailure('made again', error);
    } finally {
      renewal?.projector.close();
    }
  }

  private async trim(isLive: boolean): Promise<void> {
    const { projector } = this.found;
    const { retention } = this.keeping;
    // A trim by an interim history would take the whole past.
    if (projector?.path !== this.options.path) return;
    try {
      const start = await retain(projector, this.log, isLive ? retentionFor(projector, retention) : retention);
      if (start) this.context.logger.info(`Retention removed the history before ${formatTime(start.timeMs)}.`);
    } catch (err) {
      this.context.logger.error({ err }, 'Retention failed, and will be tried again.');
    }
  }

  private noteFailure(what: 'written' | 'made again', err: unknown): void {
    const failure = `the history cannot be ${what}: ${messageOf(err)}`;
    if (failure !== this.failures.get(what)) this.context.logger.error({ err }, `The history cannot be ${what}.`);
    this.failures.set(what, failure);
  }
}
