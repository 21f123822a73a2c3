import { clustersInFolder } from '../api/index.js';
import { Client, type Transport } from './client/client.js';
import { UsageError } from './exit.js';
import { type Option, option, type Values } from './option.js';
import { OUTPUT, warn } from './output.js';
import { type Moment, moment, selector, text } from './parsers.js';
import { KUBE_TOKEN } from './settings/access.js';
import { CLUSTER, DATA, SERVER, SERVER_CA, TOKEN, TOKEN_FILE } from './settings/core.js';
import { type SIMULATION_OPTIONS, simulationSettingsOf } from './settings/simulation.js';
import { THRESHOLDS } from './settings/thresholds.js';

export const AT: Option<Moment | undefined> = option(
  '--at <moment>',
  'an RFC 3339 time, a time of day such as 16:13, a while ago such as 10m, or a sequence; else the newest',
  moment,
);
export const SINCE: Option<Moment | undefined> = option(
  '--since <moment>',
  'from this moment on, spelt as --at',
  moment,
);
export const NAMESPACE: Option<string | undefined> = option('-n, --namespace <name>', 'only this namespace', text);
export const SELECTOR: Option<string | undefined> = option(
  '-l, --selector <selector>',
  'only these labels, as app=web',
  selector,
);

/** Which twin to ask, and about which cluster. */
export const SOURCE_OPTIONS = {
  data: DATA,
  server: SERVER,
  serverCa: SERVER_CA,
  token: TOKEN,
  tokenFile: TOKEN_FILE,
  kubeToken: KUBE_TOKEN,
  cluster: CLUSTER,
} as const;

/** What every reading command takes. */
export const READING_OPTIONS = { ...SOURCE_OPTIONS, at: AT, output: OUTPUT } as const;

/** For a command that can also answer straight from files. */
export const FILE_OPTIONS = { thresholds: THRESHOLDS } as const;

interface Reading {
  readonly options: Values<typeof SOURCE_OPTIONS> &
    Partial<Values<{ at: typeof AT } & typeof FILE_OPTIONS & typeof SIMULATION_OPTIONS>>;
  readonly flags: readonly { readonly name: string }[];
}

function warnOfOldHistory(cluster: string): void {
  warn(
    `another version made the history of "${cluster}", so each command reads the whole log. "twin rebuild" ends that.`,
  );
}

async function transportFor(
  { options, flags }: Reading,
  files: readonly string[],
): Promise<[Transport, isRemote: boolean]> {
  const named = new Set(flags.flatMap(({ name }) => (name === 'data' || name === 'server' ? `--${name}` : [])));
  if (files.length > 0) named.add('files');
  if (named.size > 1) throw new UsageError(`Give one source of answers, not ${[...named].join(' and ')}.`);
  if (options.server && (named.size === 0 || named.has('--server'))) {
    const { remoteTransport } = await import('./client/remote.js');
    const token = await (await import('./client/token.js')).tokenFor(options.server, options);
    return [remoteTransport({ url: options.server, token, authorityPem: options.serverCa }), true];
  }
  const { localTransport } = await import('./client/local.js');
  const clusters =
    files.length > 0
      ? await (await import('./client/files.js')).clustersInFiles(files, options)
      : await clustersInFolder(options.data, warnOfOldHistory);
  const simulation = simulationSettingsOf(options as Values<typeof SIMULATION_OPTIONS>);
  return [await localTransport(clusters, { simulation }), false];
}

/** Runs `work` against the twin that the options name: a server, a data folder, or `files` imported into memory. */
export async function withTwin<Result>(
  invocation: Reading,
  work: (twin: Client) => Promise<Result>,
  files: readonly string[] = [],
): Promise<Result> {
  const [transport, isRemote] = await transportFor(invocation, files);
  const { cluster, at } = invocation.options;
  const twin = new Client(transport, { cluster, at }, isRemote);
  try {
    return await work(twin);
  } finally {
    for (const spot of twin.blindSpots) warn(spot);
    transport.close();
  }
}
