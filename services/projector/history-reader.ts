import { existsSync, statSync } from 'node:fs';
import { InputError } from '../kube/index.js';
import { type LogReader, migrationsFolder, OlderFormatError, openDatabase } from '../log/index.js';
import { FOLD_VERSION } from './fold.js';
import { interimPathOf, isOfAnotherVersion } from './history-files.js';
import { HistoryStore } from './history-store.js';
import type { RecordedHistory } from './recorded-history.js';
import { Origin, StoredHistory } from './stored-history.js';

export class OtherVersionError extends InputError {
  override readonly name: string = 'OtherVersionError';

  constructor(cluster: string) {
    super(
      `The history of "${cluster}" was made by another version of the twin. "twin serve" or "twin rebuild" makes it again.`,
    );
  }
}

/** Follows the head of one connection's history, keeping its cached states for as long as they are valid. */
export class HeadTracker {
  private origin: Origin | undefined;

  constructor(readonly store: HistoryStore) {}

  head(): RecordedHistory | undefined {
    const progress = this.store.tables.progress();
    if (!progress) return undefined;
    if (progress.foldVersion !== FOLD_VERSION) throw new OtherVersionError(this.store.cluster);
    if (this.origin?.start.sequence !== progress.start.sequence) {
      this.store.forget();
      this.origin = new Origin(this.store, progress.start, progress.thresholds);
    }
    return new StoredHistory(this.origin, progress.head);
  }
}

/**
 * Reads a history that another thread or process may be writing. Rows up to a committed head never change, so no read
 * transaction is held, and a slow reader never keeps the writer's journal from being reused.
 */
export class HistoryReader {
  private opened: { readonly fileId: bigint; readonly tracker: HeadTracker } | undefined;
  private interim: HistoryReader | undefined;

  private constructor(
    private readonly path: string,
    private readonly cluster: string,
    private readonly log?: LogReader,
  ) {}

  /** Without the log, its histories give no manifests. */
  static open(path: string, cluster: string, log?: LogReader): HistoryReader {
    return new HistoryReader(path, cluster, log);
  }

  /** Undefined until something has been folded. */
  head(): RecordedHistory | undefined {
    // A rebuild replaces the file.
    const file = statSync(this.path, { bigint: true, throwIfNoEntry: false });
    if (file?.ino !== this.opened?.fileId) this.closeFile();
    if (!file?.size) return undefined;
    this.opened ??= this.openFile(file.ino);
    const head = this.opened?.tracker.head();
    // Before its start, a history holds only part of the cluster.
    return head && head.position.sequence >= head.start.sequence ? head : undefined;
  }

  /** The head, or while there is none that this release can read, that of the interim history. */
  newest(): { readonly history: RecordedHistory; readonly isInterim: boolean } | undefined {
    const whole = (): ReturnType<HistoryReader['newest']> => {
      const history = this.head();
      if (history) this.interim?.close();
      return history && { history, isInterim: false };
    };
    try {
      const found = whole();
      if (found) return found;
    } catch (error) {
      if (!(error instanceof OtherVersionError)) throw error;
    }
    this.interim ??= new HistoryReader(interimPathOf(this.path), this.cluster, this.log);
    const history = this.interim.head();
    // The interim history goes once the whole one is in place, which may have been just now.
    return history ? { history, isInterim: true } : whole();
  }

  close(): void {
    this.closeFile();
    this.interim?.close();
  }

  private openFile(fileId: bigint): HistoryReader['opened'] {
    try {
      const database = openDatabase(this.path, migrationsFolder('history'), { readonly: true });
      return { fileId, tracker: new HeadTracker(new HistoryStore(this.cluster, database, this.log)) };
    } catch (error) {
      if (isOfAnotherVersion(this.path)) throw new OtherVersionError(this.cluster);
      // Its writer is creating it, or has just removed it.
      if (error instanceof OlderFormatError || !existsSync(this.path)) return undefined;
      throw error;
    }
  }

  private closeFile(): void {
    this.opened?.tracker.store.tables.database.close();
    this.opened = undefined;
  }
}
