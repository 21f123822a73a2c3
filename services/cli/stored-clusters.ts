import { InputError, listOf } from '../kube/index.js';
import type { DataFolder } from '../log/index.js';

/** The cluster that was asked for, or else all. Never none. */
export function storedClusters(folder: DataFolder, asked: string | undefined): string[] {
  const clusters = folder.clusters();
  if (clusters.length === 0) throw new InputError(`${folder.path} holds no cluster.`);
  if (asked === undefined) return clusters;
  if (clusters.includes(asked)) return [asked];
  throw new InputError(`${folder.path} holds no cluster "${asked}". It holds ${listOf(clusters, 10)}.`);
}
