import { countOf, formatDuration, qualifiedName, uniqueRefs } from '../../kube/index.js';
import { cascadeTitle } from '../cascades/index.js';
import type { Finding } from '../findings/index.js';
import type { Dossier } from './dossier.js';
import { findingTitle, namesOf } from './labels.js';
import type { Story } from './stories.js';

/** These set the stage. What struck is the cascade. */
export function isPrecondition({ kind }: Finding): boolean {
  return kind === 'CONCENTRATED' || kind === 'ANTI_AFFINITY_VIOLATED' || kind === 'SPREAD_VIOLATED';
}

/** "The drain of node-3": what a story began with. */
export function triggerTitle({ origins, cascades, outages, findings }: Story): string {
  const cascade = cascades.find((each) => each.outages.length > 0) ?? cascades[0];
  const origin = origins.findLast((each) => !cascade || (!isPrecondition(each) && each.sinceMs <= cascade.startedAtMs));
  if (origin) return findingTitle(origin);
  if (cascade) return cascadeTitle(cascade);
  const [outage] = outages;
  if (!outage) return findingTitle(findings[0] as Finding);
  const triggers: Record<string, string> = {
    ROLLOUT: 'A rollout',
    DELETED: 'The deletion of its pods',
    READINESS: 'A failure of its own pods',
  };
  return triggers[outage.cause] ?? 'The loss of its last pod';
}

/** "took shop/checkout down for 20s", or nothing where no pod was lost. */
function effectOf({ outages, cascades }: Story): string | undefined {
  const [first] = outages;
  if (!first) {
    const count = cascades.reduce((sum, { evictions }) => sum + evictions.length, 0);
    return count > 0 ? `evicted ${countOf(count, 'pod')}` : undefined;
  }
  const subjects = uniqueRefs(outages.map(({ subject }) => subject));
  const who = subjects.length === 1 ? qualifiedName(first.subject) : `${subjects.length} workloads`;
  if (outages.some(({ toMs }) => toMs === undefined)) return `took ${who} down`;
  const longestMs = outages.reduce((most, { seconds }) => Math.max(most, seconds * 1000), 0);
  return `took ${who} down for ${outages.length > 1 ? 'up to ' : ''}${formatDuration(longestMs)}`;
}

export function headlineOf(story: Story): string {
  return [triggerTitle(story), effectOf(story)].filter(Boolean).join(' ');
}

export function summaryOf({ clock, history }: Dossier, story: Story): string {
  const { outages, cascades, findings, beganMs } = story;
  const evicted = cascades.reduce((sum, { evictions }) => sum + evictions.length, 0);
  const culprit = cascades.find((cascade) => cascade.culprit)?.culprit;
  const down = outages.filter(({ toMs }) => toMs === undefined).map(({ subject }) => subject);
  const open = findings.filter(({ resolvedAtMs }) => resolvedAtMs === undefined);
  const ends = [
    ...outages.map(({ toMs }) => toMs),
    ...cascades.flatMap(({ evictions }) => evictions.map((each) => each.recoveredAtMs ?? each.timeMs)),
  ];
  const endMs = (ends.length > 0 ? ends : findings.map(({ resolvedAtMs }) => resolvedAtMs)).reduce(
    (latest: number, each = 0) => Math.max(latest, each),
    0,
  );
  const now = clock(history.position.timeMs);
  let status = `It was over at ${clock(endMs)}, after ${formatDuration(endMs - beganMs)}.`;
  if (open.length > 0 || cascades.some(({ endedAtMs }) => endedAtMs === undefined))
    status = `It was not fully over at ${now}, where this record ends.`;
  if (down.length > 0) status = `At ${now}, where this record ends, ${namesOf(down)} still had no ready pod.`;
  return [
    `${headlineOf(story)}, starting at ${clock(beganMs)}.`,
    outages.length > 0 && evicted > 0 && `In all, ${countOf(evicted, 'pod was', 'pods were')} evicted.`,
    outages.length === 0 &&
      evicted > 0 &&
      !cascades.some(({ episodes }) => episodes[0].losses[0].found) &&
      'No workload lost all its pods.',
    culprit && `The pod behind it was ${qualifiedName(culprit)}.`,
    status,
  ]
    .filter(Boolean)
    .join(' ');
}
