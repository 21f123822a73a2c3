// `npm run bench` measures everything. `npm run bench -- import serving usual` picks groups, sizes and shapes.

import { cpus, totalmem } from 'node:os';
import { accessFigures } from './access.js';
import { consoleFigures } from './console.js';
import { consolidationFigures } from './consolidation.js';
import { controlPlaneFigures } from './control-plane.js';
import { floodFigures } from './flood.js';
import { COMMAND_NAMES, growthFigures } from './growth.js';
import type { HistoryName } from './histories/histories.js';
import { SHAPE_NAMES } from './histories/shapes.js';
import { idleFigures, importFigures } from './importing.js';
import { kafkaFigures } from './kafka.js';
import { kindFigures } from './kinds.js';
import { listingFigures } from './listing.js';
import { commandFigures, servingFigures } from './serving.js';

const SIZES: HistoryName[] = ['usual', 'long', 'wide', 'limit', 'month'];
const asked = process.argv.slice(2);

function chosen<Name extends string>(names: Name[]): Name[] {
  return names.some((name) => asked.includes(name)) ? names.filter((name) => asked.includes(name)) : names;
}

const GROUPS: Record<string, () => Promise<void>> = {
  async import() {
    for (const name of chosen(SIZES)) await importFigures(name);
  },
  async growth() {
    for (const shape of chosen(SHAPE_NAMES)) await growthFigures(shape, chosen(COMMAND_NAMES));
  },
  flood: floodFigures,
  idle: idleFigures,
  serving: () => servingFigures(chosen(SIZES)),
  consolidation: consolidationFigures,
  commands: commandFigures,
  'control-plane': controlPlaneFigures,
  kinds: kindFigures,
  listing: listingFigures,
  console: consoleFigures,
  kafka: kafkaFigures,
  access: accessFigures,
};

const known = [...Object.keys(GROUPS), ...SIZES, ...SHAPE_NAMES, ...COMMAND_NAMES];
const unknown = asked.find((word) => !known.includes(word));
if (unknown) throw new Error(`"${unknown}" is no group, size, shape or command. Choose from: ${known.join(', ')}.`);

console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
);
console.log('| figure | measured | baseline | ratio |\n|---|---|---|---|');
for (const group of chosen(Object.keys(GROUPS))) await GROUPS[group]!();
