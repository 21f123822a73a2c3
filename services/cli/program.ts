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
  else {
    const actions = Object.entries(command.commands);
    for (const [name, action] of actions) declare(commander.command(name).aliases(action.aliases ?? []), action);
    const lines = actions.map(([, { examples }]) => `  ${Object.values(examples)[0]}`);
    commander.addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
  }
}

function pathOf(commander: Commander): string {
  return commander.parent ? `${pathOf(commander.parent)} ${commander.name()}` : commander.name();
}

/** Loads only the command that is named, so that the others cost nothing. */
async function programFor(words: readonly string[]): Promise<Commander> {
  const { description, version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const program = new Commander('twin').description(description).version(version).enablePositionalOptions();
  program.exitOverride().helpCommand(true).addHelpText('after', FIRST_STEPS);
  const named = words[words[0] === 'help' ? 1 : 0];
  for (const [heading, commands] of Object.entries(COMMANDS))
    for (const [name, summary] of Object.entries(commands)) {
      const commander = program.command(name).summary(summary).helpGroup(heading);
      if (name === named) declare(commander, await loadCommand(name));
    }
  return program;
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
    await (await programFor(words)).parseAsync(words, { from: 'user' });
  } catch (error) {
    process.exitCode = await statusAfter(error);
  }
}
