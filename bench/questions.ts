import type { Asker } from '../test/support/twin.js';
import { Dice } from './histories/dice.js';
import { HISTORIES, type HistoryName } from './histories/histories.js';
import { REPLICAS } from './histories/templates.js';
import { medianOf, millisecondsOf } from './measure.js';

const WARM_UPS = 100;
const SAMPLES = 300;
export const QUESTIONS_A_FIGURE = WARM_UPS + SAMPLES;
const PLACEMENTS = 1000;
const PLACEMENTS_PER_REQUEST = 10;

const NODE_PODS = `query ($time: DateTime!, $node: String!) { cluster(at: {time: $time}) {
  pods(node: $node) { items { namespace name phase ready requests { cpuMillis memoryBytes } } } } }`;
const SPREAD = `query ($time: DateTime!, $of: PodGroup!) { cluster(at: {time: $time}) {
  spread(of: $of, topologyKey: "topology.kubernetes.io/zone") { skew domains { name pods eligible } } } }`;
const DIAGNOSIS = `query ($time: DateTime!, $namespace: String!, $name: String!) { cluster(at: {time: $time}) {
  diagnosis(kind: "Deployment", namespace: $namespace, name: $name) { verdict summary remedy checked caveats
    chain { summary } suspects { reason edit { summary } } recentEdits { summary } findings { id } } } }`;

/** Median milliseconds, each sample at another random time. */
async function atRandomTimes(twin: Asker, query: string, variablesOf: (dice: Dice) => object): Promise<number> {
  const { from, to } = (await twin.query('{ cluster { coverage { from to } } }')).cluster.coverage;
  const dice = new Dice();
  const sample = () => {
    const time = new Date(Date.parse(from) + dice.below(Date.parse(to) - Date.parse(from))).toISOString();
    return millisecondsOf(() => twin.query(query, { time, ...variablesOf(dice) }));
  };
  await medianOf(WARM_UPS, sample);
  return medianOf(SAMPLES, sample);
}

export function nodeQueryMs(twin: Asker, name: HistoryName): Promise<number> {
  return atRandomTimes(twin, NODE_PODS, (dice) => ({ node: `node-${dice.below(HISTORIES[name].nodes)}` }));
}

function anyApp(dice: Dice, name: HistoryName) {
  const { pods } = HISTORIES[name];
  const app = dice.below(pods / REPLICAS);
  return { namespace: `team-${app % Math.ceil(pods / 200)}`, name: `app-${app}` };
}

export function spreadQueryMs(twin: Asker, history: HistoryName): Promise<number> {
  return atRandomTimes(twin, SPREAD, (dice) => {
    const { namespace, name } = anyApp(dice, history);
    return { of: { namespace, workload: `deployment/${name}` } };
  });
}

export function diagnosisMs(twin: Asker, name: HistoryName): Promise<number> {
  return atRandomTimes(twin, DIAGNOSIS, (dice) => anyApp(dice, name));
}

/** The median of three runs, each at a position that the twin has not been asked about. */
async function atFreshPositions(
  twin: Asker,
  firstOffset: number,
  fields: string,
  check: (cluster: any) => boolean,
): Promise<number> {
  let sequence = (await twin.query('{ cluster { sequence } }')).cluster.sequence - firstOffset;
  return medianOf(3, () =>
    millisecondsOf(async () => {
      const { cluster } = await twin.query(`{ cluster(at: {sequence: ${sequence--}}) { ${fields} } }`);
      if (!check(cluster))
        throw new Error(`Too little was done for ${fields} to count: ${JSON.stringify(cluster).slice(0, 300)}`);
    }),
  );
}

export function planMs(twin: Asker): Promise<number> {
  const fields = 'rebalancePlan(options: {maxMoves: 100}) { moves { from to } }';
  return atFreshPositions(twin, 0, fields, ({ rebalancePlan }) => rebalancePlan.moves.length === 100);
}

export function zoneLossMs(twin: Asker): Promise<number> {
  const fields =
    'whatIf(steps: [{loseNodes: "topology.kubernetes.io/zone=zone-0"}]) { steps { summary moves { to } } }';
  return atFreshPositions(twin, 14, fields, ({ whatIf }) => whatIf.steps[0].moves.length > 1000);
}

export async function placementsPerSecond(twin: Asker): Promise<number> {
  const { items } = (await twin.query(`{ cluster { pods(first: ${PLACEMENTS}) { items { namespace name } } } }`))
    .cluster.pods;
  const placeAll = async () => {
    for (let index = 0; index < items.length; index += PLACEMENTS_PER_REQUEST) {
      const fields = items
        .slice(index, index + PLACEMENTS_PER_REQUEST)
        .map(
          ({ namespace, name }: any, n: number) =>
            `p${n}: placement(pod: {namespace: "${namespace}", name: "${name}"}) { best }`,
        );
      await twin.query(`{ cluster { ${fields.join(' ')} } }`);
    }
  };
  await placeAll();
  return items.length / ((await millisecondsOf(placeAll)) / 1000);
}
