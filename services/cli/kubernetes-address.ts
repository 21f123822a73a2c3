import { basePathOf } from '../api/index.js';
import type { Client } from './client/client.js';
import { type Remote, urlUnder } from './client/remote.js';
import { UsageError } from './exit.js';
import { PositionDocument } from './generated/operations.js';
import { type Option, option } from './option.js';
import { type Moment, number } from './parsers.js';

export const SPEED: Option<number | undefined> = option(
  '--speed <factor>',
  'replay from --at on, this many times faster than it happened',
  number(0.01, 100_000),
);

/** A cluster at a moment, under a twin's Kubernetes API. */
export interface KubernetesAddress {
  readonly cluster: string;
  readonly basePath: string;
  /** Of the last record that it shows at first. */
  readonly time: string;
  /** It names the moment, so that a prompt or k9s shows that this is not the cluster itself. */
  readonly contextName: string;
}

/** Asks the twin, so that a wrong cluster or moment fails here, and not inside kubectl. */
export async function kubernetesAddressOf(
  twin: Client,
  { at, speed }: { readonly at?: Moment; readonly speed?: number },
): Promise<KubernetesAddress> {
  if (speed && !at) throw new UsageError('--speed needs --at, the moment to replay from.');
  const { name, time } = (await twin.query(PositionDocument)).cluster;
  const moment = at && ('time' in at ? at.time : at.sequence);
  return {
    cluster: name,
    time,
    basePath: basePathOf(name, moment, speed),
    contextName: `twin-${name}${at ? `@${moment}` : ''}`,
  };
}

export async function kubeconfigOf(
  { basePath, contextName: name }: KubernetesAddress,
  { url, token, authorityPem }: Remote,
  namespace?: string,
): Promise<string> {
  const authority = authorityPem && Buffer.from(authorityPem).toString('base64');
  // Node's client refuses plain HTTP without this. There is no certificate for it to skip.
  const isPlain = url.startsWith('http:');
  const trust = isPlain ? { 'insecure-skip-tls-verify': true } : { 'certificate-authority-data': authority };
  return (await import('yaml')).stringify(
    {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': name,
      contexts: [{ name, context: { cluster: name, user: name, namespace } }],
      clusters: [{ name, cluster: { server: urlUnder(url, basePath).href, ...trust } }],
      // Without any credential, kubectl asks for a password over HTTPS.
      users: [{ name, user: { token: token ?? 'none' } }],
    },
    { lineWidth: 0 },
  );
}
