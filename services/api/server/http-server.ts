import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { InputError, messageOf } from '../../kube/index.js';
import { type KubernetesApi, StatusError } from '../kubernetes/protocol.js';
import { FAULT_MESSAGE } from '../question.js';
import { type AccessRules, isAuthorized, objectionTo } from './access.js';
import { sendKubernetes, serveKubernetes } from './kubernetes-route.js';
import { sendConsoleFile, sendGraphiql, wantsGraphiql } from './pages.js';

export interface HttpOptions extends AccessRules {
  readonly port: number;
  /** PEM texts. */
  readonly tls?: { readonly cert: string; readonly key: string };
  readonly onFault: (error: unknown) => void;
}

export type Door = (request: IncomingMessage, response: ServerResponse) => unknown;

/** The routes that tell of clusters. */
export interface Doors {
  /** With it come the console and GraphiQL. */
  readonly graphql?: Door;
  readonly kubernetes?: KubernetesApi;
  readonly mcp?: Door;
}

export interface Routes extends Doors {
  /** Why the twin is not ready. Empty when it is. */
  obstacles(): readonly string[];
  metrics(): Promise<string>;
  /** Everything under /audit/. It checks a token of its own. */
  readonly audit?: Door;
}

export interface HttpServer {
  readonly url: string;
  /** Lets the requests in flight finish, for a while. */
  close(): Promise<void>;
}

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

function sendReadiness(response: ServerResponse, obstacles: readonly string[], maySeeWhy: boolean): void {
  if (obstacles.length === 0) sendText(response, 200, 'ready\n');
  else sendText(response, 503, `${['not ready', ...(maySeeWhy ? obstacles : [])].join('\n')}\n`);
}

function doorAt(path: string, { graphql, kubernetes, mcp }: Doors): Door | undefined {
  if (/^\/graphql\/?$/.test(path)) return graphql;
  if (/^\/mcp\/?$/.test(path)) return mcp;
  return kubernetes && isKubernetes(path)
    ? (request, response): unknown => serveKubernetes(kubernetes, request, response)
    : undefined;
}

function isKubernetes(path: string): boolean {
  return /^\/kube(\/|$)/.test(path);
}

function askForToken(path: string, response: ServerResponse): unknown {
  const message = 'This twin needs its token, as "Authorization: Bearer TOKEN".';
  response.setHeader('www-authenticate', 'Bearer');
  if (!isKubernetes(path)) return refuse(response, 401, 'UNAUTHENTICATED', message);
  return sendKubernetes(
    response,
    new StatusError('Unauthorized', `${message} kubectl sends it only over HTTPS.`).toResponse(),
  );
}

async function route(
  rules: AccessRules,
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
  const hasAccess = isAuthorized(rules, request.headers);
  if (path === '/healthz') return sendText(response, 200, 'ok\n');
  if (path === '/readyz') return sendReadiness(response, routes.obstacles(), hasAccess);
  if (door && door === graphql && wantsGraphiql(request)) return sendGraphiql(response);
  if (!door && path !== '/metrics')
    return (graphql && (await sendConsoleFile(path, response))) || sendText(response, 404, 'Not found.\n');

  if (!hasAccess) return askForToken(path, response);
  return door ? door(request, response) : sendText(response, 200, await routes.metrics(), 'text/plain; version=0.0.4');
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
