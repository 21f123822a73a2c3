import { messageOf } from '../../kube/index.js';
import type { JobContext } from '../job.js';
import { type Keeping, KeptCluster } from '../kept-cluster.js';

/**
 * Brings the clusters that have no source up to date, one after another, and ends. One that is damaged is no obstacle
 * to the server: queries about it say what is wrong.
 */
export async function work(
  settings: Keeping & { readonly clusters: readonly string[] },
  context: JobContext,
): Promise<void> {
  async function tend(cluster: string, chore: (kept: KeptCluster) => Promise<void>): Promise<void> {
    if (context.signal.aborted) return;
    const logger = context.logger.child({ cluster });
    let kept: KeptCluster | undefined;
    try {
      kept = new KeptCluster(cluster, settings, { ...context, logger });
      const opened = kept;
      context.reportWith(() => ({ problem: `${cluster}: ${opened.problem ?? 'being brought up to date'}` }));
      await chore(kept);
    } catch (error) {
      logger.error(messageOf(error));
    } finally {
      await kept?.close();
    }
  }

  const unfinished: string[] = [];
  for (const cluster of settings.clusters)
    await tend(cluster, async (kept) => {
      await kept.makeAnswerable();
      if (kept.needsRenewal) unfinished.push(cluster);
      await (kept.needsRenewal ? kept.catchUp() : kept.keepUp(false));
    });
  if (unfinished.length > 0) context.noteStarted();
  for (const cluster of unfinished) await tend(cluster, (kept) => kept.keepUp(false));
}
