/** Control characters but for tab and newline, and the marks that reorder text. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a cluster cannot move the cursor, retitle the window or hide what follows. JSON stays valid and equal. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** So that a name or a message cannot pass for a row of its own. */
export function oneLine(text: string): string {
  return text.replace(/[\t\n]+/g, ' ');
}

export type Cell = string | number | boolean | null | undefined;

function cellText(cell: Cell): string {
  if (typeof cell === 'boolean') return cell ? 'yes' : 'no';
  return cell === undefined || cell === null || cell === '' ? '-' : String(cell);
}

/** One odd cell does not push every other row across the screen. */
const WIDEST_COLUMN = 80;

/** Columns as kubectl prints them: `table(pods, { NAME: (pod) => pod.name })`. */
export function table<Row>(rows: readonly Row[], columns: Readonly<Record<string, (row: Row) => Cell>>): string {
  const cellsOf = Object.values(columns);
  const lines = [Object.keys(columns), ...rows.map((row) => cellsOf.map((cellOf) => cellText(cellOf(row))))];
  return aligned(lines).join('\n');
}

/** Pads each cell to its column's width. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const lines = rows.map((cells) => cells.map((cell) => printable(oneLine(cell))));
  const widths = (lines[0] ?? []).map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, Math.min(cells[column]?.length ?? 0, WIDEST_COLUMN)), 0),
  );
  const padded = (cells: readonly string[]): string[] => cells.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return lines.map((cells) => padded(cells).join('   ').trimEnd());
}
