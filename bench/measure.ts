import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** A preload that makes a Node process print its peak resident memory and its CPU time as it ends. */
export const REPORT_USAGE = `--import=data:text/javascript,${encodeURIComponent(
  `process.on('exit', () => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    process.stderr.write('\\npeak ' + maxRSS + '\\ncpu ' + (userCPUTime + systemCPUTime) + '\\n');
  })`,
)}`;

export function peakMegabytesIn(stderr: string): number {
  return (Math.max(...[...stderr.matchAll(/^peak (\d+)$/gm)].map(([, kibibytes]) => Number(kibibytes))) * 1024) / 1e6;
}

/** Of all its threads. */
export function cpuSecondsIn(stderr: string): number {
  return Math.max(...[...stderr.matchAll(/^cpu (\d+)$/gm)].map(([, microseconds]) => Number(microseconds))) / 1e6;
}

/** Of another process, on Linux, which counts in hundredths of a second. */
export function cpuMillisecondsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13);
  return (Number(user) + Number(system)) * 10;
}

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

export async function runNode(words: string[]): Promise<{ ms: number; stderr: string }> {
  const startedAt = performance.now();
  const child = spawn(process.execPath, words, { stdio: ['ignore', 'ignore', 'pipe'] });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (status !== 0) throw new Error(`node ${words.join(' ')} failed:\n${stderr}`);
  return { ms: performance.now() - startedAt, stderr };
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1]!;
}

export async function medianOf(times: number, sample: () => Promise<number>): Promise<number> {
  const samples: number[] = [];
  while (samples.length < times) samples.push(await sample());
  return percentile(samples, 0.5);
}

export function folderMegabytes(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => statSync(join(folder, name)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / 1e6;
}

const rounded = (value: number) => Number(value.toPrecision(3));

/** One row of the Markdown table that a run prints. */
export function report(figure: string, value: number, unit: string, baseline?: [what: string, value: number]): void {
  const beside = baseline
    ? `${rounded(baseline[1])} ${unit}, ${baseline[0]} | ${(value / baseline[1]).toFixed(2)}`
    : ' | ';
  console.log(`| ${figure} | ${rounded(value)} ${unit} | ${beside} |`);
}
