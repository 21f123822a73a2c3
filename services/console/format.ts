import { groupBy, isStandIn, qualifiedName } from '../kube/index.js';
import type { RefFieldsFragment as Ref } from './api/generated/operations.js';

// Spelt as in the summaries that they stand beside.
export { formatBytes, formatDuration, formatPercent, groupBy, isoOf, listOf, shellWord } from '../kube/index.js';

/** Puts node-2 before node-10. */
const NATURAL: Intl.Collator = new Intl.Collator('en', { numeric: true });

/** In UTC, like every time in the twin's summaries, so that colleagues in any zone see the same picture. */
export function clockOf(time: string | number): string {
  return new Date(time).toISOString().slice(11, 19);
}

export function dayOf(time: string | number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** `NODE_LOST` as `Node lost`. */
export function wordsOf(constant: string): string {
  const words = constant.toLowerCase().replaceAll('_', ' ');
  const spelt = words
    .replace(/\b(oom|api|pid)\b/, (word) => word.toUpperCase())
    .replace('anti affinity', 'anti-affinity');
  return spelt.charAt(0).toUpperCase() + spelt.slice(1);
}

type Nameable = Pick<Ref, 'namespace' | 'name'> & { readonly kind?: string };

/** It belongs to a namespace that the caller may not read, so it has no name of its own and no page. */
export function isWithheld({ namespace, name }: Nameable): boolean {
  return isStandIn({ namespace: namespace ?? undefined, name });
}

export function nameOf({ kind, namespace, name }: Nameable): string {
  return qualifiedName({ kind, namespace: namespace ?? undefined, name });
}

export function shortNameOf(ref: Nameable): string {
  return isWithheld(ref) ? nameOf(ref) : ref.name;
}

export function formatCores(cpuMillis: number): string {
  return cpuMillis < 1000 ? `${cpuMillis}m` : `${Number((cpuMillis / 1000).toFixed(1))}`;
}

export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** By name. Nodes without a zone come last, and where none has one the group is just "All nodes". */
export function byZone<Node extends { readonly name: string; readonly zone: string | null }>(
  nodes: readonly Node[],
): [string, Node[]][] {
  const sorted = nodes.toSorted((a, b) => NATURAL.compare(a.name, b.name));
  const zones = [...groupBy(sorted, ({ zone }) => zone ?? '')].sort(
    ([a], [b]) => Number(!a) - Number(!b) || NATURAL.compare(a, b),
  );
  return zones.map(([zone, members]) => [zone || (zones.length > 1 ? 'No zone' : 'All nodes'), members]);
}
