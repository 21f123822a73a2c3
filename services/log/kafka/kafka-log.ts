import { randomUUID } from 'node:crypto';
import { InputError, type Manifest, messageOf, type Position, type Ref } from '../../kube/index.js';
import { blocksOf } from '../block.js';
import { IN_MEMORY } from '../database.js';
import { checkFollows, type KnownObject, type LogWriter, recordsOf } from '../log.js';
import { pack } from '../packing.js';
import type { LogRecord, Note } from '../record.js';
import { SqliteLog } from '../sqlite-log.js';
import type { BaselineMark, TopicEntry } from './entry.js';
import { type Outgoing, Publisher } from './publisher.js';
import { CURSOR, Replica } from './replica.js';
import type { KafkaSettings } from './settings.js';
import type { TopicReader } from './topic-reader.js';

export interface KafkaLogOptions {
  /** How far back the topic reaches, by the log's clock. Without it no baseline is written and nothing is dropped. */
  readonly retentionMs?: number;
  /** Ends the waiting for a Kafka that is away. */
  readonly signal?: AbortSignal;
  /** A baseline or a trim failed, and will be tried again. The records are not affected. */
  readonly onUpkeepFailed?: (problem: string) => void;
}

const BASELINES_A_RETENTION = 7;
/** A baseline also comes once the changes outweigh it this many times, which bounds a restart and the memory held. */
const CHANGES_TO_BASELINE = 4;
const LEAST_RECORDS_TO_OUTWEIGH = 50_000;
const UPKEEP_RETRY_MS = 60_000;
const FIRST_SEARCH_OFFSETS = 256;

/** A cluster's log as a Kafka topic. What the writer must know is rebuilt from the topic, in a log in memory. */
export class KafkaLog implements LogWriter {
  private logId: string = randomUUID();
  private marks: readonly BaselineMark[] = [];
  /** Of the newest baseline, or else of the log's first record. */
  private since?: Position & { readonly survivors: number };
  private upkeepNotBeforeMs = 0;
  /** The resume versions of an `atomically` under way. */
  private held?: Record<string, string>;

  private constructor(
    private readonly publisher: Publisher,
    private readonly local: SqliteLog,
    private readonly options: KafkaLogOptions,
  ) {}

  /** Creates or checks the topic, fences its last writer, and reads from the newest baseline to the end. */
  static async open(settings: KafkaSettings, cluster: string, options: KafkaLogOptions = {}): Promise<KafkaLog> {
    const log = new KafkaLog(
      new Publisher(settings, cluster, options.signal),
      SqliteLog.open(IN_MEMORY, cluster),
      options,
    );
    try {
      await log.publisher.claim();
      await log.publisher.read((reader) => log.recover(reader));
      return log;
    } catch (error) {
      await log.close();
      throw error;
    }
  }

  last(): Position | undefined {
    return this.local.last();
  }

  async append(records: readonly LogRecord[], resumeVersions: Readonly<Record<string, string>> = {}): Promise<void> {
    if (this.held) {
      await this.local.append(records, resumeVersions);
      Object.assign(this.held, resumeVersions);
      return;
    }
    checkFollows(this.last(), records);
    await this.publish(await compressed(records), resumeVersions);
    await this.local.append(records, resumeVersions);
    await this.keepUp();
  }

