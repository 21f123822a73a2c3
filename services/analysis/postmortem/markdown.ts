/** Everything here takes plain text. What a cluster wrote can then neither format, link, mention nor embed. */

const INVISIBLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069 ]+/gu;
/** An underscore inside a word does nothing, and is common in names. */
const MARKUP = /[\\`*[\]<>|#~&$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g;
/** Hosts link these by themselves, whatever is escaped. */
const SELF_LINKING = /:\/\/|www\.|@/i;

function code(content: string): string {
  return `\`${content.replaceAll('`', "'")}\``;
}

function escaped(plain: string): string {
  return plain
    .split(' ')
    .map((word) => (SELF_LINKING.test(word) ? code(word.replaceAll('|', '¦')) : word.replace(MARKUP, '\\$&')))
    .join(' ');
}

function oneLine(plain: string): string {
  return plain.replace(INVISIBLE, ' ').trim();
}

/** At the start of a line these would open a list or underline a heading. */
function guarded(line: string): string {
  return line.replace(/^[-+=]/, '\\$&').replace(/^(\d+)([.)])/, '$1\\$2');
}

export function text(plain: string): string {
  return guarded(escaped(oneLine(plain)));
}

/** For advice, in which commands stand between backticks. */
export function withCommands(plain: string): string {
  const parts = oneLine(plain).split(/`([^`]+)`(?!`)/);
  return guarded(parts.map((part, index) => (index % 2 === 1 ? code(part) : escaped(part))).join(''));
}

/** `body` is Markdown already. */
export function led(lead: string, body: string): string {
  return `**${text(lead)}** ${body}`;
}

/** The items are Markdown already. */
export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  const lines = [header, header.map(() => '---'), ...rows.map((cells) => cells.map((cell) => escaped(oneLine(cell))))];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** Empty blocks are left out. With none, the section says `otherwise` or, without that, is left out too. */
export function section(title: string, blocks: readonly string[], otherwise?: string): string {
  const body = blocks.filter(Boolean).join('\n\n') || otherwise;
  return body ? `## ${title}\n\n${body}` : '';
}

/** The first `most` items, and one that counts the rest. */
export function capped<Item>(items: readonly Item[], most: number, rest: (count: number) => Item): readonly Item[] {
  return items.length > most + 1 ? [...items.slice(0, most), rest(items.length - most)] : items;
}
