import { cpSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { type LogRecord, SqliteLog } from '../../services/log/index.js';
import { retain, retentionFor, verifyHistory } from '../../services/projector/index.js';
import { everyAnswer, logOfRecords, naiveState, storedState } from '../support/answers.js';
import { historyOfLog, projectorOf } from '../support/history.js';
import { randomLog } from '../support/random-log.js';

const folder = mkdtempSync(join(tmpdir(), 'twin-retention-'));
afterAll(() => rmSync(folder, { recursive: true }));
const seed = Number(process.env.SEED ?? 1);
const spanMs = (records: LogRecord[]) => records.at(-1)!.timeMs - records[0]!.timeMs;
const longLog = fc.sample(randomLog, { seed, numRuns: 20 }).sort((a, b) => b.length - a.length)[0]!;

async function onDisk(records: LogRecord[]) {
  const path = mkdtempSync(join(folder, 'data-'));
  const log = await logOfRecords(records, join(path, 'log.sqlite'));
  const projector = projectorOf(log, {}, join(path, 'history.sqlite'));
  projector.catchUp();
  return { path, log, projector };
}

test('trimming, twice, leaves every kept position and open finding as it was', () =>
  fc.assert(
    fc.asyncProperty(randomLog, async (records) => {
      const untrimmed = historyOfLog(await logOfRecords(records));
      const log = await logOfRecords(records);
      const projector = projectorOf(log);
      projector.catchUp();
      for (const share of [0.7, 0.3]) {
        const cut = await retain(projector, log, { maxAgeMs: spanMs(records) * share });
        fc.pre(cut !== undefined);
        const trimmed = projector.head()!;
        const rebuilt = historyOfLog(log);
        expect([trimmed.start, rebuilt.start]).toEqual([cut, cut]);
        expect(everyAnswer(trimmed, cut!.sequence)).toEqual(everyAnswer(untrimmed, cut!.sequence));
        expect(rebuilt.at(cut!.sequence).conditions()).toEqual(untrimmed.at(cut!.sequence).conditions());
        expect({ ...everyAnswer(rebuilt), conditions: [] }).toEqual({ ...everyAnswer(trimmed), conditions: [] });
        expect(rebuilt.coverage()).toEqual(trimmed.coverage());
        for (const { sequence } of records.slice(cut!.sequence - 1).filter((_, index) => index % 7 === 0)) {
          expect(storedState(trimmed.at(sequence))).toEqual(naiveState(records.slice(0, sequence)));
        }
      }
    }),
    { seed, numRuns: 20 },
  ));

test('a trim cut short at any turn is finished by the next start', async () => {
  const { path, log, projector } = await onDisk(longLog);
  const limits = { maxAgeMs: spanMs(longLog) / 2 };
  const copies: string[] = [];
  let cut: any;
  const trimming = retain(projector, log, limits).then((position) => (cut = position));
  // Between two turns the files are as a kill would leave them.
  for (; !cut && copies.length < 60; await nextTurn()) {
    copies.push(`${path}-${copies.length}`);
    cpSync(path, copies.at(-1)!, { recursive: true, filter: (file) => !file.endsWith('-shm') });
  }
  await trimming;
  expect(copies.length).toBeGreaterThan(5);
  const expected = everyAnswer(projector.head()!);
  for (const copy of copies) {
    const reopened = SqliteLog.open(join(copy, 'log.sqlite'), 'test');
    const restarted = projectorOf(reopened, {}, join(copy, 'history.sqlite'));
    restarted.catchUp();
    await retain(restarted, reopened, limits);
    expect(everyAnswer(restarted.head()!)).toEqual(expected);
    expect(reopened.baseline()?.position).toEqual(cut);
    restarted.close();
    reopened.close();
  }
});

test('records folded during a trim are kept whole', async () => {
  const half = longLog.slice(0, longLog.length / 2);
  const { log, projector } = await onDisk(half);
  const trimming = retain(projector, log, { maxAgeMs: spanMs(half) / 4 });
  for (const record of longLog.slice(half.length)) {
    await log.append([record]);
    projector.follow([record]);
    await nextTurn();
  }
  const cut = await trimming;
  for (const { sequence } of longLog.slice(cut!.sequence)) {
    expect(storedState(projector.head()!.at(sequence))).toEqual(naiveState(longLog.slice(0, sequence)));
  }
});

test('a size limit shrinks the files to fit', async () => {
  const records = Array.from({ length: 6000 }, (_, index): LogRecord => {
    const metadata = {
      name: `pod-${index >> 1}`,
      namespace: 'shop',
      uid: `uid-${index >> 1}`,
      labels: { salt: crypto.randomUUID() },
    };
    return {
      sequence: index + 1,
      timeMs: 1e12 + index * 10_000,
      type: index % 2 ? 'DELETED' : 'ADDED',
      object: { kind: 'Pod', metadata },
    };
  });
  const { path, log, projector } = await onDisk(records);
  const maxBytes = (log.sizeBytes() + projector.sizeBytes()) / 2;
  while (await retain(projector, log, { maxBytes }));
  expect(verifyHistory(log, join(path, 'history.sqlite'), 'test')).toEqual([]);
  projector.close();
  log.close();
  expect(statSync(join(path, 'log.sqlite')).size + statSync(join(path, 'history.sqlite')).size).toBeLessThanOrEqual(
    maxBytes,
  );
});

test('the default limits spare a log that holds an import', async () => {
  const watched = await onDisk(longLog);
  expect(retentionFor(watched.projector, {})).toEqual({ maxAgeMs: 2_592_000_000, maxBytes: 10_000_000_000 });
  const imported = await onDisk([{ sequence: 1, timeMs: 1e12, type: 'IMPORTED', digest: 'abc' }]);
  expect(retentionFor(imported.projector, {})).toEqual({});
  expect(retentionFor(imported.projector, { maxAgeMs: 5 })).toEqual({ maxAgeMs: 5 });
});

test('a clock that leaps a year ahead erases nothing', async () => {
  const last = longLog.at(-1)!;
  const { log, projector } = await onDisk([
    ...longLog,
    { sequence: last.sequence + 1, timeMs: last.timeMs + 365 * 86_400_000, type: 'WATCHING' },
  ]);
  expect(await retain(projector, log, retentionFor(projector, {}))).toBeUndefined();
  expect(projector.head()!.start.sequence).toBe(1);
});

test('a namespace that is gone leaves no trace after a trim, and can come back', async () => {
  const podIn = (namespace: string, type: string, minute: number) => ({
    sequence: minute,
    timeMs: minute * 60_000,
    type,
    object: { kind: 'Pod', metadata: { namespace, name: 'web', uid: namespace, labels: { team: namespace } } },
  });
  const staying = Array.from({ length: 8 }, (_, n) => podIn('staying', n ? 'MODIFIED' : 'ADDED', 3 + n));
  const log = await logOfRecords([podIn('gone', 'ADDED', 1), podIn('gone', 'DELETED', 2), ...staying] as LogRecord[]);
  const projector = projectorOf(log);
  projector.catchUp();
  await retain(projector, log, { maxAgeMs: 4 * 60_000 });
  expect(projector.store.tables.column('SELECT namespace FROM collections')).toEqual(['staying']);

  await log.append([podIn('new', 'ADDED', 11), podIn('gone', 'ADDED', 12)] as LogRecord[]);
  projector.catchUp();
  const pods = projector.head()!.state.pods();
  expect(pods.map(({ namespace, labels }) => [namespace, labels.team])).toEqual(
    ['gone', 'new', 'staying'].map((namespace) => [namespace, namespace]),
  );
});
