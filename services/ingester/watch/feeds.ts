import { isMinorKind, type KindInfo, type Omission, RECORDED_KINDS, type Recording } from '../../kube/index.js';
import { type RecordingChoices, type Treatment, treatmentOf } from '../record/choices.js';
import type { Catalogue } from './discovery.js';
import { Feed } from './feed.js';

export interface WatchChoices extends RecordingChoices {
  /** Only these, and nothing cluster-wide, so that a Role is enough. */
  readonly namespaces?: readonly string[];
}

const CLUSTER_WIDE = 'it belongs to the whole cluster, and only namespaces are watched';

/** Which kinds are followed, and why the others are not. */
export class Feeds {
  /** Those that findings rest on, owners before pods. Every cluster has them, so they need no discovery. */
  readonly major: readonly Feed[];
  readonly namespaces?: readonly string[];
  /** The twin is not ready while this connection's first discovery is under way. */
  awaitsDiscovery: boolean = true;
  discoveryFault?: string;
  private readonly minorByKind = new Map<string, readonly Feed[]>();
  private catalogue?: Catalogue;

  /** The kinds of the last run are taken up at once, since their API may be failing now. */
  constructor(
    private readonly choices: WatchChoices,
    earlier: Recording = {},
  ) {
    this.namespaces = choices.namespaces?.length ? choices.namespaces.toSorted() : undefined;
    this.major = RECORDED_KINDS.flatMap((info) => this.feedsOf(info));
    for (const info of earlier.served ?? []) this.take(info);
  }

  get minor(): Feed[] {
    return [...this.minorByKind.values()].flat();
  }

  get all(): Feed[] {
    return [...this.major, ...this.minor];
  }

  get isStarting(): boolean {
    return this.awaitsDiscovery || this.all.some((feed) => feed.isRecovering);
  }

  /** Takes up what has been defined, or has moved to another version. */
  update(catalogue: Catalogue): void {
    this.catalogue = catalogue;
    this.discoveryFault = undefined;
    for (const { info, isWatchable } of catalogue.kinds.values()) if (isWatchable) this.take(info);
  }

  remove(kind: string): void {
    this.minorByKind.delete(kind);
  }

  /** The minor kinds have had their time. Those that are slow come when they come. */
  stopWaiting(): void {
    this.awaitsDiscovery = false;
    for (const feed of this.minor) feed.isRecovering = false;
  }

  /** A kind counts only if it flows from all its namespaces. */
  coveredKinds(): string[] {
    const { all } = this;
    const lacking = new Set(all.filter((feed) => !feed.isCovered).map(({ name }) => name));
    return [...new Set(all.map(({ name }) => name))].filter((name) => !lacking.has(name));
  }

  recording(): Recording {
    const { catalogue, namespaces } = this;
    const recorded = new Map(this.all.filter((feed) => feed.isExpected).map(({ name, kind }) => [name, kind]));
    const served = Array.from(recorded, ([name, kind]) => catalogue?.kinds.get(name)?.info ?? kind);
    return { omissions: this.omissions(), served, serverVersion: catalogue?.serverVersion, namespaces };
  }

  private omissions(): Omission[] {
    const { catalogue, discoveryFault } = this;
    const reasons = new Map<string, string | undefined>();
    for (const { info, isWatchable } of catalogue?.kinds.values() ?? []) {
      reasons.set(info.kind, isWatchable ? this.treatmentOf(info).reason : 'it cannot be watched');
    }
    for (const info of RECORDED_KINDS) reasons.set(info.kind, this.treatmentOf(info).reason);
    for (const { name, isCovered, absence } of this.all) {
      if (!isCovered) reasons.set(name, absence ?? 'it has not been listed yet');
    }
    for (const group of catalogue?.failingGroups ?? []) reasons.set(`*.${group}`, 'its aggregated API does not answer');
    if (!catalogue)
      reasons.set('*', `the API server has not told which kinds it has${discoveryFault ? `: ${discoveryFault}` : ''}`);
    return [...reasons].flatMap(([kind, reason]) => (reason === undefined ? [] : { kind, reason }));
  }

  private treatmentOf(info: KindInfo): Treatment {
    const isOutside = this.namespaces && (!info.namespaced || info.kind === 'Lease');
    return isOutside ? { recorded: false, reason: CLUSTER_WIDE } : treatmentOf(info, this.choices);
  }

  private feedsOf(info: KindInfo): Feed[] {
    if (!this.treatmentOf(info).recorded) return [];
    return this.namespaces?.map((namespace) => new Feed(info, namespace)) ?? [new Feed(info)];
  }

  private take(info: KindInfo): void {
    if (!isMinorKind(info.kind)) return;
    const feeds = this.minorByKind.get(info.kind) ?? this.feedsOf(info).map((feed) => this.welcome(feed));
    for (const feed of feeds) feed.kind = info;
    this.minorByKind.set(info.kind, feeds);
  }

  private welcome(feed: Feed): Feed {
    feed.isRecovering = this.awaitsDiscovery;
    if (!this.awaitsDiscovery) feed.definedAtMs = performance.now();
    return feed;
  }
}
