import type { Agent } from 'node:http';
import { BlockList, isIP } from 'node:net';
import { type Fields, InputError, textOf } from '../../../kube/index.js';

const PROTOCOLS = ['http:', 'https:', 'socks5:', 'socks5h:'];
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const HOST_AND_PORT = /^(\[.*\]|[^:]*):(\d+)$/;

export function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK_HOST.test(hostname);
}

/** An IPv6 address comes without its brackets. */
export function bareHost(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

/** The proxy that kubectl would take to this server: the kubeconfig's, or else the environment's. */
export function proxyFor(server: URL, cluster: Fields, env: NodeJS.ProcessEnv): string | undefined {
  const own = textOf(cluster['proxy-url']);
  if (own !== undefined) return checked(own, 'proxy-url');
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = env[variable] || env[variable.toLowerCase()];
  const exceptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  if (!address || isLoopback(server) || exceptions.some((entry) => exempts(entry.trim(), server))) return undefined;
  return checked(address.includes('://') ? address : `http://${address}`, variable);
}

function checked(address: string, source: string): string {
  if (PROTOCOLS.includes(URL.parse(address)?.protocol ?? '')) return address;
  // The address may hold a password.
  throw new InputError(`${source} must be an http://, https:// or socks5:// address, such as http://HOST:3128.`);
}

/** One entry of NO_PROXY, as Go reads it (x/net/http/httpproxy). npm's readers know no address ranges. */
function exempts(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const [, pattern = entry, port] = HOST_AND_PORT.exec(entry) ?? [];
  const serverPort = server.port || (server.protocol === 'https:' ? '443' : '80');
  if (pattern === '' || (port !== undefined && port !== serverPort)) return false;
  const host = bareHost(server.hostname);
  if (isIP(host)) return isInRange(host, bareHost(pattern));
  const domain = pattern.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

function isInRange(address: string, range: string): boolean {
  const [family, allBits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [network = '', bits = String(allBits)] = range.split('/');
  if (isIP(network) !== isIP(address) || !/^\d+$/.test(bits) || Number(bits) > allBits) return false;
  const members = new BlockList();
  members.addSubnet(network, Number(bits), family);
  return members.check(address, family);
}

/** For one request, whose signal also ends a connection that the proxy has left unanswered. */
export async function agentThrough(proxy: string, server: URL, signal: AbortSignal): Promise<Agent> {
  if (proxy.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // With the `h` the proxy gets the name, as from kubectl: it may be the only one that can resolve it.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'));
  }
  return server.protocol === 'https:'
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { signal })
    : new (await import('http-proxy-agent')).HttpProxyAgent(proxy, { signal });
}
