import { medianOf, millisecondsOf, report } from './measure.js';
import { planMs } from './questions.js';
import { serveImported } from './serving.js';

/** Clear of the positions that `planMs` asks about, so that neither finds its state read already. */
const FIRST_OFFSET = 28;
const QUERY = `query ($sequence: SafeInt!) { cluster(at: {sequence: $sequence}) {
  consolidationPlan { emptied moves { from to } unresolved { reason } } } }`;

export async function consolidationFigures(): Promise<void> {
  const twin = await serveImported('usual');
  const baselineMs = await planMs(twin);
  let sequence = (await twin.query('{ cluster { sequence } }')).cluster.sequence - FIRST_OFFSET;
  let outcome = '';
  const ms = await medianOf(3, () =>
    millisecondsOf(async () => {
      const { emptied, moves } = (await twin.query(QUERY, { sequence: sequence-- })).cluster.consolidationPlan;
      if (emptied.length === 0) throw new Error('The consolidation gave up no node, so its time does not count.');
      outcome = `${emptied.length} nodes, ${moves.length} moves`;
    }),
  );
  report(`a consolidation (${outcome}), usual`, ms, 'ms', ['a plan of 100 moves', baselineMs]);
  await twin.stop();
}
