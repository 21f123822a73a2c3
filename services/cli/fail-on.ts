import { formatDuration, InputError } from '../kube/index.js';
import type { Client } from './client/client.js';
import { EXIT } from './exit.js';
import { FreshnessDocument } from './generated/operations.js';
import { type Option, option, setting } from './option.js';
import { remark } from './output.js';
import { duration, type Moment } from './parsers.js';

export const MAX_AGE: Option<number> = setting(
  option(
    '--max-age <duration>',
    "with --fail-on: fail when a server's data is older; 0 accepts any age",
    duration,
    '1m',
  ),
);

/** Both times are the server's, so a pipeline's own clock does not matter. */
async function requireFresh(twin: Client, maxAgeMs: number): Promise<void> {
  const { now, cluster } = await twin.query(FreshnessDocument);
  const stale = `The server's data on cluster "${cluster.name}" is stale, so passing would prove nothing`;
  const gap = cluster.coverage.gaps.find(
    ({ to, kinds }) => to === null && kinds.some((kind) => /^(Pod|Node)$/.test(kind)),
  );
  if (gap) throw new InputError(`${stale}: it has seen no changes since ${gap.from} (${gap.reason}).`);
  const ageMs = Date.parse(now) - Date.parse(cluster.time);
  if (ageMs > maxAgeMs)
    throw new InputError(`${stale}: it is ${formatDuration(ageMs)} old. --max-age 0 accepts data of any age.`);
}

/**
 * Ends a command that was given `--fail-on`. `met` says what met it, for status 3. If nothing did, the command still
 * fails, with status 1, when its answers had blind spots, or when it asked a server about the present and the server
 * does not know the present.
 */
export async function failOn(
  twin: Client,
  options: { readonly maxAge: number; readonly at?: Moment },
  met: string | undefined,
): Promise<void> {
  if (met !== undefined) {
    remark(`--fail-on: ${met}`);
    process.exitCode = EXIT.conditionMet;
  } else if (twin.blindSpots.size > 0) {
    throw new InputError('--fail-on: the record lacks what would tell, so passing would prove nothing.');
  } else if (twin.isRemote && !options.at && options.maxAge > 0) await requireFresh(twin, options.maxAge);
}
