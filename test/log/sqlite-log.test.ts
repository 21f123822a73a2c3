import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync, crc32 } from 'node:zlib';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import {
  DamagedLogError,
  DiskFullError,
  IN_MEMORY,
  type LogRecord,
  NewerFormatError,
  recordsOf,
  SqliteLog,
  SqliteLogReader,
} from '../../services/log/index.js';
import { alive, appendInBatches, churn } from '../support/churn.js';
import { damageSegment, withSql } from '../support/damage.js';

/** About five segments. */
const RECORDS = churn(1200, { bytes: 4000 });

let dir: string;
let path: string;

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'twin-log-'));
  path = join(dir, 'log.sqlite');
});
afterEach(() => rmSync(dir, { recursive: true }));

const open = () => SqliteLog.open(path, 'test');
const sequencesOf = (records: Iterable<LogRecord>) => Array.from(records, ({ sequence }) => sequence);
const knownSequences = (log: SqliteLog) =>
  log
    .knownOf('Pod')
    .map(({ sequence }) => sequence)
    .sort((a, b) => a - b);
const trimAt = (sequence: number) => ({
  position: { sequence, timeMs: RECORDS[sequence - 1]!.timeMs },
  survivors: sequencesOf(alive(RECORDS.slice(0, sequence))),
  carried: { upTo: sequence },
});
const keptBy = ({ position, survivors }: ReturnType<typeof trimAt>, records = RECORDS) =>
  records.filter(({ sequence }) => sequence >= position.sequence || survivors.includes(sequence));

async function filled() {
  const log = open();
  await log.atomically(() => appendInBatches(log, RECORDS, 100));
  return log;
}

/** The files as a kill at this moment would leave them. */
function afterKill() {
  const copy = join(mkdtempSync(join(dir, 'killed-')), 'log.sqlite');
  for (const suffix of ['', '-wal']) copyFileSync(`${path}${suffix}`, `${copy}${suffix}`);
  return SqliteLog.open(copy, 'test');
}

test('any mix of appends, imports, failed imports, trims and restarts holds what a list would', async () => {
  const step = fc.record({
    what: fc.constantFrom('append', 'import', 'fail', 'trim', 'restart'),
    count: fc.integer({ min: 1, max: 400 }),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 10 }), async (steps) => {
    path = join(mkdtempSync(join(dir, 'run-')), 'log.sqlite');
    let log = open();
    const reader = SqliteLogReader.openReadonly(path);
    let expected: LogRecord[] = [];
    let end = 0;
    let trimmed = 0;
    for (const { what, count } of steps) {
      const next = RECORDS.slice(end, end + count);
      if (what === 'append') await appendInBatches(log, next, 70);
      else if (what === 'import') await log.atomically(() => appendInBatches(log, next, 70));
      else if (what === 'fail') {
        await expect(
          log.atomically(() => appendInBatches(log, next, 70).then(() => Promise.reject('bad'))),
        ).rejects.toBe('bad');
      } else if (what === 'restart') {
        log.close();
        log = open();
      } else if (trimmed < end) {
        trimmed = Math.min(trimmed + count, end);
        await log.trim(trimAt(trimmed));
        expected = keptBy(trimAt(trimmed), expected);
      }
      if (what === 'append' || what === 'import') {
        expected.push(...next);
        end += next.length;
      }
      expect(sequencesOf(recordsOf(reader))).toEqual(sequencesOf(expected));
      expect([log.last()?.sequence ?? 0, reader.last()?.sequence ?? 0]).toEqual([end, end]);
      expect(knownSequences(log)).toEqual(sequencesOf(alive(expected)));
      expect(reader.get(count)).toEqual(expected.find(({ sequence }) => sequence === count));
    }
    expect([...recordsOf(log)]).toEqual(expected);
    expect(reader.problems()).toEqual([]);
    reader.close();
    log.close();
  });
  await fc.assert(property, { seed: 7, numRuns: 15 });
});

test('records that do not follow are refused, with all their batch', async () => {
  const log = SqliteLog.open(IN_MEMORY, 'test');
  await log.append(RECORDS.slice(0, 3));
  await expect(log.append([RECORDS[3]!, RECORDS[5]!], { Pod: '6' })).rejects.toThrow('Record 6 cannot follow record 4');
  await expect(log.append([RECORDS[2]!])).rejects.toThrow('Record 3 cannot follow record 3');
  await expect(log.append([{ ...RECORDS[3]!, timeMs: 0 }])).rejects.toThrow('time of record 4');
  expect([log.last()?.sequence, log.resumeVersion('Pod')]).toEqual([3, undefined]);
});

