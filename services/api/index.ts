// This door stays cheap: `twin get --server` goes through it, and loads neither GraphQL nor SQLite.
import type { Clusters, QuerySettings } from './context.js';
import type { FolderClusters } from './folder-clusters.js';
import type { Engine } from './graphql/engine.js';
import type { GraphqlOptions, GraphqlService } from './server/graphql-service.js';
import type { HttpOptions, HttpServer, Routes } from './server/http-server.js';

export type { Clusters, QuerySettings } from './context.js';
export type { Engine } from './graphql/engine.js';
export type { SimulationSettings } from './graphql/parents/simulation.js';
export { LIMITS } from './limits.js';
export { type Answer, type Question, responsesFrom } from './question.js';
export type { GraphqlOptions, GraphqlService, QueryReport } from './server/graphql-service.js';
export type { HttpOptions, HttpServer, Routes } from './server/http-server.js';
export { isLoopback } from './server/loopback.js';
export { parseTime } from './time.js';

export async function createEngine(clusters: Clusters, settings?: QuerySettings): Promise<Engine> {
  return new (await import('./graphql/engine.js')).Engine(clusters, settings);
}

/** Resolves once it listens. */
export async function listen(options: HttpOptions, routes: Routes): Promise<HttpServer> {
  return (await import('./server/http-server.js')).listen(options, routes);
}

/** Starts the threads that answer, and gives the route that feeds them. */
export async function serveGraphql(options: GraphqlOptions): Promise<GraphqlService> {
  const { QueryPool } = await import('./server/query-pool.js');
  const pool = new QueryPool(options);
  return new (await import('./server/graphql-service.js')).GraphqlService(pool, options);
}

export async function clustersInFolder(path: string): Promise<FolderClusters> {
  return new (await import('./folder-clusters.js')).FolderClusters(path);
}
