import { formatTime, InputError, listOf } from '../kube/index.js';
import type { LogReader } from '../log/index.js';
import type { RecordedHistory } from '../projector/index.js';
import { type Caller, grantOf, type Right } from './access/caller.js';
import { NarrowedHistory } from './access/narrowed-history.js';
import { NarrowedLog } from './access/narrowed-log.js';
import { Sight } from './access/sight.js';
import type { Feed } from './feed.js';
import type { SimulationSettings } from './graphql/parents/simulation.js';
import { Allowance } from './limits.js';
import { knownUpTo, type RecordedView, recordedView, type View } from './view.js';

interface Newest {
  readonly history: RecordedHistory;
  readonly log: LogReader;
  /** It starts later than the log, and answers only until the whole history has been made again. */
  readonly isInterim?: boolean;
}

/** Where answers come from: a data folder, or logs in memory. */
export interface Clusters {
  /** Sorted. */
  names(): readonly string[];
  /** Undefined while the cluster has no record. */
  newest(name: string): Newest | undefined;
}

/** Plain data, so that it can cross to a thread. */
export interface QuerySettings {
  /** The clusters that this twin watches or follows: only they can be BLIND by the wall clock. */
  readonly watched?: readonly string[] | 'all';
  readonly simulation?: SimulationSettings;
}

const MOST_NAMES_SHOWN = 20;

/** One request. It sees one newest position for each cluster, however often it asks. */
export class Context {
  readonly nowMs: number = Date.now();
  readonly allowance: Allowance = new Allowance();
  /** Why a cluster is missing from `everyNewest`. These join the response's errors. */
  readonly omissions: Map<string, Error> = new Map();
  /** What the record lacks, for the questions asked. They become the response's `extensions.blindSpots`. */
  readonly blindSpots: Set<string> = new Set();
  /** Rights that the answer depends on, and that the cluster has yet to be asked about. */
  readonly undecided: Map<string, Right> = new Map();
  private readonly sights = new Map<string, Sight>();
  private readonly views = new Map<string, RecordedView | undefined>();

  constructor(
    private readonly clusters: Clusters,
    readonly settings: QuerySettings,
    readonly feed: Feed,
    /** Absent for whoever holds the data folder. */
    readonly caller: Caller = {},
  ) {}

  /** Undefined for a caller who may read all of the cluster. */
  sightOf({ origin }: View): Sight | undefined {
    return this.sights.get(origin.history.cluster);
  }

  /** Undefined for a caller who may read every namespace. */
  namespacesOf(view: View): readonly string[] | undefined {
    return this.sightOf(view)?.veil?.namespaces;
  }

  /** One damaged cluster does not hide the others. */
  everyNewest(): RecordedView[] {
    return this.names().flatMap((name) => {
      try {
        return this.omissions.has(name) ? [] : (this.viewOf(name) ?? []);
      } catch (error) {
        this.omissions.set(name, error as Error);
        return [];
      }
    });
  }

  /** Leaves the cluster at this index out of `everyNewest`. False if it is the last one: an empty list would mislead. */
  omit(index: number, error: Error): boolean {
    const views = this.everyNewest();
    const failed = views.length > 1 ? views[index] : undefined;
    if (failed) this.omissions.set(failed.history.cluster, error);
    return failed !== undefined;
  }

  /** The name may be left out while there is one cluster. */
  newest(name: string | undefined): RecordedView {
    const names = this.names();
    const [only] = names;
    if (only === undefined)
      throw new InputError('No cluster has been recorded yet. Run "twin import", or wait for the first list.');
    const meant = name ?? (names.length === 1 ? only : undefined);
    if (meant === undefined || !names.includes(meant)) {
      const held = listOf(
        names.map((each) => `"${each}"`),
        MOST_NAMES_SHOWN,
      );
      throw new InputError(`${name === undefined ? 'Name a cluster' : `No cluster "${name}"`}: the log holds ${held}.`);
    }
    const view = this.viewOf(meant);
    if (view) return view;
    throw new InputError(`Cluster "${meant}" has a log but no history yet. "twin rebuild" or "twin serve" makes it.`);
  }

  private names(): readonly string[] {
    return this.clusters.names().filter((name) => grantOf(this.caller, name));
  }

  private narrowed(history: RecordedHistory, whole: LogReader): [RecordedHistory, LogReader] {
    const grant = grantOf(this.caller, history.cluster);
    if (!grant?.namespaces && !grant?.rights) return [history, whole];
    const sight = new Sight(grant, this.caller.aliasKey ?? '', history, whole, this.undecided);
    this.sights.set(history.cluster, sight);
    const log = new NarrowedLog(whole, sight);
    return [new NarrowedHistory(history, sight, log), log];
  }

  private viewOf(name: string): RecordedView | undefined {
    if (!this.views.has(name)) {
      const found = this.clusters.newest(name);
      this.views.set(name, found && this.viewOfNewest(found));
    }
    return this.views.get(name);
  }

  private viewOfNewest({ history, log, isInterim }: Newest): RecordedView {
    const { cluster, start, position } = history;
    if (isInterim)
      this.blindSpots.add(
        `The history of cluster "${cluster}" before ${formatTime(start.timeMs)} has yet to be made again from the log. ` +
          'Until then, answers leave that time out.',
      );
    const isLive = this.watches(cluster) && log.get(position.sequence)?.type !== 'IMPORTED';
    const known = knownUpTo(history, log.last()?.timeMs ?? 0, 'the history is behind the log, which runs to');
    return recordedView(...this.narrowed(known, log), isLive ? this.nowMs : undefined);
  }

  private watches(name: string): boolean {
    const { watched = [] } = this.settings;
    return watched === 'all' || watched.includes(name);
  }
}
