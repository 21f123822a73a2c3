import { hash, randomBytes } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import type { Caller, Grant, Right } from '../access/caller.js';
import type { ErrorCode } from '../question.js';
import { bearerIn, isSameSecret } from './access.js';

/** An entry of the setting `callers`. */
export interface NamedCaller {
  readonly name: string;
  /** Of its token, in hex. */
  readonly sha256?: string;
  /** As a sign-in proxy names them. */
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
  /** Absent for all. */
  readonly clusters?: readonly string[];
  readonly namespaces?: readonly string[];
}

export interface SignInProxy {
  readonly secret: string;
  readonly userHeader: string;
  readonly groupsHeader: string;
}

/** Someone whom a sign-in proxy vouches for. */
export interface User {
  readonly username: string;
  readonly groups: readonly string[];
}

/** Someone at the door. A long answer asks again and again, so it ends when the right does. */
export interface Visitor {
  /** Rejects with a `Refusal`. */
  caller(): Promise<Caller>;
  /** Finds these out, so that the next `caller` knows. False if it could not. */
  decide?(rights: readonly Right[]): Promise<boolean>;
}

export interface GateRules {
  /** It may read everything. */
  readonly token?: string;
  readonly callers?: readonly NamedCaller[];
  readonly proxy?: SignInProxy;
  /** Asks the watched clusters about a token or a user. */
  readonly reviewer?: (who: string | User) => Visitor;
}

export class Refusal extends Error {
  constructor(
    readonly code: Extract<ErrorCode, 'UNAUTHENTICATED' | 'FORBIDDEN' | 'BUSY'>,
    message: string,
    /** For the access log. */
    readonly callerName?: string,
  ) {
    super(message);
  }
}

export const PROXY_SECRET_HEADER = 'x-twin-proxy-secret';
const ALIAS_KEY = randomBytes(32).toString('hex');

/** Whether anyone is asked for credentials. */
function isGuarded({ token, callers, proxy, reviewer }: GateRules): boolean {
  return [token, callers, proxy, reviewer].some((rule) => rule !== undefined);
}

export function limitedCaller(name: string, grants: readonly Grant[]): Caller {
  return { name, grants, aliasKey: ALIAS_KEY };
}

export function unknownToken(): Refusal {
  return new Refusal('UNAUTHENTICATED', 'This twin needs its token, as "Authorization: Bearer TOKEN".');
}

/** The sum of what the entries allow. */
function callerOf(name: string, entries: readonly NamedCaller[]): Caller {
  if (entries.some(({ clusters, namespaces }) => !clusters && !namespaces)) return { name };
  const named = new Set(entries.flatMap(({ clusters = [] }) => clusters));
  const grants = [...named, undefined].flatMap((cluster): Grant[] => {
    const fitting = entries.filter(
      ({ clusters }) => !clusters || (cluster !== undefined && clusters.includes(cluster)),
    );
    if (fitting.length === 0) return [];
    if (fitting.some(({ namespaces }) => !namespaces)) return [{ cluster }];
    const names = new Set(fitting.flatMap(({ namespaces = [] }) => namespaces));
    return [{ cluster, namespaces: [...names].map((each) => ({ name: each })) }];
  });
  return limitedCaller(name, grants);
}

function settled(outcome: Caller | Refusal): Visitor {
  return { caller: () => (outcome instanceof Refusal ? Promise.reject(outcome) : Promise.resolve(outcome)) };
}

function userIn(headers: IncomingHttpHeaders, { secret, userHeader, groupsHeader }: SignInProxy): User | undefined {
  // Node reads a header as Latin-1, and proxies write UTF-8.
  const read = (name: string): string => Buffer.from(String(headers[name.toLowerCase()] ?? ''), 'latin1').toString();
  const username = read(userHeader).trim();
  if (!isSameSecret(read(PROXY_SECRET_HEADER), secret) || username === '') return undefined;
  return {
    username,
    groups: read(groupsHeader)
      .split(',')
      .flatMap((group) => group.trim() || []),
  };
}

function visitorBehindProxy({ callers = [], reviewer }: GateRules, user: User): Visitor {
  const { username } = user;
  const entries = callers.filter(
    ({ users, groups }) => users?.includes(username) || groups?.some((group) => user.groups.includes(group)),
  );
  if (entries.length > 0) return settled(callerOf(username, entries));
  const message = `No entry under "callers" names ${username} or a group of theirs.`;
  return reviewer?.(user) ?? settled(new Refusal('FORBIDDEN', message, username));
}

/** The twin's own tokens go first, so none of them is ever sent to a cluster. */
export function visitorAt(rules: GateRules, headers: IncomingHttpHeaders): Visitor {
  if (!isGuarded(rules)) return settled({});
  const user = rules.proxy && userIn(headers, rules.proxy);
  if (user) return visitorBehindProxy(rules, user);
  const offered = bearerIn(headers);
  if (offered === undefined) return settled(unknownToken());
  if (rules.token !== undefined && isSameSecret(offered, rules.token)) return settled({ name: 'token' });
  const digest = hash('sha256', offered);
  const entries = rules.callers?.filter(({ sha256 }) => sha256 === digest) ?? [];
  if (entries[0]) return settled(callerOf(entries[0].name, entries));
  return rules.reviewer?.(offered) ?? settled(unknownToken());
}
