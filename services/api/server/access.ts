import { hash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isLoopback } from './loopback.js';

export interface AccessRules {
  /** The address that the server listens on. */
  readonly host: string;
  /** Host names under which a proxy presents the twin. */
  readonly allowedHosts: readonly string[];
}

const ALLOW_IT = 'If a proxy presents the twin under that name, pass it with --allow-host.';

function urlOf(address: string): URL | undefined {
  return URL.canParse(address) ? new URL(address) : undefined;
}

/**
 * A web page can point a name of its own at 127.0.0.1, and would then be the twin's own origin: only the Host header
 * gives it away. On other addresses the token, or the proxy in front, is the guard.
 */
function isForeignHost({ host, allowedHosts }: AccessRules, asked: URL | undefined): boolean {
  if (!isLoopback(host)) return false;
  return !asked || !(isLoopback(asked.hostname) || allowedHosts.includes(asked.hostname));
}

function isForeignOrigin({ allowedHosts }: AccessRules, headers: IncomingHttpHeaders): boolean {
  // A browser sets this itself, and it stays true where a proxy rewrites Host.
  if (headers.origin === undefined || headers['sec-fetch-site'] === 'same-origin') return false;
  const origin = urlOf(headers.origin);
  if (!origin?.host) return true;
  return origin.host !== urlOf(`${origin.protocol}//${headers.host}`)?.host && !allowedHosts.includes(origin.hostname);
}

/** Why the request is refused whatever it asks for, if it is. */
export function objectionTo(rules: AccessRules, headers: IncomingHttpHeaders): string | undefined {
  if (isForeignHost(rules, urlOf(`http://${headers.host ?? ''}`))) return `The Host header is foreign. ${ALLOW_IT}`;
  if (isForeignOrigin(rules, headers)) return `The Origin header is foreign. ${ALLOW_IT}`;
  // An image or a script on another site sends no Origin. It could not read an answer, but could make the twin work.
  const isEmbedded = headers['sec-fetch-site'] === 'cross-site' && headers['sec-fetch-mode'] !== 'navigate';
  return isEmbedded ? 'The request comes from a page on another site.' : undefined;
}

export function bearerIn({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}

export function isSameSecret(offered: string, secret: string): boolean {
  // Digests have one length, so the comparison tells nothing of the secret's.
  return timingSafeEqual(hash('sha256', offered, 'buffer'), hash('sha256', secret, 'buffer'));
}

export function isAuthorized({ token }: { readonly token?: string }, headers: IncomingHttpHeaders): boolean {
  return token === undefined || isSameSecret(bearerIn(headers) ?? '', token);
}
