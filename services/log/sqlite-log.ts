import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError, type Manifest, type Position, type Ref } from '../kube/index.js';
import { BLOCK_BYTES, Block, lineOf } from './block.js';
import { Compaction } from './compaction.js';
import { releaseFreePages } from './database.js';
import { DamagedLogError, explained } from './errors.js';
import { type Baseline, checkFollows, type KnownObject, type LogWriter, recordsOf } from './log.js';
import { type Packed, pack, packNow } from './packing.js';
import { isObjectChange, type LogRecord, type Note } from './record.js';
import { SegmentWriter } from './segment-writer.js';
import { openLogDatabase, SqliteLogReader } from './sqlite-reader.js';
import { type StoredSummary, Summary } from './summary.js';
import { documentBytes } from './tables.js';

export interface Trim extends Baseline {
  /** The sequences up to the position that stay. The position's own record always does. */
  readonly survivors: Iterable<number>;
}

export interface InForce {
  readonly sequences: readonly number[];
  readonly resumeVersions: Readonly<Record<string, string>>;
  readonly digests: readonly string[];
}

/** Past this, an append waits for sealing to catch up. */
const MOST_TAIL_BYTES = 8 * BLOCK_BYTES;
/** The summary is stored again once the log is ahead of it by this many records, and by as many as it has objects. */
const LEAST_RECORDS_BETWEEN_SUMMARIES = 2000;

/**
 * The one writer of a log. An append commits to the tail and returns. Sealing, trimming and `atomically` wait for the
 * thread pool, so they take turns, and appends go on between their transactions.
 */
export class SqliteLog extends SqliteLogReader implements LogWriter {
  private loadedSummary?: Summary;
  private segmentWriter?: SegmentWriter;
  private end?: Position;
  private tailBytes = 0;
  private turns: Promise<unknown> = Promise.resolve();
  private tidying?: Promise<void>;

  /** The caller holds the data folder's lock. */
  static open(path: string, cluster: string): SqliteLog {
    const log = new SqliteLog(openLogDatabase(path, { synchronous: 'FULL' }));
    try {
      log.claim(cluster);
      return log;
    } catch (error) {
      log.tables.database.close();
      throw error;
    }
  }

  override last(): Position | undefined {
    return this.end;
  }

  async append(records: readonly LogRecord[], resumeVersions: Readonly<Record<string, string>> = {}): Promise<void> {
    const end = checkFollows(this.end, records, (sequence) => this.tables.maySkipTo(sequence));
    const { summary, tables, segmentWriter } = this;
    const lines = records.map(lineOf);
    segmentWriter?.checkTransaction();
    tables.together(() => {
      if (!segmentWriter) for (const line of lines) tables.insertInTail(line);
      for (const entry of Object.entries(resumeVersions))
        tables.run('REPLACE INTO resume_versions VALUES (?, ?)', ...entry);
      for (const record of records) {
        if (record.type === 'IMPORTED') this.rememberImport(record.digest);
      }
    });
    this.end = end;
    for (const record of records) summary.apply(record);
    if (segmentWriter) return segmentWriter.add(lines);
    for (const line of lines) this.tailBytes += line.text.length;
    if (this.tailBytes >= BLOCK_BYTES) this.tidying ??= this.tidy();
    if (this.tailBytes >= MOST_TAIL_BYTES) await this.tidying;
  }

