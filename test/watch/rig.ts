import { expect, onTestFinished } from 'vitest';
import { findClusters, type Watch, type WatchOptions, watchCluster } from '../../services/ingester/index.js';
import { scopes } from '../../services/kube/index.js';
import { IN_MEMORY, isObjectChange, type LogRecord, recordsOf, SqliteLog } from '../../services/log/index.js';
import { everyAnswer } from '../support/answers.js';
import { historyOfLog, projectorOf } from '../support/history.js';
import { ScriptedApiServer } from '../support/scripted-api-server/index.js';
import { until } from '../support/waiting.js';

const COMPARED_KINDS = ['Namespace', 'Node', 'Deployment', 'Pod'] as const;

/** Quick to retry, and so slow to give up that a busy machine causes no gap. A test of a time limit sets its own. */
const TIMING = {
  firstRetryMs: 10,
  longestRetryMs: 100,
  refusedRetryMs: 200,
  metricsMs: 100,
  tickMs: 25,
  backlogQuietMs: 100,
  blipMs: 60_000,
  minorGraceMs: 60_000,
  answerMs: 60_000,
  stuckAppendMs: 60_000,
  stallMarginMs: 60_000,
};

/** A scripted API server, a watcher, its log, and a projector that follows the log as it grows. */
export class Rig {
  readonly log = SqliteLog.open(IN_MEMORY, 'test');
  readonly warnings: string[] = [];
  watch!: Watch;
  private readonly projector = projectorOf(this.log);
  private stopping = new AbortController();

  private constructor(readonly server: ScriptedApiServer) {}

  static async create() {
    const rig = new Rig(await ScriptedApiServer.start());
    rig.cluster.churn(40);
    onTestFinished(async () => {
      await rig.stop().catch(() => {});
      await rig.server.close();
    });
    return rig;
  }

  static async caughtUp(options?: Partial<WatchOptions>) {
    const rig = await Rig.create();
    await rig.start(options);
    await rig.caughtUp();
    return rig;
  }

  get cluster() {
    return this.server.cluster;
  }

  get records(): LogRecord[] {
    return [...recordsOf(this.log)];
  }

  get history() {
    return this.projector.head()!;
  }

  get gaps() {
    return this.projector.head()?.coverage().gaps ?? [];
  }

  changes(kind: string) {
    return this.records.filter(isObjectChange).filter(({ object }) => object.kind === kind);
  }

  async start(options: Partial<WatchOptions> = {}) {
    const [access] = await findClusters({ kubeconfig: this.server.kubeconfig });
    this.stopping = new AbortController();
    this.watch = watchCluster({
      access: access!,
      log: this.log,
      signal: this.stopping.signal,
      onAppended: (records) => this.projector.follow(records),
      logger: { info: () => {}, warn: (message) => this.warnings.push(message) },
      ...options,
      timing: { ...TIMING, ...options.timing },
    });
    this.watch.done.catch(() => {});
  }

  async stop() {
    this.stopping.abort();
    await this.watch?.done;
  }

  caughtUp() {
    return until('the watcher to catch up', () => this.watch.status().caughtUp);
  }

  openGap(kind: string) {
    return until(`a gap in ${kind}`, () => this.gaps.find((gap) => !gap.toMs && gap.kinds.includes(kind)));
  }

  /** The twin comes to equal the server, with no gap open and nothing logged twice, and a rebuild answers the same. */
  async expectTruth() {
    await this.caughtUp();
    const stored = () =>
      COMPARED_KINDS.flatMap((kind) => this.history.state.members(scopes.kind(kind))).map(({ uid, sequence }) => {
        return `${uid} ${(this.log.get(sequence) as any).object.metadata.resourceVersion}`;
      });
    const truth = COMPARED_KINDS.flatMap((kind) => this.cluster.objects(kind)).map(({ metadata }) => {
      return `${metadata.uid} ${metadata.resourceVersion}`;
    });
    await expect.poll(() => stored().sort(), { timeout: 60_000 }).toEqual(truth.sort());
    await expect.poll(() => this.gaps.filter((gap) => !gap.toMs), { timeout: 60_000 }).toEqual([]);
    const logged = this.records.filter(isObjectChange).filter(({ object }) => object.metadata.uid);
    const versions = logged.map(({ type, object }) =>
      [type, object.metadata.uid, object.metadata.resourceVersion].join(),
    );
    expect(new Set(versions).size).toBe(versions.length);
    expect(everyAnswer(this.history)).toEqual(everyAnswer(historyOfLog(this.log)));
  }

  /** Every change that the server made to a pod after this version is in the log, in order. */
  expectEveryPodChangeAfter(version: number) {
    const summary = (events: readonly { type: string; object: any }[]) =>
      events
        .filter(({ object }) => object.kind === 'Pod' && Number(object.metadata.resourceVersion) > version)
        .map(({ type, object }) => `${type} ${object.metadata.resourceVersion}`);
    expect(summary(this.cluster.history)).not.toEqual([]);
    expect(summary(this.changes('Pod'))).toEqual(summary(this.cluster.history));
  }
}
