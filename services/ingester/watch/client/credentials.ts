import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders } from 'node:http';
import type { ConnectionOptions } from 'node:tls';
import { type Fields, fieldsOf, isFields, textOf, textsOf } from '../../../kube/index.js';
import { type ClusterAccess, reloadAccess } from './access.js';
import { type PluginCredential, runExecPlugin } from './exec-plugin.js';
import { isLoopback } from './proxy.js';
import { TlsSettings } from './tls.js';

type AuthProvider = (request: { headers: OutgoingHttpHeaders }) => Promise<void>;

interface Loaded {
  readonly access: ClusterAccess;
  readonly plugin?: PluginCredential;
  readonly provider?: AuthProvider;
}

export interface Signed {
  readonly headers: OutgoingHttpHeaders;
  readonly tls: ConnectionOptions;
  readonly proxy?: string;
  /** Tells that the API server refused these credentials, so that the next request gets them anew. */
  refused(): void;
}

/** As in client-go, a user that has one of these does not run its plugin. */
const OWN_CREDENTIALS = ['token', 'tokenFile', 'username', 'client-certificate', 'client-certificate-data'];

/**
 * What a request needs to be let in. client-node is not used for this: it reads a token file once, runs a plugin
 * without a time limit and not again after a refusal, and builds a TLS context for every connection.
 */
export class Credentials {
  private readonly tls: TlsSettings = new TlsSettings();
  private loading?: Promise<Loaded>;
  private hasLoaded = false;

  constructor(
    private readonly access: ClusterAccess,
    private readonly pluginTimeoutMs: number,
    private readonly signal: AbortSignal,
  ) {}

  async sign(): Promise<Signed> {
    let loading = this.current();
    if (((await loading).plugin?.expiresAtMs ?? Infinity) <= Date.now()) {
      this.forget(loading);
      loading = this.current();
    }
    const { access, plugin, provider } = await loading;
    const headers = impersonationOf(access.user);
    await provider?.({ headers });
    const authorization = await authorizationOf(access.user, plugin);
    if (authorization !== undefined) headers.Authorization = authorization;
    const tls = await this.tls.optionsFor(access, plugin);
    return { headers, tls, proxy: access.proxy, refused: (): void => this.forget(loading) };
  }

  /** Requests that come together share one run of the plugin. */
  private current(): Promise<Loaded> {
    if (this.loading) return this.loading;
    const loading = this.load();
    this.loading = loading;
    loading.catch(() => this.forget(loading));
    return loading;
  }

  private forget(loading: Promise<Loaded>): void {
    if (this.loading === loading) this.loading = undefined;
  }

  private async load(): Promise<Loaded> {
    const latest = this.hasLoaded ? await reloadAccess(this.access).catch(() => this.access) : this.access;
    this.hasLoaded = true;
    const server = new URL(latest.server);
    const wouldTravelInClear = server.protocol === 'http:' && (!isLoopback(server) || latest.proxy !== undefined);
    const access: ClusterAccess = wouldTravelInClear ? { ...latest, user: {} } : latest;
    const { user } = access;
    if (isFields(user['auth-provider'])) return { access, provider: await authProviderOf(user['auth-provider']) };
    if (!isFields(user.exec) || OWN_CREDENTIALS.some((field) => textOf(user[field]))) return { access };
    return { access, plugin: await runExecPlugin(access, this.pluginTimeoutMs, this.signal) };
  }
}

async function authorizationOf(user: Fields, plugin?: PluginCredential): Promise<string | undefined> {
  const tokenFile = textOf(user.tokenFile);
  const token = tokenFile === undefined ? (textOf(user.token) ?? plugin?.token) : await readFile(tokenFile, 'utf8');
  if (token !== undefined) return `Bearer ${token.trim()}`;
  const username = textOf(user.username);
  return username && `Basic ${Buffer.from(`${username}:${user.password ?? ''}`).toString('base64')}`;
}

function impersonationOf(user: Fields): OutgoingHttpHeaders {
  const extras = Object.entries(fieldsOf(user['as-user-extra']));
  const claims: [string, unknown][] = [
    ['User', [user.as]],
    ['Uid', [user['as-uid']]],
    ['Group', user['as-groups']],
    ...extras.map(([key, values]): [string, unknown] => [`Extra-${encodeURIComponent(key)}`, values]),
  ];
  const headers: OutgoingHttpHeaders = {};
  for (const [name, claimed] of claims) {
    // Node writes a header as Latin-1, and the API server reads it as UTF-8.
    const values = textsOf(claimed).map((value) => Buffer.from(value).toString('latin1'));
    if (values.length > 0) headers[`Impersonate-${name}`] = values;
  }
  return headers;
}

/** client-node refreshes an OIDC token. It takes seconds to load, so only a kubeconfig that needs it pays. */
async function authProviderOf(authProvider: Fields): Promise<AuthProvider> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  const cluster = { name: 'unused', server: 'https://unused.invalid', skipTLSVerify: false };
  config.loadFromClusterAndUser(cluster, { name: 'user', authProvider });
  return (request) => config.applyToHTTPSOptions(request);
}
