import { setImmediate as nextTurn } from 'node:timers/promises';
import { InputError, type Json, type Manifest, type Position, type Ref } from '../kube/index.js';
import { BLOCK_BYTES, type Block, lineOf } from './block.js';
import { Compaction } from './compaction.js';
import { releaseFreePages } from './database.js';
import { DamagedLogError, explained } from './errors.js';
import { type Baseline, checkFollows, type KnownObject, type LogWriter } from './log.js';
import { type Packed, pack, packNow } from './packing.js';
import { isObjectChange, type LogRecord, type Note } from './record.js';
import { type BlockFollower, SegmentWriter } from './segment-writer.js';
import { openLogDatabase, SqliteLogReader } from './sqlite-reader.js';
import { SummaryKeeper } from './summary-keeper.js';
import { documentBytes } from './tables.js';
import { Tail } from './tail.js';

export interface Trim extends Baseline {
  /** The sequences up to the position that stay. The position's own record always does. */
  readonly survivors: Iterable<number>;
}

/** The same records in three forms. */
export interface Sealed {
  readonly records: readonly LogRecord[];
  readonly block: Block;
  readonly packed: Packed;
}

export interface InForce {
  readonly sequences: readonly number[];
  readonly resumeVersions: Readonly<Record<string, string>>;
  readonly digests: readonly string[];
}

/** Past this, an append waits for sealing to catch up. */
const MOST_TAIL_BYTES = 8 * BLOCK_BYTES;

/**
 * The one writer of a log. An append commits to the tail and returns. Sealing, trimming and `atomically` wait for the
 * thread pool, so they take turns, and appends go on between their transactions.
 */
export class SqliteLog extends SqliteLogReader implements LogWriter {
  /** Of the next `atomically`. */
  follower?: BlockFollower;
  private readonly tail = new Tail(this.tables);
  private readonly keeper = new SummaryKeeper(this.tables, this);
  private segmentWriter?: SegmentWriter;
  private end?: Position;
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
    const { segmentWriter, tail } = this;
    const lines = records.map(lineOf);
    segmentWriter?.checkTransaction();
    this.commit(records, resumeVersions, () => {
      if (!segmentWriter) for (const line of lines) this.tables.insertInTail(line);
    });
    if (segmentWriter) {
      await segmentWriter.add(lines);
      // An import of several clusters commits none before all have come this far.
      if (records.at(-1)?.type === 'IMPORTED') await segmentWriter.finish();
      return;
    }
    for (const line of lines) tail.bytes += line.text.length;
    if (tail.bytes >= BLOCK_BYTES) this.tidying ??= this.tidy();
    if (tail.bytes >= MOST_TAIL_BYTES) await this.tidying;
  }

  /** Appends records that another log has sealed already, and keeps its work. */
  async appendSealed(
    { records, block, packed }: Sealed,
    resumeVersions: Readonly<Record<string, string>>,
  ): Promise<void> {
    await this.inTurn(async () => {
      this.tail.sealAll();
      this.commit(records, resumeVersions, () => this.tables.insertSegment(block, packed));
    });
    this.tidying ??= this.tidy();
  }

  /** At the end of an `atomically` that began after this sequence: its records, as compressed blocks. */
  async sealedAfter(sequence: number): Promise<Buffer[]> {
    await this.segmentWriter?.finish();
    const sql = 'SELECT data FROM segments WHERE last_sequence > ? ORDER BY last_sequence';
    return this.tables.rows<Packed>(sql, sequence).map(({ data }) => data);
  }

  atomically<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.segmentWriter) return Promise.reject(new Error('A log takes one atomic write at a time.'));
    const { database } = this.tables;
    return this.inTurn(async () => {
      this.tail.sealAll();
      database.exec('BEGIN IMMEDIATE');
      this.segmentWriter = new SegmentWriter(this.tables, this.follower);
      try {
        const result = await work();
        await this.segmentWriter.finish();
        this.segmentWriter.checkTransaction();
        database.exec('COMMIT');
        return result;
      } catch (error) {
        if (database.inTransaction) database.exec('ROLLBACK');
        this.keeper.forget();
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
    return this.keeper.summary.known(ref);
  }

  knownKinds(): string[] {
    return this.keeper.summary.knownKinds();
  }

  knownOf(kind: string): KnownObject[] {
    return this.keeper.summary.knownOf(kind);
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
    return this.keeper.summary.notesInForce();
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
      sequences: this.keeper.summary.sequencesInForce(),
      resumeVersions: Object.fromEntries(versions.map(({ kind, version }) => [kind, version])),
      digests: this.tables.rows<{ digest: string }>('SELECT digest FROM imports').map(({ digest }) => digest),
    };
  }

  /** On an empty log: the appends that follow are the survivors of this baseline. */
  startAt(position: Position, carried?: Json): void {
    this.tables.putDocument('baseline', position, packNow(documentBytes({ carried })));
  }

  /** The next record has this sequence, and those before it are lost. */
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
      this.tail.sealAll();
      while (this.tables.database.open && (await compaction.step())) {
        await nextTurn();
        await this.tail.sealWholeBlocks();
      }
    });
  }

  /** Seals what is left. An `atomically` that has not ended is rolled back. */
  override close(): void {
    const { database } = this.tables;
    if (!database.open) return;
    try {
      if (database.inTransaction) return;
      this.tail.sealAll();
      this.keeper.storeNow();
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
      this.tail.measure();
    });
  }

  private commit(
    records: readonly LogRecord[],
    resumeVersions: Readonly<Record<string, string>>,
    store: () => void,
  ): void {
    const { tables } = this;
    const { summary } = this.keeper;
    const end = checkFollows(this.end, records, (sequence) => tables.maySkipTo(sequence));
    tables.together(() => {
      store();
      for (const entry of Object.entries(resumeVersions))
        tables.run('REPLACE INTO resume_versions VALUES (?, ?)', ...entry);
      for (const record of records) if (record.type === 'IMPORTED') this.rememberImport(record.digest);
    });
    this.end = end;
    for (const record of records) summary.apply(record);
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turns.then(work);
    this.turns = result.catch(() => undefined);
    return result;
  }

  private async tidy(): Promise<void> {
    try {
      await this.inTurn(async () => {
        await this.tail.sealWholeBlocks();
        await this.keeper.storeIfDue();
      });
    } catch {
      // The records stay in the tail, and the next append tries again. It reports a disk that is still full.
    } finally {
      this.tidying = undefined;
    }
  }
}
