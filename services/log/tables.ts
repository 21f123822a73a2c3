import { crc32 } from 'node:zlib';
import type { Database, Statement } from 'better-sqlite3';
import type { Position } from '../kube/index.js';
import { BLOCK_BYTES, Block, type Line } from './block.js';
import { DamagedLogError, explained } from './errors.js';
import { type Packed, unpack } from './packing.js';

export interface SegmentInfo {
  readonly firstSequence: number;
  readonly lastSequence: number;
  readonly checksum: number;
}

type DocumentName = 'baseline' | 'survivors' | 'summary' | 'summary-columns';

const CACHED_BLOCKS = 12;

/** The log's tables. Whatever comes out of here has passed its checksum. */
export class Tables {
  private readonly statements = new Map<string, Statement>();
  /** By last sequence, the most recently used last. */
  private readonly blocks = new Map<number, { checksum: number; block: Block }>();
  private readonly transaction: (work: () => unknown) => unknown;

  constructor(readonly database: Database) {
    this.transaction = database.transaction((work: () => unknown) => work());
  }

  /** One snapshot for a reader; all or nothing for the writer. */
  together<Result>(work: () => Result): Result {
    try {
      return this.transaction(work) as Result;
    } catch (error) {
      throw explained(error, this.database.name);
    }
  }

  row<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.statement(sql).get(...values) as Row | undefined;
  }

  rows<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.statement(sql).all(...values) as Row[];
  }

  run(sql: string, ...values: unknown[]): void {
    this.statement(sql).run(...values);
  }

  damaged(problem: string): DamagedLogError {
    return new DamagedLogError(this.database.name, problem);
  }

  last(): Position | undefined {
    return (
      this.row('SELECT sequence, time_ms AS timeMs FROM tail ORDER BY sequence DESC LIMIT 1') ??
      this.row('SELECT last_sequence AS sequence, last_time_ms AS timeMs FROM segments ORDER BY 1 DESC LIMIT 1')
    );
  }

  /** Whether the sequences just before this one are absent on purpose. */
  maySkipTo(sequence: number): boolean {
    if (sequence <= (this.positionOf('baseline')?.sequence ?? 0)) return true;
    return this.row('SELECT 1 FROM skips WHERE sequence = ?', sequence) !== undefined;
  }

  /** The first segment that holds a record after this sequence. */
  segmentAfter(sequence: number): SegmentInfo | undefined {
    return this.row(
      `SELECT first_sequence AS firstSequence, last_sequence AS lastSequence, checksum
       FROM segments WHERE last_sequence > ? ORDER BY last_sequence LIMIT 1`,
      sequence,
    );
  }

  blockOf(segment: SegmentInfo): Block {
    const cached = this.blocks.get(segment.lastSequence);
    const block = cached?.checksum === segment.checksum ? cached.block : this.decode(segment);
    this.blocks.delete(segment.lastSequence);
    this.blocks.set(segment.lastSequence, { checksum: segment.checksum, block });
    for (const oldest of this.blocks.keys()) {
      if (this.blocks.size <= CACHED_BLOCKS) break;
      this.blocks.delete(oldest);
    }
    return block;
  }

  insertSegment(block: Block, { checksum, data }: Packed): void {
    const lastTimeMs = block.read(block.lastSequence - 1, 1)[0]?.timeMs;
    const values = [block.lastSequence, block.firstSequence, lastTimeMs, checksum, data];
    this.run('INSERT INTO segments VALUES (?, ?, ?, ?, ?)', ...values);
  }

  /** At most a block's worth. It stops before a damaged line, and throws if that is the first. */
  tailAfter(sequence: number, limit: number = Number.POSITIVE_INFINITY): Line[] {
    const rows = this.statement(
      'SELECT sequence, time_ms AS timeMs, checksum, line AS text FROM tail WHERE sequence > ? ORDER BY sequence',
    ).iterate(sequence) as Iterable<Line & { checksum: number }>;
    const lines: Line[] = [];
    let length = 0;
    for (const row of rows) {
      if (crc32(String(row.text)) !== row.checksum) {
        if (lines.length > 0) break;
        throw this.damaged(`record ${row.sequence} fails its checksum`);
      }
      length += row.text.length;
      if (lines.push(row) >= limit || length >= BLOCK_BYTES) break;
    }
    return lines;
  }

  tailBytes(): number {
    return this.row<{ bytes: number }>('SELECT total(octet_length(line)) AS bytes FROM tail')?.bytes ?? 0;
  }

  insertInTail({ sequence, timeMs, text }: Line): void {
    this.run('INSERT INTO tail VALUES (?, ?, ?, ?)', sequence, timeMs, crc32(text), text);
  }

  positionOf(name: DocumentName): Position | undefined {
    return this.row('SELECT sequence, time_ms AS timeMs FROM documents WHERE name = ?', name);
  }

  document<Value>(name: DocumentName): Value {
    const packed = this.row<Packed>('SELECT checksum, data FROM documents WHERE name = ?', name);
    const bytes = packed && unpack(packed);
    if (!bytes) throw this.damaged(`the checksum of its ${name} is wrong`);
    return JSON.parse(bytes.toString());
  }

  putDocument(name: DocumentName, { sequence, timeMs }: Position, { checksum, data }: Packed): void {
    this.run('REPLACE INTO documents VALUES (?, ?, ?, ?, ?)', name, sequence, timeMs, checksum, data);
  }

  dropDocument(name: DocumentName): void {
    this.run('DELETE FROM documents WHERE name = ?', name);
  }

  decode({ firstSequence, lastSequence }: SegmentInfo): Block {
    const packed = this.row<Packed>('SELECT checksum, data FROM segments WHERE last_sequence = ?', lastSequence);
    const bytes = packed && unpack(packed);
    const block = bytes && new Block(bytes);
    if (block?.firstSequence === firstSequence && block.lastSequence === lastSequence) return block;
    throw this.damaged(`the segment of records ${firstSequence} to ${lastSequence} fails its checksum`);
  }

  private statement(sql: string): Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}

export function documentBytes(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}
