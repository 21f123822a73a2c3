// Rewrites what follows the marker in docs/commands.md and docs/configuration.md from the commands' own definitions.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Action } from '../services/cli/command.js';
import { longFlag, type Option, variableOf } from '../services/cli/option.js';
import { everyAction } from '../services/cli/registry.js';
import { SETTINGS } from '../services/cli/settings/index.js';

const MARKER = '<!-- `npm run generate` writes the rest of this page. -->';

const code = (text: string | undefined): string => (text ? `\`${text}\`` : '');

function table(heading: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(heading), `|${'---|'.repeat(heading.length)}`, ...rows.map(line)].join('\n');
}

function meaningOf({ description, shape }: Option): string {
  return shape === 'list' ? `${description}; repeatable` : description;
}

function sectionOn([path, { description, aliases, operands = {}, options, examples }]: [string, Action]): string {
  const all = Object.values(options);
  const rows = [
    ...Object.entries(operands).map(([spelling, meaning]) => [code(spelling), meaning, '']),
    ...all.flatMap((option) => (option.key ? [] : [[code(option.flags), meaningOf(option), code(option.defaultText)]])),
  ];
  const settings = all.flatMap(({ key, flags }) => (key ? code(flags ? longFlag(flags) : key) : []));
  return [
    `## twin ${path}`,
    `${description}${aliases ? ` Also spelt ${aliases.map(code).join(' and ')}.` : ''}`,
    rows.length > 0 && table(['Argument', 'Meaning', 'Default'], rows),
    settings.length > 0 && `[Settings](configuration.md#settings): ${settings.join(', ')}.`,
    ['```sh', ...Object.entries(examples).map(([purpose, line]) => `# ${purpose}\n${line}`), '```'].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function rewrite(page: string, rest: string): void {
  const url = new URL(`../docs/${page}`, import.meta.url);
  const [written] = readFileSync(url, 'utf8').split(MARKER);
  writeFileSync(url, `${written}${MARKER}\n\n${rest}\n`);
}

rewrite('commands.md', (await everyAction()).map(sectionOn).join('\n\n'));
rewrite(
  'configuration.md',
  table(
    ['Key', 'Flag', 'Variable', 'Default', 'Meaning'],
    SETTINGS.map((option) => [
      ...[option.key, option.flags, variableOf(option.key as string), option.defaultText].map(code),
      meaningOf(option),
    ]),
  ),
);
