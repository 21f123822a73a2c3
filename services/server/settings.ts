import type { AlertSettings } from '../alerter/index.js';
import type { DispatchOptions, HttpOptions, SimulationSettings } from '../api/index.js';
import type { ClusterAccess, WatchChoices } from '../ingester/index.js';
import type { KafkaSettings } from '../log/index.js';
import type { Keeping } from './kept-cluster.js';

/** One cluster to watch. Plain data, with credentials in it. */
export interface Watching {
  readonly cluster: string;
  readonly access: ClusterAccess;
  readonly options: WatchChoices;
}

/** Where new records come from. */
export type RecordSource =
  | { readonly type: 'none' }
  | { readonly type: 'watch'; readonly clusters: readonly Watching[] }
  | { readonly type: 'kafka'; readonly settings: KafkaSettings; readonly clusters: readonly string[] };

export interface WritingSettings extends Keeping {
  readonly source: RecordSource;
  readonly alerting: AlertSettings;
}

/** Where a process listens, and who may ask it. */
export type Listening = Omit<HttpOptions, 'onFault'>;

export interface Serving {
  readonly logLevel: string;
  readonly listening: Listening;
  readonly queries: Pick<DispatchOptions, 'mostThreads' | 'deadlineMs' | 'mostSubscriptions'>;
  readonly simulation: SimulationSettings;
  readonly writing: WritingSettings;
  /** With it, the watched clusters say who a caller is and what it may read. */
  readonly kubeAuth?: { readonly graceMs: number };
  readonly accessLogPath?: string;
  /** With it, the watched clusters take an audit webhook. */
  readonly auditToken?: string;
  /** The address under which people reach the console, where that is not the one listened on. */
  readonly externalUrl?: string;
  readonly askedToStop: Promise<unknown>;
  onServing(url: string): Promise<void>;
}
