import { delimiter, join } from 'node:path';
import { writeKubeconfig } from '../test/support/kubeconfig.js';
import { ScriptedApiServer } from '../test/support/scripted-api-server/index.js';
import { scratchFolder, startTwin } from '../test/support/twin.js';
import { until } from '../test/support/waiting.js';
import { millisecondsOf, report } from './measure.js';

const FLOOD_PODS = 20_000;
const PODS_A_NODE = 100;
const CALM_SAMPLES = 30;

/** From a change in a calm cluster until a query shows it, while the twin works off a burst of another's. */
export async function floodFigures(): Promise<void> {
  const servers = { calm: await ScriptedApiServer.start(), flooded: await ScriptedApiServer.start() };
  const folder = scratchFolder();
  const kubeconfigs = Object.entries(servers).map(([name, { url }]) =>
    writeKubeconfig(join(folder, name), name, { server: url }),
  );
  const twin = await startTwin(['serve', '--data', join(folder, 'data'), '--context', 'calm', '--context', 'flooded'], {
    env: { KUBECONFIG: kubeconfigs.join(delimiter) },
  });
  const shows = async (cluster: string, pod: string) =>
    (await twin.response(`{ cluster(name: "${cluster}") { pod(namespace: "shop", name: "${pod}") { name } } }`)).data
      ?.cluster?.pod;
  let probes = 0;
  const lagMs = (cluster: keyof typeof servers) => {
    const { name } = servers[cluster].cluster.pod(`probe-${++probes}`).metadata;
    return millisecondsOf(() => until('the change', () => shows(cluster, name)));
  };
  try {
    await Promise.all([lagMs('calm'), lagMs('flooded')]);
    const [calmMs, floodedMs]: [number[], number[]] = [[], []];
    while (calmMs.length < CALM_SAMPLES) calmMs.push(await lagMs('calm'));
    for (let index = 1; index <= FLOOD_PODS; index++)
      servers.flooded.cluster.pod(`flood-${index}`, `node-${Math.floor(index / PODS_A_NODE)}`);
    do floodedMs.push(await lagMs('calm'));
    while (!(await shows('flooded', `flood-${FLOOD_PODS}`)));
    report(`slowest of ${floodedMs.length} changes to answer, beside a flooded cluster`, Math.max(...floodedMs), 'ms', [
      `the slowest of ${CALM_SAMPLES} before`,
      Math.max(...calmMs),
    ]);
  } finally {
    await twin.stop();
    await Promise.all(Object.values(servers).map((server) => server.close()));
  }
}
