import type { Pod } from '../../kube/index.js';
import type { SchedulerProfile } from './profile.js';
import { scratch } from './scratch.js';
import { serialOf } from './serial.js';
import type { NodeFigures, Snapshot } from './snapshot.js';

export const MAX_SCORE = 100;
const NOBODY: readonly Pod[] = [];

/** One pod before the scheduler. Nodes are named by their index in the snapshot. */
export interface Attempt {
  readonly pod: Pod;
  readonly snapshot: Snapshot;
  readonly profile: SchedulerProfile;
}

export interface Rejection {
  readonly plugin: string;
  /** In the scheduler's words. */
  readonly reasons: readonly string[];
  /** Evicting pods from the node might lift it. */
  readonly preemptable: boolean;
  /** It was decided before any node was looked at, so its reason is the whole message. */
  readonly outright?: true;
}

/** A promise to treat two nodes alike if they have the same figure in each table, and neither is singled out. */
export interface Likeness {
  readonly tables: readonly NodeFigures[];
  readonly singled: readonly number[];
}

export interface Filter {
  /** Judges a node as if the pods `gone` had left it. */
  (node: number, gone: readonly Pod[]): Rejection | undefined;
  /** Given when a verdict depends only on the node and its pods. Filters of one key judge alike. */
  key?: string;
  /** For one without a key, while no pod is gone. With neither, it is put to every node. */
  likeness?: Likeness;
}

/** The feasible nodes, or enough of them to stand for all. */
export interface Field {
  readonly nodes: ArrayLike<number>;
  /** How many like nodes each stands for, itself included. By default one. */
  readonly sizes?: readonly number[];
}

/** From 0 to 100 for each node of a field, in their order, or one figure for all of them. */
export type Scores = ArrayLike<number> | number;

/** Its score depends only on the node and its pods. Scorers of one key score alike. */
export interface LoadScorer {
  readonly key: string;
  readonly likeness?: undefined;
  scoreOf(node: number): number;
}

/** It may score a node relative to the others. */
export interface FieldScorer {
  readonly likeness: Likeness;
  scoresOf(field: Field): Scores;
}

export type Scorer = LoadScorer | FieldScorer;

/** Each step returns undefined when the plugin has nothing to say about the pod. */
export interface Plugin {
  readonly name: string;
  /** Runs ahead of every plugin's `filter`. */
  screen?(attempt: Attempt): Filter | undefined;
  filter?(attempt: Attempt): Filter | undefined;
  scorer?(attempt: Attempt): Scorer | undefined;
}

/** The first objection to a node, as if the pods `gone` had left it. */
export function rejectionOf(
  filters: readonly Filter[],
  node: number,
  gone: readonly Pod[] = NOBODY,
): Rejection | undefined {
  for (const filter of filters) {
    const rejection = filter(node, gone);
    if (rejection) return rejection;
  }
  return undefined;
}

export function unresolvable(plugin: string, reason: string): Rejection {
  return { plugin, reasons: [reason], preemptable: false };
}

export function preemptable(plugin: string, reason: string): Rejection {
  return { plugin, reasons: [reason], preemptable: true };
}

export function rejectOutright(plugin: string, reason: string): Filter {
  const rejection: Rejection = { ...unresolvable(plugin, reason), outright: true };
  return () => rejection;
}

/** Passes the nodes for which the table holds 1. */
export function filterByTable(passes: Float64Array, rejection: Rejection): Filter {
  const judge = (node: number): Rejection | undefined => (passes[node] === 1 ? undefined : rejection);
  return Object.assign(judge, { key: `table ${serialOf(passes)}` });
}

export function allOf(likenesses: readonly (Likeness | undefined)[]): Likeness {
  const tables: NodeFigures[] = [];
  const singled: number[] = [];
  for (const likeness of likenesses) {
    for (const table of likeness?.tables ?? []) tables.push(table);
    for (const node of likeness?.singled ?? []) singled.push(node);
  }
  return { tables, singled };
}

/** Scales a table by node so that its largest value among the feasible nodes scores 100, or when `isReversed` 0. */
export function scaledToLargest(table: Float64Array, isReversed: boolean = false): FieldScorer {
  const oriented = (score: number): number => (isReversed ? MAX_SCORE - score : score);
  const scoresOf = ({ nodes }: Field): Scores => {
    let largest = 0;
    for (let at = 0; at < nodes.length; at++) largest = Math.max(largest, table[nodes[at] as number] as number);
    if (largest === 0) return oriented(0);
    const scores = scratch(nodes.length);
    for (let at = 0; at < nodes.length; at++)
      scores[at] = oriented(Math.floor((MAX_SCORE * (table[nodes[at] as number] as number)) / largest));
    return scores;
  };
  return { likeness: { tables: [table], singled: [] }, scoresOf };
}
