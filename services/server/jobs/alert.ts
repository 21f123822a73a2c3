import { once } from 'node:events';
import { type AlertedCluster, type AlertSettings, startAlerter } from '../../alerter/index.js';
import { clustersInFolder } from '../../api/index.js';
import { InputError } from '../../kube/index.js';
import type { JobContext } from '../job.js';

interface Alerting {
  readonly dataPath: string;
  readonly settings: AlertSettings;
  readonly consoleUrl: string;
  /** Each message names one more. */
  readonly clusters: readonly string[];
}

/** A receiver that is set up wrongly must be noticed at the start, not in the first incident. */
export function isFinal(error: unknown): boolean {
  return error instanceof InputError;
}

/** Sends the findings of the live clusters. It reads their histories as a query does, so it outlasts their writers. */
export async function work({ dataPath, settings, consoleUrl, clusters }: Alerting, context: JobContext): Promise<void> {
  const { logger, signal } = context;
  const names = new Set(clusters);
  context.onMessage((name: string) => names.add(name));
  const folder = await clustersInFolder(dataPath);
  const alerted = (): AlertedCluster[] =>
    Array.from(names, (name) => ({ name, head: () => folder.newest(name)?.history }));
  const alerter = startAlerter({ settings, dataDirectory: dataPath, consoleUrl, logger, clusters: alerted });
  context.reportWith(() => ({ deliveries: alerter.deliveries() }));
  context.noteStarted();
  if (!signal.aborted) await once(signal, 'abort');
  await alerter.stop();
  folder.close();
}
