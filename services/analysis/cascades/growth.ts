import { type History, HOUR_MS, isFinished, MINUTE_MS, type Pod, type Usage } from '../../kube/index.js';
import { historyAt, lifeOf } from '../disruptions/index.js';
import type { Episode } from './episodes.js';
import { readingOfLoss, samplesOf, victimOf } from './traces.js';

/** A pod that was on the node when the evictions began. */
export interface GrowthSuspect {
  readonly pod: Pod;
  /** The most that it held about then. */
  readonly bytes: number;
  readonly arrivedMs: number;
  /** Newest first. */
  readonly samples: readonly Usage[];
}

export interface Growth {
  readonly suspect: GrowthSuspect;
  readonly bytes: number;
  /** Where it started from. Absent when the pod itself arrived. */
  readonly low?: Usage;
}

/** Pod metrics trail the truth by 10 to 20 s, and are polled. */
const METRICS_LAG_MS = 45_000;
/** A pod counts as rising if it grew by this share of what the fastest did. */
const RISING_SHARE = 0.25;
const WINDOWS_MS = [MINUTE_MS / 2, MINUTE_MS, 2 * MINUTE_MS, 5 * MINUTE_MS, 15 * MINUTE_MS, HOUR_MS, 24 * HOUR_MS];

export function arrivalMs(history: History, pod: Pod): number {
  const bound = lifeOf(history, pod)?.bound;
  if (bound && !bound.listed) return bound.timeMs;
  return pod.scheduledAtMs ?? pod.startedAtMs ?? pod.createdAtMs ?? -Infinity;
}

/** The pods that ran on the node just before its first eviction. */
export function podsPresent(history: History, { nodeName, losses: [first] }: Episode): Pod[] {
  if (first.found) return [];
  const before = historyAt(history, first.timeMs).at(first.sequence - 1);
  return before.state.podsOn(nodeName).filter((pod) => !isFinished(pod));
}

/** Those that metrics measured. Empty without metrics. */
export function suspectsOf(history: History, episode: Episode): GrowthSuspect[] {
  const startMs = episode.losses[0].timeMs;
  const untilMs = startMs + METRICS_LAG_MS;
  const early = new Map(episode.losses.filter(({ timeMs }) => timeMs <= untilMs).map((loss) => [loss.uid, loss]));
  const suspects = podsPresent(history, episode).map((pod): GrowthSuspect => {
    const samples = samplesOf(history, pod, untilMs);
    const loss = early.get(pod.uid);
    const recent = samples.filter(
      ({ timeMs }, index) => timeMs > startMs || (samples[index - 1]?.timeMs ?? Infinity) > startMs,
    );
    const told = (loss && readingOfLoss(history, loss).usedBytes) ?? 0;
    const bytes = recent.reduce((most, { memoryBytes }) => Math.max(most, memoryBytes), told);
    return { pod: loss ? victimOf(history, loss).last.model : pod, bytes, samples, arrivedMs: arrivalMs(history, pod) };
  });
  return suspects.some(({ samples }) => samples.length > 0) ? suspects.filter(({ bytes }) => bytes > 0) : [];
}

function growthSince(suspect: GrowthSuspect, fromMs: number, startMs: number): Growth {
  if (suspect.arrivedMs > fromMs) return { suspect, bytes: suspect.bytes };
  // A measurement holds until the next, so the last one before the window belongs to it.
  const low = suspect.samples
    .filter(({ timeMs }, index, all) => timeMs <= startMs && (all[index - 1]?.timeMs ?? Infinity) > fromMs)
    .reduce<Usage | undefined>(
      (least, sample) => (least && least.memoryBytes <= sample.memoryBytes ? least : sample),
      undefined,
    );
  return { suspect, bytes: low ? suspect.bytes - low.memoryBytes : 0, low };
}

function wholeRise(growth: Growth): number {
  return growth.low ? growth.suspect.bytes - (footOfRise(growth)?.memoryBytes ?? 0) : growth.bytes;
}

/**
 * Looks at the shortest window in which any pod grew by `enoughBytes`, so that a large pod that has long been steady is
 * not blamed for what a leak did in the last minute. Of the pods that were rising then, it takes the one that has risen
 * most in all, so that a small newcomer is not blamed for a slow leak.
 */
export function steepestGrowth(
  suspects: readonly GrowthSuspect[],
  startMs: number,
  enoughBytes: number,
): Growth | undefined {
  for (const windowMs of WINDOWS_MS) {
    const growths = suspects.map((each) => growthSince(each, startMs - windowMs, startMs));
    const mostBytes = Math.max(...growths.map(({ bytes }) => bytes));
    if (mostBytes < enoughBytes) continue;
    return growths
      .filter(({ bytes }) => bytes >= mostBytes * RISING_SHARE)
      .sort((a, b) => wholeRise(b) - wholeRise(a))[0];
  }
  return undefined;
}

/** Where an unbroken rise began: the window that found it may show only its end. */
export function footOfRise({ suspect: { samples }, low }: Growth): Usage | undefined {
  let index = low ? samples.indexOf(low) : -1;
  if (index < 0) return undefined;
  while ((samples[index + 1]?.memoryBytes ?? Infinity) < (samples[index] as Usage).memoryBytes) index++;
  return samples[index];
}
