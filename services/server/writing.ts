import type { AlertSettings } from '../alerter/index.js';
import { DataFolder, discoverClusters, type KafkaSettings } from '../log/index.js';
import type { Keeping } from './kept-cluster.js';
import type { Logger } from './logger.js';
import type { WritingSettings } from './settings.js';
import type { ServerStatus } from './status.js';
import type { Supervised, Supervisor } from './supervisor.js';

function hasReceivers({ alerts, alertmanager, webhook, slack }: AlertSettings): boolean {
  return [alerts?.receivers, alertmanager, webhook, slack].some((receivers) => receivers?.length);
}

/** Gives the supervisor every job that writes to the data folder. Its caller holds the lock. */
export class Writing {
  private readonly keeping: Keeping;
  private readonly live: string[] = [];
  private readonly jobs: Supervised[] = [];
  private alerting?: Supervised;
  private tending?: Supervised & { readonly clusters: readonly string[] };
  private discoveryProblem?: string;

  constructor(
    private readonly settings: WritingSettings,
    private readonly supervisor: Supervisor,
    private readonly logger: Logger,
  ) {
    const { dataPath, thresholds, retention } = settings;
    this.keeping = { dataPath, thresholds, retention };
  }

  /** Resolves when each cluster can be asked about, or has failed. */
  async start(consoleUrl: string): Promise<void> {
    const { supervisor, live, keeping } = this;
    const { source, alerting: settings, dataPath } = this.settings;
    if (source.type === 'watch')
      for (const watching of source.clusters) {
        live.push(watching.cluster);
        this.jobs.push(supervisor.run({ type: 'watch', ...keeping, ...watching }));
      }
    if (source.type === 'kafka') {
      for (const cluster of source.clusters) void this.follow(source.settings, cluster);
      if (source.clusters.length === 0) await this.discover(source.settings);
    }
    const clusters = DataFolder.forReading(dataPath)
      .clusters()
      .filter((cluster) => !live.includes(cluster));
    if (clusters.length > 0) this.tending = { ...supervisor.run({ type: 'tend', ...keeping, clusters }), clusters };
    if (source.type !== 'none' && hasReceivers(settings))
      this.alerting = supervisor.run({ type: 'alert', dataPath, settings, consoleUrl, clusters: live });
    await Promise.all([...this.jobs, this.tending, this.alerting].map((job) => job?.started));
  }

  /** Resolves when the clusters without a source are left alone. */
  async untilTended(): Promise<void> {
    await this.tending?.ended;
  }

  status(): ServerStatus {
    const status = this.supervisor.status();
    return this.discoveryProblem ? { ...status, problems: [this.discoveryProblem, ...status.problems] } : status;
  }

  private async follow(kafka: KafkaSettings, cluster: string): Promise<void> {
    if (this.live.includes(cluster)) return;
    this.live.push(cluster);
    // A log has one writer.
    if (this.tending?.clusters.includes(cluster)) await this.tending.ended;
    this.jobs.push(this.supervisor.run({ type: 'follow', ...this.keeping, kafka, cluster }));
    this.alerting?.tell(cluster);
  }

  /** Resolves after the first look, and goes on looking. */
  private discover(kafka: KafkaSettings): Promise<void> {
    return new Promise((resolve) => {
      const onLooked = (problem?: string): void => {
        if (problem && problem !== this.discoveryProblem) this.logger.warn(problem);
        this.discoveryProblem = problem;
        resolve();
      };
      const onFound = (cluster: string): void => void this.follow(kafka, cluster);
      void discoverClusters(kafka, { signal: this.supervisor.signal, onLooked, onFound });
    });
  }
}
