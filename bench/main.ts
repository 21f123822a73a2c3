// `npm run bench` measures everything. `npm run bench -- import serving usual` picks groups and sizes.
import { cpus, totalmem } from 'node:os';
import { consoleFigures } from './console.js';
import { controlPlaneFigures } from './control-plane.js';
import type { HistoryName } from './histories/histories.js';
import { idleFigures, importFigures } from './importing.js';
import { kafkaFigures } from './kafka.js';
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
  idle: idleFigures,
  serving: () => servingFigures(chosen(SIZES)),
  commands: commandFigures,
  'control-plane': controlPlaneFigures,
  console: consoleFigures,
  kafka: kafkaFigures,
};

const known = [...Object.keys(GROUPS), ...SIZES];
const unknown = asked.find((word) => !known.includes(word));
if (unknown) throw new Error(`"${unknown}" is no group or size. Choose from: ${known.join(', ')}.`);

console.log(
  `${cpus().length} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}\n`,
);
console.log('| figure | measured | baseline | ratio |\n|---|---|---|---|');
for (const group of chosen(Object.keys(GROUPS))) await GROUPS[group]!();
