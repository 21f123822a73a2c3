// This door stays cheap: `twin get --server` goes through it, and loads neither GraphQL nor SQLite.
import type { Clusters, QuerySettings } from './context.js';
import type { FolderClusters } from './folder-clusters.js';
import type { KubernetesApi } from './kubernetes/protocol.js';
import type { McpSource } from './mcp/server.js';
import type { Answerer } from './question.js';
import type { Dispatcher, DispatchOptions } from './server/dispatcher.js';
import type { Doors, HttpOptions, HttpServer, Routes } from './server/http-server.js';
import type { Visit } from './server/visit.js';

export { type At, parseDuration, parseMoment, parseTime } from '../kube/index.js';
export { type Caller, type Grant, type GrantedNamespace, type Right, rightKey } from './access/caller.js';
export type { Clusters, QuerySettings } from './context.js';
export type { SimulationSettings } from './graphql/parents/simulation.js';
export { basePathOf } from './kubernetes/address.js';
export { KubernetesClient, type Listed, linesOf, type Wanted } from './kubernetes/client.js';
export {
  type KubernetesApi,
  type KubernetesRequest,
  type KubernetesResponse,
  StatusError,
} from './kubernetes/protocol.js';
export { LIMITS } from './limits.js';
export { type Answer, type Answerer, type Asked, type Question, responsesFrom } from './question.js';
export type { Dispatcher, DispatchOptions, QueryReport } from './server/dispatcher.js';
export {
  type GateRules,
  limitedCaller,
  type NamedCaller,
  Refusal,
  type User,
  unknownToken,
  type Visitor,
} from './server/gate.js';
export type { HttpOptions, HttpServer, Routes } from './server/http-server.js';
export { isLoopback } from './server/loopback.js';
export type { Access } from './server/visit.js';

export async function createEngine(clusters: Clusters, settings?: QuerySettings): Promise<Answerer> {
  return (await import('./local-answerer.js')).localAnswerer(clusters, settings);
}

/** Resolves once it listens. */
export async function listen(options: HttpOptions, routes: Routes): Promise<HttpServer> {
  return (await import('./server/http-server.js')).listen(options, routes);
}

/** Starts the threads that answer, and gives the routes that feed them. */
export async function openDoors(options: DispatchOptions): Promise<{ dispatcher: Dispatcher; doors: Doors }> {
  const { QueryPool } = await import('./server/query-pool.js');
  const pool = new QueryPool(options);
  const dispatcher = new (await import('./server/dispatcher.js')).Dispatcher(pool, options);
  const graphql = (await import('./server/graphql-route.js')).graphqlDoor(dispatcher);
  const [{ answererFor }, door] = await Promise.all([import('./server/visit.js'), import('./kubernetes/api.js')]);
  const replays = new door.Replays();
  const kubernetes = (visit: Visit): KubernetesApi => door.kubernetesApi(answererFor(visit, dispatcher), replays);
  const sourceFor = (visit: Visit): McpSource => ({
    graphql: async (question, abandoned) =>
      (await answererFor(visit, dispatcher).answer(question, abandoned)).responses.join(''),
    kubernetes: kubernetes(visit),
    onFault: (error) => options.onFault((error as Error).stack ?? String(error)),
  });
  const mcp: Doors['mcp'] = async (request, response, visit) =>
    (await import('./mcp/transports.js')).serveMcpRequest(sourceFor(visit), request, response);
  return { dispatcher, doors: { graphql, kubernetes, mcp } };
}

export async function serveMcpOnStdio(source: McpSource): Promise<void> {
  await (await import('./mcp/transports.js')).serveMcpOnStdio(source);
}

export async function kubernetesApi(answerer: Answerer): Promise<KubernetesApi> {
  return (await import('./kubernetes/api.js')).kubernetesApi(answerer);
}

export async function clustersInFolder(path: string, onFolding?: (cluster: string) => void): Promise<FolderClusters> {
  return new (await import('./folder-clusters.js')).FolderClusters(path, onFolding);
}
export { isAuthorized } from './server/access.js';
export type { Door } from './server/http-server.js';
