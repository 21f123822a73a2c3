import type { PodHealth, Severity, Verdict } from '../api/generated/operations.js';

export type Tone = 'good' | 'info' | 'warning' | 'critical' | 'doubt' | 'muted' | 'accent';

/** Every state has a sign and a word as well as a colour. */
export interface Look {
  readonly label: string;
  readonly glyph: string;
  readonly tone: Tone;
}

export const SEVERITY_LOOKS: Readonly<Record<Severity, Look & { readonly rank: number }>> = {
  INFO: { label: 'Info', glyph: '●', tone: 'info', rank: 0 },
  WARNING: { label: 'Warning', glyph: '▲', tone: 'warning', rank: 1 },
  CRITICAL: { label: 'Critical', glyph: '◆', tone: 'critical', rank: 2 },
};

export const VERDICT_LOOKS: Readonly<Record<Verdict, Look>> = {
  HEALTHY: { label: 'Healthy', glyph: '✓', tone: 'good' },
  CHANGING: { label: 'Changing', glyph: '↑', tone: 'info' },
  FAILING: { label: 'Failing', glyph: '◆', tone: 'critical' },
  IDLE: { label: 'Idle', glyph: '○', tone: 'muted' },
  GONE: { label: 'Gone', glyph: '×', tone: 'muted' },
  UNKNOWN: { label: 'Unknown', glyph: '?', tone: 'doubt' },
};

export type MapHealth = PodHealth | 'GONE';

export const HEALTH_LOOKS: Readonly<Record<MapHealth, Look>> = {
  SERVING: { label: 'Serving', glyph: '', tone: 'good' },
  STARTING: { label: 'Starting', glyph: '↑', tone: 'info' },
  PENDING: { label: 'Pending', glyph: '…', tone: 'warning' },
  UNREADY: { label: 'Unready', glyph: '!', tone: 'warning' },
  DOUBTFUL: { label: 'Doubtful', glyph: '?', tone: 'doubt' },
  CRASHING: { label: 'Crashing', glyph: '×', tone: 'critical' },
  OOM_KILLED: { label: 'OOM killed', glyph: 'M', tone: 'critical' },
  FAILED: { label: 'Failed', glyph: 'F', tone: 'critical' },
  TERMINATING: { label: 'Terminating', glyph: '↓', tone: 'muted' },
  SUCCEEDED: { label: 'Succeeded', glyph: '✓', tone: 'muted' },
  GONE: { label: 'Just left', glyph: '', tone: 'muted' },
};

export interface HealthCount {
  readonly health: PodHealth;
  readonly count: number;
}

export function totalOf(counts: readonly HealthCount[], ...only: PodHealth[]): number {
  return counts.reduce((sum, { health, count }) => (only.length === 0 || only.includes(health) ? sum + count : sum), 0);
}

/** Those that are meant to run. */
export function unfinishedOf(counts: readonly HealthCount[]): number {
  return totalOf(counts) - totalOf(counts, 'SUCCEEDED', 'FAILED');
}
