import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { InputError, messageOf } from '../../kube/index.js';
import type { Caller } from '../access/caller.js';
import { type KubernetesApi, StatusError } from '../kubernetes/protocol.js';
import { FAULT_MESSAGE } from '../question.js';
import { type AccessRules, objectionTo } from './access.js';
import { type GateRules, Refusal, visitorAt } from './gate.js';
import { sendKubernetes, serveKubernetes } from './kubernetes-route.js';
import { sendConsoleFile, sendGraphiql, wantsGraphiql } from './pages.js';
import { type Access, type Visit, visitOf } from './visit.js';

export interface HttpOptions extends AccessRules, GateRules {
  readonly port: number;
  /** PEM texts. */
  readonly tls?: { readonly cert: string; readonly key: string };
  readonly onFault: (error: unknown) => void;
  readonly onAccess?: (access: Access) => void;
}

export type Door = (request: IncomingMessage, response: ServerResponse) => unknown;

type ClusterDoor = (request: IncomingMessage, response: ServerResponse, visit: Visit) => unknown;

/** The routes that tell of clusters. */
export interface Doors {
  /** With it come the console and GraphiQL. */
  readonly graphql?: ClusterDoor;
  readonly kubernetes?: (visit: Visit) => KubernetesApi;
  readonly mcp?: ClusterDoor;
}

export interface Routes extends Doors {
  /** Why the twin is not ready. Empty when it is. */
  obstacles(): readonly string[];
  metrics(): Promise<string>;
  /** The names of those that the metrics tell of. */
  readonly clusters?: () => readonly string[];
  /** Everything under /audit/. It checks a token of its own. */
  readonly audit?: Door;
}

export interface HttpServer {
  readonly url: string;
  /** Lets the requests in flight finish, for a while. */
  close(): Promise<void>;
}

const REFUSALS = {
  UNAUTHENTICATED: [401, 'Unauthorized'],
  FORBIDDEN: [403, 'Forbidden'],
  BUSY: [503, 'ServiceUnavailable'],
} as const;
const DRAIN_MS = 5000;
const REQUEST_ARRIVAL_MS = 30_000;
/** Longer than the minute for which most proxies keep a connection, so that they never reuse a closing one. */
const KEEP_ALIVE_MS = 65_000;

function sendText(response: ServerResponse, status: number, text: string, type: string = 'text/plain'): void {
  response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(text);
}

/** In GraphQL's shape, so that any client shows the reason. */
function refuse(response: ServerResponse, status: number, code: string, message: string): void {
  sendText(response, status, JSON.stringify({ errors: [{ message, extensions: { code } }] }), 'application/json');
}

function doorAt(path: string, { graphql, kubernetes, mcp }: Doors): ClusterDoor | undefined {
  if (/^\/graphql\/?$/.test(path)) return graphql;
  if (/^\/mcp\/?$/.test(path)) return mcp;
  return kubernetes && isKubernetes(path)
    ? (request, response, visit): unknown => serveKubernetes(kubernetes(visit), request, response)
    : undefined;
}

function isKubernetes(path: string): boolean {
  return /^\/kube(\/|$)/.test(path);
}

function turnAway(path: string, response: ServerResponse, { code, message }: Refusal): unknown {
  const [status, reason] = REFUSALS[code];
  if (status === 401) response.setHeader('www-authenticate', 'Bearer');
  if (!isKubernetes(path)) return refuse(response, status, code, message);
  const hint = status === 401 ? ' kubectl sends it only over HTTPS.' : '';
  return sendKubernetes(response, new StatusError(reason, message + hint).toResponse());
}

/** Metrics, and why the twin is not ready, tell of every cluster and namespace. */
function seesAll({ grants }: Caller, { clusters }: Routes): boolean {
  const isWhole = (cluster: string): boolean =>
    grants?.some((each) => (each.cluster ?? cluster) === cluster && !each.namespaces) ?? true;
  return !grants || (grants.every(({ namespaces }) => !namespaces) && (clusters?.().every(isWhole) ?? false));
}