  atomically<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.local.atomically(async () => {
      const afterSequence = this.last()?.sequence ?? 0;
      this.held = {};
      try {
        const result = await work();
        await this.publish(await this.local.sealedAfter(afterSequence), this.held);
        return result;
      } finally {
        this.held = undefined;
      }
    });
  }

  resumeVersion(kind: string): string | undefined {
    return this.local.resumeVersion(kind);
  }

  known(ref: Ref): KnownObject | undefined {
    return this.local.known(ref);
  }

  knownKinds(): string[] {
    return this.local.knownKinds();
  }

  knownOf(kind: string): KnownObject[] {
    return this.local.knownOf(kind);
  }

  lastVersion(ref: Ref): Manifest | undefined {
    return this.local.lastVersion(ref);
  }

  notesInForce(): Note[] {
    return this.local.notesInForce();
  }

  hasImported(digest: string): boolean {
    return this.local.hasImported(digest);
  }

  async close(): Promise<void> {
    await this.publisher.disconnect();
    this.local.close();
  }

  private async recover(reader: TopicReader): Promise<void> {
    const { first } = await reader.offsets();
    const endOffset = this.publisher.nextOffset;
    const baseline = await newestBaseline(reader, first, endOffset);
    const replica = new Replica(this.local, reader.topic);
    await replica.apply(reader.entries(baseline?.offset ?? first, endOffset));
    if (replica.isAdrift) {
      const remedy = 'Delete the topic to start a new log, and leave its trimming to the twin';
      throw new InputError(`The Kafka topic ${reader.topic} lacks records, and no baseline follows them. ${remedy}.`);
    }
    this.logId = replica.cursor()?.logId ?? this.logId;
    if (baseline?.head.type !== 'BASELINE') return;
    const { earlier, position } = baseline.head;
    this.marks = [
      ...earlier.filter((mark) => mark.offset >= first),
      { offset: baseline.offset, timeMs: position.timeMs },
    ];
    this.since = { ...position, survivors: this.local.inForce().sequences.length };
  }

  private async publish(blocks: readonly Buffer[], resumeVersions: Readonly<Record<string, string>>): Promise<void> {
    if (blocks.length === 0 && Object.keys(resumeVersions).length === 0) return;
    const body = { type: 'RECORDS', logId: this.logId } as const;
    const last = { body: { ...body, resumeVersions }, data: blocks.at(-1) };
    await this.publisher.publish([...blocks.slice(0, -1).map((data) => ({ body, data })), last]);
  }

  private async keepUp(): Promise<void> {
    const { retentionMs, onUpkeepFailed } = this.options;
    const end = this.last();
    if (retentionMs === undefined || !end || end.timeMs < this.upkeepNotBeforeMs) return;
    try {
      if (this.isBaselineDue(end, retentionMs)) await this.writeBaseline(end);
      const expired = this.marks.findLastIndex((mark) => mark.timeMs <= end.timeMs - retentionMs);
      const oldestNeeded = this.marks[expired];
      if (!oldestNeeded) return;
      await this.publisher.dropBefore(oldestNeeded.offset);
      this.marks = this.marks.slice(expired + 1);
    } catch (error) {
      this.upkeepNotBeforeMs = end.timeMs + UPKEEP_RETRY_MS;
      onUpkeepFailed?.(messageOf(error));
    }
  }

  private isBaselineDue(end: Position, retentionMs: number): boolean {
    this.since ??= { sequence: 0, timeMs: this.local.get(1)?.timeMs ?? end.timeMs, survivors: 0 };
    const { sequence, timeMs, survivors } = this.since;
    const outweighs = end.sequence - sequence >= Math.max(survivors * CHANGES_TO_BASELINE, LEAST_RECORDS_TO_OUTWEIGH);
    return outweighs || end.timeMs - timeMs >= retentionMs / BASELINES_A_RETENTION;
  }

  private async writeBaseline(position: Position): Promise<void> {
    const {
      sequences,
      digests,
      resumeVersions: { [CURSOR]: _cursor, ...resumeVersions },
    } = this.local.inForce();
    await this.local.trim({ position, survivors: sequences });
    const pieces = (await compressed(recordsOf(this.local))).map(
      (data): Outgoing => ({ body: { type: 'SURVIVORS' }, data }),
    );
    const { logId, marks: earlier } = this;
    const body = {
      type: 'BASELINE',
      logId,
      position,
      resumeVersions,
      digests,
      pieces: pieces.length,
      earlier,
    } as const;
    const offset = this.publisher.nextOffset;
    await this.publisher.publish([{ body }, ...pieces]);
    this.marks = [...earlier, { offset, timeMs: position.timeMs }];
    this.since = { ...position, survivors: sequences.length };
  }
}

async function compressed(records: Iterable<LogRecord>): Promise<Buffer[]> {
  const blocks: Buffer[] = [];
  for (const block of blocksOf(records)) blocks.push((await pack(block.bytes)).data);
  return blocks;
}

/** Looks back from the end in windows that double, so that a start never reads the whole topic. */
async function newestBaseline(
  reader: TopicReader,
  firstOffset: number,
  endOffset: number,
): Promise<TopicEntry | undefined> {
  for (let span = FIRST_SEARCH_OFFSETS, searched = endOffset; searched > firstOffset; span *= 2) {
    const from = Math.max(searched - span, firstOffset);
    let newest: TopicEntry | undefined;
    for await (const entry of reader.entries(from, endOffset)) {
      if (entry.offset >= searched) break;
      if (entry.head.type === 'BASELINE') newest = entry;
    }
    if (newest) return newest;
    searched = from;
  }
  return undefined;
}
