import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TWIN_MAIN } from '../test/support/twin.js';
import { WORK_FOLDER } from './histories/histories.js';
import { linesOfShape, SHAPES, type ShapeName } from './histories/shapes.js';
import { cpuSecondsIn, peakMegabytesIn, REPORT_USAGE, report, runNode } from './measure.js';

/** A history this small costs only the start-up, which is taken off the others. */
const TINY = 4;
/** Start-up varies by about this much, so a smaller figure counts as this. */
const NOISE_SECONDS = 0.2;
const QUESTIONS = {
  findings: ['findings', '--since', '0'],
  diagnosis: ['why', 'deploy/web', '-n', 'shop'],
  cascades: ['cascades'],
  history: ['spread', 'deploy/web', '-n', 'shop', '--history'],
  postmortem: ['postmortem'],
  plan: ['rebalance'],
};

export const COMMAND_NAMES = Object.keys(QUESTIONS) as (keyof typeof QUESTIONS)[];

async function usageOf(words: string[]) {
  const { stderr } = await runNode([REPORT_USAGE, TWIN_MAIN, ...words]);
  return { seconds: cpuSecondsIn(stderr), megabytes: peakMegabytesIn(stderr) };
}

async function usageAt(shape: ShapeName, n: number, commands: typeof COMMAND_NAMES) {
  const folder = join(WORK_FOLDER, 'shape');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const [file, data] = [join(folder, 'history.jsonl'), ['--data', join(folder, 'data')]];
  writeFileSync(file, `${linesOfShape(shape, n).join('\n')}\n`);
  const usage = new Map([['import', await usageOf(['import', file, ...data])]]);
  for (const name of commands) usage.set(name, await usageOf([...QUESTIONS[name], ...data]));
  return usage;
}

/** A short run is mostly start-up, which varies. So each figure is the median of three. */
async function typicalUsageAt(shape: ShapeName, n: number, commands: typeof COMMAND_NAMES) {
  const runs = [
    await usageAt(shape, n, commands),
    await usageAt(shape, n, commands),
    await usageAt(shape, n, commands),
  ];
  const medianRun = (name: string) => runs.map((run) => run.get(name)!).sort((a, b) => a.seconds - b.seconds)[1]!;
  return new Map([...runs[0]!.keys()].map((name) => [name, medianRun(name)]));
}

/** The CPU and memory of each command at ten times the input. */
export async function growthFigures(shape: ShapeName, commands: typeof COMMAND_NAMES): Promise<void> {
  const { size } = SHAPES[shape];
  const [tiny, small, large] = [
    await typicalUsageAt(shape, TINY, commands),
    await typicalUsageAt(shape, size, commands),
    await usageAt(shape, size * 10, commands),
  ];
  for (const [name, startUp] of tiny) {
    const [before, after] = [small.get(name)!, large.get(name)!];
    const net = ({ seconds }: typeof startUp) => Math.max(seconds - startUp.seconds, NOISE_SECONDS);
    report(`CPU of ${name}, ${shape} ${size * 10}`, net(after), 's', [`at ${size}`, net(before)]);
    report(`memory of ${name}, ${shape} ${size * 10}`, after.megabytes, 'MB', [`at ${size}`, before.megabytes]);
  }
}
