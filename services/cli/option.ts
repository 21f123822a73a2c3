import type { ZodType, z } from 'zod';

/** Turns an option's text into its value. It throws an error that says what would be right. */
export type Parser<Value> = (text: string) => Value | Promise<Value>;

export interface Option<Value = unknown> {
  /** As commander spells them: `-n, --namespace <name>`. Absent for what is never given on a command line. */
  readonly flags?: string;
  /** Its name in the configuration file, which also names its TWIN_ variable. Absent for a mere flag. */
  readonly key?: string;
  readonly description: string;
  readonly shape: 'value' | 'list' | 'toggle' | 'section';
  readonly defaultText?: string;
  /** Given texts from a flag or a variable, anything from the file, and undefined when it is not set. */
  read(given: unknown): Promise<Value>;
}

export type Options = Readonly<Record<string, Option>>;

export type Values<Of extends Options> = { readonly [Name in keyof Of]: Awaited<ReturnType<Of[Name]['read']>> };

function textOf(given: unknown): string {
  if (typeof given === 'object') throw new Error('Expected a single value.');
  return String(given);
}

/** `option('--port <number>', 'the port', integer(0, 65535), '4000')`. */
export function option<Value>(flags: string, description: string, parse: Parser<Value>): Option<Value | undefined>;
export function option<Value>(
  flags: string,
  description: string,
  parse: Parser<Value>,
  byDefault: string,
): Option<Value>;
export function option<Value>(
  flags: string,
  description: string,
  parse: Parser<Value>,
  defaultText?: string,
): Option<Value | undefined> {
  const read = async (given: unknown = defaultText): Promise<Value | undefined> =>
    given === undefined ? undefined : parse(textOf(given));
  return { flags, description, shape: 'value', defaultText, read };
}

/** May be given many times. Its variable holds the values apart by spaces or commas, and the file a list. */
export function repeated<Value>(flags: string, description: string, parse: Parser<Value>): Option<Value[]> {
  const read = (given: unknown = []): Promise<Value[]> =>
    Promise.all([given].flat().map((item) => parse(textOf(item))));
  return { flags, description, shape: 'list', read };
}

/** `--apply` is false unless given; `--no-watch` is true unless given, and its setting is named `watch`. */
export function toggle(flags: string, description: string): Option<boolean> {
  const read = async (given: unknown = flags.startsWith('--no-')): Promise<boolean> => {
    if (!/^(true|false|1|0)$/i.test(textOf(given))) throw new Error('Expected true or false.');
    return /^(true|1)$/i.test(textOf(given));
  };
  return { flags, description, shape: 'toggle', read };
}

/** `--kafka-tls` for `--kafka-tls`, and for `-k, --kafka-tls <mode>`. */
export function longFlag(flags: string): string {
  return /--[\w-]+/.exec(flags)?.[0] ?? flags;
}

/** Lets an option also come from its variable and from the file: `--kafka-tls`, `TWIN_KAFKA_TLS`, `kafkaTls`. */
export function setting<Value>(flag: Option<Value>): Option<Value> {
  const name = longFlag(flag.flags ?? '').replace(/^--(no-)?/, '');
  return { ...flag, key: name.replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase()) };
}

/** From its variable or the file alone, since a command line shows in `ps`. */
export function secret(key: string, description: string, parse: Parser<string> = String): Option<string | undefined> {
  const read = async (given: unknown): Promise<string | undefined> =>
    given === undefined ? undefined : parse(textOf(given).trim());
  return { key, description, shape: 'value', read };
}

/** A structure in the file, or as YAML or JSON in its variable. zod is loaded only when it is set. */
export function section<Value>(
  key: string,
  description: string,
  schemaOf: (zod: typeof z) => ZodType<Value> | Promise<ZodType<Value>>,
): Option<Value | undefined> {
  async function read(given: unknown): Promise<Value | undefined> {
    if (given === undefined) return undefined;
    const result = (await schemaOf((await import('zod')).z)).safeParse(given);
    if (result.success) return result.data;
    throw new Error(
      result.error.issues.map(({ path, message }) => `${[key, ...path].join('.')}: ${message}`).join('; '),
    );
  }
  return { key, description, shape: 'section', read };
}

export function variableOf(key: string): string {
  return `TWIN_${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;
}
