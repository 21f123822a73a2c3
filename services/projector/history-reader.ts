import { statSync } from 'node:fs';
import { InputError } from '../kube/index.js';
import { type LogReader, migrationsFolder, openDatabase } from '../log/index.js';
import { FOLD_VERSION } from './fold.js';
import { HistoryStore } from './history-store.js';
import type { RecordedHistory } from './recorded-history.js';
import { Origin, StoredHistory } from './stored-history.js';

/** Follows the head of one connection's history, keeping its cached states for as long as they are valid. */
export class HeadTracker {
  private origin: Origin | undefined;

  constructor(readonly store: HistoryStore) {}

  head(): RecordedHistory | undefined {
    const progress = this.store.tables.progress();
    if (!progress) return undefined;
    if (progress.foldVersion !== FOLD_VERSION) {
      throw new InputError(
        `The history of "${this.store.cluster}" was made by another version of the twin. Run \`twin rebuild\`.`,
      );
    }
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
  private tracker: HeadTracker | undefined;
  private fileId: bigint | undefined;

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
    if (!file?.size) return undefined;
    if (file.ino !== this.fileId) {
      this.close();
      const database = openDatabase(this.path, migrationsFolder('history'), { readonly: true });
      this.tracker = new HeadTracker(new HistoryStore(this.cluster, database, this.log));
      this.fileId = file.ino;
    }
    return this.tracker?.head();
  }

  close(): void {
    this.tracker?.store.tables.database.close();
    this.tracker = undefined;
    this.fileId = undefined;
  }
}
