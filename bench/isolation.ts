// Two watched clusters in one server: how long a change in the calm one takes to show while the other floods.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeKubeconfig } from '../test/support/kubeconfig.js';
import { ScriptedApiServer } from '../test/support/scripted-api-server/index.js';
import { scratchFolder, startTwin } from '../test/support/twin.js';
import { until } from '../test/support/waiting.js';
import { millisecondsOf, percentile, report } from './measure.js';

const SAMPLES = 40;
const FLOOD_BURST = 100;
const FLOOD_EVERY_MS = 10;

export async function isolationFigures(): Promise<void> {
  const apis = { calm: await ScriptedApiServer.start(), flood: await ScriptedApiServer.start() };
  const folder = scratchFolder();
  const files = Object.entries(apis).map(([name, api]) =>
    writeKubeconfig(join(folder, name), name, { server: api.url }),
  );
  const twin = await startTwin(['serve', '--context', 'calm', '--context', 'flood'], {
    env: { KUBECONFIG: files.join(':') },
  });
  await until('the twin to be ready', async () => (await fetch(`${twin.url}/readyz`)).ok);

  async function delaysMs(prefix: string): Promise<number[]> {
    const delays: number[] = [];
    while (delays.length < SAMPLES) {
      const name = `${prefix}-${delays.length}`;
      const query = `{ cluster(name: "calm") { pod(namespace: "shop", name: "${name}") { name } } }`;
      apis.calm.cluster.pod(name);
      delays.push(await millisecondsOf(() => until('the pod', async () => (await twin.query(query)).cluster.pod)));
      await sleep(100);
    }
    return delays;
  }

  await delaysMs('warm');
  const idle = await delaysMs('idle');
  const flooding = setInterval(() => apis.flood.cluster.churn(FLOOD_BURST), FLOOD_EVERY_MS);
  const flooded = await delaysMs('flooded');
  clearInterval(flooding);
  for (const [figure, share] of [
    ['median', 0.5],
    ['worst', 1],
  ] as const)
    report(`a change shows while another cluster floods, ${figure}`, percentile(flooded, share), 'ms', [
      'no flood',
      percentile(idle, share),
    ]);
  await twin.stop('SIGKILL');
  await Promise.all(Object.values(apis).map((api) => api.close()));
}
