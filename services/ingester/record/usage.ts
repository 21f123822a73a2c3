import { HOUR_MS, keyOf, type Manifest, MIB, MINUTE_MS, type Ref, type Usage, usageOf } from '../../kube/index.js';
import type { LogEnd } from './log-end.js';

type Sample = Pick<Usage, 'timeMs' | 'memoryBytes' | 'cpuMillis' | 'podUid'>;

/** A sample is kept `afterMs` after the last one, if memory or CPU has moved by both the share and the amount. */
interface Movement {
  readonly afterMs: number;
  readonly memory: readonly [share: number, bytes: number];
  readonly cpu?: readonly [share: number, millis: number];
}

interface Thinning {
  readonly movements: readonly Movement[];
  readonly longestWaitMs: number;
}

// Pods are many, and their usage is nearly all that an idle cluster adds to its log.
const POD_THINNING: Thinning = {
  movements: [
    { afterMs: 0, memory: [0.1, 16 * MIB] },
    { afterMs: 5 * MINUTE_MS, memory: [0.05, 4 * MIB], cpu: [0.5, 100] },
  ],
  longestWaitMs: 6 * HOUR_MS,
};

// Nodes are few, and a few percent of one decide whether it is overloaded.
const NODE_THINNING: Thinning = {
  movements: [
    { afterMs: 0, memory: [0.03, 16 * MIB], cpu: [0.25, 500] },
    { afterMs: 5 * MINUTE_MS, memory: [0.03, 4 * MIB], cpu: [0.25, 50] },
  ],
  longestWaitMs: HOUR_MS,
};

function hasMoved(from: number, to: number, [share, amount]: readonly [number, number]): boolean {
  return Math.abs(to - from) > Math.max(from * share, amount);
}

function sampleOf(manifest: Manifest, timeMs?: number): Sample {
  const kind = manifest.kind === 'PodMetrics' ? 'PodMetrics' : 'NodeMetrics';
  const { memoryBytes, cpuMillis, podUid, measuredAtMs } = usageOf(kind, manifest, { sequence: 0, timeMs: 0 });
  return { timeMs: timeMs ?? measuredAtMs ?? 0, memoryBytes, cpuMillis, podUid };
}

function isNews(last: Sample, next: Sample, { movements, longestWaitMs }: Thinning): boolean {
  const waitedMs = next.timeMs - last.timeMs;
  if (last.podUid !== next.podUid || waitedMs >= longestWaitMs) return true;
  return movements.some(
    ({ afterMs, memory, cpu }) =>
      (afterMs === 0 || waitedMs >= afterMs) &&
      (hasMoved(last.memoryBytes, next.memoryBytes, memory) || (cpu && hasMoved(last.cpuMillis, next.cpuMillis, cpu))),
  );
}

/** Decides which samples of usage are worth a record. */
export class UsageThinner {
  private readonly lastKept: Map<string, Sample> = new Map();

  constructor(private readonly end: LogEnd) {}

  keeps(ref: Ref, manifest: Manifest, timeMs: number): boolean {
    const key = keyOf(ref);
    const next = sampleOf(manifest, timeMs);
    const last = this.lastKept.get(key) ?? this.fromLog(ref);
    const keeps = !last || isNews(last, next, ref.kind === 'PodMetrics' ? POD_THINNING : NODE_THINNING);
    this.lastKept.set(key, keeps ? next : last);
    return keeps;
  }

  forget(ref: Ref): void {
    this.lastKept.delete(keyOf(ref));
  }

  private fromLog(ref: Ref): Sample | undefined {
    const manifest = this.end.lastVersion(ref);
    return manifest && sampleOf(manifest);
  }
}
