import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { atTime, historyOfLines } from '../support/history.js';
import { type Case, expectTruth, why } from './support.js';

const read = (name: string) => readFileSync(new URL(`../data/more-faults/${name}`, import.meta.url));
const lines = gunzipSync(read('recording.jsonl.gz')).toString().trim().split('\n');
const history = await historyOfLines(lines.map((line) => JSON.parse(line)));
const { healthyAt, cases }: { healthyAt: string; cases: Case[] } = JSON.parse(read('truth.json').toString());

test.each(cases)('$fault', (each) => expectTruth(history, each));

test('all is healthy beforehand', () => {
  const verdicts = cases.map(
    ({ app, namespace }) => why(atTime(history, healthyAt), `deploy/${app}`, namespace).verdict,
  );
  expect(new Set(verdicts)).toEqual(new Set(['HEALTHY']));
});