  atomically<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.segmentWriter) return Promise.reject(new Error('A log takes one atomic write at a time.'));
    const { database } = this.tables;
    return this.inTurn(async () => {
      this.sealTailNow();
      database.exec('BEGIN IMMEDIATE');
      this.segmentWriter = new SegmentWriter(this.tables);
      try {
        const result = await work();
        await this.segmentWriter.finish();
        this.segmentWriter.checkTransaction();
        database.exec('COMMIT');
        return result;
      } catch (error) {
        if (database.inTransaction) database.exec('ROLLBACK');
        this.loadedSummary = undefined;
        if (database.open) this.end = this.tables.last();
        throw explained(error, database.name);
      } finally {
        this.segmentWriter = undefined;
      }
    });
  }

  resumeVersion(kind: string): string | undefined {
    return this.tables.row<{ version: string }>('SELECT version FROM resume_versions WHERE kind = ?', kind)?.version;
  }

  known(ref: Ref): KnownObject | undefined {
    return this.summary.known(ref);
  }

  knownOf(kind: string): KnownObject[] {
    return this.summary.knownOf(kind);
  }

  lastVersion(ref: Ref): Manifest | undefined {
    const known = this.known(ref);
    if (!known) return undefined;
    try {
      const record = this.get(known.sequence);
      return record && isObjectChange(record) ? record.object : undefined;
    } catch (error) {
      if (!(error instanceof DamagedLogError)) throw error;
      // Damage to the past must not stop the recording of the present. This much is known from elsewhere.
      const { kind, sequence: _sequence, ...metadata } = known;
      return { kind, metadata };
    }
  }

  notesInForce(): Note[] {
    return this.summary.notesInForce();
  }

  hasImported(digest: string): boolean {
    return this.tables.row('SELECT 1 FROM imports WHERE digest = ?', digest) !== undefined;
  }

  rememberImport(digest: string): void {
    this.tables.run('REPLACE INTO imports VALUES (?)', digest);
  }

  /** All that another log needs to carry on from the end of this one. */
  inForce(): InForce {
    const versions = this.tables.rows<{ kind: string; version: string }>('SELECT * FROM resume_versions');
    return {
      sequences: this.summary.sequencesInForce(),
      resumeVersions: Object.fromEntries(versions.map(({ kind, version }) => [kind, version])),
      digests: this.tables.rows<{ digest: string }>('SELECT digest FROM imports').map(({ digest }) => digest),
    };
  }

  /** Inside `atomically`, on an empty log: the appends that follow are the survivors of this baseline. */
  startAt(position: Position): void {
    this.tables.putDocument('baseline', position, packNow(documentBytes({})));
  }

  /** Inside `atomically`: the next record has this sequence, and those before it are lost. */
  skipTo(sequence: number): void {
    this.tables.run('REPLACE INTO skips VALUES (?)', sequence);
  }

  /** Moves the baseline forward in one transaction, and resolves once the space is given back. */
  async trim({ position, survivors, carried }: Trim): Promise<void> {
    if (position.sequence > (this.end?.sequence ?? 0)) throw new RangeError('A log cannot be trimmed past its end.');
    const kept = documentBytes([...survivors, position.sequence]);
    await this.inTurn(async () => {
      if (position.sequence <= (this.tables.positionOf('baseline')?.sequence ?? 0)) return;
      const [baseline, survivorList] = await Promise.all([pack(documentBytes({ carried })), pack(kept)]);
      this.tables.together(() => {
        this.tables.putDocument('baseline', position, baseline);
        this.tables.putDocument('survivors', position, survivorList);
      });
    });
    await this.compact();
  }

  /** Finishes a trim that a kill interrupted. Without one it does nothing. */
  async compact(): Promise<void> {
    await this.inTurn(async () => {
      const compaction = Compaction.pending(this.tables);
      if (!compaction) return;
      await this.sealTail(1);
      while (this.tables.database.open && (await compaction.step())) {
        await nextTurn();
        await this.sealTail(BLOCK_BYTES);
      }
    });
  }

  /** Seals what is left. An `atomically` that has not ended is rolled back. */
  override close(): void {
    const { database } = this.tables;
    if (!database.open) return;
    try {
      if (database.inTransaction) return;
      this.sealTailNow();
      if (this.end && this.isSummaryDue()) {
        this.tables.putDocument('summary', this.end, packNow(documentBytes(this.summary.stored())));
      }
      releaseFreePages(database);
    } catch {
      // The records are safe in the tail, and a full or damaged disk must not keep the process from ending.
    } finally {
      super.close();
    }
  }

  protected override unstored(afterSequence: number, limit: number): LogRecord[] {
    return this.segmentWriter?.read(afterSequence, limit) ?? [];
  }

  private claim(cluster: string): void {
    const { tables } = this;
    tables.together(() => {
      const owner = this.cluster();
      if (owner === undefined) tables.run('INSERT INTO identity VALUES (?)', cluster);
      else if (owner !== cluster) {
        throw new InputError(`${tables.database.name} is the log of the cluster "${owner}", not of "${cluster}".`);
      }
      this.end = tables.last();
      this.tailBytes = tables.tailBytes();
    });
  }

  private get summary(): Summary {
    this.loadedSummary ??= this.loadSummary();
    return this.loadedSummary;
  }

  private loadSummary(): Summary {
    const { summary, sequence } = this.storedSummary() ?? { summary: new Summary(), sequence: 0 };
    for (const record of recordsOf(this, sequence)) summary.apply(record);
    return summary;
  }

  /** Only a shortcut: one that is damaged, or older than the baseline, is made again from the records. */
  private storedSummary(): { summary: Summary; sequence: number } | undefined {
    const sequence = this.tables.positionOf('summary')?.sequence;
    if (sequence === undefined || sequence < (this.tables.positionOf('baseline')?.sequence ?? 0)) return undefined;
    try {
      return { summary: Summary.restore(this.tables.document<StoredSummary>('summary')), sequence };
    } catch (error) {
      if (error instanceof DamagedLogError) return undefined;
      throw error;
    }
  }

  private isSummaryDue(): boolean {
    if (!this.loadedSummary) return false;
    const behind = (this.end?.sequence ?? 0) - (this.tables.positionOf('summary')?.sequence ?? 0);
    return behind >= Math.max(this.loadedSummary.objectCount, LEAST_RECORDS_BETWEEN_SUMMARIES);
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turns.then(work);
    this.turns = result.catch(() => undefined);
    return result;
  }

  private async tidy(): Promise<void> {
    try {
      await this.inTurn(async () => {
        await this.sealTail(BLOCK_BYTES);
        const { end } = this;
        if (!end || !this.isSummaryDue()) return;
        this.tables.putDocument('summary', end, await pack(documentBytes(this.summary.stored())));
      });
    } catch {
      // The records stay in the tail, and the next append tries again. It reports a disk that is still full.
    } finally {
      this.tidying = undefined;
    }
  }

  /** Until the tail holds fewer bytes than this. What is appended meanwhile counts only in whole blocks. */
  private async sealTail(leastBytes: number): Promise<void> {
    const endSequence = this.end?.sequence ?? 0;
    while (this.tables.database.open && this.tailBytes >= leastBytes) {
      const block = this.tailBlock();
      if (!block || (block.firstSequence > endSequence && this.tailBytes < BLOCK_BYTES)) return;
      const packed = await pack(block.bytes);
      if (this.tables.database.open) this.seal(block, packed);
    }
  }

  private sealTailNow(): void {
    for (let block = this.tailBlock(); block; block = this.tailBlock()) this.seal(block, packNow(block.bytes));
  }

  private tailBlock(): Block | undefined {
    const lines = this.tables.tailAfter(0);
    return lines.length > 0 ? Block.of(lines) : undefined;
  }

  private seal(block: Block, packed: Packed): void {
    const { tables } = this;
    tables.together(() => {
      tables.insertSegment(block, packed);
      tables.run('DELETE FROM tail WHERE sequence <= ?', block.lastSequence);
    });
    this.tailBytes = tables.tailBytes();
  }
}