async function enter(
  options: HttpOptions,
  routes: Routes,
  path: string,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<unknown> {
  const door = doorAt(path, routes);
  const visit = visitOf(request, visitorAt(options, request.headers), path.split('/')[1] ?? '', options.onAccess);
  const asked = `${request.method} ${request.url}`;
  try {
    const caller = await visit.visitor.caller();
    if (door) return await door(request, response, visit);
    if (!seesAll(caller, routes))
      throw new Refusal('FORBIDDEN', '/metrics needs the right to read every cluster whole.', caller.name);
    visit.note({ caller: caller.name, asked, outcome: 'OK' });
    return sendText(response, 200, await routes.metrics(), 'text/plain; version=0.0.4');
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    visit.note({ caller: error.callerName, asked, outcome: error.code });
    return turnAway(path, response, error);
  }
}

async function sendReadiness(
  options: HttpOptions,
  routes: Routes,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const obstacles = routes.obstacles();
  if (obstacles.length === 0) return sendText(response, 200, 'ready\n');
  const maySeeWhy = await visitorAt(options, request.headers)
    .caller()
    .then(
      (caller) => seesAll(caller, routes),
      () => false,
    );
  sendText(response, 503, `${['not ready', ...(maySeeWhy ? obstacles : [])].join('\n')}\n`);
}

async function route(
  rules: HttpOptions,
  routes: Routes,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<unknown> {
  const { graphql } = routes;
  const [path = ''] = (request.url ?? '').split('?');
  const door = doorAt(path, routes);
  response.setHeader('x-content-type-options', 'nosniff');
  response.setHeader('referrer-policy', 'no-referrer');
  response.setHeader('cache-control', 'no-store');
  const objection = objectionTo(rules, request.headers);
  if (objection) return refuse(response, 403, 'FORBIDDEN', objection);
  if (path.startsWith('/audit/'))
    return routes.audit ? routes.audit(request, response) : sendText(response, 404, 'Not found.\n');
  if (!door && request.method !== 'GET' && request.method !== 'HEAD')
    return refuse(response.setHeader('allow', 'GET, HEAD'), 405, 'BAD_REQUEST', 'GraphQL is at /graphql.');

  // Probes and pages hold nothing of a cluster, so they need no token.
  if (path === '/healthz') return sendText(response, 200, 'ok\n');
  if (path === '/readyz') return sendReadiness(rules, routes, request, response);
  if (door && door === graphql && wantsGraphiql(request)) return sendGraphiql(response);
  if (!door && path !== '/metrics')
    return (graphql && (await sendConsoleFile(path, response))) || sendText(response, 404, 'Not found.\n');
  return enter(rules, routes, path, request, response);
}

async function serverFor({ tls }: HttpOptions, listener: RequestListener): Promise<Server> {
  const timing = { requestTimeout: REQUEST_ARRIVAL_MS, keepAliveTimeout: KEEP_ALIVE_MS };
  if (!tls) return createServer(timing, listener);
  try {
    return (await import('node:https')).createServer({ ...timing, ...tls }, listener);
  } catch (error) {
    throw new InputError(`--tls-cert and --tls-key are not a PEM certificate and its key: ${messageOf(error)}.`);
  }
}

function listeningError(error: NodeJS.ErrnoException, { host, port }: HttpOptions): InputError {
  return new InputError(
    error.code === 'EADDRINUSE'
      ? `Port ${port} on ${host} is in use. Choose another with --port, or any free one with --port 0.`
      : `Cannot listen on ${host}, port ${port}: ${error.message}.`,
  );
}

export async function listen(options: HttpOptions, routes: Routes): Promise<HttpServer> {
  const server = await serverFor(options, (request, response) => {
    response.on('close', () => server.listening || server.closeIdleConnections());
    route(options, routes, request, response).catch((error) => {
      options.onFault(error);
      if (response.headersSent) response.destroy();
      else refuse(response, 500, 'INTERNAL', FAULT_MESSAGE);
    });
  });
  await once(server.listen(options.port, options.host), 'listening').catch((error) => {
    throw listeningError(error, options);
  });
  const { port } = server.address() as AddressInfo;
  const host = isIPv6(options.host) ? `[${options.host}]` : options.host;
  return {
    url: `${options.tls ? 'https' : 'http'}://${host}:${port}`,
    async close(): Promise<void> {
      const impatience = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), 'close');
      clearTimeout(impatience);
    },
  };
}
