import { linkSync } from 'node:fs';
import { InputError, type Json, kindOf, type Position } from '../kube/index.js';
import { detachJournal, removeDatabase, replaceDatabase } from './database.js';
import { DamagedLogError } from './errors.js';
import { CURSOR } from './kafka/replica.js';
import { type GapNote, isObjectChange, type LogRecord } from './record.js';
import { SqliteLog } from './sqlite-log.js';
import { openLogDatabase, SqliteLogReader } from './sqlite-reader.js';

/** A run of records that cannot be read. */
export interface LostRecords {
  readonly firstSequence: number;
  readonly lastSequence: number;
  /** Of the record before it. Absent at the start of the log. */
  readonly fromMs?: number;
  /** Of the record after it. */
  readonly toMs: number;
}

export interface DamageSurvey {
  readonly losses: readonly LostRecords[];
  readonly kinds: readonly string[];
  /** Its sequences are the topic's, so the topic must fill it again from the first loss on. */
  readonly isReplica: boolean;
}

const RECORDS_A_READ = 1000;

/** Reads all that can still be trusted, and steps over the rest. */
class Salvager extends SqliteLogReader {
  static open(path: string): Salvager {
    return new Salvager(openLogDatabase(path, { readonly: true }));
  }

  *contents(): Generator<LogRecord[] | LostRecords> {
    const end = this.last() ?? { sequence: 0, timeMs: 0 };
    let previous: Position | undefined;
    const lossBefore = ({ sequence, timeMs }: Position): LostRecords => ({
      firstSequence: (previous?.sequence ?? 0) + 1,
      lastSequence: sequence - 1,
      fromMs: previous?.timeMs,
      toMs: Math.max(timeMs, previous?.timeMs ?? 0),
    });
    for (let after = 0; after < end.sequence; ) {
      const records = this.unlessDamaged(() => this.stored(after, RECORDS_A_READ)) ?? [];
      const [first] = records;
      if (!first) after = this.pastDamage(after, end.sequence);
      else {
        if (after > (previous?.sequence ?? 0)) yield lossBefore(first);
        yield records;
        previous = records.at(-1) as Position;
        after = previous.sequence;
      }
    }
    if ((previous?.sequence ?? 0) < end.sequence) yield lossBefore({ ...end, sequence: end.sequence + 1 });
  }

  start(): { position?: Position; carried?: Json } {
    return this.unlessDamaged(() => this.baseline()) ?? { position: this.tables.positionOf('baseline') };
  }

  cursor(): string | undefined {
    const sql = 'SELECT version FROM resume_versions WHERE kind = ?';
    return this.unlessDamaged(() => this.tables.row<{ version: string }>(sql, CURSOR))?.version;
  }

  digests(): string[] {
    const rows = this.unlessDamaged(() => this.tables.rows<{ digest: string }>('SELECT digest FROM imports'));
    return rows?.map(({ digest }) => digest) ?? [];
  }

  private pastDamage(after: number, endSequence: number): number {
    const segment = this.unlessDamaged(() => this.tables.segmentAfter(after));
    const bounds = segment ? [segment.firstSequence - 1, segment.lastSequence] : [];
    return bounds.find((sequence) => sequence > after && sequence <= endSequence) ?? after + 1;
  }

  private unlessDamaged<Result>(read: () => Result): Result | undefined {
    try {
      return this.tables.together(read);
    } catch (error) {
      if (error instanceof DamagedLogError) return undefined;
      throw error;
    }
  }
}

