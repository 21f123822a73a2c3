import { beforeAll, expect, test } from 'vitest';
import type { Alert } from '../../services/alerter/alert.js';
import { Follower } from '../../services/alerter/follower.js';
import { Ledger } from '../../services/alerter/ledger.js';
import { DEFAULT_ROUTE } from '../../services/alerter/route.js';
import type { RecordedHistory } from '../../services/projector/index.js';
import { atTime } from '../support/history.js';
import { lostNode, START_MS } from './incidents.js';

let history: RecordedHistory;
beforeAll(async () => {
  history = await lostNode().history();
});

const ms = (second: number) => START_MS + second * 1000;

/** Times are seconds of the script. */
function startedAt(second: number, firing: Alert[] = []) {
  const follower = new Follower(new Ledger([{ name: 'team', routes: [DEFAULT_ROUTE] }], () => firing), ms(second));
  const alerts: Alert[] = [];
  const see = (headSecond: number, wallSecond = headSecond, of = history) =>
    follower.advance(atTime(of, ms(headSecond)), ms(wallSecond)).flatMap(({ notice }) => {
      if (notice) alerts.push(notice.alert);
      return notice ? `${notice.status} ${notice.alert.kind}` : [];
    });
  const through = (from: number, to: number, wall?: (second: number) => number) =>
    Array.from({ length: (to - from) / 10 + 1 }, (_, index) => from + index * 10).flatMap((second) =>
      see(second, wall?.(second)),
    );
  return { see, through, alerts };
}

test('a live cluster fires once and resolves once', () => {
  expect(startedAt(0).through(0, 720)).toEqual(['firing NODE_LOST', 'resolved NODE_LOST']);
});

test('a replica that folds an old incident says nothing of it', () => {
  expect(startedAt(700).through(0, 720, (second) => Math.max(700, second))).toEqual([]);
});

test('a replica that catches up into an open incident fires it on arrival', () => {
  const { through } = startedAt(400);
  expect(through(0, 390, () => 400)).toEqual([]);
  expect(through(400, 400)).toEqual(['firing NODE_LOST']);
});

test('what seemed to open and resolve inside a gap is no news', () => {
  const gap = { fromMs: ms(50), toMs: ms(650), kinds: ['Node'], reason: 'the twin was not running', sequence: 1e6 };
  const toldAfterRestart = (head: RecordedHistory) =>
    new Follower(new Ledger([{ name: 'team', routes: [DEFAULT_ROUTE] }]), ms(700), ms(30))
      .advance(head, ms(700))
      .filter(({ notice }) => notice);
  expect(toldAfterRestart(atTime(history, ms(700)))).toHaveLength(2);
  expect(toldAfterRestart(atTime(history, ms(700)).withGap(gap))).toEqual([]);
});

test('an import that ended a second before the start is the past too', () => {
  expect(startedAt(301).see(300, 302)).toEqual([]);
});

test('a rebuild in the middle of an incident neither resolves it nor fires it again', () => {
  const { through } = startedAt(0);
  expect(through(0, 400)).toEqual(['firing NODE_LOST']);
  expect(through(0, 400, () => 405)).toEqual([]);
  expect(through(410, 720)).toEqual(['resolved NODE_LOST']);
});

test('after a restart, what ended meanwhile is resolved and what goes on is not repeated', () => {
  const first = startedAt(0);
  first.through(0, 300);
  expect(startedAt(400, first.alerts).through(400, 500)).toEqual([]);
  expect(startedAt(700, first.alerts).through(700, 720)).toEqual(['resolved NODE_LOST']);
});

test('an alert whose finding is gone after a rebuild with other thresholds ends', async () => {
  const first = startedAt(0);
  first.through(0, 300);
  const lenient = await lostNode().history({ thresholds: { nodeLostSeconds: 3600 } });
  expect(startedAt(400, first.alerts).see(400, 400, lenient)).toEqual(['eased NODE_LOST']);
});

test('a log that stops raises BLIND, and leaves other alerts firing', () => {
  const { through, see } = startedAt(0);
  through(0, 300);
  expect(see(300, 330)).toEqual([]);
  expect(see(300, 370)).toEqual(['firing BLIND']);
  expect(see(300, 380)).toEqual([]);
  expect(see(390)).toEqual(['resolved BLIND']);
});

test('a twin that stays far behind raises BLIND in the end', () => {
  expect(startedAt(5000).through(0, 400, (second) => 5000 + second)).toEqual(['firing BLIND']);
});
