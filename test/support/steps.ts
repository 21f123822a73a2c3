import { Session } from 'node:inspector/promises';
import { setFlagsFromString } from 'node:v8';

// A function whose code is dropped from memory loses its counts.
setFlagsFromString('--no-flush-bytecode');
// V8 counts only in functions that it compiles from now on: import this before the code to be counted.
const session = new Session();
session.connect();
await session.post('Profiler.enable');
await session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

/**
 * For each function of services/, how often its busiest block ran during the work. That counts every object and row that
 * it read, from the disk or from memory, and does not depend on the machine's load.
 */
export async function stepsOf(work: () => unknown): Promise<Map<string, number>> {
  await session.post('Profiler.takePreciseCoverage');
  await work();
  const { result } = await session.post('Profiler.takePreciseCoverage');
  const steps = new Map<string, number>();
  for (const { url, functions } of result) {
    const file = url.split('/services/')[1];
    for (const { functionName, ranges } of file ? functions : [])
      steps.set(`${file} ${functionName}@${ranges[0]!.startOffset}`, Math.max(...ranges.map(({ count }) => count)));
  }
  return steps;
}
