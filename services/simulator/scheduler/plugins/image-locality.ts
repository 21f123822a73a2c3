import { MIB } from '../../../kube/index.js';
import { MAX_SCORE, type Plugin, type Scores } from '../plugin.js';
import { scratch } from '../scratch.js';

const LEAST_BYTES = 23 * MIB;
const MOST_BYTES_PER_CONTAINER = 1000 * MIB;

function withTag(image: string): string {
  return image.lastIndexOf(':') > image.lastIndexOf('/') ? image : `${image}:latest`;
}

/**
 * Prefers nodes that hold the pod's images, each weighed by its size and by the share of nodes that hold it.
 * Upstream: pkg/scheduler/framework/plugins/imagelocality.
 */
export const imageLocality: Plugin = {
  name: 'ImageLocality',
  score({ pod, snapshot }, feasible): Scores {
    const { containers } = pod.spec;
    const images = containers.flatMap(({ image }) => snapshot.image(withTag(image ?? '')) ?? []);
    if (images.length === 0) return 0;
    const heldBytes = scratch(snapshot.nodes.length);
    for (const { sizeBytes, nodes } of images) {
      const weighedBytes = Math.trunc(sizeBytes * (nodes.length / snapshot.nodes.length));
      for (const node of nodes) heldBytes[node] = (heldBytes[node] as number) + weighedBytes;
    }
    const mostBytes = MOST_BYTES_PER_CONTAINER * containers.length;
    const scores = scratch(feasible.length);
    for (let at = 0; at < feasible.length; at++) {
      const bytes = Math.min(heldBytes[feasible[at] as number] as number, mostBytes);
      if (bytes > LEAST_BYTES) scores[at] = Math.floor((MAX_SCORE * (bytes - LEAST_BYTES)) / (mostBytes - LEAST_BYTES));
    }
    return scores;
  },
};
