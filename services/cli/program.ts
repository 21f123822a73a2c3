import { readFileSync } from 'node:fs';
import { Command as Commander, CommanderError, Option as CommanderOption } from 'commander';
import type { Action, Command } from './command.js';
import { EXIT, UsageError } from './exit.js';
import { type Option, variableOf } from './option.js';
import { COMMANDS, loadCommand } from './registry.js';
import { printable } from './terminal.js';

const FIRST_STEPS = `
Start here:
  twin demo                     serve recorded incidents, and print the console's address
  twin serve                    watch the current kubeconfig's cluster
  twin findings dump.json       answer straight from a dump
  twin COMMAND --help           options and examples`;

function helpOf({ description, defaultText, key, shape }: Option): string {
  const notes = [shape === 'list' && 'repeatable', defaultText && `default: ${defaultText}`, key && variableOf(key)];
  const noted = notes.filter(Boolean).join('; ');
  return noted ? `${description} (${noted})` : description;
}

function epilogueOf({ options, examples }: Action): string {
  const unflagged = Object.values(options).flatMap(({ flags, key, description }) =>
    flags || !key ? [] : `  ${variableOf(key)}, or "${key}" in the file: ${description}`,
  );
  const shown = Object.entries(examples).map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  return `${unflagged.length > 0 ? `\nSettings without a flag:\n${unflagged.join('\n')}\n` : ''}\nExamples:\n${shown.join('\n\n')}`;
}

function declareAction(commander: Commander, action: Action): void {
  const flags: { name: string; text?: string }[] = [];
  const given = new Map<string, unknown>();
  for (const [spelling, description] of Object.entries(action.operands ?? {}))
    commander.argument(spelling, description);
  for (const [name, option] of Object.entries(action.options)) {
    if (!option.flags) continue;
    const flag = new CommanderOption(option.flags, helpOf(option));
    commander.addOption(flag).on(`option:${flag.name()}`, (text?: string) => {
      flags.push({ name, text });
      if (option.shape === 'list') given.set(name, [...((given.get(name) as string[] | undefined) ?? []), text]);
      else given.set(name, option.shape === 'toggle' ? !flag.negate : text);
    });
  }
  commander
    .option('--config <file>', 'a YAML file of settings (TWIN_CONFIG)')
    .addHelpText('after', epilogueOf(action))
    .action(async () => {
      const { valuesOf } = await import('./configuration.js');
      const options = await valuesOf(action.options, given, commander.opts().config, process.env);
      await action.run({ options, operands: commander.args, flags });
    });
}

function declare(commander: Commander, command: Command): void {
  commander.description(command.description).showHelpAfterError(`Run "${pathOf(commander)} --help" for its options.`);
  if ('run' in command) declareAction(commander, command);
  if ('commands' in command) {
    const actions = Object.entries(command.commands);
    for (const [name, action] of actions) declare(commander.command(name).aliases(action.aliases ?? []), action);
    const lines = actions.map(([, { examples }]) => `  ${Object.values(examples)[0]}`);
    commander.addHelpText('after', `\n${'run' in command ? '' : 'Examples:\n'}${lines.join('\n')}`);
  }
}

function pathOf(commander: Commander): string {
  return commander.parent ? `${pathOf(commander.parent)} ${commander.name()}` : commander.name();
}

/** As with kubectl, options may stand before a command's name: `twin -n shop get pods`. */
function nameFirst(words: readonly string[], names: readonly string[]): readonly string[] {
  if (!words[0]?.startsWith('-')) return words;
  const places = words.flatMap((word, place) => (names.includes(word) ? place : []));
  // A word that follows a flag is more likely its value.
  const place = places.find((each) => !/^-[^=]*$/.test(words[each - 1] ?? '')) ?? places[0];
  return place === undefined ? words : [words[place] as string, ...words.toSpliced(place, 1)];
}

/** Loads only the command that is named, so that the others cost nothing. */
async function dispatch(given: readonly string[]): Promise<void> {
  const { description, version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Commander('twin').description(description).version(version).enablePositionalOptions();
  program.exitOverride().helpCommand(true).addHelpText('after', FIRST_STEPS);
  // A misspelt `--webhook=URL` must not put the address in a pod's log.
  program.configureOutput({ outputError: (text, write) => write(printable(text.replace(/('--[\w-]+)=.*'/, "$1'"))) });
  let words = nameFirst(given, Object.values(COMMANDS).flatMap(Object.keys));
  const named = words[words[0] === 'help' ? 1 : 0];
  for (const [heading, commands] of Object.entries(COMMANDS))
    for (const [name, summary] of Object.entries(commands)) {
      const commander = program.command(name).summary(summary).helpGroup(heading);
      if (name !== named) continue;
      declare(commander, await loadCommand(name));
      const inner = commander.commands.flatMap((each) => [each.name(), ...each.aliases()]);
      words = [...words.slice(0, 1), ...nameFirst(words.slice(1), inner)];
    }
  await program.parseAsync(words, { from: 'user' });
}

async function statusAfter(error: unknown): Promise<number> {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.wrongCall;
  const { InputError } = await import('../kube/index.js');
  const isExpected = error instanceof UsageError || error instanceof InputError;
  const text = isExpected ? error.message : ((error as Error).stack ?? String(error));
  process.stderr.write(`error: ${printable(text)}\n`);
  return error instanceof UsageError ? EXIT.wrongCall : EXIT.failure;
}

export async function run(words: readonly string[]): Promise<void> {
  try {
    await dispatch(words);
  } catch (error) {
    process.exitCode = await statusAfter(error);
  }
}