/** What a repair would give up. It changes nothing. */
export function surveyDamage(path: string): DamageSurvey {
  let log: Salvager | undefined;
  try {
    log = Salvager.open(path);
    const losses: LostRecords[] = [];
    const kinds = new Set(['Node', 'Pod']);
    for (const found of log.contents()) {
      if (!Array.isArray(found)) losses.push(found);
      else
        for (const record of found) {
          if (isObjectChange(record)) kinds.add(kindOf(record.object));
          if (record.type === 'COVERAGE') for (const kind of record.kinds) kinds.add(kind);
        }
    }
    return { losses, kinds: [...kinds], isReplica: log.cursor() !== undefined };
  } catch (error) {
    if (!(error instanceof DamagedLogError)) throw error;
    throw new InputError(
      `${path} is beyond repair: ${error.problem}. Restore the cluster from a backup, or move its folder away to start afresh.`,
    );
  } finally {
    log?.close();
  }
}

/**
 * They take the first and the last of the lost sequences. The second gap stays open: an object whose last change was
 * lost is wrong from there on, and only a list can mend that.
 */
function notesOf(
  { firstSequence, lastSequence, toMs, fromMs = toMs }: LostRecords,
  kinds: readonly string[],
): LogRecord[] {
  const lost = `records ${firstSequence} to ${lastSequence} were lost to damage`;
  const reason = `${lost}, so what last changed in them is missing or out of date until the cluster is listed again`;
  const closed: GapNote = { type: 'GAP', fromMs, toMs, kinds, reason: lost };
  const open: GapNote = { type: 'GAP', fromMs: toMs, kinds, reason };
  if (firstSequence === lastSequence) return [{ ...open, fromMs, sequence: lastSequence, timeMs: toMs }];
  return [
    { ...closed, sequence: firstSequence, timeMs: toMs },
    { ...open, sequence: lastSequence, timeMs: toMs },
  ];
}

async function appendWithSkips(log: SqliteLog, records: readonly LogRecord[]): Promise<void> {
  const baselineSequence = log.baseline()?.position.sequence ?? 0;
  let previous = log.last()?.sequence ?? 0;
  for (const { sequence } of records) {
    if (sequence > previous + 1 && sequence > baselineSequence) log.skipTo(sequence);
    previous = sequence;
  }
  await log.append(records);
}

/** Watches get no resume version, so each lists again. */
async function copyReadable(from: Salvager, to: SqliteLog, survey: DamageSurvey, startMs?: number): Promise<void> {
  const { position, carried } = from.start();
  const cursor = from.cursor();
  const [firstLoss] = survey.losses;
  // Half a baseline is no use to a replica: it takes the topic's.
  if (survey.isReplica && firstLoss && firstLoss.firstSequence <= (position?.sequence ?? 0)) return;
  if (position) to.startAt(position, carried);
  for (const found of from.contents()) {
    if (Array.isArray(found)) await appendWithSkips(to, found);
    else if (survey.isReplica) break;
    else await appendWithSkips(to, notesOf({ ...found, fromMs: found.fromMs ?? startMs }, survey.kinds));
  }
  for (const digest of from.digests()) to.rememberImport(digest);
  if (cursor) await to.append([], { [CURSOR]: JSON.stringify({ ...JSON.parse(cursor), nextOffset: 0 }) });
}

export interface Repair {
  readonly path: string;
  readonly cluster: string;
  readonly survey: DamageSurvey;
  /** When the log began, if that is known from elsewhere. */
  readonly startMs?: number;
  /** For dropping what was made from the old log. */
  beforeReplacing(): void;
}

/** Replaces a log by a copy of what can be read, and gives the path of the damaged file. The caller holds the lock. */
export async function repairLog({ path, cluster, survey, startMs, beforeReplacing }: Repair): Promise<string> {
  const copyPath = `${path}.partial`;
  removeDatabase(copyPath);
  const damaged = Salvager.open(path);
  const copy = SqliteLog.open(copyPath, cluster);
  try {
    await copyReadable(damaged, copy, survey, startMs);
  } finally {
    copy.close();
    damaged.close();
  }
  beforeReplacing();
  const asidePath = `${path}.damaged-${new Date().toISOString().replaceAll(':', '')}`;
  detachJournal(path);
  linkSync(path, asidePath);
  replaceDatabase(path, copyPath);
  return asidePath;
}
