import {
  type Evidence,
  evidenceOf,
  formatBytes,
  formatDuration,
  type History,
  HOUR_MS,
  MIB,
  nodeRef,
  type Pod,
  qualifiedName,
} from '../../kube/index.js';
import { admittedPredecessorOf, isPressure, type Loss, lifeOf, lossOf, recalled } from '../disruptions/index.js';
import { type Episode, episodeOf } from './episodes.js';
import { arrivalMs, footOfRise, type Growth, podsPresent, steepestGrowth, suspectsOf } from './growth.js';
import { readingOfLoss, victimOf } from './traces.js';

/** The pod whose growth or arrival set an episode off. */
export interface Culprit {
  readonly pod: Pod;
  /** What it held of the starved resource. */
  readonly bytes?: number;
  /** Follows its name: "grew from 40Mi to 1.1Gi in 2m". */
  readonly deed: string;
  readonly evidence: readonly Evidence[];
  /** Present when it is named on weaker grounds than a measured rise. */
  readonly caveat?: string;
}

interface Holder {
  readonly pod: Pod;
  readonly bytes: number;
}

/** A rise of this share of the node is no ordinary movement. */
const TELLING_SHARE = 0.05;
/** An excess over the request below this share of the node is not what filled it. */
const LEAST_EXCESS_SHARE = 0.02;
/** The kubelet's default threshold for memory. */
const LEAST_EXCESS_BYTES = 100 * MIB;
const DOMINANCE = 2;
/** The kubelet's figures for a node trail a pod's end by about this much. */
const STALE_FIGURES_MS = 20_000;

function nodeMemory(history: History, { nodeName }: Episode): number {
  return history.lastSeen(nodeRef(nodeName))?.model.allocatable.memory ?? 0;
}

function byGrowth(growth: Growth, startMs: number): Culprit {
  const { pod, bytes, samples, arrivedMs } = growth.suspect;
  const foot = footOfRise(growth);
  const deed = foot
    ? `grew from ${formatBytes(foot.memoryBytes)} to ${formatBytes(bytes)} in ${formatDuration(startMs - foot.timeMs)}`
    : `arrived ${formatDuration(startMs - arrivedMs)} earlier and took ${formatBytes(bytes)}`;
  const peak = samples.reduce(
    (most, sample) => (most && most.memoryBytes >= sample.memoryBytes ? most : sample),
    samples[0],
  );
  const cited = [foot, peak].flatMap((sample, index) => (sample && (index === 0 || sample !== foot) ? sample : []));
  return {
    pod,
    bytes,
    deed,
    evidence: cited.map((each) => evidenceOf(each, `Using ${formatBytes(each.memoryBytes)} of memory`)),
  };
}

/** The one pod whose use beyond its request is large, and dwarfs that of every other. */
function byExcess(history: History, episode: Episode, holders: readonly Holder[], caveat: string): Culprit | undefined {
  const isMemory = episode.cause === 'MEMORY_PRESSURE';
  const resource = isMemory ? 'memory' : 'ephemeral-storage';
  const excessOf = (holder: Holder | undefined): number =>
    holder ? holder.bytes - (holder.pod.spec.requests[resource] ?? 0) : 0;
  const [top, next] = holders.toSorted((a, b) => excessOf(b) - excessOf(a));
  const { thresholdBytes = 0, shortfallBytes = 0 } = readingOfLoss(history, episode.losses[0]);
  const least = isMemory ? Math.max(thresholdBytes, LEAST_EXCESS_SHARE * nodeMemory(history, episode)) : shortfallBytes;
  if (!top || excessOf(top) < Math.max(least, LEAST_EXCESS_BYTES, DOMINANCE * excessOf(next))) return undefined;
  const requested = top.pod.spec.requests[resource];
  const against = requested ? `against a request of ${formatBytes(requested)}` : 'without requesting any';
  return {
    ...top,
    deed: `held ${formatBytes(top.bytes)} of ${isMemory ? 'memory' : 'disk'} ${against}`,
    evidence: [],
    caveat,
  };
}

/** Every victim's message calls it the offender, so only the figures count. */
function byMessages(history: History, episode: Episode): Culprit | undefined {
  const holders = episode.losses.flatMap((loss): Holder[] => {
    const bytes = readingOfLoss(history, loss).usedBytes;
    return bytes === undefined ? [] : [{ pod: victimOf(history, loss).last.model, bytes }];
  });
  const caveat =
    "The culprit is the evicted pod that held by far the most, by the kubelet's messages. Pods that were not evicted were not measured.";
  return byExcess(history, episode, holders, caveat);
}

