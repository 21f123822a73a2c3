import type { Position } from '../kube/index.js';
import { DamagedLogError } from './errors.js';
import { type LogReader, recordsOf } from './log.js';
import { pack, packNow } from './packing.js';
import { type StoredSummary, Summary } from './summary.js';
import { documentBytes, type Tables } from './tables.js';

/** The summary is stored again once the log is ahead of it by this many records, and by as many as it has objects. */
const LEAST_RECORDS_BETWEEN_COPIES = 2000;
/** It is mostly uids, which more effort does not shrink. */
const QUALITY = 2;

/** Loads a log's summary when it is first needed, and stores a copy often enough that loading it stays quick. */
export class SummaryKeeper {
  private loaded?: Summary;

  constructor(
    private readonly tables: Tables,
    private readonly log: LogReader,
  ) {}

  get summary(): Summary {
    this.loaded ??= this.load();
    return this.loaded;
  }

  /** After a rollback. */
  forget(): void {
    this.loaded = undefined;
  }

  async storeIfDue(): Promise<void> {
    const end = this.dueAt();
    if (end) this.tables.putDocument('summary', end, await pack(documentBytes(this.summary.stored()), QUALITY));
  }

  /** On closing, however little it is behind: the next start then reads no segment, so damage to one cannot stop it. */
  storeNow(): void {
    const end = this.dueAt(1);
    if (end) this.tables.putDocument('summary', end, packNow(documentBytes(this.summary.stored()), QUALITY));
  }

  private dueAt(leastBehind?: number): Position | undefined {
    const end = this.log.last();
    if (!end || !this.loaded) return undefined;
    const behind = end.sequence - (this.tables.positionOf('summary')?.sequence ?? 0);
    return behind >= (leastBehind ?? Math.max(this.loaded.objectCount, LEAST_RECORDS_BETWEEN_COPIES)) ? end : undefined;
  }

  private load(): Summary {
    const { summary, sequence } = this.storedCopy() ?? { summary: new Summary(), sequence: 0 };
    for (const record of recordsOf(this.log, sequence)) summary.apply(record);
    return summary;
  }

  /** Only a shortcut: one that is damaged, or older than the baseline, is made again from the records. */
  private storedCopy(): { summary: Summary; sequence: number } | undefined {
    const sequence = this.tables.positionOf('summary')?.sequence;
    if (sequence === undefined || sequence < (this.tables.positionOf('baseline')?.sequence ?? 0)) return undefined;
    try {
      return { summary: Summary.restore(this.tables.document<StoredSummary>('summary')), sequence };
    } catch (error) {
      if (error instanceof DamagedLogError) return undefined;
      throw error;
    }
  }
}
