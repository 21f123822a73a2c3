import { fieldsOf, InputError, kindOf } from '../../kube/index.js';
import type { RecordingChoices } from '../record/choices.js';
import { AuditReplay } from './audit/replay.js';
import { ClusterImport, type Destination } from './cluster-import.js';
import { applySequel, applySnapshot, assertSameCluster, type Snapshot } from './dumps/apply.js';
import { FileError, REFUSALS } from './errors.js';
import type { Line } from './interchange.js';
import { MOST_CLUSTERS } from './limits.js';
import type { Playback } from './playback.js';
import type { Source, TimedLine } from './source.js';
import { increment, type Tally } from './tally.js';

const DEFAULT_CLUSTER = 'default';

const WORTH_A_WARNING_MS = 60_000;

export interface MergeOptions extends RecordingChoices {
  /** Called once for each cluster that the input holds. */
  open(cluster: string): Destination | Promise<Destination>;
  /** For input that names no cluster. It also renames an export of one cluster. */
  readonly cluster?: string;
  /** The input is filtered, so nothing follows from what it lacks. */
  readonly partial?: boolean;
}

interface Target {
  readonly cluster: ClusterImport;
  readonly audit: AuditReplay;
  /** The recordings that have written to it. */
  readonly sources: Set<Source>;
}

function earliest(sources: readonly Source[]): Source | undefined {
  let first: Source | undefined;
  for (const source of sources) {
    if ((source.next?.line.timeMs ?? Infinity) < (first?.next?.line.timeMs ?? Infinity)) first = source;
  }
  return first;
}

function isRecording({ sources }: Target): boolean {
  return [...sources].some((source) => source.next !== undefined);
}

async function run(steps: Iterable<void>, playback: Playback): Promise<void> {
  for (const _step of steps) if (playback.isBatchFull) await playback.recorder.flush();
}

/** Merges recordings, audit logs and snapshots by time, each in its own order, into the logs of their clusters. */
export class Merge {
  private readonly targets: Map<string, Target> = new Map();
  private renamed?: string;

  constructor(
    private readonly sources: readonly Source[],
    private readonly tally: Tally,
    private readonly options: MergeOptions,
  ) {}

  get clusters(): ClusterImport[] {
    return Array.from(this.targets.values(), ({ cluster }) => cluster);
  }

  async play(snapshots: readonly Snapshot[]): Promise<void> {
    for (const snapshot of snapshots) {
      await this.playSources(snapshot.timeMs);
      await this.playSnapshot(snapshot);
    }
    await this.playSources(Infinity);
  }

  /** Awaits only between batches and chunks. */
  private async playSources(beforeMs: number): Promise<void> {
    for (let source = earliest(this.sources); source?.next; source = earliest(this.sources)) {
      const moment = source.next;
      if (moment.line.timeMs >= beforeMs) return;
      const name = this.clusterOf(moment.line);
      const target = this.targets.get(name) ?? (await this.open(name, moment.line.timeMs));
      const { playback, isStale } = target.cluster;
      if (!isStale) this.playMoment(target, source, moment);
      if (!isStale && moment.request) await run(target.audit.follow(moment.request, playback.clockMs), playback);
      if (playback.isBatchFull) await playback.recorder.flush();
      source.take();
      if (isStale && moment.line.cluster === undefined) source.skipRest();
      if (!source.next) await source.fill();
    }
  }

  private playMoment(target: Target, source: Source, { line, lineNumber }: TimedLine): void {
    const { playback } = target.cluster;
    if (!target.sources.has(source)) {
      if (!isRecording(target)) playback.startRecording(line.timeMs, this.options.partial);
      target.sources.add(source);
    }
    if (playback.clockMs - line.timeMs > WORTH_A_WARNING_MS) {
      this.tally.warnings.add(
        `${source.name} goes back in time by over a minute, and those lines were dated later. If it joins several logs, give them as separate files; if it runs newest first, reverse it.`,
      );
    }
    const outcome = playback.play(line);
    if (outcome === 'malformed' || outcome === 'too deep')
      throw new FileError(source.name, lineNumber, REFUSALS[outcome]);
    const kind = kindOf(fieldsOf(line.object));
    if (outcome === 'other kind') this.tally.passOverKind(kind);
    else if (kind) increment(this.tally.objectsByKind, kind);
  }

  private async playSnapshot(snapshot: Snapshot): Promise<void> {
    const name = this.options.cluster ?? DEFAULT_CLUSTER;
    const target = this.targets.get(name) ?? (await this.open(name, snapshot.timeMs));
    const { playback, isStale } = target.cluster;
    assertSameCluster(playback.recorder, snapshot, name);
    if (isStale) return;
    playback.endOpening();
    if (isRecording(target)) playback.playTo(snapshot.timeMs);
    else playback.skipTo(snapshot.timeMs, 'nothing was recorded before this snapshot');
    await run(applySnapshot(playback, snapshot), playback);
    await run(applySequel(playback, snapshot), playback);
  }

  private clusterOf({ cluster, exported }: Line): string {
    const asked = this.options.cluster;
    if (cluster === undefined || asked === undefined || !exported) return cluster ?? asked ?? DEFAULT_CLUSTER;
    this.renamed ??= cluster;
    if (this.renamed === cluster) return asked;
    throw new InputError(`This export holds several clusters, which cannot all be "${asked}". Leave --cluster out.`);
  }

  private async open(name: string, timeMs: number): Promise<Target> {
    if (this.targets.size >= MOST_CLUSTERS) {
      throw new InputError(`The input names more clusters than the limit of ${MOST_CLUSTERS} for one import.`);
    }
    const cluster = new ClusterImport(name, await this.options.open(name), timeMs, this.options);
    await cluster.begin();
    const target = { cluster, audit: new AuditReplay(cluster.playback, this.tally), sources: new Set<Source>() };
    this.targets.set(name, target);
    return target;
  }
}