/** Without measurements: the pod that stands in for the one behind the same pressure on another node. */
function byTrackRecord(history: History, episode: Episode): Culprit | undefined {
  const startMs = episode.losses[0].timeMs;
  const followers = podsPresent(history, episode).flatMap((pod): Culprit[] => {
    if (startMs - arrivalMs(history, pod) > HOUR_MS) return [];
    const earlier = admittedPredecessorOf(history, pod)?.last.model;
    const loss = earlier && lossOf(history, earlier);
    if (loss?.cause !== episode.cause || loss.nodeName === episode.nodeName) return [];
    const there = episodeOf(history, loss) as Episode;
    const isUnmeasured = there.losses.length === 1 && readingOfLoss(history, loss).usedBytes === undefined;
    if (!isUnmeasured && byMessages(history, there)?.pod.uid !== loss.uid) return [];
    const deed = `replaced ${qualifiedName(loss)}, which was behind the same pressure on ${loss.nodeName}`;
    return [
      {
        pod,
        deed,
        evidence: [],
        caveat: `The culprit on ${episode.nodeName} is inferred from its arrival, and was not measured.`,
      },
    ];
  });
  return followers.length === 1 ? followers[0] : undefined;
}

function ofPressure(history: History, episode: Episode): Culprit | undefined {
  const suspects = episode.cause === 'MEMORY_PRESSURE' ? suspectsOf(history, episode) : [];
  if (suspects.length === 0)
    return (
      (episode.cause === 'PID_PRESSURE' ? undefined : byMessages(history, episode)) ?? byTrackRecord(history, episode)
    );
  const startMs = episode.losses[0].timeMs;
  const tellingBytes = Math.max(TELLING_SHARE * nodeMemory(history, episode), LEAST_EXCESS_BYTES / 2);
  const leastBytes = Math.max(readingOfLoss(history, episode.losses[0]).shortfallBytes ?? 0, LEAST_EXCESS_BYTES);
  // Every pod arrived at some time: an arrival long ago explains nothing.
  const settled = suspects.map((each) =>
    startMs - each.arrivedMs > HOUR_MS ? { ...each, arrivedMs: -Infinity } : each,
  );
  const growth = steepestGrowth(settled, startMs, tellingBytes) ?? steepestGrowth(settled, startMs, leastBytes);
  if (growth) return byGrowth(growth, startMs);
  return byExcess(
    history,
    episode,
    suspects,
    'No pod was seen to grow. The culprit is the one furthest above its request.',
  );
}

function ofPreemption(history: History, { preemptor: pod, nodeName }: Episode): Culprit | undefined {
  if (!pod) return undefined;
  const first = lifeOf(history, pod)?.first.model ?? pod;
  const deed = `needed room on ${nodeName} at priority ${pod.spec.priority}`;
  return { pod, deed, evidence: [evidenceOf(first, `Waiting for a node at priority ${pod.spec.priority}`)] };
}

export const culpritOf: (history: History, episode: Episode) => Culprit | undefined = recalled(
  ({ losses }) => losses[0].uid,
  (history, episode) => (isPressure(episode.cause) ? ofPressure(history, episode) : ofPreemption(history, episode)),
);

/** Whether evicting the culprit alone would have cleared the threshold. Undefined without the figures for it. */
export function isNeedless(history: History, episode: Episode, loss: Loss): boolean | undefined {
  const culprit = isPressure(episode.cause) ? culpritOf(history, episode) : undefined;
  if (!culprit) return undefined;
  if (culprit.pod.uid === loss.uid) return false;
  const { shortfallBytes, usedBytes = 0 } = readingOfLoss(history, loss);
  if (culprit.bytes === undefined || shortfallBytes === undefined) return undefined;
  const culpritLoss = lossOf(history, culprit.pod);
  if (!culpritLoss || culpritLoss.timeMs >= loss.timeMs) return culprit.bytes >= shortfallBytes;
  // The culprit had gone and the node was still short, unless the kubelet acted on figures from before.
  const isStale = loss.timeMs - culpritLoss.timeMs <= STALE_FIGURES_MS && usedBytes * DOMINANCE < culprit.bytes;
  return isStale && culprit.bytes >= shortfallBytes;
}
