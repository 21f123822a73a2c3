import { openSync, writeSync } from 'node:fs';
import type { Access, GateRules } from '../api/index.js';
import { InputError, messageOf } from '../kube/index.js';
import type { Logger } from './logger.js';
import type { Serving } from './settings.js';

/** A request waits for a review, and must then still have time for its answer. */
const REVIEW_TIMEOUT_MS = 5000;

export async function reviewerFor(
  { kubeAuth, writing: { source } }: Serving,
  logger: Logger,
): Promise<GateRules['reviewer']> {
  if (!kubeAuth || source.type !== 'watch') return undefined;
  const [{ ApiClient }, { ClusterReviews }, { kubeReviewer }] = await Promise.all([
    import('../ingester/index.js'),
    import('./cluster-reviews.js'),
    import('./kube-auth.js'),
  ]);
  return kubeReviewer({
    graceMs: kubeAuth.graceMs,
    clusters: source.clusters.map(
      ({ cluster, access, options }) =>
        new ClusterReviews(cluster, new ApiClient(access, { timeoutMs: REVIEW_TIMEOUT_MS }), options.namespaces ?? []),
    ),
    onAway: (cluster, error) => logger.warn({ cluster, reason: messageOf(error) }, 'A caller could not be reviewed.'),
  });
}

/** JSON lines, whatever the log level. `-` is stdout. A line that cannot be written does not fail the request. */
export function accessLogAt(path: string | undefined, logger: Logger): ((access: Access) => void) | undefined {
  if (path === undefined) return undefined;
  let descriptor: number;
  try {
    descriptor = path === '-' ? process.stdout.fd : openSync(path, 'a', 0o600);
  } catch (error) {
    throw new InputError(`Cannot open the access log: ${messageOf(error)}.`);
  }
  return (access) => {
    try {
      writeSync(descriptor, `${JSON.stringify({ time: new Date(), ...access })}\n`);
    } catch (error) {
      logger.error({ ...access, reason: messageOf(error) }, 'The access log could not be written.');
    }
  };
}
