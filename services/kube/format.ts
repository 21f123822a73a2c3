/** Spellings for people, shared so that every answer reads alike. */

/** With milliseconds, for programs and for the exact bounds of a log. */
export function isoOf(timeMs: number): string {
  return new Date(timeMs).toISOString();
}

export function formatTime(timeMs: number): string {
  return isoOf(timeMs).replace(/\.\d+Z$/, 'Z');
}

/** `20s`, `3m 5s`, `2h 10m`, `4d 1h`. */
export function formatDuration(durationMs: number): string {
  if (durationMs > 0 && durationMs < 950) return `${Math.max(durationMs / 1000, 0.1).toFixed(1)}s`;
  const seconds = Math.max(Math.round(durationMs / 1000), 0);
  const parts = [
    [Math.floor(seconds / 86_400), 'd'],
    [Math.floor(seconds / 3600) % 24, 'h'],
    [Math.floor(seconds / 60) % 60, 'm'],
    [seconds % 60, 's'],
  ] as const;
  const first = parts.findIndex(([count]) => count > 0);
  if (first < 0) return '0s';
  return parts
    .slice(first, first + 2)
    .flatMap(([count, unit]) => (count > 0 ? `${count}${unit}` : []))
    .join(' ');
}

/** `512Mi`, `1.5Gi`. */
export function formatBytes(bytes: number): string {
  const units = ['B', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi'];
  const power = Math.min(Math.max(Math.floor(Math.log2(Math.abs(bytes)) / 10), 0), units.length - 1);
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(Math.abs(amount) < 100 ? 1 : 0))}${units[power]}`;
}

export function formatPercent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** `1 pod`, `3 pods`. */
export function countOf(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** `a`, `a and b`, `a, b, c and 4 more`. */
export function listOf(names: readonly string[], most: number = 3): string {
  const shown = names.length > most + 1 ? [...names.slice(0, most), `${names.length - most} more`] : names;
  return shown.length <= 1 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** A name from a cluster, safe to paste into a POSIX shell as part of a remedy. */
export function shellWord(text: string): string {
  return /^[\w./:=@,][-\w./:=@,]*$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
