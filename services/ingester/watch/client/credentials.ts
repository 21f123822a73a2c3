import { readFile } from 'node:fs/promises';
import type { OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import { isFields, textOf, textsOf } from '../../../kube/index.js';
import { type ClusterAccess, reloadAccess } from './access.js';
import { type PluginCredential, runExecPlugin } from './exec-plugin.js';

interface Loaded {
  readonly access: ClusterAccess;
  readonly config: KubeConfig;
  readonly plugin?: PluginCredential;
}

export interface Signed {
  readonly options: RequestOptions & { headers: OutgoingHttpHeaders };
  /** Tells that the API server refused these credentials, so that the next request gets them anew. */
  refused(): void;
}

const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/**
 * client-node sets up TLS, proxies and auth providers. Token files and exec plugins are handled here, because it
 * reads the former once, and runs the latter without a time limit and not again after a refusal.
 */
export class Credentials {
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
    const { access, config, plugin } = await loading;
    const headers: OutgoingHttpHeaders = {};
    const options = { headers, cert: plugin?.cert, key: plugin?.key };
    await config.applyToHTTPSOptions(options);
    const tokenFile = textOf(access.user.tokenFile);
    const token = tokenFile === undefined ? plugin?.token : await readFile(tokenFile, 'utf8');
    if (token !== undefined) headers.Authorization = `Bearer ${token.trim()}`;
    const groups = textsOf(access.user['as-groups']);
    if (groups.length > 0) headers['Impersonate-Group'] = [...groups];
    return { options, refused: (): void => this.forget(loading) };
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
    const { protocol, hostname } = new URL(latest.server);
    const wouldTravelInClear = protocol === 'http:' && !LOOPBACK_HOST.test(hostname);
    const access = wouldTravelInClear ? { ...latest, user: {} } : latest;
    const hasPlugin = isFields(access.user.exec);
    const plugin = hasPlugin ? await runExecPlugin(access, this.pluginTimeoutMs, this.signal) : undefined;
    return { access, config: await kubeConfigOf(access), plugin };
  }
}

async function kubeConfigOf({ name, server, cluster, user }: ClusterAccess): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name,
      server,
      caFile: textOf(cluster['certificate-authority']),
      caData: textOf(cluster['certificate-authority-data']),
      // Without this flag it refuses plain HTTP, which is what `kubectl proxy` speaks.
      skipTLSVerify: cluster['insecure-skip-tls-verify'] === true || server.startsWith('http:'),
      tlsServerName: textOf(cluster['tls-server-name']),
      proxyUrl: textOf(cluster['proxy-url']),
    },
    {
      name,
      certFile: textOf(user['client-certificate']),
      certData: textOf(user['client-certificate-data']),
      keyFile: textOf(user['client-key']),
      keyData: textOf(user['client-key-data']),
      token: textOf(user.token)?.trim(),
      username: textOf(user.username),
      password: textOf(user.password),
      impersonateUser: textOf(user.as),
      authProvider: user['auth-provider'],
    },
  );
  return config;
}
