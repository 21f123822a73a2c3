import { MIB } from '../../../kube/index.js';
import { allOf, type Field, type Likeness, MAX_SCORE, type Plugin, type Scorer, type Scores } from '../plugin.js';
import { scratch } from '../scratch.js';
import type { HeldImage, Snapshot } from '../snapshot.js';

const LEAST_BYTES = 23 * MIB;
const MOST_BYTES_PER_CONTAINER = 1000 * MIB;
/** The holders of a rarer image are judged one by one, so that pods of different images can share their classes of nodes. */
const FEWEST_HOLDERS_IN_A_CLASS = 64;

function withTag(image: string): string {
  return image.lastIndexOf(':') > image.lastIndexOf('/') ? image : `${image}:latest`;
}

function likenessOf(snapshot: Snapshot, { name, holders }: HeldImage): Likeness {
  if (holders.size < FEWEST_HOLDERS_IN_A_CLASS) return { tables: [], singled: [...holders] };
  const holds = snapshot.nodeTable(`image ${name}`, ({ images = [] }) =>
    Number(images.some(({ names }) => names.includes(name))),
  );
  return { tables: [holds], singled: [] };
}

/**
 * Prefers nodes that hold the pod's images, each weighed by its size and by the share of nodes that hold it.
 * Upstream: pkg/scheduler/framework/plugins/imagelocality.
 */
export const imageLocality: Plugin = {
  name: 'ImageLocality',
  scorer({ pod, snapshot }): Scorer {
    const { containers } = pod.spec;
    const names = containers.map(({ image }) => withTag(image ?? ''));
    const images = names.map((name) => snapshot.image(name)).filter((image) => image !== undefined);
    const scoresOf = ({ nodes }: Field): Scores => {
      if (images.length === 0) return 0;
      const mostBytes = MOST_BYTES_PER_CONTAINER * containers.length;
      const scores = scratch(nodes.length);
      for (const { sizeBytes, holders } of images) {
        const weighedBytes = Math.trunc(sizeBytes * (holders.size / snapshot.nodes.length));
        for (let at = 0; at < nodes.length; at++)
          if (holders.has(nodes[at] as number)) (scores[at] as number) += weighedBytes;
      }
      for (let at = 0; at < nodes.length; at++) {
        const bytes = Math.max(Math.min(scores[at] as number, mostBytes), LEAST_BYTES);
        scores[at] = Math.floor((MAX_SCORE * (bytes - LEAST_BYTES)) / (mostBytes - LEAST_BYTES));
      }
      return scores;
    };
    return { likeness: allOf(images.map((image) => likenessOf(snapshot, image))), scoresOf };
  },
};
