import type { Thresholds } from '../analysis/index.js';
import type { ClusterAccess } from '../ingester/index.js';
import { messageOf } from '../kube/index.js';
import { DataFolder, discoverClusters, type FollowStatus, followTopic, type KafkaSettings } from '../log/index.js';
import type { RecordedHistory, Retention } from '../projector/index.js';
import { type Keeping, KeptCluster } from './kept-cluster.js';
import type { Logger } from './logger.js';
import type { ClusterStatus, WriterStatus } from './status.js';

export interface NamedAccess {
  readonly name: string;
  readonly access: ClusterAccess;
}

/** Where new records come from. Plain data, with credentials in it. */
export type Source =
  | { readonly type: 'none' }
  | { readonly type: 'watch'; readonly clusters: readonly NamedAccess[]; readonly keepLiterals: boolean }
  | { readonly type: 'kafka'; readonly settings: KafkaSettings; readonly clusters: readonly string[] };

export interface WriterSettings {
  readonly dataPath: string;
  readonly source: Source;
  readonly thresholds?: Thresholds;
  readonly retention: Retention;
}

interface Live {
  readonly kept: KeptCluster;
  sourceStatus(): Pick<ClusterStatus, 'problem' | 'watch'>;
}

/** Everything that writes to the data folder: ingestion, projection and retention. Its caller holds the lock. */
export class Writer {
  private readonly live = new Map<string, Live>();
  private readonly unopened = new Map<string, ClusterStatus>();
  private readonly tasks: Promise<unknown>[] = [];
  private readonly stopping = new AbortController();
  private readonly keeping: Keeping;
  private discoveryProblem: string | undefined;

  constructor(
    private readonly settings: WriterSettings,
    private readonly logger: Logger,
    private readonly listeners: Pick<Keeping, 'onProjected'> & { onFailed(error: unknown): void },
  ) {
    const { signal } = this.stopping;
    this.keeping = { ...settings, ...listeners, folder: DataFolder.forReading(settings.dataPath), logger, signal };
  }

  /** Resolves when the sources have been started, and the clusters without one are projected. */
  async start(): Promise<void> {
    const { source } = this.settings;
    if (source.type === 'watch') await this.watch(source.clusters, source.keepLiterals);
    if (source.type === 'kafka') for (const name of source.clusters) this.follow(source.settings, name);
    for (const name of this.keeping.folder.clusters()) if (!this.live.has(name)) await this.bringUpToDate(name);
    if (source.type === 'kafka' && source.clusters.length === 0) this.discover(source.settings);
  }

  heads(): { name: string; head(): RecordedHistory | undefined }[] {
    return [...this.live].map(([name, { kept }]) => ({ name, head: () => kept.head() }));
  }

  status(): Omit<WriterStatus, 'deliveries'> {
    const clusters = [...this.live].map(([cluster, { kept, sourceStatus }]) => {
      const { problem, watch } = sourceStatus();
      const emptiness = kept.log.last() ? undefined : 'nothing has been recorded yet';
      return { cluster, watch, unprojected: kept.unprojected, problem: problem ?? kept.problem ?? emptiness };
    });
    return { clusters: [...clusters, ...this.unopened.values()], problem: this.discoveryProblem };
  }

  /** Picks up after a failure to project, such as a full disk. */
  catchUp(): void {
    for (const { kept } of this.live.values()) void kept.catchUp();
  }

  trim(): void {
    for (const { kept } of this.live.values())
      void kept.catchUp().then(() => (this.isStopping ? undefined : kept.trim(true)));
  }

  private get isStopping(): boolean {
    return this.stopping.signal.aborted;
  }

  /** Resolves once all that was received is in the log. */
  async drain(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.tasks);
  }

  async close(): Promise<void> {
    for (const { kept } of this.live.values()) await kept.close();
  }

  private run(task: Promise<unknown>): void {
    this.tasks.push(task.catch((error) => this.listeners.onFailed(error)));
  }

  /** One damaged cluster must not keep the others from being served. Queries about it say what is wrong. */
  private async bringUpToDate(name: string): Promise<void> {
    try {
      const kept = new KeptCluster(name, this.keeping);
      await kept.catchUp();
      if (!this.isStopping) await kept.trim(false);
      await kept.close();
    } catch (error) {
      this.logger.error({ cluster: name }, messageOf(error));
    }
  }

  /** Likewise: the cluster is then shown as not ready, until its folder is mended and the twin restarted. */
  private openLive(name: string): KeptCluster | undefined {
    try {
      return new KeptCluster(name, this.keeping);
    } catch (error) {
      this.logger.error({ cluster: name }, messageOf(error));
      this.unopened.set(name, { cluster: name, problem: messageOf(error) });
      return undefined;
    }
  }

  private async watch(clusters: readonly NamedAccess[], keepLiterals: boolean): Promise<void> {
    const { watchCluster } = await import('../ingester/index.js');
    for (const { name, access } of clusters) {
      const kept = this.openLive(name);
      if (!kept) continue;
      const { log, logger } = kept;
      const { signal } = this.stopping;
      const watch = watchCluster({
        access,
        log,
        signal,
        keepLiterals,
        logger,
        onAppended: (records) => kept.follow(records),
      });
      let ended: string | undefined;
      const sourceStatus = (): ReturnType<Live['sourceStatus']> => {
        const status = watch.status();
        return { problem: ended ?? status.problem, watch: status };
      };
      this.live.set(name, { kept, sourceStatus });
      // A context that now leads to another cluster must not stop the recording of the others.
      const carryOn = (error: unknown): void => {
        ended = messageOf(error);
        logger.error(ended);
      };
      this.run(clusters.length > 1 ? watch.done.catch(carryOn) : watch.done);
    }
  }

  private follow(settings: KafkaSettings, name: string): void {
    if (this.live.has(name) || this.isStopping) return;
    const kept = this.openLive(name);
    if (!kept) return;
    let last: FollowStatus = { caughtUp: false };
    const onStatus = (status: FollowStatus): void => {
      if (status.problem) kept.logger.warn(status.problem);
      last = status;
    };
    const sourceStatus = (): ReturnType<Live['sourceStatus']> => ({
      problem: last.problem ?? (last.caughtUp ? undefined : 'catching up with Kafka'),
    });
    this.live.set(name, { kept, sourceStatus });
    const { signal } = this.stopping;
    this.run(
      followTopic(settings, name, kept.log, { signal, onStatus, onAppended: (records) => kept.follow(records) }),
    );
  }

  private discover(settings: KafkaSettings): void {
    this.discoveryProblem = 'looking for topics in Kafka';
    const onLooked = (problem?: string): void => {
      if (problem && problem !== this.discoveryProblem) this.logger.warn(problem);
      this.discoveryProblem = problem;
    };
    const { signal } = this.stopping;
    this.run(discoverClusters(settings, { signal, onLooked, onFound: (name) => this.follow(settings, name) }));
  }
}
