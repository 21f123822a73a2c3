import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import {
  type ConnectionOptions,
  checkServerIdentity,
  createSecureContext,
  rootCertificates,
  type SecureContext,
} from 'node:tls';
import { type Fields, messageOf, textOf } from '../../../kube/index.js';
import type { ClusterAccess } from './access.js';
import type { PluginCredential } from './exec-plugin.js';
import { bareHost } from './proxy.js';

/** Where Go looks on Debian and Alpine, and on Red Hat. Node by itself knows only the authorities that it ships. */
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt'];

/** The files are read for each request, since they rotate. One context serves all connections while they stay the same. */
export class TlsSettings {
  private last?: { readonly pems: string; readonly context: Promise<SecureContext> };

  async optionsFor({ server, cluster, user }: ClusterAccess, plugin?: PluginCredential): Promise<ConnectionOptions> {
    const { protocol, hostname } = new URL(server);
    if (protocol !== 'https:') return {};
    const ca = await pemOf(cluster, 'certificate-authority');
    const cert = plugin?.cert ?? (await pemOf(user, 'client-certificate'));
    const key = plugin?.key ?? (await pemOf(user, 'client-key'));
    const pems = [ca, cert, key].join();
    if (this.last?.pems !== pems) this.last = { pems, context: contextOf(ca, cert, key) };
    const name = textOf(cluster['tls-server-name']) ?? bareHost(hostname);
    return {
      secureContext: await this.last.context,
      rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
      servername: isIP(name) ? '' : name,
      // Through a proxy, Node would hold an address's certificate against the proxy's name.
      checkServerIdentity: (_host, certificate): Error | undefined => checkServerIdentity(name, certificate),
    };
  }
}

async function pemOf(entry: Fields, field: string): Promise<string | undefined> {
  const data = textOf(entry[`${field}-data`]);
  if (data !== undefined) return Buffer.from(data, 'base64').toString();
  const file = textOf(entry[field]);
  if (file === undefined) return undefined;
  return readFile(file, 'utf8').catch((error: unknown) => {
    throw new Error(`cannot read the ${field}: ${messageOf(error)}`);
  });
}

async function contextOf(ca?: string, cert?: string, key?: string): Promise<SecureContext> {
  const authorities = ca ?? (await systemAuthorities());
  try {
    // Go trusts any certificate in a CA file. Rancher and RKE2 hand out an intermediate.
    return createSecureContext({ ca: authorities, cert, key, allowPartialTrustChain: true });
  } catch (error) {
    throw new Error(`the client certificate or its key cannot be used: ${messageOf(error)}`);
  }
}

async function systemAuthorities(): Promise<string[]> {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = process.env;
  const files = [...(SSL_CERT_FILE ? [SSL_CERT_FILE] : SYSTEM_BUNDLES), NODE_EXTRA_CA_CERTS ?? []].flat();
  const bundles = await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => [])));
  return [...rootCertificates, ...bundles.flat()];
}
