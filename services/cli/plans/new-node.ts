import type { NewNode } from '../../simulator/index.js';

/** `node-9=node-1`, or with labels: `node-9=node-1,pool=large`. */
export function newNode(given: string): NewNode {
  const pairs = given.split(',').map((pair) => pair.split('='));
  const [[name, like] = [], ...labels] = pairs;
  if (!name || !like || pairs.some((pair) => pair.length !== 2 || !pair[0]))
    throw new Error(`Expected NAME=LIKE or NAME=LIKE,label=value, such as node-9=node-1; not "${given}".`);
  return { name, like, labels: Object.fromEntries(labels) };
}
