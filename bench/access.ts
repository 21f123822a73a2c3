import { clustersInFolder, limitedCaller } from '../services/api/index.js';
import { twinOfClusters } from '../test/support/twin.js';
import { importedFolder } from './importing.js';
import { percentile, report } from './measure.js';

const ROUNDS = 30;
const TEAM = 'namespace: "team-0"';
const QUESTIONS = {
  "its namespace's pods": `pods(${TEAM}, first: 200) { items { name health workload { name } } }`,
  'a diagnosis': `diagnosis(kind: "Deployment", ${TEAM}, name: "app-0") { verdict summary chain { summary } findings { id } }`,
  findings: 'findings { items { summary } }',
  changes: `changes(filter: {${TEAM}}, newestFirst: true) { totalCount items { summary } }`,
  'a spread history': `spreadHistory(of: {${TEAM}, workload: "app-0"}) { points { summary } }`,
  'the postmortem': `postmortem(${TEAM})`,
  'nodes with their load': 'nodes { items { name utilization { memory } } }',
  'the map': 'map { nodes { name utilization { memory } pods { rows } } }',
  'a what-if': `whatIf(steps: [{scale: {${TEAM}, workload: "app-0", replicas: 40}}]) { steps { summary moves { to } } }`,
};

/** CPU time of the same question from each caller in turn, each at a position that nobody has asked about. */
export async function accessFigures(): Promise<void> {
  const clusters = await clustersInFolder(await importedFolder('usual'));
  const grant = { namespaces: [{ name: 'team-0' }] };
  const twins = [await twinOfClusters(clusters), await twinOfClusters(clusters, {}, limitedCaller('team', [grant]))];
  let sequence = (await twins[0]!.query('{ cluster { sequence } }')).cluster.sequence;
  for (const [figure, fields] of Object.entries(QUESTIONS)) {
    const query = `query ($at: At) { cluster(at: $at) { ${fields} } }`;
    const samples: [number[], number[]] = [[], []];
    for (let round = 0; round < 2 * ROUNDS; round++)
      for (const index of round % 2 ? [0, 1] : [1, 0]) {
        const before = process.cpuUsage();
        await twins[index]!.query(query, { at: { sequence: sequence-- } });
        const { user, system } = process.cpuUsage(before);
        samples[index]!.push((user + system) / 1000);
      }
    const [unlimitedMs, limitedMs] = samples.map((each) => percentile(each.slice(ROUNDS), 0.5));
    report(`${figure}, for a caller with one namespace of 45`, limitedMs!, 'ms', ['unlimited', unlimitedMs!]);
  }
  clusters.close();
}
