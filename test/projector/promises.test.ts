import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { isObjectChange, recordsOf } from '../../services/log/index.js';
import { Projector, verifyHistory } from '../../services/projector/index.js';
import { everyAnswer, logOfRecords, naiveState, storedState } from '../support/answers.js';
import { withSql } from '../support/damage.js';
import { historyOfLog, linesOf, logOfLines, projectorOf, RECORDINGS } from '../support/history.js';
import { randomLog } from '../support/random-log.js';

const folder = mkdtempSync(join(tmpdir(), 'twin-promises-'));
afterAll(() => rmSync(folder, { recursive: true }));
const runs = { seed: Number(process.env.SEED ?? 1), numRuns: 25 };
let files = 0;

test('the state at every position is the naive fold of the log up to it', () =>
  fc.assert(
    fc.asyncProperty(randomLog, async (records) => {
      const history = historyOfLog(await logOfRecords(records));
      for (const { sequence } of records)
        expect(storedState(history.at(sequence))).toEqual(naiveState(records.slice(0, sequence)));
    }),
    { ...runs, numRuns: 10 },
  ));

test('changes, filters and times agree with a scan of the log', () =>
  fc.assert(
    fc.asyncProperty(randomLog, fc.nat(19), async (records, after) => {
      const history = historyOfLog(await logOfRecords(records));
      const changes = records.slice(after).filter(isObjectChange);
      const named = changes.filter(({ object }) => object.metadata.name === 'pod-3');
      const brief = ({ sequence, type }: any) => [sequence, type];
      expect(history.entries({}, { after }).map(brief)).toEqual(changes.map(brief));
      expect(history.entries({ name: 'pod-3' }, { after }).map(brief)).toEqual(named.map(brief));
      expect(history.changesTo({ kind: 'Pod', namespace: 'space-1', name: 'pod-3' }, { after }).map(brief)).toEqual(
        named.map(brief),
      );
      expect(history.entries({}, { after, newestFirst: true, limit: 3 }).map(brief)).toEqual(
        changes.slice(-3).reverse().map(brief),
      );
      expect(history.countEntries({ namespace: 'space-0' }, { after })).toBe(
        changes.filter(({ object }) => object.metadata.namespace === 'space-0').length,
      );
      for (const { timeMs } of records) {
        expect(history.positionAt(timeMs + 1)?.sequence).toBe(
          records.findLast((record) => record.timeMs <= timeMs + 1)?.sequence,
        );
        expect(history.positionFrom(timeMs)?.sequence).toBe(
          records.find((record) => record.timeMs >= timeMs)?.sequence,
        );
      }
    }),
    runs,
  ));

test('batches and restarts change nothing: a rebuild gives the same answers and ids', () =>
  fc.assert(
    fc.asyncProperty(randomLog, fc.integer({ min: 3, max: 60 }), async (records, batch) => {
      const log = await logOfRecords(records);
      const path = join(folder, `${files++}.sqlite`);
      for (let folded = batch; folded === batch; ) {
        const projector = projectorOf(log, {}, path);
        folded = projector.catchUp(1) + projector.catchUp(batch - 1);
        projector.close();
      }
      const restarted = projectorOf(log, {}, path);
      const answers = everyAnswer(restarted.head()!);
      restarted.rebuild();
      expect(answers).toEqual(everyAnswer(restarted.head()!));
      restarted.close();
    }),
    runs,
  ));

test('no answer sees the future: a position says what a log that ended there would', () =>
  fc.assert(
    fc.asyncProperty(randomLog, fc.nat(), async (records, pick) => {
      const sequence = 1 + (pick % records.length);
      const later = historyOfLog(await logOfRecords(records)).at(sequence);
      const ended = historyOfLog(await logOfRecords(records.slice(0, sequence)));
      expect(everyAnswer(later)).toEqual(everyAnswer(ended));
      expect(later.coverage()).toEqual(ended.coverage());
    }),
    runs,
  ));

test.each(RECORDINGS)('%s, folded with a restart every 40 records, equals one fold', async (name) => {
  const log = await logOfLines(linesOf(name));
  const path = join(folder, `${name}.sqlite`);
  for (let sequence = 0; sequence < [...recordsOf(log)].length; sequence += 40) {
    const projector = projectorOf(log, {}, path);
    projector.catchUp(40);
    projector.close();
  }
  expect(verifyHistory(log, path, 'test')).toEqual([]);
});

test('an empty history that another version left is not filled, since its tables may differ', async () => {
  const log = await logOfLines(linesOf('new-node'));
  const options = { path: join(folder, 'left-empty.sqlite'), cluster: 'test', log };
  Projector.open(options).close();
  withSql(options.path, (database) =>
    database.exec(`DROP TABLE records;
      CREATE TABLE records (sequence INTEGER PRIMARY KEY, time_ms, object_id, type, listed, model);
      CREATE INDEX later_records ON records (object_id) WHERE object_id < sequence`),
  );
  const projector = Projector.open(options);
  projector.catchUp();
  expect(storedState(projector.head()!)).toEqual(naiveState([...recordsOf(log)]));
  projector.close();
});
