import type { Pod } from '../../kube/index.js';
import { serialOf } from './node-tables.js';
import type { SchedulerProfile } from './profile.js';
import { scratch } from './scratch.js';
import type { Snapshot } from './snapshot.js';

export const MAX_SCORE = 100;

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

export interface Filter {
  /** Judges a node as if the pods `gone` had left it. */
  (node: number, gone: readonly Pod[]): Rejection | undefined;
  /** Given when a verdict depends only on the node and its pods. Filters of one key judge alike. */
  key?: string;
}

/** From 0 to 100 for each feasible node, in their order, or one figure for all of them. */
export type Scores = Float64Array | number;

/** Each step returns undefined when the plugin has nothing to say about the pod. */
export interface Plugin {
  readonly name: string;
  /** Runs ahead of every plugin's `filter`. */
  screen?(attempt: Attempt): Filter | undefined;
  filter?(attempt: Attempt): Filter | undefined;
  score?(attempt: Attempt, feasible: Int32Array): Scores | undefined;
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

/** The feasible nodes' entries of a table by node. */
export function scoresIn(table: Int32Array, feasible: Int32Array): Scores {
  const scores = scratch(feasible.length);
  for (let at = 0; at < feasible.length; at++) scores[at] = table[feasible[at] as number] as number;
  return scores;
}

/** Scales a table by node so that its largest value among the feasible nodes is 100. */
export function scaledToLargest(table: Float64Array, feasible: Int32Array): Scores {
  let largest = 0;
  for (let at = 0; at < feasible.length; at++) {
    const value = table[feasible[at] as number] as number;
    if (value > largest) largest = value;
  }
  if (largest === 0) return 0;
  const scores = scratch(feasible.length);
  for (let at = 0; at < feasible.length; at++)
    scores[at] = Math.floor((MAX_SCORE * (table[feasible[at] as number] as number)) / largest);
  return scores;
}
