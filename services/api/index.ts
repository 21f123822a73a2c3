// This door stays cheap: `twin get --server` goes through it, and loads neither GraphQL nor SQLite.
import type { Clusters, QuerySettings } from './context.js';
import type { Engine } from './engine.js';
import type { FolderClusters } from './folder-clusters.js';

export type { Clusters, QuerySettings } from './context.js';
export type { Engine } from './engine.js';
export { LIMITS } from './limits.js';
export type { SimulationSettings } from './parents/simulation.js';
export { type Answer, type Question, responsesFrom } from './question.js';
export { parseTime } from './time.js';

export async function createEngine(clusters: Clusters, settings?: QuerySettings): Promise<Engine> {
  return new (await import('./engine.js')).Engine(clusters, settings);
}

export async function clustersInFolder(path: string): Promise<FolderClusters> {
  return new (await import('./folder-clusters.js')).FolderClusters(path);
}
