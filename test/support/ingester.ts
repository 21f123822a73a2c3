import type { Broker } from './kafka.js';
import { scratchFolder, spawnTwin, startTwin } from './twin.js';
import { until } from './waiting.js';

export function spawnIngester(broker: Broker, kubeconfig: string, cluster: string, ...more: string[]) {
  const running = spawnTwin([
    'ingest',
    '--kafka',
    broker.address,
    '--kubeconfig',
    kubeconfig,
    '--cluster',
    cluster,
    ...more,
  ]);
  const logged = (pattern: RegExp) =>
    until(`the ingester to log ${pattern}`, () => {
      const found = pattern.exec(running.output.stderr);
      if (!found && running.child.exitCode !== null) throw new Error(`The ingester ended:\n${running.output.stderr}`);
      return found;
    });
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => {
    running.child.kill(signal);
    return running.ended;
  };
  return { ...running, logged, stop, url: async () => (await logged(/"url":"(.+?)"/))[1]! };
}

export async function startReplica(broker: Broker, cluster: string, data = scratchFolder()) {
  return { ...(await startTwin(['serve', '--kafka', broker.address, '--follow', cluster, '--data', data])), data };
}
