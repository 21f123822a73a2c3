import { expect, test } from 'vitest';
import { evictionCascades, postmortemOf, SpreadHistory } from '../../services/analysis/index.js';
import type { History } from '../../services/kube/index.js';
import { retain } from '../../services/projector/index.js';
import { historyOfLines, linesOf, logOfLines, projectorOf, truthOf } from '../support/history.js';
import { qualified } from './sources.js';

function answersOf(history: History, namespace: string) {
  const past = new SpreadHistory(history, { namespace });
  const cascades = evictionCascades(history).map(
    ({ id, endedAtMs, summary, evidence, caveats, outages, evictions }) => ({
      ...{ id, endedAtMs, summary, evidence, caveats, outages },
      evictions: evictions.map(({ pod, needless, replacement, recoveredAtMs }) => [
        pod,
        needless,
        replacement,
        recoveredAtMs,
      ]),
    }),
  );
  return [cascades, past.points(), past.concentrations(), past.outages(), postmortemOf(history)];
}

test.each([
  ['memory-pressure', 'shop'],
  ['preemption-chain', 'ml'],
  ['rolling-drain', 'shop'],
])(
  'no answer about %s sees the future',
  async (name, namespace) => {
    const log = await logOfLines(linesOf(name));
    const whole = projectorOf(log);
    whole.catchUp();
    const growing = projectorOf(log);
    const evictions = evictionCascades(whole.head()!).flatMap((cascade) => cascade.evictions);
    for (const { sequence } of evictions.slice(-4)) {
      growing.catchUp(sequence - (growing.head()?.position.sequence ?? 0));
      expect(growing.head()!.position.sequence).toBe(sequence);
      expect(answersOf(whole.head()!.at(sequence), namespace)).toEqual(answersOf(growing.head()!, namespace));
    }
  },
  60_000,
);

test('a drain whose cordon retention has removed is still a drain', async () => {
  const log = await logOfLines(linesOf('rolling-drain'));
  const projector = projectorOf(log);
  projector.catchUp();
  const { position } = projector.head()!;
  const last = evictionCascades(projector.head()!).at(-1)!;
  await retain(projector, log, { maxAgeMs: position.timeMs - last.evictions.at(-1)!.timeMs + 1000 });
  const history = projector.head()!;
  expect(history.start.timeMs).toBeGreaterThan(last.startedAtMs);
  const cascades = evictionCascades(history);
  expect(cascades.map(({ cause, nodeNames }) => [cause, nodeNames])).toEqual([['DRAIN', ['node-3']]]);
  expect(cascades[0]!.caveats.join()).toMatch(/earlier evictions may be missing/);
  expect(postmortemOf(history)).toMatch(/^# Postmortem/);
});

test('a real culprit that is never evicted is found by its metrics', async () => {
  const [{ culprit, evicted }] = truthOf('memory-pressure').episodes;
  const beforeItsTurn = linesOf('memory-pressure').filter(({ time }) => time < evicted.at(-1).time);
  const [cascade] = evictionCascades(await historyOfLines(beforeItsTurn));
  expect([qualified(cascade!.culprit), cascade!.culprit?.phase]).toEqual([culprit, 'Running']);
  expect(cascade!.evictions.map(({ needless }) => needless)).toEqual([true, true, true, true]);
});
