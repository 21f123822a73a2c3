import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Thresholds } from '../analysis/index.js';
import { formatTime, messageOf } from '../kube/index.js';
import { type DataFolder, type LogRecord, SqliteLog } from '../log/index.js';
import { Projector, type RecordedHistory, type Retention, retain, retentionFor } from '../projector/index.js';
import type { Logger } from './logger.js';

export interface Keeping {
  readonly folder: DataFolder;
  readonly thresholds?: Thresholds;
  readonly retention: Retention;
  readonly logger: Logger;
  readonly signal: AbortSignal;
  readonly onProjected: (cluster: string, sequence: number) => void;
}

/** Between two such steps the thread serves its watches and its other clusters. */
const RECORDS_PER_STEP = 2000;

/** One cluster's log with the history that follows it. A failure to project never stops the log. */
export class KeptCluster {
  readonly log: SqliteLog;
  readonly logger: Logger;
  private projector: Projector;
  /** Kept here, so that a status report never reads a history that may be failing. */
  private projectedSequence: number;
  private failure: string | undefined;
  private projecting: Promise<void> | undefined;
  private trimming: Promise<void> | undefined;

  constructor(
    readonly name: string,
    private readonly keeping: Keeping,
  ) {
    this.logger = keeping.logger.child({ cluster: name });
    this.log = SqliteLog.open(keeping.folder.logPath(name), name);
    this.projector = this.openProjector();
    this.projectedSequence = this.projector.position?.sequence ?? 0;
  }

  get unprojected(): number {
    return (this.log.last()?.sequence ?? 0) - this.projectedSequence;
  }

  get problem(): string | undefined {
    if (this.failure) return this.failure;
    return this.unprojected > RECORDS_PER_STEP ? `${this.unprojected} records are still to be projected` : undefined;
  }

  head(): RecordedHistory | undefined {
    return this.projector.head();
  }

  /** For records just appended. */
  follow(records: readonly LogRecord[]): void {
    if (this.unprojected === records.length) this.attempt(() => this.projector.follow(records));
    else void this.catchUp();
  }

  catchUp(): Promise<void> {
    this.projecting ??= this.projectRest().finally(() => {
      this.projecting = undefined;
    });
    return this.projecting;
  }

  /** The default limits apply only to a cluster that keeps growing. */
  trim(isLive: boolean): Promise<void> {
    this.trimming ??= this.applyRetention(isLive).finally(() => {
      this.trimming = undefined;
    });
    return this.trimming;
  }

  async close(): Promise<void> {
    await Promise.all([this.projecting, this.trimming]);
    this.projector.close();
    this.log.close();
  }

  private openProjector(): Projector {
    const { name: cluster, log, logger } = this;
    return Projector.open({
      path: this.keeping.folder.historyPath(cluster),
      cluster,
      log,
      thresholds: this.keeping.thresholds,
      onFault: (err, { sequence }) => logger.error({ err, sequence }, 'A record could not be examined.'),
      onRebuild: (reason) => logger.info(`Making the history again from the log: ${reason}.`),
    });
  }

  private async projectRest(): Promise<void> {
    while (this.unprojected > 0 && this.attempt(() => this.step()) && !this.keeping.signal.aborted) await nextTurn();
  }

  private step(): void {
    const { position } = this.projector;
    // A replica that fell behind its topic's trim has jumped to a baseline. Opening notices, and starts again.
    if (position && (this.log.baseline()?.position.sequence ?? 0) > position.sequence) {
      this.projector.close();
      this.projector = this.openProjector();
    }
    const isBehind = (position?.sequence ?? 0) < (this.log.last()?.sequence ?? 0);
    if (isBehind && this.projector.catchUp(RECORDS_PER_STEP) === 0) throw new Error('the log ends early');
  }

  private attempt(projection: () => void): boolean {
    try {
      projection();
      this.failure = undefined;
      this.projectedSequence = this.projector.position?.sequence ?? 0;
      this.keeping.onProjected(this.name, this.projectedSequence);
    } catch (error) {
      const failure = `the history cannot be written: ${messageOf(error)}`;
      if (failure !== this.failure)
        this.logger.error({ err: error }, 'Answers stand still until the history can be written.');
      this.failure = failure;
    }
    return this.failure === undefined;
  }

  private async applyRetention(isLive: boolean): Promise<void> {
    const { retention } = this.keeping;
    try {
      const start = await retain(
        this.projector,
        this.log,
        isLive ? retentionFor(this.projector, retention) : retention,
      );
      if (start) this.logger.info(`Retention removed the history before ${formatTime(start.timeMs)}.`);
    } catch (err) {
      this.logger.error({ err }, 'Retention failed, and will be tried again.');
    }
  }
}
