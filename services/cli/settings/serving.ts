import { DAY_MS } from '../../kube/index.js';
import { type Option, option, repeated, setting, toggle } from '../option.js';
import { duration, fileText, httpUrl, integer, text } from '../parsers.js';
import { LOG_LEVEL, TOKEN, TOKEN_FILE } from './core.js';

const LONGEST_TIMEOUT_MS = DAY_MS;

function hostName(given: string): string {
  const address = given.includes('://') ? given : `http://${given}`;
  if (!URL.canParse(address) || given.includes('*')) throw new Error('Expected a host name, such as twin.example.com.');
  return new URL(address).hostname;
}

function timeout(given: string): number {
  const timeoutMs = duration(given);
  if (timeoutMs === 0 || timeoutMs > LONGEST_TIMEOUT_MS) throw new Error('Expected more than 0, and at most 1d.');
  return timeoutMs;
}

export const PORT: Option<number> = setting(
  option('--port <number>', 'the port; 0 takes any free one', integer(0, 65_535), '4000'),
);

/** Where a process listens, and who may ask it. */
export const LISTENING_OPTIONS = {
  host: setting(
    option('--host <address>', 'the address; any but loopback needs a token or --no-auth', text, '127.0.0.1'),
  ),
  port: PORT,
  token: TOKEN,
  tokenFile: TOKEN_FILE,
  auth: setting(toggle('--no-auth', 'ask for no token on any address: for use behind a proxy that checks access')),
  allowHost: setting(repeated('--allow-host <name>', 'a host name under which a proxy presents the twin', hostName)),
  tlsCert: setting(option('--tls-cert <file>', 'serve HTTPS with this PEM certificate', fileText)),
  tlsKey: setting(option('--tls-key <file>', 'its PEM key', fileText)),
  logLevel: LOG_LEVEL,
} as const;

export const QUERY_OPTIONS = {
  queryTimeout: setting(option('--query-timeout <duration>', 'stop a query that takes longer', timeout, '30s')),
  queryThreads: setting(option('--query-threads <count>', 'the most threads that answer queries', integer(2, 64), '3')),
  maxSubscriptions: setting(option('--max-subscriptions <count>', 'the most open subscriptions', integer(0), '100')),
} as const;

export const WATCH: Option<boolean> = setting(
  toggle('--no-watch', 'serve what the data folder holds, and reach no cluster'),
);

export const FOLLOW: Option<string[]> = setting(
  repeated('--follow <cluster>', 'with --kafka: follow only this cluster, not all', text),
);

export const EXTERNAL_URL: Option<string | undefined> = setting(
  option(
    '--external-url <url>',
    'where people reach the console, for the links in alerts; its host is allowed',
    httpUrl,
  ),
);