test('an import reads its own records, and nobody else does until it ends', async () => {
  const log = open();
  await log.append(RECORDS.slice(0, 10));
  const reader = SqliteLogReader.openReadonly(path);
  await log.atomically(async () => {
    await appendInBatches(log, RECORDS.slice(10), 100);
    expect([...recordsOf(log)]).toEqual(RECORDS);
    expect(new Set(log.knownOf('Pod').map((known) => log.lastVersion(known)))).toEqual(
      new Set(alive(RECORDS).map(({ object }) => object)),
    );
    expect([reader.last()?.sequence, afterKill().last()?.sequence]).toEqual([10, 10]);
  });
  expect(reader.last()?.sequence).toBe(RECORDS.length);
});

test('a restart knows the objects, the notes in force and the resume versions', async () => {
  const gap = { type: 'GAP', fromMs: 1, kinds: ['Pod'], reason: 'test' } as const;
  const silent = { type: 'NODE_SILENT', node: 'a', lastHeardMs: 1 } as const;
  const inForce = [silent, { ...gap, kinds: ['Node'] }, { type: 'COVERAGE', kinds: ['Pod'] }];
  const notes = [...inForce, gap, { ...silent, node: 'b' }, { type: 'NODE_HEARD', node: 'b' }, { ...gap, toMs: 2 }];
  const records = churn(5000, { bytes: 10 }).map((record, index): any =>
    notes[index] ? { sequence: record.sequence, timeMs: record.timeMs, ...notes[index] } : record,
  );
  const first = open();
  await first.append(records.slice(0, 4000), { Pod: '4000', Node: '7' });
  first.close();
  await open().append(records.slice(4000), { Pod: '5000' });
  const log = afterKill();
  expect(log.notesInForce()).toEqual(inForce);
  expect(knownSequences(log)).toEqual(sequencesOf(alive(records)));
  expect(['Pod', 'Node', 'Job'].map((kind) => log.resumeVersion(kind))).toEqual(['5000', '7', undefined]);
});

test('a full disk refuses an append or an import whole, and the log goes on once there is room', async () => {
  const log = open();
  const limitPages = (pages: number) => (log as any).tables.database.pragma(`max_page_count = ${pages}`);
  await log.append(RECORDS.slice(0, 10), { Pod: '10' });
  limitPages(60);
  await expect(log.append(RECORDS.slice(10), { Pod: '1200' })).rejects.toThrow(DiskFullError);
  await expect(log.atomically(() => appendInBatches(log, RECORDS.slice(10), 50))).rejects.toThrow(DiskFullError);
  expect([log.last()?.sequence, log.resumeVersion('Pod')]).toEqual([10, '10']);
  expect(knownSequences(log)).toEqual(sequencesOf(alive(RECORDS.slice(0, 10))));
  limitPages(1e6);
  await log.append(RECORDS.slice(10));
  expect([...recordsOf(log)]).toEqual(RECORDS);
  log.close();
});

describe('a trim', () => {
  test('gives disk space back, and remembers imports', async () => {
    const first = open();
    await first.append([{ ...RECORDS[0]!, type: 'IMPORTED', digest: 'abc' }, ...RECORDS.slice(1)]);
    first.close();
    const bytesBefore = statSync(path).size;
    const log = open();
    await log.trim(trimAt(1100));
    expect(statSync(path).size).toBeLessThan(bytesBefore / 5);
    expect(log.baseline()).toEqual({ position: trimAt(1100).position, carried: { upTo: 1100 } });
    expect([log.hasImported('abc'), log.hasImported('other')]).toEqual([true, false]);
  });

  test('is all or nothing to a reader and after a kill, at every step, beside appends', async () => {
    const log = open();
    await appendInBatches(log, RECORDS.slice(0, 1000), 100);
    const trim = trimAt(900);
    let isDone = false;
    const trimming = log.trim(trim).then(() => {
      isDone = true;
    });
    const killed: SqliteLog[] = [];
    for (let end = 1000; !isDone; ) {
      if (end < RECORDS.length) await log.append([RECORDS[end++]!]);
      if (log.baseline()) killed.push(afterKill());
      await new Promise(setImmediate);
    }
    await trimming;
    const trimmedBytes = log.sizeBytes();
    expect(killed[0]!.sizeBytes()).toBeGreaterThan(2 * trimmedBytes);
    for (const copy of killed) {
      const expected = sequencesOf(keptBy(trim, RECORDS.slice(0, copy.last()!.sequence)));
      expect(sequencesOf(recordsOf(copy))).toEqual(expected);
      await copy.compact();
      expect(sequencesOf(recordsOf(copy))).toEqual(expected);
      expect(copy.sizeBytes()).toBeLessThan(1.2 * trimmedBytes);
      copy.close();
    }
  });
});

