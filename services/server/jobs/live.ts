import { MINUTE_MS } from '../../kube/index.js';
import { pause } from '../../log/index.js';
import type { JobContext } from '../job.js';
import { type Keeping, KeptCluster } from '../kept-cluster.js';
import type { JobStatus } from '../status.js';

export interface LiveSettings extends Keeping {
  readonly cluster: string;
}

/** What fills a cluster's log until the signal. */
interface Inflow {
  readonly done: Promise<void>;
  status(): JobStatus;
}

const RETRY_EVERY_MS = 1000;
const UPKEEP_EVERY_MS = MINUTE_MS;

/** Picks up after a failure to project, such as a full disk, and applies retention. */
async function keepUp(kept: KeptCluster, { signal, noteStarted }: JobContext): Promise<void> {
  await kept.makeAnswerable();
  noteStarted();
  let neededRenewal = false;
  for (let dueMs = 0; !signal.aborted; await pause(RETRY_EVERY_MS, signal)) {
    if (performance.now() >= dueMs || (kept.needsRenewal && !neededRenewal)) {
      await kept.keepUp(true);
      dueMs = performance.now() + UPKEEP_EVERY_MS;
    }
    neededRenewal = kept.needsRenewal;
    void kept.catchUp();
  }
}

/** Keeps the log and the history of a cluster that goes on changing. */
export async function keepLive(
  settings: LiveSettings,
  given: JobContext,
  start: (kept: KeptCluster) => Inflow,
): Promise<void> {
  const ended = new AbortController();
  const context = { ...given, signal: AbortSignal.any([given.signal, ended.signal]) };
  const kept = new KeptCluster(settings.cluster, settings, context);
  try {
    const inflow = start(kept);
    context.reportWith(() => {
      const status = inflow.status();
      const problems = [status.problem, status.problem && !kept.log.last() ? undefined : kept.problem];
      return { ...status, unprojected: kept.unprojected, problem: problems.filter(Boolean).join('; ') || undefined };
    });
    await Promise.all([inflow.done, keepUp(kept, context)]);
  } finally {
    ended.abort();
    await kept.close();
  }
}
