import { messageOf } from '../kube/index.js';
import { UsageError } from './exit.js';
import { longFlag, type Option, type Options, type Values, variableOf } from './option.js';
import { fileText } from './parsers.js';

type Environment = Readonly<Record<string, string | undefined>>;

async function blaming<Value>(source: string, work: () => Promise<Value>): Promise<Value> {
  try {
    return await work();
  } catch (error) {
    throw new UsageError(`${source}: ${messageOf(error)}`);
  }
}

/** The parser's own message quotes the line, which may hold a secret. */
async function parseYaml(text: string): Promise<unknown> {
  const { LineCounter, parseDocument } = await import('yaml');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { prettyErrors: false, lineCounter });
  const [error] = document.errors;
  if (!error) {
    try {
      return document.toJS();
    } catch {
      throw new Error('A YAML alias is undefined, or expands too far. Quote a value that starts with *.');
    }
  }
  const cause = error.code.toLowerCase().replaceAll('_', ' ');
  throw new Error(`Line ${lineCounter.linePos(error.pos[0]).line} is not valid YAML (${cause}).`);
}

/** One file serves every command, so a key is wrong only if no command has it. */
async function readFile(path: string): Promise<ReadonlyMap<string, unknown>> {
  const content = (await parseYaml(await fileText(path))) ?? {};
  if (typeof content !== 'object' || Array.isArray(content)) throw new Error('Expected settings, as "port: 4000".');
  const keys = (await import('./settings/index.js')).SETTINGS.map(({ key }) => key);
  const plain = (key: string): string => key.toLowerCase().replace(/[-_]|s$/g, '');
  for (const given of Object.keys(content)) {
    if (keys.includes(given)) continue;
    const near = keys.find((key) => plain(key as string) === plain(given));
    throw new Error(
      `There is no setting "${given}". ${near ? `Use "${near}".` : `There are: ${keys.sort().join(', ')}.`}`,
    );
  }
  return new Map(Object.entries(content));
}

async function fromVariable({ shape }: Option, text: string): Promise<unknown> {
  if (shape === 'section') return parseYaml(text);
  return shape === 'list' ? text.split(/[\s,]+/).filter(Boolean) : text;
}

function variableText(environment: Environment, variable: string): string | undefined {
  const text = environment[variable];
  // Kubernetes sets TWIN_PORT=tcp://… in every pod beside a Service named twin.
  return text === '' || text?.startsWith('tcp://') ? undefined : text;
}

/** A flag wins over a variable, a variable over the file, and the file over the default. */
export async function valuesOf<Of extends Options>(
  options: Of,
  flags: ReadonlyMap<string, unknown>,
  configPath: string | undefined,
  environment: Environment,
): Promise<Values<Of>> {
  const path = configPath ?? variableText(environment, 'TWIN_CONFIG');
  const file = path === undefined ? undefined : await blaming(path, () => readFile(path));

  function settle(name: string, option: Option): Promise<unknown> {
    const { key } = option;
    if (flags.has(name) || key === undefined)
      return blaming(longFlag(option.flags ?? name), () => option.read(flags.get(name)));
    const text = variableText(environment, variableOf(key));
    if (text !== undefined) return blaming(variableOf(key), async () => option.read(await fromVariable(option, text)));
    return blaming(`${path}: ${key}`, () => option.read(file?.get(key) ?? undefined));
  }

  const values: Record<string, unknown> = {};
  for (const [name, option] of Object.entries(options)) values[name] = await settle(name, option);
  return values as Values<Of>;
}
