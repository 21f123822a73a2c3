import { formatTime, InputError } from '../../kube/index.js';
import type { LogRecord, LogWriter } from '../../log/index.js';
import type { RecordingChoices } from '../record/choices.js';
import { Playback } from './playback.js';

/** Where one cluster's import goes. */
export interface Destination {
  readonly log: LogWriter;
  /** Sees each batch as it is appended, and keeps or drops its own work with the log's. */
  readonly follower?: {
    /** Absent on one that listens to the log itself. */
    follow?(records: readonly LogRecord[]): void;
    atomically<Result>(work: () => Promise<Result>): Promise<Result>;
  };
}

export interface ClusterSummary {
  readonly name: string;
  /** The same input was there already, so nothing was added. */
  readonly alreadyImported: boolean;
  readonly records: number;
  readonly fromMs: number;
  readonly toMs: number;
}

/** One cluster's share of an import: a transaction that stays open until all of the input has been read. */
export class ClusterImport {
  readonly playback: Playback;
  /** It starts before the log's end, so it can only be a repeat of an earlier import. */
  readonly isStale: boolean;
  private readonly firstSequence: number;
  private readonly logEndMs: number;
  private alreadyImported: boolean = false;
  private decide: (keep: boolean) => void = () => undefined;
  private outcome: Promise<void> = Promise.resolve();

  constructor(
    readonly name: string,
    private readonly destination: Destination,
    private readonly fromMs: number,
    choices: RecordingChoices,
  ) {
    const { log, follower } = destination;
    this.playback = new Playback(log, { ...choices, onAppended: (records): void => follower?.follow?.(records) });
    this.firstSequence = log.last()?.sequence ?? 0;
    this.logEndMs = log.last()?.timeMs ?? 0;
    this.isStale = fromMs < this.logEndMs;
  }

  /** The log was empty, and the input has added nothing to it. */
  get isBlank(): boolean {
    return this.playback.recorder.end.sequence === 0;
  }

  /** Resolves once the transaction is open. */
  begin(): Promise<void> {
    const { log, follower } = this.destination;
    const dropped = new Error('The import was dropped.');
    return new Promise((begun, failed) => {
      const work = (): Promise<void> =>
        new Promise((keep, drop) => {
          this.decide = (isKept): void => (isKept ? keep() : drop(dropped));
          begun();
        });
      const transaction = follower ? follower.atomically(() => log.atomically(work)) : log.atomically(work);
      this.outcome = transaction.catch((error: unknown) => {
        if (error !== dropped) throw error;
      });
      this.outcome.catch(failed);
    });
  }

  /** Writes the last records. Throws if the input is too old for this log. */
  async prepare(digest: string, isSnapshot: boolean): Promise<void> {
    const { log } = this.destination;
    this.alreadyImported = log.hasImported(digest);
    if (this.alreadyImported) return;
    if (this.isStale) throw this.tooOld(isSnapshot);
    this.playback.finish(digest);
    await this.playback.recorder.flush();
  }

  async commit(): Promise<ClusterSummary> {
    const { name, alreadyImported, fromMs, playback } = this;
    this.decide(!alreadyImported);
    await this.outcome;
    const records = alreadyImported ? 0 : playback.recorder.end.sequence - this.firstSequence;
    return { name, alreadyImported, records, fromMs, toMs: playback.clockMs };
  }

  /** Does nothing after `commit`. */
  async drop(): Promise<void> {
    this.decide(false);
    await this.outcome.catch(() => undefined);
  }

  private tooOld(isSnapshot: boolean): InputError {
    const ways = [
      'import it under another name (--cluster) or into another folder (--data)',
      'import the old and the new in one call into a fresh folder',
      ...(isSnapshot ? ['if the dump was in fact taken later, give its time with --time'] : []),
    ];
    return new InputError(
      `This input starts at ${formatTime(this.fromMs)}, which is older than the end of the log of "${this.name}" ` +
        `(${formatTime(this.logEndMs)}), and a log only grows forward. Nothing was imported. You can:\n` +
        ways.map((way) => `  - ${way}`).join('\n'),
    );
  }
}
