import { setImmediate as nextTurn } from 'node:timers/promises';
import { BLOCK_BYTES } from '../block.js';
import { TopicReplacedError } from '../errors.js';
import type { LogRecord } from '../record.js';
import type { SqliteLog } from '../sqlite-log.js';
import { bridge } from './bridge.js';
import { type BaselineBody, type RecordsBody, recordsIn, sealedIn, type TopicEntry } from './entry.js';

/** The place in the topic is committed with the records, like a watch's resume version. */
export const CURSOR: string = 'kafka';

const MOST_RECORDS_AN_APPEND = 1000;

/** Applies a topic's entries to a local log. An entry that comes twice does no harm. */
export class Replica {
  /** Records arrive that do not follow the local ones. Only a baseline can end this. */
  isAdrift: boolean = false;
  private baseline?: { readonly head: BaselineBody; readonly pieces: TopicEntry[] };
  private batch: LogRecord[] = [];
  private resumeVersions: Record<string, string> = {};

  constructor(
    private readonly log: SqliteLog,
    private readonly topic: string,
    /** Given no records after a baseline: those are read from the log. */
    private readonly onAppended?: (records: readonly LogRecord[]) => void,
  ) {}

  /** Undefined until something has been applied. */
  cursor(): { logId: string; nextOffset: number } | undefined {
    const stored = this.log.resumeVersion(CURSOR);
    return stored === undefined ? undefined : JSON.parse(stored);
  }

  async apply(entries: Iterable<TopicEntry> | AsyncIterable<TopicEntry>): Promise<void> {
    const logId = this.cursor()?.logId;
    for await (const entry of entries) {
      const { head } = entry;
      if ('logId' in head && head.logId !== (logId ?? head.logId)) throw new TopicReplacedError(this.topic);
      if (head.type === 'RECORDS') await this.addRecords(entry, head);
      else if (head.type === 'SURVIVORS') await this.addPiece(entry);
      else if (head.type === 'BASELINE') {
        this.baseline = head.position.sequence > this.lastSequence ? { head, pieces: [] } : undefined;
      }
      if (this.batch.length >= MOST_RECORDS_AN_APPEND) await this.flush();
    }
    await this.flush();
  }

  private get lastSequence(): number {
    return (this.batch.at(-1) ?? this.log.last())?.sequence ?? 0;
  }

  private async addRecords(entry: TopicEntry, head: RecordsBody): Promise<void> {
    const { lastSequence } = this;
    const sealed = sealedIn(entry);
    const records = sealed?.records.filter((record) => record.sequence > lastSequence) ?? [];
    if (records[0]) this.isAdrift = records[0].sequence !== lastSequence + 1;
    if (this.isAdrift) return;
    const resumeVersions = { ...head.resumeVersions, ...cursorAfter(entry, head.logId) };
    if (sealed && sealed.block.bytes.length >= BLOCK_BYTES / 2 && records.length === sealed.records.length) {
      await this.flush();
      await this.log.appendSealed(sealed, resumeVersions);
      await this.announce(records);
    } else {
      for (const record of records) this.batch.push(record);
      Object.assign(this.resumeVersions, resumeVersions);
    }
  }

  private async flush(): Promise<void> {
    const { batch, resumeVersions } = this;
    if (!(CURSOR in resumeVersions)) return;
    this.batch = [];
    this.resumeVersions = {};
    await this.log.append(batch, resumeVersions);
    if (batch.length > 0) await this.announce(batch);
  }

  /** One fetch can hold seconds of work, and the thread has other clusters to serve. */
  private async announce(records: readonly LogRecord[]): Promise<void> {
    this.onAppended?.(records);
    await nextTurn();
  }

  private async addPiece(entry: TopicEntry): Promise<void> {
    if (!this.baseline || this.baseline.pieces.push(entry) < this.baseline.head.pieces) return;
    const { log } = this;
    const { head, pieces } = this.baseline;
    this.baseline = undefined;
    await this.flush();
    await log.atomically(async () => {
      const end = log.last();
      if (end) await bridge(log, end, head.position, pieces);
      else {
        log.startAt(head.position);
        for (const piece of pieces) await log.append(recordsIn(piece));
      }
      for (const digest of head.digests) log.rememberImport(digest);
      await log.append([], { ...head.resumeVersions, ...cursorAfter(entry, head.logId) });
    });
    this.isAdrift = false;
    await this.announce([]);
  }
}

function cursorAfter({ nextOffset }: TopicEntry, logId: string): Record<string, string> {
  return { [CURSOR]: JSON.stringify({ logId, nextOffset }) };
}
