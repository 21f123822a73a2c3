import { InputError, parseTime } from '../../kube/index.js';
import { StatusError } from './protocol.js';

export type AddressedMoment = { readonly time: number } | { readonly sequence: number };

/** `/kube/CLUSTER[/at/MOMENT[/speed/N]]`, and what is asked of the API server that stands there. */
export interface Address {
  /** All before `path`. */
  readonly base: string;
  readonly cluster: string;
  readonly at?: AddressedMoment;
  readonly speed?: number;
  readonly path: readonly string[];
  readonly query: URLSearchParams;
}

/** A cluster's name may hold slashes, as those of EKS do, and client-go sends them unescaped. */
const PARTS =
  /^(\/kube\/(.+?)(?:\/at\/([^/]+)(?:\/speed\/([^/]+))?)?)(\/(?:api\/v1|apis|kinds|openapi)(?:\/.*)?|\/(?:api|version|healthz|livez|readyz)?\/?)?$/s;
const HIGHEST_SPEED = 100_000;

export function basePathOf(cluster: string, at?: string | number, speed?: number): string {
  return `/kube/${encodeURIComponent(cluster)}${at === undefined ? '' : `/at/${at}`}${speed ? `/speed/${speed}` : ''}`;
}

function momentOf(text: string): AddressedMoment {
  return /^\d{1,15}$/.test(text) ? { sequence: Number(text) } : { time: parseTime(text) };
}

function speedOf(text: string): number {
  if (Number(text) > 0 && Number(text) <= HIGHEST_SPEED) return Number(text);
  throw new InputError(`The speed must be a number above 0 and up to ${HIGHEST_SPEED}.`);
}

export function addressOf(url: string): Address {
  const [, pathname = '', search] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  try {
    const [, base = '', cluster, at, speed, path = ''] = PARTS.exec(decodeURIComponent(pathname)) ?? [];
    if (!cluster) throw new InputError('The Kubernetes API is at /kube/CLUSTER and /kube/CLUSTER/at/MOMENT.');
    return {
      base,
      cluster,
      at: at === undefined ? undefined : momentOf(at),
      speed: speed === undefined ? undefined : speedOf(speed),
      path: path.split('/').filter(Boolean),
      query: new URLSearchParams(search),
    };
  } catch (error) {
    throw new StatusError('BadRequest', (error as Error).message);
  }
}

export function isSet(query: URLSearchParams, flag: string): boolean {
  return !/^(0|false)$/i.test(query.get(flag) ?? 'false');
}

/** 0 when it is absent. */
export function wholeNumberIn(query: URLSearchParams, name: string): number {
  const text = query.get(name) ?? '';
  if (/^\d{0,15}$/.test(text)) return Number(text);
  throw new StatusError('BadRequest', `"${name}" must be a whole number.`);
}
