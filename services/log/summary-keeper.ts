import type { Position } from '../kube/index.js';
import { DamagedLogError } from './errors.js';
import { type LogReader, recordsOf } from './log.js';
import { type Packed, pack, packNow } from './packing.js';
import { type StoredSummary, Summary } from './summary.js';
import { documentBytes, type Tables } from './tables.js';

/** The summary is stored again once the log is ahead of it by this many records, and by as many as it has objects. */
const LEAST_RECORDS_BETWEEN_COPIES = 2000;
/** It is mostly uids, which more effort does not shrink. */
const QUALITY = 2;
/** Earlier releases keep theirs under another name, so that none meets a form that it cannot read. */
const NAME = 'summary-columns';
const EARLIER_NAME = 'summary';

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
    if (end) this.store(end, await pack(documentBytes(this.summary.stored()), QUALITY));
  }

  /** On closing, however little it is behind: the next start then reads no segment, so damage to one cannot stop it. */
  storeNow(): void {
    const end = this.dueAt(1);
    if (end) this.store(end, packNow(documentBytes(this.summary.stored()), QUALITY));
  }

  private store(end: Position, packed: Packed): void {
    this.tables.together(() => {
      this.tables.dropDocument(EARLIER_NAME);
      this.tables.putDocument(NAME, end, packed);
    });
  }

  private dueAt(leastBehind?: number): Position | undefined {
    const end = this.log.last();
    if (!end || !this.loaded) return undefined;
    const behind = end.sequence - (this.tables.positionOf(NAME)?.sequence ?? 0);
    return behind >= (leastBehind ?? Math.max(this.loaded.objectCount, LEAST_RECORDS_BETWEEN_COPIES)) ? end : undefined;
  }

  private load(): Summary {
    const { summary, sequence } = this.storedCopy() ?? { summary: new Summary(), sequence: 0 };
    for (const record of recordsOf(this.log, sequence)) summary.apply(record);
    return summary;
  }

  /** Only a shortcut: one that is damaged, or older than the baseline, is made again from the records. */
  private storedCopy(): { summary: Summary; sequence: number } | undefined {
    // Storing ours drops the other, so one that is there was written since.
    const name = this.tables.positionOf(EARLIER_NAME) ? EARLIER_NAME : NAME;
    const sequence = this.tables.positionOf(name)?.sequence;
    if (sequence === undefined || sequence < (this.tables.positionOf('baseline')?.sequence ?? 0)) return undefined;
    try {
      return { summary: Summary.restore(this.tables.document<StoredSummary>(name)), sequence };
    } catch (error) {
      if (error instanceof DamagedLogError) return undefined;
      throw error;
    }
  }
}
