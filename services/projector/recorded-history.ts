import type { Thresholds } from '../analysis/index.js';
import type { ChangeType, Edit, Gap, History, Position, Range, Ref } from '../kube/index.js';

/** A record that changed an object. The manifests are in the log, under `sequence` and `previousSequence`. */
export interface Entry extends Position {
  readonly type: ChangeType;
  readonly subject: Ref;
  readonly previousSequence?: number;
}

export interface EntryFilter {
  readonly kinds?: readonly string[];
  readonly namespace?: string;
  readonly name?: string;
  /** The node itself, its usage, the Events about it, and pods while they are bound to it. */
  readonly node?: string;
  /** Only these namespaces with what is in them, and these cluster-wide kinds. */
  readonly within?: { readonly namespaces: readonly string[]; readonly clusterKinds: readonly string[] };
}

/** History, with the index of the log that the API pages through. It covers routine Events too. */
export interface RecordedHistory extends History {
  /** The thresholds that its findings were folded with. */
  readonly thresholds: Thresholds;

  at(sequence: number): RecordedHistory;
  /** The same, with one more gap in its coverage at this position. */
  withGap(gap: Gap): RecordedHistory;
  entries(filter: EntryFilter, range?: Range): Entry[];
  countEntries(filter: EntryFilter, range?: Range): number;
  /** Of a filter's `node`, only the node's own. */
  edits(filter: EntryFilter, range?: Range): Edit[];
  countEdits(filter: EntryFilter, range?: Range): number;
  /** One entry for each object that differs from what it was at `since`; `previousSequence` is its version then. */
  netEntries(filter: EntryFilter, since: number): Entry[];
  /** The changes of one object, and the Events about it. */
  timeline(ref: Ref, uid: string): Entry[];
  /** The last change of each Event that exists, routine ones too. */
  events(namespace?: string, about?: readonly Ref[]): Entry[];
  /** The last change of the object that has this name now. */
  currentEntry(ref: Ref): Entry | undefined;
}
