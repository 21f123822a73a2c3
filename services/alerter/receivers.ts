import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { decodeBuffer } from 'encoding-sniffer';
import { InputError } from '../kube/index.js';
import { alertmanagerChannel } from './channels/alertmanager.js';
import type { Channel } from './channels/channel.js';
import { slackChannel } from './channels/slack.js';
import { webhookChannel } from './channels/webhook.js';
import { DEFAULT_ROUTE, type Routed } from './route.js';
import { type AlertSettings, RECEIVER_TYPES, type ReceiverConfig, type ReceiverType } from './settings.js';

/** Its address and headers are secrets: messages name a receiver only by `name`. */
export interface Receiver extends Routed {
  readonly type: ReceiverType;
  readonly channel: Channel;
  readonly url: URL;
  headers(): Headers;
}

export interface ReceiverSurroundings {
  readonly dataDirectory: string;
  readonly consoleUrl: string;
}

export const GENERATED_SECRET_FILE = 'webhook-secret';
const SHORTEST_KEY_BYTES = 16;

/** The receivers of the file, then those of the flags: `webhook`, `webhook-2` and so on. */
export function receiverConfigsOf(settings: AlertSettings): (ReceiverConfig & Routed)[] {
  const signing = { secret: settings.webhookSecret, secretFile: settings.webhookSecretFile };
  const flagged = RECEIVER_TYPES.flatMap((type) =>
    (settings[type] ?? []).map(
      (url, index): ReceiverConfig => ({ name: index ? `${type}-${index + 1}` : type, type, url }),
    ),
  );
  const configs = [...(settings.alerts?.receivers ?? []), ...flagged];
  const repeated = configs.find(({ name }, index) => configs.findIndex((other) => other.name === name) < index);
  if (repeated)
    throw new InputError(
      `Two alert receivers are named "${repeated.name}". Rename one: a receiver given by a flag is named after the flag.`,
    );
  return configs.map((config) => ({
    ...(config.type === 'webhook' && !config.secret && !config.secretFile && signing),
    ...config,
    routes: config.routes ?? [DEFAULT_ROUTE],
  }));
}

function refusal({ name }: ReceiverConfig, problem: string): InputError {
  return new InputError(`Alert receiver "${name}": ${problem}.`);
}

function readSetting(config: ReceiverConfig, setting: string, path: string): string {
  try {
    return decodeBuffer(readFileSync(path), { defaultEncoding: 'utf-8', maxBytes: 3 }).trim();
  } catch (error) {
    // The path is left out, in case the secret itself was given in its place.
    throw refusal(config, `cannot read its ${setting} (${(error as NodeJS.ErrnoException).code})`);
  }
}

function addressOf(config: ReceiverConfig): URL {
  const text = config.urlFile ? readSetting(config, 'urlFile', config.urlFile) : (config.url ?? '');
  // The parser would drop line breaks, and so join two lines into one wrong address.
  const url = URL.canParse(text) && !/\s/.test(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw refusal(config, 'its address must be one URL, which starts with http:// or https://');
}

/** Where the twin keeps the secret that it makes for a webhook that has none. Undefined for any other receiver. */
export function generatedSecretPath(
  { type, secret, secretFile }: ReceiverConfig,
  dataDirectory: string,
): string | undefined {
  return type === 'webhook' && !secret && !secretFile ? join(dataDirectory, GENERATED_SECRET_FILE) : undefined;
}

function generateSecret(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `whsec_${randomBytes(32).toString('base64')}\n`, { mode: 0o600, flush: true });
}

/** A file may hold several secrets, one a line, while they are being rotated. */
function signingKeysOf(config: ReceiverConfig, dataDirectory: string): Buffer[] {
  const generated = generatedSecretPath(config, dataDirectory);
  if (generated && !existsSync(generated)) generateSecret(generated);
  const path = config.secretFile ?? generated;
  const text = path ? readSetting(config, 'secretFile', path) : (config.secret ?? '');
  return text
    .trim()
    .split(/\s+/)
    .map((secret) => {
      const key = Buffer.from(/^(?:whsec_)?([A-Za-z0-9+/]+={0,2})$/.exec(secret)?.[1] ?? '', 'base64');
      if (key.length >= SHORTEST_KEY_BYTES) return key;
      throw refusal(
        config,
        `its secret must be whsec_ and at least ${SHORTEST_KEY_BYTES} bytes in base64. \`echo "whsec_$(openssl rand -base64 32)"\` makes one`,
      );
    });
}

/** Made for each request, so that a token can be rotated on disk. */
function headersOf(config: ReceiverConfig, { username, password }: URL): Headers {
  const token = config.tokenFile && readSetting(config, 'tokenFile', config.tokenFile);
  try {
    const headers = new Headers(config.headers);
    if (token) headers.set('authorization', `Bearer ${token}`);
    else if (username || password)
      headers.set(
        'authorization',
        `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString('base64')}`,
      );
    return headers;
  } catch {
    throw refusal(config, 'a header or the token holds a character that HTTP does not allow');
  }
}

function channelOf(config: ReceiverConfig, { dataDirectory, consoleUrl }: ReceiverSurroundings): Channel {
  switch (config.type) {
    case 'alertmanager':
      return alertmanagerChannel(consoleUrl, config.labels);
    case 'webhook':
      return webhookChannel(consoleUrl, signingKeysOf(config, dataDirectory));
    case 'slack':
      return slackChannel(consoleUrl);
  }
}

/** Reads the files that the settings name, and throws an InputError for whatever would make every delivery fail. */
export function receiverOf(config: ReceiverConfig & Routed, surroundings: ReceiverSurroundings): Receiver {
  if (!URL.canParse(surroundings.consoleUrl) || !/^https?:/i.test(surroundings.consoleUrl))
    throw new InputError('--external-url must be a URL that starts with http:// or https://.');
  const { name, type, routes } = config;
  const address = addressOf(config);
  const url = Object.assign(new URL(address), { username: '', password: '' });
  if (type === 'alertmanager')
    url.pathname = `${url.pathname.replace(/\/?(api\/v2(\/alerts)?\/?)?$/, '')}/api/v2/alerts`;
  const headers = (): Headers => headersOf(config, address);
  headers();
  return { name, type, routes, url, headers, channel: channelOf(config, surroundings) };
}
