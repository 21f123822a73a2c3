import { expect, test } from 'vitest';
import { evictionCascades, outagesOf, SpreadHistory, workloadGroup } from '../../services/analysis/index.js';
import { type History, workloadsOf } from '../../services/kube/index.js';
import { historyOfLines, historyOfRecording, linesOf, truthOf } from '../support/history.js';

/** The recording as it would be if the watches of some kinds lagged behind the others. */
function lagging(name: string, isSlow: (kind: string) => boolean, lagMs: number) {
  const lines = linesOf(name);
  const openingEndMs = Date.parse(lines[0].time) + 1000;
  for (const line of lines.filter(({ time, object }) => isSlow(object.kind) && Date.parse(time) > openingEndMs))
    line.time = new Date(Date.parse(line.time) + lagMs).toISOString();
  return historyOfLines(lines.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)));
}

function conclusions(history: History) {
  return {
    cascades: evictionCascades(history).map(({ id, cause, culprit, rejectedAdmissions, evictions }) => [
      ...[id, cause, culprit?.name, rejectedAdmissions],
      evictions.map(({ pod, depth, replacement }) => [pod.name, depth, replacement?.name]),
    ]),
    outages: workloadsOf(history.state).flatMap((each) =>
      outagesOf(history, workloadGroup(each)).map(({ cause }) => [each.name, cause]),
    ),
  };
}

const LAGS: [string, (kind: string) => boolean, number][] = [
  ['all but pods', (kind) => kind !== 'Pod', 2000],
  ['pods', (kind) => kind === 'Pod', 2000],
];

test.each(['autoscaled', 'memory-pressure', 'preemption-chain', 'rolling-drain', 'zone-outage'])(
  '%s gives the same cascades and outages whichever watch lags',
  async (name) => {
    const expected = conclusions(await historyOfRecording(name));
    for (const [slow, isSlow, lagMs] of LAGS)
      expect(conclusions(await lagging(name, isSlow, lagMs)), slow).toEqual(expected);
  },
  60_000,
);

test('the moves of a healthy day keep their causes whichever watch lags', async () => {
  const { namespace, app } = truthOf('healthy');
  const movesOf = (history: History) =>
    new SpreadHistory(history, { namespace, workload: app })
      .points()
      .filter(({ summary }) => summary.startsWith(`${app}-`))
      .map(({ cause, summary }) => `${cause} ${summary}`);
  const expected = movesOf(await historyOfRecording('healthy'));
  for (const [slow, isSlow, lagMs] of LAGS)
    expect(movesOf(await lagging('healthy', isSlow, lagMs)), slow).toEqual(expected);
}, 60_000);