describe('damage', () => {
  test('in a segment is named, never served, and stays there', async () => {
    (await filled()).close();
    const { first, last } = damageSegment(path, 1);
    const reader = SqliteLogReader.openReadonly(path);
    expect(() => reader.get(first)).toThrow(DamagedLogError);
    expect(() => [...recordsOf(reader)]).toThrow(`records ${first} to ${last}`);
    expect(reader.problems()).toEqual([`the segment of records ${first} to ${last} fails its checksum`]);
    expect(reader.get(first - 1)).toEqual(RECORDS[first - 2]);
    expect([...recordsOf(reader, last)]).toEqual(RECORDS.slice(last));
  });

  test('leaves with a trim that passes it', async () => {
    (await filled()).close();
    damageSegment(path, 0);
    const log = open();
    await log.trim(trimAt(1100));
    expect([...recordsOf(log)]).toEqual(keptBy(trimAt(1100)));
    expect(log.problems()).toEqual([]);
  });

  test.each([
    ['DELETE FROM tail WHERE sequence = 5', 'records 5 to 5 are missing'],
    ["UPDATE tail SET line = replace(line, 'Running', 'Pending') WHERE sequence = 5", 'record 5 fails its checksum'],
  ])('in the tail: %s', async (sql, problem) => {
    const log = open();
    await log.append(RECORDS.slice(0, 20));
    withSql(path, (database) => database.exec(sql));
    expect(() => [...recordsOf(log)]).toThrow(problem);
    expect(log.problems()).toEqual([problem]);
  });

  test('to any byte of the file gives the true records or a named error', async () => {
    const records = churn(60);
    const log = open();
    await log.append(records);
    log.close();
    const sound = readFileSync(path);
    const offsets = [...sound.keys()].filter((offset) => sound[offset] !== 0 && offset >= 8192 && offset % 53 === 0);
    let refused = 0;
    for (const offset of offsets) {
      writeFileSync(path, Buffer.from(sound).fill(sound[offset]! ^ 0x10, offset, offset + 1));
      let reader: SqliteLogReader | undefined;
      try {
        reader = SqliteLogReader.openReadonly(path);
        expect([...recordsOf(reader)]).toEqual(records);
      } catch (error) {
        if (!(error instanceof DamagedLogError)) throw error;
        refused++;
      } finally {
        reader?.close();
      }
    }
    expect(refused).toBeGreaterThan(100);
  });
});

test.each([false, true])('a newer format is refused untouched (with a journal left by a crash: %s)', (isCrashed) => {
  open().close();
  const copy = join(dir, 'copy.sqlite');
  const suffixes = isCrashed ? ['', '-wal'] : [''];
  withSql(path, (database) => {
    database.pragma('user_version = 99');
    if (!isCrashed) database.pragma('wal_checkpoint(TRUNCATE)');
    for (const suffix of suffixes) copyFileSync(`${path}${suffix}`, `${copy}${suffix}`);
  });
  const bytes = () => suffixes.map((suffix) => readFileSync(`${copy}${suffix}`, 'hex'));
  const before = bytes();
  expect(() => SqliteLog.open(copy, 'test')).toThrow(NewerFormatError);
  expect(() => SqliteLogReader.openReadonly(copy)).toThrow(/has format 99.*Upgrade/);
  expect(bytes()).toEqual(before);
});

describe('a start with every segment damaged still knows the live objects', () => {
  const uids = ['0b8f0e0c-6a53-4a1d-9d0e-5f1c2a3b4c5d', undefined, 'f'.repeat(32), 'true', randomUUID().toUpperCase()];
  const expected = [...uids, randomUUID()].map((uid, at) => ({
    kind: 'Pod',
    namespace: at === 1 ? undefined : 'shop',
    name: `web-${at}`,
    uid,
    resourceVersion: at === 2 ? undefined : String(at),
    // The first is written again last.
    sequence: at === 0 ? 7 : at + 1,
  }));

  async function closedLog() {
    const log = open();
    const records = [...expected, expected[0]!].map(({ kind, sequence: _, ...metadata }, at) => ({
      sequence: at + 1,
      timeMs: 0,
      type: 'MODIFIED' as const,
      object: { apiVersion: 'v1', kind, metadata },
    }));
    await log.atomically(() => log.append(records));
    await log.close();
    damageSegment(path, 0);
  }

  async function knownAfterStart() {
    const log = open();
    const known = log.knownOf('Pod');
    await log.close();
    return known;
  }

  test('whatever their uids', async () => {
    await closedLog();
    expect(await knownAfterStart()).toEqual(expected);
  });

  test('from the summary of the released format, which it then replaces', async () => {
    await closedLog();
    const rows = expected.map((each) => [each.namespace, each.name, each.uid, each.resourceVersion, each.sequence]);
    const data = brotliCompressSync(JSON.stringify({ objects: [['Pod', rows]], notes: [] }));
    withSql(path, (database) =>
      database.prepare("UPDATE documents SET name = 'summary', checksum = ?, data = ?").run(crc32(data), data),
    );
    expect(await knownAfterStart()).toEqual(expected);
    expect(withSql(path, (database) => database.prepare('SELECT name FROM documents').pluck().all())).toEqual([
      'summary-columns',
    ]);
    expect(await knownAfterStart()).toEqual(expected);
  });
});
