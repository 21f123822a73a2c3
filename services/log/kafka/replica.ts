import { TopicReplacedError } from '../errors.js';
import type { LogRecord } from '../record.js';
import type { SqliteLog } from '../sqlite-log.js';
import { bridge } from './bridge.js';
import { type BaselineBody, type Entry, recordsIn } from './entry.js';

/** The place in the topic is committed with the records, like a watch's resume version. */
export const CURSOR: string = 'kafka';

const MOST_RECORDS_AN_APPEND = 1000;

/** Applies a topic's entries to a local log. An entry that comes twice does no harm. */
export class Replica {
  /** Records arrive that do not follow the local ones. Only a baseline can end this. */
  isAdrift: boolean = false;
  private baseline?: { readonly head: BaselineBody; readonly pieces: Entry[] };
  private batch: LogRecord[] = [];
  private resumeVersions: Record<string, string> = {};

  constructor(
    private readonly log: SqliteLog,
    private readonly topic: string,
  ) {}

  /** Undefined until something has been applied. */
  cursor(): { logId: string; nextOffset: number } | undefined {
    const stored = this.log.resumeVersion(CURSOR);
    return stored === undefined ? undefined : JSON.parse(stored);
  }

  async apply(entries: Iterable<Entry> | AsyncIterable<Entry>): Promise<void> {
    const logId = this.cursor()?.logId;
    for await (const entry of entries) {
      const { head } = entry;
      if ('logId' in head && head.logId !== (logId ?? head.logId)) throw new TopicReplacedError(this.topic);
      if (head.type === 'RECORDS') this.gather(entry, head.logId, head.resumeVersions);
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

  private gather(entry: Entry, logId: string, resumeVersions?: Readonly<Record<string, string>>): void {
    const { lastSequence } = this;
    const records = recordsIn(entry).filter((record) => record.sequence > lastSequence);
    if (records[0]) this.isAdrift = records[0].sequence !== lastSequence + 1;
    if (this.isAdrift) return;
    for (const record of records) this.batch.push(record);
    Object.assign(this.resumeVersions, resumeVersions, cursorAfter(entry, logId));
  }

  private async flush(): Promise<void> {
    const { batch, resumeVersions } = this;
    this.batch = [];
    this.resumeVersions = {};
    if (CURSOR in resumeVersions) await this.log.append(batch, resumeVersions);
  }

  private async addPiece(entry: Entry): Promise<void> {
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
  }
}

function cursorAfter({ nextOffset }: Entry, logId: string): Record<string, string> {
  return { [CURSOR]: JSON.stringify({ logId, nextOffset }) };
}
