import type { RecordingChoices, WatchChoices } from '../../ingester/index.js';
import { type Option, type Parser, repeated, setting, toggle, type Values } from '../option.js';
import { commaSeparated } from '../parsers.js';

/** Given many times, or once as `a,b`. */
function list(flags: string, description: string, parse: Parser<string>): Option<string[]> {
  const lists = repeated(flags, description, commaSeparated(parse));
  return { ...lists, read: async (given): Promise<string[]> => [...new Set((await lists.read(given)).flat())] };
}

function kind(given: string): string {
  if (/^(\*|[a-z][a-z0-9-]*)(\.[a-z0-9-]+)*$/i.test(given)) return given;
  throw new Error(
    'Expected a kind as kubectl spells it, such as configmaps or certificates.cert-manager.io, or *.GROUP.',
  );
}

function namespace(given: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(given)) return given;
  throw new Error("Expected a namespace's name: lower-case letters, digits and hyphens.");
}

/** For watches and imports alike. */
export const RECORDING_OPTIONS = {
  kinds: setting(
    list('--kinds <kinds>', 'record only these kinds, spelt as for kubectl or as *.GROUP; * is the default set', kind),
  ),
  skipKinds: setting(list('--skip-kinds <kinds>', 'do not record these kinds', kind)),
  secretNames: setting(toggle('--secret-names', 'also record the metadata of Secrets, without annotations')),
  keepLiterals: setting(toggle('--keep-literals', 'also record env values, commands, arguments and long annotations')),
  keepLiteralsOf: setting(
    list('--keep-literals-of <kinds>', "also record the values of these kinds; never a Secret's", kind),
  ),
} as const;

/** Its key is its own: a namespace that was set for reading must not narrow what is recorded. */
export const WATCHED_NAMESPACES: Option<string[]> = {
  ...list('--namespace <name>', 'watch only this namespace, and no nodes: a Role is enough', namespace),
  key: 'watchNamespaces',
};

export function choicesOf(options: Values<typeof RECORDING_OPTIONS>): RecordingChoices {
  const { kinds, skipKinds, secretNames, keepLiterals, keepLiteralsOf } = options;
  return { kinds: kinds.length > 0 ? kinds : undefined, skipKinds, secretNames, keepLiterals, keepLiteralsOf };
}

export function watchChoicesOf(options: Values<typeof RECORDING_OPTIONS> & { namespace: string[] }): WatchChoices {
  return { ...choicesOf(options), namespaces: options.namespace };
}
