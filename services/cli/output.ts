import { once } from 'node:events';
import { type Option, option, setting } from './option.js';
import { choice } from './parsers.js';
import { printable } from './terminal.js';

export type Format = 'table' | 'json' | 'yaml';

export const OUTPUT: Option<Format> = setting(
  option('-o, --output <format>', 'table, json or yaml', choice(['table', 'json', 'yaml']), 'table'),
);

/** A result, to stdout, with a newline. It waits for a slow reader. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${printable(text)}\n`)) await once(process.stdout, 'drain');
}

/** Progress, hints and "nothing found", to stderr. */
export function remark(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

const warned = new Set<string>();

/** What qualifies a result, to stderr, once. */
export function warn(text: string): void {
  if (!warned.has(text)) remark(`warning: ${text}`);
  warned.add(text);
}

/** Prints `value` for programs, or what `forPeople` makes of it. An empty text prints nothing. */
export async function printResult<Value>(
  format: Format,
  value: Value,
  forPeople: (value: Value) => string,
): Promise<void> {
  if (format === 'json') return print(JSON.stringify(value, null, 2));
  // YAML 1.1, so that a label such as "on" stays a string for every reader.
  if (format === 'yaml')
    return print((await import('yaml')).stringify(value, { version: '1.1', aliasDuplicateObjects: false }).trimEnd());
  const text = forPeople(value);
  if (text !== '') await print(text);
}

/** One of a stream: a line of JSON, a YAML document, or what `forPeople` makes of it. */
export async function printEvent<Value>(
  format: Format,
  value: Value,
  forPeople: (value: Value) => string,
): Promise<void> {
  if (format === 'json') return print(JSON.stringify(value));
  if (format === 'yaml') await print('---');
  await printResult(format, value, forPeople);
}
