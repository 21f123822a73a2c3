import { existsSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { type Fields, InputError, listOf, textOf } from '../../../kube/index.js';
import { type Kubeconfig, readKubeconfig } from './kubeconfig.js';
import { proxyFor } from './proxy.js';

/** How to reach one cluster. It is plain data, so it can pass to a thread. It holds credentials: never log it whole. */
export interface ClusterAccess {
  /** The context's name, or `in-cluster`. */
  readonly name: string;
  readonly server: string;
  /** The kubeconfig files that it came from. None for the service account. */
  readonly files: readonly string[];
  /** Never for the service account, whose API server is next door whatever the pod's environment says. */
  readonly proxy?: string;
  readonly cluster: Fields;
  readonly user: Fields;
}

export interface AccessOptions {
  readonly kubeconfig?: string;
  /** Default: the current context. */
  readonly contexts?: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  readonly serviceAccountFolder?: string;
}

export const NO_CREDENTIALS: string =
  'Found no cluster: there is no current context in $KUBECONFIG or ~/.kube/config, and no service account. ' +
  'Name one with --kubeconfig FILE or --context NAME.';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';
const MOST_CONTEXTS_LISTED = 10;
const TLS_FIELD = /^(certificate-authority|client-certificate|insecure-skip-tls-verify)/;

/** The clusters that kubectl would talk to. Empty when nothing was asked for and nothing is set up. Contacts nothing. */
export async function findClusters(options: AccessOptions = {}): Promise<ClusterAccess[]> {
  const { kubeconfig, contexts = [], env = process.env, serviceAccountFolder = SERVICE_ACCOUNT_FOLDER } = options;
  const files = kubeconfig === undefined ? defaultFiles(env) : [kubeconfig];
  const config = await readKubeconfig(files);
  if (contexts.length > 0) return [...new Set(contexts)].map((name) => accessTo(name, config, files, env));
  if (config.currentContext !== undefined) return [accessTo(config.currentContext, config, files, env)];
  if (kubeconfig === undefined) return serviceAccountAccess(env, serviceAccountFolder);
  throw new InputError(`${kubeconfig} has no current context: choose one with --context. ${choicesIn(config)}`);
}

/** The same context as the files have it now. Credentials meant for another server are not taken. */
export async function reloadAccess(access: ClusterAccess): Promise<ClusterAccess> {
  if (access.files.length === 0) return access;
  const fresh = accessTo(access.name, await readKubeconfig(access.files), access.files, {});
  return fresh.server === access.server ? { ...fresh, proxy: fresh.proxy ?? access.proxy } : access;
}

function defaultFiles(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME || env.USERPROFILE || homedir();
  const files = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(home, '.kube', 'config')];
  return files.filter((file) => existsSync(file));
}

function choicesIn({ contexts }: Kubeconfig): string {
  if (contexts.size === 0) return 'No contexts are defined.';
  return `Contexts: ${listOf([...contexts.keys()], MOST_CONTEXTS_LISTED)}.`;
}

function accessTo(name: string, config: Kubeconfig, files: readonly string[], env: NodeJS.ProcessEnv): ClusterAccess {
  const where = files.length > 0 ? listOf(files) : 'any kubeconfig';
  const context = config.contexts.get(name);
  if (!context) throw new InputError(`There is no context "${name}" in ${where}. ${choicesIn(config)}`);
  const entryOf = (member: 'cluster' | 'user', entries: Map<string, Fields>): Fields => {
    const wanted = textOf(context[member]);
    const entry = wanted === undefined ? {} : entries.get(wanted);
    if (entry) return entry;
    throw new InputError(`The context "${name}" names the ${member} "${wanted}", which is not in ${where}.`);
  };
  const cluster = entryOf('cluster', config.clusters);
  const user = entryOf('user', config.users);
  const url = serverOf(cluster, user);
  if (url?.protocol !== 'https:' && url?.protocol !== 'http:') {
    throw new InputError(`The cluster of context "${name}" in ${where} needs a server such as https://HOST:6443.`);
  }
  const server = url.origin + url.pathname.replace(/\/$/, '');
  return { name, server, files, proxy: proxyFor(url, cluster, env), cluster, user };
}

/** As in client-go's DefaultServerUrlFor, a bare HOST:PORT means HTTPS where anything of TLS is set. */
function serverOf(cluster: Fields, user: Fields): URL | null {
  const server = textOf(cluster.server) ?? '';
  if (server.includes('://')) return URL.parse(server);
  const hasTls = Object.entries({ ...cluster, ...user }).some(([field, value]) => value && TLS_FIELD.test(field));
  return URL.parse(`${hasTls ? 'https' : 'http'}://${server}`);
}

function serviceAccountAccess(env: NodeJS.ProcessEnv, folder: string): ClusterAccess[] {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return [];
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const cluster = { 'certificate-authority': join(folder, 'ca.crt') };
  return [{ name: 'in-cluster', server, files: [], cluster, user: { tokenFile } }];
}
